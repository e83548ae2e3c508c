"""Rows that are relaxed in place are jammed, if each needs only what the one above has passed."""

from itertools import product

import pytest


def relaxing(rows, cells, columns="j = 2; j < n; j++", behind="j - 1"):
    return f"""int printf(const char *, ...), scanf(const char *, ...);
        int a[24][20], width, divisor;
        int main() {{
            scanf("%d %d", &width, &divisor); int n = width, by = divisor;
            for (volatile int k = 0; k < 480; k++) a[k / 20][k % 20] = k * k % 101;
            for (int i = 5; i < 19; i++)
                for (int {columns}) a[i][j] = (a[i][{behind}] + a[i + {rows}][j + {cells}]) / by;
            unsigned s = 0;
            for (volatile int k = 0; k < 480; k++) s = s * 31 + a[k / 20][k % 20];
            return printf("%u", s) > 0;
        }}"""


@pytest.mark.parametrize("rows, cells", list(product([-5, -3, -1, 1, 4], [-1, 0, 2])))
def test_a_later_row_never_overtakes_an_earlier_one(effect, rows, cells):
    found = effect("unroll-and-jam", relaxing(rows, cells), "18 3", "4 2", "30 3", lang="c")
    assert found.changed == (abs(rows) >= 4 or rows * cells >= 0)


@pytest.mark.parametrize("cells", [-1, 0, 1])
def test_the_same_from_right_to_left(effect, cells):
    text = relaxing(-1, cells, "j = n; j > 1; j--", "j + 1")
    assert effect("unroll-and-jam", text, "18 3", "3 2", lang="c").changed == (cells >= 0)


def test_a_later_lane_divides_by_nothing_that_an_earlier_one_is_yet_to_store(effect):
    text = """int cells[40][41], *rows[40]; volatile int size = 32, which = 5;
        int main() {
            int n = size;
            for (volatile int k = 0; k < 1600; k++) cells[k / 40][k % 40] = k / 40 != 5 || k == 200;
            for (volatile int k = 0; k < 40; k++) rows[k] = cells[k];
            int *out = rows[which];
            for (int i = 0; i < n; i++) {
                int s = 1;
                for (int j = 0; j < n; j++) s += 1000 / rows[j][i];
                out[i + 1] = s;
            }
            return out[n] % 256;
        }"""
    assert not effect("unroll-and-jam", text, "", lang="c").changed
