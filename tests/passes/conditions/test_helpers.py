"""Conditions deep in an analysis or an editing helper, which are quickest to ask about directly."""

import pytest

from languages.blocks import forms as b
from languages.blocks.flow import graph
from languages.blocks.parsing import parse
from languages.kit import here
from passes.analysis.flow.switches import switches
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.extents import INT, NATURAL, Extents, Unbounded, is_always_in
from passes.analysis.loops.formulas import formula, operation, undecided
from passes.analysis.loops.lane_widths import LaneWidths
from passes.analysis.loops.nests import as_nest
from passes.analysis.loops.reductions import as_extreme, truncated_reduction
from passes.analysis.loops.rows import row_accesses
from passes.analysis.loops.unfolding import unfolded
from passes.analysis.memory.addresses import are_apart
from passes.analysis.memory.library import is_library_variable, library_function
from passes.analysis.numbers.intervals import INT32
from passes.editing.addressing import ReusingCode
from passes.editing.emitting import Code
from passes.editing.expander import Expander
from passes.editing.fast_loops import Repetition
from passes.editing.loop_optimization import improve_loops
from passes.editing.pieces import pieces
from passes.editing.preheaders import preheader
from passes.editing.quotients import divided
from passes.editing.translated_keys import element
from passes.editing.vector_code import VectorCode
from passes.editing.widening import Widening
from passes.optimize.split_storage import can_reach
from tests.passes.conditions.contrasts import Contrast

F = "function f(n: i32, m: i32, p: i64, q: i64, far: i64, real: f32, v: value):"
N, R = b.Var("n", "i32"), b.Var("r", "i32")


@pytest.fixture(autouse=True)
def on_x86(monkeypatch):
    monkeypatch.setattr(here, "target", "x86-64")


def each_contrast(*texts):
    """Parameters for each variant of each text: the text, and whether it is the harmless one."""
    variants = [(text, not at) for x in texts for at, text in enumerate(Contrast(x).variants())]
    return pytest.mark.parametrize("text, is_harmless", variants)


def function_of(text):
    return parse(f"{F} {text}").functions[0]


def outermost(text):
    unit = parse(f"{F} {text}")
    return CountedLoop(unit.functions[0], graph(unit.functions[0]).loops[0], unit)


def in_lanes(text, bits):
    """The lanes for straight-line code, and its last expression."""
    function = function_of(text)
    body = function.blocks[0].body
    return LaneWidths(body, function, bits), body[-1].value


@each_contrast(
    "16: x = u8[p]; r = x << `15 ~ 16`",
    "16: x = u8[p]; r = x >> `31 ~ 32`",
    "16: x = u16[p]; r = x shr `15 ~ 16`",
    "`32 ~ 16`: x = u8[p]; r: f32 = itof x",
    "32: x: i64 = sext n; r: f32 = itof `x ~ far`",
    """16: x = u16[p]; y = u16[q]; wide: i64 = zext x; long: i64 = zext y
        z = `x * y ~ wide * long`; r = z shr 8""",
)
def test_low_bits_tell_a_result(text, is_harmless):
    bits, _, code = text.partition(":")
    widths, expr = in_lanes(code, int(bits))
    assert (widths.narrowed(expr) is not None) == is_harmless


@pytest.mark.parametrize("bits", [8, 16])
def test_only_lanes_of_16_bits_give_the_high_half_of_a_product(bits):
    widths, _ = in_lanes("x = u8[p]; y = u8[q]; r = x * y", bits)
    assert bool(widths.factors(R)) == (bits == 16)


def test_a_new_sum_that_may_wrap_may_be_anything():
    code = [b.Assign(R, b.Binary("add", N, b.Int(1, "i32")))]
    assert LaneWidths(code, function_of("return")).interval(R) == INT32


@pytest.mark.parametrize("factor, op", [("sext n", "lowmul"), ("zext n", "ulowmul"), ("far", None)])
def test_a_short_product_has_short_factors(factor, op):
    widths, product = in_lanes(f"x: i64 = {factor}; r = x * x", 64)
    wide = Widening(into := Repetition(size=1), 2, widths)
    wide.vectors["x"] = b.Var("xs", "i64x2")
    assert (wide.short_product(product) and into.body[-1].value.op) == op


def test_each_lane_is_shifted_by_its_own_count():
    wide = Widening(into := Repetition(size=1), 4)
    wide.vectors |= {"n": b.Var("ns", "i32x4"), "r": b.Var("rs", "i32x4")}
    wide.binary(b.Binary("shl", N, R))
    assert into.body[-1].value == b.Binary("shl", *wide.vectors.values())


@pytest.mark.parametrize(
    "op, number, last", [("mul", 4, "shl"), ("mul", -4, "mul"), ("shl", 32, "splat")]
)
def test_a_vector_and_a_constant(op, number, last):
    code = Expander()
    VectorCode(code, code).op(op, b.Var("xs", "i32x4"), number)
    assert code[-1].value.op == last


@each_contrast("u = `s + e ~ s if s > e else e`; t = u & 255")
def test_only_modular_arithmetic_can_be_cut_short_at_the_end(text, is_harmless):
    code = function_of(f"s = n; e = m; {text}").blocks[0].body[2:]
    total = b.Var("s", "i32")
    assert bool(truncated_reduction(total, {total: b.Var("t", "i32")}, code)) == is_harmless


@each_contrast("x: `i32 ~ value` = v; y: `i32 ~ value` = v; r = x if x < y else y")
def test_a_tagged_selection_is_no_extreme(text, is_harmless):
    choice = function_of(text).blocks[0].body[-1].value
    assert (as_extreme(choice) is not choice) == is_harmless


def single(body="r = i", start="0", test="j < 10"):
    return f"""goto loop({start})\nloop(i): j = i + 1; {body}
        latch: if {test} goto loop(j) else done\ndone: return"""


def nested(entry="goto inner(0)", test="r < 5", inner="z = n"):
    return single(f"""{entry}\ninner(k): r = k + 1; {inner}
        again: if {test} goto inner(r) else latch""")  # fmt: skip


@each_contrast(
    single("r = i << `30 ~ 31`", test="j < 1"),
    single("r = i & `7 ~ -2`"),
    single("x = i - `0 ~ 5`; w: i64 = zext x; r = trunc w"),
    single("x = i - `0 ~ 5`; r = x * i"),
    single(start="2147483640", test="j `< ~ <=` 2147483647"),
    single("r = i; w: i64 = sext j", start="2000000000", test="w != `2000000009 ~ 3000000000`"),
    single("r = i; u = i & 7", test="j < `7 ~ u`"),
    single("r = i; if j < 9 goto latch else done").replace(
        "if j < 10 goto loop(j) else done", "`if j < 10 goto loop(j) else done ~ if j < 10 "
        "goto loop(j) else loop(j)`"
    ),
    nested("if i < `5 ~ 50` goto inner(i) else latch"),
    nested("if i `< ~ !=` 5 goto inner(i) else latch", test="r `< ~ !=` 5"),
    nested("if i < 3 goto inner(0) else `latch ~ inner(2)`"),
    nested(inner="if k == 3 goto `again ~ inner(r)` else again"),
)  # fmt: skip
def test_an_integer_is_bounded_throughout_a_nest(text, is_harmless):
    nest, checks = outermost(text), []
    extents = Extents(nest, lambda atom: atom if nest.is_invariant(atom) else None, checks.append)
    try:
        extents.of(R)
    except Unbounded:
        assert not is_harmless
    else:
        assert (undecided(checks) == []) == is_harmless


def test_the_width_of_a_term_bounds_it_only_if_its_sign_was_extended():
    signed, unsigned = (operation(op, formula(N)) for op in ("sext", "zext"))
    assert is_always_in(signed, INT) and not is_always_in(unsigned, INT)
    assert not is_always_in(signed, NATURAL) and not is_always_in(signed + 1, INT)


@each_contrast("r = n if `n < m ~ real < 1.0:f32` else m", "r: `i32 ~ value` = n + 1")
def test_only_integers_are_unfolded(text, is_harmless):
    function = function_of(text)
    result = function.blocks[0].body[-1].dest
    assert (unfolded(formula(result), function) != formula(result)) == is_harmless


def by_rows(table="p", address="row + o", load="f64[at]", more=""):
    return f"""goto outer(0:i64)
        outer(o): top = p + o; goto inner({table}, 0)
        inner(x, k): row = i64[x]; at = {address}; e = {load}; {more}
            x2 = x + 8; k2 = k + 1; if k2 < n goto inner(x2, k2) else next
        next: o2 = o + 8; if o2 < 800 goto outer(o2) else done\ndone: return"""


@each_contrast(
    by_rows(table="`p ~ top`"),
    by_rows(address="row `+ ~ -` o"),
    by_rows(load="f64[at` ~ + far`]"),
    by_rows(more="` ~ if k == m goto rare else on\nrare: z = n\non:`"),
)
def test_a_load_goes_through_a_table_of_rows(text, is_harmless):
    outer = outermost(text)
    assert bool(row_accesses(as_nest(outer, outer.loop.children[0]))) == is_harmless


def three_tests(before="z = n", label="two", work="y = x + 1", way="two", other="call @g()"):
    return f"""x = call @get(); {before}
        root: if x == 0 goto out else one
        one: if x == 1 goto out else {way}
        {label}: {work}; if y == 9 goto out else other
        other: {other}\nout: return"""


@each_contrast(
    three_tests(before="` ~ y = x + 1;` z = n", work="`y = x + 1 ~ w = n + 1`"),
    three_tests(work="y = x + 1` ~ ; call @h()`"),
    three_tests(label="two` ~ (w)`", way="two` ~ (n)`"),
    three_tests(other="call @g(`x ~ y`)"),
    three_tests(before="if n == 0 goto root else `root ~ two`"),
)
def test_a_block_of_a_switch_only_tests_the_key(text, is_harmless):
    (switch,) = [each for each in switches(function_of(text)) if "root" in each.tests]
    assert ("two" in switch.tests) == is_harmless


@each_contrast("o = far * `4 ~ 8`; z = @a + o; r = i32[z]", "z = @a + far; r = `u8 ~ i32`[z]")
def test_an_element_is_as_wide_as_its_step(text, is_harmless):
    assert bool(element(R, function_of(text))) == is_harmless


@each_contrast(
    "`goto loop ~ if n == 0 goto loop else done`",
    "if n == 0 goto one else `done ~ two`\none: goto loop\n` ~ two: goto loop`",
)
def test_a_preheader_is_the_only_way_in_and_leads_nowhere_else(text, is_harmless):
    function = function_of(f"{text}\nloop: if m == 0 goto loop else done\ndone: return")
    assert bool(preheader(function, graph(function).loops[0])) == is_harmless


def test_only_what_a_dominating_block_has_computed_is_reused():
    function = function_of("if n == 0 goto yes else no\nyes: goto on\non: return\nno: return")
    code = ReusingCode(graph(function))
    code.start("yes")
    made = code.atom(total := b.Binary("add", N, N))
    for label, expected in ("on", made), ("no", None):
        code.start(label)
        assert code.find(total) == expected


def test_zones_of_different_tests_may_meet():
    one, other = b.Zone(N, 0), b.Zone(N, 1)
    assert are_apart(one, other) and not are_apart(one, b.Zone(R, 1))


def test_the_library_may_use_any_variable_with_one_of_its_prefixes():
    assert is_library_variable("obstack_exit_failure") and not is_library_variable("stack")


def test_where_accesses_must_be_aligned_each_piece_is():
    here.target = "riscv64"
    assert pieces(7, [b.Slot("s")], 4) == [(0, "i32"), (4, "u16"), (6, "u8")]
    assert can_reach(b.Slot("s", 2), 2, "i32") and not can_reach(b.Slot("s", 2), 0, "i32")


def test_some_constants_are_left_to_the_division():
    assert not any(divided(Code(), "div", N, b.Int(each, "i32")) for each in (0, 1, -1))
    here.target, wide = "x86-32", b.Var("far", "i64")
    assert divided(Code(), "div", wide, b.Int(4, "i64"))
    assert not divided(Code(), "div", wide, b.Int(3, "i64"))


@each_contrast("r: `i64 ~ i32` = call @strchr(p, n)")
def test_a_pointer_that_comes_back_as_an_int_may_have_gone_anywhere(text, is_harmless):
    unit = parse(f"{F} {text}")
    assert bool(library_function(unit.functions[0].blocks[0].body[0], unit)) == is_harmless


@each_contrast(single("if i == m goto latch else `latch ~ loop(j)`"))
def test_a_loop_pass_sees_only_loops_with_one_latch(text, is_harmless):
    unit, seen = parse(f"{F} {text}"), []
    improve_loops(unit.functions[0], unit, seen.append, height=1)
    assert bool(seen) == is_harmless
