"""The parser and the static errors."""

import pytest

from languages.egg import Egg
from languages.egg.forms import Arithmetic, Call, Equal, Index, Num, Tuple, Var
from languages.kit import children
from languages.kit.depth import NESTING_LIMIT
from languages.source import CompileError

x, one = Var("x"), Num(1)


@pytest.fixture
def errors(compiled):
    def diagnostics(text):
        with pytest.raises(CompileError) as caught:
            compiled(text, "egg", until="check-well-formed")
        return [(*each.at[:2], each.message) for each in caught.value.diagnostics]

    return diagnostics


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("x + 1 * x", Arithmetic("*", Arithmetic("+", x, one), x)),
        ("x == x + 1", Arithmetic("+", Equal(x, x), one)),
        ("x-1", Arithmetic("-", x, one)),
        ("x -1", Arithmetic("-", x, one)),
        ("x[1]-1", Arithmetic("-", Index(x, one), one)),
        ("x - -1", Arithmetic("-", x, Num(-1))),
        ("def f(x): x\n-1", Num(-1)),
        ("(1)", one),
        ("(1,)", Tuple([one])),
        ("f\n()", Call("f", [])),
        ("else # is a name without its colon: 注释", Var("else")),
        ("0" * 5000 + "1", one),
    ],
    ids=range(12),
)
def test_reads(compiled, text, tree):
    assert compiled(text, "egg", until="parse").main == tree


@pytest.mark.parametrize(
    ("text", "line", "column", "expected"),
    [
        ("", 1, 1, "the main expression, found the end of the file"),
        ("def f(x): x\n(1)\n\n", 2, 4, "the main expression, found the end of the file"),
        ("()", 1, 2, "an expression, found `)`"),
        ("(1, 2,)", 1, 7, "an expression, found `)`"),
        ("- 1", 1, 1, "an expression, found `-`"),
        ("4 / 2", 1, 3, "an operator or the end of the file, found `/`"),
        ("let x = 1\nx", 2, 1, "`,` or `in`, found `x`"),
        ("let end = 1 in 2", 1, 5, "a variable's name, found `end`"),
        ("if true: 1 else : 2", 1, 12, "`else:`, found `else`"),
        ("1 + let x = 1 in x", 1, 5, "an operand, found `let`: put the `let` in parentheses"),
        ("1 + \x00", 1, 5, "an expression, found the character U+0000"),
    ],
)
def test_says_what_it_expected(errors, text, line, column, expected):
    assert errors(text) == [(line, column, f"parse error: expected {expected}")]


def test_reports_every_static_error_in_order(errors):
    text = """\
def f(a, a): b
def f(): let c = c, c = 1073741824 in g(-1073741825)
if true: 1 else: f(1)"""
    found = errors(text)
    expected = [
        (1, 10, "duplicate parameter"),
        (1, 14, "unbound"),
        (2, 5, "duplicate function"),
        (2, 18, "unbound"),
        (2, 21, "duplicate binding"),
        (2, 25, "too large"),
        (2, 39, "not defined"),
        (2, 41, "too large"),
        (3, 18, "arity"),
    ]
    assert [place for *place, _ in found] == [place for *place, _ in expected]
    assert all(phrase in error[2] for error, (*_, phrase) in zip(found, expected, strict=True))


def test_a_literal_of_any_length_is_too_large(errors):
    assert "too large" in errors("9" * 10_000)[0][2]


@pytest.mark.parametrize(("before", "after"), [("(", ")"), ("add1(", ")"), ("(1,)[", "]")])
def test_nesting_has_a_limit(compiled, errors, before, after):
    depth = NESTING_LIMIT
    compiled(before * depth + "0" + after * depth, "egg", until="anf")
    assert "limit of 5,000" in errors(before * (depth + 1) + "0" + after * (depth + 1))[0][2]


@pytest.mark.parametrize(
    ("text", "output"),
    [
        ("0" + " + 1" * 6000, b"6000\n"),
        ("let x = 0 in " + "let x = x + 1 in " * 6000 + "x", b"6000\n"),
        ("if false: 0 else: " * 6000 + "7", b"7\n"),
        ("print(1)" + " + 0" * 120 + " + print(2) * 2", b"1\n2\n6\n"),
    ],
    ids=["sum", "lets", "ladder", "order"],
)
def test_long_programs_are_not_nested(checked, text, output):
    assert checked(text, "egg", until="uniquify").stdout == output


def test_a_long_chain_is_shallow(compiled):
    level, depth = [compiled("0" + " + 1" * 2000, "egg", until="parse")], 0
    while level := [child for form in level for child in children(form)]:
        depth += 1
    assert depth < 60


@pytest.mark.parametrize(
    "text",
    [
        "def f(x): (x) (1, 2)",
        "def f(x): let y = x in (y) (1 + 2) * 3",
        "def f(x): x\n-1 - -1",
        "(let x = 1 in x) + (if true: 1 else: 2)[(let i = 0 in i)]",
        "1 - (2 - 3) == (isnum(4), (5,))",
        "if (if a: b else: c): let b = let c = a in c, d = 1 in b else: f(if a: 1 else: 2)",
    ],
)
def test_the_printed_program_reads_back(compiled, text):
    program = compiled(text, "egg", until="parse")
    assert compiled(Egg.show(program), "egg", until="parse") == program
