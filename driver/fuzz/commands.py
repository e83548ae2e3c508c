"""`driver fuzz` and `driver reduce`."""

from __future__ import annotations

import shlex
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from itertools import count
from pathlib import Path

from driver import options
from driver.cases import Case, transcript
from driver.errors import FAILED, INCONCLUSIVE, SUCCESS, Failure, Rejection, WrongCall
from driver.files import protect_inputs, read_bytes, write_output
from driver.fuzz import reducer
from driver.fuzz.campaign import Campaign, case_name, levels_for
from driver.fuzz.generators import DEFAULT_SIZE, LANGS
from driver.fuzz.outside import Refused, run_outside
from driver.fuzz.sample import Sample
from driver.fuzz.trial import FRONT_END, OUTSIDE, Finding, Trial
from driver.job import load
from driver.options import host_target
from driver.progress import progress
from driver.toolchain.linking import ASSEMBLER_FLAGS, prepare
from driver.workers import in_parallel

DEFAULT_COUNT = 100


def add_trial_options(parser: ArgumentParser, *, input: bool) -> None:
    parser.add_argument("--against", default="", metavar="COMMAND",
                        help="also compare SysY or C with this compiler, such as gcc")  # fmt: skip
    options.add_checker_options(parser, input=input)
    options.add_pipeline_options(parser)
    options.add_toolchain_options(parser)


def fuzz(argv: list[str]) -> int:
    parser = options.command_parser("fuzz", "Look for a wrong pass with random programs.")
    add, positive = parser.add_argument, options.positive
    add("--seed", type=int, default=0, metavar="N", help="the first program's; the next has N + 1")
    add("--count", type=positive, metavar="N", help=f"how many programs (default {DEFAULT_COUNT})")
    add("--seconds", type=positive, metavar="N", help="stop after this long")
    add("--size", type=positive, default=DEFAULT_SIZE, metavar="N",
        help=f"about how many statements each has (default {DEFAULT_SIZE})")  # fmt: skip
    add("--all-targets", action="store_true", help="take the six Linux targets in turn")
    add("--quick", action="store_true", help="check the passes only when the executable is wrong")
    add("--max-failures", type=positive, default=5, metavar="N", help="stop at N (default 5)")
    add("--print", action="store_true", help="only print the program that has that seed")
    add("-o", dest="folder", default="fuzz-failures", metavar="DIR",
        help="where to save failing cases (default fuzz-failures)")  # fmt: skip
    options.add_jobs_option(parser)
    add_trial_options(parser, input=False)
    args = parser.parse_args(argv)

    campaign = campaign_from(args)
    if args.print:
        print(campaign.sample(args.seed).text, end="")
        return SUCCESS
    rehearse(campaign)
    endless = args.seconds and not args.count
    seeds = (
        count(args.seed) if endless else range(args.seed, args.seed + (args.count or DEFAULT_COUNT))
    )
    deadline = time.monotonic() + (args.seconds or float("inf"))
    clean, inconclusive, culprits = Counter[str](), 0, Counter[str]()
    for seed, finding in in_parallel(campaign.attempt, seeds, args.jobs, "fuzzing"):
        trial = campaign.trial(seed)
        if finding.culprit:
            path = Path(args.folder) / case_name(trial, seed)
            save(path, sample := campaign.sample(seed), finding)
            if finding.culprit not in culprits:
                print(finding.explanation)
            print(f"seed {seed}: {finding.culprit} fails. To shrink the program:")
            print(f"  {command_line('reduce', path, sample, trial)}\n", flush=True)
            culprits[finding.culprit] += 1
        elif finding.inconclusive:
            inconclusive += 1
            print(f"seed {seed}: {finding.explanation.splitlines()[0]}", flush=True)
        else:
            clean[f"{trial.options.target} -O{trial.options.level}"] += 1
        if culprits.total() >= args.max_failures or time.monotonic() > deadline:
            break
    print(f"{clean.total()} passed{tally(clean)}")
    print(f"{culprits.total()} failed{tally(culprits)}, {inconclusive} inconclusive")
    return FAILED if culprits else SUCCESS if clean else INCONCLUSIVE


def campaign_from(args: Namespace) -> Campaign:
    trial = Trial(options.options_from(args), args.steps, args.against, args.quick)
    if args.lang not in LANGS:
        raise WrongCall(f"give --lang, as one of {', '.join(LANGS)}")
    if args.all_targets and (args.target or args.cc or trial.options.cpu):
        raise WrongCall("--all-targets does not go with --target, --cpu or --cc")
    one = args.target or host_target() or "x86-64"
    targets = list(ASSEMBLER_FLAGS) if args.all_targets else [one]
    return Campaign(trial, targets, levels_for(trial), args.size)


def rehearse(campaign: Campaign) -> None:
    """Fail once, and now, for whatever would fail for every program."""
    campaign.trial(0).job(campaign.sample(0))
    check_outside_compiler(campaign.base)
    for target in campaign.targets:
        prepare(campaign.base.options._replace(target=target))


def check_outside_compiler(trial: Trial) -> None:
    if not trial.against:
        return
    if trial.options.lang not in ("sysy", "c"):
        raise WrongCall("--against takes a C compiler, so it is for SysY and C only")
    try:
        _, ran = run_outside(trial.against, Sample("int main() { return 7; }\n"), trial.options)
    except Refused as refusal:
        raise WrongCall(f"{trial.against} cannot build the smallest program:\n{refusal}") from None
    if ran.status != 7:
        raise WrongCall(f"what {trial.against} builds does not run here; it may need -static")


def tally(counts: Counter[str]) -> str:
    return f" ({', '.join(f'{k}: {n}' for k, n in sorted(counts.items()))})" if counts else ""


def case_files(path: Path) -> list[Path]:
    stem = path.name[: -len(options.suffix_of(path.name) or path.suffix) or None]
    return [path, path.with_name(f"{stem}.in"), path.with_name(f"{stem}.out")]


def save(path: Path, sample: Sample, finding: Finding) -> None:
    """Write a case that `driver test` can run."""
    _, input, output = case_files(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_output(path, sample.text)
    if sample.stdin or input.exists():
        write_output(input, sample.stdin)
    if finding.expected and finding.expected.ending == "exit":
        write_output(output, transcript(finding.expected.stdout, finding.expected.status))


def command_line(command: str, path: Path, sample: Sample, trial: Trial) -> str:
    given = trial.options
    words = ["driver", command, str(path), "--target", given.target, f"-O{given.level}"]
    pairs = [
        ("--input", str(case_files(path)[1]) if sample.stdin and command == "check" else ""),
        ("--against", trial.against if command == "reduce" else ""),
        ("--cpu", given.cpu),
        ("--cc", given.cc),
        ("--runner", given.runner),
        *[("--skip", name) for name in given.skip],
        *[("--replace", "=".join(pair)) for pair in given.replace],
    ]
    return shlex.join([*words, *(word for pair in pairs if pair[1] for word in pair), *given.flags])


def reduce(argv: list[str]) -> int:
    parser = options.command_parser("reduce", "Shrink a program while the same pass fails on it.")
    add = parser.add_argument
    add(
        "file", metavar="FILE", help="its input is NAME.in beside it, unless --input says otherwise"
    )
    add("-o", dest="output", metavar="OUT", help="save it as a case; by default, it is printed")
    add("--seconds", type=options.positive, default=300, metavar="N",
        help="stop after this long, with the smallest so far (default 300)")  # fmt: skip
    add_trial_options(parser, input=True)
    args = parser.parse_args(argv)

    job = load(args.file, options.options_from(args))
    if job.after:
        raise WrongCall("only a source file can be reduced, not a dump", args.file)
    output = None if args.output in (None, "-") else Path(args.output)
    inputs = [*case_files(Path(args.file)), args.input or "", *dict(args.replace).values()]
    for path in case_files(output) if output else []:
        protect_inputs(path, inputs)
    stdin = read_bytes(args.input) if args.input else Case(Path(args.file)).stdin
    trial, sample = Trial(job.options, args.steps, args.against), Sample(job.text, stdin)
    check_outside_compiler(trial)
    finding = trial.judge(sample, path=args.file)
    if finding.culprit == FRONT_END:
        raise Rejection(finding.explanation)
    if not finding.culprit or finding.check == "build":
        why = finding.explanation or "are --target, -O and --replace those of the failure?"
        raise Failure(f"no pass fails on it, so there is nothing to reduce: {why}", args.file)

    with progress(f"reducing while {finding.culprit} fails", None) as advance:
        for smaller in reducer.reduce(trial, sample, finding, args.seconds):
            sample = smaller
            advance()
    finding = trial.judge(sample, path=str(output or "reduced"))
    lines = [len(text.splitlines()) for text in (job.text, sample.text)]
    print(f"{finding.explanation}\nreduced from {lines[0]} lines to {lines[1]}", file=sys.stderr)
    if not output:
        write_output("-", sample.text)
        return SUCCESS
    save(output, sample, finding)
    if finding.culprit != OUTSIDE:
        print(f"  {command_line('check', output, sample, trial)}", file=sys.stderr)
    return SUCCESS
