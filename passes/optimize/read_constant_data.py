"""Read at compile time from data that the program never writes.

    data size: 4 bytes                    data size: 4 bytes
      at 0: i32 1400                        at 0: i32 1400
    n = i32[@size]                =>      return 1400
    return n

This is constant propagation for globals, as in LLVM's GlobalOpt. What follows from each constant is
worked out at once, since it may be the address of the next. So is the length of a constant string.

A table that is indexed by one bit becomes arithmetic, which vectors can do:

    constant flip: 8 bytes                    ...
      at 0: i32 0, 77                         mask = neg bit
    bit = x & 1                       =>*     y = mask & 77
    i: i64 = sext subscript bit               return y
    o = i * 4;  p = @flip + o
    y = i32[p];  return y
"""

from __future__ import annotations

from functools import partial

from languages.blocks import forms as b
from languages.targets import data_model
from passes.analysis.flow.calls import addresses_in
from passes.analysis.flow.definitions import definitions
from passes.analysis.memory.addresses import greatest, place_in
from passes.analysis.memory.constants import constant_datum, constant_text, contents, table_at
from passes.analysis.memory.library import is_librarys
from passes.analysis.numbers.folding import is_constant
from passes.editing.edits import map_statements
from passes.editing.emitting import Code
from passes.editing.optimization import informed_optimization
from passes.editing.partial_evaluation import partially_evaluated


@informed_optimization
def read_constant_data(function: b.Function, unit: b.Unit) -> b.Function:
    def read(stmt: b.Stmt) -> b.Atom | None:
        if type(stmt) is b.Assign and type(stmt.value) is not b.Load:
            return None
        match stmt:
            case b.Assign(_, b.Load(kind, b.Address(b.Symbol(name, start), offset, None), False)):
                datum = constant_datum(name, unit)
                return contents(datum, start + offset, kind) if datum else None
            case b.Call(b.Var(type=own), b.Symbol("strlen"), args) if own == data_model().word:
                text = constant_text(args[0], unit) if len(args) == 1 else None
                if text is not None and is_librarys("strlen", unit):
                    return b.Int(len(text), own)
        return None

    blocks = [block for block in function.blocks if addresses_in(block)]
    if any(read(stmt) for block in blocks for stmt in block.body):
        function = partially_evaluated(function, {}, read)
    if not any(map(is_bit, definitions(function).values())):
        return function
    return map_statements(function, partial(either_entry, function=function, unit=unit))


def is_bit(expr: b.Expr) -> bool:
    return type(expr) is b.Binary and expr.op == "and" and is_constant(expr.right, 1)


def either_entry(stmt: b.Stmt, function: b.Function, unit: b.Unit) -> Code | None:
    if type(stmt) is not b.Assign or type(load := stmt.value) is not b.Load or load.volatile:
        return None
    place = place_in(function, load)
    if len(place.small) != 1 or len(place.terms) != 2 or not (datum := table_at(place, unit)):
        return None
    [(bit, stride)] = place.small
    first, second = (contents(datum, place.start + each, load.kind) for each in (0, stride))
    is_one_bit = type(bit) is b.Var and greatest(bit, definitions(function)) == 1
    if not is_one_bit or type(first) is not b.Int or type(second) is not b.Int:
        return None
    code = Code()
    mask = code.let(b.Unary("neg", code.resized(bit, first.type)))
    change = code.op("and", mask, first.value ^ second.value)
    return code.finish(stmt.dest, code.op("xor", change, first.value))
