"""Read at compile time from data that the program never writes.

    data size: 4 bytes                    data size: 4 bytes
      at 0: i32 1400                        at 0: i32 1400
    n = i32[@size]                =>      return 1400
    return n

This is constant propagation for globals, as in LLVM's GlobalOpt. What follows from each constant is
worked out at once, since it may be the address of the next. So is the length of a constant string.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.targets import data_model
from passes.analysis.flow.calls import addresses_in
from passes.analysis.memory.constants import constant_datum, constant_text, contents
from passes.analysis.memory.library import is_librarys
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
    is_relevant = any(read(stmt) for block in blocks for stmt in block.body)
    return partially_evaluated(function, {}, read) if is_relevant else function
