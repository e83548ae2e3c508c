"""The meaning of Blocks, and of SSA, which only adds parameters to blocks."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from languages.blocks import forms as b
from languages.blocks.arithmetic import (
    checked_operation,
    comparison,
    conversion,
    operation,
    packing,
    selection,
    shuffled,
)
from languages.blocks.flow import blocks_by_label
from languages.blocks.intrinsics import VA_ARG, VA_ARG_STRUCT, VA_START, called
from languages.blocks.linking import Linker
from languages.blocks.operands import jumps
from languages.blocks.types import type_of
from languages.data_models import data_model
from languages.execution.engine import Cell, Engine, Routine, operands
from languages.execution.faults import UNSET, Fault
from languages.execution.world import World
from languages.kit import Form
from languages.library import External
from languages.machine import variadics


def interpret(unit: b.Unit, world: World) -> int:
    return Interpreter(unit, world).run()


class Interpreter:
    def __init__(self, unit: b.Unit, world: World) -> None:
        self.unit, self.world, self.engine = unit, world, Engine(world)
        if unit.runtime == "c":
            world.memory.allow_pieces(misaligned=data_model(unit.target).allows_misaligned)
        routines = [
            Routine(self.engine, function.name, partial(self.translate, function))
            for function in unit.functions
        ]
        self.linker = Linker(world, unit.runtime, routines, unit.data, unit.weak)
        self.heap_pointer = UNSET
        self.variadic = {r for r, f in zip(routines, unit.functions, strict=True) if f.variadic}
        self.extras: list[variadics.Extra] = []  # On their way to a variadic function.

    def run(self) -> int:
        entry = self.linker.entry(self.unit.entry)
        entry.prepare()
        status: int = self.engine.run(entry, self.linker.entry_arguments(len(entry.parameters)))
        return status

    def translate(self, function: b.Function, code: Routine) -> None:
        code.parameters = [code.variable(param.name) for param in function.params]
        if function.variadic:
            code.perform(function, lambda: self.extras, dest=code.variable("..."))
        for storage in function.storage:
            push = partial(self.world.memory.push, storage.size, storage.align)
            code.perform(storage, push, dest=code.variable(f"&{storage.name}"))
        for index, block in enumerate(function.blocks):
            if index:
                code.place(block, code.label(block.label))
            self.block(code, block, function)

    def block(self, code: Routine, block: b.Block, function: b.Function) -> None:
        for stmt in block.body:
            self.statement(code, stmt)
        self.end(code, block.end, function)

    def cell(self, code: Routine, atom: Any) -> Cell:
        if type(atom) is b.Var:
            return code.variable(atom.name)
        if type(atom) is b.Slot:
            start = code.variable(f"&{atom.name}")
            return code.compute(atom, atom.offset.__add__, start) if atom.offset else start
        return code.constant(self.linker.value(atom))

    def address(self, code: Routine, stmt: Form, address: b.Address) -> Cell:
        """The cell that holds all of an address but its offset."""
        base, scale = self.cell(code, address.base), address.scale
        if address.index is None:
            return base
        add = operation("add", "i64" if type_of(address.base) == "i64" else "i32")
        index = self.cell(code, address.index)
        return code.compute(stmt, lambda start, count: add(start, count * scale), base, index)

    def statement(self, code: Routine, stmt: b.Stmt) -> None:
        cell = partial(self.cell, code)
        match stmt:
            case b.Assign(dest, value):
                self.assign(code, stmt, code.variable(dest.name), value)
            case b.Store(kind, address, value):
                store, offset = self.world.memory.store[kind], address.offset
                start = self.address(code, stmt, address)
                code.add(
                    stmt, "{0}(frame[{1}] + {2}, frame[{3}])", store, start, offset, cell(value)
                )
            case b.Call():
                self.call(code, stmt)
            case b.Guard(test, left, right, error):
                holds, fail = comparison(test, type_of(left)), partial(self.linker.fail, error)
                check = "{0}(frame[{1}], frame[{2}]) or {3}()"
                code.add(stmt, check, holds, cell(left), cell(right), fail)
            case b.SetHeapPointer(value):
                code.perform(stmt, self.set_heap_pointer, cell(value))

    def call(self, code: Routine, call: b.Call) -> None:
        args = [self.cell(code, arg) for arg in call.args]
        dest = code.variable(call.dest.name) if call.dest else None
        if called(call) in (VA_START, VA_ARG_STRUCT, *VA_ARG):
            self.use_va_list(code, call, args, dest)
            return
        if type(call.callee) is b.Symbol and self.linker.address(call.callee.name):
            function = code.constant(self.callable(self.linker.address(call.callee.name)))
        else:
            function = code.perform(call, self.callable, self.cell(code, call.callee))
        if call.fixed is None or not self.variadic:
            code.call(call, function, args, dest)
            return
        own, other, done = code.label(), code.label(), code.label()
        code.branch(call, self.variadic.__contains__, [function], own, other)
        code.place(call, own)
        shapes = {shape.position: shape for shape in call.aggregates}
        kinds = [shapes.get(n) or type_of(arg) for n, arg in enumerate(call.args)][call.fixed :]
        code.perform(call, partial(self.pass_extras, kinds), *args[call.fixed :])
        code.call(call, function, args[: call.fixed], dest)
        code.jump(call, done)
        code.place(call, other)
        code.call(call, function, args, dest)
        code.place(call, done)

    def pass_extras(self, kinds: list[Any], *values: Any) -> None:
        self.extras = list(zip(kinds, values, strict=True))

    def use_va_list(self, code: Routine, call: b.Call, args: list[Cell], dest: Cell | None) -> None:
        memory = self.world.memory
        if called(call) == VA_START:
            code.perform(call, partial(variadics.start, memory), *args, code.variable("..."))
        elif called(call) in VA_ARG:
            fetch = partial(variadics.fetch, memory, what=VA_ARG[called(call)])
            code.perform(call, fetch, *args, dest=dest)
        else:
            (room, va_list), shape = args, call.aggregates[0]
            source = code.perform(call, partial(variadics.fetch, memory, what=shape), va_list)
            code.perform(call, partial(memory.copy, size=shape.size), room, source)

    def assign(self, code: Routine, stmt: Form, dest: Cell, value: b.Expr) -> None:
        def compute(function: Callable[..., Any], *atoms: b.Atom) -> None:
            code.compute(stmt, function, *[self.cell(code, each) for each in atoms], dest=dest)

        match value:
            case b.Binary(op, left, right):
                compute(operation(op, type_of(left)), left, right)
            case b.Atom():
                code.copy(stmt, dest, self.cell(code, value))
            case b.Load(kind, address):
                load, offset = self.world.memory.load[kind], address.offset
                start = self.address(code, stmt, address)
                code.add(stmt, "frame[{0}] = {1}(frame[{2}] + {3})", dest, load, start, offset)
            case b.Convert(op, result, operand):
                compute(conversion(op, type_of(operand), result), operand)
            case b.Unary(op, operand):
                compute(operation(op, type_of(operand)), operand)
            case b.Compare(test, left, right):
                holds = comparison(test, type_of(left))
                compute(lambda x, y: int(holds(x, y)), left, right)
            case b.Select(test, left, right, then, otherwise):
                compute(selection(test, type_of(left)), left, right, then, otherwise)
            case b.Lane(vector, index):
                compute(operator.itemgetter(index), vector)
            case b.Pack(result, lanes):
                compute(packing(result), *lanes)
            case b.Shuffle(left, right, places):
                compute(partial(shuffled, places), left, right)
            case b.Checked(op, left, right, error):
                fail = partial(self.linker.fail, error)
                cells = self.cell(code, left), self.cell(code, right)
                code.perform(stmt, checked_operation(op, fail), *cells, dest=dest)
            case b.HeapPointer():
                compute(lambda: self.heap_pointer)
            case b.Allocate(size, tag):
                code.perform(stmt, partial(self.allocate, size, tag), dest=dest)
            case b.StackPointer():
                compute(lambda: self.world.memory.stack_pointer)

    def end(self, code: Routine, end: b.End, function: b.Function) -> None:
        cell = partial(self.cell, code)
        match end:
            case b.Jump():
                self.jump(code, end, function)
            case b.Branch(test, left, right, then, otherwise):
                edges = [code.label(None if self.has_steps(j) else j.label) for j in jumps(end)]
                code.branch(end, comparison(test, type_of(left)), [cell(left), cell(right)], *edges)
                for jump, edge in zip((then, otherwise), edges, strict=True):
                    if self.has_steps(jump):
                        code.place(jump, edge)
                        self.jump(code, jump, function)
            case b.Return(value):
                code.leave(end, cell(value) if value else code.temporary())
            case b.TailCall(b.Symbol(name), args):
                routine = self.routine_at(self.linker.address(name))
                code.tail_call(end, routine, [cell(arg) for arg in args])
            case b.TailCall(callee, args):
                found = code.perform(end, self.routine_at, cell(callee))
                code.tail_call(end, found, [cell(arg) for arg in args])

    def routine_at(self, address: int) -> Routine:
        function = self.linker.function_at(address)
        if not isinstance(function, Routine):
            raise Fault("a tail call leaves for a library function")
        return function

    def has_steps(self, jump: b.Jump) -> bool:
        """Something happens on the edge, between the branch and its target."""
        return bool(jump.args)

    def jump(self, code: Routine, jump: b.Jump, function: b.Function) -> None:
        params = blocks_by_label(function)[jump.label].params
        cells = [self.cell(code, atom) for atom in (*params, *jump.args)]
        count = len(params)
        copies = f"{operands(1, count)} = {operands(1 + count, count)}\n" if count else ""
        code.end(jump, copies + "return {0}", code.label(jump.label), *cells)

    def callable(self, address: int) -> Routine | Callable[..., Any]:
        function = self.linker.function_at(address)
        return function.bind(self.world) if isinstance(function, External) else function

    def set_heap_pointer(self, address: int) -> None:
        if address % 8:
            raise Fault(f"the heap pointer, {address:#x}, is not a multiple of 8")
        self.heap_pointer = address

    def allocate(self, size: int, tag: int) -> int:
        self.set_heap_pointer(self.heap_pointer + size)
        return int(self.heap_pointer - size + tag)
