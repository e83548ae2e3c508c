"""The lab's source language, its IR and bare expressions."""

import pytest

from languages.execution.world import World
from languages.kit.depth import NESTING_LIMIT
from languages.lab import Lab, LabIR
from languages.source import CompileError
from languages.targets import TARGETS

AREA = "int side; int gap;\nside = 9; gap = 4 - side;\nreturn side * side - (gap - 2) * (14 + gap);"


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("lang", "text", "result"),
    [
        ("lab", AREA, 144),
        ("lab-ir", "(MUL, $0, -6, 9)\n(SUB, a0, -2147483648, $0)\n(RET, , a0)", -(2**31) + 54),
        ("expr", "2 + 3 * 4 / 5 % 6 - 7 + 8", 5),
    ],
)
def test_every_pass_keeps_the_result_on_every_target(checked, lang, text, result, target):
    behaviour = checked(text, lang, target=target)
    assert (behaviour.stdout, behaviour.status) == (b"%d\n" % result, 0)


@pytest.mark.parametrize(
    ("lang", "text", "result"),
    [
        ("lab", "int a; a = 1; return a; a = 2; return a;", 1),
        ("lab", "int integer; integer = 010; int f19; f19 = integer; return f19;", 10),
        ("lab", "return 2147483647 + 1;", -(2**31)),
        ("lab", "return 10 - 3 - 2;", 5),
        ("lab-ir", "(MOV, int, 3)\n(MOV, int, int)\n(RET,,int)\n(RET, , unset)", 3),
        ("expr", "(0 - 7) / 2 * 10 + (0 - 7) % 2", -31),
        ("expr", "(0 - 2147483647 - 1) / (0 - 1)", -(2**31)),
        ("expr", "(0 - 2147483647 - 1) % (0 - 1)", 0),
    ],
)
def test_meaning(checked, lang, text, result):
    assert checked(text, lang).stdout == b"%d\n" % result


def test_a_step_is_an_operator_an_assignment_or_the_return(compiled):
    program, trace = compiled(AREA, "lab", until="parse"), []
    world = World(trace=lambda stmt, changed: trace.append(changed))
    assert world.run(program, Lab).steps == 9
    assert trace == [{"side": 9}, {"gap": -5}, {}]
    stopped = World(step_limit=1).run(program, Lab)
    assert (stopped.ending, stopped.form.dest.name) == ("step limit", "gap")


def test_an_unset_value_is_a_fault_only_as_the_result(compiled):
    text = "int a; int b; b = a * 2;\nreturn %s;"
    assert World().run(compiled(text % 1, "lab", until="parse"), Lab).ending == "exit"
    outcome = World().run(compiled(text % "b", "lab", until="parse"), Lab)
    assert (outcome.ending, outcome.form.at.line) == ("fault", 2)


@pytest.mark.parametrize(
    ("lang", "text", "message", "place"),
    [
        ("lab", "", "found the end of the file", (1, 1)),
        ("lab", "int a\nreturn 1;", "expected `;`, found `return`", (2, 1)),
        ("lab", "int a; a = -5;", "no unary minus", (1, 12)),
        ("lab", "return 4 / 2;", "neither division nor comments", (1, 10)),
        ("lab", "int return;", "expected a name", (1, 5)),
        ("lab", "return 2147483648;", "does not fit in 32 bits", (1, 8)),
        ("lab", "return " + "9" * 9000 + ";", "does not fit in 32 bits", (1, 8)),
        ("lab", "int a;\nint a;", "a is already declared", (2, 5)),
        ("lab", "int a;\na = b;", "b is not declared", (2, 5)),
        ("lab", "int a;\nreturn 1 + a;", "a is read before it is given a value", (2, 12)),
        ("lab", "int a; a = 1;", "never returns", (1, 8)),
        ("lab", "int a;", "never returns", (1, 1)),
        ("lab", "return\u00a01;", "U+00A0", (1, 7)),
        ("lab-ir", "(DIV, a, 1, 2)", "expected MOV, ADD, SUB, MUL or RET", (1, 2)),
        ("lab-ir", "(ADD, a, 1)", "expected `,`", (1, 11)),
        ("lab-ir", "(MOV, 1, 1)", "a name or a temporary", (1, 7)),
        ("lab-ir", "(RET, , -2147483649)", "does not fit", (1, 10)),
        ("lab-ir", "(MOV, a, 1)\n(RET, , $0)", "$0 is read before", (2, 9)),
        ("expr", "1 + x", "expected a number or `(`", (1, 5)),
        ("expr", "(1 + 2", "expected an operator or `)`", (1, 7)),
        ("expr", "1 2", "an operator or the end of the file", (1, 3)),
        ("expr", "1 + 6 % (2 - 2)", "division by zero", (1, 7)),
    ],
    ids=lambda value: str(value)[:24],
)
def test_errors_name_their_cause_and_place(compiled, lang, text, message, place):
    with pytest.raises(CompileError) as raised:
        compiled(text, lang)
    (found,) = raised.value.diagnostics
    assert message in found.message
    assert found.at[:2] == place


def test_temporaries_are_numbered_as_in_the_lab(compiled):
    code = compiled("int a; a = 2; a = (4 - a) * a + 1; return a;", "lab", until="flatten")
    assert LabIR.show(code).splitlines() == [
        *("(MOV, a, 2)", "(SUB, $0, 4, a)", "(MUL, $1, $0, a)"),
        *("(ADD, $2, $1, 1)", "(MOV, a, $2)", "(RET, , a)"),
    ]


def test_a_printed_program_reads_back_the_same(compiled):
    program = compiled(
        "int a; a = 1 - (2 - 3) * (4 * 5) + 6 * 7; return (a);", "lab", until="parse"
    )
    assert compiled(Lab.show(program), "lab", until="parse") == program


def test_nesting_has_a_limit_and_length_has_none(compiled, checked):
    def nested(depth):
        return "(1 + " * depth + "1" + ")" * depth

    assert checked(nested(NESTING_LIMIT), "expr", until="parse").stdout == b"5001\n"
    with pytest.raises(CompileError, match="deeper than the limit"):
        compiled(nested(NESTING_LIMIT + 1), "expr")
    assert checked("+".join("1" * 10_000), "expr", until="flatten").stdout == b"10000\n"


def test_a_program_prints_its_result_and_nothing_else(executed):
    ran = executed("2 + 3", "expr")
    assert (ran.stdout, ran.stderr) == (b"5\n", b"")
