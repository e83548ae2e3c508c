"""Time whole `driver` commands, on one line and on thousands, beside ppci on the C.

The programs are numbered copies of the functions in units/. Each sweep prints a table of seconds,
with a row a program and a column a command; an option replaces the sweep's own choice.
ppci is timed beside `-S` for x86-64 if `ppci-cc` is on the path (`pip install ppci`).
"""

from __future__ import annotations

import shutil
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import DRIVER, Measurement, Table, measure, succeed
from benchmarks.samples import SUFFIXES, ordinary
from driver import options
from driver.errors import Failure
from driver.processes import scratch_folder
from driver.toolchain.linking import prepare, runtime_objects

PPCI, MOST_LINES_FOR_PPCI = "ppci-cc", 5_000
ENOUGH_STEPS = 10**9

# Dumps are taken where instructions have been chosen, as programs are largest from there on.
COMMANDS = {
    "assembly": "compile {source} -S -o {out}",
    "compile": "compile {source} -o {out}",
    "run": "run {source}",
    "text": "compile {source} --until select-instructions -o {out}",
    "json": "compile {source} --until select-instructions --format json -o {dump}",
    "resume": "compile {dump} -S -o {out}",
    "interpret": "interpret {source}",
    "passes": "passes {source}",
    "check": f"check {{source}} --steps {ENOUGH_STEPS}",
    "explore": f"explore {{source}} --steps {ENOUGH_STEPS} -o {{out}}",
}
CHECKING = ["check", "explore"]  # These run the program after each pass, so get a shorter one.


class Sweep(NamedTuple):
    commands: Sequence[str] = ("assembly",)
    langs: Sequence[str] = tuple(SUFFIXES)
    targets: Sequence[str] = ("x86-64",)
    levels: Sequence[int] = (0, 2)
    lines: Sequence[int] = (1, 2_000)


SWEEPS = {
    "commands": Sweep(commands=[name for name in COMMANDS if name not in CHECKING]),
    "checking": Sweep(commands=CHECKING, lines=[1, 500]),
    "targets": Sweep(targets=[each for each in options.MACHINES if each != "x86-64"]),
    "growth": Sweep(langs=["c"], lines=[2_000, 20_000]),
}


def main(argv: list[str]) -> int:
    parser = ArgumentParser(prog="python -m benchmarks compile", description=__doc__)
    add = parser.add_argument
    add("--sweep", nargs="+", choices=SWEEPS, default=list(SWEEPS))
    add("--command", dest="commands", nargs="+", choices=COMMANDS)
    add("--lang", dest="langs", nargs="+", choices=SUFFIXES)
    add("--target", dest="targets", nargs="+", choices=list(options.MACHINES))
    add("-O", dest="levels", nargs="+", type=int, choices=(0, 2))
    add("--lines", nargs="+", type=options.positive)
    add("--seconds", type=float, default=0.3,
        help="repeat each command for this long, and keep its fastest run")  # fmt: skip
    args = parser.parse_args(argv)

    chosen = {key: value for key in Sweep._fields if (value := getattr(args, key))}
    for name in args.sweep:
        print(f"### {name}\n")
        time_sweep(SWEEPS[name]._replace(**chosen), args.seconds)
        print()
    return 0


def time_sweep(sweep: Sweep, seconds: float) -> None:
    has_peer = "assembly" in sweep.commands and "x86-64" in sweep.targets and shutil.which(PPCI)
    peer_headings = ["ppci", "vs ppci"] if has_peer else []
    table = Table("program", "lines", *sweep.commands, "most MiB", *peer_headings, width=6)
    programs = product(sweep.langs, sweep.targets, sweep.levels, sweep.lines)
    for lang, target, level, lines in programs:
        if {"compile", "run", "check"}.intersection(sweep.commands):
            prepare(options.Options(target=target))  # Only a first use builds these.
            runtime_objects(lang, target, "")
        with scratch_folder() as folder:
            source, text = folder / f"program{SUFFIXES[lang]}", ordinary(lang, lines)
            source.write_text(text)
            ours = {
                name: fastest(partial(run_driver, name, source, target, level), seconds)
                for name in sweep.commands
            }
            peer = [""] * len(peer_headings)
            if has_peer and (lang, target) == ("c", "x86-64") and lines <= MOST_LINES_FOR_PPCI:
                theirs = fastest(partial(run_ppci, source, level), seconds).wall
                peer = [f"{theirs:.2f}", f"{theirs / ours['assembly'].wall:.1f}"]
        table.row(
            f"{lang} {target} -O{level}",
            f"{len(text.splitlines()):,}",
            *(f"{each.wall:.2f}" for each in ours.values()),
            f"{max(each.megabytes for each in ours.values()):.0f}",
            *peer,
        )


def run_driver(name: str, source: Path, target: str, level: int) -> Measurement:
    files = {"source": source, "out": source.with_name("out"), "dump": source.with_suffix(".json")}
    if name == "resume" and not files["dump"].exists():
        run_driver("json", source, target, level)
    words = [word.format(**files) for word in COMMANDS[name].split()]
    command = [*DRIVER, *words, f"--target={target}", f"-O{level}"]
    if name not in ("run", "interpret"):
        return succeed(command, memory=True)
    result = measure(command, memory=True)  # The exit status is the program's own.
    said = result.ran.errors
    if result.ran.stopped or "error" in said or "died of" in said:
        raise Failure(f"{' '.join(command)} failed:\n{result.ran.stopped or said}")
    return result


def run_ppci(source: Path, level: int) -> Measurement:
    flags = ["-m", "x86_64", "-S", f"-O{level}"]
    return succeed([PPCI, *flags, source, "-o", source.with_name("out")], memory=True)


def fastest(run: Callable[[], Measurement], seconds: float) -> Measurement:
    runs = [run()]
    while sum(each.wall for each in runs) < seconds:
        runs.append(run())
    return min(runs, key=lambda each: each.wall)
