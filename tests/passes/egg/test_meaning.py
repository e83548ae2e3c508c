"""What programs mean, in the interpreter of every language down to Blocks."""

import pytest

LAST = "explicate-control"


@pytest.mark.parametrize(
    ("text", "output"),
    [
        ("1 + 2 * 3", "9"),
        ("(1073741823 < -1, -1073741824 < 1, 2 > 2)", "(false, true, false)"),
        ("(-2 * 3, -32768 * 32768, sub1(add1(4)))", "(-6, -1073741824, 4)"),
        ("let x = 1 in (let x = 2 in x) + x", "3"),
        ("let x = 1 in let y = x, x = x + 1 in (x, y)", "(2, 1)"),
        ("(print(1), print(2))[print(0)]", "1 2 0 1"),
        ("if false: print(1) + 1 else: print(2)", "2 2"),
        ("(isnum(1), isnum(true), isnum((1,)))", "(true, false, false)"),
        ("(isbool(3), isbool(false), isbool((1, 2)))", "(false, true, false)"),
        ("(istuple(0), istuple(true), istuple((1,)))", "(false, false, true)"),
        ("((1, (2,)) == (1, (2,)), (1,) == (1, 1), (1,) == 1)", "(true, false, false)"),
        ("def eq(a, b): (a == b) (eq(1, true), eq(0, false), eq(3, 3))", "(false, false, true)"),
        ("((1,), (1, 2), (1, 2, 3), (1, 2, 3, 4))[3]", "(1, 2, 3, 4)"),
        ("def eax(x): x def main(eax): eax + 1 eax(main(1))", "2"),
        ("def f(a, b, n): if n == 0: (a, b) else: f(b, a, n - 1) f(1, 2, 3)", "(2, 1)"),
        ("let big = (" + "7, " * 700 + "8) in (big[700], big[0])", "(8, 7)"),
    ],
    ids=range(16),
)
def test_prints(checked, text, output):
    behaviour = checked(text, "egg", until=LAST)
    assert (behaviour.stdout.decode().split(), behaviour.status) == (output.split(), 0)


@pytest.mark.parametrize(
    ("text", "output", "phrase", "status"),
    [
        ("add1(true)", "", "expected a number", 1),
        ("print(true) + print(1)", "true 1", "expected a number", 1),
        ("1 < (1,)", "", "expected a number", 1),
        ("if 1: 2 else: 3", "", "expected a boolean", 2),
        ("if (true,): 2 else: 3", "", "expected a boolean", 2),
        ("add1(1073741823)", "", "overflow", 3),
        ("-1073741824 - 1", "", "overflow", 3),
        ("let unused = -1073741824 * -1 in 0", "", "overflow", 3),
        ("1[true]", "", "expected tuple", 4),
        ("(1 + 1)[0]", "", "expected tuple", 4),
        ("(1,)[true]", "", "expected number", 4),
        ("(1, 2)[-1]", "", "index too small", 4),
        ("(1, 2)[2]", "", "index too large", 4),
        ("(1, 2)[1073741823]", "", "index too large", 4),
    ],
)
def test_fails(checked, text, output, phrase, status):
    behaviour = checked(text, "egg", until=LAST)
    assert (behaviour.stdout.decode().split(), behaviour.status) == (output.split(), status)
    assert phrase in behaviour.message
