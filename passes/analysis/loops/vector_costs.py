"""What the target's vectors can do, and what that costs beside scalars."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS, SHIFTS
from languages.blocks.operands import atoms, reads
from languages.blocks.types import FLOATS, SIZE, VECTORS, type_of
from languages.kit import here
from languages.targets import data_model

SHORTEST_VECTOR = 4  # In bytes.
# In plain instructions. A vector's division takes as long as a scalar's.
COSTS = dict.fromkeys([*DIVISIONS, "sqrt"], 4.0)
SELECTION_COST, LANE_COST, HIGH_PRODUCT_COST = 2.0, 1.5, 6.0


def is_x86() -> bool:
    return here.target.startswith("x86")


def vector_bytes() -> int:
    """The size of the target's vector registers: 0 if it has none."""
    if is_x86():
        return 32 if here.cpu == "avx2" else 16
    return 16 if here.target == "aarch64" else 0


def lane_count(element_size: int = 4) -> int:
    """How many such elements the target's vectors hold: 1 if it has none."""
    return max(1, vector_bytes() // element_size)


def fits_in_lanes(type: b.Type) -> bool:
    return type in ("i32", "f32", "f64", data_model().word)


def lane_kind(type: b.Type, bits: int) -> b.Kind:
    """What holds a number in a lane, if integers keep only so many bits."""
    narrow: dict[int, b.Kind] = {8: "i8", 16: "i16", 32: "i32"}
    return type if type in FLOATS or 8 * SIZE[type] <= bits else narrow[bits]


def has_vector_form(expr: b.Expr, bits: int = 64, varying: Collection[str] | None = None) -> bool:
    """Can `Widening` do this in all lanes at once? Only the `varying` variables differ by lane."""
    if not all(fits_in_lanes(type_of(each)) for each in (expr, *atoms(expr))):
        return False
    element = lane_kind(type_of(expr), bits)
    match expr:
        case b.Binary(op, _, b.Int(divisor)) if op in DIVISIONS:
            is_power = divisor > 1 and divisor.bit_count() == 1
            return is_power or (abs(divisor) > 1 and element in ("i16", "i32"))
        case b.Binary(op) if op in DIVISIONS:
            return element in FLOATS
        case b.Binary(op, _, b.Int(count)) if op in (*SHIFTS, "rotr"):
            return 0 <= count < 8 * SIZE[type_of(expr)]
        case b.Binary(op, _, b.Var(count)) if op in SHIFTS:
            is_shared = varying is not None and count not in varying
            is_lacking = (op, element) == ("sar", "i64") or not (is_shared or here.cpu == "avx2")
            return not (is_x86() and is_lacking)
        case b.Binary("mul", _, b.Int(factor)) if factor > 0 and factor.bit_count() == 1:
            return True
        case b.Binary("mul") if element == "i64":  # It takes seven instructions.
            return vector_bytes() > 16
        case b.Binary("mul"):
            return element != "i8" or not is_x86()
        case b.Binary("mulh" | "umulh"):
            return element == "i32"
        case b.Binary(op):
            return op in ("add", "sub", "and", "or", "xor")
        case b.Convert("itof" | "ftoi", result, operand):
            ends = {lane_kind(each, bits) for each in (result, type_of(operand))}
            return "i32" in ends or (ends == {"i64", "f64"} and not is_x86())
        case b.Convert(op):
            return op in ("sext", "zext", "trunc", "fconv")
        case b.Unary(op):
            return element in FLOATS or op in ("neg", "not", "sext8", "sext16")
    return isinstance(expr, b.Select | b.Compare | b.Atom)


def cost_of(code: Sequence[b.Stmt], results: Iterable[b.Atom]) -> float:
    """Of the stores in straight-line code, and of what goes into them and into the results."""
    needed, total = {name for atom in results for name in reads(atom)}, 0.0
    for stmt in reversed(code):
        if type(stmt) is b.Store:
            total += 1
            needed.update(reads(stmt.value))
        elif type(stmt) is b.Assign and stmt.dest.name in needed:
            total += cost(stmt.value)
            needed.update(() if type(stmt.value) is b.Load else reads(stmt.value))
    return total


def cost(expr: b.Expr) -> float:
    match expr:
        case b.Binary("mulh" | "umulh", left) if type_of(left) in VECTORS:
            return HIGH_PRODUCT_COST if VECTORS[type_of(left)][0] == "i32" else 1
        case b.Binary(op) | b.Unary(op):
            return COSTS.get(op, 1)
        case b.Convert("trunc", _, operand) if SIZE[type_of(operand)] > 16:
            return 3  # Lanes must cross between the halves of the register.
        case b.Convert("sext" | "zext" | "trunc" | "bits", result) if result not in VECTORS:
            return 0.5
        case b.Pack(_, lanes):
            return len(lanes) if any(type(lane) is b.Var for lane in lanes) else 1
        case b.Lane():
            return LANE_COST
        case b.Shuffle():
            return shuffle_cost(expr)
        case b.Select() | b.Compare():
            return SELECTION_COST
        case b.Atom() | b.Convert("bits"):
            return 0
    return 1


def shuffle_cost(shuffle: b.Shuffle) -> float:
    element, count = VECTORS[type_of(shuffle.left)]
    taken = [(at, place) for at, place in enumerate(shuffle.places) if place >= 0]
    if all(place == at < count for at, place in taken):
        return 0
    if all(place % count == at for at, place in taken) and SIZE[element] >= 4:
        return 1
    is_wide = max(SIZE[type_of(shuffle.left)], SIZE[type_of(shuffle)]) > 16
    if len({place < count for _, place in taken}) == 1:
        return 2 if is_wide and SIZE[element] < 4 else 1
    return (1.5 if SIZE[element] >= 4 else 2.5) * (2 if is_wide else 1)
