"""From a shape to text: its loops get bounds, its blanks get words, and some of both go astray."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from operator import eq
from typing import NamedTuple

from driver.fuzz.generators.c_family import shapes
from driver.fuzz.generators.c_family.expressions import (
    COMPARISONS,
    constant_divisor,
    literal,
    spelled,
)
from driver.fuzz.generators.c_family.model import Scalar
from driver.fuzz.generators.c_family.shapes import Shape
from driver.fuzz.generators.c_family.writer import Writer, plus

MARGIN = 5  # No counter comes nearer than this to an end of its array.
Blanks = Mapping[str, Sequence[str]]  # What each word of a shape may become.


class Course(NamedTuple):
    """How a loop counts. Its index is the counter less `origin`, if there is one."""

    start: str
    test: str
    step: int
    origin: str
    most_rounds: int


class Filler:
    """In each shape one counter runs to `long`, and the others to `short`."""

    def __init__(self, w: Writer, element: Scalar, short: int, long: int) -> None:
        self.w, self.dice, self.element, self.short, self.long = w, w.dice, element, short, long
        self.irregularity = self.dice.pick([0, 0.15, 0.3, 0.5])
        self.intrusiveness = self.dice.pick([0, 0.25, 0.4, 0.5])
        self.long_counter = "e"

    def write(self, shape: Shape, matrices: list[str], vectors: list[str]) -> None:
        pick, text = self.dice.pick, str(shape)
        cells = re.findall(r"[AM](?:\[[ijkre]\]){2}|[UV]\[[ijkre]\]", text) or ["A[_][_]"]
        arrays = {"A": [pick(matrices)], "M": matrices, "U": [pick(vectors)], "V": vectors}
        self.long_counter = "e" if "'e'" in text else pick("eij")
        self.w.emit(f"int {(count := self.dice.name('y'))} = 0;")
        self.nest(shape, {**arrays, "X": cells, "y": [count], "_": []})
        self.w.emit(f"x = x + {count};")

    def nest(self, shape: Shape, blanks: Blanks) -> None:
        if isinstance(shape, str):
            self.w.emit(self.filled(shape, blanks))
            return
        letter, *body = shape
        assert isinstance(letter, str)
        if self.dice.chance(0.3) and not all(isinstance(part, str) for part in body):
            body.append(f"w[{letter}] = t;")  # What an inner loop leaves behind matters too.
        while self.dice.chance(self.intrusiveness):
            body.insert(self.dice.between(0, len(body)), self.dice.pick(shapes.INTRUDERS))
        course = self.course(letter, blanks["_"])
        for parts in (run for is_seam, run in groupby(body, partial(eq, "AGAIN")) if not is_seam):
            with self.counting(letter, course) as counter:
                for part in parts:
                    self.nest(part, {**blanks, letter: [counter], "_": [*blanks["_"], counter]})

    @contextmanager
    def counting(self, letter: str, course: Course) -> Iterator[str]:
        """A loop. Gives the text of an index that stays within the margins."""
        counter = self.dice.name("e" if letter == self.long_counter else letter)
        with self.w.loop(counter, course.start, f"{counter} {course.test}", course.step):
            self.w.scope.repeats *= course.most_rounds
            yield f"({counter} - {course.origin})" if course.origin else counter

    def course(self, letter: str, outer: Sequence[str]) -> Course:
        dice, is_long = self.dice, letter == self.long_counter
        low, origin = str(MARGIN), ""
        extent, high = (self.long, "l") if is_long else (self.short, dice.pick("nnm"))
        if letter == "r":
            extent = 2 * MARGIN + dice.between(1, 3)
        if letter == "r" or dice.chance(0.15):
            high = str(extent - MARGIN)
        if outer and "e" not in outer[-1] and dice.chance(self.irregularity / 2):  # A triangle.
            self.w.emit(f"int {(diagonal := dice.name('d'))} = {outer[-1]};")
            low, high = dice.pick([(diagonal, high), (f"{diagonal} + 1", high), (low, diagonal)])
        if dice.chance(self.irregularity / 3):  # The counter runs beside an end of its type.
            origin = spelled(dice.pick([2**31 - 1 - self.long, 1 - 2**31, -MARGIN - 3]))
            low, high = f"{low} + {origin}", f"{high} + {origin}"
        start, test, step = low, f"< {high}", 1
        if dice.chance(self.irregularity):
            start, test, step = dice.pick(
                [
                    (f"{high} - 1", f">= {low}", -1),
                    (high, f"> {low}", -1),
                    (high, f">= {low}", -2),
                    (low, f"<= {high} - 1", 1),
                    (low, test, dice.between(2, 3)),
                ]
            )
        return Course(start, test, step, origin, extent - 2 * MARGIN)

    def filled(self, text: str, blanks: Blanks) -> str:
        return re.sub(r"\[[ijkre_]\]|\b\w+\b", lambda found: self.word(found[0], blanks), text)

    def word(self, word: str, blanks: Blanks) -> str:
        w, dice = self.w, self.dice
        match word:
            case "OP":
                return dice.pick("+-*" if self.element.floating else w.operators)
            case "TEST":
                return dice.pick(COMPARISONS)
            case "C":
                return literal(w)
            case "D":
                return constant_divisor(w)
            case "SCALE":
                return f"{dice.pick(w.scalings)} {dice.pick([1, 2, 2, 3, 4, 8, 16])}"
            case "T":
                return self.element.name
            case "X":
                return self.neighbour(blanks)
            case "G":
                return self.filled(f"g({dice.between(3, 7)}, {dice.pick('sCC')}, V)", blanks)
            case "LEAVE":
                return " ".join(f"{line};" for line in dice.pick(w.scope.exits))
            case _ if word.startswith("["):
                shift = dice.pick([-4, -2, -1, -1, 1, 1, 2, 4]) * dice.chance(self.irregularity)
                return f"[{plus(dice.pick(blanks[word[1]]), shift)}]"
        return dice.pick(blanks.get(word, [word]))

    def neighbour(self, blanks: Blanks) -> str:
        """Mostly a cell beside one that the shape uses: where a dependence is easily missed."""
        dice = self.dice
        cell = dice.pick(blanks["X"] if dice.chance(0.8) else ["M[_][_]", "V[_]", "U[p]"])
        array, *letters = re.findall(r"\w", cell)
        indices = [dice.pick(blanks.get(letter, ["p"])) for letter in letters]
        shifted = [f"[{plus(index, dice.pick([-1, -1, 0, 0, 1, 1, 2]))}]" for index in indices]
        return dice.pick(blanks[array]) + "".join(shifted)
