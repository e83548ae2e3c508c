"""The comparisons that are known to hold in a block, because of the branches that lead to it."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from languages.blocks.arithmetic import NEGATED, SWAPPED
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.forms import Atom, Branch, Function, Jump, Var
from languages.blocks.types import INTEGERS, type_of
from languages.kit import remembered
from passes.analysis.flow.definitions import incoming

NEAREST = 6  # How many facts about one variable are worth looking at.
LOOKED_AT = 40

# What else holds of the same operands.
IMPLIED = {
    "eq": {"le", "ge", "ule", "uge"},
    "lt": {"le", "ne"},
    "gt": {"ge", "ne"},
    "ult": {"ule", "ne"},
    "ugt": {"uge", "ne"},
}


class Fact(NamedTuple):
    test: str
    left: Atom
    right: Atom

    def settles(self, test: str) -> bool | None:
        """The outcome of another test on the same operands."""
        known = {self.test, *IMPLIED.get(self.test, ())}
        return True if test in known else False if NEGATED[test] in known else None


def facts_on_edge(function: Function, source: str, jump: Jump) -> list[Fact]:
    """What taking a jump shows."""
    end = blocks_by_label(function)[source].end
    return outcomes(end)[jump is not end.then] if type(end) is Branch else []


@remembered
def outcomes(branch: Branch) -> list[list[Fact]]:
    """What holds if it goes to `then`, and what holds otherwise."""
    if type_of(branch.left) not in INTEGERS or branch.then is branch.otherwise:
        return [[], []]
    return [both_ways(x, branch.left, branch.right) for x in (branch.test, NEGATED[branch.test])]


def both_ways(test: str, left: Atom, right: Atom) -> list[Fact]:
    """A fact, once with each of its variables on the left."""
    both = Fact(test, left, right), Fact(SWAPPED[test], right, left)
    return [fact for fact in both if type(fact.left) is Var]


class Conditions:
    def __init__(self, function: Function) -> None:
        self.flow = flow = graph(function)
        # For each variable, the facts and the parts of the dominator tree where they hold.
        self.about: dict[str, list[tuple[range, Fact]]] = defaultdict(list)
        self.found: dict[tuple[str, str], list[Fact]] = {}
        for label, entrances in incoming(function).items():
            if label in flow.reentered:
                entrances = [way for way in entrances if not flow.dominates(label, way[0])]
            for fact in facts_on_edge(function, *entrances[0]) if len(entrances) == 1 else ():
                assert type(fact.left) is Var
                self.about[fact.left.name].append((flow.spans[label], fact))
        for facts in self.about.values():
            facts.sort(key=lambda each: each[0].start)

    def at(self, name: str, label: str) -> list[Fact]:
        """Facts with that variable on the left, which hold throughout the block."""
        if name not in self.about:
            return []
        if (name, label) not in self.found:
            place, facts = self.flow.spans[label].start, self.about[name]
            stop = bisect_right(facts, place, key=lambda each: each[0].start)
            near = facts[max(0, stop - LOOKED_AT) : stop]
            self.found[name, label] = [fact for span, fact in near if place in span][-NEAREST:]
        return self.found[name, label]


@remembered
def conditions(function: Function) -> Conditions:
    return Conditions(function)


def known_way(
    branch: Branch, label: str, function: Function, leaving: Jump | None = None
) -> Jump | None:
    """The way that a branch would go in a block, or once the block is left by that jump."""
    facts = facts_on_edge(function, label, leaving) if leaving else []
    for test, left, right in both_ways(branch.test, branch.left, branch.right):
        assert type(left) is Var
        for fact in conditions(function).at(left.name, label) + facts:
            if (fact.left, fact.right) == (left, right) and (
                holds := fact.settles(test)
            ) is not None:
                return branch.then if holds else branch.otherwise
    return None
