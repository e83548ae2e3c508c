"""Whatever is done to a program's text, the outcome is a program or a diagnostic."""

import os
import re
from pathlib import Path
from random import Random

import pytest

from driver.checker.form import broken_invariant
from driver.errors import describe_errors
from driver.options import lang_of, suffix_of
from languages.kit.depth import with_deep_stack
from languages.source import CompileError

EXAMPLES = sorted(
    p for p in (Path(__file__).parents[3] / "examples").iterdir() if suffix_of(p.name)
)
MUTANTS = int(os.environ.get("TINYPASS_MUTANTS", "12"))  # For each example.
STRANGERS = [
    *"()[]{},;:=*&-.?'\"\\@#\n",
    *("/*", "0x", "1e", "09", "1.5", "9" * 30, "-1", "0", "\u4e2d", "\udcff", '"text"', "..."),
    *("void", "int", "float", "const", "struct", "static", "sizeof", "return", "break", "else"),
    *("def", "let", "in", "if", "else:", "main", "typedef", "case", "goto"),
]


def mutated(text, random):
    pieces = re.findall(r"\s*(?:\w+|\S)", text)
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        at, other = random.randrange(len(pieces)), random.choice(pieces)
        stranger, end = f" {random.choice(STRANGERS)}", at + random.choice([1, 1, 2, 8])
        # A name in a name's place gets past the parser, to the passes behind it.
        alike = [each for each in pieces if each[-1:].isalnum() == pieces[at][-1:].isalnum()]
        changes = [[], [other], [stranger], [stranger, *pieces[at:end]], pieces[at:end] * 2]
        if random.random() < 0.4:
            pieces[at] = random.choice(alike)
        else:
            pieces[at:end] = random.choice(changes) or [" "]
    return "".join(pieces[: None if random.random() < 0.95 else random.randrange(len(pieces))])


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_a_mutated_example_is_a_program_or_gets_a_diagnostic(job, path):
    text = path.read_text("utf-8")
    code = re.sub(r"//.*|/\*[\s\S]*?\*/|^#\s.*", "", text, flags=re.MULTILINE)
    for seed in range(MUTANTS):
        mutant = mutated(code, Random(seed))
        whole = job(mutant, lang_of(path.name, text))
        front_end = whole._replace(stages=[stage for stage in whole.stages if stage.in_front_end])
        try:
            program = with_deep_stack(front_end.run)
        except CompileError as error:
            assert re.match(r".+:\d+:\d+: error: \S", describe_errors(error, "file", mutant)), (
                mutant
            )
        else:
            assert not broken_invariant(program, front_end.final_language), mutant
