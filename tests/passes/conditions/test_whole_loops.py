"""What holds back the passes that skip, join or version whole loops."""

from tests.passes.conditions.contrasts import Contrast, contrasts

F = """data a: 4000 bytes\ndata b: 4000 bytes\ndata c: 4000 bytes
    function f(n, m, p: i64, q: i64, far: i64, real: f32, v: value) -> i32 {exported}:
    storage own: 4000 bytes"""


def bits(step="rest = x shr 1", test="rest != 0", count="more = k + 1", unit=""):
    return f"""{unit}\n{F}\ngoto loop(n, 0)
        loop(x, k): {step}; {count}; if {test} goto loop(rest, more) else done
        done: return more"""


def clearing(less="x + -1", joined="x & less", **parts):
    return bits(f"less = {less}; rest = {joined}", **parts)


def two_loops(first="i32[x] = i", second="e = i32[y]; t = s + e", between="z = n", unit="",
              tests=("i2 < n", "k2 < n"), step=4, entry="two(0, @a, 0)"):  # fmt: skip
    """`x` and `y` walk the same array."""
    return f"""{unit}\n{F}\ngoto one(0, @a)
        one(i, x): {first}
        again: i2 = i + 1; x2 = x + {step}; if {tests[0]} goto one(i2, x2) else between
        between: {between}; goto {entry}
        two(k, y, s): {second}
        latch: k2 = k + 1; y2 = y + {step}; if {tests[1]} goto two(k2, y2, t) else done(t)
        done(r): return r"""


def scatter(kind="i32", offset="", new="old + 2", more="t = s", unit="unit {typed_cells}"):
    """Both loops add to the cells of `b` that `a` names."""
    first = f"d = i64[x]; u = @b + d; was = {kind}[u{offset}]; now = was + 1; {kind}[u] = now"
    second = f"h = i64[y]; w = @b + h; old = {kind}[w{offset}]; new = {new}; {kind}[w] = new"
    return two_loops(first, f"{second}; {more}", unit=unit, step=8)


def rounds(inner="e = i32[x]; t = s + e", before="z = n", after="z2 = n", start="total", unit=""):
    """An inner loop that does the same in each round."""
    return f"""{unit}\n{F}\ngoto outer(0, m)
        outer(r, total): {before}
        enter: goto inner(0, @a, {start})
        inner(i, x, s): {inner}
        latch: j = i + 1; x2 = x + 4; if j < n goto inner(j, x2, t) else after(t)
        after(u): {after}; r2 = r + 1; if r2 < m goto outer(r2, u) else done
        done: return u"""


def rewritten(store="i32[x] = 1", load="e = i32[y]", tests=("i2 < n", "k2 < n"), before="z = n"):
    """Each round fills an array and then reads it, so that only the last one matters."""
    return f"""{F}\ngoto outer(0)
        outer(r): {before}
        enter: goto one(0, @a)
        one(i, x): {store}
        again: i2 = i + 1; x2 = x + 4; if {tests[0]} goto one(i2, x2) else between
        between: goto two(0, @a, @b)
        two(k, y, w): {load}; i32[w] = e; k2 = k + 1; y2 = y + 4; w2 = w + 4
            if {tests[1]} goto two(k2, y2, w2) else next
        next: r2 = r + 1; if r2 < m goto outer(r2) else done
        done: return 0"""


def search(load="i32[x]", step=4, work="z = n", start="@a", carried="s", before="z0 = n"):
    return Contrast(f"""unit {{typed_cells}}\n{F}\n{before}; goto loop({start}, 0)
        loop(x, s): e = {load}; {work}
        latch: x2 = x + {step}; if e != n goto loop(x2, {carried}) else done
        done: return s""", r"\A(?![\s\S]*skim)")  # fmt: skip


def zones(address="w: i64 = sext i; o = w * 4; z = q + o", test="j < n", work="y = n"):
    """A total in memory, which the loads might meet."""
    return f"""{F}\ngoto loop(0)
        loop(i): {address}; e = i32[z]; old = i32[p]; new = old + e; i32[p] = new; {work}
        latch: j = i + 1; if {test} goto loop(j) else done
        done: return 0"""


def subscript(index):
    return zones(f"{index}; w: i64 = sext u; o = w * 4; z = q + o")


def guarded_nest(mark, guard="0 < m", start="0", step=1, test="k2 < m"):
    """The total's address is loaded in the inner loop, which is behind a guard."""
    return Contrast(f"""{F}\ngoto outer(0)
        outer(i): if {guard} goto inner({start}) else latch
        inner(k): cell = i64[p]; w: i64 = sext k; o = w * 4; z = q + o; e = i32[z]
            old = i32[cell]; new = old + e; i32[cell] = new
            k2 = k + {step}; if {test} goto inner(k2) else latch
        latch: j = i + 1; if j < n goto outer(j) else done
        done: return 0""", mark)  # fmt: skip


def fixed_cell(stores, load="i32[p]"):
    return f"""{F}\ngoto loop(0)
        loop(i): e = {load}; t = e + 1; {stores}
        latch: j = i + 1; if j < n goto loop(j) else done
        done: return 0"""


ONE_OUTER_LOOP, NO_ZONE_FOR_Z = r"outer\(i: ", r"\A(?![\s\S]*\[z\S* in zone)"
SELDOM = "if i == 77 goto rare else latch\nrare:"

test_contrast = contrasts({
    "count-bits": {
        "another bound": bits(test="rest `ugt 3 ~ ugt 2 ~ ugt -1 ~ ult 3 ~ > 3 ~ == 0`"),
        "another bound, for the lowest bit": clearing(test="rest `!= 0 ~ != 4 ~ > 0`"),
        "another step": bits("rest = `x shr 1 ~ x shr 2 ~ k shr 1 ~ x + 1`"),
        "other bits": clearing(less="`x + -1 ~ x + -2`"),
        "another operator": clearing(joined="`x & less ~ x | less ~ k & less`"),
        "an effect": bits("rest = x shr 1; `z = x ~ i32[p] = x ~ call @g()`"),
        "a second block": bits("rest = x shr 1; ` ~ if x == 9 goto on else on\non:` z = x"),
        "a bit that is added to another": bits(count="bit = x & 1; more = bit + `k ~ m`"),
        "a sum of other bits": bits(count="bit = x & `1 ~ 2`; more = k + bit"),
        "a sum of bits that are not shifted": bits(
            "less = x + -1; rest = `x shr 1 ~ x & less`", count="bit = x & 1; more = k + bit"
        ),
        "a wide sum of other bits": bits(
            "rest = x shr 1; bit = x & 1", count="wide: i64 = zext bit; more = k + wide"
        ).replace("loop(n, 0)", "loop(n, 0:i64)").replace("return more", "return 0")
            .replace("bit = x & 1", "bit = x & `1 ~ 3`"),
        "another selection": bits(count="""up = k + `1 ~ 1 ~ 1 ~ 2`
            more = up if (x & `1 ~ 2 ~ 1`) != 0 else `k ~ k ~ 0 ~ k`"""),
    },
    "fuse-loops": {
        "another count": two_loops(tests=("i2 < n", "k2 `< n ~ < m`")),
        "an endless count beside a long one": two_loops(tests=(
            "i2 `!= -2147483648 ~ != -2147483648 ~ <= 2147483647`",
            "k2 `!= -2147483648 ~ <= 2147483647 ~ != -2147483648`",
        )),
        "another way in": two_loops().replace(
            "goto one(0, @a)", "if m == 0 goto one(0, @a) else `done(0) ~ between ~ two(0, @a, 0)`"
        ),
        "an index": two_loops(
            "i32[x] = i; g = i32[@c` ~ + far`]", "e = i32[y]; h = i32[@c` ~ + far`]; t = s + e"
        ),
        "a count that may be leapt": two_loops(tests=("i2 != n", "k2 != n"))
            .replace("i + 1", "i + `1 ~ 2 ~ 1`").replace("k + 1", "k + `1 ~ 1 ~ 2`"),
        "a call": two_loops("i32[x] = i; `z0 = n ~ call @putint(i)`",
            "e = i32[y]; t = s + e; `z1 = n ~ call @putint(k)`", unit="unit {runtime=sysy}"),
        "another exit": two_loops(
            "i32[x] = i; if i == m goto again else `again ~ done(0)`",
            "e = i32[y]; t = s + e; if k == m goto latch else latch",
        ),
        "another exit from the second": two_loops(
            "i32[x] = i; if i == m goto again else again",
            "e = i32[y]; t = s + e; if k == m goto latch else `latch ~ done(0)`",
        ),
        "cells of another size": two_loops(second="e = `i32 ~ i64`[y]; t = s"),
        "cells that overlap": two_loops(step="`4 ~ 2`"),
        "a cell ahead": two_loops(second="e = i32[y]; g = i32[y` ~ + 4`]; t = e + g"),
        "something between": two_loops(between="`z = n ~ i32[@b] = 1 ~ z = i32[@a + 8]`"),
        "a result": two_loops(entry="two(0, @a, `0 ~ i2`)"),
        "updates that are no sums": scatter(new="`old + k ~ k - old ~ old * k`"),
        "an update that is seen": scatter(more="t = `s ~ old ~ new`"),
        "an update of another cell": scatter(offset="` ~ + 4`"),
        "updates of wide cells": scatter(kind="`i32 ~ i64`"),
        "updates that may overlap in part": scatter(unit="unit {`typed_cells ~ entry=main`}"),
    },
    "reuse-loops": {
        "a variable of the round": rounds("e = i32[x]; g = e * `n ~ r`; t = s + g"),
        "a start that is no sum's": rounds("e = i32[x]; t = `s + e ~ s * e ~ e - s`"),
        "a sum of floats": rounds("e = `i32 ~ f32`[x]; t = s + e").replace(
            "outer(0, m)", "outer(0, `m ~ real`)").replace("return u", "return 0"),
        "a sum that is tested": rounds(
            "e = i32[x]; t = s + e; if `e ~ s` < 9 goto on else latch\non: g = e"
        ),
        "a sum that starts again": rounds("""e = i32[x]; g = s + e
            if e < 9 goto on(g) else on(`s ~ 0 ~ e`)\non(t): h = e"""),
        "two ways in": rounds(before="if r == 3 goto enter else `enter ~ inner(0, @a, total)`"),
        "two latches": rounds("""e = i32[x]; t = s + e
            if e == 7 goto latch else `latch ~ inner(i, x, t)`"""),
        "an effect": rounds("t = s + 1; `g = n ~ call @putint(1) ~ guard n != 0 else oops`",
            unit="unit {runtime=sysy}"),
        "a call that may stop": rounds("t = s + 1; call @h(n)",
            unit="function h(k): `z = k ~ guard k != 0 else oops`"),
        "another exit": rounds("t = s + 1; if i == 7 goto latch else `latch ~ after(s)`"),
        "a store in each round": rounds(after="i32[`@b ~ @a`] = r"),
        "a loop of stores in each round": rounds(before="""goto other(0)
            other(k): i32[`@b ~ @a`] = r; k2 = k + 1; if k2 < r goto other(k2) else enter"""),
        "an update in place": rounds("e = i32[x]; t = s + e; i32[`@b ~ x`] = e"),
        "a collector": rounds(unit="unit {runtime=`sysy ~ egg`}"),
        "a call that returns twice": rounds().replace(
            "goto outer(0, m)", "call `@g ~ @setjmp`(p); goto outer(0, m)"
        ),
    },
    "close-forms": {
        "a cell that is not filled": rewritten(load="e = i32[y` ~ + 4`]"),
        "more cells": rewritten(tests=("i2 < n", "k2 < `n ~ m`")),
        "a wider load": rewritten(store="`i32 ~ i16`[x] = 1"),
        "a store that may be skipped": rewritten(
            "g = i32[@c]; if g == 7 goto fill else `fill ~ again`\nfill: i32[x] = 1"
        ),
        "a fill that may stop early": rewritten(
            "i32[x] = 1; g = i32[@c]; if g == i goto again else `again ~ between`"
        ),
        "a fill that may be skipped": rewritten(
            before="g = i32[@c]; if g == 7 goto enter else `enter ~ between`"
        ),
        "an index": rewritten("i32[x` ~ + far`] = 1"),
        "where the fill has ended": rewritten(load="e = i32[`y ~ x2`]"),
        "where the fill has ended, in every iteration": rewritten(load="e = i32[`y ~ x`]"),
        "a value of the round": rewritten(store="i32[x] = `1 ~ r`"),
        "a cell of the round": rewritten(before="h: i64 = sext `n ~ r`; at = @c + h; i32[at] = 1"),
        "a path of the round": rewritten(
            before="if `n ~ r` == 7 goto rare else enter\nrare: i32[@c] = 1"
        ),
        "a call that reads": "function h() -> i32: e = `7 ~ i32[@a]`; return e\n"
            + rewritten(before="g = call @h(); i32[@c] = g"),
        "counts that may be leapt": rewritten().replace(" + 1; x2", " + `1 ~ 2`; x2")
            .replace(" + 1; y2", " + `1 ~ 2`; y2"),
        "two latches": rewritten(
            "i32[x] = 1; g = i32[@c]; if g == i goto again else `again ~ one(i, x)`"
        ),
        "a call that acts": rewritten(before="`z = n ~ call @malloc(8:i64)`"),
    },
    "vectorize": {
        "a search with gaps": search(step="`4 ~ 8`"),
        "a search of other cells": search("`i32 ~ i16 ~ volatile i32`[x]"),
        "a search of unknown memory": search(start="`@a ~ p`"),
        "a search with an effect": search(work="`z = n ~ i32[@b] = e`"),
        "a search that carries a value": search(carried="`s ~ e`"),
        "a search for what may be unset": search(
            before="u = 1 << `3 ~ m`", work="if e == u goto done else on\non: z = n"
        ),
        "a total that is seen before it is cut": """goto loop(p, n)
            loop(x, s): e = u16[x]; u = s ^ e; t = u & 255; u16[x] = `e ~ t`; y = x + 2
                if y ult q goto loop(y, t) else done
            done: return t""",
    },
    "carry-stores": {
        "a fixed cell that may be overwritten": fixed_cell(
            "i32[p] = t; `z = n ~ call @g() ~ i32[q] = 1 ~ i8[p + 1] = 1`"
        ),
        "an unusual store to a fixed cell": fixed_cell("`i32[p] ~ volatile i32[p] ~ i16[p]` = t"),
        "a store of another kind": fixed_cell("`i32[p] = t ~ f32[p] = real`"),
        "a cycle": fixed_cell("""i32[p] = t; if i == m goto one else two
            one: if n == 5 goto two else latch
            two: if n == 6 goto `latch ~ one` else latch"""),
        "a store beside it": fixed_cell("i32[p` ~ + 2`] = t"),
        "a store that may be skipped": fixed_cell(f"` ~ {SELDOM}` i32[p] = t"),
    },
    "separate-accesses": {
        "a bound that moves": zones(work="u = i32[z]", test="j < `n ~ u`"),
        "two ways in": zones().replace(
            "goto loop(0)", "if m == 0 goto loop(0) else `done ~ loop(1)`"
        ),
        "two latches": zones(work="if e == 7 goto latch else `latch ~ loop(i)`"),
        "a test that is no bound": zones(test="j `< n ~ > n ~ == n`"),
        "a subscript that is no sum": subscript("u = `i + 1 ~ i << 31 ~ i & -2 ~ i / 3`"),
        "a large factor": zones("w: i64 = sext i; o = w * `4 ~ 1073741824`; z = q + o",
            work="i32[z] = 0"),
        "a call that writes": zones(work="`y = n ~ call @memset(q, 0, far)`"),
        "a store with an index": zones(work="i32[q` ~ + far`] = 0"),
        "a store at an unknown place": zones(work="h = i64[z]; i32[`z ~ h`] = 0"),
        "an address that may be unset": zones(
            work=f"{SELDOM} h = q + shifted; i32[h] = 0"
        ).replace("goto loop(0)", "shifted = 1:i64 << `3 ~ far`; goto loop(0)"),
        "a guard of floats": guarded_nest(ONE_OUTER_LOOP, guard="`0 < m ~ real < 1.0:f32`"),
        "a bound that some starts may leap": guarded_nest(
            NO_ZONE_FOR_Z, start="`0 ~ i`", step=2, test="k2 != m"
        ),
    },
})  # fmt: skip
