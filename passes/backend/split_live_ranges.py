"""Let a variable wait in a second one, across a call or a crowded loop that does not use it.

                          movl n, n.kept
call f             =>     call f
addl n, r                 movl n.kept, n
                          addl n, r

Only `n.kept` must now survive the call, so it alone needs a callee-saved register or a home, and
`n` is free to have any register. Where that gains nothing, the allocator merges the two again.
A constant need not be kept at all: it is built anew.

Going forward, we track which variables are *ready* under their own names and which are *kept*.
Each block starts in the state that suits its hottest edges, and the other edges get the moves.

This is live-range splitting (Cooper and Simpson, 1998), with rematerialization (Briggs, Cooper and
Torczon, 1992).
"""

from __future__ import annotations

from operator import is_
from typing import NamedTuple

from languages.analysis.graph import Loop
from languages.blocks.forms import Var
from languages.kit import fresh, here, rewrite
from languages.machine import Selected
from languages.machine.effects import effect, places_in
from languages.machine.flow import exits, graph, redirect
from languages.machine.forms import BasicBlock, Instr, Procedure
from languages.machine.operands import instructions, variables, with_instructions
from passes.backend.pressure import Pressure


class State(NamedTuple):
    ready: set[str]
    kept: set[str]


@rewrite(Selected, Selected)
def split_live_ranges(procedure: Procedure) -> Procedure:
    calls = any(instr.site and instr.args for instr in instructions(procedure))
    return Splitter(procedure).split() if calls or graph(procedure).loops else procedure


class Splitter(Pressure):
    def __init__(self, procedure: Procedure) -> None:
        super().__init__(procedure)
        self.variables = variables(procedure)
        self.quiet = {h for h, loop in self.small_loops.items() if not self.calls_often(loop)}
        self.starts: dict[str, State] = {}
        self.ends: dict[str, State] = {}

    def split(self) -> Procedure:
        bodies = {label: self.walk(label) for label in self.flow.order}
        blocks = []
        for label, body in bodies.items():
            block, bridges = self.blocks[label], []
            for successor in dict.fromkeys(self.flow.successors[label]):
                if not (moves := self.transition(self.ends[label], self.starts[successor])):
                    continue
                if len(self.flow.successors[label]) == 1:
                    body[-1:-1] = moves
                else:
                    cold = block.cold or self.blocks[successor].cold
                    moves.append(self.target.jump_to(successor))
                    bridges.append(BasicBlock(fresh("edge"), moves, cold))
                    body = [redirect(instr, {successor: bridges[-1].label}) for instr in body]
            blocks += [with_instructions(block, body), *bridges]
        is_same = len(blocks) == len(self.blocks) and all(map(is_, blocks, self.procedure.blocks))
        return self.procedure if is_same else self.procedure.set(blocks=blocks)

    def keeper(self, name: str) -> Var:
        return Var(f"{name}.kept", self.variables[name].type)

    def keep(self, name: str) -> list[Instr]:
        own = self.variables[name]
        if name in self.constants:
            return []
        return [self.target.move(self.keeper(name), own, own.type)]

    def fetch(self, name: str) -> Instr:
        own = self.variables[name]
        return self.constants.get(name) or self.target.move(own, self.keeper(name), own.type)

    def transition(self, have: State, need: State) -> list[Instr]:
        keeps = [move for name in sorted(need.kept - have.kept) for move in self.keep(name)]
        return keeps + [self.fetch(name) for name in sorted(need.ready - have.ready)]

    def start(self, label: str) -> State:
        """The state in which a block begins: the one that costs its edges least."""
        live = self.variables.keys() & self.liveness.live_in(label)
        edges = [
            (self.frequency[p], self.ends[p])
            for p in self.flow.predecessors[label]
            if p in self.ends
        ]
        if len(edges) == 1:
            state = State(edges[0][1].ready & live, edges[0][1].kept & live)
        else:
            state = State(set(), set())
            loop = self.flow.loop_of.get(label)
            # What the next turn of the loop will want is best fetched on the path that lost it.
            header = self.starts.get(loop.header) if loop and loop.header in self.quiet else None
            for name in live:
                fetching = sum(runs for runs, end in edges if name not in end.ready)
                keeping = sum(runs for runs, end in edges if name not in end.kept)
                if name in self.constants:
                    keeping = 0
                if fetching <= keeping or (header and name in header.ready):
                    state.ready.add(name)
                if name not in state.ready or (edges and keeping == 0):
                    state.kept.add(name)
        if label in self.small_loops:
            return self.entering(self.small_loops[label], state, live)
        return state

    def entering(self, loop: Loop, state: State, live: set[str]) -> State:
        """A loop that calls has only what it writes ready; a crowded one, only what it reads."""
        read, written = self.touched(loop)
        if loop.header not in self.quiet:
            ready = live & written
        else:
            banks = {self.bank[name] for name in state.ready - read}
            crowded = {bank for bank in banks if self.spare(loop, bank) < 0}
            ready = live & read | {name for name in state.ready if self.bank[name] not in crowded}
        return State(ready, state.kept - written | live - ready)

    def walk(self, label: str) -> list[Instr]:
        """A block's body, with what outlives a call kept before it, and fetched when next read."""
        block = self.blocks[label]
        self.starts[label] = start = self.start(label)
        ready, kept = self.ends[label] = State(set(start.ready), set(start.kept))
        if kept <= ready and not any(instr.site for instr in block.body):  # Nothing to fetch.
            ready |= places_in(block).written
            kept -= places_in(block).written
            return list(block.body)
        body, last_reads, survivors = list(block.body), *self.endings(block)
        before: list[list[Instr]] = [[] for _ in body]  # What is added ahead of each instruction.
        set_at: dict[str, int] = {}
        first_exit = len(body) - len(exits(block))
        for index, instr in enumerate(body):
            (reads, writes), here.at = effect(instr), instr.at
            for name in reads:
                if name in kept and name not in ready:
                    is_last = name in last_reads[index]
                    if is_last and (direct := self.reading_keeper(body[index], name)):
                        body[index] = direct
                    else:
                        before[min(index, first_exit)].append(self.fetch(name))
                        ready.add(name)
            if index in survivors:
                for name in sorted(survivors[index] - kept):
                    before[set_at.get(name, 0)][:0] = self.keep(name)
                kept |= survivors[index]
                ready.clear()
            for name in writes:
                ready.add(name)
                kept.discard(name)
                set_at[name] = index + 1
        return [each for added, instr in zip(before, body, strict=True) for each in (*added, instr)]

    def endings(self, block: BasicBlock) -> tuple[list[set[str]], dict[int, set[str]]]:
        """What each instruction reads for the last time before a call; what outlives each call."""
        live = set(self.liveness.live_out(block.label))
        soon = set(live)  # Those that are wanted before the next call.
        last_reads, survivors = [], {}
        for index, instr in reversed(list(enumerate(block.body))):
            reads, writes = effect(instr)
            if instr.site is not None:
                survivors[index], soon = live & self.variables.keys(), set()
            last_reads.append(set(reads).difference(soon, writes))
            for names in (live, soon):
                names.difference_update(writes)
                names.update(reads)
        return last_reads[::-1], survivors

    def reading_keeper(self, instr: Instr, name: str) -> Instr | None:
        """The instruction, changed to read the keeper where it lies, if it could even in memory."""
        opcode, own = self.target.opcodes[instr.op], self.variables[name]
        if name not in self.constants and effect(instr)[0].count(name) == 1:
            for number, (rule, arg) in enumerate(zip(opcode.operands, instr.args, strict=True)):
                if arg == own and (rule.memory or opcode.move):
                    args = list(instr.args)
                    args[number] = self.keeper(name)
                    return instr.set(args=args)
        return None
