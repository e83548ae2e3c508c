"""Selection of NEON's instructions."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from languages.blocks import forms as b
from languages.blocks.arithmetic import EXTREMES, NEGATED, SHIFTS, SWAPPED
from languages.blocks.builder import temporary
from languages.blocks.types import SIZE, VECTOR_OF, VECTORS, type_of
from languages.machine.forms import Imm
from languages.targets.aarch64.vectors import BINARY, CONVERSION, SHIFT, TEST, UNARY
from languages.targets.common import INTEGER_ELEMENTS
from passes.backend.vector_rules import (
    Byte,
    Picks,
    VectorRules,
    element_of,
    fits,
    mask_type,
    places_in,
    sources_of,
    zipped,
)


class NeonVectors(VectorRules):
    def emit(self, name: str | None, element: str, dest: b.Var, *operands: b.Atom | Imm) -> b.Var:
        opcode, selector = f"{name}.lanes.{element}", self.selector
        if opcode not in selector.target.opcodes or SIZE[dest.type] > 16:
            raise self.lacking(name or "this", dest.type)
        registers = [x if isinstance(x, Imm) else selector.variable(x) for x in operands]
        selector.emit(opcode, dest, *registers)
        return dest

    def make(self, name: str | None, element: str, type: b.Type, *operands: b.Atom | Imm) -> b.Var:
        return self.emit(name, element, temporary(type), *operands)

    def binary(self, op: str, left: b.Var, right: b.Atom) -> b.Var:
        element = "i8" if op in ("and", "or", "xor") else element_of(left)
        sign = "u" if op.startswith("u") else "s"
        if op in SHIFTS:
            return self.shift(op, left, right)
        if op in ("mulh", "umulh"):
            return self.make("uzp2", element, left.type, *self.products(sign, element, left, right))
        if op == "dot" and element == "i32":
            return self.make("addp", element, left.type, *self.products(sign, "i16", left, right))
        if op in ("lowmul", "ulowmul") and element == "i64":
            factors = [self.selector.variable(each) for each in (left, right)]
            halves = [self.truncated("i32x2", each) for each in factors]
            return self.make(f"{sign}mull", "i32", left.type, *halves)
        if op in EXTREMES and element == "i64":
            return self.select(b.Select(EXTREMES[op], left, right, left, right))
        return self.make(BINARY.get((op, element), op), element, left.type, left, right)

    def products(self, sign: str, element: str, left: b.Atom, right: b.Atom) -> list[b.Var]:
        """Those of the low lanes and those of the high ones, at twice the width."""
        return [self.make(sign + name, element, "i32x4", left, right) for name in ("mull", "mull2")]

    def shift(self, op: str, left: b.Var, count: b.Atom) -> b.Var:
        element, vector = element_of(left), left.type
        if type(count) is b.Int:
            by = Imm(count.value)
            return self.make(SHIFT[op], element, vector, left, by) if count.value else left
        if type_of(count) not in VECTORS:  # Only the low byte of each lane counts.
            count = self.make("dup", "i8", vector, count)
            count = count if op == "shl" else self.make("neg", "i8", vector, count)
        elif op != "shl":
            count = self.make("neg", element, vector, count)
        return self.make("sshl" if op == "sar" else "ushl", element, vector, left, count)

    def unary(self, op: str, operand: b.Var) -> b.Var:
        element = element_of(operand)
        return self.make(UNARY.get((op, element), op), element, operand.type, operand)

    def convert(self, op: b.Conversion, type: b.Type, operand: b.Var) -> b.Var:
        """An instruction changes a lane's kind, or doubles its width, but does not do both."""
        (old, lanes), (new, _) = VECTORS[operand.type], VECTORS[type]
        if name := CONVERSION.get((op, old, new)):
            return self.make(name, old, type, operand)
        if (op, old, new) == ("ftoi", "f64", "i32"):
            return self.truncated(type, self.convert(op, "i64x2", operand))
        if op not in ("sext", "zext", "itof") or SIZE[old] > SIZE[new]:
            raise self.lacking(op, operand.type)
        doubled = VECTOR_OF[INTEGER_ELEMENTS[SIZE[old].bit_length()], lanes]
        wider = self.convert("zext" if op == "zext" else "sext", doubled, operand)
        return self.convert(op, type, wider)

    def shuffle(self, type: b.Type, picks: Picks) -> b.Var:
        sources = sources_of(picks)
        if fits(picks, [Byte(sources[0], at) for at in range(16)]):
            return self.make("mov.low", "i8", type, sources[0])
        for left, right, element in product(sources, sources, INTEGER_ELEMENTS):
            for name, pattern in patterns(left, right, SIZE[element]).items():
                if fits(picks, pattern):
                    return self.make(name, element, type, left, right)
        padded = [*picks, *[None] * (16 - len(picks))]
        orders = [self.constant("i8x16", places_in(each, padded)) for each in sources]
        parts = [self.make("tbl", "i8", type, *each) for each in zip(sources, orders, strict=True)]
        return parts[0] if len(parts) == 1 else self.make("orr", "i8", type, *parts)

    def mask(self, test: b.Test, left: b.Var, right: b.Var) -> tuple[b.Var, bool]:
        element, is_negated = element_of(left), test in ("ne", "clear")
        test = NEGATED[test] if is_negated else test
        if (test, element) not in TEST:
            test, left, right = SWAPPED[test], right, left
        masks = self.make(TEST[test, element], element, mask_type(left.type), left, right)
        return masks, not is_negated

    def blend(self, mask: b.Var, then: b.Var, otherwise: b.Var) -> b.Var:
        return self.emit("bsl", "i8", mask, then, otherwise)

    def splat(self, type: b.Type, value: b.Atom) -> b.Var:
        return self.make("dup", VECTORS[type][0], type, value)

    def pack(self, type: b.Type, lanes: Sequence[b.Atom]) -> b.Var:
        result = self.splat(type, lanes[0])
        for index, lane in enumerate(lanes[1:], start=1):
            self.emit(f"ins.{index}", VECTORS[type][0], result, lane)
        return result

    def lane(self, dest: b.Var, vector: b.Var, index: int) -> None:
        element = element_of(vector)
        self.emit(f"{'smov' if SIZE[element] < 4 else 'mov'}.{index}", element, dest, vector)


def patterns(left: b.Var, right: b.Var, size: int) -> dict[str, list[Byte]]:
    """The shuffles that take one instruction."""
    both = [Byte(each, at) for each in (left, right) for at in range(16)]
    return {
        "zip1": zipped(left, right, size, 0),
        "zip2": zipped(left, right, size, 8),
        "uzp1": [byte for byte in both if byte.place // size % 2 == 0],
        "uzp2": [byte for byte in both if byte.place // size % 2 == 1],
    }
