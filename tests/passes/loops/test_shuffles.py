"""Shuffles move the lanes that they name on every target, and so sort records into fields."""

import random
import re

import pytest

from driver.checker.behaviour import observe
from driver.pipeline import pipeline, run_stages
from languages.blocks.parsing import parse
from languages.blocks.types import SIZE, VECTORS
from languages.machine import Assembly
from languages.ssa import SSA

STAGES = pipeline("c", 2)
BACK_END = STAGES[[stage.name for stage in STAGES].index("out-of-ssa") :]
MACHINES = [("x86-64", ""), ("x86-64", "avx2"), ("aarch64", "")]


def orders(count, both, dice):
    """The orders that have instructions of their own, and any others."""
    half = both // 2
    yield [(at // 2 + at % 2 * half) % both for at in range(count)]
    yield [(at // 2 + at % 2 * half + half // 2) % both for at in range(count)]
    yield [(2 * at + 1) % both for at in range(count)]
    yield [(at + at % 2 * half) % both for at in range(count)]
    yield [(at ^ 1) % both for at in range(count)]
    yield [dice.randrange(half) for _ in range(count)]
    yield [dice.randrange(both) for _ in range(count)]


@pytest.mark.parametrize("target, cpu", MACHINES)
@pytest.mark.parametrize("element", ["i8", "i16", "i32", "f32", "f64"])
def test_every_shuffle_has_instructions(target, cpu, element):
    dice, lines = random.Random(element), []
    types = [x for x in VECTORS if VECTORS[x][0] == element and SIZE[x] <= (32 if cpu else 16)]
    for source, result in [(one, other) for one in types for other in types]:
        count, both = VECTORS[result][1], 2 * VECTORS[source][1]
        for order in orders(count, both, dice):
            n, hole = len(lines), dice.randrange(2 * count)
            places = ", ".join(str(-1 if at == hole else x) for at, x in enumerate(order))
            clear = f"i{8 * SIZE[element]}[@c + {hole * SIZE[element]}] = 0"
            lines.append(f"""x{n} = {source}[@a]; y{n} = {source}[@a + 32]
                z{n}: {result} = shuffle x{n}, y{n} to {places}
                {result}[@c] = z{n}; {clear}; call @putarray({SIZE[result] // 4}, @c)""")
    cells = ", ".join(map(str, range(1, 65)))
    head = f"unit {{runtime=sysy}}\ndata a: 64 bytes\n at 0: i8 {cells}\ndata c: 64 bytes"
    text = "\n".join([head, "function main() -> i32 {exported}:", *lines, "return 0"])
    before = parse(text, target).set(cpu=cpu)
    expected = observe(before, SSA, b"", 10**6)
    seen = observe(run_stages(BACK_END, before), Assembly, b"", 10**6)
    assert (seen.message, seen.stdout) == ("", expected.stdout)


@pytest.mark.parametrize(
    "shuffle, complaint",
    [
        ("x, n to 0, 1", "only vectors"),
        ("x, y to 0, 1", "lanes of i32 and of f32"),
        ("x, x to 0, 1, 2", "3 lanes"),
        ("x, x to 0, 8", "no lane 8"),
        ("x, x to -1, -1", "must take some lane"),
    ],
)
def test_a_malformed_shuffle_is_refused(shuffle, complaint):
    text = f"function f(p: i64, n: i32):\n x = i32x4[p]; y = f32x4[p]; z = shuffle {shuffle}"
    with pytest.raises(Exception, match=complaint):
        unit = parse(text)
        for invariant in SSA.invariants:
            invariant(unit)


def records(cell, fields, body, step="i++", start="0", test="i < n"):
    return f"""int printf(const char *, ...); volatile int size = 21;
        {cell} a[{fields} * 22], b[{fields} * 22];
        int main() {{
            int n = size;
            for (volatile int i = 0; i < {fields} * 22; i++) a[i] = i * i % 101;
            for (int i = {start}; {test}; {step}) {{
                {cell} *p = a + {fields} * i, *q = b + {fields} * i; {body}
            }}
            for (int i = 0; i < {fields} * 22; i++) printf("%d %d ", (int)a[i], (int)b[i]);
            return 0;
        }}"""


def mixed(fields):
    terms = [f"p[{(at + 1) % fields}] * 3 + p[{at}] * p[0] - 7 - p[1] * 5" for at in range(fields)]
    return "".join(f"q[{at}] = {term};" for at, term in enumerate(terms))


def has_woven_store(text):
    return any(f"] = {name}\n" in text for name in re.findall(r"(\S+): \w+ = shuffle", text))


@pytest.mark.parametrize("way", [(), ("i--", "n", "i > 0")], ids=["up", "down"])
@pytest.mark.parametrize("fields", [2, 3, 4, 6])
@pytest.mark.parametrize("cell", ["unsigned char", "short", "float"])
def test_records_are_loaded_and_stored_whole(effect, cell, fields, way):
    text = records(cell, fields, mixed(fields), *way)
    assert has_woven_store(effect("vectorize", text, "", lang="c").text)


@pytest.mark.parametrize(
    "body, is_woven",
    [
        ("p[0] = p[0] * p[0] + 3; p[1] = p[1] * p[1] - p[0] * 5;", True),
        ("q[0] = p[0] * p[1] * 3 + 5;", False),
        ("p[2] = p[0] * p[1] % 64; p[3] = p[1] * 3 + p[0] & 63;", False),
        ("p[0] = i * i + 7; q[0] = p[-2 * (i > 0)] * 3; p[1] = i * i * i; q[1] = i;", False),
    ],
    ids=["in place", "a gap", "the next record", "a load between the stores"],
)
def test_a_group_keeps_its_dependences(effect, body, is_woven):
    text = effect("vectorize", records("int", 2, body), "", lang="c").text
    assert has_woven_store(text) == is_woven


def test_a_group_does_not_store_after_a_load_that_it_fed(effect):
    body = "p[0] = i * i * 3 + i; k += p[-2] * p[-2] * i; p[1] = i * i * i * 5 + 1;"
    text = records("int", 2, body, start="1").replace("int n = size;", "int n = size, k = 0;")
    result = effect("vectorize", text.replace("return 0", "return k"), "", lang="c")
    assert not has_woven_store(result.text)


def test_points_that_lie_side_by_side_are_packed_each_from_its_start(effect):
    steps = [f"m->vel[{k}] += m->force[{k}] * dt;" for k in range(3)]
    steps += [f"m->pos[{k}] += m->vel[{k}] * dt;" for k in range(3)]
    text = f"""int printf(const char *, ...); volatile int at = 1;
        struct mass {{ double pos[3], vel[3], force[3]; }};
        struct mass all[2] = {{[1] = {{1, 2, 3, 4, 5, 6, 7}}}};
        int main() {{
            struct mass *m = all + at; double dt = at / 4.0; {" ".join(steps)}
            for (volatile int k = 0; k < 3; k++) printf("%g %g ", all[1].pos[k], all[1].vel[k]);
            return 0;
        }}"""
    assert effect("pack-statements", text, "", lang="c").text.count("f64x2[") >= 5


def test_complex_products_are_packed(effect):
    text = """int printf(const char *, ...); volatile int at = 1;
        struct { double re, im; } x[4] = {{1, 2}, {3, 5}, {7, 11}}, w[2] = {{0, 0}, {2, -3}};
        int main() {
            w[0].re = at; int i = at, j = i + at;
            double re = x[j].re * w[i].re - x[j].im * w[i].im, u = x[i].re, v = x[i].im;
            double im = x[j].re * w[i].im + x[j].im * w[i].re;
            x[i].re = u + re; x[i].im = v + im; x[j].re = u - re; x[j].im = v - im;
            for (volatile int k = 0; k < 3; k++) printf("%g %g ", x[k].re, x[k].im);
            return 0;
        }"""
    assert "to 0, 3" in effect("pack-statements", text, "", lang="c").text
