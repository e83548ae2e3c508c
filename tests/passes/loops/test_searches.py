"""Skimming finds the same busy iterations, wherever they lie in a group or in their array."""

import pytest

SKIMMED = {
    "a bound": "while (i < n && a[i] != x) i = i + 1;",
    "a sentinel": "a[98] = x; while (a[i] != x) i = i + 1;",
    "downward": "i = 98; while (i > 98 - n && a[i] < x) { i = i - 1; k = k + 3; }",
    "to the array's start": "a[0] = x; i = 98; while (a[i] != x) i = i - 1;",
    "two arrays": "while (i <= n && a[i] == b[i + 1]) i = i + 1;",
    "two tests": "while (1) { i = i + 1; if (i == n + 1 || a[i] > 3 || b[i] == x) break; }",
    "a NaN": "f[at] = 0.0 / f[0]; f[98] = 9; while (f[i] <= 2.5) i = i + 1;",
    "two directions": "while (i < n && a[i] == b[98 - i]) i = i + 1;",
    "a test in some iterations": "while (i < n) { if (b[i] && a[i] == x) break; i = i + 1; }",
    "a frame": "int c[99]; while (k <= at) { c[k] = k; k = k + 1; } while (c[i] < at) i = i + 1;",
    "the greatest": "int m = 0; while (i < n) { if (a[i] > m) { m = a[i]; k = i; } i = i + 1; }",
    "the greatest's place": "while (i < n) { if (a[i] > a[k]) k = i; i = i + 1; }",
    "a rare store": """while (i < n) { if (a[i] == x) { a[i + 1] = x * (i % 5 > 0); k = k + 1; }
                                       i = i + 1; }""",
    "a rare call": "while (i < n) { if (a[i] + i > 99) putint(i); i = i + 1; }",
}
PLAIN = {
    "a store": "while (i < n && a[i] != x) { b[i] = 1; i = i + 1; } k = b[n];",
    "a sum": "while (i < n && a[i] != x) { k = k + i * i; i = i + 1; }",
    "a stride": "while (i < n && a[i] != x) i = i + 2;",
    "an index": "while (i < n && a[b[i]] != x) i = i + 1;",
    "a guarded cell": "k = -1; while (i < n) { if (k < 0 || a[i] > a[k]) k = i; i = i + 1; }",
}


@pytest.mark.parametrize("target", ["x86-64", "x86-32"])
@pytest.mark.parametrize("name", [*SKIMMED, *PLAIN])
def test_a_search(effect, name, target):
    text = f"""
        int a[99], b[99]; float f[99];
        int main() {{
            int at = 0, x = getint();
            while (at < 99) {{
                int i = 0, k = 0, n = 97 - at % 3 * 30;
                a[at] = x; {(SKIMMED | PLAIN)[name]} a[at] = 0; f[at] = 0;
                putint(i); putint(k); at = at + 1;
            }}
            return 0;
        }}"""
    result = effect("vectorize", text, "7", target=target)
    assert ("skim" in result.text) == (name in SKIMMED)


def test_a_counter_that_is_wider_than_an_address(effect):
    text = """int a[99]; volatile int n = 90;
              int main() { long long i = 0, bound = n; a[70] = 1;
                           while (i < bound && !a[i]) i++; return i; }"""
    assert "skim" in effect("vectorize", text, "", lang="c", target="x86-32").text


@pytest.mark.parametrize("target", ["x86-64", "x86-32", "aarch64"])
@pytest.mark.parametrize(
    "cell, test",
    [
        ("signed char", "a[i] > best"),
        ("unsigned short", "a[n - i] > best"),
        ("float", "a[2 * i] * a[2 * i + 1] > best"),
        ("double", "a[i] * a[i] * 0.001 > best"),
    ],
)
def test_cells_of_every_kind(effect, cell, test, target):
    text = f"""int printf(const char *, ...); volatile int size = 300;
        int main() {{
            {cell} a[700], best = 0; int n = size;
            for (int i = 0; i < 700; i++) a[i] = i % 61 == 60 ? i * 131 : i % 3;
            for (int i = 0; i < n; i++) if ({test}) {{ best = {test.split(">")[0]}; a[699] = i; }}
            printf("%d %d", (int)best, (int)a[699]); return 0;
        }}"""
    assert "skim" in effect("vectorize", text, "", lang="c", target=target).text


def test_a_count_that_some_iterations_skip_sets_no_limit(effect):
    text = """int a[999], b[999]; volatile int size = 20;
        int main() {
            int i = 0, m = size; a[500] = 1; b[900] = 7;
            if (m <= 0) return 1;
            do { int v = a[i++]; if (v > 0 && i >= m) return i % 256; } while (b[i] != 7);
            return 2;
        }"""
    assert "skim" in effect("vectorize", text, "", lang="c").text


def test_no_load_goes_through_a_pointer_that_a_busy_iteration_would_first_set(effect):
    text = """int a[200], b[200], x, *cell = &x, **volatile way = &cell;
        int main() {
            int **get = way, **set = way, hits = 0; b[31] = a[32] = 1;
            for (int i = 0; i < 200; i++) {
                if (a[i] == 1) *set = &x;
                if (b[i] > **get) { hits++; *set = 0; }
            }
            return hits;
        }"""
    # Only the copy for when the pointers are apart.
    assert effect("vectorize", text, "", lang="c").text.count("goto skim") == 1


def queens(tests, arrays="int column[9], rising[16], falling[17];"):
    return f"""{arrays}
        int place(int row, int n) {{
            if (row == n) return 1;
            int ways = 0, c = 0;
            while (c < n) {{
                if ({tests}) {{
                    column[c] = 1; rising[row + c] = 1; falling[row - c + n] = 1;
                    ways = ways + place(row + 1, n);
                    column[c] = 0; rising[row + c] = 0; falling[row - c + n] = 0;
                }}
                c = c + 1;
            }}
            return ways;
        }}
        int main() {{ return place(0, getint()); }}"""


@pytest.mark.parametrize(
    "later",
    [
        "!rising[row + c] && falling[row - c + n] != 1",
        "rising[row + c + column[c] * 0] == 0 && !falling[row - c + n]",
    ],
)
def test_a_chain_of_flags_is_one_test(effect, later):
    assert "& 15" in effect("convert-ifs", queens(f"!column[c] && {later}"), "6", "1").text


def test_a_flag_that_guards_a_subscript_still_does(effect):
    text = """int open[8], a[4], b[5];
        int main() {
            int n = getint(), i = 0; open[1] = 1; open[2] = 1; a[2] = 1; b[2] = 3;
            while (i < n) {
                if (open[i] && a[i * i / 2] && b[i + i / 3 * 99999] == 3) putint(i);
                i = i + 1;
            }
            return 0;
        }"""
    assert " | " in effect("convert-ifs", text, "8").text
