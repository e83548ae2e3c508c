"""The bundled C library of each target, and the linker's arguments that go with it.

`zig cc` builds musl when it first links for a target. We let it link one small program, and keep
the libraries and arguments that it used. After that we call its assembler and linker directly,
which takes half the time and leaves nothing behind in its cache.
"""

from __future__ import annotations

import os
import re
import shutil
from functools import cache, partial
from pathlib import Path

from driver.errors import Failure
from driver.processes import capture
from driver.progress import waiting
from driver.toolchain.cache import cached, fingerprint
from languages.targets.bundled import TRIPLES, zig_command

PROBE = "int main(void) { return 0; }\n"


def zig_cc(target: str) -> list[str]:
    flags = ["-O2", "-fno-sanitize=undefined", "-s"]
    return [*zig_command(), "cc", "-target", TRIPLES[target], *flags]


@cache
def linker_arguments(target: str) -> list[str]:
    """Everything but the program's own objects and the output."""
    folder = cached(f"libc-{target}", [fingerprint(zig_command()[0])], partial(build_libc, target))
    flags, inputs = (folder / "link").read_text().splitlines()
    return [*flags.split(), *(str(folder / name) for name in inputs.split())]


def build_libc(target: str, folder: Path) -> None:
    (folder / "probe.c").write_text(PROBE)
    with waiting(f"First use of {target}: building its C library, which takes about a minute"):
        command = [*zig_cc(target), "probe.c", "-o", "probe"]
        ran = capture(command, env={**os.environ, "ZIG_VERBOSE_LINK": "1"}, cwd=folder)
    log = os.fsdecode(ran.stderr)
    link = re.search(r"^ld\.lld (.*) -o probe (.*?)[/\\]o[/\\]", log, re.MULTILINE)
    if ran.status != 0 or not link:
        complaint = "\n".join(line for line in log.splitlines() if not line.startswith("ar "))
        raise Failure(f"the bundled toolchain cannot build libc for {target}:\n{complaint[-2000:]}")
    # Paths are not quoted, and may hold spaces: each is found by its end, inside zig's cache.
    line, zig_cache = log[link.start() :].splitlines()[0], folder / link[2]
    inputs = re.findall(r"([0-9a-f]{32})[/\\](crt\w+\.o|\w+\.a)", line)
    for digest, name in inputs:
        shutil.copy(zig_cache / "o" / digest / name, folder)
    flags = [flag for flag in link[1].split() if flag != "-s"]  # Keep symbols, for gdb and perf.
    (folder / "link").write_text(f"{' '.join(flags)}\n{' '.join(name for _, name in inputs)}\n")
