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
