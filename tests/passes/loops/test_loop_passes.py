"""Each loop pass does its work, and the awkward cases stay right."""

import random

import pytest

MAX, MIN = 2**31 - 1, -(2**31)
LENGTHS = ["100 3", "0 0", "1 0", "-5 2", "7 1", "8 8", "9 4", "16 0", "17 16", "33 40"]


def numbers(count, seed=1):
    chance = random.Random(seed)
    return f"{count} " + " ".join(str(chance.randint(-99, 99)) for _ in range(count))


def on_rows(body):
    """`body` sees n, m, rows of 256 integers a and b, and a row of floats x."""
    return f"""
        int a[256], b[256]; float x[256];
        int main() {{
            int n = getint(), m = getint(), i = 0, s = m, t = 0; float f = 0.1;
            getarray(a); getarray(b); getfarray(x);
            {body}
            putarray(256, a); putarray(256, b); putfarray(256, x);
            putint(s); putint(t); putfloat(f);
            return i;
        }}"""


def rows(heads=LENGTHS):
    return [f"{head} {numbers(256)} {numbers(256, 2)} {numbers(256, 3)}" for head in heads]


def counting(body):
    return on_rows(f"while (i < n) {{ {body} i = i + 1; }}")


def on_grids(inner, before="", after=""):
    """`inner` sees i up to n and j up to m, grids a and b, a grid of floats x, and a row r."""
    return f"""
        int a[40][40], b[40][40], r[40]; float x[40][40];
        int main() {{
            int n = getint(), m = getint(), i = 1, j = 0, s = 0; float f = 0;
            getarray(a[0]); getarray(b[0]); getfarray(x[0]);
            while (i < n) {{
                {before} j = 1; while (j < m) {{ {inner} j = j + 1; }} {after} i = i + 1;
            }}
            putarray(1600, a[0]); putarray(1600, b[0]); putfarray(1600, x[0]); putarray(40, r);
            putint(s); putfloat(f); putint(j);
            return i;
        }}"""


def grids(heads=("39 39", "0 0", "20 1", "17 2", "18 5", "2 30")):
    return [f"{head} {numbers(1600)} {numbers(1600, 2)} {numbers(1600, 3)}" for head in heads]


def on_numbers(body):
    return f"""int main() {{
        int i = getint(), n = getint(), s = getint(), m = getint();
        {body}
        putint(s); putch(32); putint(i); return 0;
    }}"""


def test_rotation_leaves_one_branch_an_iteration(effect):
    rotated = effect("rotate-loops", counting("s = s * 3 + a[i];"), *rows())
    assert rotated.changed and rotated.inner_tests == 0


def test_rotation_gives_continue_the_same_latch(effect):
    body = "if (a[i] < 0) { i = i + 1; continue; } b[i] = a[i];"
    assert "i32x4" in effect("vectorize", counting(body), *rows()).text


@pytest.mark.parametrize(
    "body",
    [
        "s = s + m;",
        "s = s - i * m + 7;",
        "s = s / 4;",
        "s = s * 8;",
        "s = m;",
        "s = (s + m) % 1000003;",
    ],
)
def test_closed_forms(effect, body):
    edges = [
        f"{MAX - 9} {MAX} {MIN} {MAX}",
        f"{MIN} {MIN + 7} -77 -3",
        f"0 3 {MIN} 1",
        "0 6 -99999 5",
    ]
    inputs = ["0 2000 5 9", "4 4 1 1", "9 2 1 1", "0 1 3 4", "0 50 1000002 2147000000", *edges]
    program = on_numbers(f"while (i < n) {{ {body} i = i + 1; }}")
    assert effect("close-forms", program, *inputs).steps < 0.02


def test_a_counter_that_leaps_over_its_bound_keeps_the_loop_going(effect):
    program = on_numbers("while (i < n) { s = s + 1; i = i + 1000000000; }")
    assert effect("close-forms", program, f"0 {MAX - 99999999} 0 0", "0 5 0 0").changed


def test_full_unrolling_counts_by_running_the_counter(effect):
    program = on_numbers("i = 1; while (i < 5000) { s = s * 2 + m * m / i; i = i * 2; }")
    unrolled = effect("unroll-fully", program, "0 0 3 12345", "0 0 3 -12345")
    assert unrolled.changed and unrolled.loops == 0


def test_a_loop_that_fills_a_local_table_is_unrolled(effect):
    fill = "int t[30]; t[0] = 1; i = 1; while (i < 30) { t[i] = t[i - 1] * 2; i = i + 1; }"
    assert effect("unroll-fully", on_numbers(fill + "s = t[n];"), "0 29 0 0").loops == 0


def test_full_unrolling_keeps_early_exits(effect):
    program = on_rows("while (i < 6) { if (a[i] > n) break; s = s * 3 + a[i]; i = i + 1; }")
    assert effect("unroll-fully", program, *rows(["100 0", "-100 0", "50 0"])).changed


@pytest.mark.parametrize("store, unrolls", [("", True), ("b[t] = s;", False)])
def test_a_filters_taps_are_unrolled_for_the_loop_around_them(effect, store, unrolls):
    taps = " + ".join(f"a[i + t * 9 + {k}] * a[t * 9 + {200 + k}]" for k in range(9))
    gather = f"s = 0; t = 0; while (t < 4) {{ s = s + {taps}; {store} t = t + 1; }}"
    assert effect("unroll-fully", counting(f"{gather} b[i] = s;"), *rows()).changed == unrolls


def test_unswitching(effect):
    program = counting("if (m > 2) a[i] = s; else s = s * 5 + b[i];")
    unswitched = effect("version-loops.2", program, *rows())
    assert (unswitched.loops, unswitched.inner_tests) == (2, 0)


def test_a_settled_test_is_not_made_again(effect):
    program = counting("if (t < m) { t = t + 1; s = s * 7; } a[i] = s;")
    assert effect("version-loops.2", program, *rows()).changed
    unsettled = counting("if (t < m) { t = t + 2; s = s * 7; } else t = t - 1; a[i] = s;")
    assert not effect("version-loops.2", unsettled, *rows()).changed


@pytest.mark.parametrize("test", ["i < m", "i <= m", "i > m", "m <= i", "i == 0"])
def test_splitting_a_range(effect, test):
    program = counting(f"if ({test}) a[i] = s; else s = s * 5 + b[i];")
    split = effect("version-loops.2", program, *rows([*LENGTHS, f"9 {MAX}", f"9 {MIN}"]))
    assert split.changed and split.inner_tests == 0


def test_a_loop_that_keeps_dividing_gets_a_version_that_masks(effect):
    program = on_numbers("while (n != 0) { s = s * 3 + n % 2; n = n / 2; }")
    inputs = [f"0 {n} 0 0" for n in (1000, 0, -1000, MAX, MIN)]
    assert effect("version-loops.1", program, *inputs).loops == 2
    assert " & 1" in effect("unroll-fully", program, *inputs).text


def test_a_load_is_hoisted_until_it_is_overwritten(effect):
    program = counting("a[i] = a[m] + b[i];")
    assert effect("version-loops.2", program, *rows()).changed
    assert "i32x4" in effect("vectorize", program, *rows()).text


def test_a_stored_value_is_carried_to_the_next_iteration(effect):
    for body in ("a[i + 1] = a[i] * 3 + b[i];", "a[i + 3] = a[i] * 3 - a[i + 1] + a[i + 4];"):
        assert effect("carry-stores", counting(body), *rows()).changed
    for spoiled in ("a[i + 1] = a[i] * 3; a[m] = 1;", "s = s + a[i]; if (b[i]) a[i + 1] = s;"):
        assert not effect("carry-stores", counting(spoiled), *rows(LENGTHS[:1])).changed


def test_the_latest_of_several_stores_is_carried(effect):
    body = "t = a[i]; a[i] = s; a[i + 2] = t + b[i]; a[i + 1] = t * 3; s = s + t;"
    assert effect("carry-stores", counting(body), *rows()).changed
    overwritten = "a[i + 2] = a[i] * 3; if (b[i] > 0) a[i + 1] = 7;"
    assert not effect("carry-stores", counting(overwritten), *rows(LENGTHS[:1])).changed


@pytest.mark.parametrize("target", ["x86-64", "x86-32"])
@pytest.mark.parametrize(
    "body",
    [
        "if (a[i] % 2 == 0) { b[t] = a[i]; t = t + 1; }",
        "if (a[i] < m) { int k = a[t]; a[t] = a[i]; a[i] = k; t = t + 1; }",
        "if (a[i] < 100) ; else { b[t + 9999] = a[t - 9999]; t = t + 1; }",  # It never runs.
    ],
)
def test_a_loop_that_picks_loses_its_branch(effect, body, target):
    inputs = rows(["255 0", "255 -99", "255 100", "128 0", "129 100", *LENGTHS[:4]])
    converted = effect("convert-ifs", counting(body), *inputs, target=target)
    assert "else &scratch" in converted.text or "= &scratch" in converted.text


def test_a_loop_that_picks_next_to_nothing_goes_back_to_its_branch(effect):
    inner = "if (a[i % 256] < m) { b[t % 256] = i; t = t + 1; }"
    mixed, rare = (
        effect("convert-ifs", counting(inner), *rows([f"8000 {m}"])).steps for m in (-50, -99)
    )
    assert rare < 1.05 < mixed


@pytest.mark.parametrize("op", "/%")
def test_division_by_an_invariant(effect, op):
    dividends = [0, 1, -1, 6, -7, MAX, MAX - 1, MIN + 1, 2**30, -(2**30), 715827882, MIN]
    divisors = [7, 1, 2, -2, 3, -3, 641, 2**30, 2**30 + 1, MAX, -MAX, MIN]
    data = f"{len(dividends)} {' '.join(map(str, dividends))} 0 0"
    inputs = [f"12 {divisor} {data}" for divisor in divisors] + [f"11 -1 {data}", f"0 0 {data}"]
    assert effect("divide-by-constants", counting(f"b[i] = a[i] {op} m;"), *inputs).changed


VECTOR_BODIES = [
    "a[i] = a[i] * m - b[i] + i;",
    "a[i] = b[i] / 7 + b[i] % -10 + b[i] / 8;",
    "x[i] = -x[i] / 3 + a[i]; b[i] = x[i];",
    "s = s + a[i] * b[i]; if (a[i] > t) t = a[i];",
    "if (a[i] != 3 && x[i] <= 4.5) s = s - b[i];",
    "if (a[i] < b[i]) a[i] = b[i]; else b[i] = a[i] == b[i];",
    "if (a[i] % 2 == 0) b[i] = 1;",
    "a[i + m] = a[i + 3] + 1;",
    "a[200 - i] = a[200 - i - m] * 2;",
    "f = f + x[i] / (i * i + 1);",
    "t = a[i] * 3; b[i] = t + a[2 * i] * t * t * t - i * t;",
    "a[m] = a[m] + a[i + 9] * 3;",
]


@pytest.mark.parametrize("body", VECTOR_BODIES)
def test_vectorization(effect, body):
    assert "32x4" in effect("vectorize", counting(body), *rows()).text


def test_vectors_take_fewer_steps(effect):
    assert effect("vectorize", counting("a[i] = a[i] * m - b[i];"), *rows(["256 3"])).steps < 0.4


@pytest.mark.parametrize(
    "body",
    ["a[i + 1] = a[i] / 3;", "s = s * a[i]; b[i] = s;", "a[b[i] + 99] = i;", "f = f + x[i];"],
)
def test_iterations_that_need_each_other_stay_scalar(effect, body):
    assert not effect("vectorize", counting(body), *rows(LENGTHS[:1])).changed


def test_an_access_that_the_loop_would_skip_stays_inside_its_array(effect):
    program = counting("if (a[i] > 200 - i) b[i + m] = 1;")
    assert effect("vectorize", program, *rows(["200 9", "100 250", "100 -40"])).changed


@pytest.mark.parametrize(
    "target, cpu", [("x86-64", ""), ("x86-64", "avx2"), ("x86-32", ""), ("aarch64", "")]
)
def test_vector_instructions(job, target, cpu):
    from driver.checker.behaviour import observe
    from languages.kit.depth import with_deep_stack

    text = on_rows(" ".join(f"i = 0; while (i < n) {{ {x} i = i + 1; }}" for x in VECTOR_BODIES))
    outputs = []
    for level in (0, 2):
        each = job(text, "sysy", level=level, target=target, cpu=cpu)
        program = with_deep_stack(each.run)
        outputs.append(observe(program, each.final_language, rows(["37 20"])[0].encode(), 10**7))
    assert outputs[0].stdout == outputs[1].stdout != b""
    assert (
        "vzeroupper" if cpu else "blendvps" if target[0] == "x" else "bsl"
    ) in each.final_language.show(program)


def test_c_pointers_that_overlap_and_unsigned_counters(effect):
    program = """
        int getchar(void), putchar(int), cells[200];
        static void shift(int *to, const int *from, unsigned n) {
            for (unsigned i = 0; i != n; i++) to[i] = (unsigned)from[i] / 3 + (from[i] < 9u);
        }
        int main(void) {
            for (int i = 0; i < 200; i++) cells[i] = i * i * 4099 - 50;
            int to = getchar() - 'a', n = getchar() - 'a';
            shift(cells + to, cells + 5, 4 * n);
            for (int i = 0; i < 200; i++) putchar(cells[i]);
        }"""
    inputs = [to + "z" for to in "aefghijz"] + ["aa", "ab"]
    assert "umulh" in effect("vectorize", program, *inputs, lang="c").text


def test_volatile_accesses_are_left_alone(effect):
    program = "volatile int a[64]; int main(void) { for (int i = 0; i < 64; i++) a[i] = i; }"
    assert not effect("vectorize", program, "", lang="c").changed


@pytest.mark.parametrize(
    "before, inner, after",
    [
        ("s = b[0][i];", "s = s - a[0][j] * a[j][i];", "b[0][i] = s;"),
        ("s = 0;", "s = s + b[1][j] * a[j][i];", "a[3][i] = s;"),
        ("f = 0.5;", "f = f + x[i][j] * x[i][j];", "x[i][0] = f;"),
        ("f = i;", "f = f * 0.5 + x[j][i]; x[j][i] = f;", ""),
        ("", "if (a[0][i] < a[j][i] + r[j]) a[0][i] = a[j][i] + r[j];", ""),
        ("s = 0;", "if (a[j][i] > 0) s = s + b[j][i];", "r[i] = s;"),
        ("s = 0;", "s = s + a[j][i] * r[j];", "r[i] = s % 7 + 1;"),
        ("s = 0;", "s = s + a[j][i];", "a[2][i + 1] = s;"),
    ],
)
def test_unroll_and_jam(effect, before, inner, after):
    program = on_grids(inner, before, after)
    assert effect("unroll-and-jam", program, *grids(), skip=("interchange",)).changed


def test_jamming_spares_a_load_that_is_only_used_after_the_inner_loop(effect):
    inner = "t = a[j - 1][i + 1]; s = s + a[j][i]; a[j][i] = s;"
    program = on_grids(inner, "s = 0; int t = 0;", "r[i] = t;")
    rotated = program.replace("while (j < m)", "while (j < 30)")
    assert not effect("unroll-and-jam", rotated, *grids(), skip=("interchange",)).changed


def test_jamming_a_triangle(effect):
    program = on_grids("s = s - a[0][j] * a[j][i];", "s = a[0][i];", "a[0][i] = s;")
    assert effect("unroll-and-jam", program.replace("j < m", "j < i"), *grids()).changed


@pytest.mark.parametrize(
    "inner, is_legal",
    [
        ("a[j][i] = a[j][i] + b[j][i] * i;", True),
        ("a[j][i] = a[j - 1][i - 1] + a[j + 1][i];", True),
        ("a[j][i] = a[j - 1][i + 1] + 1;", False),
        ("a[j][i] = a[j + 1][i - 1] + 1;", False),
        ("r[i - 1] = r[i + 1] + b[j][i];", False),
    ],
)
def test_interchange(effect, inner, is_legal):
    assert effect("interchange", on_grids(inner), *grids()).changed == is_legal


def test_interchange_does_not_repeat_a_load_that_the_inner_loop_overwrites(effect):
    program = on_grids("r[i] = s + j; b[j][i] = s;", before="s = r[i] + 1;")
    assert effect("interchange", program, *grids()).steps < 1.1  # It takes the original nest.


@pytest.mark.parametrize("target", ["x86-64", "riscv32"])
def test_unrolling_and_strength_reduction(effect, target):
    program = counting("s = s / 2 + a[i]; b[2 * i + 1] = s;")
    assert effect("unroll", program, *rows(), target=target).changed
    reduced = effect("reduce-strength", program, *rows(), target=target)
    assert "cursor" in reduced.text


@pytest.mark.parametrize("target", ["x86-64", "riscv32"])
@pytest.mark.parametrize(
    "body, is_stepped",
    [
        ("s = s / 2 + (7 - m * (i - n));", True),
        ("s = s / 2 + (i * m + n) / 3; if (s > 50) s = i * m;", True),
        ("s = s / 2 + (i * m + s);", True),
        ("if (a[i] > 90) break; b[i] = m * i - n;", True),
        ("s = s / 2 + i * i;", False),
        (" ".join(f"s = s / 2 + i * (m / {each});" for each in range(3, 14)), False),
        ("s = s / 2 + i * a[i];", False),
        ("if (a[i] > 50) { putint(i * m); }", False),
    ],
)
def test_a_product_of_the_counter_is_stepped(effect, target, body, is_stepped):
    inputs = rows(["0 3", "1 -5", "9 7", f"30 {MAX}", "31 -77777777"])
    reduced = effect("reduce-strength", counting(body), *inputs, target=target)
    assert ("product" in reduced.text) == is_stepped


@pytest.mark.parametrize("target", ["x86-64", "riscv32"])
@pytest.mark.parametrize(
    "body",
    [
        "s = s + a[i] * m; a[i] = s % 100; s = s / 100;",
        "t = s + b[i] + a[i] * m; s = t / 16; a[i] = t % 16; b[i] = t % 16 + t / 16;",
        "a[i + 1] = a[i + 1] + a[i] / 10; a[i] = a[i] % 10;",
    ],
)
def test_a_carry_is_right_whatever_its_sign(effect, target, body):
    inputs = rows(["0 3", "1 -5", "40 7", "40 -7", f"30 {MAX}"])
    assert "natural" in effect("guess-remainders", counting(body), *inputs, target=target).text


def test_a_cursor_does_not_end_a_loop_whose_bound_is_out_of_reach(effect):
    program = counting("if (a[i] > 90) break; s = s * 3 + a[i];")
    inputs = rows([f"{2**30 + 1} 0", f"{MAX} 0", "3 0"])
    assert effect("reduce-strength", program, *inputs, target="riscv32").changed


def test_a_vector_loop_over_a_partly_set_array_is_not_blamed(checked, compiled):
    program = """
        int main() {
            int n = getint(), a[64], b[64], i = 0;
            while (i < n) { if (i % 3 == 0) a[i] = i; i = i + 1; }
            i = 0;
            while (i < n) { b[i] = a[i] + 1; i = i + 1; }
            i = 0;
            while (i < n) { putint(b[i]); i = i + 30; }
            return 0;
        }"""
    assert "i32x4" in repr(compiled(program, "sysy", until="vectorize", level=2))
    assert checked(program, "sysy", stdin=b"64", level=2).stdout == b"13161"


@pytest.mark.parametrize("test", ["<", ">="])
def test_the_extreme_of_three_takes_the_late_one_last(effect, test):
    body = "t = b[i]; int u = a[i]; if (s ? t) t = s; if (t ? u) u = t; s = u + 1 - i % 3;"
    program = counting(body.replace("?", test).replace("t = b", "int t = b"))
    assert effect("reassociate.2", program, *rows(), target="armv7").changed


@pytest.mark.parametrize("body, unrolls", [("t[i] = i * i;", True), ("s = s * 3 + t[i];", False)])
def test_a_long_loop_is_written_out_only_to_fill_a_local_table(effect, body, unrolls):
    program = f"""int main() {{ int t[32], i = 0, s = 0; getarray(t);
                  while (i < 32) {{ {body} i = i + 1; }} return s + t[getint()]; }}"""
    assert effect("unroll-fully", program, f"{numbers(32)} 5").changed == unrolls
