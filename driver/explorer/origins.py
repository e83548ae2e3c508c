"""Which source line each line of a printed program comes from.

A printer gives only text. But it prints any form, so each form can be looked for in the text of
its parent, and the lines that it covers take its position.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

from driver.checker.report import printed
from languages.kit import Form, Language, children

REACH = 2_000  # How far past its elder sibling a one-line form is looked for, in characters.
DEEPEST = 60  # Printing a form at each level of nesting is quadratic.


def origins(
    program: Form, language: Language, lines: list[str], known: dict[int, str]
) -> list[int]:
    """A source line's number for each of the program's printed `lines`, or 0.

    `known` keeps each form's text by its id, as stages share most of their forms.
    """
    text, found = bare(lines), [0] * len(lines)
    starts = [0, *accumulate(len(line.strip()) + 1 for line in lines)]

    def place_children(form: Form, cursor: int, end: int, depth: int) -> int:
        """Returns where the last child that was found ends."""
        for child in children(form) if depth < DEEPEST else ():
            if id(child) not in known:
                known[id(child)] = bare(printed(child, language))
            piece = known[id(child)]
            is_long = "\n" in piece
            limit = end if is_long else min(end, cursor + REACH + len(piece))
            if not piece or (index := text.find(piece, cursor, limit)) < 0:
                if is_long:  # Its parent lays it out differently, but perhaps not its parts.
                    cursor = place_children(child, cursor, end, depth + 1)
                continue
            first, last = bisect_right(starts, index) - 1, bisect_right(starts, index + len(piece))
            # A name, a type or a brace says little of its line, and may be found by chance.
            first += 3 * len(piece.partition("\n")[0]) < len(lines[first].strip())
            if first == last:
                continue
            if child.at and not child.at.file:
                found[first:last] = [child.at.line] * (last - first)
            cursor = index + len(piece)
            if is_long:
                place_children(child, index, cursor, depth + 1)
        return cursor

    place_children(program, 0, len(text), 0)
    return found


def bare(lines: list[str]) -> str:
    return "\n".join([line.strip() for line in lines])
