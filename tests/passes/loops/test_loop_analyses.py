"""What the loop analyses answer, against what the loops really do."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from languages.blocks import forms as b
from languages.blocks.arithmetic import comparison, wrap
from languages.blocks.flow import graph
from languages.blocks.operands import atoms, reads, substitute
from languages.blocks.parsing import parse
from languages.kit import Pass
from languages.ssa import SSA
from passes.analysis.flow.definitions import defined_in
from passes.analysis.loops.counting import CountedLoop, accesses_in
from passes.analysis.loops.formulas import constant, formula, least
from passes.analysis.loops.induction import Extension, Recurrence
from passes.analysis.loops.rounds import certain_blocks, is_quiet, may_follow
from passes.analysis.loops.walks import apart, checked_walks, exact_walk
from passes.analysis.numbers.folding import decide, fold
from passes.editing.expander import Expander

MAX, MIN = 2**31 - 1, -(2**31)


def ask(question, text="return"):
    """`question(loop)`, for the outermost loop of some SSA, as a pass would ask it."""
    answers = []

    def run(unit):
        function = unit.functions[0]
        loops = [CountedLoop(function, each, unit) for each in graph(function).loops]
        answers.append(question(loops[0] if loops else None))
        return unit

    Pass(run, run, SSA, SSA, ())(parse(text))
    return answers[0]


def value_of(wanted, **numbers):
    """Expand a formula, and run the code."""
    code = Expander()
    result = code.value(wanted)
    known = {}
    for stmt in [*code, b.Assign(b.Var("result", wanted.type), result)]:
        for atom in atoms(stmt):
            if type(atom) is b.Var and atom.name in numbers:
                known[atom.name] = b.Int(wrap(numbers[atom.name], atom.type), atom.type)
        expr = substitute(stmt.value, known)
        known[stmt.dest.name] = expr if type(expr) is b.Int else fold(expr)
    return known["result"].value


def hold(checks, **numbers):
    def side(each):
        return b.Int(value_of(each, **numbers), each.type)

    return all(decide(test, side(left), side(right)) for test, left, right in checks)


INT = st.sampled_from([0, 1, -1, 7, MAX, MIN, 2**30]) | st.integers(MIN, MAX)


@given(INT, INT, INT)
def test_an_expanded_formula_has_the_value_of_its_arithmetic(x, y, k):
    def compute(x, y):
        return (x - y * k) * (y + 3) - x * 2 + k - (x + y) * k

    symbolic = compute(formula(b.Var("x", "i32")), formula(b.Var("y", "i32")))
    assert ask(lambda _: value_of(symbolic, x=x, y=y)) == wrap(compute(x, y), "i32")


def test_like_terms_cancel_in_any_order():
    x, y = formula(b.Var("x", "i32")), formula(b.Var("y", "i32"))
    assert x + y * 2 == y + x + y and hash(x + y) == hash(y + x)
    assert ((x + 5) * 4 - x * 4).number == 20
    assert (x * 2**31 * 2).number == 0
    assert least(constant(-1, "i32"), constant(2**40, "i64")).number == 2**32 - 1


@pytest.mark.parametrize("is_guarded", [False, True])
@pytest.mark.parametrize(
    "test, step",
    [
        *itertools.product(["<", "<=", "ult", "ule", "!="], [1, 3, 2**29]),
        *itertools.product([">", ">=", "ugt", "uge", "!="], [-1, -4]),
    ],
)
def test_the_trip_count_is_never_too_high_and_is_exact_when_it_says(test, step, is_guarded):
    entry = f"if start {test} n goto loop(start) else done" if is_guarded else "goto loop(start)"
    text = f"{entry}\nloop(i): j = i + {step}; if j {test} n goto loop(j) else done\ndone: return"

    def compare_with_running(loop):
        count, passes = loop.count, comparison(loop.count.test, "i32")
        assert bool(count.guarded) == is_guarded
        edges = [0, 5, -1, -7, MAX, MAX - 6, MIN, MIN + 6]
        for start, n in itertools.product(edges, repeat=2):
            if is_guarded and not passes(start, n):
                continue
            values = [wrap(start + step * each, "i32") for each in range(1, 41)]
            actual = len(list(itertools.takewhile(lambda j, n=n: passes(j, n), values)))
            claimed = min(40, value_of(count.repeats, start=start, n=n) % 2**32)
            assert claimed <= actual, (start, n)
            assert claimed == actual or not hold(count.exactness, start=start, n=n), (start, n)

    ask(compare_with_running, text)


def test_a_block_behind_an_inner_loop_that_may_leave_is_not_certain():
    text = """
        goto outer
        outer: goto search(0)
        search(i): if i == key goto found else more
        more: j = i + 1; if j < 9 goto search(j) else done
        found: if key < n goto outer else done
        done: return"""
    for each in (
        text,
        text.replace("i == key goto found else more", "i != key goto more else found"),
    ):
        certain = ask(lambda loop: certain_blocks(loop.loop, loop.function), each)
        assert {label for label in certain if certain[label]} == {"outer", "search"}
        following = ask(lambda loop: may_follow("more", loop.loop, loop.function), each)
        assert following == {"search", "more", "found"}


def storing(extension, condition=""):
    """A loop that stores to p[i + m], perhaps only in some iterations."""
    guard = f"if {condition} goto store else latch" if condition else "goto store"
    return f"""
        if 0 < n goto loop(0) else done
        loop(i): k = i + m; {guard}
        store: wide: i64 = {extension} k; cell = p + wide; u8[cell] = 1
        latch: j = i + 1; if j < n goto loop(j) else done
        done: return"""


@pytest.mark.parametrize(
    "extension, condition, is_exact",
    [
        ("sext subscript", "", True),
        ("sext subscript", "k ult 9", False),
        ("sext", "", False),
        ("zext", "", False),
    ],
)
def test_only_a_signed_subscript_in_every_iteration_is_trusted(extension, condition, is_exact):
    walk = ask(
        lambda loop: exact_walk(loop, *accesses_in(loop.blocks)), storing(extension, condition)
    )
    assert bool(walk) == is_exact


@pytest.mark.parametrize("extension, highest", [("sext", MAX), ("zext", 2**32 - 1)])
def test_a_doubtful_subscript_is_checked_up_to_the_last_iteration(extension, highest):
    def outcomes(loop):
        checks = checked_walks(loop, accesses_in(loop.blocks), loop.count.repeats).checks
        return [hold(checks, m=highest - 9, n=n) for n in (1, 10, 11, MAX)]

    assert ask(outcomes, storing(extension, "k ult 9")) == [True, True, False, False]


def test_a_span_whose_length_overflows_is_never_found_apart():
    text = """
        unit {target=armv7}
        goto loop(0)
        loop(i): row = i * 65536; cell = p + row; if i < 2 goto store else latch
        store: i32[cell] = 1
        latch: j = i + 1; if j < n goto loop(j) else done
        done: return"""

    def outcomes(loop):
        span = exact_walk(loop, *accesses_in(loop.blocks)).span(loop.count.repeats)
        second_row = span._replace(low=span.low + 65536, length=constant(4, "i32"), checks=())
        return [hold(apart(span, second_row), p=4096, n=n) for n in (1, 2, 65537)]

    assert ask(outcomes, text) == [True, False, False]


def counting(body="", latch="j < n", entry="goto loop(0)"):
    return f"""
        {entry}
        loop(i): j = i + 1
        {body}
        if {latch} goto loop(j) else done
        done: return"""


def values_of_x(loop):
    (x,) = [var for block in loop.blocks for var in defined_in(block) if var.name == "x"]
    return loop.recurrence(x)


@pytest.mark.parametrize(
    "body, is_linear",
    [
        ("x = i * m", True),
        ("x = i * j", False),
        ("x = i << m", True),
        ("x = m << i", False),
        ("d = m / 3; x = i + d", True),
        ("d = 3 / m; x = i + d", False),  # It could trap if it were computed before the loop.
        ("if i < m goto a else b\na: y = i + 2; goto c(y)\nb: z = i + 2; goto c(z)\nc(x):", True),
        ("if i < m goto a else b\na: y = i + 2; goto c(y)\nb: z = i + 3; goto c(z)\nc(x):", False),
    ],
)
def test_derived_induction_variables(body, is_linear):
    assert bool(ask(values_of_x, counting(body))) == is_linear


def test_a_step_that_changes_makes_no_induction_variable():
    text = "goto loop(0, 0)\nloop(i, x): j = i + 1; y = x + STEP; goto loop(j, y)"
    assert ask(values_of_x, text.replace("STEP", "m"))
    assert not ask(values_of_x, text.replace("STEP", "i"))


@pytest.mark.parametrize(
    "body, latch",
    [("w: i64 = sext j", "w < n"), ("bound = i32[p]", "j < bound"), ("", "j > n"), ("", "j == n")],
)
def test_loops_with_no_trip_count(body, latch):
    assert ask(lambda loop: loop.count, counting(body, latch)) is None


@pytest.mark.parametrize("bound, is_exact", [(MAX - 1, True), (MAX, False)])
def test_a_count_is_exact_if_the_counter_can_pass_its_bound(bound, is_exact):
    assert ask(lambda loop: loop.count.is_exact, counting(latch=f"j <= {bound}")) == is_exact


@pytest.mark.parametrize(
    "extension, start, test, is_proved",
    [
        ("sext", "m", "<", True),
        ("zext", "m", "ult", True),
        ("zext", "0", "<", True),
        ("zext", "m", "<", False),
        ("sext", "0", "ult", False),
        ("sext", "m", "<=", False),
        ("sext", "m", "!=", False),
    ],
)
def test_a_loops_own_test_may_show_that_it_never_wraps(extension, start, test, is_proved):
    entry = f"if {start} {test} n goto loop({start}) else done"
    text = counting(f"x: i64 = {extension} i", f"j {test} n", entry)
    assert bool(ask(values_of_x, text)) == is_proved


def test_one_guarded_entry_of_two_guards_nothing():
    entry = "if m < n goto loop(m) else other\nother: goto loop(n)"
    assert ask(lambda loop: loop.count.guarded, counting(entry=entry)) is None


def test_a_count_too_wide_for_the_check_of_a_subscript_fails_it():
    def outcomes(_):
        fours = Extension("sext", Recurrence(constant(0, "i32"), constant(4, "i32")))
        return [hold(fours.checks(constant(repeats, "i64"))) for repeats in (9, 2**62)]

    assert ask(outcomes) == [True, False]


@pytest.mark.parametrize(
    "more, is_sure",
    [("", True), ("call @g()", False), ("if x == 0 goto done else on\non:", False)],
)
def test_a_walk_is_sure_only_if_nothing_can_end_the_loop_early(more, is_sure):
    text = counting(f"w: i64 = sext subscript i; cell = p + w; x = u8[cell]\n{more}")
    assert ask(lambda loop: exact_walk(loop, *accesses_in(loop.blocks)).is_sure, text) == is_sure


@pytest.mark.parametrize(
    "statement, quiet",
    [
        ("x = i32[p]", True),
        ("x = volatile i32[p]", False),
        ("guard i < 9 else error", False),
        ("call @short()", True),
        ("call @endless()", False),
        ("call @exit(0)", False),
    ],
)
def test_what_is_quiet(statement, quiet):
    text = f"""
        function f(p, n): {counting(statement)}
        function short(): return
        function endless(): goto again
        again: goto again"""
    assert ask(lambda loop: is_quiet(loop.statements[-1], loop.memory), text) == quiet


@pytest.mark.parametrize(
    "inner, ends",
    [("k < n; k++", True), ("k != n; k++", True), ("k <= n; k++", False), ("k < n; k += 2", False)],
)
def test_a_load_is_hoisted_past_an_inner_loop_that_is_sure_to_end(compiled, inner, ends):
    text = f"""int f(int n, int *p, int *row) {{
        int s = 0;
        for (int j = 0; j < n; j++) {{ for (int k = 0; {inner}) s += row[k] ^ j; s *= *p; }}
        return s;
    }}"""
    function = compiled(text, "c", until="hoist-invariants", level=2).functions[0]
    homes = [
        x.label for x in function.blocks for s in x.body if function.params[1].name in reads(s)
    ]
    assert (graph(function).depth(homes[0]) == 0) == ends
