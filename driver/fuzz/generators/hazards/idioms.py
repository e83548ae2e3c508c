"""C that a compiler may know for one instruction or one table, and C that only looks like it."""

from __future__ import annotations

from driver.fuzz.generators.dice import Productions
from driver.fuzz.generators.hazards.program import Program

WORDS = {"unsigned": 32, "unsigned long long": 64, "unsigned short": 16, "unsigned char": 8}
SCRAMBLED = "(some + near * 977 + 1) * 0x9E3779B97F4A7C15ull"


def mix(p: Program, value: str) -> None:
    p.emit(f"s = s * 31 + (int) ((unsigned long long) ({value}) % 4294967291u);")


def rotation(p: Program) -> bool:
    dice, type = p.dice, p.dice.pick([*WORDS, "unsigned", "unsigned long long"])
    bits, join = WORDS[type], dice.pick("||^+")
    by = dice.between(1, bits - 2)
    left, right = dice.pick(
        [
            (f"{by}", f"{bits - by}"),
            (f"{by}", f"{bits - by + dice.pick([-1, 0])}"),
            (f"(r & {bits - 1})", f"(-r & {bits - 1})"),
            (f"(r % {bits - 1} + 1)", f"({bits} - (r % {bits - 1} + 1))"),
        ]
    )
    shifted = dice.pick(["v", "v", "v", "other", "(int) v" if bits == 32 else "v"])
    with p.block(""):
        p.emit(f"{type} v = {SCRAMBLED}, other = v + 1;")
        with p.block("for (int r = 0; r < n; r++)"):
            p.emit(f"v = ((v << {left}) {join} ({shifted} >> {right})) + data[r];")
        mix(p, "v")
    return True


def with_bytes(p: Program) -> None:
    type = p.dice.pick(["unsigned char"] * 3 + ["signed char"])
    p.emit(f"{type} bytes[64], *at = bytes + near % 8, *alias = bytes + some;")
    p.emit("for (int i = 0; i < 64; i++) bytes[i] = i * 73 + some;")


def mix_bytes(p: Program) -> None:
    p.emit("for (int i = 0; i < 64; i++) s = s * 31 + bytes[i];")


def byte_order(p: Program) -> list[tuple[int, int]]:
    """Each byte's place and shift: little-endian, big-endian, or nearly one of them."""
    dice, count = p.dice, p.dice.pick([2, 4, 4, 8, 3])
    shifts = [8 * each for each in range(count)][:: dice.pick([1, -1])]
    places = dice.pick([range(count)] * 4 + [dice.shuffled(range(count)), range(0, 2 * count, 2)])
    return list(zip(places, shifts, strict=True))


def assembled_word(p: Program) -> bool:
    order, dice = byte_order(p), p.dice
    type = "unsigned long long" if len(order) > 4 or dice.chance(0.2) else "unsigned"
    parts = [f"({type}) at[{place}] << {shift}" for place, shift in order]
    with p.block(""):
        with_bytes(p)
        if dice.chance(0.6):
            p.emit(f"{type} v = {' | '.join(dice.pick([parts, dice.shuffled(parts)]))};")
        else:
            steps = [f"v {dice.pick('||+')}= {part};" for part in parts]
            steps.insert(dice.between(0, len(steps)), dice.pick(["", "*alias = 1;", "at[1]++;"]))
            p.emit(f"{type} v = 0;", *filter(None, steps))
        mix(p, "v")
    return True


def scattered_word(p: Program) -> bool:
    stores = [f"at[{place}] = v >> {shift};" for place, shift in byte_order(p)]
    between = p.dice.pick(["", "", "s += *alias;", "*alias = 1;", "v++;"])
    stores.insert(p.dice.between(0, len(stores)), between)
    with p.block(""):
        with_bytes(p)
        p.emit(f"unsigned long long v = {SCRAMBLED};", *filter(None, stores))
        mix_bytes(p)
    return True


def small_copies(p: Program) -> bool:
    dice, type = p.dice, p.dice.pick(list(WORDS))
    with p.block(""):
        with_bytes(p)
        p.emit(f"{type} v = {SCRAMBLED};", "struct { short h[3]; char c[2]; int w; } t = {{1}};")
        for _ in range(dice.between(2, 5)):
            size, part = dice.pick([1, 2, 3, 4, 7, 8, 12, 15, 16, 24]), dice.between(1, 8)
            choices = [
                f"memcpy(at + 32, bytes + some / 2, {size});",
                f"memmove(at + {dice.between(0, 9)}, alias, {size});",
                f"memset(at + {dice.between(0, 9)}, {dice.pick([0, 255, 'some - 3'])}, {size});",
                "memcpy(&v, at, sizeof v);",
                "memcpy(alias, &v, sizeof v);",
                f"memcpy((char *) &t + {dice.between(0, 4)}, at, {part});",
                f"memset((char *) &t + {dice.between(0, 4)}, some, {part});",
                f"s = s * 3 + (memcmp(at, alias, {size}) {dice.pick(['==', '<', '>'])} 0);",
                "at[2] += t.h[1];",
            ]
            p.emit(dice.pick(choices))
        mix(p, "v + t.h[0] + t.h[2] * 3 + t.c[1] * 5 + t.w * 7ull")
        mix_bytes(p)
    return True


def unrolled_by_hand(p: Program) -> bool:
    dice, copies = p.dice, p.dice.between(2, 4)
    update = dice.pick(["{0} += {1} * some;", "{0} = {1} ^ 5;", "{0} = near;", "{0} = {0} - {1};"])
    cells = [(f"at[i + {n}]", f"alias[i + {n}]") for n in range(copies)]
    if dice.chance(0.3):
        cells[-1] = cells[-1][0], dice.pick(["alias[i]", "at[i]", "i"])
    with p.block(""):
        with_bytes(p)
        with p.block(f"for (int i = 0; i < n % 40; i += {copies})"):
            p.emit(*[update.format(*each) for each in cells])
        mix_bytes(p)
    return True


def distances(p: Program) -> bool:
    other = p.dice.pick(["alias[i]", "(unsigned char) alias[i]", "(signed char) alias[i]", "some"])
    term = p.dice.pick([f"abs(at[i] - {other})", f"-abs({other} - at[i])", "at[i]"])
    with p.block(""):
        with_bytes(p)
        p.emit(f"{p.dice.pick(['int', 'long long', 'unsigned short'])} v = near;")
        p.emit(f"for (int i = 0; i < {p.dice.pick(['16', '48', 'n % 48'])}; i++) v += {term};")
        mix(p, "v")
    return True


def table_beside_fields(p: Program) -> bool:
    """A small index may or may not reach the bytes after its table."""
    dice = p.dice
    with p.block(""):
        p.emit("unsigned char state[40] = {1, 2, 3};", "signed char *own = (signed char *) state;")
        with p.block("for (int r = 0; r < n; r++)"):
            field = f"[{dice.pick([7, 8, 15, 16, 17, 32])}]"
            p.emit(f"state{field} += data[r];", f"s = s * 3 + own{field};")
            p.emit(f"state[(s & {dice.pick([7, 15, 16, 31])}) + {dice.between(0, 1)}] ^= r;")
        p.emit("for (int i = 0; i < 40; i++) s = s * 31 + state[i];")
    return True


def one_instruction(p: Program) -> bool:
    dice = p.dice
    real = dice.pick(["(some - 5) * 0.75", "-0.0 * some", "some * 1e17", "near - 0.5"])
    wide = dice.pick(["", "ll"])
    choices = [f"bits({name}({real}))" for name in ("fabs", "floor", "ceil")]
    choices += [f"bits(sqrt(fabs({real})))", "abs(some - near)", "__builtin_bswap32(v)"]
    choices += [f"__builtin_{name}{wide}(v >> some | 64)" for name in ("popcount", "clz", "ctz")]
    with p.block(""):
        p.emit(f"unsigned long long v = {SCRAMBLED};")
        for _ in range(3):
            mix(p, dice.pick([*choices, "__builtin_bswap64(v)"]))
    return True


def dispatch_loop(p: Program) -> bool:
    """An interpreter whose code is `data`, or a machine whose cases name its next state."""
    dice, done = p.dice, p.dice.name("halt")
    type, first = dice.pick([("int", 0), ("int", -3), ("unsigned char", 250), ("long long", 2**32)])
    keys = [key % 256 if type == "unsigned char" else key for key in range(first, first + 10)]
    is_machine = dice.chance(0.4)
    actions = ["s += pc;", "s ^= top * 3;", "top = s % 8;", "stack[top & 7] = s;", "pc += s & 1;"]
    actions += ["s -= stack[pc & 7];", "total++;", f"if (s % 16 == 5) goto {done};", "s = 7;"]
    with p.block(""):
        p.emit("int pc = 0, top = 1, stack[8] = {0};", f"{type} state = {first} + some;")
        p.emit(f"static const {type} map[] = {{{', '.join(str(dice.pick(keys)) for _ in keys)}}};")
        with p.block("while (pc < n)"):
            fetches = [f"({type}) ({first} + data[pc++])", "map[data[pc++] % 10u]"]
            key = "pc++, state" if is_machine else dice.pick(fetches)
            with p.block(f"switch ({key})"):
                labels = [f"case {each}" for each in dice.shuffled(keys)[: dice.between(5, 10)]]
                for label in dice.shuffled(labels + ["default"] * dice.chance(0.6)):
                    following = f" state = {dice.pick(keys)};" * is_machine
                    ending = dice.pick(["break;", "break;", "break;", "continue;", ""])
                    p.emit(f"{label}: {dice.pick(actions)}{following} {ending}".rstrip())
            p.emit(*["s += top;"] * dice.chance(0.4))
        p.emit(f"{done}: s = s * 31 + pc + top;")
    return True


IDIOMS: Productions[bool] = {
    rotation: 1,
    assembled_word: 1,
    scattered_word: 0.7,
    small_copies: 1.5,
    unrolled_by_hand: 1,
    distances: 0.7,
    table_beside_fields: 0.7,
    one_instruction: 0.7,
    dispatch_loop: 1.5,
}
