"""What holds back the passes that work on numbers and branches."""

from tests.passes.conditions.contrasts import Contrast, contrasts


def where(test, body, before=""):
    return f"{before}\nif {test} goto yes else no\nyes: {body}\nno: return 0"


def diamond(yes, no="w = x", before="", test="x < y"):
    return f"""{before}
        if {test} goto yes else no
        yes: {yes}; goto join(z)
        no: {no}; goto join(w)
        join(r): call @print(r)"""


def digits(term="i32[p]", digit="total % 10", carried="next"):
    return f"""goto loop(0)
        loop(carry): x = {term}; total = carry + x; digit = {digit}; next = total / 10
            i32[p] = digit; if digit != 0 goto loop({carried}) else done
        done: return next"""


def exchange(
    unit="unit {single_threaded}", data="data", between="", stores="i32[@a] = y; i32[@a + 4] = x"
):
    return f"""{unit}\n{data} a: 12 bytes
        function f() {{exported}}: x = i32[@a]; y = i32[@a + 4]; {between}
            if x > y goto swap else done
        swap: {stores}
        done: return"""


def filtering(arm="i8[place] = x", before="", test="x < 0"):
    return f"""function f(v: value, q: i64) {{exported}}:
        storage kept: 400 bytes
        {before}
        goto loop(0:i64)
        loop(k): x = volatile i32[@port]; real = volatile f64[@port]; wide = i32x4[q]
            if {test} goto keep else next(k)
        keep:
            place = &kept + k; {arm}; more = k + 1; goto next(more)
        next(count): if x != 0 goto loop(count) else done
        done: call @use(&kept)"""


def interpreter():
    """Its last operation tests x, and may add to `acc` or to `pc`."""
    tests = "".join(f"t{k}: if op == {k} goto c{k} else t{k + 1}\n" for k in range(8))
    cases = "".join(f"c{k}: call @op{k}(acc); goto loop(next, acc)\n" for k in range(7))
    return f"""goto loop(0:i64, 0:i64)
        loop(pc: i64, acc: i64): op = i32[p + pc * 4]; next = pc + 1; goto t0
        {tests}{cases}t8: return
        c7: x = i32[q]; if x == 0 goto leap else join(next, acc)
        leap: far = `acc ~ pc` + 5; goto join(`next, far ~ far, acc`)
        join(to: i64, total: i64): goto loop(to, total)"""


def bounded(x, y, expression, test):
    """The test on an expression's result, where x and y lie in these intervals."""
    limits = [f"x >= {x[0]}", f"x <= {x[1]}", f"y >= {y[0]}", f"y <= {y[1]}"]
    tests = [f"if {each} goto l{i} else no\nl{i}:" for i, each in enumerate(limits)]
    text = f"{' '.join(tests)} z = {expression}; guard {test} else oops; return 1\nno: return 0"
    return Contrast(text, "guard")


def chosen(kind, y, relation, test):
    """The test on x, where x stands in that relation to y."""
    text = f"x = {kind}[p]; {y}; z = x if x {relation} y else 1; guard {test} else oops"
    return Contrast(text, "guard")


test_contrast = contrasts({
    "apply-ranges": {
        "a test of floats": where("x < `1 ~ 1.0`", "guard x < `1 ~ 1.0` else oops; return 1"),
        "a failed test of floats": Contrast("""
            if x < `1 ~ 1.0` goto no else yes
            yes: if x >= `1 ~ 1.0` goto one else no
            one: return 1
            no: return 0""", ">="),
        "a block with two ways in": """
            if x < 5 goto yes else no
            no: `return ~ goto yes`
            yes: guard x < 9 else oops""",
        "a fact on another path": """
            if x < 5 goto yes else no
            yes: `guard x < 9 else oops; return ~ return`
            no: ` ~ guard x < 9 else oops`""",
        "a fact about another bound": where("x < y", "guard x < `y ~ z` else oops; return 1"),
        "a fact about another variable": Contrast(
            "z = x if `x ~ y` ult 5 else 0; guard z < 9 else oops", "guard"
        ),
        "a sum that may wrap": where("x > 0", "y = x `- ~ +` 1; guard y >= 0 else oops; return 1"),
        "a negative number, widened": Contrast(
            "x = `u8 ~ i8`[p]; y: i64 = zext x; guard y < 999 else oops", "guard"
        ),
        "a callee's unknown result": Contrast("""
            function h() -> i32 {convention=tail}: return 77
            function g(n) -> i32 {convention=tail}:
                if n == 0 goto one else other
                one: return 1
                other: `return 2 ~ tail call @h() ~ return ~ return 2`
            function f() {exported}: x = call @g(`1 ~ 1 ~ 1 ~ 1.5`); guard x < 9 else oops""",
            "guard",
        ),
        "a result with two values": "x = u8[p]; y = x >> `8 ~ 7`; return y",
        "a divisor that is no power": "x = u8[p]; y = x / `4 ~ 5 ~ -4 ~ 200`; return y",
        "a dividend that may be negative": "x = `u8 ~ i8`[p]; y = x / 4; return y",
        "a remainder of several steps": "x = u8[p]; y = x % `200 ~ 100`; return y",
        "a multiple of a smaller power": where("(x & `3 ~ 1`) == 0", "y = x / 4; return y"),
        "a mask that matters": "x = `u8 ~ u8 ~ i8`[p]; y = x & `255 ~ 127 ~ 127`; return y",
        "a check that may fail": "x = `u8 ~ i32`[p]; y = x + 1 else oops; return y",
        "an extension that matters": "x = `i8 ~ u8`[p]; y = sext8 x; return y",
        "a term that may wrap": Contrast(
            where("x ult 300", "r = x % 200; return r", "y = `u16 ~ i32`[p]; x = y + `5 ~ 5 ~ -5`"),
            r"x >= 200",
        ),
        "a signed quotient": bounded((0, 9), ("`1 ~ -1`", 3), "x / y", "z >= 0"),
        "an unsigned quotient": bounded(("`0 ~ -8`", 9), (2, 3), "x udiv y", "z < 99"),
        "an unsigned remainder": bounded((-9, 9), ("`1 ~ -1`", 3), "x urem y", "z ult 9"),
        "a conjunction": bounded(("`0 ~ -1`", 9), (-9, 3), "x & y", "z >= 0"),
        "a conjunction's bound": bounded((0, 9), ("`0 ~ -1`", 3), "x & y", "z <= 3"),
        "a disjunction": bounded(("`0 ~ -1 ~ 0`", 9), ("`0 ~ 0 ~ -1`", 3), "x | y", "z >= 0"),
        "a logical shift": bounded(("`0 ~ -8`", 9), (1, 2), "x shr y", "z < 99"),
        "a shift by nothing": bounded((-8, 9), ("`1 ~ 0`", 2), "x shr y", "z >= 0"),
        "an inequality": chosen("u8", "y = m & `0 ~ 1`", "!=", "z > 0"),
        "an unsigned bound": chosen("i8", "y = `u8 ~ i8`[q]", "ult", "z >= 0"),
        "an unsigned floor": chosen("`u8 ~ i8`", "y = u8[q]", "ugt", "z > 0"),
    },
    "thread-jumps": {
        "a cell that is loaded again": """
            if n == 0 goto test(q) else first
            first: x = `i32[p] ~ i32[p] ~ i32[p] ~ i8[p] ~ volatile i32[p]`
                `z = n ~ i32[q] = n ~ z = n`; if x < n goto test(p) else no
            test(r): `w = n ~ w = n ~ call @log() ~ w = n`
                y = `i32[r] ~ i32[r] ~ i32[r] ~ i32[r] ~ volatile i32[r]`
                if y < n goto yes else no
            yes: return 1
            no: return 2""",
        "a failed test of floats": """
            if n == 0 goto test else first
            first: if x < `1 ~ 1.0` goto no else test
            test: if x >= `1 ~ 1.0` goto yes else no
            yes: return 1
            no: return 2""",
        "a fact about something else": """
            if x < y goto test else other
            other: call @log(); if n == 0 goto test else no
            test: if `x < y ~ w < y ~ x < w` goto yes else no
            yes: return 1
            no: return 2""",
    },
    "propagate-constants": {
        "two constants": """
            if n == 0 goto join(0.0) else join(`0.0 ~ 1.0 ~ -0.0`)
            join(x: f64): return x""",
        "arithmetic on an address": "x = @a `+ 8 ~ * 8 ~ + 4000000000`; return x",
        "a result that machines differ on": "x = `1.0 ~ 0.0` / `1.0 ~ 0.0`; return x",
        "a shift that is too long": "x = 1 << `3 ~ 32`; return x",
        "a vector": "x: `f64 = itof ~ i32x4 = splat` 1; call @print(x)",
    },
    "propagate-copies": {
        "two sources": "if n == 0 goto join(x) else join(`x ~ y`)\njoin(z): return z",
        "a copy that the collector must see": Contrast(
            "function f(n) -> value: v: `i32 ~ value` = n; w: `i32 ~ value` = v; return w", "v: "
        ),
    },
    "simplify-algebra": {
        "the lesser of floats": """
            x = `i32x4 ~ f32x4`[p]; y = `i32x4 ~ f32x4`[q]; z = x if x < y else y; call @g(z)""",
        "a reciprocal": "y = x `/ 4.0 ~ / 3.0 ~ + 4.0 ~ / 5e-324`; return y",
        "floats": "y = x - x; z = y + `1 ~ 1.0`; return z",
        "a constant on the left": "y = 7 `+ ~ -` x; return y",
        "the opposite of a test of floats": "y = 0 if x < `1 ~ 1.0` else 1; return y",
        "a term that may be -0": """function f(x: f64, y: f64):
            z = x * `x ~ y`; s = 0.0 + z; call @g(s)""",
        "a vector of ones": "z: i32x4 = splat `0 ~ 1`; x = i32x4[p]; s = z + x; call @g(s)",
        "a choice between zeros": "y = 0.0 if x < 1 else `0.0 ~ -0.0`; return y",
    },
    "simplify-cfg": {
        "a block that does something": """
            if n == 0 goto way(n) else other
            way(x): `goto join(x) ~ call @g(); goto join(x)`
            other: call @h(); goto join(1)
            join(y): return y""",
    },
    "number-values": {
        "operands in another order": "a = x `+ ~ -` y; b = y `+ ~ -` x; call @print(a, b)",
        "a load": "a = `neg x ~ i32[p]`; i32[p] = 1; b = `neg x ~ i32[p]`; call @print(a, b)",
        "another path": """
            `a = x + y ~ a = x`; if x < 0 goto yes else no
            yes: ` ~ b = x + y;` return
            no: c = x + y; return c""",
        "a pointer into a tuple": """
            function f(v: `i32 ~ value`):
                p: i64 = zext v; i32[p] = 1; call @collect() {collects}
                q: i64 = zext v; i32[q] = 2""",
    },
    "eliminate-dead-code": {
        "a statement with an effect": """
            x = `i32[p] ~ volatile i32[p] ~ n + 1 else oops ~ allocate 8 bytes, tag 1`""",
    },
    "fuse-comparisons": {
        "a truth value and a number": where("less == `1 ~ 2`", "return 1", "less = x < y"),
        "a selection": where("z == 3", "return 1", "z = `3 ~ 3 ~ 5` if x < y else `4 ~ 3 ~ 4`"),
        "bits, or a difference": where("z == `0 ~ 1`", "return 1", "z = x & y"),
        "a difference": where("z == `0 ~ 1`", "return 1", "z = x - y"),
        "the opposite of a test of floats": "less = x < `1 ~ 1.0`; guard less == 0 else oops",
    },
    "multiply-by-shifting": {"another factor": "y = x * `8 ~ 6`; return y"},
    "guess-remainders": {
        "another operator": "z = x + y; r = z `% ~ /` 65521; return r",
        "a difference that may be negative": "t = x + `m ~ n`; z = t - y; r = z % m; return r",
        "a vector": "x = `i32 ~ i32x4`[p]; z = x + x; r = z % x; call @print(r)",
        "a sum that may be unset": "s = 1 << `3 ~ k`; z = s + y; r = z % 65521; return r",
        "a quotient that is no carry": digits(carried="`next ~ x ~ digit`"),
        "a digit in another base": digits(digit="total % `10 ~ 7`"),
        "a carry from what may be unset": digits(term="y << `3 ~ k`"),
    },
    "reassociate": {
        "a sum that points into a tuple": Contrast("""
            function f(v: value): call @collect() ` ~ {collects}`
                p: i64 = zext v; a = p + 2; b = a + 4; i32[b] = 0""", r"a \+ 4"),
        "floats": "function f(x: `i32 ~ f64`, y: `i32 ~ f64`): a = x + y; b = a - x; call @g(b)",
        "another operator": "a = x `& ~ |` 3; b = a & 5; return b",
        "a term with another use": Contrast("a = x + 1; b = a + 2; call @g(b` ~ , a`)", r"a\b"),
        "a leaf that is repeated": "a = x ^ 3; b = a ^ `y ~ x`; c = b ^ 5; return c",
        "a pointer into a tuple": """
            function f(v: `i32 ~ value`) -> i32: call @collect() {collects}
                a = v + 2; b: `i32 ~ value` = a + 4; return b""",
        "an address in a tuple": """
            function f(v: `i64 ~ value`, i: i64) -> i32: j = i + 4; x = i32[v + j]; return x""",
    },
    "fold-addresses": {
        **{
            f"a negative scale on {target}": Contrast(f"""unit {{target={target}}}
                j = i * `4 ~ -4`; q = p + j; x = i32[q]; return x""", r"\+ j \* 1")
            for target in ("armv7", "aarch64")
        },
        "a sum that wraps at 32 bits": """
            function f(p: i64, i: `i64 ~ i32`) -> i32: j = i + 4; x = i32[p + j]; return x""",
        "an address with an index already": "q: i64 = p + r; x = i32[q` ~ + s * 4`]; return x",
        "a scale that no machine has": """
            function f(p: i64, i: i64) -> i32: j = i `* 4 ~ * -4 ~ * 5 ~ << 64 ~ << -1`
                x = i32[p + j]; return x""",
        "an index that the collector may move": Contrast("""
            unit {target=x86-32}
            function f(v: `i32 ~ value`, i) -> i32: p: i32 = i + v; x = i32[p]; return x""",
            r"\[v \+ i",
        ),
    },
    "sink-code": {
        "a test of order, which the step could wrap": """goto loop(n)
            loop(i): next = i + -1; if i `!= ~ >` 0 goto loop(next) else done
            done: return 0""",
        "a load": where("x < 0", "i32[p] = 0; return y", "y = `x * 3 ~ i32[p]`"),
        "a use on each side": """
            y = x * 3; if x < 0 goto yes else no
            yes: return y
            no: return `0 ~ y`""",
        "a block with another way in": """
            if n == 0 goto work else last
            work: y = x * 3; if x < 0 goto use else again
            use: call @print(y); `return ~ if n < 0 goto use else last`
            again: return
            last: return""",
    },
    "convert-ifs": {
        "an arm that may fault": diamond("z = `x / 3 ~ 3 / x ~ x / 0 ~ x / -1 ~ i32[p]`"),
        "arms that part": """
            if x < y goto yes(x) else `yes ~ no`(y)
            yes(r): call @print(r); ` ~ return; no(s): call @log(s)`""",
        "a choice that steers a table": Contrast(interpreter(), "goto leap"),
        "a float, chosen by integers": diamond("z = 1.5", "w = 2.5", test="x < `1.0 ~ 1`"),
        "a choice that may be a tuple": Contrast("""
            function f(v: `i32 ~ value`, n) -> value:
                if n == 0 goto join(2) else join(v)
                join(r: value): call @g(r); return r""", r"choice\S*: value"),
        "a filter's access": filtering("""i8[place] = x; `y = x ~ volatile i32[q] = x ~ call @g()
            ~ i32[q + k * 4] = x ~ i32x4[q] = wide ~ i32[v + 3] = x`"""),
        "links that are not neighbours": Contrast(
            diamond(
                "z = i64[p + 8] flanked before",
                "w = i64[`p ~ p ~ p ~ q`] `flanked after ~ ~ flanked before ~ flanked after`",
            ),
            r"= i64\[tmp",
        ),
        "arms that do unlike things": diamond(
            "z = i32[p] ; i32[p + 8] = z", "w = i32[q]; `i32[q + 4] = w ~ i8[q] = w ~ call @g(w)`"),
        "a special case of a long calculation": diamond(
            "z = y", "u = x * y; v = u * u; w = v - x", test="x `< ~ ==` 0"),
        "a special case among few values": diamond(
            "z = y", "u = x * y; v = u * u; w = v - x", "x = k & `3 ~ 255`", "x == 0"),
        "arms that divide by other constants": diamond(
            "u = i32[p]; z = u / 3", "v = i32[q]; w = v / `3 ~ 5`"),
        "fields of two kinds": diamond(
            "z = i32[p + 4]", "w = `i32[q] ~ i8[p] ~ volatile i32[p] ~ x`"),
        "fields that floats choose between": diamond(
            "z = i32[p + 4]", "w = i32[p]", test="x < `1 ~ 1.0`"),
        "an exchange that others may see": exchange(unit="`unit {single_threaded} ~ `"),
        "an exchange of constants": exchange(data="`data ~ constant`"),
        "an exchange after a change": exchange(between="` ~ i32[@a] = 0; ~ call @g();`"),
        "no exchange": exchange(stores="""`i32[@a] = y; i32[@a + 4] = x
            ~ i32[@a] = y; i32[@a + 8] = x ~ i32[@a] = y; i32[@a + 4] = 1
            ~ i32[@a] = y; volatile i32[@a + 4] = x ~ i32[@a] = y; i32[@a + 4] = x; call @g()
            ~ i8[@a] = y; i8[@a + 4] = x`"""),
        "a filter on floats": filtering(test="`x < 0 ~ real < 0.0`"),
        "a filter's arm with a parameter": filtering().replace("goto keep", "goto keep` ~ (x)`")
            .replace("keep:", "keep` ~ (given)`:"),
        "a filter's arm with two ways in": filtering().replace(
            "if x < 0", "` ~ if x == 7 goto keep else on; on: y = i32[q];` if `x ~ y` < 0"
        ),
        "a filter beside the collector": filtering(
            before="w: value = v + 2; call @collect() ` ~ {collects}`"
        ),
    },
})  # fmt: skip
