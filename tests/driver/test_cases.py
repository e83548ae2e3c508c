import pytest

RIGHT = {
    "sum.egg": "1 + 2",
    "sum.out": "3\r\n0\r\n\r\n",
    "deep/static.egg": "x",
    "deep/static.err": "UNBOUND\n",
    "dynamic.egg": "1 + true",
    "dynamic.err": "expected a number",
    "echo.SY": "int main() { putint(getint()); return 3; }",
    "echo.in": "17",
    "echo.out": "17\n3",
    "ir.ir.txt": "(RET, , 4)",
    "ir.out": "4\n0\n",
    "alone.egg": "1",
}


@pytest.mark.parametrize("flags", [["-j1"], ["-j2", "--check"], ["-j1", "--until", "parse"]])
def test_right_cases_pass(run, write, flags):
    for name, text in RIGHT.items():
        write(f"cases/{name}", text)
    result = run("test", "cases", *flags)
    assert result.status == 0
    assert result.out == "5 passed, 0 failed\n"
    assert "alone.egg" in result.err


@pytest.mark.parametrize(
    "program, expectation, text, complaint",
    [
        ("1 + 2", "a.out", "4\n0\n", "expected '4', seen '3'"),
        ("1 + 2", "a.out", "3\n1\n", "expected exit status 1"),
        ("1 + 2", "a.err", "3", "expected the error"),
        ("1 + true", "a.err", "overflow", "expected a number"),
        ("x", "a.out", "1\n", "unbound"),
        ("x # arity", "a.err", "arity", "unbound"),
        ("def f(n): f(n) f(0)", "a.out", "0\n", "still running after 1 seconds"),
    ],
)
def test_wrong_cases_fail(run, write, program, expectation, text, complaint):
    write("a.egg", program)
    write(expectation, text)
    result = run("test", ".", "--timeout", "1")
    assert result.status == 1 and complaint in result.out and "0 passed, 1 failed" in result.out


def test_a_folder_without_cases_is_no_success(run):
    assert run("test", ".").status == 2
    assert run("test", "nowhere").status == 2
