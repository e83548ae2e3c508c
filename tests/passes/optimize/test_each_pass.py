"""Each optimization does its work: something is in the output without it, and gone with it."""

import re

import pytest

from languages.blocks import Blocks

# The pass, a program, and the text that the pass removes. Exported functions have unknown arguments.
REMOVES = [
    (
        "propagate-constants",
        "int f(int n) { int x = 1; while (n--) if (x != 1) x = 777; return x; }",
        "777",
    ),
    ("propagate-copies", "int f(int n) { int x = 5; while (n--) x = x + 0; return x; }", None),
    ("simplify-algebra", "int f(int x, int y) { return (x ^ y) ^ y; }", r"\^"),
    ("simplify-cfg", "int f(int x) { if (x > 777) {} return x; }", None),
    ("fuse-comparisons", "int f(int x) { int t = x < 9; if (t) g(); return 0; }", r"= \S+ < 9\n"),
    ("number-values", "int f(int x, int y) { return x * y / (y * x | 1); }", r"\*[\s\S]*\*"),
    ("eliminate-dead-code", "int f(int n) { int s = 1; while (n--) s *= 777; return 0; }", "777"),
    ("remove-unused-symbols", "static int unused(void) { return 777; }", "777"),
    ("inline-calls", "static int h(int x) { return x + 1; } int f(int x) { return h(x); }", "@h"),
    (
        "hoist-invariants",
        "void f(int n, int k) { while (n--) put(k * 777); }",
        r"if [\s\S]*777[^:]*:?[^:]*call",
    ),
    ("divide-by-constants", "int f(int x) { return x / 10 + x % 7; }", " [/%] "),
    ("divide-by-constants", "float f(float x) { return x / 4; }", " / "),
    ("multiply-by-shifting", "int f(int x) { return x * 64; }", r"\*"),
    ("fold-addresses", "int f(int *p, long i) { return p[i]; }", r"= \S+ \+ "),
    ("split-storage", "int f(int x) { int a[2]; a[0] = 1; if (x) g(), a[0] = 2; return a[0]; }", None),
    ("read-constant-data", "static int t[] = {3, 4}; int f(void) { return t[1]; }", r"i32\["),
    ("eliminate-loads", "int f(int *p, int x) { p[0] = x; p[1] = 0; return p[0]; }", r"= i32\["),
    ("eliminate-stores", "void f(int *p) { p[0] = 777; p[1] = 0; p[0] = 1; }", "777"),
    ("eliminate-stores", "static int t[9]; void f(int i) { t[i] = 777; }", "777"),
    (
        "promote-memory",
        "static int sum; int f(int n) { while (n = next()) if (n & 1) sum += n; return 0; }"
        "static int get(void) { return sum; }",
        None,
    ),
    ("loop-tail-recursion", "int f(int n) { return n ? n * f(n - 1) : 1; }", "call @f"),
    ("specialize-calls", "static void h(int n, int k) { if (n) h(n - 1, k), put(k + 777); }"
     "void f(int n) { h(n, 1); }", "777"),
    ("apply-ranges", "int f(int x) { if (x > 9) { g(); if (x < 5) put(777); } return 0; }", "777"),
    ("apply-ranges", "int f(int x) { return x < 0 ? next() : x % 8; }", None),
    ("thread-jumps", "void f(int x) { int t = 0; if (x) g(), t = 777; if (t) g(); }", "777"),
    ("convert-ifs", "int f(int x, int y) { if (x < y) x = y + 1; return x; }", "goto"),
    ("reassociate", "int f(int a, int b, int c) { return a + b + c - a - c + b - b; }", " [-+] "),
    ("order-addresses", "int f(int *p, int i) { return p[i + 1] + p[i + 2]; }", r"sext[\s\S]*sext"),
    ("sink-code", "int f(int x) { int y = x * 777; return next() ? put(y) : 0; }", r"777[\s\S]*if "),
]
DECLARATIONS = "void g(void); int put(int); int next(void);\n"


def optimized(compiled, text, **options):
    return compiled(DECLARATIONS + text, "c", until="out-of-ssa", level=2, **options)


@pytest.mark.parametrize(("name", "text", "pattern"), [case for case in REMOVES if case[2]])
def test_removes(compiled, name, text, pattern):
    assert re.search(pattern, Blocks.show(optimized(compiled, text, skip=(name,))))
    assert not re.search(pattern, Blocks.show(optimized(compiled, text)))
