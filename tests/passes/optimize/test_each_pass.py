"""Each optimization does its work: some text is in the output without it, and gone with it."""

import re

import pytest

from languages.blocks import Blocks

DECLARATIONS = "void g(void); int put(int); int next(void);\n"

# By pass: a program, and what the pass removes. `\A(?!.*x)` is the lack of x, so x is added.
REMOVES = {
    "propagate-constants": (
        "float f(int n) { float x = 1; while (next()) if (x != 1) x = 777; return x; }",
        "777",
    ),
    "propagate-copies": (
        "int f(int n) { int x = n; while (next()) if (next()) x = n; return x - n; }",
        " - ",
    ),
    "simplify-algebra": ("int f(int x, int y) { return (x ^ y) ^ y; }", r"\^"),
    "simplify-cfg": ("void f(void) { goto a; b: g(); return; a: put(1); goto b; }", "goto"),
    "fuse-comparisons": ("void f(int x) { int t = x < 9; if (t) g(); }", r"= \S+ < 9\n"),
    "number-values": ("int f(int x, int y) { return x * y / (y * x | 1); }", r"\*.*\*"),
    "eliminate-dead-code": ("void f(void) { int s = 1; while (next()) s *= 777; }", "777"),
    "remove-unused-symbols": ("static int unused(void) { return 777; }", "777"),
    "inline-calls": ("int h(int x) { return x + 1; } int f(int x) { return h(x); }", "@h"),
    "inline-recursion": ("void f(int n) { if (n) f(n - 1), g(); }", r"\A(?!.*@g.*@g)"),
    "hoist-invariants": ("void f(int k) { do put(k * 777); while (next()); }", "goto.*777"),
    "divide-by-constants": (
        "float f(int x, float y) { return x / 10 + x % 7 + y / 4; }",
        " [/%] ",
    ),
    "multiply-by-shifting": ("int f(int x) { return x * 64; }", r"\*"),
    "fold-addresses": ("int f(int *p, long i) { return p[i]; }", r"i64 = \S+ \+ "),
    "order-addresses": ("int f(int *p, int i) { return p[i + 1] + p[i + 2]; }", "sext.*sext"),
    "split-storage": (
        "int f(void) { int a[2] = {1}; while (next()) a[1] += a[0]++; return a[1]; }",
        "storage",
    ),
    "lift-constant-storage": ("int f(int i) { int t[] = {3, 1, 4}; return t[i]; }", "storage"),
    "expand-clearing": ("int f(int i) { int t[24] = {0}; t[i] = 1; return t[next()]; }", "memset"),
    "read-constant-data": ("static int t[] = {3, 4}; int f(void) { return t[1]; }", r"i32\["),
    "eliminate-loads": ("int f(int *p, int x) { p[0] = x; p[1] = 0; return p[0]; }", r"= i32\["),
    "eliminate-stores": (
        "static int unread[9]; void f(int *p, int i) { *p = unread[i] = 777; p[1] = 0; *p = 1; }",
        "777",
    ),
    "merge-stores": ("void f(int *p, int x) { if (x) *p = 3; else *p = 8; }", r"\] =.*\] ="),
    "hoist-stores": (
        "static int a[99]; int f(int n) { int s = 0;"
        "do a[0] = 777, s += a[n]; while (--n); return s; }",
        "goto.*777",
    ),
    "promote-memory": (
        "int sum; void f(unsigned n) { do if (n & 1) sum += n; while (n >>= 1); }",
        r"goto.*= i32\[",
    ),
    "loop-tail-recursion": ("int f(int n) { return n ? n * f(n - 1) : 1; }", "call @f"),
    "specialize-calls": (
        "static void h(int n, int k) { if (n) h(n - 1, k), put(k + 777); }"
        "void f(int n) { h(n, 1); }",
        "777",
    ),
    "apply-ranges": ("void f(int x) { if (x > 9) { g(); if (x < 5) put(777); } }", "777"),
    "guess-signs": ("void f(int x) { do put(x % 2); while (x /= 2); }", r"\A(?!.* & 1\n)"),
    "guess-remainders": ("int f(int x, int y) { return (x + y) % 998244353; }", r"\A(?!.*cold)"),
    "thread-jumps": ("void f(int x) { int t = 0; if (x) g(), t = 777; if (t) g(); }", "777"),
    "convert-ifs": ("int f(int x, int y) { if (x < y) x = y + 1; return x; }", "goto"),
    "factor-selections": (
        "int f(void) { int s = 0, x; do if ((x = next()) > 9) s += x; while (x); return s; }",
        r"\A(?!.* else 0\n)",
    ),
    "reassociate": ("int f(int a, int b, int c) { return a + b + c - a - c + b - b; }", " [-+] "),
    "sink-code": ("int f(int x) { int y = x * 777; return next() ? put(y) : 0; }", "777.*if "),
}


def optimized(compiled, text, **options):
    return compiled(DECLARATIONS + text, "c", until="out-of-ssa", level=2, **options)


@pytest.mark.parametrize("name", REMOVES)
def test_removes(compiled, name):
    text, pattern = REMOVES[name]
    assert re.search(pattern, Blocks.show(optimized(compiled, text, skip=(name,))), re.DOTALL)
    assert not re.search(pattern, Blocks.show(optimized(compiled, text)), re.DOTALL)


def test_a_swap_costs_three_copies_and_a_counter_none(compiled):
    text = "void f(int a, int b, int n) { do { int t = a; a = b; b = t; put(a); } while (--n); }"
    assert len(re.findall(r"= [a-z]+\.\d+\n", Blocks.show(optimized(compiled, text)))) == 3


def test_only_functions_that_we_alone_call_change_their_convention(compiled):
    body = "(int n) { if (n) NAME(n - 1), g(); }"
    text = "".join(
        f"{linkage} void {name}{body.replace('NAME', name)}"
        for linkage, name in [("static", "own"), ("static", "lent"), ("", "exported")]
    )
    text += "void *f(int n) { own(n); return (void *)lent; }"
    conventions = {
        function.name.partition(".")[0]: function.convention
        for function in optimized(compiled, text).functions
    }
    assert conventions == {"own": "internal", "lent": "c", "exported": "c", "f": "c"}


def test_a_search_for_the_best_index_keeps_its_branch(compiled):
    text = """int f(int *a, int n) {
                  int m = 0; for (int j = 1; j < n; j++) if (a[j] < a[INDEX]) m = j; return m; }"""
    for index, selects in [("m", False), ("0", True)]:
        shown = Blocks.show(optimized(compiled, text.replace("INDEX", index), target="armv7"))
        assert bool(re.search(r"= (j|m)\S* if ", shown)) == selects


@pytest.mark.parametrize("stored, stores", [("x", 1), ("x + 1", 2)])
def test_a_cell_keeps_a_value_that_is_stored_where_it_may_be(compiled, stored, stores):
    text = f"""int a[9];
               int main() {{ int i = getint(), j = getint(); getarray(a); int x = a[i];
                             a[j] = {stored}; a[i] = x; putarray(9, a); return 0; }}"""
    assert Blocks.show(compiled(text, "sysy", until="out-of-ssa", level=2)).count("] =") == stores
