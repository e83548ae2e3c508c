import json
import sys

import pytest

PROGRAM = "def twice(x): x * 2\n(twice(21), 5)"
FILTER = f"#!{sys.executable}\nimport json, sys\ndump = json.load(sys.stdin)\n"


@pytest.fixture(autouse=True)
def program(write):
    write("a.egg", PROGRAM)


def dump_after(run, name, *flags):
    return run("compile", "a.egg", "--until", name, "--format", "json", *flags).out


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_going_on_from_any_pass_gives_the_same_assembly(run, write, level):
    flags = [level, "--target", "x86-32"]
    direct = run("compile", "a.egg", "-S", "-o", "-", *flags).out
    assert "egg_main:" in direct
    rows = json.loads(run("passes", "a.egg", "--json", *flags).out)
    for name in {row["output"]: row["name"] for row in rows}.values():
        write("dump.json", dump_after(run, name, *flags))
        assert run("compile", "dump.json", "-S", "-o", "-").out == direct, name


def test_every_command_takes_a_dump(run, write):
    dump = json.loads(text := dump_after(run, "anf"))
    assert (dump["format"], dump["pass"], dump["level"]) == (1, "anf", 0)
    write("dump.json", text)
    assert run("run", "dump.json").out == run("interpret", "dump.json").out == "(42, 5)\n"
    assert run("run", "dump.json", "-O2").out == "(42, 5)\n"
    report = json.loads(run("check", "dump.json", "--json").out)
    assert report["ok"] and report["passes"][0]["name"] == "insert-checks"
    assert run("compile", "dump.json", "--until", "parse").status == 2
    assert run("run", "dump.json", "--target", "rars").status == 2


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ('"format": 1', '"format": 99', '"format" must be 1'),
        ('"pass": "anf"', '"pass": "nfa"', "no pass 'nfa'"),
        ('"form": "Num"', '"form": "Word"', "Word is not in Anf"),
        ('"value": 21', '"value": "21"', "must be int"),
        ('"value": 21', '"value": 9999999999', "invariant"),
        ("}\n", "", "not JSON"),
    ],
)
def test_a_damaged_dump(run, write, old, new, cause):
    result = run("run", write("dump.json", dump_after(run, "anf").replace(old, new)))
    assert result.status == 1 and cause in result.err


def test_a_python_pass_is_used(run, write):
    write(
        "mine.py",
        "from languages.egg.forms import Num\n"
        "def anf(program):\n"
        "    print('thinking')\n"
        "    return program.set(main=Num(7))\n",
    )
    result = run("interpret", "a.egg", "--until", "anf", "--replace", "anf=mine.py")
    assert (result.out, result.err) == ("7\n", "thinking\n")


def test_a_filter_is_used_and_need_not_keep_the_other_fields(run, write):
    body = """
main = {"form": "Let", "bindings": [{"form": "Binding", "name": "x.900", "value": {"form": "Num", "value": 7}}],
        "body": {"form": "Var", "name": "x.900"}}
print(json.dumps({"program": {"form": "Module", "functions": [], "main": main}}))
"""  # noqa: E501
    replace = ["--replace", "anf=" + write("mine", FILTER + body, executable=True)]
    assert run("run", "a.egg", *replace).out == "7\n"
    dump = json.loads(dump_after(run, "anf", *replace))
    assert (dump["pass"], dump["program"]["counter"]) == ("anf", 900)


def test_a_filter_may_reject_a_program(run, write):
    body = 'print(json.dumps({"errors": [{"message": "too cheerful", "at": [2, 2]}]}))'
    write("mine", FILTER + body, executable=True)
    result = run("compile", "a.egg", "--replace", "check-well-formed=mine")
    assert result.status == 1 and result.err.startswith("a.egg:2:2: error: too cheerful")


@pytest.mark.parametrize(
    "name, text, status, cause",
    [
        ("mine.py", "def anf(program):\n    return {}['key']", 1, "mine.py:2, in anf"),
        ("mine.py", "def anf(program):\n    pass", 1, "not None"),
        ("mine.py", "def anf(program):\n    return program", 1, "must be Atom"),
        ("mine.py", "import sys\ndef anf(program):\n    sys.exit(0)", 1, "SystemExit"),
        ("mine.py", "def anf(program:", 1, "SyntaxError"),
        ("mine.py", "def other(program): ...", 2, "must define `anf(program)`"),
        ("mine", FILTER + "sys.exit('no idea')", 1, "status 1\nno idea"),
        ("mine", FILTER + "print('hello')", 1, "printed no dump"),
        ("mine", FILTER + "print('{\"errors\": [3]}')", 1, '"errors"'),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("command", ["compile", "check"])
def test_a_broken_replacement(run, write, command, name, text, status, cause):
    result = run(command, "a.egg", "--replace", "anf=" + write(name, text, executable=True))
    assert result.status == status and cause in result.out + result.err
    assert "Traceback" not in result.err
