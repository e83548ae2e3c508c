"""Give each variable-length array room on the stack, and spell out the strides that vary.

    int n = 3;        length.1 = n;
    int a[n];    =>   stack.restore(top.2);
    a[0] = 1;         int (*a)[length.1] = ...stack.allocate(length.1 * 4UL, 16UL);
                      top.3 = stack.save();
                      (*a)[0] = 1;

The parser has already put each length into a variable. An array goes where the one around it ends,
so a loop uses the same room again, whether it goes round by its end, `continue` or `goto`.
"""

from __future__ import annotations

from typing import Any

from languages.blocks.intrinsics import STACK_ALLOCATE, STACK_RESTORE, STACK_SAVE
from languages.c import CleanC, SizedC
from languages.c import forms as c
from languages.c.builders import cast, intrinsic, pinned, sequence, temporary
from languages.c.places import size_expression, strides
from languages.c.traversal import all_parts, map_parts, parts
from languages.c.type_rules import check, refuse, value_type
from languages.c.types import (
    BYTES,
    VOID,
    VOID_POINTER,
    Pointer,
    Type,
    align_of,
    has_variable_size,
    is_variably_modified,
    offset_type,
    pointer_to,
    size_type,
)
from languages.kit import rewrite
from passes.c.accesses import Access, changed, found_once

COUNTING = (c.Index, c.Binary, c.Update, c.Increment)


@rewrite(CleanC, SizedC)
def lower_variable_arrays(function: c.Function) -> c.Function:
    if not mentions_variable_size(function):
        return function
    lowering = Lowering()
    body = lowering.lower(function.body)
    lowering.check_jumps()
    start = [c.Evaluate(saving(lowering.tops[0]))] if lowering.allocates else []
    return function.set(body=body.set(body=[*start, *body.body]))


def mentions_variable_size(function: c.Function) -> bool:
    types = [getattr(form, "type", VOID) for form in all_parts(function)]
    return any(map(is_variably_modified, dict(zip(map(id, types), types, strict=True)).values()))


def saving(top: c.Var) -> c.Expr:
    return c.Assign(top, intrinsic(STACK_SAVE, VOID_POINTER))


def restoring(top: c.Var) -> c.Stmt:
    return c.Evaluate(intrinsic(STACK_RESTORE, VOID, top))


class Lowering:
    def __init__(self) -> None:
        self.tops = [temporary(VOID_POINTER, "top")]  # Where the stack ends after each live array.
        self.allocates = False
        self.scope: tuple[c.Var, ...] = ()  # The variables here whose types have a variable length.
        self.switch: tuple[c.Var, ...] = ()  # The same, at the nearest `switch`.
        self.labels: dict[str, tuple[c.Var, ...]] = {}
        self.gotos: list[tuple[c.Goto, tuple[c.Var, ...]]] = []

    def lower(self, form: Any) -> Any:
        match form:
            case c.Block():
                return self.block(form)
            case c.Declare(variable) if is_variably_modified(variable.type):
                self.scope += (variable,)
                if has_variable_size(variable.type):
                    return self.allocation(variable)
            case c.Var(name, own) if has_variable_size(own):
                return c.Deref(c.Var(name, pointer_to(own)))
            case c.Call(c.Global(name)) if name == STACK_ALLOCATE:
                # As with gcc, what `alloca` gives outlasts the arrays, so none gives back its room.
                steps: list[c.Expr] = []
                room = pinned(map_parts(form, self.lower), steps)
                return sequence(*steps, *map(saving, self.tops), room)
            case c.Switch():
                outer, self.switch = self.switch, self.scope
                form, self.switch = map_parts(form, self.lower), outer
                return form
            case c.Case():
                require_entered(form, self.switch, self.scope)
            case c.Label(name):
                self.labels[name] = self.scope
            case c.Goto():
                self.gotos.append((form, self.scope))
        form = map_parts(form, self.lower)
        if isinstance(form, COUNTING) and any(map(has_variable_size, strides(form))):
            check(form)
            return in_bytes(form, strides(form)[0])
        return form

    def block(self, block: c.Block) -> c.Block:
        scope, depth = self.scope, len(self.tops)
        block = map_parts(block, self.lower)
        if len(self.tops) > depth:
            block = block.set(body=[*block.body, restoring(self.tops[depth - 1])])
        self.scope, self.tops = scope, self.tops[:depth]
        return block

    def allocation(self, array: c.Var) -> list[c.Stmt]:
        self.allocates = True
        self.tops.append(temporary(VOID_POINTER, "top"))
        align = c.Int(max(align_of(array.type), array.align, 16), size_type())
        room = intrinsic(STACK_ALLOCATE, VOID_POINTER, size_expression(array.type), align)
        start = c.Var(array.name, pointer_to(array.type))
        declaration = c.Declare(start, cast(room, start.type))
        return [restoring(self.tops[-2]), declaration, c.Evaluate(saving(self.tops[-1]))]

    def check_jumps(self) -> None:
        for goto, scope in self.gotos:
            require_entered(goto, scope, self.labels.get(goto.label, ()))


def require_entered(jump: c.Stmt, start: tuple[c.Var, ...], end: tuple[c.Var, ...]) -> None:
    for variable in end:
        if not any(variable is each for each in start):
            refuse(
                jump, f"this jumps into the scope of '{variable.name}', past its variable length"
            )


def in_bytes(form: Any, element: Type) -> c.Expr:
    """A subscript or pointer arithmetic whose elements have a variable size, done on `char *`."""
    size, own = cast(size_expression(element), offset_type()), pointer_to(element)

    def scaled(operand: c.Expr) -> c.Expr:
        if isinstance(value_type(operand), Pointer):
            return cast(operand, BYTES)
        return c.Binary("*", cast(operand, offset_type()), size)

    steps: list[c.Expr] = []
    if isinstance(form, c.Index | c.Binary):
        # An operand may be a cast that sets the length, so the size is read after both.
        left, right = [scaled(pinned(operand, steps)) for operand in parts(form)]
        result = c.Binary(getattr(form, "op", "+"), left, right)
        is_distance = len(strides(form)) == 2
        value = sequence(*steps, c.Binary("/", result, size) if is_distance else cast(result, own))
        return c.Deref(value) if isinstance(form, c.Index) else value
    target = found_once(form.target, steps)
    access = Access(lambda: target, lambda moved: c.Assign(target, in_bytes(moved, element)))
    return changed(form, access, steps)
