"""Fixtures that take a program's text through the pipeline."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from driver.job import from_text
from driver.options import Options
from languages.kit.depth import with_deep_stack

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def job_for(text, lang, until=None, **options):
    return from_text(text, Options(lang=lang, **{"target": "x86-64", **options}), until)


@pytest.fixture(scope="session")
def job():
    """`job(text, "egg", until="anf", level=2, target="x86-32")`: any field of `Options` goes."""
    return job_for


@pytest.fixture(scope="session")
def compiled():
    """Like `job`, but gives the program after the last pass. Raises `CompileError`."""
    return lambda *args, **options: with_deep_stack(job_for(*args, **options).run)


@pytest.fixture(scope="session")
def checked():
    """Like `job`, but checks every pass and gives the behaviour that all of them share.

    It has `stdout` (bytes), `status`, `message` and `steps`. Only `executable=True` links.
    """
    from driver.checker import check
    from driver.checker.report import conclusion

    def run(text, lang, until=None, stdin=b"", executable=False, **options):
        job = job_for(text, lang, until, **options)
        report = with_deep_stack(lambda: check(job, stdin, executable=executable))
        assert report.ok, conclusion(report, job)
        return report.expected

    return run


@pytest.fixture(scope="session")
def executed():
    """Like `job`, but links and runs. The result has `stdout`, `stderr` and `status`."""
    from driver.toolchain.running import execute

    def run(text, lang, stdin=b"", **options):
        job = job_for(text, lang, **options)
        return with_deep_stack(lambda: execute(job, job.run(), stdin))

    return run


@pytest.fixture
def driver(tmp_path, monkeypatch):
    """`driver("run", "a.egg", stdin="")` runs the real command, in `tmp_path`."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def run(*words, stdin=""):
        command = [sys.executable, "-m", "driver", *map(str, words)]
        return subprocess.run(
            command, input=stdin, capture_output=True, text=True, cwd=tmp_path, timeout=600
        )

    return run


@pytest.fixture
def built_by_clang(tmp_path):
    """`built_by_clang("armv7", "a.c", "b.s")` links files in `tmp_path` with our cached libc.

    Left to link by itself, zig would build that library again for each new environment.
    """
    from driver.toolchain.libc import linker_arguments, zig_cc
    from languages.targets.bundled import zig_command

    def build(target, *names):
        for name in names:
            command = [*zig_cc(target), "-c", name, "-o", f"{name}.o"]
            subprocess.run(command, cwd=tmp_path, check=True)
        objects = [f"{name}.o" for name in names]
        command = [*zig_command(), "ld.lld", *objects, *linker_arguments(target), "-o", "a.out"]
        subprocess.run(command, cwd=tmp_path, check=True)
        return tmp_path / "a.out"

    return build
