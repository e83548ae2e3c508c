"""Colour the interference graph with registers. Variables that get none will live in the frame.

x conflicts with y                 x gets eax
y conflicts with x, eax      =>    y gets ecx
movl y, z                          z gets ecx

This is Chaitin's allocator as Briggs refined it. First *coalesce*: merge the two ends of a move,
hottest first, where that cannot make the graph harder to colour. Then *simplify*: take out nodes
that will find a register whatever their neighbours get, and when there is none, the one that is
cheapest to spill. Last *select*: put them back in reverse, each with a register that is free.

See Briggs, Cooper and Torczon, Improvements to Graph Coloring Register Allocation (1994).
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from languages.analysis.sets import DisjointSets
from languages.kit import rewrite
from languages.machine import Coloured
from languages.machine.allocation import code_unchanged
from languages.machine.effects import moved
from languages.machine.forms import Procedure
from languages.machine.opcodes import bank_of
from languages.targets import target_record
from passes.backend.reserves import held_for_spills
from passes.backend.weights import frequencies, short_lived, weights

Move = tuple[float, str, str]  # How often it runs, and its two ends.


@rewrite(Coloured, Coloured, promises=[code_unchanged])
def allocate_registers(procedure: Procedure) -> Procedure:
    frequency = frequencies(procedure)
    moves = [
        (frequency[block.label], *ends)
        for block in procedure.blocks
        for instr in block.body
        if (ends := moved(instr))
    ]
    moves.sort(key=lambda move: -move[0])

    def colours(without: Sequence[str]) -> dict[str, str]:
        colouring = Colouring(procedure, frequency, without)
        for move in moves:
            colouring.coalesce(*move)
        return colouring.select(colouring.simplify(), moves)

    registers = colours(without=())
    if held := held_for_spills(procedure, registers):
        registers = colours(without=held)
    return procedure.set(registers=registers)


class Colouring:
    def __init__(
        self, procedure: Procedure, frequency: dict[str, float], without: Sequence[str]
    ) -> None:
        target, self.procedure, self.frequency = target_record(), procedure, frequency
        banks = {bank: target.registers(procedure, bank) for bank in target.allocatable}
        self.callee_saved = set(target.conventions[procedure.convention].saved)
        self.neighbours: dict[str, set[str]] = {}
        self.choices: dict[str, list[str]] = {}  # The registers that a node could have, best first.
        for node in procedure.graph or ():
            name, registers = node.variable.name, banks[bank_of(node.variable.type)]
            taken = {*node.registers, *without}
            self.neighbours[name] = set(node.neighbours)
            self.choices[name] = [r for r in registers if r not in taken] if taken else registers
        self.merged = DisjointSets[str]()
        self.find = self.merged.find  # The node that a variable is now part of.
        for name in [name for name, choices in self.choices.items() if not choices]:
            for neighbour in self.neighbours.pop(name):  # It is in nobody's way.
                self.neighbours[neighbour].remove(name)

    def must_be_saved(self, name: str) -> bool:
        """Callee-saved registers come last, so this is: can it have no other?"""
        return self.choices[name][0] in self.callee_saved

    def coalesce(self, runs: float, one: str, other: str) -> None:
        one, other, neighbours = self.find(one), self.find(other), self.neighbours
        if one == other or one not in neighbours or other not in neighbours:
            return
        if runs < 1 and self.must_be_saved(one) != self.must_be_saved(other):
            return  # A rare move is cheaper than making every path save a register.
        if len(neighbours[one]) < len(neighbours[other]):
            one, other = other, one
        choices = self.choices[one]
        if choices is not self.choices[other]:
            choices = [register for register in choices if register in self.choices[other]]
        if other in neighbours[one] or not self.is_safe(one, other, len(choices)):
            return
        for neighbour in neighbours[other]:
            neighbours[neighbour].remove(other)
            neighbours[neighbour].add(one)
        neighbours[one] |= neighbours.pop(other)
        self.merged.merge(one, other)
        self.choices[one] = choices

    def is_safe(self, one: str, other: str, choices: int) -> bool:
        """George's test: `other` brings no new trouble. Or Briggs's: the two have little."""
        neighbours = self.neighbours

        def is_hard(name: str) -> bool:
            return len(neighbours[name]) >= len(self.choices[name])

        if choices == len(self.choices[one]) and not any(
            map(is_hard, neighbours[other] - neighbours[one])
        ):
            return True
        together = neighbours[one] | neighbours[other] if len(neighbours[one]) < 1000 else None
        return together is not None and sum(map(is_hard, together)) < choices

    def simplify(self) -> list[str]:
        """The nodes in the order in which they are taken out."""
        excess = {
            name: len(near) - len(self.choices[name]) for name, near in self.neighbours.items()
        }
        easy = [name for name in excess if excess[name] < 0]
        hard = [(self.spill_cost(name, excess), name) for name in excess if excess[name] >= 0]
        heapq.heapify(hard)
        order = []
        while excess:
            if easy:
                name = easy.pop()
            else:
                cost, name = heapq.heappop(hard)
                if name in excess and cost != self.spill_cost(name, excess):
                    heapq.heappush(hard, (self.spill_cost(name, excess), name))
                    continue
            if excess.pop(name, None) is not None:
                order.append(name)
                eased = []
                for neighbour in self.neighbours[name]:
                    if neighbour in excess:
                        excess[neighbour] -= 1
                        if excess[neighbour] == -1:
                            eased.append(neighbour)
                easy += sorted(eased)
        return order

    def spill_cost(self, name: str, excess: dict[str, int]) -> float:
        """Squaring the neighbours favours spilling a long life, which makes room for many."""
        return self.weight[name] / (excess[name] + len(self.choices[name]) + 1) ** 2

    @cached_property
    def weight(self) -> dict[str, float]:
        """Of each node, once coalescing is over. One made only of short lives is spilled last."""
        total: dict[str, float] = defaultdict(float)
        brief, lasting = short_lived(self.procedure), set()
        for name, weight in weights(self.procedure, self.frequency).items():
            total[self.find(name)] += weight
            if name not in brief:
                lasting.add(self.find(name))
        return {node: each if node in lasting else 1000 * each for node, each in total.items()}

    def select(self, order: list[str], moves: list[Move]) -> dict[str, str]:
        partners: dict[str, list[str]] = defaultdict(list)  # By moves, hottest first.
        for _, one, other in moves:
            partners[self.find(one)].append(self.find(other))
            partners[self.find(other)].append(self.find(one))
        colours: dict[str, str] = {}

        def wishes(name: str) -> list[str | None]:
            return [
                each[1:] if each[0] == "%" else colours.get(each) for each in partners.get(name, ())
            ]

        for name in reversed(order):
            taken = set(map(colours.get, self.neighbours[name]))
            if free := [register for register in self.choices[name] if register not in taken]:
                colours[name] = (
                    next((wish for wish in wishes(name) if wish in free), None) or free[0]
                )
        return {
            name: colours[self.find(name)] for name in self.choices if self.find(name) in colours
        }
