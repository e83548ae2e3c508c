"""C from dynamic programming and image processing: scans, borders, rings, flags and crowds."""

from __future__ import annotations

from driver.fuzz.generators.dice import Productions
from driver.fuzz.generators.hazards.bits import mix_all
from driver.fuzz.generators.hazards.program import Program
from driver.fuzz.generators.hazards.shortcuts import mix_cells, with_cells

INTEGER_CELLS = ["int", "int", "int", "unsigned", "short", "unsigned char"]
EDGES = ["0", "some", "2147483647", "2147483645", "1073741824", "536870911", "(-2147483647 - 1)"]


def scan(p: Program) -> bool:
    """A few steps from one iteration's `v` to the next's, on numbers that may be about to wrap."""
    dice, type = p.dice, p.dice.pick(["int", "int", "unsigned"])
    order, sign = dice.pick([("<", "+"), ("<", "+"), (">", "-"), ("<", "-"), (">", "+")])

    def term() -> str:
        return f"({type}) {dice.pick(['y[i]', 'y[i + 1]', 'x[i]', 'i', 'some', '7', 'before'])}"

    def step(is_sum: bool) -> str:
        own, factor = term(), dice.pick([2, 3, 31, 69069, -1, 65536])
        steps = [f"v = {own} {order} v ? {own} : v;"] * 3 + [
            f"v {sign}= {dice.pick([1, 1, 4])};"
        ] * 2
        if is_sum:
            steps = [
                f"v += {own};",
                f"v = {own} - v;",
                f"v *= {factor};",
                "v += (unsigned) v << 5;",
            ]
            steps += [f"v = v * {factor} + {own};", dice.pick(["v &= 1023;", "v = (short) v;"])]
        guard = f"if (y[i] % 3 {dice.pick(['==', '>'])} 1) "
        return dice.pick([""] * 4 + [guard, f"{guard}v = {term()}; else "]) + dice.pick(steps)

    last, is_sum, behind = dice.pick(["64", "n % 90", "40 + n % 9"]), dice.chance(0.45), "i - 1"
    loop = f"for (int i = 0; i < {last}; i++)"
    if dice.chance(0.25):
        loop, behind = f"for (int i = {last}; i > 0; i--)", "i + 1"
    with p.block(""):
        values = f"i % 7 == 3 ? {dice.pick(EDGES)} : i * some % 11"
        with_cells(p, values, INTEGER_CELLS)
        p.emit(f"for (int i = 0; i < 120; i += 5) two[i] = {dice.pick(EDGES)} - i;")
        p.emit(f"{type} v = {dice.pick([*EDGES, 'some', 'n', 'near'])}, before = 1, total = 0;")
        with p.block(loop):
            p.emit(*[f"v = x[{behind}];"] * dice.chance(0.3), *["total ^= v;"] * dice.chance(0.2))
            p.emit(*[step(is_sum) for _ in range(dice.between(1, 3))])
            p.emit(dice.pick(["x[i] = v;"] * 4 + ["total += v;", "x[i] = before, before = v;"]))
            p.emit(*["before = y[i];"] * dice.chance(0.3))
        mix_all(p, "v", "before", "total")
        mix_cells(p)
    return True


def borders(p: Program) -> bool:
    """A filter that tests where it is. Its rows may be said to start anywhere."""
    dice = p.dice
    reach, stride = dice.pick(["1", "2", "n % 3", "5"]), dice.pick([1, 1, 1, 2, -1])
    shift = dice.pick(["0", "0", "some", "-near", "n % 2 * 2147483620"])
    outside = ["at < 0 || at >= width", "(unsigned) at >= width", "at <= 0 || width <= at"]
    outside += ["at < 0 || row + q < 0 || at > width || row + q > 2", "at < 1 || at > 40"]
    with p.block(""):
        with_cells(p, "i * some % 11")
        p.emit(f"int width = {dice.pick(['n % 50', '20 + n % 30', '45'])}, shift = {shift};")
        first, test = dice.pick(["0", "-3", "near"]), dice.pick(["<", "<", "<="])
        with (
            p.block("for (int row = 0; row < 2 + n % 3; row++)"),
            p.block(f"for (int j = {first}; j {test} {dice.pick(['width', '30 + n % 9'])}; j++)"),
        ):
            p.emit("int total = 0;")
            with p.block(f"for (int q = -({reach}); q <= {reach}; q++)"):
                p.emit(f"int at = j * {stride} + q + shift;")
                beyond = dice.pick(["continue;", "continue;", "at = 0;", "{ total++; continue; }"])
                p.emit(f"if ({dice.pick(outside)}) {beyond}", "total += (int) x[at] * (q + 3);")
            p.emit(dice.pick(["y[j & 63] = total & 63;", "s = s * 3 + total;", "s += total;"]))
        mix_cells(p)
    return True


def ring(p: Program) -> bool:
    """Subscripts that wrap round. Their dividends may be negative, or about to overflow."""
    dice = p.dice

    def cell() -> str:
        dividend = f"j + {dice.pick(['1', 'size - 1', 'size + 1', 'some', '70', 'far', '-3'])}"
        wrapped = dice.pick(
            ["({}) % size"] * 3 + ["({}) & 63", "(unsigned) ({}) % 80", "({}) % 70"]
        )
        return f"{dice.pick('xxy')}[{wrapped.format(dividend)}]"

    with p.block(""):
        with_cells(p, "i * some % 11")
        p.emit("x += 64, y = y == two + 8 ? two + 70 : x;")
        p.emit(f"int size = {dice.pick(['1 + n % 60', '40 + n % 9'])}, total = 0;")
        p.emit("int far = 2147483620 - n % 2 * 1073741820;")
        with p.block(
            f"for (int j = {dice.pick(['0', '0', '-2'])}; j {dice.pick(['<', '<='])} size; j++)"
        ):
            place = dice.pick(["y[j]", "x[j]", "total", cell()])
            p.emit(f"{place} = ((int) {cell()} + (int) {cell()} * 3 + total) & 63;")
        p.emit("s += total;")
        mix_cells(p)
    return True


def flags(p: Program) -> bool:
    """A chain of tests, of which each may be what keeps the next one's subscript in its array."""
    dice, sizes = p.dice, [p.dice.pick([16, 20, 32]) for _ in range(3)]
    names = [dice.name("flags") for _ in sizes]
    with p.above():
        for name, size in zip(names, sizes, strict=True):
            p.emit(f"static {dice.pick(['int', 'char', 'short'])} {name}[{size}];")
    with p.block(""):
        for name, size in zip(names, sizes, strict=True):
            p.emit(
                f"for (int i = 0; i < {size}; i++) {name}[i] = (i + some) % {dice.between(2, 5)};"
            )
        p.emit(f"for (int i = 8; i < 16; i++) {names[0]}[i] = 1;")
        indices = ["i + n % 8", "7 - i", "2 * i", "i + (i >> 3) * 500000000"]
        tests = [
            f"{x}[{dice.pick(indices)}] {dice.pick(['==', '!='])} {dice.between(0, 1)}"
            for x in names[1:]
        ]
        p.emit("for (int i = 0; i < 9 + n % 7; i++)")
        with p.block(f"if (!{names[0]}[i] && {' && '.join(tests)})"):
            p.emit("for (int k = 0; k < n % 5; k++) s = s * s + i;", f"{names[1]}[i] ^= 1;")
    return True


def merge(p: Program) -> bool:
    dice = p.dice
    ways = ["out[k] = x[i++];", f"{dice.pick(['out[k]', 'out[k]', 'x[k]'])} = y[j++];"]
    with p.block(""):
        with_cells(p, "i * some % 11")
        p.emit("int out[60] = {0}, i = 0, j = 0, left = n % 30, right = 20;")
        with p.block("for (int k = 0; k < left + right; k++)"):
            p.emit(f"if (j >= right || (i < left && x[i] {dice.pick(['<', '<=', '>'])} y[j]))")
            p.emit(ways[0], f"else {ways[1]}")
        p.emit("for (int k = 0; k < 60; k++) s = s * 3 + out[k];")
        mix_cells(p)
    return True


def crowd(p: Program) -> bool:
    """More variables than the back end lets compete for registers, some set anew in each round."""
    names = [f"v{number}" for number in range(p.dice.between(85, 110))]
    with p.block(""):
        with_cells(p, "i * some % 11")
        p.emit(*[f"int {name} = (int) x[{at}] + some;" for at, name in enumerate(names)])
        with p.block("for (int round = 0; round < 2 + n % 3; round++)"):
            for name in p.dice.shuffled(names)[:30]:
                p.emit(f"{name} += {p.dice.pick(names)} + round;")
            with p.block("for (int i = 0; i < 16 + n % 9; i++)"):
                p.emit(f"y[i] = ((int) x[i] ^ {' ^ '.join(p.dice.shuffled(names)[:9])}) & 63;")
        mix_all(p, *names)
        mix_cells(p)
    return True


GRIDS: Productions[bool] = {scan: 4, borders: 2, ring: 2, flags: 1, merge: 0.5, crowd: 0.3}
