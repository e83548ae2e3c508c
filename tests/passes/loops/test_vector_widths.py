"""Vectors of every width give what the scalars gave, as SSA and as each target's instructions."""

import random
import re
from itertools import count

import pytest

from driver.checker.behaviour import observe
from driver.pipeline import pipeline, run_stages
from languages.blocks.parsing import parse
from languages.blocks.types import SIZE
from languages.machine import Assembly
from languages.ssa import SSA

STAGES = pipeline("c", 2)
PASSES = {stage.name: stage for stage in STAGES}
BACK_END = STAGES[STAGES.index(PASSES["out-of-ssa"]) :]
CELLS, COUNT = 45, 43  # That leaves work for the epilogue, and for the remainder.
EDGES = [0x80008000, 0x80008000, 0xFFFFFFFF, 0x7FFF7F80, 0]
ACCESS = re.compile(r"\b([iuf]\d+)\[([abcr])(-?)([23]?)\]")

# Each body, and a vector that it must come to on x86-64. `i8[a]` walks up the array a, and `i8[a-]`
# down; `i8[a3]` takes every third. r has reals. A body may give the i32 s, or the i64 w, its next
# value as s2 or w2.
BODIES = {
    "x = f64[r]; y = x * x; z = sqrt y; u = floor x; v = z / u; f64[c] = v": "f64x2",
    "x = i32[a]; y: f64 = itof x; z = y * 0.25; u: i32 = ftoi z; i32[c] = u": "i32x2",
    "x = f64[r]; y = abs x; z = neg y; u: f32 = fconv z; f32[c] = u": "f32x2",
    "x = f64[r]; y = f64[r-]; z = x if x < y else y; f64[c] = z": "f64x2",
    "x = f64[r]; y = i32[a]; z = y if x < 0.5 else 7; i32[c] = z": "i32x2",
    "x = i32[a]; y = x * 3; u: f64 = itof m; z = x if u < 0.5 else y; i32[c] = z": "i32x2",
    "x = f64[r-]; y = i32[a]; z = x if y ult m else 0.0; f64[c] = z": "shuffle",
    "x = u8[a]; y = u8[b-]; z = x + y; u = z ^ i; i8[c] = u": "i8x16",
    "x = u8[a]; y = u8[b]; z = x if x > y else y; u = z >> 3; i8[c] = u": "i8x16",
    "x = i8[a]; y = x >> 2; z = x < m; u = y + z; i8[c] = u": "x4",
    "x = i8[a]; y = x / 4; z = x << 5; u = y - z; i8[c] = u": "i8x16",
    "x = i8[a]; y = u8[b]; z = x < y; i8[c] = z": "i16x8",
    "x = u8[a]; y = u8[b]; z = x + y; u = z >> 1; i8[c] = u": "i16x8",
    "x = u8[a]; y = x * 201; z = y / 255; i8[c] = z": "umulh",
    "x = i16[a]; y = x % 10; z = sext8 x; u = y + z; i16[c] = u": "i16x8",
    "x = i16[a]; y = x shr 3; i16[c] = y": "i32x4",
    "x = i16[a]; y = i16[b]; z = x * y; u = z >> 15; i16[c] = u": "mulh",
    "x = u16[a]; y = u16[b]; z = x * y; u = z shr 19; i16[c] = u": "umulh",
    "x = u16[a]; y = i16[b]; z = x * y; u = z >> 15; i16[c] = u": "i32x4",
    "x = i32[a]; y = x >> m; z = x rotr 7; u = y + z; i8[c] = u": "i8x4",
    "x = u8[a]; y = x + 200; z = y if x < 99 else x; i8[c] = z; u = u8[c]; s2 = s + u": "i8x16",
    "x = u8[a3]; y = i8[b-2]; z = x + y; u = z >> 1; i8[c] = u": "shuffle",
    "x = i16[a3]; i16[c-] = x": "shuffle",
    "x = u8[a]; s2 = s + x": "i8x16",
    "x = u8[a]; y = u8[b]; d = x - y; e = neg d; z = e if d < 0 else d; s2 = s + z": "distance",
    "x = u8[a]; y = u8[b]; d = x - y; e = y - x; z = d if d > 0 else e; i8[c] = z": "i8x16",
    "x = i8[a]; y = i8[b]; d = x - y; e = neg d; z = e if d < 0 else d; s2 = s - z": "distance",
    "x = u16[a]; y = i16[b]; z = s + x; s2 = z - y": "i16x8",
    "x = i16[a]; y = i8[b]; z = x * y; s2 = s + z": "dot",
    "x = u8[a]; y = s + 1; s2 = y if x == 255 else s": "i8x16",
    "x = u8[a]; s2 = x if x > s else s": "umax",
    "x = i16[a]; s2 = x if x ult s else s": "umin",
    "x = i32[a]; y = s + x; s2 = sext16 y": "i32x4",
}
WIDE_BODIES = {
    "x = i64[a]; y = x >> 9; z = y - x; i64[c] = z": "i64x2",
    "x = i64[a]; y = i64[b]; z = x if x ult y else 5; i64[c] = z": "i64x2",
    "x = i32[a]; y: i64 = sext x; z = y * y; u = z shr 7; i64[c] = u": "lowmul",
    "x = i16[a]; y = x * x; z: i64 = sext y; w2 = w + z": "dot",
    "x = i32[a]; y: i64 = zext x; w2 = w + y": "i32x4",
    "x = i8[a]; y: i64 = sext x; w2 = w - y": "i8x16",
    "x = i32[a]; y: i64 = zext x; w2 = w | y": "i32x4",
    "x = i64[a]; w2 = x if x < w else w": "i64x2",
}
# Narrower lanes would be wrong. These bring no new instruction.
HAZARDS = {
    "x = i8[a]; y = x * 2; z = y shr 3; i8[c] = z": "i32x4",
    "x = i8[a]; y = u8[b]; d = x - y; e = neg d; z = e if d < 0 else d; s2 = s + z": "i16x8",
    "x = u8[a]; y = u8[b]; d = x - y; e = neg d; z = e if d > 0 else d; s2 = s + z": "i16x8",
    "x = i16[a]; y = x + 9; z = y >> 1; i16[c] = z": "i32x4",
    "x = i16[a]; y = x + 9; z = y / 3; i16[c] = z": "i32x4",
    "x = i16[a]; y = x udiv 3; i16[c] = y": "i32x4",
    "x = u16[a]; y = x / -3; i16[c] = y": "i32x4",
    "x = i8[a]; y = u8[b]; z = x + 1; u = y + 1; v = (z & u) == 0; i8[c] = v": "i16x8",
    "o: i64 = sext m; p = o * 4; q = @c + p; x = i32[q]; y = x + i; i32[c] = y": "i32x4",
    "x = i16[a]; y = x rotr 3; i16[c] = y": "i32x4",
    "x = i32[a]; y: f64 = utof x; f64[c] = y; z = y / 3.0; u = z / y; f64[r] = u": "lane",
    "x = u16[a]; y = u16[b]; z = x * y; s2 = s + z": "i32x4",
    "x = u8[a]; y = x | 1; s2 = s * y": "i32x4",
    "x = u16[a]; y = i16[b]; z = s ^ x; s2 = z ^ y": "i32x4",
    "x = u8[a]; y = x + 200; i8[c] = y; if x > 99 goto one else two; one: z = u8[c]; goto join(z)"
    "; two: u = i8[c]; goto join(u); join(v): s2 = s + v": "i16x8",
}
# With AVX2 alone.
LONG_BODIES = ["x = i64[a]; y = i64[b]; z = x * y; i64[c] = z"]
LONG_BODIES += ["x = i32[a]; y = u8[b]; z = y & 15; u = x >> z; i32[c] = u"]


def function(name, body, word):
    steps = {}

    def addressed(access):
        kind, array, is_downward, apart = access.groups()
        size = SIZE[kind] * int(apart or 1)
        start, step = (size * (CELLS - 1), -size) if is_downward else (0, size)
        steps[cursor := f"{array}{size}{'down' * bool(is_downward)}"] = f"@{array}+{start}", step
        return f"{kind}[{cursor}]"

    body = ACCESS.sub(addressed, body)
    carried = {"i": ("0", "j"), "s": ("m", "s2" if "s2" in body else "s")}
    carried |= {"w: i64": ("3", "w2")} if "w2" in body else {}
    carried |= {f"{cursor}: {word}": (at, f"{cursor}.on") for cursor, (at, _) in steps.items()}
    starts, nexts = (", ".join(each) for each in zip(*carried.values(), strict=True))
    stepping = "".join(f"{cursor}.on = {cursor} + {step}; " for cursor, (_, step) in steps.items())
    halves = "lo = trunc w2; hi = high w2; call @putint(lo); call @putint(hi); " * ("w2" in body)
    return f"""function {name}(n: i32, m: i32) -> i32:
        if 0 < n goto loop({starts}) else never
        loop({", ".join(carried)}): {body}
        {stepping}j = i + 1; if j < n goto loop({nexts}) else done
        done: {halves}return {carried["s"][1]}
        never: return 0"""


def program(bodies, target="x86-64", cpu=""):
    dice, word = random.Random(1), "i32" if target == "x86-32" else "i64"

    def words():
        chosen = [dice.choice([*EDGES, *[dice.getrandbits(32)] * 5]) for _ in range(2 * CELLS)]
        return ", ".join(str((each ^ 1 << 31) - (1 << 31)) for each in chosen)

    reals = ", ".join(str(dice.choice([-1, 1]) * dice.uniform(1, 99)) for _ in range(CELLS))
    contents = {"a": f"i32 {words()}", "b": f"i32 {words()}", "c": "i32 0", "r": f"f64 {reals}"}
    data = [f"data {name}: {8 * CELLS} bytes\n at 0: {each}" for name, each in contents.items()]
    calls = [
        f"r{n} = call @f{n}({COUNT}, 9); call @putint(r{n}); call @putarray({2 * CELLS}, @c)"
        for n in range(len(bodies))
    ]
    functions = [function(f"f{n}", body, word) for n, body in enumerate(bodies)]
    main = ["function main() -> i32 {exported}:", *calls, "return 0"]
    return parse("\n".join(["unit {runtime=sysy}", *data, *functions, *main]), target).set(cpu=cpu)


def output(unit, language=SSA):
    seen = observe(unit, language, b"", 10**6)
    assert not seen.message
    return seen.stdout


@pytest.mark.parametrize("body, mark", (BODIES | WIDE_BODIES | HAZARDS).items())
def test_lanes_are_as_narrow_as_is_right(body, mark):
    after = PASSES["vectorize"](before := program([body]))
    for invariant in SSA.invariants:
        invariant(after)
    assert mark in SSA.show(after)
    assert output(after) == output(before)


@pytest.mark.parametrize(
    "target, cpu", [("x86-64", ""), ("x86-64", "avx2"), ("x86-32", ""), ("aarch64", "")]
)
def test_each_target_has_the_instructions(target, cpu):
    bodies = [*BODIES, *(WIDE_BODIES if target != "x86-32" else ()), *(LONG_BODIES if cpu else ())]
    before = program(bodies, target, cpu)
    code = run_stages([PASSES["vectorize"], *BACK_END], before)
    assert output(code, Assembly) == output(before)
    for procedure in code.procedures if cpu else ():
        text = Assembly.show(code.set(procedures=[procedure]))
        if "ymm" in text:
            assert not re.search(r"^\t[^v].*xmm", text, re.MULTILINE) and "vzeroupper" in text


def test_a_text_with_vectors_is_read_back():
    text = SSA.show(PASSES["vectorize"](program([*BODIES, *WIDE_BODIES][::4])))
    assert SSA.show(parse(text)) == text


@pytest.mark.parametrize(
    "array, kind, more, is_vectorized",
    [
        ("@cells", "u8", "", True),
        ("@fixed", "i32", "", False),
        ("given", "u8", "", False),
        ("@cells", "i32", "call @pthread_create()", False),
        ("given", "i32", "", True),
        ("given", "i32", "call @__ctype_tolower_loc()", False),
    ],
)
def test_a_store_is_made_in_skipped_lanes_only_if_nothing_can_tell(
    array, kind, more, is_vectorized
):
    before = parse(f"""data cells: 400 bytes\nconstant fixed: 400 bytes
        function main(n: i32, given: i64) -> i32 {{exported}}:
        {more}
        goto loop(0, {array})
        loop(i, p): x = {kind}[p]; if x < 9 goto clear else latch
        clear: {kind}[p] = 0
        latch: j = i + 1; q = p + {SIZE[kind]}; if j < n goto loop(j, q) else done
        done: return 0""")
    stores = re.findall(r"x\d+\[.*\] =", SSA.show(PASSES["vectorize"](before)))
    assert bool(stores) == is_vectorized


def straight(lane, between="", lanes=4, size=4):
    """`lane` has `#` for its number, and `%` for its offset."""
    lines = [lane.replace("#", str(n)).replace("%", str(size * n)) for n in range(lanes)]
    return parse(f"""unit {{runtime=sysy}}
        data a: 64 bytes\n at 0: i32 {", ".join(str(n * 123456789) for n in range(16))}
        function f(p: i64, q: i64, k: i32):
        {"; ".join(filter(None, [lines[0], between, *lines[1:]]))}
        function main() -> i32 {{exported}}:
        call @f(@a+4, @a, 3); call @putarray(16, @a); return 0""")


SCALED = "x# = i32[p + %]; y# = x# * k; z# = y# ^ x#; i32[p + %] = z#"
MEAN = "x# = u8[p + %]; y# = u8[p + 2#]; z# = x# + y#; u# = z# >> 1; i8[p + %] = u#"


@pytest.mark.parametrize(
    "before, mark",
    [
        (straight(SCALED), "i32x4"),
        (straight(SCALED.replace("x# * k", "x# * 1#")), "pack 10, 11, 12, 13"),
        (straight(SCALED, "i32[p + 40] = 1"), "i32x4"),
        (straight(MEAN, lanes=8, size=1), "i16x8"),
        (straight(SCALED, lanes=2), "i32x2"),
        (straight(SCALED.replace("y# ^ x#", "y# if p < q else x#")), None),
        (straight(SCALED, "i32[q + 4] = 1", lanes=2), None),
        (straight(SCALED, "e = i32[q + 4]; i32[p + 40] = e", lanes=2), None),
        (straight(SCALED, "call @putarray(2, q)", lanes=2), None),
        (straight(SCALED, "volatile i32[p + 40] = 1", lanes=2), None),
        (straight(SCALED.replace("x# = i32[p + %]", "x# = i32[p + %0]"), lanes=2), None),
        (straight(SCALED.replace("i32[p + %] =", "volatile i32[p + %] =")), None),
        (straight(SCALED.replace("= i32[p", "= i32[q")), None),
        (straight("x# = k * 1#; y# = x# / k; i32[p + %] = y#"), None),
    ],
    ids=count(),
)
def test_like_statements_are_packed_unless_something_comes_between(before, mark):
    after = PASSES["pack-statements"](before)
    for invariant in SSA.invariants:
        invariant(after)
    assert mark in SSA.show(after) if mark else after.functions == before.functions
    assert output(after) == output(before)
