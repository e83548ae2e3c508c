"""The typing rules of Blocks."""

from __future__ import annotations

from collections.abc import Sequence

from languages.blocks import forms as b
from languages.blocks.arithmetic import ONLY_ON_VECTORS, OPERATIONS, SHIFTS, single, wrap
from languages.blocks.flow import blocks_by_label
from languages.blocks.operands import atoms, jumps, statements, written
from languages.blocks.types import (
    FLOATS,
    INTEGERS,
    SIZE,
    VECTOR_OF,
    VECTORS,
    loaded,
    plain,
    type_of,
)
from languages.kit import Form, Violation, here, remembered
from languages.targets import data_model

FLOAT_TESTS = ("eq", "ne", "lt", "le", "gt", "ge")
WHOLE = ("i32", "i64")
CONVERSIONS: dict[str, set[tuple[str, str]]] = {
    "sext": {("i32", "i64")},
    "zext": {("i32", "i64")},
    "trunc": {("i64", "i32")},
    "high": {("i64", "i32")},
    "itof": {(i, f) for i in WHOLE for f in FLOATS},
    "ftoi": {(f, i) for i in WHOLE for f in FLOATS},
    "utof": {(i, f) for i in WHOLE for f in FLOATS},
    "ftou": {(f, i) for i in WHOLE for f in FLOATS},
    "fconv": {("f32", "f64"), ("f64", "f32")},
    "bits": {("i32", "f32"), ("f32", "i32"), ("i64", "f64"), ("f64", "i64")},
    "splat": {(loaded(lane), vector) for vector, (lane, _) in VECTORS.items()},
}


def well_typed(unit: b.Unit) -> None:
    """Each variable has one type, and each operation gets the types that it is defined on."""
    here.target = unit.target
    conventions = {function.name: function.convention for function in unit.functions}

    def takes_tail_calls(callee: b.Atom) -> bool:
        return conventions.get(callee.name) == "tail" if type(callee) is b.Symbol else unit.has_heap

    for function in unit.functions:
        check_function(function)
        for block in function.blocks:
            if type(end := block.end) is b.TailCall:
                tail = function.convention == "tail" and takes_tail_calls(end.callee)
                require(tail, "a tail call needs the tail convention at both ends", end)


@remembered
def check_function(function: b.Function) -> None:
    check_aggregates(function.aggregates, function.params, function)
    types = {param.name: param.type for param in function.params}
    for block in function.blocks:
        types.update({param.name: param.type for param in block.params})
        for jump in jumps(block.end):
            check_arguments(jump, blocks_by_label(function)[jump.label].params)
    for stmt in statements(function):
        check_statement(stmt)
        for atom in (*atoms(stmt), written(stmt)):
            if type(atom) is b.Var and types.setdefault(atom.name, atom.type) != atom.type:
                raise Violation(f"{atom.name} is both {types[atom.name]} and {atom.type}", stmt)
        if type(stmt) is b.Return and stmt.value is not None:
            require(function.result is not None, f"{function.name} has no result", stmt)
            expect(stmt.value, function.result or "i32", stmt)


def check_aggregates(shapes: Sequence[b.Aggregate], args: Sequence[b.Atom], owner: Form) -> None:
    for shape in shapes:
        require(0 <= shape.position < len(args), f"there is no argument {shape.position}", owner)
        require(not (shape.is_result and shape.position), "a result's room comes first", owner)
        expect(args[shape.position], data_model().word, owner)


def check_arguments(jump: b.Jump, params: Sequence[b.Var]) -> None:
    require(len(jump.args) == len(params), f"{jump.label} takes {len(params)} arguments", jump)
    for arg, param in zip(jump.args, params, strict=True):
        expect(arg, param.type, jump)


@remembered
def check_statement(stmt: b.Stmt | b.End) -> None:
    for atom in atoms(stmt):
        if type(atom) is b.Int:
            fits = atom.type in INTEGERS and wrap(atom.value, atom.type) == atom.value
            require(fits, f"{atom.value} is not a signed {atom.type}", stmt)
        elif type(atom) is b.Float:
            exact = atom.type == "f64" or repr(single(atom.value)) == repr(float(atom.value))
            require(atom.type in FLOATS and exact, f"{atom.value} is not an {atom.type}", stmt)
    if type(stmt) is b.Call:
        check_aggregates(stmt.aggregates, stmt.args, stmt)
    match stmt:
        case b.Assign(dest, value):
            check_expression(value, stmt)
            expect(value, dest.type, stmt)
        case b.Store(kind, address, value):
            check_address(address, stmt)
            expect(value, loaded(kind), stmt)
        case b.Guard(test, left, right) | b.Branch(test, left, right):
            check_test(test, left, right, stmt)
        case b.Call(_, callee) | b.TailCall(callee):
            expect(callee, data_model().word, stmt)
        case b.SetHeapPointer(value):
            expect(value, "i32", stmt)


def check_expression(expr: b.Expr, stmt: Form) -> None:
    match expr:
        case b.Binary(op, b.Var(_, own), count) if op in SHIFTS and is_integer_vector(own):
            require(type_of(count) in (own, "i32"), f"a vector shifts by an i32 or an {own}", stmt)
        case b.Unary(op) | b.Binary(op):
            own = type_of(expr)
            if own in VECTORS:
                defined = op in OPERATIONS[VECTORS[own][0]]
            else:
                defined = op in OPERATIONS[own] and op not in ONLY_ON_VECTORS
            require(defined, f"no {op} on {own}", stmt)
            for atom in atoms(expr):
                expect(atom, own, stmt)
        case b.Checked(_, left, right):
            expect(left, "i32", stmt)
            expect(right, "i32", stmt)
        case b.Compare(test, left, right):
            check_test(test, left, right, stmt)
        case b.Select(test, left, right, then, otherwise):
            check_test(test, left, right, stmt)
            expect(otherwise, type_of(then), stmt)
            counts = {VECTORS.get(type_of(each), (None, 1))[1] for each in (left, then)}
            require(len(counts) == 1, "a selection needs a test for each lane", stmt)
        case b.Convert(op, result, operand):
            source = plain(type_of(operand))
            require(converts(op, source, result), f"no {op} from {source} to {result}", stmt)
        case b.Lane(vector, index):
            _, width = VECTORS.get(type_of(vector), (None, 0))
            require(0 <= index < width, f"there is no lane {index}", stmt)
        case b.Pack(vector, lanes):
            given = [plain(type_of(lane)) for lane in lanes]
            require(vector in VECTORS, f"{vector} is not a vector", stmt)
            element, width = VECTORS[vector]
            require(given == [loaded(element)] * width, f"these lanes make no {vector}", stmt)
        case b.Shuffle():
            check_shuffle(expr, stmt)
        case b.Load(_, address):
            check_address(address, stmt)


def check_shuffle(shuffle: b.Shuffle, stmt: Form) -> None:
    types = [type_of(each) for each in atoms(shuffle)]
    require(all(each in VECTORS for each in types), "only vectors can be shuffled", stmt)
    (element, count), (other, more) = (VECTORS[each] for each in types)
    require(element == other, f"lanes of {element} and of {other} make no vector", stmt)
    width = len(shuffle.places)
    require((element, width) in VECTOR_OF, f"{width} lanes of {element} make no vector", stmt)
    require(max(shuffle.places) >= 0, "a shuffle must take some lane", stmt)
    for place in shuffle.places:
        require(-1 <= place < count + more, f"there is no lane {place}", stmt)


def is_integer_vector(type: str) -> bool:
    return type in VECTORS and VECTORS[type][0] not in FLOATS


def converts(op: str, source: str, result: str) -> bool:
    if source not in VECTORS or result not in VECTORS:
        return (source, result) in CONVERSIONS.get(op, ())
    (old, count), (new, new_count) = VECTORS[source], VECTORS[result]
    are_integers = is_integer_vector(source) and is_integer_vector(result)
    match op:
        case "bits":
            return are_integers and SIZE[source] == SIZE[result]
        case "sext" | "zext":
            return are_integers and count == new_count and SIZE[old] < SIZE[new]
        case "trunc":
            return are_integers and count == new_count and SIZE[old] > SIZE[new]
    return count == new_count and (old, new) in CONVERSIONS[op]


def check_test(test: str, left: b.Atom, right: b.Atom, stmt: Form) -> None:
    expect(right, type_of(left), stmt)
    require(type_of(left) not in FLOATS or test in FLOAT_TESTS, f"no {test} on floats", stmt)


def check_address(address: b.Address, stmt: Form) -> None:
    word = data_model().word
    require(type_of(address.base) in (word, "value"), f"an address must be an {word}", stmt)
    if address.index is not None:
        require(plain(type_of(address.index)) in (word, "i32"), "an index must be an integer", stmt)


def expect(expr: b.Expr, expected: b.Type, stmt: Form) -> None:
    if plain(type_of(expr)) != plain(expected):
        raise Violation(f"expected {expected}, found {type_of(expr)}", stmt)


def require(holds: bool, message: str, stmt: Form) -> None:
    if not holds:
        raise Violation(message, stmt)
