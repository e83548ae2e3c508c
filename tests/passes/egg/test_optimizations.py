"""The optimizations for tagged values do their work, and no more than is safe."""

from collections import Counter

import pytest

from languages.blocks import forms as b
from languages.kit import descendants

LISTS = """
def count(n, end_): if n == 0: end_ else: (n, count(n - 1, end_))
def sum(list): if list == false: 0 else: list[0] + sum(list[1])
"""


@pytest.fixture
def optimized(checked, compiled):
    """Checks a program's result, and counts what is left in it after the last Egg-Eater pass."""

    def run(text, result):
        behaviour = checked(text, "egg", until="unmark-calls.2", level=2)
        assert (behaviour.message or behaviour.stdout.decode().splitlines()[-1]).endswith(result)
        left = Counter()
        for form in descendants(compiled(text, "egg", until="unmark-calls.2", level=2)):
            match form:
                case b.Guard(error=name) | b.Call(callee=b.Symbol(name), collects=False):
                    left[name.removeprefix("egg_").partition(".")[0]] += 1
                case b.Call(callee=b.Symbol("egg_collect")):
                    left["heap checks"] += 1
                case b.Allocate():
                    left["tuples"] += 1
                case b.Var(type="value"):
                    left["values"] += 1
            left["guards"] += isinstance(form, b.Guard)
        return left

    return run


def test_a_list_that_false_ends_needs_no_checks(optimized):
    left = optimized(LISTS + "sum(count(print(4), false))", "10")
    assert left["guards"] == 0
    assert left["sum"] > 0  # Its calls are no longer marked as collecting.


def test_a_list_that_zero_ends_needs_no_checks(optimized):
    text = LISTS.replace("false", "0") + "sum(count(print(4), 0))"
    assert optimized(text, "10")["guards"] == 0


def test_variants_are_told_apart_by_their_own_tags(optimized):
    text = """def make(n): if n == 0: (0, 5) else: (1, make(n - 1), make(n - 1))
              def value(term): if term[0] == 0: term[1] else: value(term[1]) + value(term[2])
              value(make(print(3)))"""
    assert optimized(text, "40")["guards"] == 0


@pytest.mark.parametrize(
    ("main", "error"),
    [
        ("sum(count(print(2), true))", "expected tuple"),
        ("sum(count(print(2), 0))", "expected tuple"),
        ("sum(count(print(2), (1,)))", "index too large"),
        ("sum(count(print(2), (true, false)))", "expected a number"),
        ("sum(count(2, (false, (1, false))[print(1)])) + (1, true)[print(1)]", "expected a number"),
        ("if count(print(0), 1): 1 else: 2", "expected a boolean"),
        ("let list = count(print(0), 2 - print(1)) in if list == 0: 0 else: list[0]", "tuple"),
    ],
)
def test_a_check_that_can_fail_stays(optimized, main, error):
    assert optimized(LISTS + main, error)["guards"] > 0


def test_sites_beyond_the_limit_keep_their_differences(optimized):
    bindings = ", ".join(f"t{i} = print(({i}, {i}))" for i in range(140))
    text = f"let {bindings}, odd = print((0, true)) in (t139, odd)[print(1)][1] + 1"
    optimized(text, "expected a number")


def test_only_tuples_are_compared_by_the_runtime(optimized):
    text = LISTS + "let list = count(print(2), false) in (list[0] == list, list[1] == {})"
    assert optimized(text.format("list[0]"), "(false, false)")["equal"] == 0
    assert optimized(text.format("count(1, false)"), "(false, true)")["equal"] == 1


def test_mixed_values_compare_in_every_way(optimized):
    text = """def matches(x, list): if list == false: 0 else: (x == list[0], matches(x, list[1]))
              let all = (1, (true, ((1,), ((2,), false)))) in
              (matches(1, all), matches((1,), all), matches(all[1][1][1][0], all))"""
    rows = ("(true, (false, (false, (false, 0))))", "(false, (false, (true, (false, 0))))")
    optimized(text, f"({rows[0]}, {rows[1]}, (false, (false, (false, (true, 0)))))")


def test_the_state_of_a_loop_stays_in_registers(optimized):
    text = """def step(state): ((state[0][1], state[0][0] + state[0][1]), state[1] + 1)
              def run(state): if state[1] == 10: state[0][0] else: run(step(state))
              run(((0, 1), print(0)))"""
    left = optimized(text, "55")
    assert (left["tuples"], left["heap checks"], left["values"]) == (0, 0, 0)


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("if n == 0: p else: run(n - 1, (p[1], p[0]))", "(2, 1)"),
        ("if n == 0: p[1] else: run(n - 1, (n, p))", "(2, (3, (1, 2)))"),
        ("if n == 0: p[1] else: run(n - 1, (p[0],))", "index too large"),
    ],
)
def test_a_tuple_that_is_needed_whole_is_made(optimized, body, result):
    optimized(f"def run(n, p): {body} run(print(3), (1, 2))", result)


@pytest.mark.parametrize(("count", "checks"), [(3, 1), (32, 1), (33, 2)])
def test_one_heap_check_covers_the_margin(optimized, count, checks):
    text = "(0, " * count + "0" + ")" * count
    assert optimized(text, text)["heap checks"] == checks


def test_no_heap_check_covers_a_call(optimized):
    text = LISTS + "((1,), count(print(2), false))"
    assert optimized(text, "((1), (2, (1, false)))")["heap checks"] >= 3
