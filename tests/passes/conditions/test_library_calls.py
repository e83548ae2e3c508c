"""What keeps a loop, or a call of `printf`, from becoming a call of a quicker function."""

import pytest

from languages.blocks.flow import graph
from tests.passes.conditions.contrasts import Contrast, contrasts


def counted(body, step="i + 1", test="next < n", unit="", carried="z"):
    return Contrast(f"""{unit}
        function f(p: i64, q: i64, n: i64, c) -> i32 {{exported}}: goto loop(0:i64, 0)
        loop(i: i64, z): j = i * 4; to = p + j; from = q + j; byte = p + i; {body}
            next = {step}; if {test} goto loop(next, {carried}) else done
        done: return z""")  # fmt: skip


def measuring(load="u8[p]", step="p + 1", test="c != 0"):
    return f"""function f(text: i64) -> i64 {{exported}}: goto loop(text)
        loop(p: i64): c = {load}; q = {step}; if {test} goto loop(q) else done
        done: return p"""


OWN = "function `other ~ memset ~ memcpy`() {exported}: return"


def printing(call, format="%c", kind="constant", unit=""):
    return Contrast(f"""{kind} format: 9 bytes {{exported}}\nat 0: "{format}"\n{unit}
        function f(p: i64, c) -> i32 {{exported}}: {call}""", "printf")  # fmt: skip


PRINTF = "call @printf(@format, c); return 0"

test_contrast = contrasts({
    "simplify-formats": {
        "a result that is used": printing("n = call @printf(@format, c); return `0 ~ n`"),
        "a format that formats": printing(PRINTF, "`%c ~ %d ~ %2c ~ %c.`"),
        "a format that may change": printing(PRINTF, kind="`constant ~ data`"),
        "an argument of another type": printing("call @printf(@format, `c ~ p`); return 0"),
        "a percent sign": printing("call @sprintf(p, @format); return 0", "`50 ~ 50%%`"),
        "a lone percent sign": printing("call @printf(@format); return 0", "`a ~ %`"),
        "a string of another type": printing("call @sprintf(p, @format, `p ~ c`); return 0", "%s"),
        "a line of another type": printing("call @printf(@format, `p ~ c`); return 0", "%s\\n"),
        "a variable of that name": printing(PRINTF, unit="data `other ~ putchar`: 4 bytes"),
        "a library without it": Contrast("""unit {target=`riscv32 ~ rars`}
            constant format: 2 bytes\nat 0: "a"
            function f(): call @printf(@format)"""),
    },
    "recognize-idioms": {
        "unlike bytes": counted("`i32[to] = -1 ~ i32[to] = 1 ~ i32[to] = c ~ f32[to] = -0.0:f32`"),
        "a byte that changes": counted("low = trunc i; u8[byte] = `c ~ low`"),
        "gaps between the cells": counted("`i32 ~ i16`[to] = 0"),
        "other work": counted("i32[to] = 0; `y = c + 1 ~ call @g() ~ i32[q] = 1`"),
        "a branch": counted("i32[to] = 0; ` ~ if c == 0 goto on else on\non:` y = c"),
        "a load with no stride": counted("i32[to] = 0; y = `c ~ i32[q + n]`"),
        "a volatile store": counted("`i32 ~ volatile i32`[to] = 0"),
        "a count that may be leapt": counted("i64[to] = 0", "i + 2", "next < `9000 ~ n`"),
        "a value that is carried": counted("i32[to] = 0; y = z `+ ~ *` 3", carried="y"),
        "a function of the program's own": counted("i32[to] = 0", unit=OWN),
        "a weak one": counted("i32[to] = 0", unit="unit {weak=[Weak{name=`other ~ memset`}]}"),
        "a changed copy": counted("x = i32[from]; y = x + 1; i32[to] = `x ~ y`"),
        "a copy of other cells": counted("x = `i32[from] ~ u8[from] ~ i32[q]`; i32[to] = x"),
        "wide characters": measuring(load="`u8 ~ u16`[p]"),
        "other steps": measuring(step="p + `1 ~ 2 ~ -1`"),
        "another end": measuring(test="`c != 0 ~ c == 0 ~ c != 10 ~ q != 0`"),
    }
})  # fmt: skip


def test_a_copy_that_loads_its_own_stores_stays_a_loop(checked):
    text = """int printf(const char *, ...), getchar(void);
        short a[400];
        void up(short *to, short *from, int n) { for (int i = 0; i < n; i++) to[i] = from[i]; }
        void down(short *to, short *from, int n) { while (n-- > 0) to[n] = from[n]; }
        int main(void) {
            int n = getchar() + 100;
            for (int turn = 0; turn < 4; turn++) {
                for (int i = 0; i < 200; i++) a[i] = i;
                (turn & 1 ? up : down)(a + (turn & 2), a + 1, n);
                printf("%d %d %d, ", a[2], a[70], a[n]);
            }
        }"""
    found = checked(text, "c", "out-of-ssa", b"0", level=2)
    assert found.stdout == b"148 148 148, 3 71 148, 1 69 147, 1 1 1, "


def test_simpler_calls_print_and_compute_the_same(checked):
    text = r"""#include <math.h>
        #include <stdio.h>
        int main(void) {
            char b[9], c = getchar();
            double x = c - '8';
            printf("%c", c), printf("\xe9"), fprintf(stdout, "%c", c + 256), sprintf(b, "ab");
            printf("%s\n", b), sprintf(b, "%s", "%d"), fprintf(stdout, "%s", b);
            printf(" %g %g %g %g", pow(x, -1), pow(x, 1), copysign(3, x), copysignf(x, -0.0f * x));
        }"""
    found = checked(text, "c", "out-of-ssa", b"4", level=2)
    assert found.stdout == b"4\xe94ab\n%d -0.25 -4 -3 4"


def test_a_known_string_is_copied_with_its_zero_and_no_further(checked):
    text = r"""#include <stdio.h>
        #include <string.h>
        int main(void) {
            char b[] = "123456789";
            strcpy(b, "%\xe9\0c");
            printf("%s %s", b, b + 3);
        }"""
    assert checked(text, "c", "out-of-ssa", level=2).stdout == b"%\xe9 456789"


def test_a_power_that_libraries_round_wrongly_blames_no_pass(checked):
    text = """int getchar(void), printf(const char *, ...); double pow(double, double);
        int main(void) {
            int one = -getchar();
            printf("%a %a", pow(373 * one / 7., -1), pow(1597 * one / 7., 2));
        }"""
    found = checked(text, "c", "out-of-ssa", level=2)
    assert list(map(float.fromhex, found.stdout.decode().split())) == [
        1 / (373 / 7),
        (1597 / 7) * (1597 / 7),
    ]


@pytest.mark.parametrize("last, is_hoisted", [("0", True), ("*__errno_location()", False)])
def test_a_logarithm_is_invariant_unless_errno_is_read(compiled, last, is_hoisted):
    text = f"""int getchar(void), *__errno_location(void); double log(double);
        int main(void) {{
            double x = getchar(), sum = 0;
            do sum += log(x); while (sum < 99);
            return sum + {last};
        }}"""
    (main,) = compiled(text, "c", "hoist-invariants", level=2).functions
    in_loops = [block for block in main.blocks if block.label in graph(main).loop_of]
    assert ("'log'" not in repr(in_loops)) == is_hoisted
