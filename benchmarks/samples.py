"""Programs of any size, for timing the compiler itself."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

SUFFIXES = {"c": ".c", "sysy": ".sy", "egg": ".egg"}


def ordinary(lang: str, lines: int, rounds: int = 1) -> str:
    """Numbered copies of the everyday functions in units/, each copy called `rounds` times."""
    if lines == 1:
        return "6 * 7\n" if lang == "egg" else "int main() { return 6 * 7; }\n"
    unit = (Path(__file__).parent / "units" / f"unit{SUFFIXES[lang]}").read_text()
    copies = range(max(1, round(lines / (unit.count("\n") + 1))))
    text = "".join(unit.replace("_N_", str(n)).replace("_N", f"_{n}") for n in copies)
    if lang == "egg":
        calls = "".join(f"  let x = work_{n}(x) in\n" for n in copies)
        return f"{text}def go(n, x):\n if n == 0: x else:\n{calls}  go(n - 1, x)\ngo({rounds}, 1)\n"
    calls = "".join(f"        x = work_{n}(x);\n" for n in copies)
    loop = f"    while (n < {rounds}) {{\n{calls}        n = n + 1;\n    }}\n"
    return f"{text}int main() {{\n    int x = 1, n = 0;\n{loop}    return x % 256;\n}}\n"


def main_of(body: str, before: str = "") -> str:
    return f"{before}\nint main() {{\nint x = getint(), y = getint();\n{body}\n}}\n"


def each(count: int, piece: Callable[[int], str], separator: str = "\n") -> str:
    return separator.join(map(piece, range(count)))


# Long but not deep: the language, the full size, and the program for a size.
FLAT_SHAPES: dict[str, tuple[str, int, Callable[[int], str]]] = {
    "sum": ("sysy", 50_000, lambda n: main_of(
        "return " + each(n, lambda i: ("x", "y", str(i))[i % 3], " + ") + ";")),
    "statements": ("sysy", 20_000, lambda n: main_of(
        each(n, lambda i: f"x = x * 3 + y + {i};" if i % 4 else f"if (x > {i}) y = y + x;")
        + "return x;")),
    "locals": ("sysy", 5_000, lambda n: main_of(
        "int v0 = x;" + each(n, lambda i: f"int v{i + 1} = v{i} * y + {i};") + f"return v{n};")),
    "initializer": ("sysy", 50_000, lambda n: main_of(
        "return a[x];", f"int a[{n}] = {{{each(n, lambda i: str(i * 7 % 1000), ', ')}}};")),
    "zeroed array": ("sysy", 100_000_000, lambda n: main_of(
        "a[x] = 1; return a[y];", f"int a[{n}] = {{}};")),
    "egg sum": ("egg", 50_000, lambda n:
        "def f(x): " + each(n, lambda i: ("x", str(i % 100))[i % 2], " + ") + "\nf(print(1))"),
    "egg locals": ("egg", 5_000, lambda n:
        "let v0 = print(1) in " + each(n, lambda i: f"let v{i + 1} = v{i} + {i % 9} in")
        + f" v{n}"),
}  # fmt: skip
