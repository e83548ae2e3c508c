"""What holds back the passes that work on memory, and the analysis of aliases behind them."""

from tests.passes.conditions.contrasts import Contrast, contrasts, in_loop, rarely

DATA = "data a: 64 bytes\ndata b: 64 bytes\ndata c: 64 bytes"
F = "function f(p: i64, q: i64, k: i64, n, m, real: f64, v: value) {exported}:"
ALONE = "unit {single_threaded}"
CALLEES = """
    function pure(d) -> i32: return d
    function reader(d) -> i32: x = i32[@a]; return x
    function writer(d) -> i32: i32[@a] = d; return d
    function actor(d) -> i32: x = volatile i32[@c]; return x
    function checker(d) -> i32: guard d < 9 else oops; return d
    function adder(d) -> i32: x = d + 1 else oops; return x
    function spinner(d) -> i32: goto spin; spin: if d == 0 goto spin else out; out: return d
    function ping(d) -> i32: x = call @pong(d); return x
    function pong(d) -> i32: x = call @ping(d); return x
    function again(d) -> i32: x = call @again(d); return x"""
LOUD = "@actor ~ @checker ~ @adder ~ @spinner ~ @ping ~ @again"


def program(body, unit="", others=""):
    return f"{unit}\n{DATA}\n{others}\n{F}\n{body}"


def reload(between, cell="i32[@a]", before="", **parts):
    """A load after a store, which must stay if the cell may have been overwritten between them."""
    body = f"{before}\n{cell} = n; {between}\nseen = {cell}; call @print(seen)"
    return Contrast(program(body, **parts), r"print\(seen\)")


def in_main(between, others=""):
    body = f"x = call @get(); i32[@a] = x; {between}; seen = i32[@a]; call @print(seen)"
    return Contrast(f"{DATA}\n{others}\nfunction main() {{exported}}: {body}", r"print\(seen\)")


def narrow(between, before=""):
    """On a machine whose addresses are as wide as a value."""
    contrast = reload(between, before=before, unit="unit {target=x86-32}")
    return contrast._replace(text=contrast.text.replace("i64", "i32"))


def leaked(between, before="call @keep(@a, @b, @c)"):
    return reload(between, before=before)


def looping(body, before="", **parts):
    return program(in_loop(body, before), **parts)


def table(filling, size=8):
    return f"storage t: {size} bytes\n{filling}\nx = i32[&t + i * 4]; return x"


def constant(load, piece="i32 1, 2", before=""):
    return f"data d: 16 bytes\nat 4: {piece}\n{before}\nx = {load}; call @print(x)"


BUMP = "x = i32[p]; y = x + 1; i32[p] = y"

test_contrast = contrasts({
    "eliminate-loads": {
        "an index that may reach the cell": program("""x = i32[p + 64]; w: i64 = sext subscript n
            small = `w & 63 ~ w & 64 ~ w | 63 ~ w & -64`; z = p + small; i8[z] = 1
            y = i32[p + 64]; call @use(x, y)"""),
        "an index that may reach the cell from below": program("""x = i32[p]; low = n & 7
            w: i64 = sext subscript low; z = p + w; i16[z + `-9 ~ -8 ~ 3`] = 1
            y = i32[p]; call @use(x, y)"""),
        "an address that becomes a value": narrow("z: `i32 ~ value` = @a + 1; i32[p] = 0"),
        "a value that becomes an address": narrow(
            "z: `i32 ~ value` = 8; r: i32 = @b + z; i32[r] = 0", "call @keep(@a)"
        ),
        "bytes in common": reload("`i32[p + 4] ~ i8[p + 3] ~ i32[p - 3] ~ i32[q]` = m", "i32[p]"),
        "a subscript that may wrap": reload(
            "j = n + `1 ~ 1 ~ 1 ~ 2000000000`; y: i64 = `sext subscript ~ sext ~ zext subscript ~"
            " sext subscript` j; i32[p + y * 4] = m",
            "i32[p + w * 4]",
            "w: i64 = `sext subscript ~ sext ~ zext subscript ~ sext subscript` n",
        ),
        "arithmetic at a subscript's width": reload(
            "j = `n + 0 ~ n - 0 ~ n * 1 ~ n << 0`; y: i64 = sext subscript j; i32[p + y + 4] = m",
            "i32[p + w]",
            "w: i64 = sext subscript n",
        ),
        "a shift that is too long": reload("j = k << `3 ~ 64`; i32[p + j + 4] = m", "i32[p]"),
        "a tagged sum": reload(
            "j: `i32 ~ value` = n + 4; i32[p + j] = m", "i32[p + n]"
        ),
        "an object that has escaped": reload("i32[p] = m", before="""`z = n ~ call @keep(@a)
            ~ i64[q] = @a ~ z = @a * 3 ~ z = (@a & k) == 0 ~ r = @a + k; z = i32[q + r * 2]
            ~ call @setjmp(q) ~ z: i32 = trunc @a`"""),
        "an object that is named elsewhere": reload("i32[p] = m", "i32[@d]", others="""
            data d: 4 bytes ` ~ {exported} ~ `
            data e: 8 bytes; at 0: i64 `@b ~ @b ~ @d`"""),
        "an address that is returned": reload(
            "i32[p] = m", others="function g() -> i64 {exported}: return `@b ~ @a`"
        ),
        "an address that is loaded": leaked("r = `8:i64 ~ i64[q]`; s = @b + r; i32[s] = m"),
        "a loaded address beside a private one": leaked(
            "r = `8:i64 ~ i64[q]`; s = @b + r; i32[s] = m", "call @keep(@a)"
        ),
        "a distance in disguise": leaked("r = `8:i64 ~ q * 3`; s = @b + r; i32[s] = m"),
        "a distance that is scaled": leaked("r = @c + 8; i32[@b + r * `1 ~ 2`] = m"),
        "a distance that is widened": leaked(
            "r: i64 = sext `subscript ~ ` n; s = @b + r; i32[s] = m"
        ),
        "a pointer that is taken away": leaked(
            "r = @b - `8 ~ @c`; i32[r] = m", "call @keep(@a)"
        ),
        "a sum of numbers": leaked("r = q * 3; s = r + `@b ~ 8`; i32[s] = m", "call @keep(@a)"),
        "a parameter": reload(
            "call @g(`@b ~ @a`)", others="function g(r: i64): i32[r] = 1"
        ),
        "a parameter, in its function": Contrast(f"""{DATA}
            function g(r: i64, n): i32[@a] = n; i32[r] = 1; seen = i32[@a]; call @print(seen)
            {F} call @g(`@b ~ @a`, n)""", r"print\(seen\)"),
        "parameters that go round": reload("call @g(@b, `@b ~ @a`)", others="""
            function g(r: i64, s: i64): i32[r] = 1; call @g(s, r)"""),
        "a call that does not fit": reload(
            "call @g(`n ~ real`)", before="call @keep(@a)", others="function g(d): return"
        ),
        "our own function with a library's name": reload(
            "call @memset(@b, 0)",
            before="call @keep(@a)",
            others="` ~ function memset(r: i64): i32[@a] = 0`",
        ),
        "a weak function with a library's name": reload(
            "call @memset(@b, 0)",
            before="call @keep(@a)",
            unit="unit {weak=[Weak{name=`other ~ memset`}]}",
        ),
        "another file's function with a library's name": in_main(
            "y: `f64 ~ f64 ~ f64 ~ i32` = call @log(`2.0:f64 ~ @b ~ 2.0:f32 ~ 2.0:f64`)",
            "function g() {exported}: i32[@a] = 1",
        ),
        "another language's library": reload(
            "call @getarray(@b)", before="call @keep(@a)", unit="unit {runtime=`sysy ~ c`}"
        ),
        "a call back": in_main("call @unseen()", "function g() ` ~ {exported}`: i32[@a] = 1"),
        "a call of main": in_main("call @unseen(` ~ @main`)"),
        "a loop that overwrites": looping("x = i32[p]; call @pure(x); `z = n ~ i32[q] = i`",
            "i32[p] = n", others=CALLEES),
        "a cycle with two ways in": """
            i32[p] = n; if n == 0 goto one else `one ~ two`
            one: x = i32[p]; if x == 0 goto two else done
            two: `z = n ~ i32[q] = 0`; goto one
            done: return""",
        "a path that knows nothing": """
            if n == 0 goto one else two
            one: i32[p] = 1; goto join
            two: `i32[p] = 2 ~ z = n`
            join: x = i32[p]; return x""",
        "two ways into a loop": """
            if n == 0 goto one else two
            one: i32[p] = 1; goto loop
            two: i32[p] = `1 ~ 2`
            loop: x = i32[p]; if x < n goto loop else done
            done: return""",
        "a pure call on each path": program("""
            if n == 0 goto one else two
            one: x = `i32[p] ~ call @pure(n)`; goto join
            two: y = `i32[p] ~ call @pure(n)`
            join: z = `i32[p] ~ call @pure(n)`; i32[q] = z""", others=CALLEES),
        "a volatile load": "x = ` ~ volatile` i32[p]; y = ` ~ volatile` i32[p]; call @g(x, y)",
        "a volatile store": "` ~ volatile` i32[p] = n; y = i32[p]; return y",
        "a narrow store": "i8[p] = n; y = `u8 ~ i16 ~ i32`[p]; return y",
        "a store of what is there": "x = i32[p]; `i32[p] = x ~ i32[p] = n ~ volatile i32[p] = x`",
        "a store of another zero": "f64[p] = 0.0; f64[p] = `0.0 ~ -0.0`",
        "a call that is not pure": program(
            "x = call `@pure ~ @writer ~ @actor`(n); y = call `@pure ~ @writer ~ @actor`(n)",
            others=CALLEES,
        ),
        "a store between pure calls": program(
            "x = call @reader(n); i32[`@b ~ @a`] = m; y = call @reader(n)", others=CALLEES
        ),
        "the same value, somewhere near": reload(
            "`i32 ~ i32 ~ i8 ~ i32`[q] = `n ~ m ~ n`", "i32[p]",
            unit="unit {`typed_cells ~ typed_cells ~ typed_cells ~ single_threaded`}",
        ),
    },
    "eliminate-stores": {
        "a volatile store": "` ~ volatile` i32[p] = 1; i32[p] = 2",
        "a read in between": """
            i32[p] = 1; x = `i32[p + 4] ~ i8[p + 3] ~ call @g()`; i32[p] = 2; return x""",
        "a load elsewhere": program("i32[@a] = 1", others="function g(): x = i32[`@b ~ @a`]"),
        "a call that is seen": Contrast(
            program(f"call `@pure ~ @writer ~ {LOUD}`(n)", others=CALLEES),
            r"start:\s+call @\w+\(n\)",
        ),
        "a result in use": program("x = call @g(); i32[p] = `n ~ x`",
            others="function g() -> i32: return 1"),
    },
    "hoist-invariants": {
        "a guarded load after setjmp": "unit {typed_cells}\ndata a: 64 bytes\n"
        + in_loop(rarely("x = i32[`@a ~ p`]"), "call @setjmp()"),
        "an operand that varies": looping("x = `n ~ i` * 3"),
        "arithmetic that may fault or be unset": looping(
            rarely("x: i32 = `n << 3 ~ n << m ~ n << 32 ~ ftoi real ~ n / m`")
        ),
        "something seen before": looping(
            f"""`call @pure(i) ~ call {LOUD.replace(" ~ ", "(i) ~ call ")}(i)
                ~ guard i < m else oops ~ z = volatile i32[p]`; y = i + 1; x = n / m""",
            others=CALLEES,
        ),
        "a load that may change": looping(
            "x = `i32[@a] ~ volatile i32[@a] ~ i32[@b]`; i32[@b] = i"
        ),
        "a call that may differ": looping(
            "x = call `@pure ~ @reader ~ @actor`(n); i32[@a] = i", others=CALLEES
        ),
        "a check that may not be reached": looping(
            "` ~ if i == 77 goto rare else latch; rare:` guard n < m else oops"
        ),
        "a store": looping("`guard n < m else oops ~ i32[p] = n`"),
        "a tagged sum": looping("w: value = v + 2", "call @collect() ` ~ {collects}`"),
        "a guarded load": looping(rarely("""x = `i32[@a] ~ i32[p] ~ i32[@a + k * 4] ~ i32[@a + 1]
            ~ i32[r] ~ i32[&own] ~ i32[@tiny]`"""), """storage own: 4 bytes
            r = @a if n == 0 else @b""", others="data tiny: 2 bytes"),
        "a guarded load outside its object": Contrast(
            looping(rarely("x = i32[@a `+ 60 ~ + 64 ~ - 4`]")), " if .* else @a"
        ),
        "a guarded load from some object": Contrast(
            looping(rarely("x = i32[`@a ~ r`]"), "w: i64 = sext n; s = w * 4; r = @a + s"),
            " if .* else @a",
        ),
        "a guarded load from a known object or not": looping(
            rarely("x = i32[r]"), "r = @a if n == 0 else `@a ~ p`", unit="unit {typed_cells}"
        ),
    },
    "hoist-stores": {
        "a value that varies": looping("i32[p] = `n ~ i`"),
        "a value that varies, beside a steady one": Contrast(
            looping("i32[@b] = n; i32[@a] = `n ~ i`"), r"loop\(i: i32\):\s+i32\[@a"
        ),
        "a store that may not be reached": looping(
            "` ~ if i == 77 goto rare else latch; rare:` i32[p] = n"
        ),
        "what comes before": looping("`x = n ~ x = i32[p] ~ guard i < m else oops`; i32[p] = n"),
        "a call that writes": looping("i32[@a] = n; call `@pure ~ @writer`(i)", others=CALLEES),
    },
    "promote-memory": {
        "a call that looks": looping(
            "i32[@a] = i; call `@pure ~ @reader ~ @writer`(i)", others=CALLEES
        ),
        "another access": looping(f"""{BUMP}
            z = `i32[p + 4] ~ i32[q] ~ i8[p + 1] ~ f32[p] ~ volatile i32[p]`"""),
        "an unusual cell": looping(
            "x = AT; AT = x".replace("AT", "`i8[p] ~ volatile i32[p] ~ i32x4[p] ~ i32[v + 3]`")
        ),
        "a cell that moves": Contrast(
            looping("i32[@b] = i; w: i64 = sext subscript `n ~ i`; i32[@a` ~ + w * 4`] = i"),
            r"i32\[@a.*\] = i\n",
        ),
        "a cell that may not exist": looping(
            f"` ~ if i == 77 goto rare else latch; rare: ~ guard i < m else oops;` {BUMP}"
        ),
        "a store that may not be made": Contrast(
            looping(rarely("i32[@a] = i"), unit="unit {`single_threaded ~ typed_cells`}"), "dirty"
        ),
        "a store to a constant": Contrast(
            looping(rarely("i32[@d] = i"), unit=ALONE, others="`data ~ constant` d: 4 bytes"),
            "dirty",
        ),
        "a cell that may be outside its object": Contrast(
            looping(rarely("i32[@a + `60 ~ 64`] = i"), unit=ALONE), r"if dirty\S* != 0"
        ),
    },
    "merge-stores": {
        "an unusual arm": program("""
            if n == 0 goto one else two
            one: `i32[p] = 1 ~ i32[v + 3] = 1 ~ i32[p] = 1`; goto join
            two: `i32[p] = 2 ~ i32[v + 3] = 2 ~ i32[p] = 2`
                `goto join ~ goto join ~ if m == 0 goto join else out; out: return`
            join: return"""),
    },
    "split-storage": {
        "another use": """storage t: 16 bytes; i32[&t] = n
            `x = i32[&t+4] ~ x = volatile i32[&t+4] ~ x = i32[&t+4 + i * 4]
            ~ call @g(&t) ~ call @other(&t, 0, 4:i64)
            ~ x: i64 = call @memset(&t, 0, 4:i64)`""",
        "a vector": "storage t: 16 bytes; x = `i32 ~ i32x4`[&t]; call @g(x)",
        "a cell that is not cleared": Contrast("""
            storage t: 16 bytes; i32[&t] = n; call @memset(`&t ~ &t+4`, 0, 8:i64)
            x = i32[&t]; return x""", r"= n\n\s+x"),
    },
    "lift-constant-storage": {
        "what else touches it": table("""i32[&t] = 1; `y = 0 ~ y = volatile i32[&t] ~ call @g(&t)
            ~ y = i32[&t]; i32[&t] = 2 ~ call @memset(&t, 0, 8:i64) ~ i8[&t] = 2 ~ i8[&t+1] = 2
            ~ i32[&t+8] = 2 ~ goto on; on: i32[&t] = 2`"""),
    },
    "read-constant-data": {
        "another kind of load": constant("""`i32[@d + 4] ~ volatile i32[@d + 4] ~ i32[@d + i * 4]
            ~ i32x4[@d] ~ i32[@d + 16] ~ i16[@d + 4] ~ f32[@d + 4] ~ i32[@d + 6] ~ i32[@d + 2]`"""),
        "a vector of zeros": "data d: 16 bytes\nx = `i32 ~ i32x4`[@d]; call @print(x)",
        "characters": constant("`u8[@d + 4] ~ f32[@d + 4] ~ i32[@d + 2]`", "'abcd'"),
        "a store": constant("i32[@d + 4]", before="i32[`@other ~ @d`] = 1"),
    },
})  # fmt: skip
