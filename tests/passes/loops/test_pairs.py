"""A loop with a halved subscript is done in pairs, if it starts at an even number."""

import pytest


def upsampling(body, first="0", type="int", step="i++"):
    return f"""int printf(const char *, ...); volatile int sizes[] = {{0, 1, 2, 17, 40, 63}};
        int narrow[64], wide[64];
        int main() {{
            for (volatile int k = 0; k < 64; k++) narrow[k] = k * k;
            for (volatile int k = 0; k < 6; k++) {{
                {type} i, n = sizes[k]; unsigned s = 0;
                for (i = {first}; i < n; {step}) {body}
                for (volatile int j = 0; j < 64; j++) s = s * 3 + wide[j] + narrow[j];
                printf("%u %d ", s, (int)i);
            }}
            return 0;
        }}"""


@pytest.mark.parametrize("type", ["int", "unsigned", "long"])
@pytest.mark.parametrize(
    "body",
    [
        "wide[i] = narrow[i >> 1] + i;",
        "s += narrow[i >> 1] >> (i & 1) * 4 & 15;",
        "narrow[i >> 1] += narrow[i] & 99;",
    ],
)
def test_pairs_do_what_the_iterations_did(effect, body, type):
    assert effect("pair-iterations", upsampling(body, "2", type), "", lang="c").changed


@pytest.mark.parametrize("loop", [{"first": "1"}, {"first": "k"}, {"step": "i += 3"}], ids=str)
def test_a_pair_must_share_its_half(effect, loop):
    text = upsampling("wide[i] = narrow[i >> 1];", **loop)
    assert not effect("pair-iterations", text, "", lang="c").changed


def test_a_counter_that_wraps_is_left_to_the_loop_as_it_was(effect):
    text = """volatile unsigned last = 0x80000040; char cells[256];
        int main() {
            unsigned n = last, s = 0; cells[n & 1 | 64] = 3; cells[n & 1 | 192] = 5;
            for (unsigned i = 0x7fffffc0; i != n; i++) s += cells[(unsigned)((int)i >> 1) >> 24];
            return s;
        }"""
    assert effect("pair-iterations", text, "", lang="c").changed


def test_the_pairs_get_vectors(effect):
    assert effect("vectorize", upsampling("wide[i] = narrow[i / 2] * 5;"), "", lang="c").changed
