"""What holds back the loop passes outright."""

from tests.passes.conditions.contrasts import Contrast, contrasts

F = """data a: 4000 bytes\ndata b: 4000 bytes
    function f(n, m, p: i64, q: i64, far: i64, real: f32, v: value) -> i32 {exported}:
    storage own: 4000 bytes"""


def loop(body, test="j < n", step="i + 1", before="", entry="0 < n", start="0", unit=""):
    """`i` counts, `x` and `y` walk on from p and q, and `s` becomes `t`."""
    return f"""{unit}\n{F}\n{before}
        if {entry} goto loop({start}, m, p, q) else done(0)
        loop(i, s, x, y): {body}
        latch: j = {step}; x2 = x + 4; y2 = y + 4
        if {test} goto loop(j, t, x2, y2) else done(t)
        done(r): return r"""


def pure(body, **parts):
    """The loop must stay, though it may be shortened."""
    return Contrast(loop(body, **parts), r"goto (loop|remainder)\S*\(j")


def branch(test, yes="i32[x] = 0", no="i32[x] = i", **parts):
    return loop(f"t = s; if {test} goto yes else no\nyes: {yes}; goto latch\nno: {no}", **parts)


def subscripted(widening="sext", index="i", **parts):
    """A store whose address has a stride only if its subscript cannot wrap."""
    return loop(f"t = s; w: i64 = {widening} {index}; o = w * 4; z = p + o; i32[z] = 0", **parts)


def twice(first="", second=None, factor="3", carried="s"):
    """A loop that has been unrolled by hand."""
    second = second or f"g = i16[x + 2]; h = g * {factor}"
    return loop(f"""e = i16[x]; u = e * {factor}; {first} i16[y] = u
        {second}; i16[y + 2] = h; t = {carried}""")


def seldom(address):
    """A sum of what only some iterations load."""
    return loop(f"""e = i32[x]; {address}; if e == 77 goto rare else join(e)
        rare: g = i32[z]; goto join(g)
        join(h): u = h * h; u2 = u * h; t = s + u2""", unit="unit {typed_cells}")  # fmt: skip


def nest(inner, before="", after="", test="k2 < m", outer="c2 < n", sums=True, start="0"):
    """`c` counts columns and `k` rows. `x` and `y` walk down from `top` and `side`."""
    first, own, following = (", 1", ", s", ", t") if sums else ("", "", "")
    return f"""{F}
        if 0 < n goto outer(0, p, q) else done
        outer(c, top, side): {before}
        enter: goto inner({start}{first}, top, side)
        inner(k{own}, x, y): {inner}
        latch: k2 = k + 1; x2 = x + 400; y2 = y + 400
        if {test} goto inner(k2{following}, x2, y2) else after
        after: {after}
        next: c2 = c + 1; top2 = top + 4; side2 = side + 4
        if {outer} goto outer(c2, top2, side2) else done
        done: return 0"""


def jam(inner="e = i32[x]; t = s + e", after="i32[side] = t", **parts):
    return nest(inner, after=after, **parts)


def swap(inner="i32[x] = c", **parts):
    return nest(inner, sums=False, **parts)


SUM = "e = i32[x]; t = s + e"
POWERS = "e0 = i32[x]; " + "; ".join(f"e{k + 1} = e{k} * e{k}" for k in range(14))
NO_VECTORS = r"\A(?![\s\S]*i32x4)"
UNSET = "u = 1 << `3 ~ m`"
SELDOM = "if i == 77 goto rare else latch\nrare:"

test_contrast = contrasts({
    "close-forms": {
        "a latch that is no count": pure("t = s; u = i + i", test="""`j < n
            ~ j <= n ~ j > n ~ j == n ~ j < u`"""),
        "a step that may leap": pure("t = s", step="i + `1 ~ 2`"),
        "a constant bound that may be leapt": pure(
            "t = s", step="i + 2", test="j `< 99 ~ != 99 ~ < 2147483647`"
        ),
        "a step that is too long": loop("t = s", step="i + `1 ~ 1073741824`"),
        "a counter that is widened": loop("t = s; w: i64 = sext i", test="`i < n ~ w < far`"),
        "a test of floats": loop("t = s; w: f32 = itof i", test="`i < n ~ w < real`"),
        "a step that is no sum": loop("t = s", step="`i + 1 ~ 9 - i ~ i + i`"),
        "paths that step differently": loop("""t = s; if i == m goto one else two
            one: u = i + 1; goto join(u)
            two: w = i + `1 ~ 2`; goto join(w)
            join(stepped):""", step="stepped"),
        "another exit": loop("t = s; ` ~ if i == m goto done(7) else latch`"),
        "an effect": loop("t = s; `z = i ~ i32[x] = i`"),
        "a cycle": loop("""t = s; if i == m goto one else two
            one: if n == 5 goto two else latch
            two: if n == 6 goto `latch ~ one` else latch"""),
        "a term that is not linear": loop(
            "u = `i * n ~ i * i ~ 1 << i ~ i & n ~ n / m ~ i32[p]`; t = s + u"
        ),
        "a sum that is taken away": loop("t = `s - i ~ i - s`"),
        "a shift of something else": loop("t = `s ~ i` >> 1"),
        "a product of something else": loop("u = i & 3; t = `s ~ u` * 2"),
        "a quotient of something else": loop("t = `s ~ i` / 2"),
        "no power of two": loop("t = s `* 4 ~ * 3 ~ / 3 ~ >> 32 ~ >> 0`"),
        "a modulus": loop("u = s + 3; t = u % `7 ~ -7`"),
        "a modulus, on a narrow machine": """unit {target=`x86-64 ~ x86-32`}
            goto loop(0, 0)
            loop(i, s): u = s + 3; t = u % 7; j = i + 1; if j < n goto loop(j, t) else done
            done: return t""",
        "a wide sum or count": """
            goto loop(0:`i32 ~ i64 ~ i32`, 1:`i32 ~ i32 ~ i64`)
            loop(i, s): t = s >> 1; j = i + 1; if j < n goto loop(j, t) else done
            done: return t""",
        "a float": """goto loop(0, `1 ~ 1.0`)
            loop(i, s): j = i + 1; if j < n goto loop(j, `2 ~ 2.0`) else done
            done: return s""",
        "two latches": """goto loop(0)
            loop(i): j = i + 1; if j < n goto `loop(j) ~ more` else done
            ` ~ more: if i == m goto loop(j) else other; other: if j < n goto loop(i) else done`
            done: return j""",
    },
    "reroll": {
        "parts that differ": twice(second="""`g = i16[x + 2]; h = g * 3 ~ g = i16[x + 2]; h = g * 5
            ~ g = u16[x + 2]; h = g * 3 ~ g = i16[x]; h = g * 3 ~ h = e * 3
            ~ g = volatile i16[x + 2]; h = g * 3`"""),
        "a load before the other part's store": twice(
            first="` ~ g = i16[x + 2];`", second="`g = i16[x + 2]; ~ ` h = g * 3"),
        "a part that uses the counter": twice(factor="`m ~ i`"),
        "a call": twice(first="` ~ call @g();`"),
        "a value that is carried": twice(carried="`s ~ h`"),
    },
    "reduce-strength": {
        "a base that is used with an index too": Contrast(
            subscripted().replace("i32[z] = 0", "i32[z] = 0; i32[z` ~ + far`] = 1"), r"\+ far"
        ),
        "a stride that may come full circle": Contrast(
            subscripted().replace("w * 4", f"w * `4 ~ {2**40}`"), "if j <"
        ),
        "a counter that may start past its bound": subscripted(
            start="m", entry="`m < n ~ m > n ~ m < 9 ~ 0 < n`"
        ),
        "a fact on the edge about another": subscripted(start="m", entry="`m ~ n` < n"),
        "a counter that may leap": subscripted(step="i + `1 ~ 2`"),
        "a counter that may pass its type's end": subscripted(
            test="j `< ~ != ~ ult` n", entry="0 `< ~ != ~ ult` n"
        ),
        "another counter": subscripted(index="u").replace(
            "t = s;", "t = s; u = `i ~ i * 2 ~ i + m`;"
        ),
        "a counter that may be negative": subscripted(
            "zext", start="`0 ~ -5`", entry="`0 ~ -5` < n"
        ),
        "a counter that goes below zero": subscripted(
            "`sext ~ zext`", start="9", entry="9 > n", step="i + -1", test="j > n"
        ),
        "a subscript that may wrap": subscripted("`sext ~ zext` subscript", step="i + m"),
        "a subscript that is seldom used": subscripted("sext subscript", step="i + m").replace(
            "t = s;", "t = s; ` ~ if i == 77 goto rare else latch; rare:`"
        ),
        "an index beside the base": subscripted().replace("i32[z]", "i32[z` ~ + far`]"),
        "two ways in": subscripted(start="m", entry="m < n").replace(
            "else done(0)", "else `done(0) ~ loop(m, m, p, q)`"
        ),
        "a machine with no index": Contrast(
            subscripted(unit="unit {target=`x86-64 ~ riscv64`}").replace(
                "i32[z] = 0", "i32[z] = 0; u = q + o; i32[u] = 1"
            ),
            r"i32\[cursor",
        ),
        "a count that may be endless": Contrast(f"""{F}
            goto loop(0)
            loop(i): w: i64 = sext subscript i; o = w * 4; z = p + o; e = i32[z]
                if e == 0 goto done else latch
            latch: j = i + 1; if j `< ~ <=` n goto loop(j) else done
            done: return 0""", r"if j <"),
        "a walk that may be cut short": Contrast("""unit {target=x86-32}
            goto loop(0)
            loop(i): o = i * 4; z = p + o; e = i32[z]
                `u = e ~ guard e != 0 else oops ~ if e == 0 goto done else latch`
            latch: j = i + 1; if j < n goto loop(j) else done
            done: return 0""",
            r"if j <",
        ),
    },
    "unroll-fully": {
        "two starts": """`goto loop(0) ~ if n == 0 goto loop(0) else loop(1)`
            loop(i): i32[p] = i; j = i + 1; if j < 3 goto loop(j) else done
            done: return""",
    },
    "rotate-loops": {
        "a tagged sum in the test": """function f(v: value, n): call @collect() ` ~ {collects}`
            goto test(0)
            test(i): w: value = v + 2; if i < n goto body else done
            body: call @use(w); j = i + 1; goto test(j)
            done: return""",
    },
    "divide-by-constants": {
        "a divisor that may be unset": loop(
            "if i == 77 goto done(0) else on\non: t = s / u", before=UNSET
        ),
        "a divisor that varies": loop("t = s / `m ~ i`"),
        "a narrow machine": """unit {target=`x86-64 ~ x86-32`}
            goto loop(0)
            loop(i): t = i / m; j = i + 1; if j < n goto loop(j) else done
            done: return t""",
    },
    "unroll": {
        "a body that is not plain": loop(
            f"{SUM}; `z = e ~ call @g() ~ z = 7 / e ~ if e == 0 goto done(1) else latch`"
        ).replace("latch: j", "` ~ ~ ~ latch:` j"),
    },
    "carry-stores": {
        "a store between two cells": loop(f"{SUM}; i32[x + `4 ~ 6`] = t"),
        "another store": loop(f"""{SUM}; i32[x + 4] = t; `z = t ~ call @g()
            ~ volatile i32[x + 8] = t ~ i8[x + 8] = t ~ i32[x + 6] = t ~ i32[y] = t`"""),
        "a store before the load": loop(f"i32[`&own ~ x`] = i; {SUM}; i32[x + 4] = t"),
        "a total that is overwritten": loop(
            "e = i32[p]; t = s + e; i32[p] = t; `i32[p + 4] ~ i8[p + 1] ~ i32[x]` = i"
        ),
        "a store that is not ahead": loop(f"{SUM}; i32[x + `4 ~ 0`] = t"),
        "an unusual load": loop("""e = `u8 ~ i16 ~ value`[x]; t = s
            `i8 ~ i8 ~ value`[x + 4] = i"""),
        "cells that overlap": loop("e = `i32 ~ i64`[x]; t = s; `i32 ~ i64`[x + 4] = e"),
        "a queue that may be cut short": loop(
            f"{SUM}; `z = e ~ guard e > 0 else oops ~ call @pure()`; i32[x + 12] = t"
        ) + "\nfunction pure(): return",
    },
    "vectorize": {
        "a statement with no place in it": loop(
            f"""{SUM}; `z = e ~ call @g() ~ z = 7 / e ~ z = i32[y + far]
            ~ z = i32[v + 3]`"""
        ),
        "a cycle": loop(f"""{SUM}; if i == m goto one else two
            one: if n == 5 goto two else latch
            two: if n == 6 goto `latch ~ one` else latch"""),
        "a guarded shift": loop(f"{SUM}; {SELDOM} z = 1 << `3 ~ e`"),
        "an address that may be unset": loop(
            f"{SUM}; {SELDOM} z = @a + w; g = i32[z]", before=f"{UNSET}; w: i64 = sext subscript u"
        ),
        "an operation with no vector form": loop("""e = i32[x]
            u = `e << 3 ~ e << e ~ e << 32 ~ e / 1 ~ clz e`; i32[x] = u; t = s"""),
        "a wide integer on a narrow machine": """unit {target=x86-32}
            goto loop(p)
            loop(x): `i32[x] = 7 ~ i64[x] = 7`; y = x + `4 ~ 8`; if y ult q goto loop(y) else done
            done: return""",
        "a wide total on a narrow machine": """unit {target=x86-32}
            goto loop(p, `0 ~ 0:i64`)
            loop(x, s): e = i32[x]; `w = e ~ w: i64 = sext e`; t = s + w; y = x + 4
                if y ult q goto loop(y, t) else done
            done: return t""",
        "a total that another variable gets too": """goto loop(p, 0, 0)
            loop(x, s, k): e = i32[x]; t = s ^ e; y = x + 4
                if y ult q goto loop(y, t, `k ~ t`) else done
            done: r = t + k; return r""",
        "a store that may stand still": subscripted().replace("w * 4", "w * `4 ~ far ~ 2`").replace(
            "i32[z] = 0", "e = i32[y]; g = e * e; h = g * e; u = h * e; i32[z] = u"
        ),
        "a machine with no vectors": loop(
            f"{POWERS}; t = e14 - s", unit="unit {target=`x86-64 ~ riscv64`}"
        ),
        "a wide counter in what is serial": loop(
            f"{POWERS}; u = e14 ^ s; t = u if `far ~ x` ult q else 0"
        ),
        "a load of two recent stores": loop("e = i32[x]; i32[x + `32 ~ 12`] = e; t = s"),
        "wide stores that overlap": loop("`i32[x] = m ~ i64[x] = far`; t = s"),
        "a guarded load with gaps": seldom("w: i64 = sext i; o = w * `8 ~ 20`; z = @a + o"),
        "a guarded load from the frame": seldom("z: i64 = `@a ~ &own`"),
        "a guarded load from anything": seldom("z: i64 = `@a ~ y`"),
        "no reduction": loop("""e = i32[x]; `t = s ^ e ~ t = s >> 1 ~ u = s ^ e; t = u ^ s
            ~ u = s ^ e; t = u if s < 9 else s ~ u = s ^ e; t = u if 9 < s else s
            ~ u = s ^ e; t = u if e < 9 else 0 ~ u = s ^ e; t = 0 if e < 9 else u
            ~ t = s ^ e; i32[x] = t`"""),
        "a sum of floats": """goto loop(p, `0 ~ 0.0:f32`)
            loop(x, s): e = `i32 ~ f32`[x]; t = s + e; y = x + 4
                if y ult q goto loop(y, t) else done
            done: return t""",
    },
    "version-loops": {
        "a counter that may come round to its start again": branch(
            "i == 0",
            no="`i32[x] = i ~ if i == m goto done(0) else latch ~ call @g() ~ volatile i32[x] = i`",
        ).replace(" < n", " <= n"),
        "a settled test that leaves": """goto loop(0, m)
            loop(i, s): if s < 9 goto latch else `other ~ done`
            `other: call @g() ~ `
            latch: j = i + 1; if j < n goto loop(j, s) else done
            done: return""",
        "a test that varies": branch("`m ~ u` == 3").replace("t = s;", "t = s; u = i32[y];"),
        "a test that may be unset": loop(
            f"t = s; {SELDOM.replace('i == 77', 'e == 77')} if u == 3 goto yes else latch\n"
            "yes: i32[x] = 0", before=UNSET
        ).replace("t = s;", "t = s; e = i32[y];"),
        "a split that may be unset": loop(
            "t = s; e = i32[y]; if e == 77 goto rare else latch\n"
            "rare: if i < u goto yes else latch\nyes: i32[x] = 0", before=UNSET
        ),
        "a split that may be unset, after a call": branch("i < u", before=UNSET).replace(
            "t = s;", "t = s; call @g();"
        ),
        "a dividend that may be unset": loop(
            "call @g(); t = s / 2", before="u = m << `3 ~ n`"
        ).replace("(0, m, p", "(0, u, p"),
        "another test than of the counter": branch("`i < m ~ u < m ~ i < u ~ i == m ~ i uge m`")
            .replace("t = s;", "t = s; u = i32[y];"),
        "a test of the first value": branch("i `== ~ ult` 0"),
        "a counter that may start past its bound": branch("i < m", entry="`0 < n ~ 0 < m`"),
        "a test that leaves": loop("t = s; if i < m goto latch else `no ~ done(1)`\n` no: ~ `"
            + "`i32[x] = 0 ~ `"),
        "a test that does not settle": loop("""e = i32[x]; if s < `m ~ m ~ e` goto yes else join(s)
            yes: goto join(9)
            join(u): z = u + 1""")
            .replace("loop(j, t,", "loop(j, `u ~ z ~ u`,").replace("done(t)", "done(u)"),
        "a test of floats that settles": """goto loop(0, `0 ~ 0.0`)
            loop(i, s): if s < m goto yes else join(s)
            yes: goto join(m)
            join(t): j = i + 1; if j < n goto loop(j, t) else done
            done: return t""",
        "a load that stores may overwrite": loop("""e = i32[`q ~ q ~ q ~ y`]; t = s
            w: i64 = sext i; o = w * `4 ~ 8 ~ 4 ~ 4`; z = p + o
            `i32[z] = e ~ i32[z] = e ~ i64[z] = far ~ i32[z] = e`"""),
        "a load in a loop that may start past its bound": loop(
            "e = i32[q]; t = s; i32[x] = e", entry="`0 < n ~ 0 < m`"
        ),
    },
    "unroll-and-jam": {
        "cells that overlap": jam("i32[x] = c; t = s", after="", test="k2 < 20").replace(
            "top + 4", "top + `4 ~ 2`"
        ),
        "lanes with gaps": Contrast(jam().replace("top + 4", "top + `4 ~ 8`"), NO_VECTORS),
        "an input that cannot be had early": jam(
            "e = i32[x]; u = e * d; t = s + u",
            before="g = `i32[side] ~ i32[side + far] ~ i32[v + 3]`; d = g + 1",
            after="i32[@a] = t",
        ),
        "a start that cannot be had early": jam(
            "e = i32[x]; u = s * 3; t = u + e", before="d = `n + m ~ n / m`"
        ).replace("inner(0, 1,", "inner(0, d,"),
        "a counter that starts elsewhere": jam(start="`0 ~ c`"),
        "a bound that may come nearer": jam(
            before="d = `c ~ c * 2 ~ i32[side]`", test="k2 < d", after="i32[@a] = t"
        ),
        "a triangle with another test": jam(test="k2 `< ~ ult ~ !=` c"),
        "a tagged sum": jam().replace("inner(k, s,", "inner(k, s: `i32 ~ value`,"),
        "a guarded load from the frame": jam("""e = i32[x]; if e == 7 goto rare else on(e)
            rare: g = i32[`@a ~ &own`]; goto on(g)
            on(u): t = s + u"""),
        "an address that may be unset": jam(
            after="i32[side] = t; if t == 7 goto rare else next\nrare: z = top + w; i32[z] = 0"
        ).replace("if 0 < n", f"{UNSET}; w: i64 = sext subscript u; if 0 < n"),
        "another exit": jam(after="i32[side] = t; ` ~ if t == 7 goto done else next`"),
        "an effect": jam(after="` ~ volatile` i32[side] = t"),
        "a guard of the inner loop": jam(before="""e2 = i32[side]; u = c * 2
            if `c < m ~ real < 1.5:f32 ~ c == m ~ (c & m) == 0 ~ u != m
            ~ u < m ~ e2 < m` goto enter else next"""),
        "two ways to the inner loop": jam(before="""if c < m goto enter else other
            other: `goto next ~ if c == 99 goto enter else next`"""),
        "two ways into the inner loop": jam().replace(
            "goto inner(0, 1, top, side)",
            "` ~ if c < m goto inner(0, 2, top, side) else` goto inner(0, 1, top, side)",
        ),
        "lanes that are no vector": Contrast(
            jam("e = i32[x]; u = `e << 3 ~ e << m`; t = s + u"), NO_VECTORS
        ),
        "wide lanes": Contrast(
            jam("e = i32[x]; t = s + e; `z = e ~ i64[y] = far`", after="i32[@a] = t"),
            NO_VECTORS,
        ),
    },
    "interchange": {
        "work between the loops": swap(after="`z = n + c ~ i32[@a] = c ~ z = 7 / c`"),
        "a branch between the loops": swap(
            before="if `0 < m ~ c < m ~ m > c` goto enter else next"
        ),
        "a branch that is no guard": swap(after="` ~ if m == 3 goto on else next; on:` z = c"),
        "an access with no stride": swap("i32[x] = c; z = i32[`y ~ y + far`]"),
        "a second inner loop": swap(after="` ~ goto spin; spin: if m == 3 goto spin else next`"),
        "a value that is carried": nest("i32[x] = c; t = `s + 1 ~ s * 3`"),
        "an inner count that varies": swap(test="k2 < `m ~ c`"),
        "an inner loop with another exit": swap("i32[x] = c; ` ~ if k == 3 goto after else latch`"),
    },
})  # fmt: skip
