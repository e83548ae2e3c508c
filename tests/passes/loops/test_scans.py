"""A recurrence whose steps compose gets vectors, and gives what it gave, even where it wraps."""

import pytest

LENGTHS = ["61 5", "0 0", "7 -3", "8 2147483647", "33 -2147483648", "64 1073741823"]


def recurrence(body, loop="i = 1; i < n; i++", type="int"):
    return f"""int printf(const char *, ...), scanf(const char *, ...);
        {type} a[66], b[66], out[66];
        int main() {{
            int n, start; scanf("%d %d", &n, &start);
            for (volatile int k = 0; k < 66; k++) {{
                a[k] = k * k % 23 - 5; b[k] = k % 3 ? k % 7 : 2147483647 - k % 4; out[k] = start;
            }}
            {type} x = start, last = 1;
            for (int {loop}) {{ {body} }}
            for (volatile int k = 0; k < 66; k++) printf("%d ", (int)out[k]);
            return printf("%d %d", (int)x, (int)last) > 0;
        }}"""


SCANS = [
    "x += a[i]; out[i] = x;",
    "out[i] = x; x = x * 69069 + 1;",
    "x = x * 31 + a[i];",
    "x += (unsigned)x << 5; x = a[i] - x; out[i] = x;",
    "x = x * 1103515245 + 12345 & 0x7fffffff; last = x; x = x * 5 + 1 & 0x7fffffff; out[i] = last;",
    "x = (short)(x * 3 + a[i]); out[i] = x;",
    "x = x + 1 < b[i] ? x + 1 : b[i]; out[i] = x;",
    "x = (x < b[i] ? x : b[i]) + 2; out[i] = x;",
    "x = x - 3 > -b[i] ? x - 3 : -b[i]; out[i] = x;",
    "out[i] = out[i - 1] + 1 < b[i] ? out[i - 1] + 1 : b[i];",
    "if (a[i] == 4) out[i] = b[i] + 1; else out[i] = a[i] > out[i - 1] ? a[i] : out[i - 1];",
    "x = a[i] > 3 ? x * 3 + 1 : b[i]; out[i] = x;",
    "out[i] = a[i] * 3 - last + x; x = last; last = a[i];",
]


@pytest.mark.parametrize("body", SCANS)
def test_a_scan_gets_vectors(effect, body):
    assert (
        "i32x4" in effect("vectorize", recurrence(body), *LENGTHS, lang="c", target="x86-64").text
    )


@pytest.mark.parametrize("body", [SCANS[1], SCANS[6], SCANS[11], SCANS[12]])
@pytest.mark.parametrize("machine", [{"cpu": "avx2", "target": "x86-64"}, {"target": "aarch64"}])
def test_downward_and_on_other_machines(effect, body, machine):
    text = recurrence(body, "i = n; i > 0; i--")
    assert effect("vectorize", text, *LENGTHS, lang="c", **machine).changed


def test_an_unsigned_least(effect):
    text = recurrence(SCANS[6], type="unsigned")
    assert "umin" in effect("vectorize", text, *LENGTHS, lang="c", target="x86-64").text


@pytest.mark.parametrize(
    "body",
    [
        "x = x * a[i] + 1; out[i] = x;",
        "x = x - 1 < b[i] ? x - 1 : b[i]; out[i] = x;",
        "x = a[i] == 4 ? b[i] : x + 1 < a[i] ? x + 1 : a[i]; out[i] = x;",
        "x = (x + a[i] & 255) + a[i] & 65535; out[i] = x;",
        "x = x > 9 ? a[i] : x + 1; out[i] = x;",
    ],
)
def test_steps_that_do_not_compose(effect, body):
    assert not effect("vectorize", recurrence(body), *LENGTHS, lang="c", target="x86-64").changed


def test_a_total_that_is_also_stored_stays_a_reduction(effect):
    text = recurrence("if (a[i] < out[n]) out[n] = a[i]; else out[n] = out[n]; x += out[i];")
    effect("vectorize", text, *LENGTHS, lang="c", target="x86-64")
    text = recurrence("x = x < a[i] ? x : a[i]; out[0] = x;")
    found = effect("vectorize", text, *LENGTHS, lang="c", target="x86-64")
    assert found.changed and found.steps < 1


def test_a_load_that_may_not_be_made_is_fed_without_leaving_its_array(effect):
    text = """int a[40];
        int main() {
            int n = getint(), from = getint(), i = 0;
            while (i < n) { int x = i; if (i >= from) x = a[i - 1] * 3; a[i] = x % 99; i = i + 1; }
            return a[n - 1];
        }"""
    assert effect("carry-stores", text, "40 1", "40 7", "1 1", skip=("version-loops",)).changed


@pytest.mark.parametrize(
    "body",
    [
        "if (a[i] > 99) x += 1 << start;",
        "x += a[i]; if (a[i] > 99) x += 1 << start; out[i] = x;",
        "out[i] = a[i] > 99 ? b[i] >> start : 0;",
        "out[i] = a[i] < 3 ? (int)(a[i] * 3e8f) + 1 : 0;",
    ],
)
def test_what_is_unset_where_it_is_not_chosen_spoils_nothing(checked, body):
    checked(recurrence(body), "c", stdin=b"40 40", until="vectorize", level=2)
