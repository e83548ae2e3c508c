"""ctype.h, in the "C" locale."""

from __future__ import annotations

import string

from languages.library import Library

library = Library()

VISIBLE = string.ascii_letters + string.digits + string.punctuation
CLASSES = {
    "isalpha": string.ascii_letters,
    "isalnum": string.ascii_letters + string.digits,
    "isblank": " \t",
    "iscntrl": "".join(map(chr, [*range(32), 127])),
    "isdigit": string.digits,
    "isgraph": VISIBLE,
    "islower": string.ascii_lowercase,
    "isprint": VISIBLE + " ",
    "ispunct": string.punctuation,
    "isspace": string.whitespace,
    "isupper": string.ascii_uppercase,
    "isxdigit": string.hexdigits,
}


def register(name: str, table: dict[int, int], keeps_others: bool) -> None:
    function = library.function("i32", result="i32", name=name)
    function(lambda world, code: table.get(code, code * keeps_others))


for class_name, members in CLASSES.items():
    register(class_name, dict.fromkeys(members.encode(), 1), keeps_others=False)
register("toupper", str.maketrans(string.ascii_lowercase, string.ascii_uppercase), True)
register("tolower", str.maketrans(string.ascii_uppercase, string.ascii_lowercase), True)
