"""Conditions that an analysis owes to any caller, though today's passes may not need them."""

import pytest

from languages.blocks import forms as b
from languages.blocks.flow import graph
from languages.blocks.parsing import parse
from languages.kit import here
from passes.analysis.flow.conditions import facts_on_edge
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.flattening import flattened
from passes.analysis.loops.formulas import NEVER, constant, formula, translated, undecided
from passes.analysis.loops.induction import Extension, Recurrence
from passes.analysis.loops.nests import as_nest
from passes.analysis.loops.shape import has_own_latch
from passes.analysis.loops.vector_costs import has_vector_form
from passes.analysis.loops.vector_plans import Plan
from passes.analysis.loops.walks import Span, harmless
from passes.analysis.memory.accesses import memory_of
from passes.analysis.memory.aliasing import EVERYTHING
from passes.analysis.memory.speculation import possible_objects
from passes.analysis.memory.summaries import summaries
from passes.analysis.numbers.intervals import INT32, exact
from passes.analysis.numbers.ranges import ranges
from passes.analysis.tags.cases import fixed_word, possible, static_closure
from tests.passes.conditions.contrasts import in_loop, pass_named

COUNTER, X = b.Var("i", "i32"), b.Var("x", "i32")


@pytest.fixture(autouse=True)
def on_x86(monkeypatch):
    monkeypatch.setattr(here, "target", "x86-64")


def outermost(unit):
    function = unit.functions[0]
    return CountedLoop(function, graph(function).loops[0], unit)


def test_another_file_may_call_main_if_this_one_is_compiled_separately():
    unit = parse("data a: 4 bytes\nfunction main() {exported}: i32[@a] = 1")
    assert not summaries(unit).by_callbacks
    assert summaries(unit.set(settings={"separate": ""})).by_callbacks


def test_a_jump_that_is_both_ways_of_a_branch_shows_nothing():
    (function,) = parse("if x < 5 goto on else on\non: return").functions
    start, on = function.blocks
    assert facts_on_edge(function, start.label, start.end.then)
    jump = b.Jump("on")
    both = start.set(end=b.Branch("lt", X, b.Int(5, "i32"), jump, jump))
    assert not facts_on_edge(function.set(blocks=[both, on]), start.label, jump)


@pytest.mark.parametrize(
    "starts, tested, guarded", [("0, m", "j", "i"), ("0, m", "u", None), ("m, 0", "j", None)]
)
def test_a_guard_speaks_of_the_counter_itself(starts, tested, guarded):
    loop = outermost(
        parse(f"""if 0 < n goto loop({starts}) else done
            loop(i, last): j = i + 1; u = i + 5; if {tested} < n goto loop(j, j) else done
            done: return""")
    )
    assert getattr(loop.count.guarded, "name", None) == guarded


def test_a_base_with_an_index_is_no_address_that_the_loop_uses():
    assert outermost(parse(in_loop("x = i32[p]"))).regular_bases
    assert not outermost(parse(in_loop("x = i32[p + q]"))).regular_bases


def test_a_shift_is_linear_only_if_its_count_is_fixed():
    loop, counter = outermost(parse(in_loop("call @g(x)"))), formula(COUNTER)
    assert loop.recurrence(counter.apply("shl", formula(X)))
    assert not loop.recurrence(formula(X).apply("shl", counter))


def test_a_formula_never_shifts_too_far():
    assert translated(b.Binary("shl", X, b.Int(-1, "i32"))) == formula(X).apply("shl", 31)
    assert exact("shl", (0, 1), (0, 31), INT32) and not exact("shl", (0, 1), (0, 32), INT32)


@pytest.mark.parametrize("repeats, is_in_range", [(2**31 - 1, True), (2**31, False)])
def test_a_subscript_may_wrap_within_a_wide_count(repeats, is_in_range):
    extension = Extension("sext", Recurrence(constant(0, "i32"), constant(1, "i32")))
    assert (undecided(extension.checks(constant(repeats, "i64"))) == []) == is_in_range


def test_a_loop_whose_latch_has_changed_is_analysed_again():
    unit = parse(in_loop("call @g(i)"))
    assert outermost(unit).recurrence(COUNTER).step.number == 1
    (function,), (other,) = unit.functions, parse(in_loop("").replace("+ 1", "+ 2")).functions
    blocks = [*function.blocks[:2], *other.blocks[2:]]
    edited = unit.set(functions=[function.set(blocks=blocks)])
    assert outermost(edited).recurrence(COUNTER).step.number == 2


@pytest.mark.parametrize(
    "body, has_one",
    [
        ("x = i", True),
        ("if i == 3 goto loop(5) else latch", False),
        ("goto inner\ninner: if i == 3 goto inner else latch", True),
    ],
)
def test_a_loop_has_a_latch_of_its_own(body, has_one):
    assert has_own_latch(graph(parse(in_loop(body)).functions[0]).loops[0]) == has_one


def test_the_latch_of_an_inner_loop_is_not_the_outer_ones_own():
    text = "goto outer\nouter: call @g()\ninner: if n == 0 goto inner else outer"
    assert not has_own_latch(graph(parse(text).functions[0]).loops[0])


@pytest.mark.parametrize("least, always_enters", [(0, True), (3, False)])
def test_the_first_iteration_too_must_enter_the_inner_loop(least, always_enters):
    inner = f"""if i >= {least} goto inner(0) else latch
        inner(k): k2 = k + 1; if k2 < n goto inner(k2) else latch"""
    outer = outermost(parse(in_loop(inner).replace("next < n", "next < 16")))
    checks = as_nest(outer, outer.loop.children[0]).entry_checks(outer.count.repeats)
    assert (undecided(checks) == []) == always_enters


def test_no_vector_divides_by_a_variable():
    assert has_vector_form(b.Binary("div", X, b.Int(3, "i32")))
    assert not has_vector_form(b.Binary("div", X, COUNTER))


def test_a_span_is_harmless_only_if_its_own_checks_hold():
    unit = parse("data a: 8 bytes\nx = i32[@a]")
    load, memory = unit.functions[0].blocks[0].body[0].value, memory_of(unit.functions[0], unit)
    span = Span(formula(b.Symbol("a")), constant(4, "i64"))
    assert undecided(harmless(load, span, memory)) == []
    assert undecided(harmless(load, span._replace(checks=(NEVER,)), memory)) is None


def test_an_address_that_a_pass_has_just_made_may_point_anywhere():
    unit = parse("data a: 8 bytes\nx = i32[@a]")
    assert memory_of(unit.functions[0], unit).objects(b.Address(b.Var("new", "i64"))) == EVERYTHING


def test_a_parameter_may_point_into_the_frame_of_an_earlier_call():
    unit = parse("function f(p: i64): storage own: 4 bytes; call @f(&own)")
    memory = memory_of(unit.functions[0], unit)
    assert possible_objects(b.Address(b.Slot("own")), memory)
    assert not possible_objects(b.Address(b.Var("p", "i64")), memory)


def test_no_interval_is_empty_even_in_a_block_that_never_runs():
    (function,) = parse("x = u8[p]; if x < 0 goto no else on\nno: call @g()\non: return").functions
    assert ranges(function).at(X, "no") == (0, 255)


def test_little_is_known_of_the_address_of_a_function():
    (function,) = parse("x: i32 = trunc @f; i: i32 = high @f").functions
    assert fixed_word(X, function) == b.Symbol("f") and fixed_word(COUNTER, function) is None
    assert possible("lt", b.Symbol("f"), b.Symbol("g")) == {True, False}


def test_only_constant_data_is_taken_for_a_closure():
    (datum,) = parse("constant c: 16 bytes\nat 0: i32 1, 2, 3").data
    assert static_closure(datum) and not static_closure(datum.set(readonly=False))


def test_a_struct_is_no_key_for_a_table_of_results():
    unit = parse("function f(p: i64) -> i32: x = call @f(p); y = call @f(p); return y")
    by_value = unit.functions[0].set(aggregates=[b.Aggregate(0, 32, 8)])
    assert pass_named("memoize")(unit).data
    assert not pass_named("memoize")(unit.set(functions=[by_value])).data


def test_a_store_in_an_inner_loop_is_hoisted_once():
    inner = "i32[p + 4] = n\ninner: i32[p] = n; if m == 0 goto inner else latch"
    (function,) = pass_named("hoist-stores")(parse(in_loop(inner))).functions
    assert sum(type(stmt) is b.Store for block in function.blocks for stmt in block.body) == 2


def test_a_sum_of_what_is_serial_is_serial():
    powers = "; ".join(f"e{k + 1} = e{k} * e{k}" for k in range(9))
    loop = outermost(
        parse(f"""goto loop(p, 0, 0)
            loop(x, s, last): e0 = i32[x]; {powers}; t = s + last; new = e9 ^ last; y = x + 4
                if y ult q goto loop(y, t, new) else done
            done: return t""")
    )
    assert flattened(loop).reductions and not Plan(flattened(loop)).reductions
