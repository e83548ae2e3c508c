"""SysY's own rules, through every pass of the front end and its interpreters."""

# ruff: noqa: E501 (a program to a line)

import pytest

# Definitions, the body of `main`, and what it prints.
PROGRAMS = {
    "numerals": ("", "putint(017 + 0X1f); putint(-2147483648); putint(0x80000000);", "46-2147483648-2147483648"),
    "float numerals": ("", "putfloat(03.14); putfloat(0x.AP-3); putfloat(.0);", "0x1.91eb86p+10x1.4p-40x0p+0"),
    "folding is in single precision": ("const float E = 16777216.0 + 1 + 1;", "putint(E);", "16777216"),
    "a constant is converted": ("const int TWO = 2.9; int a[TWO] = {TWO};", "putarray(TWO, a);", "2: 2 0\n"),
    "constant arrays": ("const int A[2][2] = {{3}, 4}; int b[A[0][0]] = {A[1][0], A[0][1]};", "putarray(3, b); putarray(4, A);", "3: 4 0 0\n4: 3 0 4 0\n"),
    "braces": ("", "int a[3][2] = {1, 2, {3}, 5}, b[3][2] = {{}, {3, 4}, 5, 6}; putarray(6, a); putarray(6, b);", "6: 1 2 3 0 5 0\n6: 0 0 3 4 5 6\n"),
    "an initializer runs each time": ("", "int i = 0; while (i < 2) { int a[20] = {i}; a[19] = a[19] + 1; putint(a[0] + a[19]); i = i + 1; }", "12"),
    "an array in parentheses": ("int a[2][1] = {4, 5};", "putarray(1, ((a[1])));", "1: 5\n"),
    "two signs": ("", "int x = 1; putint(--x); putint(-+!x);", "10"),
    "division": ("", "putint(-7 / 2); putint(-7 % 2);", "-3-1"),
    "C's keywords are names": ("int for(int char) { return char; }", "int do = 2; putint(for(do));", "2"),
    "a local hides a function": ("int f(int f) { return f; }", "putch(f(65)); int putch = 1, main = 2; putint(putch + main);", "A3"),
    "the library's names are free": ("void memset(int a[]) { a[0] = 7; }", "int a[50] = {}; memset(a); putint(a[0] + a[9]);", "7"),
    "no return gives zero": ("float f() {}", "putfloat(f());", "0x0p+0"),
    "left to right": ("int g; int f() { g = g + 1; return g; }", "putint(g + f() * 10 + f() * 100);", "210"),
    "putf": ("", 'putf("%d %c %f\\n", 1, 65, 0.5);', "1 A 0.500000\n"),
    "an unset value may be copied": ("", "float f; int i = f; starttime(); stoptime();", ""),
}  # fmt: skip


@pytest.mark.parametrize("name", PROGRAMS)
def test_output(checked, name):
    definitions, body, output = PROGRAMS[name]
    text = f"{definitions}\nint main() {{ {body} }}"
    assert checked(text, "sysy", "explicate-control").stdout.decode() == output


def test_the_interpreters_library_matches_the_real_one(checked):
    text = """int main() {
        float f[3]; int a[4] = {9, 9, 9, 9};
        putint(getint()); putch(getch()); putfarray(getfarray(f), f); putarray(getarray(a), a);
        putint(getch());
    }"""
    stdin = b" -2147483648\r\n3 1e-45 -0x1.8p1\n0.1 4 +1 2"
    expected = b"-2147483648\r3: 0x1p-149 -0x1.8p+1 0x1.99999ap-4\n4: 1 2 0 0\n-1"
    assert checked(text, "sysy", stdin=stdin, executable=True).stdout == expected
