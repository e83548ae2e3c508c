"""Drop the functions, data and storage that the program cannot reach.

    function helper(): return
    function main(): return         =>     function main(): return

This is dead procedure elimination, or "tree shaking", as in LLVM's GlobalDCE.
"""

from __future__ import annotations

from languages.blocks.forms import Data, Function, Slot, Unit
from languages.kit import transform
from languages.kit.shares import Reach, whole, with_functions
from languages.ssa import SSA
from passes.analysis.flow.calls import addresses_in, mentions


@transform(SSA, SSA, reach=Reach.SUMMARIES)
def remove_unused_symbols(unit: Unit) -> Unit:
    unused: dict[str, Function | Data] = {each.name: each for each in whole(unit).functions}
    unused.update({datum.name: datum for datum in unit.data})
    waiting = [name for name, owner in unused.items() if owner.exported or name == unit.entry]
    while waiting:
        if owner := unused.pop(waiting.pop(), None):
            waiting += mentions(owner)
    unit = with_functions(unit, [trim(f) for f in unit.functions if f.name not in unused])
    data = [datum for datum in unit.data if datum.name not in unused]
    return unit if len(data) == len(unit.data) else unit.set(data=data)


def trim(function: Function) -> Function:
    if not function.storage:
        return function
    used = {a.name for block in function.blocks for a in addresses_in(block) if type(a) is Slot}
    storage = [each for each in function.storage if each.name in used]
    return function if len(storage) == len(function.storage) else function.set(storage=storage)
