"""Running the bundled preprocessor, and tracing its output back to the user's files."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from languages.kit import Position
from languages.source import CompileError, Source
from languages.targets.bundled import TRIPLES, zig_command
from passes.c.syntax.headers import WORD, needed
from passes.c.syntax.lexer import C_TOKENS, Tokens, without_comments

OUR_HEADERS = Path(__file__).parents[3] / "runtime_c" / "include"
MARKER = re.compile(r'# (\d+) "(.*)"([ \d]*)$')
ERROR = re.compile(r"^(.*?):(\d+):(\d+): (?:fatal )?error: (.*)", re.MULTILINE)
MAIN_FILE = "<stdin>"
TIME_LIMIT = 60
LOOK_AHEAD = 40


def command(source: Source, posix: bool) -> list[str]:
    zig, triple = zig_command(), TRIPLES[source.target]
    library, machine = Path(zig[0]).parent / "lib", triple.partition("-")[0]
    triple = triple.replace("x86-", "i686-")  # As clang spells it.
    folders = [f"{machine}-linux-musl", "generic-musl", "any-linux-any"]
    system = [
        OUR_HEADERS,
        *(library / "libc/include" / each for each in folders),
        library / "include",
    ]
    # It runs in the source's folder, where a quoted #include looks first.
    flags = [f"-I{os.path.abspath(f[2:])}" if f.startswith("-I") else f for f in source.flags]
    return [
        *(*zig, "clang", "-target", triple, "-E", "-w", "-nostdinc", "-fsigned-char"),
        *("-std=c17", "-fno-trigraphs", "-fgnuc-version=0", "-U__clang__", "-ferror-limit=1"),
        *("-D__STDC_NO_VLA__", "-D__STDC_NO_COMPLEX__", "-D__STDC_NO_ATOMICS__"),
        *(["-D_DEFAULT_SOURCE"] if posix else []),
        *(f"-isystem{folder}" for folder in system),
        *(*flags, "-x", "c", "-"),
    ]


def preprocess(source: Source, posix: bool) -> Tokens:
    folder = os.path.dirname(source.path)
    name = re.sub(r"[^\w ./-]", "_", source.path, flags=re.ASCII)  # For `__FILE__`.
    text = f'#line 1 "{name}"\n{source.text}'.encode(errors="surrogateescape")
    try:
        done = subprocess.run(
            command(source, posix),
            input=text,
            capture_output=True,
            cwd=folder if os.path.isdir(folder) else None,
            timeout=TIME_LIMIT,
        )
    except subprocess.TimeoutExpired:
        raise CompileError(f"preprocessing took longer than {TIME_LIMIT} seconds") from None

    def path_of(file: str) -> str:
        if file in (name, MAIN_FILE):
            return ""
        plain = re.sub(r"\\([0-7]{3}|.)", unescaped, file).encode("latin-1", "replace")
        return os.path.normpath(os.path.join(folder, os.fsdecode(plain)))

    if done.returncode:
        complaint = done.stderr.decode(errors="replace")
        if (error := ERROR.search(complaint)) and not error[1].startswith("<"):
            file = error[1] != name and os.path.normpath(os.path.join(folder, error[1]))
            raise CompileError(error[4], Position(int(error[2]), int(error[3]), file or ""))
        reason = error[4] if error else complaint.strip().partition("\n")[0]
        raise CompileError(f"the preprocessor failed: {reason}", Position(1, 1))
    return Preprocessed(source.text, done.stdout.decode(errors="surrogateescape"), path_of)


def unescaped(match: re.Match[str]) -> str:
    return chr(int(match[1], 8)) if len(match[1]) == 3 else match[1]


class Preprocessed(Tokens):
    """First the declarations that are needed from the library's headers, then the user's code."""

    was_preprocessed = True

    def __init__(self, written: str, output: str, path_of: Callable[[str], str]) -> None:
        ours: list[str] = []
        theirs: list[str] = []
        self.origins: list[tuple[int, str]] = []  # The line and file of each of `ours`.
        line, file, is_system, system_files = 1, "", False, set()
        for text in output.split("\n"):
            if text.startswith("#") and (marker := MARKER.match(text)):
                line, file, flags = int(marker[1]), path_of(marker[2]), marker[3].split()
                if "1" in flags and "3" in flags:
                    system_files.add(file)
                is_system = file in system_files
                continue
            if text.lstrip().startswith("#pragma"):
                if text.split()[1:2] and text.split()[1].startswith("pack") and not is_system:
                    raise CompileError("'#pragma pack' is not supported", Position(line, 1, file))
            elif is_system:
                theirs.append(text)
            elif text:
                ours.append(text)
                self.origins.append((line, file))
            line += 1
        code = "\n".join(ours)
        kept, symbols = needed(" ".join(theirs), set(WORD.findall(code))) if theirs else ([], {})
        super().__init__(f"{''.join(kept)}\n{code}")
        self.symbols, self.lines = symbols, ours
        self.written = {"": without_comments(written).split("\n")}
        self.columns: dict[int, dict[int, int]] = {}

    def is_from_library(self, index: int) -> bool:
        return self.offsets[index] < self.line_starts[1]

    def position(self, index: int) -> Position:
        row, column, _ = super().position(index)
        if row == 1 or not self.origins:
            return Position(1, 1)
        line, file = self.origins[row - 2]
        if row not in self.columns:
            self.columns[row] = realigned(self.lines[row - 2], self.as_written(file, line))
        return Position(line, self.columns[row].get(column, column), file)

    def as_written(self, file: str, line: int) -> str:
        if file not in self.written:
            path = Path(file)
            text = path.read_text("utf-8-sig", "surrogateescape") if os.path.isfile(path) else ""
            self.written[file] = without_comments(text).split("\n")
        return "".join(self.written[file][line - 1 : line])


def realigned(output: str, written: str) -> dict[int, int]:
    """Where each token of a line was before spaces were squeezed and macros expanded.

    A token that came from a macro is given the place of the macro's name.
    """
    if output == written.rstrip():
        return {}
    now, before = [list(re.finditer(C_TOKENS.pattern, text)) for text in (output, written)]
    texts = [[token[0] for token in tokens] for tokens in (now, before)]
    if not before or texts[0] == texts[1]:
        return {a.start() + 1: b.start() + 1 for a, b in zip(now, before, strict=False)}
    head = len(os.path.commonprefix(texts))
    tail = len(os.path.commonprefix([each[head:][::-1] for each in texts]))
    matched, place = before[:head], min(head, len(before) - 1)
    for text in texts[0][head : len(now) - tail]:
        # A name may be a macro's argument, further on. Anything else can only follow its name.
        ahead = texts[1][place : place + (LOOK_AHEAD if text.isidentifier() else 2)]
        place += ahead.index(text) if text in ahead else 0
        matched.append(before[place])
        place = min(place + (text in ahead), len(before) - 1)
    matched += before[len(before) - tail :]
    return {a.start() + 1: b.start() + 1 for a, b in zip(now, matched, strict=True)}
