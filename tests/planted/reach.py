"""How many generated programs each optimization changes: a fault in one that changes none is safe
from the fuzzer. Run it as `python -m tests.planted.reach LANG`."""

from argparse import ArgumentParser
from collections import Counter
from random import Random

from driver.fuzz.generators import LANGS, generate
from driver.job import from_text
from driver.options import Options
from languages.kit.depth import with_deep_stack


def changes(lang, sample):
    """For each pass of the optimizer, by its module: does any use of it change the program?"""
    job, found = from_text(sample.text, Options(lang, "x86-64", level=2)), Counter()
    program = job.program
    for stage in [stage for stage in job.stages if not stage.module.startswith("backend/")]:
        before, program = program, stage(program)
        if not stage.in_front_end:
            found[stage.module] |= program is not before
    return found


def main():
    parser = ArgumentParser(prog="python -m tests.planted.reach", description=__doc__)
    parser.add_argument("lang", choices=LANGS)
    parser.add_argument("--count", type=int, default=100)
    args, total = parser.parse_args(), Counter()
    for seed in range(args.count):
        total.update(changes(args.lang, generate(args.lang, Random(seed))))
    for module, count in reversed(total.most_common()):
        print(f"{count:>5}  {module}")


if __name__ == "__main__":
    with_deep_stack(main)
