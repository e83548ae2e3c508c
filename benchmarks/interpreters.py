"""Count the steps that each language's interpreter runs in a second of CPU time.

The programs loop over the functions in units/. The time includes translating them into steps.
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


def main(argv: list[str]) -> int:
    parser = ArgumentParser(prog="python -m benchmarks interpreters", description=__doc__)
    machines = list(options.MACHINES)
    parser.add_argument("--target", nargs="+", choices=machines, default=machines)
    parser.add_argument("--steps", type=options.positive, default=2_000_000, metavar="N")
    args = parser.parse_args(argv)

    table = Table("program", "language", "million steps a second", width=16)
    for target in args.target:
        for lang in ("egg", "c"):
            stages = list(programs(lang, target).items())
            for language, program in stages if target == args.target[0] else stages[-1:]:
                start = time.process_time()
                run = observe(program, language, b"", args.steps)
                if run.ending != "step limit":
                    raise Failure(f"the program stopped early in {language}: {run.message}")
                rate = run.steps / (time.process_time() - start) / 1e6
                table.row(f"{lang} {target}", language.name, f"{rate:.1f}")

    command = [*DRIVER, "check", str(ROOT / "examples" / "linked_list.egg")]
    seconds = min(succeed(command).wall for _ in range(3))
    print(f"\n`driver check examples/linked_list.egg` takes {seconds:.2f} s.")
    return 0


def programs(lang: str, target: str) -> dict[Language, Program]:
    """The sample in each language of its pipeline."""
    job = from_text(ordinary(lang, 2, rounds=10**8), options.Options(lang, target))
    program, found = job.program, {}
    for stage in job.stages:
        found[stage.output] = program = stage(program)
    return found
