"""What a pass has left as it was, which need not be checked or run again.

Forms never change and passes share those that they keep, so most of this is comparing identities.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from languages.kit import Form, Program
from languages.kit.forms import VECTOR

# The fields in which passes leave notes for one another. No interpreter reads them.
NOTES = ("counter", "live", "graph", "registers")


def is_unchanged(before: Program, after: Program) -> bool:
    """A pass may have used up fresh names all the same."""
    return is_same(before, after, ["counter"])


def runs_alike(before: Program, after: Program) -> bool:
    """Would one interpreter take the very same steps in both?"""
    return is_same(before, after, NOTES)


def is_same(before: Program, after: Program, ignored: Collection[str]) -> bool:
    """`==` would recurse on the C stack, and could ignore nothing."""
    waiting: list[tuple[Any, Any]] = [(before, after)]
    while waiting:
        old, new = waiting.pop()
        if old is new:
            continue
        if type(old) is not type(new):
            return False
        if isinstance(old, Form):
            names = [name for name in old.field_names if name not in ignored]
            waiting += [(getattr(old, name), getattr(new, name)) for name in names]
        elif type(old) is VECTOR and len(old) == len(new):
            waiting += zip(old, new, strict=True)
        elif type(old) not in (str, int) or old != new:  # 0.0 and -0.0 are equal, but not the same.
            return False
    return True


def new_parts(before: Any, after: Any) -> Any:
    """`after`, without the functions, blocks and data that `before` has too."""
    if before is None or type(after) is not type(before):
        return after
    fewer = {}
    for name in before.field_names:
        old, new = getattr(before, name), getattr(after, name)
        if type(old) is type(new) is VECTOR:
            kept = set(map(id, old))
            namesakes = {part.name: part for part in old if hasattr(part, "blocks")}
            fewer[name] = [  # As yet, a new part and its name may be anything.
                new_parts(namesakes.get(str(getattr(part, "name", ""))), part)
                for part in new
                if id(part) not in kept
            ]
    return after.set(**fewer)
