"""Runs in other processes change no verdict."""

import os
from functools import partial

import pytest

from driver import checker
from driver.checker import behaviour, runs
from driver.checker.foresight import with_foresight
from driver.stages import Stage
from languages.egg import forms as e
from languages.kit import map_children
from languages.source import CompileError

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]
PROGRAM = "def down(n): if n == 0: 0 else: down(n - 1)\nlet x = print(5) in down(3)"


@pytest.fixture
def both_ways(monkeypatch):
    """A job's report from three processes, which must be that from one; and the runs made here."""
    monkeypatch.setattr(checker, "WORTH_A_PROCESS", -1)
    here = []
    monkeypatch.setattr(runs, "compare", lambda *x: here.append(x) or behaviour.compare(*x))

    def findings(job, processes):
        here.clear()
        report = checker.check(job, executable=False, processes=processes)
        return report, [(row.name, row.verdict, row.steps, row.problem) for row in report.rows]

    def check(job):
        (_, alone), (report, shared) = findings(job, 1), findings(job, 3)
        assert shared == alone
        return report, len(here)

    return check


def with_number(job, name, old, new):
    (stage,) = [stage for stage in job.stages if stage.name == name]

    def walk(form):
        return e.Num(new) if form == e.Num(old) else map_children(form, walk)

    return job.replacing(name, lambda program: walk(stage(program)))


def test_right_passes_are_run_elsewhere(job, both_ways):
    report, runs_here = both_ways(job(PROGRAM, "egg"))
    assert report.ok and not runs_here


def reject(program):
    raise CompileError("it is spoilt")


@pytest.mark.parametrize("name", ["uniquify", "anf", "assign-homes"])
@pytest.mark.parametrize("spoil", [lambda before: None, lambda before: e.Num(1)])
@pytest.mark.parametrize("then_rejected", [False, True])
def test_a_pass_of_our_own_is_blamed_although_the_next_has_run_on_its_output(
    job, both_ways, monkeypatch, name, spoil, then_rejected
):
    own, call = job(PROGRAM, "egg"), Stage.__call__
    names = [stage.name for stage in own.stages]
    broken = {name: spoil} | ({names[names.index(name) + 1]: reject} if then_rejected else {})
    monkeypatch.setattr(Stage, "__call__", lambda s, x: broken.get(s.name, partial(call, s))(x))
    report, _ = both_ways(own)
    assert (report.failed_pass, report.problem.check) == (name, "form")


def test_a_function_with_a_list_for_a_name_is_out_of_form(job, both_ways, monkeypatch):
    def call(stage, unit, call=Stage.__call__):
        if stage.name != "drop-comments":
            return call(stage, unit)
        return unit.set(functions=[each.set(name=[each.name]) for each in unit.functions])

    monkeypatch.setattr(Stage, "__call__", call)
    report, _ = both_ways(job(PROGRAM, "egg", level=2))
    assert (report.failed_pass, report.problem.check) == ("drop-comments", "form")


def test_the_first_wrong_pass_is_blamed_although_later_ones_fail_too(job, both_ways):
    report, _ = both_ways(with_number(job(PROGRAM, "egg"), "anf", 5, 6))
    assert report.failed_pass == "anf"


def test_a_limit_that_was_guessed_too_high_excuses_nothing(job, both_ways, monkeypatch):
    monkeypatch.setattr(behaviour, "SLACK", 100)
    monkeypatch.setattr(behaviour, "GROWTH", 2)
    short = with_number(job(PROGRAM.replace("(3)", "(300)"), "egg"), "uniquify", 300, 2)
    report, _ = both_ways(with_number(short, "anf", 2, 200))
    assert (report.failed_pass, report.problem.message) == ("anf", "its output runs on")


def test_an_error_waits_its_turn_and_a_trial_may_die():
    def numbers():
        yield from (1, 0, 2)
        raise KeyError

    seen = []
    with pytest.raises(KeyError):
        seen += with_foresight(numbers(), lambda n: lambda: 2 // n, 2)
    assert seen == [(1, 2), (0, None), (2, 1)]
