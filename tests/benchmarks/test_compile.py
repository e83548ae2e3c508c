import pytest

from benchmarks.compile import COMMANDS, main
from benchmarks.samples import SUFFIXES, ordinary


def test_every_command_is_timed(capsys):
    words = "--sweep commands --lang sysy -O 0 --lines 1 --seconds 0"
    assert main([*words.split(), "--command", *COMMANDS]) == 0
    heading, _, row = [line.split("|") for line in capsys.readouterr().out.splitlines()[2:5]]
    cells = {name.strip(): cell for name, cell in zip(heading, row, strict=True)}
    assert all(float(cells[name]) > 0 for name in COMMANDS)


@pytest.mark.parametrize("lang", SUFFIXES)
def test_the_samples_are_valid_programs(checked, lang):
    assert checked(ordinary(lang, 2), lang, until="anf").steps > 1_000
