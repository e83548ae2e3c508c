"""A tuple that its callers only take apart is never made, and any other still is."""

import pytest

SPLIT = """
def range(n): if n == 0: false else: (n, range(n - 1))
def split(l): if l == false: (false, false) else: let r = split(l[1]) in ((l[0], r[1]), r[0])
"""


@pytest.mark.parametrize("target", ["x86-32", "x86-64"])
@pytest.mark.parametrize(
    "rest, expected, applies",
    [
        ("let r = split(range(3)) in r[0]", "(3, (1, false))", True),
        # The second call must not overwrite what the first gave.
        (
            "let a = split(range(2)), b = split(range(1)) in (a[1], b[0], a[0])",
            "((1, false), (1, false), (2, false))",
            True,
        ),
        ("split(range(1))", "((1, false), false)", False),
        ("def f(n): if n > 0: f(n - 1) else: split(false)\nf(2) == (false, false)", "true", False),
        ("def f(n): if n > 0: f(n - 1) else: n\nsplit(range(2))[f(5)]", "(2, false)", False),
    ],
)
def test_results(checked, compiled, rest, expected, applies, target):
    options = {"level": 2, "target": target}
    assert bool(compiled(SPLIT + rest, "egg", "return-elements", **options).data) == applies
    assert checked(SPLIT + rest, "egg", **options).stdout.decode().strip() == expected
