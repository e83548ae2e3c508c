import json
import os
import shutil
import subprocess

import pytest

PAIRS = "def swap(pair): (pair[1], pair[0])\nswap(print((1, true)))\n"
OUTPUT = "(1, true)\n(true, 1)\n"


@pytest.fixture(autouse=True)
def program(write):
    write("a.egg", PAIRS)


@pytest.mark.parametrize(
    "words",
    [
        ["run"],
        ["run", "-O2"],
        ["run", "--skip", "allocate-registers"],
        ["run", "--runner", "emulator", "--target", "x86-32"],
        ["interpret"],
        ["interpret", "--until", "tuple-alloc"],
        ["interpret", "--until", "prelude-conclusion"],
    ],
)
def test_every_way_to_run(run, words):
    result = run(*words, "a.egg")
    assert (result.status, result.out) == (0, OUTPUT)


@pytest.mark.parametrize("command", ["run", "interpret"])
def test_streams_and_status_are_the_programs(driver, write, command):
    write("a.sy", "int main() { putint(getint() * 2); return 300; }")
    result = driver(command, "a.sy", stdin="21")
    assert (result.returncode, result.stdout) == (44, "42")


@pytest.mark.parametrize("command", ["run", "interpret"])
def test_a_run_time_error(run, write, command):
    result = run(command, write("b.egg", "print(1) + true"))
    assert (result.status, result.out) == (1, "1\n")
    assert "expected a number" in result.err


def test_a_signal_is_reported(run, write):
    result = run("run", write("a.c", "int *volatile p; int main(void) { return *p; }"))
    assert result.status == 139
    assert "died of signal SIGSEGV" in result.err


def test_outputs_are_named_after_the_source(run, tmp_path):
    for flags in [], ["-S"], ["-c"]:
        assert run("compile", "a.egg", *flags).status == 0
    assert sorted(os.listdir()) == ["a", "a.egg", "a.o", "a.s"]
    assert os.access("a", os.X_OK) and not os.access("a.o", os.X_OK)
    assert (tmp_path / "a").read_bytes()[:4] == b"\x7fELF"
    assert (tmp_path / "a.s").read_text() == run("compile", "a.egg", "-S", "-o", "-").out


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_objects_link_with_gccs_in_both_directions(run, write):
    write("ours.c", "long theirs(long *); long ours(int n) { long x = n; return theirs(&x) + 1; }")
    write(
        "theirs.c",
        "long ours(int); long theirs(long *p) { return *p * 2; } int main() { return ours(20); }",
    )
    assert run("compile", "-c", "ours.c").status == 0
    subprocess.run(["gcc", "ours.o", "theirs.c", "-o", "both"], check=True)
    assert subprocess.run(["./both"]).returncode == 41
    assert run("run", "a.egg", "--cc", "gcc").out == OUTPUT


def test_include_folders_and_macros(run, write):
    write("my headers/limit.h", "#define LIMIT (BASE + 2)\n")
    write("a.c", "#include <limit.h>\nint main(void) { return LIMIT * FLAG; }")
    assert run("interpret", "a.c", "-I", "my headers", "-DBASE=40", "-D", "FLAG").status == 42


def test_a_function_that_nothing_defines(run, write):
    result = run("compile", write("a.c", "int missing(void); int main(void) { return missing(); }"))
    assert result.status == 1 and "nothing defines missing" in result.err
    assert not os.path.exists("a")


def test_a_diagnostic_has_its_line_and_a_caret(run, write):
    result = run("compile", write("b.egg", "let x = 1 in\n\tx + y"))
    first, *rest = result.err.splitlines()
    assert result.status == 1 and first.startswith("b.egg:2:6: error: ") and "unbound" in first
    assert rest == ["    \tx + y", "    \t    ^"]


@pytest.mark.parametrize("words", [["interpret"], ["check"], ["check", "--until", "parse"]])
def test_an_invalid_program_never_runs(run, write, words):
    result = run(*words, write("b.egg", "def f(x): y\nprint(1)"))
    assert (result.status, result.out) == (1, "") and "unbound" in result.err


def test_trace_shows_steps_and_changes(run, write):
    result = run("interpret", "--trace", write("b.egg", "let x = 20 + 1 in\nx + x"))
    assert result.out == "42\n"
    assert "x = 21" in result.err and "    2 | x + x" in result.err


def test_passes_have_unique_names(run):
    rows = json.loads(run("passes", "a.egg", "--json", "-O2").out)
    names = [row["name"] for row in rows]
    assert len(set(names)) == len(names) and any(name.endswith(".2") for name in names)
    assert rows[0] == {"name": "parse", "input": "Text", "output": "Egg"}


def test_skip_takes_a_pass_and_its_repeats(run):
    def names(*flags):
        return [row["name"] for row in json.loads(run("passes", "--json", "-O2", *flags).out)]

    repeat = next(name for name in names() if name.endswith(".2"))
    first = repeat.removesuffix(".2")
    assert [name for name in names() if name not in names("--skip", repeat)] == [repeat]
    assert {first, repeat}.isdisjoint(names("--skip", first))


def test_grammar(run):
    assert "Tuple(elements: [Atom])" in run("grammar", "anf").out
    assert "\n- Expr ::= Tuple(" in run("grammar", "tuple-alloc", "--diff").out
    assert "Blocks" in run("grammar").out


@pytest.mark.parametrize(
    "words, cause",
    [
        (["assemble"], "not a command"),
        (["compile"], "FILE"),
        (["compile", "a.egg", "--until", "unify"], "did you mean uniquify"),
        (["compile", "a.egg", "--skip", "anf"], "cannot be skipped"),
        (["compile", "a.egg", "--skip", "check-well-formed"], "cannot be skipped"),
        (["compile", "a.egg", "--target", "vax"], "invalid choice"),
        (["compile", "a.egg", "--format", "json"], "needs --until"),
        (["compile", "a.egg", "--cc", "no-such-compiler"], "cannot run no-such-compiler"),
        (["run", "a.egg", "--runner", "no-such-runner"], "cannot run no-such-runner"),
        (["check", "a.egg", "--steps", "0"], "above zero"),
        (["check", "a.egg", "--input", "none.in"], "none.in: error: cannot read"),
        (["grammar", "Klingon"], "no language or pass"),
    ],
)
def test_a_wrong_call(run, words, cause):
    result = run(*words)
    assert result.status == 2 and cause in result.err
