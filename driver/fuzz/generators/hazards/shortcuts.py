"""C that the optimizer takes a short cut through: records, idle iterations, bit steps and trees."""

from __future__ import annotations

from driver.fuzz.generators.dice import Productions
from driver.fuzz.generators.hazards.bits import INTEGERS, mix_all, noise
from driver.fuzz.generators.hazards.program import Program

CELLS = ["unsigned char", "signed char", "short", "unsigned short", "int", "int", "float", "double"]
LENGTH = 160


def with_cells(p: Program, value: str, types: list[str] = CELLS) -> None:
    """Two arrays, and pointers `x` and `y` that may be into the same one."""
    dice, type = p.dice, p.dice.pick(types)
    p.emit(f"{dice.pick(['', 'static '])}{type} one[{LENGTH}], two[{LENGTH}];")
    p.emit(f"for (int i = 0; i < {LENGTH}; i++) one[i] = {value}, two[i] = i % 5;")
    others = [
        "two + 8",
        "two + 8",
        "x",
        f"x + {dice.between(-8, 8)}",
        "one + some",
        "zero ? x : two + 8",
    ]
    p.emit(f"{type} *x = one + 8, *y = {dice.pick(others)};")


def mix_cells(p: Program) -> None:
    p.emit(f"for (int i = 0; i < {LENGTH}; i++) s = s * 31 + bits(one[i]) + 3 * bits(two[i]);")


def records(p: Program) -> bool:
    """Fields of small records, in a loop or at one place, and in any order."""
    dice, fields = p.dice, p.dice.pick([2, 2, 3, 4, 4, 6, 8])

    def cell() -> str:
        record = dice.pick(["i"] * 8 + ["(i + 1)", "(i - 1)"])
        return f"{dice.pick('xxxy')}[{fields} * {record} + {dice.between(0, fields - 1)}]"

    is_alike, array = dice.chance(0.4), dice.pick("xyy")
    statements = []
    for field in dice.pick([range(fields), dice.shuffled(range(fields)), range(fields - 1)]):
        own, other = (f"x[{fields} * i + {each % fields}]" for each in (field, field ^ 1))
        alike = f"{own} * 3 {'-+'[field % 2]} {other} * some"
        value = alike if is_alike else f"{cell()} * 3 {dice.pick('+-')} {cell()} + {field}"
        guard = f"if ({cell()} > 4) " * dice.chance(0.1)
        statements.append(f"{guard}{array}[{fields} * i + {field}] = {value};")
    last = f"n % {(LENGTH - 32) // fields}"
    loops = [f"for (int i = 0; i < {last}; i++)", f"for (int i = {last}; i > 0; i--)"]
    with p.block(""):
        with_cells(p, "i * some % 11")
        with p.block(dice.pick([*loops, "for (int i = 0; i < 14; i++)", "int i = near % 8;"])):
            p.emit(*statements)
        mix_cells(p)
    return True


def halves(p: Program) -> bool:
    """Subscripts that are half of the counter, which may start anywhere."""
    dice = p.dice
    cells = ["x[i / 2]", "y[i >> 1]", "y[i / 2 + 9]", "x[i]", "(i & 1)", "x[(i + 1) / 2]", "i % 2"]
    places = ["x[i]", "y[i]", "y[i]", "x[i / 2]", "total"]
    type = dice.pick(["int", "int", "unsigned", "long long", "unsigned char"])
    first, last = dice.pick([0, 0, 0, 1, 2, 6]), dice.pick(["64", "33", "n % 70", "40 + n % 9"])
    with p.block(""):
        with_cells(p, "i * some % 11")
        p.emit(f"int total = 0; {type} i;")
        with p.block(f"for (i = {first}; i < {last}; i++)"):
            for _ in range(dice.between(1, 2)):
                value = f"(int){dice.pick(cells[:3])} * 3 + (int){dice.pick(cells)} & 63"
                p.emit(f"{dice.pick(places)} {dice.pick(['=', '+='])} {value};")
        p.emit("s += total + i;")
        mix_cells(p)
    return True


def seldom_busy(p: Program) -> bool:
    dice = p.dice
    tests = [
        "x[i] > best",
        "x[i] > x[at]",
        "x[i] == some + 50",
        "x[i] - y[i] > best",
        "y[i] && x[i] > best",
    ]
    tests += ["x[i] + i > 150", "x[130 - i] >= best + 3", "!(x[i] < 40)"]
    actions = ["best = x[i], at = i;", "at = i;", "best++;", "break;", "x[i + 1] += 45;", "s += i;"]
    type = dice.pick(["int", "int", "unsigned", "long long", "unsigned char"])
    last = dice.pick(["130", "60 + n", "66 + n"])
    loops = [f"i = 0; i < {last}; i++", f"i = {last}; i > 0; i--", f"i = 0; i != {last}; i++"]
    with p.block(""):
        with_cells(p, f"i % {dice.pick([7, 37, 53, 101])} == some ? 40 + i % 13 : i % 3")
        p.emit(f"int best = some, at = 0; {type} i;")
        with p.block(f"for ({dice.pick(loops)})"), p.block(f"if ({dice.pick(tests)})"):
            p.emit(*[dice.pick(actions) for _ in range(dice.between(1, 2))])
        mix_all(p, "best", "at", "i")
        mix_cells(p)
    return True


def until_it_settles(p: Program) -> bool:
    dice, type = p.dice, p.dice.pick(["float", "double"])
    step = dice.pick(
        ["z = z * z + c", "z = z * 1.5f + c", "z += c, w -= z", "w = z, z = w * w - c"]
    )
    tests = dice.shuffled(
        [f"k < {dice.pick(['24', 'n', 'n + i'])}", dice.pick(["z < 4", "z - w <= 9"])]
    )
    with p.block(""):
        p.emit(f"{type} c = some * 0.01f;")
        with p.block(
            f"for (int i = 0; i < 20 + n; i++, c += {dice.pick(['0.02f', 'i * 0.001f'])})"
        ):
            p.emit(f"{type} z = {dice.pick(['0', 'c', 'i % 5'])}, w = 0; int k = 0;")
            p.emit(*["if (i % 7 == some) continue;"] * dice.chance(0.3))
            p.emit(f"while ({' && '.join(tests)}) {step}, k++;", "s = s * 31 + k + bits(z);")
            p.emit(*["if (k == 5) c = 0.25f;"] * dice.chance(0.1))
    return True


def shift_register(p: Program) -> bool:
    dice, type = p.dice, p.dice.pick([each for each in INTEGERS if each[0] == "u"])
    taps, top = f"({type}) {dice.between(1, 2**64 - 1):#x}ull", 8 * INTEGERS[type] - 1
    steps = [
        f"x = x & 1 ? x >> 1 ^ {taps} : x >> 1;",
        f"x = x >> 1 ^ (-(x & {dice.pick([1, 1, 1, 3])}) & {taps});",
        f"if (x >> {top}) x = x << 1 ^ {taps}; else x <<= 1;",
        f"y = y << 1 {dice.pick('|+^')} (x & 1); x >>= 1;",
        f"if ((x ^ y) & 1) x = x >> 1 {dice.pick('^^|')} {taps}; else x >>= 1; y >>= 1;",
    ]
    with p.block(""):
        p.emit(f"{type} x = {noise(p)}, y = {dice.pick(['0', 'some', noise(p)])};")
        p.emit(f"for (int k = 0; k < {dice.pick([8, 8, 16, 13])}; k++) {{ {dice.pick(steps)} }}")
        mix_all(p, "x", "y")
    return True


def search_tree(p: Program) -> bool:
    dice, node, insert = p.dice, p.dice.name("node"), p.dice.name("insert")
    members = dice.shuffled(
        [f"struct {node} *left, *right;", f"{dice.pick(['int', 'unsigned'])} key;"]
    )
    second = dice.pick(["if (key > t->key) ", "if (t->key < key) ", "if (key >= t->key + 1) ", ""])
    with p.above():
        p.emit(f"struct {node} {{ {' '.join(members)} }};")
        with p.block(f"struct {node} *{insert}(struct {node} *t, struct {node} *new, int key)"):
            p.emit("if (!t) return new->key = key, new;")
            p.emit(f"if (key < t->key) t->left = {insert}(t->left, new, key);")
            p.emit(f"else {second}t->right = {insert}(t->right, new, key);", "return t;")
    with p.block(""):
        p.emit(f"struct {node} pool[12] = {{0}}, *root = 0;")
        p.emit(f"for (int i = 0; i < 12; i++) root = {insert}(root, pool + i, data[i] - some);")
        with (
            p.block("for (int key = -4; key < 5; key++)"),
            p.block(f"for (struct {node} *t = root; t; s++)"),
        ):
            p.emit("if (key < t->key) t = t->left;", f"else {second}t = t->right;")
            p.emit(*["else { s *= 3; break; }"] * bool(second))
    return True


SHORTCUTS: Productions[bool] = {
    records: 2,
    halves: 0.7,
    seldom_busy: 1.5,
    until_it_settles: 0.7,
    shift_register: 1,
    search_tree: 0.5,
}
