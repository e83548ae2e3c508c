"""math.h, for `double` and `float`.

The host works out the functions that C does not require to be exact, such as `sin`, so their last
bit may differ from musl's.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from languages.blocks.arithmetic import signed, single
from languages.execution.faults import UNSET
from languages.execution.world import World
from languages.library import Library

library = Library()


def whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(rounding(x), x) if math.isfinite(x) else x


def away_from_zero(x: float) -> int:
    return math.floor(abs(Fraction(x)) + Fraction(1, 2)) * (1 if x > 0 else -1)


def logarithm(log: Callable[[float], float], pole: float = 0) -> Callable[[float], float]:
    return lambda x: -math.inf if x == pole else log(x)


def power(x: float, y: float) -> float:
    try:
        return math.pow(x, y)
    except (OverflowError, ValueError):
        if x < 0 and y % 1:
            return math.nan
        return math.copysign(math.inf, x) if y % 2 == 1 else math.inf


def cube_root(x: float) -> float:
    if not x or not math.isfinite(x):
        return x
    guess = Fraction(math.copysign(math.pow(abs(x), 1 / 3), x))
    return float((2 * guess + Fraction(x) / guess**2) / 3)  # One exact step of Newton's method.


def fused(x: float, y: float, z: float) -> float:
    if not (x and y and all(map(math.isfinite, (x, y, z)))):
        return x * y + z
    return float(Fraction(x) * Fraction(y) + Fraction(z))


SAME_AS_PYTHON = (
    "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp expm1 sqrt fabs erf erfc"
)
UNARY: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in SAME_AS_PYTHON.split()},
    **{name: logarithm(getattr(math, name)) for name in ("log", "log2", "log10")},
    **{name: whole(getattr(math, name)) for name in ("floor", "ceil", "trunc")},
    "log1p": logarithm(math.log1p, pole=-1),
    "round": whole(away_from_zero),
    "rint": whole(round),
    "nearbyint": whole(round),
    "exp2": lambda x: power(2, x),
    "cbrt": cube_root,
}
BINARY: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ("atan2", "fmod", "hypot", "copysign", "remainder")},
    "pow": power,
    "fmin": lambda x, y: y if math.isnan(x) or y < x else x,
    "fmax": lambda x, y: y if math.isnan(x) or y > x else x,
    "fdim": lambda x, y: 0.0 if x <= y else x - y,
}


def register(name: str, function: Callable[..., float], *parameters: str) -> None:
    """Register both precisions. A parameter of type "real" has the function's own."""

    def run(world: World, *args: Any) -> float:
        try:
            return function(*args)
        except ValueError:
            return math.nan
        except OverflowError:
            return math.copysign(math.inf, args[0]) if name in ("sinh", "ldexp") else math.inf

    doubles = [own.replace("real", "f64") for own in parameters]
    singles = [own.replace("real", "f32") for own in parameters]
    library.function(*doubles, result="f64", name=name)(run)
    library.function(*singles, result="f32", name=f"{name}f")(lambda *args: single(run(*args)))


for table, count in ((UNARY, 1), (BINARY, 2), ({"fma": fused}, 3)):
    for function_name, meaning in table.items():
        register(function_name, meaning, *["real"] * count)
register("ldexp", math.ldexp, "real", "i32")


@library.function("f64", "word", result="f64")
def frexp(world: World, x: float, exponent: int) -> float:
    fraction, power_of_two = math.frexp(x)
    world.memory.store["i32"](exponent, power_of_two)
    return fraction


@library.function("f64", "word", result="f64")
def modf(world: World, x: float, whole_part: int) -> float:
    fraction, rest = math.modf(x)
    world.memory.store["f64"](whole_part, rest)
    return fraction


@library.function("f64", result="i64", name="llround")
@library.function("f64", result="word")
def lround(world: World, x: float) -> Any:
    return signed(away_from_zero(x), 64) if math.isfinite(x) else UNSET
