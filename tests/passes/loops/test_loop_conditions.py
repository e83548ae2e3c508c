"""One loop in SSA for each condition that keeps a pass safe: without it, the result is wrong.

Each is `f(n, m, p, q)`, called on a few arguments. The pointers are given as cells of the array a.
"""

import random

import pytest

from driver.checker.behaviour import observe
from driver.pipeline import pipeline
from languages.blocks.parsing import parse
from languages.ssa import SSA

PASSES = {stage.name: stage for stage in [*pipeline("c", 2), *pipeline("sysy", 2)]}
CELLS = 640
DATA = ", ".join(str(each) for each in random.Random(1).choices(range(1, 100), k=CELLS))


def changes(name, body, *calls, target="x86-64"):
    """Does the pass change the function? Either way, the program must do as it did."""
    main = "; ".join(
        f"r{index} = call @f({n}, {m}, @a+{4 * p}, @a+{4 * q}); call @putint(r{index})"
        for index, (n, m, p, q) in enumerate(calls)
    )
    word = "i64" if target == "x86-64" else "i32"
    before = parse(f"""
        unit {{runtime=sysy, single_threaded, typed_cells, target={target}}}
        data a: {4 * CELLS} bytes {{align=16}}
          at 0: i32 {DATA}
        function f(n: i32, m: i32, p: {word}, q: {word}) -> i32:
        {body}
        function main() -> i32 {{exported}}:
          {main}; call @putarray({CELLS}, @a); return 0""")
    after = PASSES[name](before)
    for invariant in SSA.invariants:
        invariant(after)
    old, new = (observe(each, SSA, b"", 10**5) for each in (before, after))
    assert not old.message
    assert (new.message, new.stdout) == ("", old.stdout)
    return after.functions != before.functions


def loop(body, test="j < n", step=1, start=0):
    """`i` counts, `x` and `y` walk on from p and q, and the sum `s` becomes `t`."""
    return f"""
        if {start} < n goto loop({start}, 1, p, q) else done(0)
        loop(i, s, x, y):
        {body}
        latch: j = i + {step}; x2 = x + 4; y2 = y + 4
        if {test} goto loop(j, t, x2, y2) else done(t)
        done(r): return r"""


def nest(inner, before="", after="", down=80, across=4, test="k2 < m", step=1):
    """`c` counts n columns and `k` counts m rows. `x` and `y` walk down from `top` and `side`."""
    return f"""
        if 0 < n goto outer(0, p, q) else done
        outer(c, top, side):
        {before}
        enter: goto inner(0, 1, top, side)
        inner(k, s, x, y):
        {inner}
        latch: k2 = k + {step}; x2 = x + {down}; y2 = y + {down}
        if {test} goto inner(k2, t, x2, y2) else after
        after:
        {after}
        next: c2 = c + 1; top2 = top + {across}; side2 = side + {across}
        if c2 < n goto outer(c2, top2, side2) else done
        done: return 0"""


SUM = "v = i32[x]; t = s + v"
ROWS = [(20, 3, 4, 100), (21, 0, 5, 4), (22, 5, 4, 5), (23, 2, 9, 9)]
GRIDS = [(17, 5, 0, 200), (16, 4, 1, 0), (5, 6, 0, 300)]
WRAPPING = "u = i + -2; if u ult 30 goto yes else latch\nyes: w: i64 = zext u; o = w * 4; z = p + o"
# The address z slips by four cells when the counter gets to 2, though it seems to have a stride.
SLIPPING = """
    u = COUNTER + -2; wide: i64 = zext u; plain: i64 = sext COUNTER; gap = wide - plain
    high = gap >> 30; o = high * 4; z = x + o; v = i32[z]; t = s + v"""

VECTORIZED = {
    "an address that slips when a subscript wraps": SLIPPING.replace("COUNTER", "i"),
    "a store ahead of a load": "v = i32[x]; i32[y] = v; t = s",
    "a load of what one arm has just stored": """
        if i < m goto yes else no
        yes: i32[x] = i
        no: v = i32[y]; t = s + v""",
    "a guarded load far outside its array": """
        if i > 99 goto yes else no(0)
        yes: far = x + 4000000; v = i32[far]; goto no(v)
        no(u): t = s + u""",
    "a guarded subscript that wraps": f"t = s; {WRAPPING}; i32[z] = i",
}
SCALAR = {
    "an early exit": f"{SUM}; if v > 90 goto done(7) else latch",
    "a volatile load": "v = volatile i32[x]; t = s + v",
    "a store of what is serial": """
        v = i32[x]; v2 = v * v; v3 = v2 * v; v4 = v3 * v; v5 = v4 * v; v6 = v5 * v; v7 = v6 * v
        t = v7 ^ s; i32[x] = t""",
    "a sum that is taken away": "v = i32[x]; t = v - s",
    "two operators in one chain": "v = i32[x]; u = s ^ v; t = u * 3",
    "one cell as two kinds": """
        if i < m goto yes else no
        yes: f32[x] = 1.5
        no: v = i32[x]; t = s + v""",
}


@pytest.mark.parametrize("name", VECTORIZED)
def test_what_is_vectorized_behind_checks(name):
    assert changes("vectorize", loop(VECTORIZED[name]), *ROWS)


@pytest.mark.parametrize("name", SCALAR)
def test_what_is_not_vectorized(name):
    assert not changes("vectorize", loop(SCALAR[name]), *ROWS)


def test_a_loop_that_is_shorter_than_a_group_skips_the_fast_loop():
    assert changes("vectorize", loop(SUM), (1, 0, 0, 0), (3, 0, 0, 0), (9, 0, 0, 0))


@pytest.mark.parametrize(
    "body, is_versioned",
    [
        ("v = i32[q]; t = v + 1; i32[x] = t", True),
        (f"v = i32[q]; t = v + 1; {WRAPPING}; i32[z] = t", True),
        ("v = i32[q]; t = v + 1; i32[x] = t; i32[x + 12] = i", False),
        ("t = s; if i == m goto yes else latch\nyes: i32[x] = 0", False),
        ("if s < m goto yes else no\nyes: goto join(9)\nno: goto join(0)\njoin(t):", False),
    ],
)
def test_versions(body, is_versioned):
    calls = (20, 3, 0, 5), (20, 3, 6, 5), (9, 0, 30, 30)
    assert changes("version-loops", loop(body), *calls) == is_versioned


def test_a_load_that_straddles_the_stored_cells_is_not_hoisted():
    body = "v = i64[q]; w = v + 1; o = i * 8; z = p + o; i64[z] = w; t = s"
    assert changes("version-loops", loop(body), (9, 0, 1, 0), (9, 0, 0, 4), target="x86-32")


@pytest.mark.parametrize(
    "test, bound, is_split",
    [("i == 0", "n", True), ("i < m", "n", False), ("i < m", "9", True), ("i <= m", "9", True)],
)
def test_a_loop_that_includes_its_bound_is_split_if_a_number_lies_beyond(test, bound, is_split):
    body = f"t = s; if {test} goto yes else no\nyes: i32[x] = 0; goto latch\nno: i32[x] = i"
    calls = [(9, m, 0, 0) for m in (0, 3, 8, 9, 10, 2**31 - 1)]
    assert changes("version-loops", loop(body, test=f"j <= {bound}"), *calls) == is_split


def test_a_counter_that_skips_values_is_not_split():
    body = "t = s; if i < m goto yes else no\nyes: i32[x] = 0; goto latch\nno: i32[x] = i"
    assert not changes("version-loops", loop(body, step=2), (20, 3, 0, 0))


@pytest.mark.parametrize(
    "more, is_carried",
    [
        ("i32[x + 4] = t", True),
        ("i32[y + 4] = t", False),
        ("i32[x + 4] = t; i32[x + 4] = i", False),
        ("if v > 50 goto yes else latch\nyes: i32[x + 4] = t", False),
        ("if v > 50 goto done(v) else yes\nyes: i32[x + 12] = t", False),
    ],
)
def test_carried_stores(more, is_carried):
    assert changes("carry-stores", loop(f"{SUM}\n{more}"), *ROWS) == is_carried


@pytest.mark.parametrize("step", [1, 2, 10**9])
def test_a_rerolled_loop_keeps_its_order_and_its_count(step):
    body = "e = i16[x]; u = e * 3; i16[y] = u; g = i16[x + 2]; h = g * 3; i16[y + 2] = h; t = s"
    leaping = [(2 * 10**9 + 9, 0, 0, 0)] * (step > 2)
    assert changes("reroll", loop(body, step=step), (1, 0, 0, 1), (9, 0, 1, 0), *leaping)


def test_a_stencil_hands_on_only_cells_that_no_store_reaches(effect):
    text = """int a[99], b[99];
        int main() {
            int n = getarray(a), i = 0;
            while (i < n - 4) { OUT = a[i] * 2 + a[i + 4]; i = i + 1; }
            putarray(n, a); putarray(n, b); return 0;
        }"""
    inputs = [" ".join(map(str, [n, *range(7, 7 + n)])) for n in (99, 12, 19, 5)]
    assert "cells." in effect("vectorize", text.replace("OUT", "b[i]"), *inputs).text
    assert "cells." not in effect("vectorize", text.replace("OUT", "a[i + 4]"), *inputs).text


def test_a_stencil_that_keeps_its_cells_tests_that_no_store_is_near():
    body = "e = i32[x]; g = i32[x + 16]; h = i32[x + 32]; u = e + g; w = u ^ h; i32[y] = w; t = s"
    assert changes("vectorize", loop(body), *[(40, 0, 30, q) for q in range(10, 56)])


def test_closed_forms_leave_to_the_loop_what_they_do_not_cover():
    assert changes("close-forms", loop("t = s + 1", step=10**9), (2 * 10**9 + 9, 0, 0, 0))
    modulo = loop("u = s + 3; t = u % 7").replace("loop(0, 1,", "loop(0, m,")
    assert changes("close-forms", modulo, (9, -20, 0, 0), (9, 2, 0, 0))


def test_a_cursor_ends_no_loop_whose_count_is_not_exact():
    body = "o = i * 4; z = p + o; v = i32[z]; t = s + v"
    leaping = loop(body, test="e < n").replace("x, y):", "x, y, d): e = d + 1000000000")
    leaping = leaping.replace("p, q)", "p, q, 0)").replace("y2)", "y2, e)")
    assert changes("reduce-strength", leaping, (2 * 10**9 + 9, 0, 0, 0), target="armv7")


def test_a_cursor_ends_no_loop_in_which_it_might_come_full_circle():
    body = "o = i * 4; z = p + o; v = i32[z]; t = s + v; if t > 300 goto done(t) else latch"
    assert changes("reduce-strength", loop(body), (2**30 + 1, 0, 0, 0), target="armv7")


def test_a_divisor_of_zero_is_harmless_until_it_is_used():
    body = "if m == 0 goto done(5) else on\non: t = i / m"
    assert changes("divide-by-constants", loop(body), *ROWS)


COPY = "v = i32[y]; t = v + s; i32[x] = t"
WRAPPING_ROW = """
    t = s; u = k + -1; if u ult 9 goto yes else latch
    yes: w: i64 = zext u; o = w * 80; z = top + o; i32[z] = k"""
WRAPPING_COLUMN = """
    u = c + -1; if u ult 30 goto yes else next
    yes: w: i64 = zext u; o = w * 4; z = p + o; i32[z + 8] = 0"""
STEPPED = "v = i32[x]; u = v + k; i32[x] = u; t = s"

JAMMED = {
    "columns that may overlap": nest(COPY),
    "rows that run into each other": nest(
        "w: i64 = sext k; o = w * 80; cw: i64 = sext c; co = cw * 4; row = q + o; z = row + co\n"
        "g = i32[z]; v = i32[x]; u = v * 3; t = u + g; i32[x] = t",
        down=4,
        across=12,
    ),
    "a lane that is skipped": nest(COPY, before="if c != 3 goto enter else next"),
    "lanes that are skipped from some point on": nest(COPY, before="if c < 9 goto enter else next"),
    "an earlier store in a lane's own column": nest(
        SUM, before="i32[top + 80] = c", after="i32[side + 800] = t"
    ),
    "a guarded load far outside its array": nest(
        "if k > 99 goto yes else no(0)\nyes: far = x + 4000000; v = i32[far]; goto no(v)\n"
        "no(u): t = s + u",
        after="i32[side] = t",
    ),
    "two cells that may be one": nest(
        "v = i32[x + 1600]; u = i32[top]; w = u + v; i32[top] = w\n"
        "g = i32[side]; h = g * 3; i32[side] = h; t = s"
    ),
    "an address that slips down a column": nest(
        SLIPPING.replace("COUNTER", "k"), after="i32[side + 800] = t"
    ),
    "a subscript that wraps down a column": nest(WRAPPING_ROW),
    "a subscript that wraps across the lanes": nest(
        SUM, after=f"i32[side + 800] = t; {WRAPPING_COLUMN}"
    ),
}
NOT_JAMMED = {
    "columns closer than the lanes are wide": nest(COPY.replace("[y]", "[x]"), down=24),
    "a call between the lanes": nest(COPY, after="call @putint(c)"),
    "a stride that differs by lane": nest(COPY, before="w: i64 = sext c; d = w * 4", down="d"),
    "a triangle that stores": nest(COPY, test="k2 < c"),
    "an inner loop that gets shorter": nest(SUM, after="i32[side] = t", test="k2 < c")
    .replace("if 0 < n goto outer(0,", "if n > 0 goto outer(n,")
    .replace("c + 1", "c + -1")
    .replace("c2 < n", "c2 > 0"),
    "a load for after the loop, which the lanes overwrite": nest(
        f"late = i32[x + -76]; {STEPPED}", after="i32[side + 1200] = late"
    ),
    "a guarded division": nest(
        "if m > 9 goto yes else no(0)\nyes: v = i32[x]; d = v / m; goto no(d)\nno(u): t = s + u",
        after="i32[side] = t",
    ),
    "an input that may trap": nest(
        "v = i32[x]; u = v * d; t = s + u", before="d = 100 / m", after="i32[side] = t"
    ),
    "one cell under two names": nest(
        "if k > 1 goto yes else no\nyes: i32[x] = k\nno: same = x | 0; v = i32[same]; t = s + v",
        after="i32[side + 800] = t",
    ).replace("same = x | 0", "w: i64 = sext k; o = w * 80; same = top + o"),
    "an inner loop that a goto enters twice": nest(
        SUM,
        before="i32[side] = 0; if m > 99 goto again else enter",
        after="u = i32[side]; w = u + t; i32[side] = w; if w < 500 goto again else next\n"
        "again: goto enter",
    ),
}


@pytest.mark.parametrize("name", JAMMED)
def test_what_is_jammed_behind_checks(name):
    assert changes("unroll-and-jam", JAMMED[name], *GRIDS, (17, 5, 30, 30))


@pytest.mark.parametrize("name", NOT_JAMMED)
def test_what_is_not_jammed(name):
    assert changes("unroll-and-jam", nest(SUM, after="i32[side + 800] = t"), *GRIDS)
    assert not changes("unroll-and-jam", NOT_JAMMED[name], (17, 5, 20, 200))


def swappable(inner, **parts):
    """With no sum, which would stop interchange."""
    return nest(inner, **parts).replace("0, 1, top", "0, top").replace(" s,", "").replace(" t,", "")


TRIPLED = "v = i32[x]; u = v * 3; w = u + c; i32[x] = w"


@pytest.mark.parametrize(
    "function, is_swapped",
    [
        (swappable(TRIPLED, down=24), True),  # A row runs into the next.
        (swappable("i32[x] = u", before="v = i32[side]; u = v + 1"), True),
        (swappable(TRIPLED, before="if 0 < m goto enter else next"), True),
        (swappable("v = i32[x + 76]; i32[x] = v"), False),
        (swappable(TRIPLED, test="k2 < 2000000009", step=10**9), False),
    ],
)
def test_interchange(function, is_swapped):
    assert changes("interchange", function, *GRIDS, (17, 5, 30, 30), (9, 0, 0, 0)) == is_swapped
