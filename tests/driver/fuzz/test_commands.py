import shlex
import shutil

import pytest

from driver.fuzz.reducer import shrink
from tests.planted.faults import FAULTS

needs_gcc = pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")


@pytest.fixture
def planted(tmp_path):
    def plant(name):
        (fault,) = [fault for fault in FAULTS if fault.name == name]
        (tmp_path / "wrong.py").write_text(fault.source(), "utf-8")
        return ["-O0", "--replace", f"{fault.pass_name}=wrong.py"]

    return plant


def test_a_right_compiler_passes_and_nothing_is_saved(driver, tmp_path):
    result = driver("fuzz", "--lang", "egg", "--count", 2, "--size", 3, "-j", 2)
    assert result.returncode == 0
    assert "2 passed" in result.stdout and "-O0: 1" in result.stdout and "-O2: 1" in result.stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("mode", [[], ["--quick"]])
def test_a_failure_is_named_saved_as_a_case_and_reduced(driver, planted, mode):
    wrong = planted("product-keeps-both-tags")
    found = driver("fuzz", "--lang", "egg", "--size", 6, "--max-failures", 1, "-j1", *wrong, *mode)
    assert found.returncode == 1 and "tag-encode fails" in found.stdout
    assert driver("test", "fuzz-failures", "-j1").returncode == 0
    assert driver("test", "fuzz-failures", "-j1", *wrong).returncode == 1
    (advice,) = [line for line in found.stdout.splitlines() if "driver reduce" in line]
    reduced = driver(*shlex.split(advice)[1:])
    assert reduced.returncode == 0 and "tag-encode" in reduced.stderr
    assert "*" in reduced.stdout and len(reduced.stdout) < 80


def test_reducing_introduces_no_undefined_behaviour(driver, planted, tmp_path):
    """Without its initializer the array would show the same fault, as it is never cleared."""
    text = (
        "int main() {\n  int n = getint();\n  int a[99] = {7};\n  putint(n);\n  return a[50];\n}\n"
    )
    (tmp_path / "a.sy").write_text(text)
    (tmp_path / "a.in").write_text("3\n")
    wrong = planted("short-initializer-not-cleared")
    assert driver("reduce", "a.sy", "-o", "small.sy", *wrong).returncode == 0
    assert "getint" not in (tmp_path / "small.sy").read_text()
    assert driver("check", "small.sy").returncode == 0
    assert "FAILED: the pass lower-initializers" in driver("check", "small.sy", *wrong).stdout
    assert driver("reduce", "a.sy", "-o", "a.sy", *wrong).returncode == 2
    assert (tmp_path / "a.sy").read_text() == text


def test_an_edit_that_only_a_later_pass_rejects_is_not_run(driver, planted, tmp_path):
    text = 'int puts(const char *);\nint main() {\n  int x = 1;\n  puts("a");\n  return x++;\n}\n'
    (tmp_path / "a.c").write_text(text)
    result = driver("reduce", "a.c", *planted("postfix-gives-new-value"))
    assert result.returncode == 0 and "++" in result.stdout and "puts" not in result.stdout


def test_a_read_goes_together_with_its_input(driver, planted, tmp_path):
    reads = "int unused = getint();\nint n = getint();\n"
    text = f"int main() {{\n{reads}int a[2] = {{}};\na[0] = 1;\na[n] = 2;\nreturn a[0];\n}}\n"
    (tmp_path / "a.sy").write_text(text)
    (tmp_path / "a.in").write_text("9\n0\n")
    wrong = [*planted("store-forgets-no-alias"), "-O2"]
    assert driver("reduce", "a.sy", "-o", "small.sy", *wrong).returncode == 0
    assert (tmp_path / "small.sy").read_text().count("getint") == 1
    assert not (tmp_path / "small.in").exists()  # At the end of input, `getint` gives 0 too.


def test_there_is_nothing_to_reduce_unless_a_pass_fails(driver, tmp_path):
    (tmp_path / "right.egg").write_text("1 + 2")
    (tmp_path / "invalid.egg").write_text("1 + x")
    assert "nothing to reduce" in driver("reduce", "right.egg").stderr
    assert "invalid.egg:1:5: error" in driver("reduce", "invalid.egg").stderr


@needs_gcc
def test_an_outside_compiler_that_disagrees(driver):
    common = ["fuzz", "--lang", "c", "--count", 1, "--size", 4, "--quick", "--against"]
    assert driver(*common, "gcc").returncode == 0
    result = driver(*common, "gcc -Dprintf=puts")
    assert result.returncode == 1 and "disagrees" in result.stdout


@pytest.mark.parametrize(
    "words, cause",
    [
        ([], "--lang"),
        (["--lang", "egg", "--against", "gcc"], "SysY and C only"),
        (["--lang", "c", "--against", "no-such-compiler"], "no-such-compiler"),
        (["--lang", "egg", "--replace", "anf=missing.py"], "missing.py"),
        (["--lang", "egg", "--skip", "no-such-pass"], "no-such-pass"),
    ],
)
def test_a_wrong_call(driver, words, cause):
    result = driver("fuzz", *words)
    assert result.returncode == 2 and cause in result.stderr


def test_shrinking_keeps_only_what_is_asked_for():
    text = "int f(int a, int b) {\n  if (a) {\n    a = 1;\n    b = (a + 41 * b) - 2;\n  }\n}\n"
    *_, smallest = shrink(text, lambda candidate: "41 *" in candidate, seconds=60)
    assert "".join(smallest.split()) in ("41*", "41*b", "41*0")
