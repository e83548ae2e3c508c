"""The types of Egg-Eater's values, and what a test tells of them.

A type is a set of cases, kept as the bits of an integer. The cases are: any number; each constant
that the program compares with, such as `false` or the 0 that ends its lists; and the tuples made
at each `Allocate`, which is called their site.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from languages.blocks import forms as b
from languages.blocks.arithmetic import SWAPPED, comparison
from languages.blocks.operands import statements
from languages.egg.values import TAG_MASK, TUPLE_TAG
from passes.analysis.flow.definitions import definition
from passes.analysis.tags.tuples import FALSE, TRUE, element_read, new_tuples

NUMBER = 1
RAW = 2  # An odd word that is no value, such as a length.
# These keep the sets small. Further constants are just numbers, and further sites merge by size.
MOST_CONSTANTS, MOST_SITES = 32, 128

Tester = b.Guard | b.Branch | b.Select


class Split(NamedTuple):
    """The cases in which a test may hold, and those in which it may fail."""

    holds: int
    fails: int


def members(cases: int) -> Iterator[int]:
    while cases:
        yield (lowest := cases & -cases)
        cases ^= lowest


class Cases:
    """All the cases of one program."""

    def __init__(self, unit: b.Unit) -> None:
        self.all = NUMBER | RAW
        self.constants = {word.value: self.new_case() for word in (TRUE, FALSE)}
        self.booleans = sum(self.constants.values())
        self.sites: dict[tuple[str, str], int] = {}  # By function and variable.
        self.shapes: dict[int, dict[int, int | None]] = {}  # A site's words, where constant.
        for function in unit.functions:
            self.add_constants(function)
        self.numbers = self.all & ~(RAW | self.booleans)
        self.add_sites(unit)
        self.tuples = sum(self.shapes)
        self.split_by_word = cache(self.find_split_by_word)
        self.split_by_element = cache(self.find_split_by_element)

    def new_case(self) -> int:
        case = self.all + 1
        self.all |= case
        return case

    def add_constants(self, function: b.Function) -> None:
        for stmt in statements(function):
            match stmt:
                case b.Branch("eq" | "ne", _, b.Int(word)) if word % 2 == 0:
                    if word not in self.constants and len(self.constants) < MOST_CONSTANTS:
                        self.constants[word] = self.new_case()

    def add_sites(self, unit: b.Unit) -> None:
        by_size: dict[int, int] = {}
        for function in unit.functions:
            for name, words in new_tuples(function).items():
                shape = {at: x.value if type(x) is b.Int else None for at, x in words.items()}
                if len(self.shapes) >= MOST_SITES and len(words) in by_size:
                    site = by_size[len(words)]
                    other = self.shapes[site]
                    shape = {at: x if x == other.get(at) else None for at, x in shape.items()}
                else:
                    site = by_size[len(words)] = self.new_case()
                self.sites[function.name, name], self.shapes[site] = site, shape

    def of_constant(self, word: int) -> int:
        return self.constants.get(word, RAW if word % 2 else NUMBER)

    def is_scalar(self, type: int) -> bool:
        return not type & ~(self.numbers | self.booleans)

    def known_word(self, type: int, offset: int) -> int | None:
        """The word at an offset, such as the length, if all the tuples of a type agree on it."""
        words = {self.shapes[site].get(offset) for site in members(type & self.tuples)}
        return words.pop() if len(words) == 1 and not type & RAW else None

    def splits(self, form: Tester, function: b.Function) -> list[tuple[b.Var, Split]]:
        """The variables about which a test tells something, and what it tells."""
        test, left, right = form.test, form.left, form.right
        if type(left) is b.Int:
            test, left, right = SWAPPED[test], right, left
        if type(left) is not b.Var or type(right) is not b.Int:
            return []
        found = [(left, self.split_by_word(-1, test, right.value))]
        source = definition(left, function)
        if read := element_read(source):
            found.append((read[0], self.split_by_element(read[1], test, right.value)))
        match source:
            case b.Binary("and", b.Var() as value, b.Int(mask)):
                found.append((value, self.split_by_word(mask, test, right.value)))
        return found

    def find_split_by_word(self, mask: int, test: str, constant: int) -> Split:
        """For `x & mask TEST constant`."""
        holds = comparison(test, "i32")
        outcomes = {case: {holds(word & mask, constant)} for word, case in self.constants.items()}
        examined = mask & constant if test in ("clear", "any") else mask
        if 0 <= examined <= TAG_MASK:
            outcomes[NUMBER] = {holds(tag & mask, constant) for tag in (0, 2, 4, 6)}
            outcomes[self.tuples] = {holds(TUPLE_TAG & mask, constant)}
        elif mask == -1 and test in ("eq", "ne"):
            outcomes[self.tuples | (NUMBER if constant % 2 else 0)] = {test == "ne"}
        return self.split(outcomes)

    def find_split_by_element(self, offset: int, test: str, constant: int) -> Split:
        """For a test of one word of a tuple: its length, or a tag that the program gave it."""
        holds, outcomes = comparison(test, "i32"), {}
        for site, shape in self.shapes.items():
            if (word := shape.get(offset)) is not None:
                outcomes[site] = {holds(word, constant)}
        return self.split(outcomes)

    def split(self, outcomes: dict[int, set[Any]]) -> Split:
        """Cases that are left out may go either way."""
        never = sum(cases for cases, seen in outcomes.items() if True not in seen)
        always = sum(cases for cases, seen in outcomes.items() if False not in seen)
        return Split(self.all & ~never, self.all & ~always)
