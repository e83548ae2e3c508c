"""Run-time errors, made on purpose."""

from __future__ import annotations

from driver.fuzz.generators.egg.model import LARGEST, SMALL
from driver.fuzz.generators.egg.writer import Writer

OVERFLOWS = (
    ("{} + {}", LARGEST, 1), ("{} + {}", -LARGEST, -2), ("{} - {}", -LARGEST, 2),
    ("{} - {}", 0, -LARGEST - 1), ("{} * {}", 32768, 32768), ("{} * {}", -LARGEST - 1, -1),
    ("{} * {}", 65536, 65536), ("{} * {}", 1 << 29, 2), ("add1({})", LARGEST, 0),
    ("sub1({})", -LARGEST - 1, 0), ("{0} + {1} - {1}", LARGEST, 5),
)  # fmt: skip


def mistake(w: Writer) -> str:
    """An expression that stops the program, often with operands that are only just wrong."""
    dice = w.dice
    number, pair = w.expression(SMALL, 0), w.expression((SMALL, "any"), 0)
    boolean = w.expression("bool", 0)
    no_number, operator = dice.pick([boolean, pair]), dice.pick("+-*<>")
    mistakes: list[tuple[str, str | int, str | int]] = [
        dice.pick(OVERFLOWS),
        dice.pick(OVERFLOWS),
        (f" {operator} ".join(dice.shuffled(["{0}", "{1}"])), number, no_number),
        (dice.pick(["add1({})", "sub1({})", "{} * 0", "{0} - {0}"]), no_number, 0),
        ("if {}: 1 else: {}", dice.pick([number, pair]), dice.between(1, 2)),
        ("{}[{}]", dice.pick([number, boolean]), dice.pick(["0", no_number])),
        ("{}[{}]", pair, dice.pick([no_number, "-1", str(-LARGEST - 1)])),
        ("{}[{}]", pair, dice.pick([2, 2, 3, LARGEST])),
    ]
    pattern, left, right = dice.pick(mistakes)
    if dice.chance(0.5):
        return f"({pattern.format(left, right)})"
    # A function that calls itself keeps the operands from an optimizer.
    name = dice.name("late")
    body = pattern.format("a", right if isinstance(right, int) and dice.chance(0.5) else "b")
    w.definitions.append(f"def {name}(n, a, b):\n  if n > 0: {name}(n - 1, a, b) else: {body}")
    return f"{name}(2, {left}, {right})"
