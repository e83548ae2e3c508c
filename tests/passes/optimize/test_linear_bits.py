"""Tables give what the steps gave, and only steps that are affine are followed."""

import random

import pytest

from driver.checker.behaviour import observe
from driver.pipeline import pipeline
from languages.blocks.parsing import parse
from languages.ssa import SSA

TABULATE = next(stage for stage in pipeline("c", 2) if stage.name == "tabulate-bits")
# Each makes `new` of `old`, with a constant K and a count N. The other names are its own.
AFFINE = [
    "a = old shr N; b = a ^ K; new = b if (old & 1) != 0 else a",
    "a = old << 1; b = a ^ K; new = a if old >= 0 else b",
    "a = old & 1; b = neg a; c = b & K; d = old >> N; new = c ^ d",
    "a = old & 1; b = a + -1; c = b & K; d = old shr N; new = c ^ d",
    "a = old shr N; b = a & 1; c = b * K; d = old rotr N; new = c ^ d",
    "a = old shr 7; b = a & 1; c = old << 1; new = c + b",
    "a = old shr N; b = a & 4; c = old << 3; d = b | c; new = not d",
    "a = old shr N; b = a ^ y; c = b & 2; d = a ^ K; new = a if c == 2 else d",
]
NOT_AFFINE = [
    "a = old shr N; new = a + old",
    "a = old shr N; new = a | old",
    "a = old shr N; b = a & y; new = b ^ old",
    "a = old shr N; b = a ^ K; new = b if (old & 3) != 0 else a",
    "a = old shr N; new = a if (old & 1) != 0 else y",
    "a = old shr N; b = a ^ K; new = b if old < 5 else a",
    "a = old shr N; b = old & 3; c = b * K; new = a ^ c",
    "a = old << N; b = old & 3; c = neg b; new = a ^ c",
]


def program(steps, type, dice):
    lines = []
    for number, step in enumerate(steps):
        words = {"old": f"x{number}", "new": f"x{number + 1}", "N": str(dice.randint(1, 3))}
        words |= {"K": str(dice.getrandbits(30) | 3)} | {x: f"{x}{number}" for x in "abcd"}
        spaced = step.replace(";", " ;").replace("(", "( ").split()
        lines.append(" ".join(words.get(word, word) for word in spaced))
    calls = []
    for n in range(12):
        x, y = (dice.getrandbits(int(type[1:])) - (1 << int(type[1:]) - 1) for _ in range(2))
        calls.append(f"r{n}: {type} = call @f({x}:{type}, {y}:{type}); {type}[@out] = r{n}")
        calls.append("call @putarray(2, @out)")
    head = f"data out: 8 bytes\nfunction f(x0: {type}, y: {type}) -> {type}:"
    main = ["function main() -> i32 {exported}:", *calls, "return 0"]
    return parse("\n".join(["unit {runtime=sysy}", head, *lines, f"return x{len(steps)}", *main]))


def has_tables(before):
    after = TABULATE(before)
    for invariant in SSA.invariants:
        invariant(after)
    old, new = (observe(each, SSA, b"", 10**6) for each in (before, after))
    assert (new.message, new.stdout) == ("", old.stdout)
    return after.functions != before.functions


@pytest.mark.parametrize("step", AFFINE + NOT_AFFINE)
def test_only_affine_steps_are_looked_up(step):
    assert has_tables(program([step] * 24, "i32", random.Random(step))) == (step in AFFINE)


@pytest.mark.parametrize("type", ["i32", "i64"])
def test_mixed_steps_keep_their_result(type):
    dice = random.Random(type)
    chains = [dice.choices(AFFINE * 20 + NOT_AFFINE, k=24) for _ in range(20)]
    assert sum(has_tables(program(steps, type, dice)) for steps in chains) >= 5
