"""Ask Linux to back a SysY program's large arrays with huge pages.

    data a: 40000000 bytes                  function main():
    function main():               =>           call @madvise(@a & -65536, 40065536, MADV_HUGEPAGE)
        ...                                     ...

The first touch of each page is a fault, and each page in use needs a place in the processor's small
table of them. A huge page does for 512 small ones. Where the request is refused, nothing changes.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.targets import data_model
from passes.editing.edits import with_blocks
from passes.editing.emitting import Code, integer
from passes.editing.optimization import informed_optimization

MADV_HUGEPAGE = 14
PAGE = 1 << 16  # The largest ordinary page, on AArch64. A request must start where a page does.
LARGE = 1 << 20  # Half a huge page: neighbouring arrays can share one.


@informed_optimization
def request_huge_pages(function: b.Function, unit: b.Unit) -> b.Function:
    # A C program could notice: it has `errno`, and may define a `madvise` of its own.
    if function.name != unit.entry or unit.runtime != "sysy" or unit.target == "rars":
        return function
    code, word = Code(), data_model().word
    for datum in unit.data:
        if datum.size >= LARGE and not datum.pieces:
            start = code.op("and", b.Symbol(datum.name), -PAGE)
            args = [start, integer(datum.size + PAGE, word), integer(MADV_HUGEPAGE, "i32")]
            code.append(b.Call(None, b.Symbol("madvise"), args))
    entry = function.blocks[0]
    return with_blocks(function, [entry.set(body=[*code, *entry.body])]) if code else function
