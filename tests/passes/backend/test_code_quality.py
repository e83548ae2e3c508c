"""What the back end saves at -O2, and the cases in which it must not."""

import re

import pytest

from driver.pipeline import pipeline, run_stages
from languages.blocks.parsing import parse
from languages.machine import Assembly


@pytest.fixture(scope="session")
def assembly(compiled):
    return lambda text, **options: Assembly.show(compiled(text, "c", level=2, **options))


def test_a_masked_index_is_not_widened(assembly):
    text = assembly("int t[256]; int f(int *p) { return t[(*p >> 3) & 63]; }")
    assert not re.search(r"movslq|movl (%e..), \1", text)


@pytest.mark.parametrize(("qualifier", "bytewise"), [("", True), ("volatile", False)])
def test_a_bit_field_is_reached_by_its_byte_unless_it_is_volatile(assembly, qualifier, bytewise):
    struct = f"struct r {{ {qualifier} unsigned a : 8, b : 8, c : 16; }};"
    assert ("movb" in assembly(struct + "void f(struct r *r) { r->b = 1; }")) == bytewise


def test_a_quotient_and_its_remainder_take_one_division(assembly):
    assert assembly("int f(int x, int d, int *r) { *r = x % d; return x / d; }").count("idiv") == 1


def test_a_field_stays_in_a_register_beside_an_array_with_a_short_index(assembly):
    text = assembly("""struct { char cells[65536]; long turns; } m; unsigned short at[99];
        void f(void) { for (int i = 0; ++m.cells[at[i]]; i++) m.turns ^= i; }""")
    loop = re.search(r"^(\.L\S+):\n((?:\t.*\n)*?)\tj\w+ \1$", text, re.MULTILINE)
    assert "m+65536" in text and "m+65536" not in loop[2]


TAGGED = """typedef struct { int tag; union { long whole; double real; } as; } Value;
Value value(int n) {
  Value v;
  if (n < 2) return v.tag = n, v.as.whole = 5, v;
  if (n == 2) return v.tag = 2, v;
  v = value(n - 3);
  if (v.tag == 1) v.as.whole += value(n - 4).as.whole;
  return v;
}"""


def test_a_tagged_result_is_not_copied_as_a_vector(assembly):
    assert "xmm" not in assembly(TAGGED)


@pytest.mark.parametrize("target", ["x86-64", "aarch64", "riscv32"])
def test_a_tagged_result_may_be_partly_unset(checked, target):
    main = "int main(void) { return value(8).tag + value(7).as.whole; }"
    assert checked(TAGGED + main, "c", level=2, target=target).status == 17


WIDENINGS = """
unsigned long argument(unsigned x) { return x; }
unsigned long cut(long x, int twice) { unsigned y = twice ? x : 7; return y; }
unsigned long chosen(double a, unsigned x, unsigned y) { return a == 1 ? x : y; }
int low(long x) { return x; }
unsigned long (*volatile one)(unsigned) = argument, (*volatile two)(long, int) = cut;
unsigned long (*volatile three)(double, unsigned, unsigned) = chosen;
int (*volatile four)(long) = low;
volatile long big = 5L << 32 | 3;
int main(void) {
  return (one(big) | two(big, 1) | three(1, big, big) | (unsigned) four(big)) == 3;
}"""


def test_what_may_have_junk_above_it_is_still_widened(checked):
    assert checked(WIDENINGS, "c", level=2).status == 1


def test_a_wide_number_outlives_its_low_half(checked):
    text = """volatile long big = 5L << 32 | 3; volatile int low;
              int main(void) { long x = big; low = x; big = x; return big >> 32; }"""
    assert checked(text, "c", level=2).status == checked(text, "c").status == 5


def test_narrow_updates_wrap(checked, assembly):
    text = """unsigned char c[2] = {250, 1}; short h[2] = {32767, 1}; volatile int n = 9;
              int main(void) { int i = n - 9; c[i] += n; h[i] += 300; h[i + 1] ^= -2;
                               return c[n - 9] == 3 && h[n - 9] == -32469 && h[n - 8] == -1; }"""
    assert checked(text, "c", level=2).status == 1
    assert "addb" in assembly(text) and "addw" in assembly(text)


SIBLINGS = """
int puts(const char *); int abs(int);
int (*volatile onward)(int) = abs;
int direct(const char *text) { return puts(text); }
int computed(int x) { return onward(x - 9); }
int (*volatile a)(const char *) = direct, (*volatile b)(int) = computed;
int main(void) { a("x"); return b(2); }"""


@pytest.mark.parametrize("target", ["x86-64", "armv7", "riscv64"])
def test_a_last_call_may_go_to_the_library(checked, target):
    outcome = checked(SIBLINGS, "c", level=2, target=target)
    assert (outcome.stdout, outcome.status) == (b"x\n", 7)


@pytest.mark.parametrize(
    "rare",
    [
        "if (x == 1) die();",
        "if (__builtin_expect(x, 0)) report();",
        "if (!__builtin_expect(x, 1) && y) report();",
        "if (__builtin_expect(x, 1)) y++; else report();",
    ],
)
def test_a_rare_path_goes_last(assembly, rare):
    text = assembly(f"""void report(void), abort(void), work(int);
                        static void die(void) {{ report(); abort(); }}
                        int f(int x, int y) {{ {rare} work(y); return 1; }}""")
    assert text.index("call work") < text.index("call report")


def test_a_function_that_may_return_is_no_dead_end(checked):
    text = """void exit(int); volatile int zero;
              static void odd(int n); static void even(int n) { if (n) odd(n - 1); }
              static void odd(int n) { if (!n) exit(9); even(n - 1); }
              int main(void) { odd(3 + zero); return 4; }"""
    assert checked(text, "c", level=2).status == 4


@pytest.mark.parametrize("target", ["x86-64", "aarch64"])
def test_selections_on_one_test_compare_once(assembly, target):
    text = "int f(int x, int y) { if (x > y) { int t = x; x = y * 2; y = t; } return x * 3 ^ y; }"
    assert assembly(text, target=target).count("\tcmp") == 1


@pytest.mark.parametrize("target", ["x86-64", "armv7"])
def test_a_selection_that_changes_its_operand_leaves_no_flags(target):
    text = """function main() -> i32 {exported}:
                x = call @getint(); x = 1 if x < 5 else 9; x = 2 if x < 5 else 3
                y = 7 if x < 3 else 8; z = 16 if (x & 3) != 0 else 32; r = y + z; return r"""
    stages = [each for each in pipeline("sysy") if not each.in_front_end]
    module = run_stages(stages, parse(text, target).set(runtime="sysy"))
    assert Assembly.show(module).count("\tcmp") == 3 and re.search("te?st", Assembly.show(module))


def test_a_narrow_cell_is_forwarded_as_it_would_be_loaded(checked):
    text = """union { signed char s; unsigned char u; } cell; volatile int n = 456;
              int f(void) { if (n) cell.u = n; else n = cell.s; return cell.s * 1000 + cell.u; }
              int (*volatile g)(void) = f;
              int main(void) { int first = g(); n = 0; return first == -55800 && g() == first; }"""
    assert checked(text, "c", level=2).status == 1


WALKS = """
volatile int zero; char text[] = "steps"; short halves[6];
int main(void) {
  char *p = text + zero; short *q = halves + 6;
  while (*p) *--q = *p++ * 3;
  return halves[1] + halves[5] - 600;
}"""


@pytest.mark.parametrize("target", ["armv7", "aarch64"])
def test_an_access_steps_its_pointer(checked, assembly, target):
    assert re.search(r"\], #-?\d|\]!", assembly(WALKS, target=target))
    assert checked(WALKS, "c", level=2, target=target).status == 90


def test_bmi_shifts_need_no_fixed_register(checked, assembly):
    text = """volatile unsigned n = 3, m = 0xF0000005;
              int main(void) { unsigned k = n, x = m, turned = x >> 7 | x << 25;
                return ((x >> k) + ((int) x >> k) + (x << k ^ turned & ~k)) % 251; }"""
    assert checked(text, "c", level=2, cpu="avx2").status == checked(text, "c").status
    shown = assembly(text, cpu="avx2")
    assert (
        all(op in shown for op in ("shlx", "shrx", "sarx", "rorx", "andn")) and "%cl" not in shown
    )
