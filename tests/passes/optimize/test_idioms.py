"""Portable C's idioms: what each becomes, when it must not, and that the result is the same."""

import math
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from driver.job import from_text
from driver.options import Options
from driver.pipeline import pipeline
from languages.blocks import Blocks
from languages.blocks import forms as b
from languages.blocks.arithmetic import operation, single
from languages.blocks.parsing import parse
from languages.execution.world import World
from passes.editing.characters import CHARACTER_FUNCTIONS
from passes.editing.float_rules import simplified_float

STAGES = {stage.name: stage for stage in pipeline("c", 2)}
PRELUDE = """
    typedef unsigned char u8; typedef unsigned u32; typedef unsigned long long u64;
    typedef __SIZE_TYPE__ size_t;
    void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
    void *memset(void *, int, size_t); int memcmp(const void *, const void *, size_t);
    size_t strlen(const char *); int strcmp(const char *, const char *), printf(const char *, ...);
    double sqrt(double), fabs(double), fmax(double, double); int toupper(int), isalpha(int);
"""


def optimized(text, target="x86-64", **settings):
    job = from_text(PRELUDE + text, Options(lang="c", level=2, target=target), "out-of-ssa")
    return job._replace(program=job.program.set(settings=settings)).run()


def printed_by(program):
    world = World(step_limit=100_000)
    assert world.run(program, Blocks).ending == "exit"
    return world.stdout.getvalue()


LOAD = "u32 f(u8 *p) { return p[0] | p[1] << 8 | p[2] << 16 | (u32)p[3] << 24; }"
ROOT = "volatile double v; int main(void) { v = sqrt(v); return 0; }"
UPPER = "volatile int v; int main(void) { return toupper(v); }"

# A program; what its optimized text has; what it has not; and any options.
SHAPES = {
    "a word of bytes": (LOAD, "i32[", "u8["),
    "a remainder that is made natural": (
        "int f(int x) { x %= 64; if (x < 0) x += 64; return x; }",
        "& 63",
        " if ",
    ),
    "the same, by a second remainder": ("int f(int x) { return (x % 8 + 8) % 8; }", "& 7", " if "),
    "no mask if it is raised by another": (
        "int f(int x) { x %= 64; if (x < 0) x += 32; return x; }",
        " if ",
        "& 63",
    ),
    "a merge with a shared arm": (
        """int a[99], b[99]; void f(int i, int m, int j, int n, int k) {
            for (; k < n; k++) if (i < m && a[i] <= a[j]) b[k] = a[i++]; else b[k] = a[j++];
        }""",
        " if tmp",
        None,
    ),
    "no sparse row is unrolled": (
        """int f(int n, int *row, int *column, int *x) { int s = 0;
            for (int i = 0; i < n; i++) for (int j = row[i]; j < row[i + 1]; j++) s += x[column[j]];
            return s;
        }""",
        "goto",
        "role=fast",
    ),
    "an interpreter's count has an anchor": (
        "struct { long n, at[9]; } vm; void f(long *p) { for (; *p; p++) vm.at[*p] = vm.n++; }",
        "i64[anchor",
        "i64[@vm]",
    ),
    "the distances of eight bytes": (
        """int f(u8 *p, u8 *q, int big) { int s = 0, n = big ? 16 : 8;
            for (int i = 0; i < n; i++) s += __builtin_abs(p[i] - q[i]);
            return s;
        }""",
        "distance",
        None,
    ),
    "the oldest of a few": (
        """struct way { long tag, used; };
        struct way *f(struct way *set, int ways, long tag) { struct way *old = set;
            for (int i = 0; i < ways; i++) {
                if (set[i].tag == tag) return 0;
                if (set[i].used < old->used) old = set + i;
            }
            return old;
        }""",
        " else old.",
        None,
    ),
    "no misaligned word": (LOAD, "u8[", "i32[", {"target": "riscv64"}),
    "no word over a store": (
        "u32 f(u8 *p, u8 *q) { u32 a = *p; *q = 1; return a | p[1] << 8; }",
        "u8[",
        "u16[",
    ),
    "no word of volatile bytes": (LOAD.replace("u8 *", "volatile u8 *"), "u8[", "i32["),
    "no word from two arrays": ("u32 f(u8 *p, u8 *q) { return *p | q[1] << 8; }", "u8[", "u16["),
    "no store moves past a load": (
        "int f(u8 *p, u8 *q) { *p = 1; int x = *q; p[1] = 2; return x; }",
        "u8[",
        "u16[",
    ),
    "no store moves past another": (
        "void f(u8 *p, u8 *q) { *p = 1; *q = 3; p[1] = 2; }",
        "u8[",
        "u16[",
    ),
    "a rotation": ("u64 f(u64 x, int n) { return x << n | x >> (64 - n); }", "rotr", "shr"),
    "a copy to a variable": (
        "float f(int x) { float y; memcpy(&y, &x, 4); return y; }",
        "bits",
        "storage",
    ),
    "no misaligned copy": (
        "u32 f(u8 *p) { u32 x; memcpy(&x, p, 4); return x; }",
        "u8[p",
        "i32[p",
        {"target": "riscv64"},
    ),
    "a copy of a union": (
        "union u { int i; } a, b; void f(void) { a = b; }",
        "i32[@b]",
        "volatile",
    ),
    "a copy of a volatile union": (
        "volatile union u { int i; } a; union u b; void f(int n) { b = n ? a : b; a = b; }",
        "volatile",
        "i32[@a]",
    ),
    "a copy of a volatile member": (
        "struct s { char c; volatile int i; } a, b; void f(void) { a = b; }",
        "volatile",
        "i64[@b]",
    ),
    "a volatile member that is packed": (
        "volatile struct __attribute__((packed)) { char c; int i; } a; void f(void) { a.i++; }",
        "volatile",
        "i32[@a",
    ),
    "a root": (ROOT, "sqrt", "call"),
    "a root that sets errno": (
        ROOT + "int *__errno_location(), *(*e)() = __errno_location;",
        "call @sqrt",
        None,
    ),
    "a root for another file": (ROOT, "call @sqrt", None, {"separate": ""}),
    "a root under -fno-builtin": (ROOT, "call @sqrt", "= sqrt", {"no-builtin": ""}),
    "a second call under -fno-builtin": (
        "long f(char *p) { return strlen(p) - strlen(p); }",
        " - ",
        "return 0",
        {"no-builtin": ""},
    ),
    "an exit under -fno-builtin": (
        "void exit(int); int f(void) { exit(1); return 77; }",
        "return 77",
        None,
        {"no-builtin": ""},
    ),
    "the program's own fabs": (
        'double fabs(double x) { return printf("") + fabs(x - 1); }',
        "call @fabs",
        "= abs",
    ),
    "a letter": (UPPER, "ule", "call"),
    "a letter in some locale": (
        UPPER + "char *setlocale(); char *(*l)() = setlocale;",
        "call @toupper",
        "ule",
    ),
    "equal bytes": ("int f(u8 *p, u8 *q) { return !memcmp(p, q, 12); }", "i64[", "call"),
    "the order of bytes": ("int f(u8 *p, u8 *q) { return memcmp(p, q, 4) < 0; }", "call", "i32["),
    "the order of strings": ("int f(char *p, char *q) { return strcmp(p, q); }", "call", "u8["),
    "a constant's length": ('int f(void) { return strlen("four"); }', "return 4", "call"),
    "constants behind a pointer": (
        """static const struct P { int a, b; } P = {3, 4};
           static int get(const struct P *p) { return p->a * p->b; }
           int f(void) { return get(&P); }""",
        "return 12",
        "i32[",
    ),
    "a callback": (
        """int all(int n, int (*g)(int)) { return n < 2 ? g(n) : all(n - 1, g) - all(n / 2, g); }
           int one(int x) { return x + 1; } int two(int x) { return x * x; } volatile int v;
           int main(void) { return all(v, one) + all(v, two); }""",
        "call @all",
        "call g",
    ),
    "the library's allocator": (
        "void *malloc(size_t n) { return 0; } int main(void) {}",
        "function malloc",
        "call",
    ),
    "a weak address": (
        'void g(void) __attribute__((weak)); int f(void) { if (g) return printf(""); return 0; }',
        "if @g",
        "call @g",
    ),
    "a struct in a register": (
        "struct P { int x, y; }; int f(struct P p) { return p.x + p.y; }",
        "shr 32",
        "i32[",
    ),
    "a run of bit-fields": (
        "struct S { u32 a : 3, b : 12; char c; }; void f(struct S *s) { s->a = 1; }",
        "u16[",
        "i32[",
    ),
    "two runs of bit-fields": (
        "struct S { u32 a : 3; char : 0; u32 b : 3; }; void f(struct S *s) { s->a = 1; }",
        "u8[",
        "i32[",
    ),
    "a three-way test": ("int f(int x, int y) { return (x > y) - (x < y) < 0; }", " < y", " - "),
    "a truth that is returned": (
        """static _Bool less(int x, int y) { return x < y; }
           void f(int x, int y) { if (less(x, y)) printf(""); }""",
        "if x",
        "255",
    ),
    "a ring's index": (
        """int f(int *a, int n) {
               int s = 0; for (int i = 0; n--;) { s += a[i]; if (++i == 9) i = 0; } return s; }""",
        "== 9 goto",
        "== 9 else",
    ),
    "a loop that its choices pace": (
        """u64 f(u64 x, u64 y, u64 z) {
               for (int i = 0; i < 64; i++) { x += x; y += y; if ((x | y) >= z) x -= z, y++; }
               return x; }""",
        "uge",
        "else x",
    ),
    "a bounce": (
        """double f(double x, double v, int n) {
               while (n--) { x += v; if (x > 9) v = -v; } return x; }""",
        "9.0 goto",
        "9.0 else",
    ),
    "a search by halves": (
        """u64 f(u64 low, u64 high, u64 n) {
               while (low < high) {
                   u64 m = (low + high) / 2; if (m * m < n) low = m + 1; else high = m; }
               return low; }""",
        "else low",
        "call",
    ),
    "counted ones": (
        "int f(u32 x) { int n = 0; for (; x; x >>= 1) if (x & 1) n++; return n; }",
        "popcount",
        "shr 1",
    ),
    "a shift that may never end": (
        "int f(int x) { int n = 0; while (x) x >>= 1, n++; return n; }",
        ">> 1",
        "clz",
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shape(name):
    text, present, absent, *options = SHAPES[name]
    shown = Blocks.show(optimized(text, **dict(*options)))
    assert present in shown and (absent is None or absent not in shown), shown


MEANINGS = {
    "bytes": """
        u8 b[24]; for (int i = 0; i < 9; i++) b[i] = v >> i;
        u8 *p = b + (v & 1); signed char *s = (signed char *)p;
        show(p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]); show(s[1] * 256 | p[0]);
        show(s[0] | s[1] << 8);
        p[0] = v >> 16; p[1] = v >> 8; p[2] = v; p[3] = 1; p[4] = -2; show(p[v & 3]); show(p[4]);
        show(__builtin_bswap64(v));
        show((u8)((u8)(v + 1) * 3) >> 1); show((short)((short)v >> 3) >> 9);""",
    "natural remainders": """
        int x = (int)v % 16; show(x < 0 ? x + 16 : x); show(x >= 0 ? x : x + 16);
        show((v % 1024 + 1024) % 1024); show(((int)v % 0x40000000 + 0x40000000) % 0x40000000);""",
    "unions": """
        union { u64 w; u32 h[2]; signed char c[8]; short s[4]; float f[2]; } u = {v};
        u.c[1] = 7; u.s[3] = v >> 3; show(u.w); show(u.h[0]); show(u.c[7]); show(u.s[0]);
        u.f[1] = 1.5f; show(u.w >> 8);""",
    "copies": """
        u8 b[48]; memset(b, v, 45); b[3] = 1; b[17] = 2; u8 *p = b + (v & 1);
        memmove(p + 2, p, 23); memcpy(p + 30, p + 3, 7); memset(p + 6, 0, 3);
        struct { char c; int i; short s; } x, y; x.c = v; x.i = ~v; y = x; show(y.c + y.i);
        u64 sum = 0; for (int i = 0; i < 45; i++) sum = sum * 3 + b[i];
        show(sum); show(!memcmp(p + 30, p + 3, 3)); show(memcmp(p + 9, p + 10, 11) != 0);""",
    "counts": """
        int n = 0; u64 x = v; while (x) x &= x - 1, n += 3; show(n);
        n = 0; u32 y = v; do n += y & 1; while (y >>= 1); show(n);
        n = 0; int z = v; do n++; while ((z >>= 1) > 3); show(n); show(z);
        n = 0; for (x = v; x > 1; x >>= 1) if (x & 1) n++; show(n);""",
    "characters": """
        for (int c = 63; c < 125; c += 1 + (v & 1)) show(toupper(c) + !isalpha(c));
        char s[2] = {v}; show(!strcmp(s, "")); show(strcmp(s, "\\1") != 0);
        show(fmax(v, 0.0 / 0.0) > 0);""",
}


@pytest.mark.parametrize("name", MEANINGS)
def test_the_result_is_the_same(compiled, name):
    text = f"""void show(long long x) {{ printf("%llx ", x); }}
        void f(long long v) {{ {MEANINGS[name]} }}
        volatile long long given[] = {{0, 1, -1, 0x1234567890abcdee, -0x7e5d3c1b}};
        int main(void) {{ for (int i = 0; i < 5; i++) f(given[i]); }}"""
    assert printed_by(optimized(text)) == printed_by(
        compiled(PRELUDE + text, "c", "explicate-control")
    )


def test_a_mask_stays_if_a_later_iteration_shifts_its_bits_into_view():
    text = """goto loop(0)
        loop(x): low = x shr 4; u8[p] = low; sum = low + y; next = sum & 65535
        if n != 0 goto loop(next) else done
        done: return"""
    assert "& 65535" in Blocks.show(STAGES["eliminate-dead-bits"].reference(parse(text)))


def same_bits(x, y):
    return (math.isnan(x) and math.isnan(y)) or struct.pack("d", x) == struct.pack("d", y)


@given(st.floats(width=32), st.sampled_from([2.0, -0.25, 2.0**126, 2.0**127, 2.0**-149, 3.0, 0.0]))
def test_a_division_by_a_float_keeps_its_result(x, divisor):
    new = simplified_float(b.Binary("div", b.Var("x", "f32"), b.Float(divisor, "f32")), {})
    assert (new.op == "mul") == (divisor in (2.0, -0.25, 2.0**126))
    assert same_bits(
        operation(new.op, "f32")(x, new.right.value), operation("div", "f32")(x, divisor)
    )


@pytest.mark.parametrize("constant, is_narrowed", [(0.5, True), (0.1, False), (1e300, False)])
def test_only_a_single_is_computed_as_one(constant, is_narrowed):
    x, wide, product = b.Var("x", "f32"), b.Var("wide", "f64"), b.Var("product", "f64")
    definitions = {
        "wide": b.Convert("fconv", "f64", x),
        "product": b.Binary("mul", wide, b.Float(constant, "f64")),
    }
    new = simplified_float(b.Convert("fconv", "f32", product), definitions)
    assert (new == b.Binary("mul", x, b.Float(single(constant), "f32"))) == is_narrowed


def test_an_order_that_a_branch_only_hands_on_is_kept():
    text = """function f(p: i64, q: i64, n) -> i32:
        order = call @memcmp(p, q, 4:i64); if n == 0 goto out(order) else out(0)
        out(result): return result"""
    assert "memcmp" in Blocks.show(STAGES["expand-library-calls"].reference(parse(text)))


@pytest.mark.parametrize("name", sorted(CHARACTER_FUNCTIONS))
def test_a_character_function_answers_as_the_library_does(name):
    text = f"""function main() -> i32:
        goto loop(-128)
        loop(c): answer = call @{name}(c); call @putchar(answer); next = c + 1
        if next < 256 goto loop(next) else done
        done: return 0"""
    calling = parse(text)
    expanded = STAGES["expand-library-calls"].reference(calling)
    assert f"call @{name}" not in Blocks.show(expanded)
    assert printed_by(expanded) == printed_by(calling)


# Right programs, each with the pass that makes it differ in what C leaves open.
LEFT_OPEN = {
    "expand-library-calls": """double fmin(double, double), pow(double, double);
        volatile double zero = -0.0, x = 95.97;
        int main(void) { return printf("%g %g %a", fmax(zero, 0), fmin(0, zero), pow(x, 2)); }""",
    "split-storage.2": """struct pair { int set, unset; }; void *malloc(size_t);
        int first(struct pair p) { return p.set; } int (*volatile call)(struct pair) = first;
        int main(void) { struct pair *p = malloc(8); p->set = 4; return call(*p); }""",
    "memoize": """int *volatile unset; void *malloc(size_t);
        int f(int n, int x) { return n > 9 ? x : n < 2 ? n : f(n - 1, x) + f(n - 2, x); }
        int main(void) { unset = malloc(4); return f(4, *unset); }""",
}


@pytest.mark.parametrize("last", LEFT_OPEN)
def test_the_checker_blames_no_pass_for_what_c_leaves_open(checked, last):
    assert checked(PRELUDE + LEFT_OPEN[last], "c", last, level=2).ending == "exit"
