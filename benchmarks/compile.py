"""Time whole `driver compile -S` commands, on one line and on thousands, beside ppci on the C.

The programs are numbered copies of the functions in units/. The fastest of several runs counts.
ppci is timed for x86-64 if `ppci-cc` is on the path (`pip install ppci`).
"""

from __future__ import annotations

import shutil
from argparse import ArgumentParser
from itertools import product
from pathlib import Path

from benchmarks.measuring import DRIVER, Measurement, Table, succeed
from benchmarks.samples import SUFFIXES, ordinary
from driver import options
from driver.processes import scratch_folder

MOST_LINES_FOR_PPCI = 5_000


def main(argv: list[str]) -> int:
    parser = ArgumentParser(prog="python -m benchmarks compile", description=__doc__)
    add = parser.add_argument
    add("--lang", nargs="+", choices=SUFFIXES, default=list(SUFFIXES))
    add("--target", nargs="+", choices=list(options.MACHINES), default=["x86-64"])
    add("--lines", nargs="+", type=options.positive, default=[1, 2_000, 20_000])
    add("-O", dest="levels", nargs="+", type=int, choices=(0, 2), default=[0, 2])
    add("--repeat", type=options.positive, default=3, metavar="N")
    args = parser.parse_args(argv)

    ppci = shutil.which("ppci-cc")
    table = Table("program", "lines", "seconds", "MiB", "ppci", "vs ppci", width=8)
    for lang, target, level, lines in product(args.lang, args.target, args.levels, args.lines):
        with scratch_folder() as folder:
            source, text = folder / f"program{SUFFIXES[lang]}", ordinary(lang, lines)
            source.write_text(text)
            common: list[str | Path] = ["-S", f"-O{level}", source, "-o", folder / "program.s"]
            ours = fastest([*DRIVER, "compile", f"--target={target}", *common], args.repeat)
            peer = ["", ""]
            if ppci and (lang, target) == ("c", "x86-64") and lines <= MOST_LINES_FOR_PPCI:
                theirs = fastest([ppci, "-m", "x86_64", *common], args.repeat)
                peer = [f"{theirs.wall:.2f}", f"{theirs.wall / ours.wall:.1f}"]
        figures = f"{text.count(chr(10)):,}", f"{ours.wall:.2f}", f"{ours.megabytes:.0f}"
        table.row(f"{lang} {target} -O{level}", *figures, *peer)
    return 0


def fastest(command: list[str | Path], repeat: int) -> Measurement:
    return min((succeed(command, memory=True) for _ in range(repeat)), key=lambda run: run.wall)
