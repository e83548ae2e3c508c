"""Selection of the x86 instructions that move lanes: between vectors, and to and from scalars."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from itertools import product
from typing import Any

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.types import FLOATS, SIZE, VECTOR_OF, VECTORS
from languages.machine.forms import Imm, Operand
from languages.targets.common import filling
from languages.targets.x86.vectors import LETTER, UNPACKED
from passes.backend.vector_rules import (
    Byte,
    Picks,
    VectorRules,
    element_of,
    fits,
    places_in,
    sources_of,
    zipped,
)
from passes.targets.x86.two_address import TwoAddressSelector

HALF = 16  # Few instructions cross between the halves of a wide register.
MIDDLES_EXCHANGED = (0, 2, 1, 3)  # An order of its quarters.


class X86Lanes(VectorRules):
    selector: TwoAddressSelector

    def __init__(self, selector: TwoAddressSelector, stmt: b.Assign) -> None:
        super().__init__(selector, stmt)
        self.has_avx = selector.has_avx

    def opcode(self, name: str, *types: b.Type) -> str:
        """The instruction's encoding for the widest of these types."""
        full_name = f"{'v' * self.has_avx}{name}.{max(HALF, *[SIZE[each] for each in types])}"
        if full_name not in self.selector.target.opcodes:
            raise self.lacking(name, types[0])
        return full_name

    def make(self, name: str, type: b.Type, *operands: Operand) -> b.Var:
        self.selector.emit(self.opcode(name, type), result := temporary(type), *operands)
        return result

    def apply(self, name: str, left: b.Var, *rest: Operand) -> b.Var:
        """An instruction that, in SSE, overwrites its left operand."""
        if self.has_avx:
            return self.make(name, left.type, left, *rest)
        self.selector.copy(result := temporary(left.type), left)
        self.selector.emit(self.opcode(name, left.type), result, *rest)
        return result

    # Shuffles.

    def mix(self, name: str, left: b.Var, *rest: Operand) -> b.Var:
        """As `apply`, but all of the register matters, even if `left` is a short vector."""
        if SIZE[left.type] >= HALF:
            return self.apply(name, left, *rest)
        if self.has_avx:
            return self.make(name, "i32x4", left, *rest)
        return self.apply(name, self.make("movaps.low", "i32x4", left), *rest)

    def shuffle(self, type: b.Type, picks: Picks) -> b.Var:
        sources, is_wide = sources_of(picks), SIZE[type] > HALF
        if is_wide and all(SIZE[each.type] > HALF for each in sources):
            if stay_in_their_halves(picks):
                return self.in_each_half(type, picks)
            if len(sources) == 2 and (found := self.with_middles_exchanged(picks)):
                return found
            if moves_whole_words(picks):
                return self.blended(type, picks)
        if is_wide:
            half = filling(VECTORS[type][0], HALF)
            parts = [self.shuffle(half, x) for x in (picks[:HALF], picks[HALF:]) if any(x)]
            return self.make("inserti128", type, parts[0], parts[-1])
        wanted = dict.fromkeys([(pick.vector, pick.place // HALF) for pick in picks if pick])
        halves = {each: self.half(*each) for each in wanted}
        within = [x and Byte(halves[x.vector, x.place // HALF], x.place % HALF) for x in picks]
        return self.in_each_half(type, [*within, *[None] * (HALF - len(picks))])

    def with_middles_exchanged(self, picks: Picks) -> b.Var | None:
        """Every other lane of two wide vectors takes one stroke and then this exchange.

        To interleave them takes it first.
        """

        def exchanged(vector: b.Var) -> b.Var:
            return self.make("permq", vector.type, vector, two_bits_each(MIDDLES_EXCHANGED))

        def moved(place: int) -> int:
            return 8 * MIDDLES_EXCHANGED[place // 8] + place % 8

        beforehand = [picks[moved(at)] for at in range(len(picks))]
        if stay_in_their_halves(beforehand) and (stroke := one_stroke(beforehand)):
            return exchanged(self.mix(*stroke))
        afterwards = [pick and Byte(pick.vector, moved(pick.place)) for pick in picks]
        if stay_in_their_halves(afterwards) and (stroke := one_stroke(afterwards)):
            name, left, right, *order = stroke
            return self.mix(name, exchanged(left), exchanged(right), *order)
        return None

    def in_each_half(self, type: b.Type, picks: Picks) -> b.Var:
        """The picks fill a register, and none comes from the other half of one."""
        sources = sources_of(picks)
        if len(sources) == 2 and (stroke := one_stroke(picks)):
            return self.low_part(type, self.mix(*stroke))
        if len(sources) > 1 and not moves_whole_words(picks):
            parts = [self.by_table(each, places_in(each, picks)) for each in sources]
            return self.low_part(type, reduce(partial(self.apply, "por"), parts))
        return self.blended(type, picks)

    def blended(self, type: b.Type, picks: Picks) -> b.Var:
        """Each vector puts its own bytes in place. If there are several, those are whole words."""
        first, *others = sources_of(picks)
        result = self.permuted(first, places_in(first, picks), None if others else type)
        for vector in others:
            places = places_in(vector, picks)
            own = sum([1 << word for word, at in enumerate(grouped(places, 4) or ()) if at >= 0])
            result = self.mix("blendps", result, self.permuted(vector, places), Imm(own))
        return self.low_part(type, result)

    def permuted(self, vector: b.Var, places: Sequence[int], wanted: b.Type | None = None) -> b.Var:
        """The result fills a register, or is of the `wanted` type."""
        if all(place in (-1, at) for at, place in enumerate(places)):
            return vector
        picks = [Byte(vector, place) if place >= 0 else None for place in places]
        both, stays = either_half(picks), stay_in_their_halves(picks)
        if stays and both and (words := grouped(places_in(vector, both), 4)):
            type = wanted or filling("i32", len(places))
            return self.make("pshufd", type, vector, two_bits_each(words))
        if stays:
            return self.by_table(vector, places)
        if pairs := grouped(places, 8):
            return self.make("permq", vector.type, vector, two_bits_each(pairs))
        return self.apply("permd", self.constant("i32x8", grouped(places, 4) or ()), vector)

    def by_table(self, vector: b.Var, places: Sequence[int]) -> b.Var:
        """A place of -1 gives zero."""
        return self.mix("pshufb", vector, self.constant(filling("i8", len(places)), places))

    def half(self, vector: b.Var, index: int) -> b.Var:
        if SIZE[vector.type] <= HALF:
            return vector
        type = filling(element_of(vector), HALF)
        if index == 0:
            return self.low_part(type, vector)
        self.selector.emit("vextracti128.32", result := temporary(type), vector, Imm(1))
        return result

    def low_part(self, type: b.Type, vector: b.Var) -> b.Var:
        """This is no plain move, as the two variables do not hold the same."""
        return vector if SIZE[type] == SIZE[vector.type] else self.make("movaps.low", type, vector)

    def lane(self, dest: b.Var, vector: b.Var, index: int) -> None:
        element = element_of(vector)
        which, index = divmod(index, HALF // SIZE[element])
        vector = self.half(vector, which) if which else vector
        if element in FLOATS:
            order = index if element == "f32" else (0b01_00, 0b11_10)[index]
            self.selector.emit(
                self.opcode(f"pshufd.{element}", dest.type), dest, vector, Imm(order)
            )
            return
        if index == 0 and SIZE[element] >= 4:
            name = self.opcode(f"mov{LETTER[element]}.first", "i32")
            self.selector.emit(name, dest, vector)
            return
        self.selector.emit(self.opcode(f"pextr{LETTER[element]}", "i32"), dest, vector, Imm(index))
        if SIZE[element] < 4:
            self.selector.assign(dest, b.Unary("sext8" if element == "i8" else "sext16", dest))

    # Making vectors of scalars.

    def starting_with(self, type: b.Type, value: b.Atom) -> b.Var:
        """A vector of which only the first lane matters, unless it is of floats: that is full."""
        element, selector = VECTORS[type][0], self.selector
        if element == "f32":
            return self.make("pshufd.fill", type, selector.variable(value), Imm(0))
        name = {"f64": "movddup", "i64": "movq"}.get(element, "movd")
        return self.make(name, type, selector.place(value))

    def splat(self, type: b.Type, value: b.Atom) -> b.Var:
        element = VECTORS[type][0]
        if not self.has_avx:
            first = self.starting_with(type, value)
            order = list(range(SIZE[element])) * (HALF // SIZE[element])
            return first if element in FLOATS else self.low_part(type, self.permuted(first, order))
        if element in FLOATS:
            name = {"f32": "broadcastss", "f64x2": "movddup", "f64x4": "broadcastsd"}
            return self.make(name.get(element) or name[type], type, self.selector.place(value))
        load, broadcast = self.selector.definition(value), f"pbroadcast{LETTER[element]}"
        if isinstance(load, b.Load) and SIZE[load.kind] == SIZE[element]:
            self.selector.absorb(value)
            return self.make(f"{broadcast}.load", type, self.selector.memory(load.address, element))
        return self.make(broadcast, type, self.starting_with(filling(element, HALF), value))

    def pack(self, type: b.Type, lanes: Sequence[b.Atom]) -> b.Var:
        (element, count), selector = VECTORS[type], self.selector
        if SIZE[type] == 32:
            half, middle = VECTOR_OF[element, count // 2], count // 2
            halves = self.pack(half, lanes[:middle]), self.pack(half, lanes[middle:])
            return self.make("inserti128", type, *halves)
        result = self.starting_with(type, lanes[0])
        for index, lane in enumerate(lanes[1:], start=1):
            if element == "f64":
                result = self.apply("unpcklpd", result, selector.variable(lane))
            elif element == "f32":
                result = self.apply("insertps", result, selector.variable(lane), Imm(index << 4))
            else:
                given = selector.place(lane) if SIZE[element] >= 4 else selector.variable(lane)
                result = self.apply(f"pinsr{LETTER[element]}", result, given, Imm(index))
        return result

    def constant(self, type: b.Type, lanes: Sequence[float]) -> b.Var:
        if all(repr(lane) in ("0", "0.0") for lane in lanes):
            return self.make("pxor.zero", type)
        return super().constant(type, lanes)


def one_stroke(picks: Picks) -> tuple[Any, ...] | None:
    """The instruction and its operands, if a shuffle of two vectors has one of its own."""
    if (both := either_half(picks)) is None:
        return None
    one, other = sources_of(picks)
    for left, right in (one, other), (other, one):
        for element, half in product(UNPACKED, (0, 1)):
            if fits(both, zipped(left, right, SIZE[element], 8 * half)):
                return f"punpck{'lh'[half]}{UNPACKED[element]}", left, right
        is_split = right not in sources_of(both[:8]) and left not in sources_of(both[8:])
        if is_split and (words := grouped([x.place if x else -1 for x in both], 4)):
            return "shufps", left, right, two_bits_each(words)
        in_a_row = [Byte(vector, place) for vector in (right, left) for place in range(HALF)]
        for skipped in range(1, HALF):
            if fits(both, in_a_row[skipped : skipped + HALF]):
                return "palignr", left, right, Imm(skipped)
    return None


def stay_in_their_halves(picks: Picks) -> bool:
    return all(not pick or pick.place // HALF == at // HALF for at, pick in enumerate(picks))


def grouped(places: Sequence[int], size: int) -> list[int] | None:
    """The same in units of so many bytes, if the bytes of each stay together."""
    units = [max(places[at : at + size]) // size for at in range(0, len(places), size)]
    whole = [size * unit + byte for unit in units for byte in range(size)]
    return units if all(x in (-1, y) for x, y in zip(places, whole, strict=True)) else None


def moves_whole_words(picks: Picks) -> bool:
    words = [picks[at : at + 4] for at in range(0, len(picks), 4)]
    places = [pick.place if pick else -1 for pick in picks]
    return all(len(sources_of(word)) <= 1 for word in words) and bool(grouped(places, 4))


def either_half(picks: Picks) -> Picks | None:
    """One order within a half, if it serves for both halves of a wide register."""
    local = [pick and Byte(pick.vector, pick.place % HALF) for pick in picks]
    pairs = list(zip(local[:HALF], local[-HALF:], strict=True))
    if any(low and high and low != high for low, high in pairs):
        return None
    return [low or high for low, high in pairs]


def two_bits_each(places: Sequence[int]) -> Imm:
    return Imm(sum([max(place, 0) << 2 * at for at, place in enumerate(places)]))
