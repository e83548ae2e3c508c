"""Programs made of the loops in numerical textbooks, each a little off.

A loop optimization applies to few shapes, which random statements almost never make. These
programs start from such shapes, and then shift an index, turn a loop round or pass one array
twice: the changes that decide whether the optimization is still allowed.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from driver.fuzz.generators.c_family.expressions import COMPARISONS, constant_divisor, literal
from driver.fuzz.generators.c_family.functions import function_body
from driver.fuzz.generators.c_family.model import INT, Array, Function, Variable
from driver.fuzz.generators.c_family.writer import Writer, plus

# A statement, or a counter followed by its loop's body. `i`, `j` and `k` run over a matrix, `r`
# over a few of its rows and `e` over a vector. `M` is any matrix and `V` any vector; `A` and `U`
# are the same one throughout. `s` and `t` are elements, `x` any integer and `p` an index.
# `OP`, `TEST`, `C` and `D` are any operator, comparison, constant and divisor.
Shape = str | tuple["Shape", ...]
SHAPES: list[Shape] = [
    ("j", ("i", "A[i][j] = A[i][j] OP M[i][j];")),
    ("j", ("i", "s = s + M[i][j];")),
    ("j", ("i", "U[j] = U[j] + M[i][j] * V[i];")),
    ("i", ("j", "M[i][j] = M[j][i];")),
    ("i", ("j", "t = A[i][j];", "A[i][j] = A[j][i];", "A[j][i] = t;")),
    ("i", ("j", "M[i][j] = A[i - 1][j] + A[i][j - 1] - A[i + 1][j + 1];")),
    ("r", ("j", "t = 0;", ("k", "t = t + M[r][k] * M[k][j];"), "M[r][j] = t;")),
    ("r", ("j", ("k", "A[r][j] = A[r][j] + M[r][k] * M[k][j];"))),
    ("r", ("k", ("j", "A[r][j] = A[r][j] - M[r][k] * M[k][j];"))),
    ("j", "t = V[j];", ("k", "t = t + V[k] * M[k][j];"), "V[j] = t;"),
    ("i", "t = C;", ("k", "t = t - M[i][k] * V[k];"), "V[i] = t;", "s = s + t;"),
    ("r", ("i", ("j", "if (A[i][r] + A[r][j] TEST A[i][j]) A[i][j] = A[i][r] + A[r][j];"))),
    ("i", ("j", "if (j TEST i) M[i][j] = C; else s = s + M[i][j];")),
    ("i", ("j", "U[i] = U[i] + M[i][j];")),
    ("i", ("j", "if (j < i) s = s + 1; else A[i][j] = M[j][i];")),
    ("i", ("j", "V[j] = V[j] OP M[j][i];")),
    ("e", "if (e TEST n) V[e] = V[e] OP C;"),
    ("e", "U[e] = U[e - 1] OP V[e];"),
    ("e", "U[e] = U[e - 1] + U[e - 2];", "V[e] = s;"),
    ("e", "U[e] = U[e] OP U[p];"),
    ("e", "V[e] = V[e] * t OP V[e];"),
    ("e", "V[e] = V[e];"),
    ("e", "V[e] = 0;"),
    ("e", "V[e] = e OP C;", "s = s OP V[e];"),
    ("e", "V[e] = t;", "t = V[e];"),
    ("e", "s = s + V[e] * V[e];"),
    ("e", "if (U[e] TEST s) s = U[e];"),
    ("e", "if (U[e] TEST s) { s = U[e]; x = e; }"),
    ("e", "if (U[e] TEST C) s = s OP U[e];"),
    ("e", "if (V[e] TEST t) U[e] = C; else U[e] = V[e];"),
    ("e", "if (V[e] TEST V[e]) V[e] = V[e];"),
    ("e", "if (e TEST p) V[e] = s; else s = s + V[e];"),
    ("e", "if (x TEST C) V[e] = V[e] + 1; else s = s - V[e];"),
    ("e", "if (x TEST p) { s = s + V[e]; x = p; }", "V[e] = s;"),
    ("e", "V[p] = V[p] + V[e];"),
    ("e", "if (V[e] TEST t) break;", "x = e;"),
    ("e", "x = x + e * C + p;"),
    ("e", "x = (x + e) % D;"),
    ("e", "if (x % 2) V[e] = V[e] + p / (x % 2);"),
    ("i", ("j", "if (n != m) s = s + M[i][j] + x % 99 / (n - m);")),
    ("e", "if (x >= 0 && x < l) s = s + V[x];", "V[e] = s;"),
]
INTEGER_SHAPES: list[Shape] = [
    ("e", "V[e] = V[e] / D + V[e] % D;"),
    ("e", "if (x > 0) V[e] = V[e] / x + V[e] % x;"),
    ("e", "V[e] = V[e] / (x % 1000 - 1002) + e % p;"),
    ("e", "s = (s + V[e]) % 1000000007;"),
    ("e", "U[e] = (U[e - 1] + U[e - 2]) % 998244353;"),
    ("e", "s = s + x % 2;", "x = x / 2;"),
    ("e", "U[(V[e] % 4 + 4) % 4] = U[e] + 1;"),
]
MARGIN = 4  # No counter comes nearer than this to an end of its array.


class NumericProgram:
    def __init__(self, w: Writer) -> None:
        self.w, self.dice, self.element = w, w.dice, w.scalar_type()
        self.width = self.dice.pick([14, 20, 27, 44])
        self.length = self.width + self.dice.pick([0, 30, 90])
        # Some optimizations wait for large arrays. Using only a corner keeps the run short.
        self.unused = self.dice.pick([0, 300])
        self.row = Array(self.element, self.width + self.unused)
        self.matrices = ["a", "b", "c"][: self.dice.between(2, 3)]
        self.vectors = ["u", "v", "w"]
        self.irregularity = self.dice.pick([0, 0.15, 0.3, 0.5])

    def write(self, size: int) -> None:
        w, dice = self.w, self.dice
        for name in self.matrices:
            w.emit(f"{w.declaration(Array(self.row, self.row.length), name)};")
        for name in self.vectors:
            w.emit(f"{w.declaration(Array(self.element, self.length + self.unused), name)};")
        routines = [self.routine() for _ in range(1 + size // 10)]
        with function_body(w, Function("main", (), INT, pure=False)):
            for name, most in (("n", self.width), ("m", self.width), ("l", self.length)):
                count = max(0, most - MARGIN - dice.pick([0, 0, 1, 2, 3, dice.between(0, most)]))
                w.emit(f"int {name} = {w.unknown(count) if dice.chance(0.8) else count};")
            w.emit(f"int p = {w.unknown(dice.between(MARGIN, self.width - MARGIN))};")
            w.emit(f"int x = {w.unknown(dice.pick([dice.between(-3, 30), dice.edge(32)]))};")
            for name in [*self.matrices, *self.vectors]:
                self.fill(name)
            for name in [*routines, dice.pick(routines)]:
                arrays = [dice.pick(each) for each in [self.matrices] * 2 + [self.vectors] * 2]
                w.emit(f"{name}(n, m, l, p, x, {', '.join(arrays)});")
            for name in [*self.matrices, *self.vectors]:
                self.show(name)
            w.emit("return 0;")

    def routine(self) -> str:
        """It works on the global arrays, on its parameters, or on both."""
        w, dice = self.w, self.dice
        matrix, vector = Array(self.row, 1, pointer=True), Array(self.element, 1, pointer=True)
        params = [Variable(name, INT) for name in "nmlpx"]
        params += [Variable("pa", matrix), Variable("pb", matrix)]
        params += [Variable("pu", vector), Variable("pv", vector)]
        own, shared = (["pa", "pb"], ["pu", "pv"]), (self.matrices, self.vectors)
        matrices, vectors = dice.pick([own, shared, (own[0] + shared[0], own[1] + shared[1])])
        function = Function(dice.name("f"), tuple(params), None, pure=False)
        with function_body(w, function, w.qualifiers(of_function=True)):
            w.emit(*[f"{self.element.name} {name} = {dice.between(0, 9)};" for name in "st"])
            for _ in range(dice.pick([1, 1, 2])):
                shape = dice.pick(SHAPES if self.element.floating else SHAPES + INTEGER_SHAPES)
                words = {"A": [dice.pick(matrices)], "U": [dice.pick(vectors)]}
                self.nest(shape, {**words, "M": matrices, "V": vectors}, [])
            for name, type in (("s", self.element), ("t", self.element), ("x", INT)):
                if dice.chance(0.8):
                    w.print(name, type)
        return function.name

    def nest(self, shape: Shape, words: dict[str, list[str]], outer: Sequence[str]) -> None:
        if isinstance(shape, str):
            self.w.emit(re.sub(r"\[[ijkre]\]|\b\w+\b", lambda m: self.word(m[0], words), shape))
            return
        dice, (letter, *body) = self.dice, shape
        assert isinstance(letter, str)
        counter, low = dice.name(letter), str(MARGIN)
        high = {"e": "l", "r": str(MARGIN + dice.between(1, 3))}.get(letter, dice.pick("nnm"))
        if outer and dice.chance(self.irregularity / 2):  # A triangle.
            low, high = dice.pick([(outer[-1], high), (f"{outer[-1]} + 1", high), (low, outer[-1])])
        start, test, step = low, f"{counter} < {high}", 1
        if dice.chance(self.irregularity / 2):
            backwards = f"{high} - 1", f"{counter} >= {MARGIN}", -1
            start, test, step = dice.pick([backwards, backwards, (start, test, 2)])
        with self.w.loop(counter, start, test, step):
            for part in body:
                self.nest(part, {**words, letter: [counter]}, [*outer, counter])

    def word(self, word: str, words: dict[str, list[str]]) -> str:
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
            case _ if word.startswith("["):
                shift = dice.pick([-4, -2, -1, -1, 1, 1, 2, 4]) * dice.chance(self.irregularity)
                return f"[{plus(words[word[1]][0], shift)}]"
        return dice.pick(words.get(word, [word]))

    def fill(self, name: str) -> None:
        def assign(cell: str, index: str) -> None:
            a, b = self.dice.between(3, 99), self.dice.pick([7, 23, 101, 65521])
            scale = self.dice.pick([" * 0.1", ""]) if self.element.floating else ""
            self.w.emit(f"{cell} = (({index}) * {a} % {b} - {b // 3}){scale};")

        self.each_cell(name, assign)

    def show(self, name: str) -> None:
        w, total = self.w, f"{name}_total"
        type = self.element if self.element.floating else INT
        mixed = f"{total} * {'(-1)' if type.floating else 3}"
        w.emit(f"{type.name} {total} = 0;")
        self.each_cell(name, lambda cell, _: w.emit(f"{total} = {mixed} + {cell};"))
        w.print(total, type)

    def each_cell(self, name: str, visit: Callable[[str, str], None]) -> None:
        w, i, j = self.w, self.dice.name("i"), self.dice.name("j")
        with w.loop(i, "0", f"{i} < {self.length if name in self.vectors else self.width}", 1):
            if name in self.vectors:
                return visit(f"{name}[{i}]", i)
            with w.loop(j, "0", f"{j} < {self.width}", 1):
                return visit(f"{name}[{i}][{j}]", f"{i} * 37 + {j}")
