"""What holds back the passes that work on calls."""

from tests.passes.conditions.contrasts import Contrast, contrasts

MAIN = "function main() {exported}:"
SPIN = "goto loop(0)\nloop(i): i32[p] = i; j = i + 1; if j < 9 goto loop(j) else done\ndone:"


def fib(unit="", own="", extra="", others="", main=""):
    return f"""{unit}
        data cell: 4 bytes
        function fib(n) -> i32 {own}:
            if n < 2 goto small else large
        small: return n
        large: {extra}
            i = n - 1; x = call @fib(i); j = n - 2; y = call @fib(j); sum = x + y; return sum
        {others}
        {MAIN} {main}
            call @fib(9)"""


def recursion(after, heading="function f(n) -> i32:", call="r = call @f(n)"):
    return f"""{heading}
        if n == 0 goto stop else more
        stop: return n
        more: {call}; {after}"""


def with_quick_part(start="", test="n == 0", quick="return"):
    """g is too large to inline, and is called in a loop."""
    return f"""function g(n, p: i64) {{exported}}: {start}
            if {test} goto quick else slow
        quick: {quick}
        slow: {"call @h(); " * 120} return
        {MAIN} goto loop\nloop: x = call @getint(); call @g(x, @a); goto loop"""


def variadic(own="", body="x: i32 = call @va.arg.i32(&list)", main="call @g(1, 2) {fixed=1}"):
    return f"""function g(n) {{variadic{own}}}:
            storage list: 24 bytes
            call @va.start(&list); {body}
        {MAIN} {main}"""


STARTS_AN_EPOCH = r"i32\[@fib\S* \+ 8\] ="

test_contrast = contrasts({
    "inline-calls": {
        "a result that does not fit": f"""
            function g() `-> i32: return 1 ~ : return ~ -> f64: return 1.5`
            {MAIN} x: i32 = call @g()""",
        "an argument that does not fit": f"function g(n): return\n{MAIN} call @g(`1 ~ 1.5`)",
        "a callee with its own frame": f"""
            function g(): call `@h ~ @setjmp ~ @stack.save`()
            {MAIN} call @g()""",
        "a test that needs an effect": with_quick_part(
            "`x = i32[p]; i32[p] = 1; ~ i32[p] = 1; x = i32[p]; ~ x = volatile i32[p];`", "x == 0"),
        "a call before the test": with_quick_part("` ~ call @h();`"),
        "no quick way out": with_quick_part(quick="`return ~ call @h(); return ~ goto quick`"),
        "a callee that is recursive": f"function g(): call `@h ~ @g`()\n{MAIN} call @g()",
    },
    "flatten-varargs": {
        "callers elsewhere": variadic(own="` ~ , exported`"),
        "an unusual call": variadic(main="""call `@g(1, 2) {fixed=1} ~ @keep(@g) ~ @g(1, 2)
            ~ @g(1.5, 2) {fixed=1} ~ @g(1, 2) {fixed=2}`"""),
        "a list that leaves": variadic(body="call `@h() ~ @vprintf(@a, &list) ~ @setjmp()`"),
        "another function's list": variadic(body="p = i64[@a]; call @va.arg.i32(`&list ~ p`)"),
    },
    "inline-mutual-recursion": {
        "frames of their own": """
            function ping(): call `@h ~ @setjmp`(); call @pong()
            function pong(): call `@h ~ @setjmp`(); call @ping()""",
        "calls that do not fit": """
            function ping(n): call @pong(`n ~ 1.5`)
            function pong(n): call @ping(`n ~ 1.5`)""",
    },
    "inline-recursion": {
        "its own frame": "function f(n): call `@h ~ @setjmp`(); call @f(n)",
        "a tail call": "function f(n) {convention=tail}: `call ~ tail call` @f(n)",
    },
    "choose-conventions": {
        "callers elsewhere": f"""
            function g(n) ` ~ {{exported}} ~ {{convention=tail}}`: return
            {MAIN} call @g(1)""",
        "an unusual mention": f"""
            function g(n): return
            {MAIN} call `@g(1) ~ @keep(@g) ~ @g(1.5) ~ @g(1) {{fixed=1}}`""",
    },
    "remove-unused-symbols": {
        "a function in use": f"""
            function g() ` ~ {{exported}} ~ `: return
            {MAIN} call `@h ~ @h ~ @g`()""",
        "the entry": "function `g ~ main`(): return",
    },
    "specialize-calls": {
        "arguments that differ": f"""
            function g(n): call @print(n)
            {MAIN} x = call @get(); call @g(`1 ~ 2 ~ x`); call @g(`1 ~ 1 ~ x`)""",
        "zeros of two signs": f"""
            function g(x: f64): call @print(x)
            {MAIN} call @g(0.0); call @g(`0.0 ~ -0.0`)""",
        "callers elsewhere": f"function g(n) ` ~ {{exported}}`: call @print(n)\n{MAIN} call @g(1)",
        "a circle of functions": f"""
            function g(n): call @print(n); call `@other ~ @h`(n)
            function h(n): call @print(n); call @g(1); call `@other ~ @h`(n)
            {MAIN} call @g(1); x = call @get(); call @h(`x ~ 1`)""",
        "an argument that the recursion changes": f"""
            function g(n): m = n + 1; call @g(`n ~ m`)
            {MAIN} call @g(1)""",
        "an unused vector": f"""
            function g(v: `i32 ~ i32x4`): return
            {MAIN} x = `i32 ~ i32x4`[@a]; call @g(x)""",
        "arrays that the recursion changes": f"""
            function g(p: i64): {SPIN} q = p + 4; call @g(`p ~ q`)
            {MAIN} call @g(@a); call @g(@b)""",
        "arrays in the caller's frame": f"""
            function g(p: i64): {SPIN} return
            {MAIN} storage a: 4 bytes; storage b: 4 bytes
                call @g(`@a ~ &a`); call @g(`@b ~ &b`)""",
    },
    "loop-tail-recursion": {
        "storage that is lent": """
            function f(p: i64): storage own: 4 bytes; i32[p] = 1; call @f(`p ~ &own`)""",
        "a last call of another": "function f(n): call @f(n)` ~ ; call @g(n) ~ ; call @f(1.5)`",
        "recursion that must exhaust the stack": "function f(n) ` ~ {convention=tail}`: call @f(n)",
        "work that is left": recursion("`y = n + 1 ~ i32[@a] = n ~ y = 7 / n`; return r"),
        "another use of the result": recursion("y = `n ~ r` * 2; z = r + y; return z"),
        "another result": recursion("z = r + n; return `z ~ n`"),
        "a last step without the result": recursion(
            "`y = n + 1; z = r + n ~ y = r * 3; z = y + n`; return z"
        ),
        "an operator that is not associative": recursion("z = r `+ ~ -` n; return z"),
        "a sum of floats": """
            function f(n: `i32 ~ f64`) -> `i32 ~ f64`: r = call @f(n); z = r + n; return z""",
        "two operators": Contrast(
            recursion("""y = r + n; if n > 5 goto one else other
                one: s = call @g(n); t = call @f(s); u = t + n; return u
                other: v = call @f(n); w = v `+ ~ *` n; return w""", call="r = n"),
            r"call @f",
        ),
    },
    "memoize": {
        "a call that does not fit": """
            function f(n) -> i32: x = call @f(n); y = call @f(n); call @f(`n ~ 1.5`); return y""",
        "a machine with little memory": fib(unit="unit {target=`x86-64 ~ rars`}"),
        "a store, or output": fib(extra="`z = n ~ i32[@cell] = n ~ z = volatile i32[@cell]`"),
        "callers in other files": fib(
            unit="unit {`entry=main ~ entry=elsewhere`}", own="{exported}"
        ),
        "a caller that a thread may run": fib(
            others="function g(): call @fib(3)", main="call `@g() ~ @start(@g)`"
        ),
        "a frame, where memory is read": fib(extra="z = `n ~ i32[@cell]`").replace(
            "if n < 2", "storage own: 4 bytes; if n < 2"
        ),
        "a vector": """
            function f(v: `i32 ~ i32x4`) -> i32: x = call @f(v); y = call @f(v); return y""",
        "a tail call": """
            function f(n) -> i32 {convention=tail}:
                x = call @f(n); `y = call @f(x); return y ~ tail call @f(x)`""",
        "memory that changes between calls": Contrast(
            fib(extra="z = i32[@cell]", main="`w = 1 ~ i32[@cell] = 1`"), STARTS_AN_EPOCH
        ),
        "tuples that move": Contrast(
            "function fib(n: `i32 ~ value`) -> i32: x = call @fib(n); y = call @fib(n); return y",
            STARTS_AN_EPOCH,
        ),
    },
})  # fmt: skip
