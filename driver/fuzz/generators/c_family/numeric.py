"""Programs made of the loops in numerical textbooks, each a little off.

A loop optimization applies to few shapes, which random statements almost never make. These
programs start from such shapes, and then shift an index, turn a loop round, slip in a statement or
pass one array twice: the changes that decide whether the optimization is still allowed. Each
routine runs several times, with other bounds and arrays, so that tests at run time go both ways.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from driver.fuzz.generators.c_family import shapes
from driver.fuzz.generators.c_family.expressions import (
    COMPARISONS,
    constant_divisor,
    literal,
    spelled,
)
from driver.fuzz.generators.c_family.functions import function_body, heading
from driver.fuzz.generators.c_family.model import INT, Array, Function, Type, Variable
from driver.fuzz.generators.c_family.shapes import Shape
from driver.fuzz.generators.c_family.writer import Writer, plus

MARGIN = 5  # No counter comes nearer than this to an end of its array.
SLACK = 9  # Room at the end of a vector, for a pointer that starts further on.
# How far the short and the long counters go. A long loop is only ever nested with a short one.
EXTENTS = [(16, 16), (22, 50), (29, 29), (29, 70), (46, 46), (46, 46), (20, 130), (15, 290)]
BUDGET = 24_000  # How many statements all the calls of one routine may run.
MATRICES, VECTORS = ["a", "b"], ["u", "v", "w"]
Blanks = Mapping[str, Sequence[str]]  # What each word of a shape may become.


class NumericProgram:
    def __init__(self, w: Writer) -> None:
        self.w, self.dice = w, w.dice
        self.element = INT if self.dice.chance(0.3) else w.scalar_type()
        self.short, self.long = self.dice.pick(EXTENTS)
        # Some optimizations wait for large arrays. Using only a corner keeps the run short.
        self.row = Array(self.element, self.long + self.dice.pick([0, 0, 0, 300, 600]))
        self.vector = Array(self.element, 1, pointer=True)
        self.irregularity = self.dice.pick([0, 0.15, 0.3, 0.5])
        self.intrusiveness = self.dice.pick([0, 0.25, 0.4, 0.5])
        self.long_counter = "e"  # In the shape that is being written.

    def write(self, size: int) -> None:
        w = self.w
        types: dict[str, Type] = {"calls": INT}
        types |= dict.fromkeys(MATRICES, Array(self.row, self.row.length))
        types |= dict.fromkeys(VECTORS, Array(self.element, self.row.length + SLACK))
        for name, type in types.items():
            w.emit(f"{w.qualifiers(of_function=False)}{w.declaration(type, name)};")
        self.define_fill()
        self.define_show()
        self.define_recursion()
        routines = [self.routine() for _ in range(1 + size // 10)]
        with function_body(w, Function("main", (), INT, pure=False)):
            self.each_row("fill")
            for routine in routines:
                self.exercise(routine)
            self.each_row("show")
            w.emit("return calls;")

    # Giving the arrays contents, and printing them.

    @contextmanager
    def row_function(self, name: str) -> Iterator[None]:
        params = Variable("row", self.vector), Variable("count", INT), Variable("seed", INT)
        with function_body(self.w, Function(name, params, None, pure=False)):
            yield

    def define_fill(self) -> None:
        factor, modulus = self.dice.between(3, 99), self.dice.pick([7, 23, 101, 65521])
        scale = self.dice.pick([" * 0.1", ""]) if self.element.floating else ""
        with self.row_function("fill"), self.w.loop("i", "0", "i < count", 1):
            self.w.emit(f"row[i] = ((seed + i) * {factor} % {modulus} - {modulus // 3}){scale};")

    def define_show(self) -> None:
        w, type = self.w, self.element if self.element.floating else INT
        with self.row_function("show"):
            w.emit(f"{type.name} total = seed;")
            with w.loop("i", "0", "i < count", 1):
                w.emit(f"total = total * {'(-1)' if type.floating else 3} + row[i];")
            w.print("total", type)

    def each_row(self, function: str) -> None:
        """The cells in use are those with at most one long index."""
        w, i = self.w, self.dice.name("i")
        w.emit(*[f"{function}({v}, {self.long + SLACK}, {n});" for n, v in enumerate(VECTORS)])
        with w.loop(i, "0", f"{i} < {self.long}", 1):
            w.emit(f"int count = {self.short};", f"if ({i} < count) count = {self.long};")
            for number, matrix in enumerate(MATRICES):
                w.emit(f"{function}({matrix}[{i}], count, {i} * 37 + {number});")

    # The routines.

    def define_recursion(self) -> None:
        w, pick = self.w, self.dice.pick
        params = Variable("d", INT), Variable("s", self.element), Variable("pu", self.vector)
        circle = [Function(name, params, self.element, pure=False) for name in "gh"]
        if w.has_prototypes and self.dice.chance(0.5):
            w.emit(f"{heading(w, circle[1])};")
        else:
            circle.pop()
        for function, following in zip(circle, circle[::-1], strict=True):
            with function_body(w, function):
                start = f"if (d < 2) return {pick(shapes.BASE_CASES)};"
                lines = ["T t;", start, pick(shapes.SIDE_EFFECTS), pick(shapes.RECURSIVE_CASES)]
                w.emit(*[self.filled(line, {"H": [following.name]}) for line in lines if line])

    def routine(self) -> Function:
        """It works on the global arrays, on its parameters, or on both."""
        w, dice = self.w, self.dice
        params = [Variable(name, INT) for name in "nmlpx"]
        params += [Variable(name, Array(self.row, 1, pointer=True)) for name in ("pa", "pb")]
        params += [Variable(name, self.vector) for name in ("pu", "pv")]
        own, shared = (["pa", "pb"], ["pu", "pv"]), (MATRICES, VECTORS)
        matrices, vectors = dice.pick([own, shared, (own[0] + shared[0], own[1] + shared[1])])
        kinds = [*[shapes.NESTS] * 6, *[shapes.LOOPS] * 8, shapes.CALLS]
        kinds += [] if self.element.floating else [shapes.INTEGER_LOOPS] * 3
        function = Function(dice.name("f"), tuple(params), None, pure=False)
        with function_body(w, function, w.qualifiers(of_function=True)):
            w.emit(*[f"{self.element.name} {each} = {dice.between(0, 9)};" for each in "st"])
            for _ in range(dice.pick([1, 2, 2, 3])):
                self.write_shape(dice.pick(dice.pick(kinds)), matrices, vectors)
            for each, type in (("s", self.element), ("t", self.element), ("x", INT)):
                if dice.chance(0.8):
                    w.print(each, type)
        return replace(function, cost=w.cost)

    def exercise(self, routine: Function) -> None:
        """Call it with bounds that shrink from round to round, perhaps to nothing."""
        w, dice, turn = self.w, self.dice, self.dice.name("turn")
        turns = max(1, min(BUDGET // (2 * routine.cost), 4))
        with w.block():
            for name, extent in (("n", self.short), ("m", self.short), ("l", self.long)):
                w.emit(f"int {name} = {w.unknown(extent - MARGIN - dice.pick([0, 0, 1, 2]))};")
            w.emit(f"int p = {w.unknown(dice.between(MARGIN, self.short - MARGIN))};")
            w.emit(f"int x = {w.unknown(dice.pick([dice.between(-3, 30), dice.edge(32)]))};")
            with w.loop(turn, "0", f"{turn} < {turns}", 1):
                for _ in range(dice.between(1, 2)):
                    arrays = [dice.pick(MATRICES), dice.pick(MATRICES), *self.two_vectors()]
                    w.emit(f"{routine.name}(n, m, l, p, x, {', '.join(arrays)});")
                for name in "nml":
                    w.emit(f"{name} = {name} {dice.pick(['* 15 / 16', '* 3 / 4', '/ 2', '/ 3'])};")
                w.emit(f"x = {dice.pick(['-x', 'x + 1', 'x - 1', 'x / 2', 'x * 77777'])};")

    def two_vectors(self) -> list[str]:
        """They may be one and the same, overlap, or lie in a matrix."""
        dice = self.dice
        row = f"{dice.pick(MATRICES)}[{dice.between(MARGIN - 1, self.short - MARGIN)}]"
        vectors = [self.w.advanced(dice.pick(VECTORS[:2]), dice.between(0, SLACK)) for _ in "uv"]
        return dice.shuffled([*vectors, *vectors, row])[:2]

    # From a shape to text.

    def write_shape(self, shape: Shape, matrices: list[str], vectors: list[str]) -> None:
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
        with self.counting(letter, blanks["_"]) as counter:
            for part in body:
                self.nest(part, {**blanks, letter: [counter], "_": [*blanks["_"], counter]})

    @contextmanager
    def counting(self, letter: str, outer: Sequence[str]) -> Iterator[str]:
        """A loop. Gives the text of an index that stays within the margins."""
        dice, is_long = self.dice, letter == self.long_counter
        counter, low = dice.name("e" if is_long else letter), str(MARGIN)
        extent, high = (self.long, "l") if is_long else (self.short, dice.pick("nnm"))
        if letter == "r":
            extent = 2 * MARGIN + dice.between(1, 3)
        if letter == "r" or dice.chance(0.15):
            high = str(extent - MARGIN)
        if outer and "e" not in outer[-1] and dice.chance(self.irregularity / 2):  # A triangle.
            self.w.emit(f"int {(diagonal := dice.name('d'))} = {outer[-1]};")
            low, high = dice.pick([(diagonal, high), (f"{diagonal} + 1", high), (low, diagonal)])
        index = counter
        if dice.chance(self.irregularity / 3):  # The counter runs beside an end of its type.
            origin = spelled(dice.pick([2**31 - 1 - self.long, 1 - 2**31, -MARGIN - 3]))
            low, high, index = f"{low} + {origin}", f"{high} + {origin}", f"({counter} - {origin})"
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
        with self.w.loop(counter, start, f"{counter} {test}", step):
            self.w.scope.repeats *= extent - 2 * MARGIN
            yield index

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
