"""The meaning of Tagged: values are words, and the runtime's stand-in lays out the tuples."""

from __future__ import annotations

import operator
from functools import partial

from languages.blocks.arithmetic import comparison, operation, signed
from languages.egg import forms as e
from languages.egg.structure import failure
from languages.egg.tree_interpreter import Meaning, TreeInterpreter
from languages.execution.engine import Cell
from languages.execution.faults import Fault
from languages.execution.world import World
from languages.kit import Form
from languages.library.egg import Heap, egg_equal, egg_print


def interpret(module: e.Module, world: World) -> int:
    return WordInterpreter(module, world).run()


class WordInterpreter(TreeInterpreter):
    def __init__(self, module: e.Module, world: World) -> None:
        super().__init__(module, world)
        self.heap = world.part(Heap)

    def constant(self, literal: e.Word) -> int:
        return signed(literal.value, 32)

    def condition(self, test: e.Test) -> tuple[Meaning, list[e.Expr]]:
        return comparison(e.OPERATORS[test.op], "i32"), [test.left, test.right]

    def perform(self, form: Form, dest: Cell | None) -> None:
        if not isinstance(form, e.Guard):
            return super().perform(form, dest)
        # Guards are so common that each is written in line. Python spells the tests as we do.
        test = form.test
        step = f"if not frame[{{0}}] {test.op} frame[{{1}}]: raise {{2}}({{3}})"
        cells = self.cell(test.left), self.cell(test.right)
        return self.code.add(form, step, *cells, failure, form.error)

    def meaning(self, form: Form) -> Meaning:
        match form:
            case e.Operation(op):
                return operation(e.OPERATORS[op], "i32")
            case e.Trapping(op):
                return trapping(getattr(operator, e.OPERATORS[op]))
            case e.Equal():
                return partial(egg_equal, self.world)
            case e.Print():
                return partial(egg_print, self.world)
            case e.Tuple():
                return self.heap.new_tuple
            case e.InBounds():
                return self.check_bounds
            case e.Index():
                return lambda whole, index: self.heap.element(whole, number(index))
        raise TypeError(f"{type(form).__name__} has no meaning here")

    def check_bounds(self, whole: int, index: int) -> None:
        if not 0 <= number(index) < self.heap.length(whole):
            raise failure("index too small" if index < 0 else "index too large")


def number(word: int) -> int:
    if word & 1:
        raise Fault(f"the index {word:#x} is not tagged as a number")
    return word >> 1


def trapping(exact: Meaning) -> Meaning:
    def compute(left: int, right: int) -> int:
        result: int = exact(left, right)
        if not -(1 << 31) <= result < 1 << 31:
            raise failure("overflow")
        return result

    return compute
