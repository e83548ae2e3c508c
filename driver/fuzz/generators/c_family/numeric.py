"""Programs made of the loops in numerical textbooks, each a little off.

A loop optimization applies to few shapes, which random statements almost never make. These
programs start from such shapes, and then shift an index, turn a loop round, slip in a statement or
pass one array twice: the changes that decide whether the optimization is still allowed. Each
routine runs several times, with other bounds and arrays, so that tests at run time go both ways.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from driver.fuzz.generators.c_family import shapes
from driver.fuzz.generators.c_family.filling import MARGIN, Filler
from driver.fuzz.generators.c_family.functions import function_body, heading
from driver.fuzz.generators.c_family.model import INT, Array, Function, Type, Variable
from driver.fuzz.generators.c_family.shapes import Shape
from driver.fuzz.generators.c_family.writer import Writer

SLACK = 9  # Room at the end of a vector, for a pointer that starts further on.
# How far the short and the long counters go. A long loop is only ever nested with a short one.
EXTENTS = [(16, 16), (16, 16), (14, 40), (22, 22), (29, 29)]
# These fill several tiles, or the widest vectors, but make the full checker slow.
LARGE_EXTENTS = [(22, 50), (29, 29), (29, 70), (46, 46), (46, 46), (20, 130), (15, 290), (15, 290)]
LARGE_SIZE = 30
MATRICES, VECTORS = ["a", "b"], ["u", "v", "w"]


class NumericProgram:
    def __init__(self, w: Writer, size: int) -> None:
        self.w, self.dice, self.size = w, w.dice, size
        self.element = INT if self.dice.chance(0.3) else w.scalar_type()
        self.short, self.long = self.dice.pick(LARGE_EXTENTS if size >= LARGE_SIZE else EXTENTS)
        # Some optimizations wait for large arrays. Using only a corner keeps the run short.
        self.row = Array(self.element, self.long + self.dice.pick([0, 0, 0, 300, 600]))
        self.vector = Array(self.element, 1, pointer=True)
        self.filler = Filler(w, self.element, self.short, self.long)

    def choose_shapes(self) -> list[list[Shape]]:
        """A few for each routine."""
        pick, kinds = self.dice.pick, [*[shapes.NESTS] * 6, *[shapes.LOOPS] * 8, shapes.CALLS]
        kinds += [] if self.element.floating else [shapes.INTEGER_LOOPS] * 3
        counts = [pick([1, 2, 2, 3]) for _ in range(1 + self.size // 10)]
        return [[pick(pick(kinds)) for _ in range(count)] for count in counts]

    def write(self, bodies: list[list[Shape]]) -> None:
        w = self.w
        types: dict[str, Type] = {"calls": INT}
        types |= dict.fromkeys(MATRICES, Array(self.row, self.row.length))
        types |= dict.fromkeys(VECTORS, Array(self.element, self.row.length + SLACK))
        for name, type in types.items():
            w.emit(f"{w.qualifiers(of_function=False)}{w.declaration(type, name)};")
        self.define_fill()
        self.define_show()
        self.define_recursion()
        budget = min(40 * self.size**2, 60_000)  # About how many statements all the calls may run.
        routines = [self.routine(body) for body in bodies]
        # Not only at the end, since a later routine could overwrite a wrong result.
        shown = [*self.dice.shuffled(routines)[:2], routines[-1]]
        with function_body(w, Function("main", (), INT, pure=False)):
            w.emit("fill_all();", f"{self.element.name} first = g({w.unknown(5)}, 3, u);")
            w.print("first", self.element)
            for routine in routines:
                self.exercise(routine, budget // len(routines))
                if routine in shown:
                    w.emit("show_all();")
            w.emit("return calls;")

    # Giving the arrays contents, and printing them.

    @contextmanager
    def row_function(self, name: str) -> Iterator[None]:
        """Also defines NAME_all, which calls it for every cell that has at most one long index."""
        w = self.w
        params = Variable("row", self.vector), Variable("count", INT), Variable("seed", INT)
        with function_body(w, Function(name, params, None, pure=False)):
            yield
        with function_body(w, Function(f"{name}_all", (), None, pure=False)):
            for seed, vector in enumerate(VECTORS):
                w.emit(f"{name}({vector}, {self.long + SLACK}, {seed});")
            with w.loop("i", "0", f"i < {self.long}", 1):
                w.emit(f"int count = {self.short};", f"if (i < count) count = {self.long};")
                for seed, matrix in enumerate(MATRICES):
                    w.emit(f"{name}({matrix}[i], count, i * 37 + {seed});")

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
                w.emit(
                    *[self.filler.filled(line, {"H": [following.name]}) for line in lines if line]
                )

    def routine(self, body: list[Shape]) -> Function:
        """It works on the global arrays, on its parameters, or on both."""
        w, dice = self.w, self.dice
        params = [Variable(name, INT) for name in "nmlpx"]
        params += [Variable(name, Array(self.row, 1, pointer=True)) for name in ("pa", "pb")]
        params += [Variable(name, self.vector) for name in ("pu", "pv")]
        own, shared = (["pa", "pb"], ["pu", "pv"]), (MATRICES, VECTORS)
        matrices, vectors = dice.pick([own, shared, (own[0] + shared[0], own[1] + shared[1])])
        function = Function(dice.name("f"), tuple(params), None, pure=False)
        with function_body(w, function, w.qualifiers(of_function=True)):
            w.emit(*[f"{self.element.name} {each} = {dice.between(0, 9)};" for each in "st"])
            for shape in body:
                self.filler.write(shape, matrices, vectors)
                for name, type in (("s", self.element), ("t", self.element), ("x", INT)):
                    if dice.chance(0.7):
                        w.print(name, type)
        return replace(function, cost=w.cost)

    def exercise(self, routine: Function, budget: int) -> None:
        """Call it with bounds that shrink from round to round, perhaps to nothing."""
        w, dice, turn = self.w, self.dice, self.dice.name("turn")
        turns = max(1, min(budget // (2 * routine.cost), 4))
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
