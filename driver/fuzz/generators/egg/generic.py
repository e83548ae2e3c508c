"""Small functions that one program uses at several types, so that inferring them is hard."""

from __future__ import annotations

from driver.fuzz.generators.dice import bare
from driver.fuzz.generators.egg.model import SMALL, Type
from driver.fuzz.generators.egg.writer import Writer

LIBRARY = {
    # These allocate nothing, so their results may be remembered, but only until a collection.
    "ways": "(n, pair): if n < 2: pair[n] else: ways(n - 1, pair) + ways(n - 2, pair)",
    "vote": "(n, a, b): if n < 2: a else: if isnum(vote(n - 1, b, a)): vote(n - 2, b, a) else: b",
    "total": "(n, all, sum): if n < 1: sum else: total(n - 1, all, sum + all[n - 1])",
    "same": "(n, a, b): if n < 1: a == b else: same(n - 1, b, a)",
    "choose": "(test, a, b): if test: a else: b",
    "first": "(pair): pair[0]",
    # These allocate, so their callers' half-made values must survive a collection.
    "boxed": "(n, x): if n < 1: x else: (boxed(n - 1, x), n)[0]",
    "swapped": "(n, pair): if n < 1: pair else: swapped(n - 1, (pair[1], pair[0]))",
    "both": "(n, a, b): if n < 1: (a, b) else: let r = both(n - 1, b, a) in (r[1], r[0])",
    "kept": "(n, old, new): if n < 1: old[0] else: kept(n - 1, new, (old[0], old))",
    "upto": "(n): if n < 1: false else: (n, upto(n - 1))",
    "append": "(a, b): if istuple(a): (a[0], append(a[1], b)) else: b",
    "reverse": "(a, done): if a == false: done else: reverse(a[1], (a[0], done))",
}


def generic_call(w: Writer, type: Type, depth: int) -> str:
    dice = w.dice

    def call(name: str, *args: str | int) -> str:
        if (text := f"def {name}{LIBRARY[name]}") not in w.definitions:
            w.definitions.append(text)
        return f"{name}({', '.join([bare(str(arg)) for arg in args])})"

    def one(wanted: Type) -> str:
        return w.expression(wanted, depth)

    count, other = dice.between(0, 5), w.type(1)
    choices = [
        lambda: call("choose", one("bool"), one(type), one(type)),
        lambda: call("vote", count, one(type), one(type)),
        lambda: call("first", one((type, other))),
        lambda: call("boxed", count, one(type)),
        lambda: call("swapped", count, one((type, other))) + f"[{count % 2}]",
        lambda: call("both", count, one(type), one(other)) + "[0]",
        lambda: call("both", count, one(other), one(type)) + "[1]",
        lambda: call("kept", count, one((type,)), one((type, other))),
    ]
    if isinstance(type, int) and type > SMALL:
        choices += [
            lambda: call("ways", count, one((SMALL, SMALL))),
            lambda: call("total", count, one((SMALL,) * 5), 0),
        ] * 2
    if type == "bool":
        choices += [lambda: call("same", count, one(other), one(other))] * 3
    if type == "list":
        # Adding only a few cells at a time keeps a list from doubling in each round of a loop.
        choices += [
            lambda: call("upto", count),
            lambda: call("append", one("list"), call("upto", count)),
            lambda: call("reverse", one("list"), f"({one(SMALL)}, false)"),
        ] * 2
    return dice.pick(choices)()
