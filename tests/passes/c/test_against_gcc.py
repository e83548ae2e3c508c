"""Random expressions over all the integer types mean what they mean to gcc."""

import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

COMPILERS = {"x86-64": "x86_64-linux-gnu-gcc", "x86-32": "i686-linux-gnu-gcc"}
TYPES = ["_Bool", "char"] + [
    f"{sign} {size}"
    for sign in ("signed", "unsigned")
    for size in ("char", "short", "int", "long", "long long")
]
EDGES = [
    0,
    1,
    2,
    7,
    *((1 << bits) - less for bits in (7, 8, 15, 16, 31, 32, 63) for less in (0, 1)),
]
OPERATORS = "+ - * & | ^ < <= > >= == != && ||".split()  # noqa: SIM905
EXPRESSIONS = 40


def expression(random, depth, variables):
    if depth == 0:
        if variables and random.random() < 0.7:
            return f"v{random.randrange(len(TYPES))}"
        return hex(random.choice(EDGES)) + random.choice(["", "", "u", "l", "ul", "ll", "ull"])
    a, b, c = [expression(random, random.randrange(depth), variables) for _ in range(3)]
    shapes = [f"({a} {random.choice(OPERATORS)} {b})"] * 4 + [
        f"({a} {random.choice('/%')} (({b} & ~1) | 2))",  # Never by 0, nor by -1.
        f"({a} {random.choice(['<<', '>>'])} ({b} & 31))",
        f"({random.choice('-+~!')}{a})",
        f"(({random.choice(TYPES)}){a})",
        f"({a} ? {b} : {c})",
    ]
    return random.choice(shapes)


def program(random):
    lines = [
        f"{own} v{n} = {random.choice('+-')}{expression(random, 0, False)};"
        for n, own in enumerate(TYPES)
    ]
    for n in range(EXPRESSIONS):
        value, op = expression(random, 3, True), random.choice("+-*&|^")
        lines.append(f"static long long c{n} = {expression(random, 2, False)};")
        lines.append(f'printf("%lld %d %lld ", (long long){value}, (int)sizeof {value}, c{n});')
        lines.append(f'printf("%lld\\n", (long long)(v{n % len(TYPES)} {op}= {value}));')
    return "int printf(const char *, ...);\nint main(void) {\n" + "\n".join(lines) + "\n}\n"


@pytest.mark.parametrize("target", COMPILERS)
@settings(max_examples=3, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(random=st.randoms(use_true_random=True))
def test_integer_expressions(checked, executed, tmp_path, target, random):
    if not shutil.which(COMPILERS[target]):
        pytest.skip(f"needs {COMPILERS[target]}")
    text, executable = program(random), tmp_path / "reference"
    build = [COMPILERS[target], "-w", "-fwrapv", "-static", "-xc", "-", "-o", executable]
    subprocess.run(build, input=text.encode(), check=True)
    try:
        expected = subprocess.run([executable], capture_output=True, check=True).stdout
    except OSError:
        pytest.skip(f"this machine cannot run {target} programs")
    assert checked(text, "c", "check-types", target=target).stdout == expected
    assert executed(text, "c", target=target).stdout == expected
