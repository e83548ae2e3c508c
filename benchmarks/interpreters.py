"""Count the steps that each language's interpreter runs in a second of CPU time.

The programs loop over the functions in units/. The time includes translating them into steps.
The lab's languages have no loops, so their program is a long one, which runs to its end.
"""

from __future__ import annotations

import time
from argparse import ArgumentParser

from benchmarks.measuring import DRIVER, ROOT, Table, succeed
from benchmarks.samples import ordinary
from driver import options
from driver.checker.behaviour import observe
from driver.errors import Failure
from driver.job import from_text
from languages.kit import Language, Program
from languages.lab.forms import Listing
from languages.targets import TARGETS


def main(argv: list[str]) -> int:
    parser = ArgumentParser(prog="python -m benchmarks interpreters", description=__doc__)
    parser.add_argument("--target", nargs="+", choices=TARGETS, default=["x86-64", *TARGETS])
    parser.add_argument("--steps", type=options.positive, default=2_000_000, metavar="N")
    args = parser.parse_args(argv)

    table = Table("program", "language", "million steps a second", width=16)
    for target in dict.fromkeys(args.target):
        for lang in ("c",) if target == "rars" else ("egg", "c"):
            stages = list(programs(ordinary(lang, 2, rounds=10**8), lang, target).items())
            for language, program in stages if target == args.target[0] else stages[-1:]:
                rate = speed(program, language, args.steps, "step limit")
                table.row(f"{lang} {target}", language.name, rate)
    for language, program in programs(straight_line(4000), "lab", "x86-64").items():
        if isinstance(program, Listing):
            table.row("lab", language.name, speed(program, language, 10**6, "exit"))

    command = [*DRIVER, "check", str(ROOT / "examples" / "linked_list.egg")]
    seconds = min(succeed(command).wall for _ in range(3))
    print(f"\n`driver check examples/linked_list.egg` takes {seconds:.2f} s.")
    return 0


def programs(text: str, lang: str, target: str) -> dict[Language, Program]:
    """A program in each language of its pipeline."""
    job = from_text(text, options.Options(lang, target))
    program, found = job.program, {}
    for stage in job.stages:
        found[stage.output] = program = stage(program)
    return found


def speed(program: Program, language: Language, steps: int, ending: str) -> str:
    start = time.process_time()
    run = observe(program, language, b"", steps)
    if run.ending != ending:
        raise Failure(f"the program stopped early in {language}: {run.message}")
    return f"{run.steps / (time.process_time() - start) / 1e6:.1f}"


def straight_line(statements: int) -> str:
    start = "".join(f"int v{n}; v{n} = {n};\n" for n in range(10))
    sums = [f"v{n % 10} = v{n % 7} + 3 * (v{n % 3} - {n}) - v{n % 4};\n" for n in range(statements)]
    return f"{start}{''.join(sums)}return v0;\n"
