"""A stencil's tests for the border leave the interior of its grid, and nothing else changes."""

import pytest

SIZES = ["30 0", "1 0", "4 0", "5 1", "30 -7", "30 2147483640", "30 -2147483648"]


def filtered(inside, position="j + q + shift", reach="2", test="<"):
    return f"""int printf(const char *, ...), scanf(const char *, ...);
        int cells[64], out[64], shift, size;
        int main() {{
            scanf("%d %d", &size, &shift); int n = size;
            for (volatile int k = 0; k < 64; k++) cells[k] = k * k;
            for (int j = 0; j {test} n; j++) {{
                int total = 0;
                for (int q = -({reach}); q <= {reach}; q++) {{
                    int at = {position};
                    if ({inside}) total += cells[at] * (q + 9); else total++;
                }}
                out[j] = total;
            }}
            for (volatile int k = 0; k < 64; k++) printf("%d ", out[k]);
            return 0;
        }}"""


@pytest.mark.parametrize(
    "shape",
    [
        {"inside": "at >= 0 && at < n"},
        {"inside": "!(at <= 0 || n < at)", "test": "<="},
        {"inside": "(unsigned)at < n", "reach": "n % 4"},
        {"inside": "at > -1 && at < 50", "position": "2 * j + q + shift"},
        {"inside": "at >= 0 && at < n", "position": "n - j + q + shift", "reach": "n % 7"},
    ],
    ids=str,
)
def test_the_interior_gets_a_version(effect, shape):
    found = effect("version-loops.2", filtered(**shape), *SIZES, lang="c")
    assert "role=check" in found.text


def test_the_interior_gets_vectors(effect):
    text = filtered("at >= 0 && at < n", "j + q")
    assert effect("vectorize", text, *SIZES[:4], lang="c", target="x86-64").changed


def test_a_position_that_is_loaded_has_no_interior(effect):
    text = filtered("at >= 0 && at < n", "cells[j] + q")
    assert "role=check" not in effect("version-loops.2", text, *SIZES[:4], lang="c").text


def test_a_bound_that_the_guard_has_loaded_is_not_loaded_again(effect):
    text = """int scanf(const char *, ...), cells[9][9];
        int main() {
            int n; scanf("%d", &n);
            for (int i = 0; i < n; i++) for (int j = 0; j != i; j++) cells[i][j] = i;
            return cells[5][3];
        }"""
    assert effect("hoist-invariants", text, "9", "0", lang="c").text.count("= i32[&n") == 1


def ring(subscript):
    return filtered("1", subscript, reach="1").replace("cells[64]", "cells[160]")


@pytest.mark.parametrize(
    "subscript", ["(j + q + n + shift) % n + 64", "j + q + shift & 63", "(j + q + shift) % 70 + 70"]
)
def test_a_subscript_that_wraps_round_is_a_difference_in_between(effect, subscript):
    sizes = [*SIZES, "60 50", "60 1073741800"]
    assert "role=check" in effect("version-loops.2", ring(subscript), *sizes, lang="c").text
    assert effect("vectorize", ring(subscript), *sizes, lang="c", target="x86-64").changed


def test_a_short_period_is_not_worth_a_version(effect):
    assert not effect("version-loops.2", ring("j + q & 7"), *SIZES, lang="c").changed


def test_a_cell_that_the_row_overwrites_may_be_loaded_under_a_condition(effect):
    text = """int d[400];
        int main() {
            int n = getint(), k = getint(), at = getint(), j = 0;
            while (j < 400) { d[j] = j * j % 31 - getint(); j = j + 1; }
            j = 0;
            while (j < n) {
                if (d[k + j] >= 0 && d[at] + d[k + j] < d[40 + j]) d[40 + j] = d[at] + d[k + j] - 9;
                j = j + 1;
            }
            putarray(400, d); return 0;
        }"""
    inputs = ["60 200 47" + " 3" * 400, "60 40 99" + " 9" * 400, "60 200 99999999" + " 99" * 400]
    assert effect("vectorize", text, *inputs, target="x86-64").changed
