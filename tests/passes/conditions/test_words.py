"""What holds back the passes that regroup values: into vectors, registers, cells or tables."""

from tests.passes.conditions.contrasts import Contrast, contrasts

F = "function f(p: i64, q: i64, n: i32, m: i32, k: f64, real: f32) {exported}:"


NO_VECTOR_SUBTRACTION = r"\A(?![\s\S]*f64x2\[p\][\s\S]*x2 = \S+ - )"


def packable(second="y - k", load="f64[p + 8]", between="h = n", store="f64[p + 8]", first="f64"):
    return Contrast(f"""{F} x = {first}[p]; y = {load}; u = x - k; v = {second}; {between}
        w = u * u; z = v * v; w2 = w * u; z2 = z * v; w3 = w2 * u; z3 = z2 * v
        w4 = w3 * u; z4 = z3 * v; f64[p] = w4; {store} = z4""", NO_VECTOR_SUBTRACTION)  # fmt: skip


def machine(zero="goto turn(1)", one="goto turn(0)", other="return"):
    return f"""{F} goto turn(n)
        turn(s): call @next(); if s == 0 goto zero else more
        more: if s == 1 goto one else other
        zero: call @a(); {zero}
        one: call @b(); {one}
        other: {other}"""


def local(use, unit=""):
    return Contrast(f"""{unit}\n{F} storage s: 16 bytes {{align=8}}
        i32[&s] = n; i32[&s+4] = m; {use}; x = i32[&s]; call @g(x)""", "storage")  # fmt: skip


def table(load, pieces="at 0: i32 1, 2, 3, 4"):
    return f"constant t: 16 bytes\n{pieces}\n{F} x = {load}; call @g(x)"


def aligned_object(use):
    """A cell of what `posix_memalign` gives, which nothing else points to."""
    return Contrast(f"""{F} storage s: 16 bytes {{align=8}}
        call @posix_memalign(&s, 16:i64, 64:i64); {use}; r = i64[&s]
        i32[r] = n; i32[p] = m; seen = i32[r]; call @print(seen)""", r"print\(seen\)")  # fmt: skip


def ordering(difference="above - below", operands="n < m", test="d < 0"):
    return Contrast(f"""{F} above = n > m; below = {operands}; d = {difference}
        if {test} goto on else out\non: call @g()\nout: return""", r"if \(?d ")  # fmt: skip


def taking(scalars, size, before=0, target="x86-64"):
    """A struct after so many other parameters."""
    members = ", ".join(f"Scalar{{offset={at}, size={n}, kind={kind}}}" for at, n, kind in scalars)
    shape = f"Aggregate{{position={before}, size={size}, align=1, scalars=[{members}]}}"
    params = "".join(f"n{number}: i32, " for number in range(before))
    return f"unit {{target={target}}}\nfunction f({params}p: i64) {{aggregates=[{shape}]}}: return"


def returning_a_float(target):
    scalar = "Scalar{offset=0, size=4, kind=float}"
    shape = f"Aggregate{{position=0, size=4, align=4, scalars=[{scalar}], is_result}}"
    return f"""unit {{target={target}}}
        function f(room: `i64 ~ i32`) {{aggregates=[{shape}]}}: f32[room] = 1.0:f32; return"""


test_contrast = contrasts({
    "unpack-structs": {
        "a result in a register of another name": returning_a_float("`aarch64 ~ armv7`"),
        "a struct on the stack": taking([(0, 8, "integer")], "`8 ~ 24`"),
        "a member that is narrower than its register": taking(
            [(0, "`8 ~ 1`", "integer"), (8, 8, "float")], 16, target="riscv64"
        ),
        "a member that is not aligned": taking(
            [(0, 4, "float"), ("`8 ~ 4`", 8, "float")], "`16 ~ 12`", target="riscv64"
        ),
    },
    "loop-tail-recursion": {
        "work on the way to the return": f"""{F} call @f(p, q, m, n, k, real); goto out
            out: ` ~ call @g();` return""",
    },
    "pair-divisions": {
        "a quotient on another path": f"""{F} if p == 0 goto one else two
            one: x = n / m; call @g(x); ` ~ return`
            `more ~ two`: y = n % m; call @g(y)\n`two: return ~ `""",
    },
    "thread-jumps": {
        "a load that is made again": f"""{F} x = i32[p]; if x == 0 goto test else other
            other: call @g()
            test: `z = n ~ i32[q] = 1 ~ call @g()`; y = i32[p]; if y == 0 goto yes else no
            yes: call @h()\nno: return""",
    },
    "eliminate-dead-bits": {
        f"a count out of range for {op}": Contrast(
            f"{F} x = n & 65535; y = x {op} `1 ~ -1`; u8[p] = y", "& 65535"
        )
        for op in ("<<", ">>", "shr")
    },
    "pack-statements": {
        "unlike operations": packable("`y - k ~ y * k ~ k - y`"),
        "loads that are not side by side": packable(load="f64[`p + 8 ~ p + 16 ~ q + 8`]"),
        "a volatile load": packable(first="`f64 ~ volatile f64`"),
        "a volatile store": packable(store="`f64 ~ volatile f64`[p + 8]"),
        "something in the way": packable(between="`h = n ~ i32[q] = n ~ call @g()`"),
    },
    "thread-states": {
        "a state that is not known": machine(one="goto turn(`0 ~ m`)"),
        "a state that is computed": machine(one="t = `0 ~ m + 1`; goto turn(t)"),
    },
    "split-storage": {
        "a volatile access": local("y = `i32 ~ volatile i32`[&s+4]"),
        "an index": local("y = i32[&s` ~ + q`]"),
        "an address that escapes": local("call @h(`p ~ &s`)"),
        "an address that is stored": local("i64[&s+8] = `p ~ &s`"),
        "a clearing whose result is used": local("` ~ r: i64 =` call @memset(&s, 0, 16:i64)"),
        "a clearing of another type": local("call @memset(&s, `0 ~ 0:i64`, 16:i64)"),
        "a negative size": local("call @memset(&s, 0, `16 ~ -16`:i64)"),
        "loads that overlap too far": Contrast(f"""{F} storage s: 16 bytes
            x = i64[&s]; y = i64[&s+`8 ~ 4`]; call @g(x, y)""", "storage"),
        "a vector": local("y = `i32 ~ i32x4`[&s]"),
        "a copy that may be misaligned": local(
            "call @memcpy(p, &s, 8:i64)", "unit {target=`x86-64 ~ riscv64`}"
        ),
    },
    "read-constant-data": {
        "a load of another kind": table("`i32[@t] ~ f32[@t] ~ i16[@t] ~ i32x4[@t] ~ i32[@t+2]`"),
        "a load outside": table("i32[@t`+12 ~ +16 ~ -4`]"),
        "characters": table("`i32[@t+4] ~ i32[@t+2] ~ f32[@t+4]`", "at 4: 'abcdef'"),
        "constants that differ at a join": Contrast(table("i32[@t]") + """
            if n == 0 goto on(1) else on(`1 ~ 2`)\non(y): call @h(y)""", r"h\(y\)"),
        "a length of another type": f"""constant text: 3 bytes; at 0: 'ab'
            {F} x: `i64 ~ i32` = call @strlen(@text); call @g(x)""",
    },
    "eliminate-loads": {
        "another pointer in its place": aligned_object(
            "`z = n ~ i64[&s] = q ~ i32[&s] = 0 ~ call @h(&s) ~ z = volatile i64[&s]`"
        ),
    },
    "fuse-comparisons": {
        "no ordering": ordering(difference="above `- ~ +` below"),
        "an ordering of others": ordering(operands="n < `m ~ 7`"),
        "another test of an ordering": ordering(test="d `< 0 ~ < 1 ~ ult 0`"),
        "an ordering of floats": Contrast(f"""{F} above = `n > m ~ k > 0.0`
            below = `n < m ~ k < 0.0`
            d = above - below; if d <= 0 goto on else out\non: call @g()\nout: return""", "if d "),
        "a bit of what is no truth": Contrast(f"""{F} d = n `< ~ + ~ <` m
            if (d & `1 ~ 1 ~ 2`) == 0 goto on else out\non: call @g()\nout: return""", r"\(d &"),
    },
    "simplify-algebra": {
        "a reciprocal that is not exact": f"{F} x = k / `4.0 ~ 3.0 ~ 5e-324`; call @g(x)",
        "bits of another conversion": Contrast(f"""{F} x: f32 = `bits ~ itof` n
            y: i32 = bits x; call @g(y)""", r"g\(y\)"),
        "a double that is no single": Contrast(f"""{F} x: f64 = `fconv real ~ itof n ~ fconv real`
            y = x < `0.5 ~ 0.5 ~ 0.1`; call @g(y)""", "x < "),
    },
    "apply-ranges": {
        "a number that may be negative": Contrast(f"""{F} y = n ^ 1
            if y `ult ~ <` 8 goto on else out
            on: z = y | 32; call @g(z)\nout: return""", r"\| 32"),
        "an address with an offset": Contrast(f"""{F} if `@g ~ @g+4` == 0 goto on else out
            on: call @h()\nout: return""", "@h"),
        "bits that may be set": Contrast(f"""{F} x = n `& 15 ~ & 255 ~ | -16`; y = x ^ 1
            z = y | 32; call @g(z)""", r"\| 32"),
    },
    "expand-library-calls": {
        "a comparison of no bytes": f"""{F} x = call @strncmp(p, q, `4:i64 ~ 0:i64 ~ p`)
            y = x == 0; call @g(y)""",
    },
})  # fmt: skip
