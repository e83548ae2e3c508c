"""Call a simpler function where a known format asks for no formatting, or a string is known.

    constant format: 3 bytes
      at 0: "%c"                                    ...
    function f(c):                            =>    call @putchar(c)
      call @printf(@format, c) {fixed=1}            ...

Each gives another result than the first would, so that must be unused. GCC and LLVM both do this
among their simplifications of library calls.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.intrinsics import called
from languages.blocks.types import type_of
from languages.targets import data_model
from passes.analysis.flow.calls import call_sites, callee_name
from passes.analysis.flow.definitions import use_counts
from passes.analysis.memory.constants import constant_text
from passes.analysis.memory.library import is_librarys
from passes.editing.edits import map_statements
from passes.editing.optimization import informed_optimization

POSITION_OF_FORMAT = {"printf": 0, "fprintf": 1, "sprintf": 1, "strcpy": 1}


@informed_optimization
def simplify_formats(function: b.Function, unit: b.Unit) -> b.Function:
    def simplified(call: b.Stmt) -> list[b.Stmt] | None:
        if type(call) is not b.Call or (name := called(call)) not in POSITION_OF_FORMAT:
            return None
        position = POSITION_OF_FORMAT[name]
        if len(call.args) <= position or (call.dest and use_counts(function)[call.dest.name]):
            return None
        text = constant_text(call.args[position], unit)
        found = None if text is None or call.aggregates else simpler(name, text, list(call.args))
        if not found or not is_librarys(name, unit) or not is_librarys(found[0], unit):
            return None
        return [b.Call(None, b.Symbol(found[0]), found[1], at=call.at)]

    is_relevant = any(callee_name(call) in POSITION_OF_FORMAT for call in call_sites(function))
    if not is_relevant or unit.target == "rars":  # It has no `printf`, and should say so.
        return function
    return map_statements(function, simplified)


def simpler(name: str, format: str, args: list[b.Atom]) -> tuple[str, list[b.Atom]] | None:
    """Another function, and its arguments."""
    last = type_of(args[-1])
    prints_character = format == "%c" and last == "i32"
    prints_string = format == "%s" and last == data_model().word
    match name, args:
        case "printf", [_] if len(format) == 1 and format != "%":
            return "putchar", [b.Int(ord(format), "i32")]
        case "printf", [_, character] if prints_character:
            return "putchar", [character]
        case "printf", [_, string] if format == "%s\n" and last == data_model().word:
            return "puts", [string]
        case "fprintf", [stream, _, character] if prints_character:
            return "fputc", [character, stream]
        case "fprintf", [stream, _, string] if prints_string:
            return "fputs", [string, stream]
        case "fprintf", [stream, string] if "%" not in format:
            return "fputs", [string, stream]
        case "sprintf", [buffer, _, string] if prints_string:
            return "strcpy", [buffer, string]
        case "sprintf" | "strcpy", [buffer, string] if name == "strcpy" or "%" not in format:
            return "memcpy", [buffer, string, b.Int(len(format) + 1, data_model().word)]
    return None
