"""Choosing, from the thousand declarations in the library's headers, those that a program needs.

A declaration is judged by its words alone, which is far quicker than parsing it. To keep one too
many does no harm.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from passes.c.syntax.lexer import C_TOKENS

WORD = re.compile(r"[A-Za-z_]\w*")
# How musl links a function under another name, as it does `time` on 32-bit targets.
REDIRECTION = re.compile(r'\s*__typeof__\((\w+)\) \w+ __asm__\("(\w+)"\);')


def declarations(text: str) -> list[str]:
    found: list[str] = []
    start, depth, is_function = 0, 0, False
    for mark in re.finditer(r"[;{}]", text):
        if mark[0] == "{" and not depth:
            is_function = text[start : mark.start()].rstrip().endswith(")")
        depth += (mark[0] == "{") - (mark[0] == "}")
        if not depth and (mark[0] == ";" or is_function):
            found.append(text[start : mark.end()])
            start, is_function = mark.end(), False
    return found


def names_in(declaration: str) -> list[str]:
    """The words outside its braces and before its parameters: among them, what it declares."""
    if re.search(r"\benum\b[\w\s]*\{", declaration):
        return WORD.findall(declaration)
    if "{" in declaration:
        declaration = f"{declaration.partition('{')[0]} {declaration.rpartition('}')[2]}"
    return WORD.findall(re.split(r"\((?!\s*\*)", declaration, maxsplit=1)[0])


def needed(text: str, used: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """The declarations that these words lead to, in order, and the functions' other names."""
    every, symbols = declarations(text), {}
    declaring: dict[str, list[int]] = {}
    types = set(C_TOKENS)
    for index, declaration in enumerate(every):
        if redirection := REDIRECTION.match(declaration):
            symbols[redirection[1]] = redirection[2]
            continue
        names = [name for name in names_in(declaration) if name not in types]
        if "{" in declaration:
            names += re.findall(r"\b(?:struct|union)\s+(\w+)\s*\{", declaration)
        for name in names:
            declaring.setdefault(name, []).append(index)
        if "typedef" in declaration:
            types.update(names_in(declaration)[-1:])
    waiting, kept = list(used), set()
    while waiting:
        for index in declaring.pop(waiting.pop(), ()):
            kept.add(index)
            waiting += WORD.findall(every[index])
    return [every[index] for index in sorted(kept)], symbols
