"""The forms of Blocks: typed three-address code that knows no source language and no machine."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from languages.blocks.descriptions import Descriptions
from languages.kit import Form, Program

# An address is an integer of the target's word type. A "value" is a tagged 32-bit word that the
# collector must be able to find: it may stand wherever an "i32" may, and as the base of an address.
# A vector has 4 to 32 bytes. A narrow lane is the low bits of an "i32", and gives one by its sign.
Type = Literal[
    "i32", "i64", "f32", "f64", "value",
    "i8x4", "i8x8", "i8x16", "i8x32", "i16x2", "i16x4", "i16x8", "i16x16",
    "i32x2", "i32x4", "i32x8", "i64x2", "i64x4", "f32x2", "f32x4", "f32x8", "f64x2", "f64x4",
]  # fmt: skip

# How something lies in memory. The narrow kinds are an "i32" once loaded.
Kind = Literal["i8", "u8", "i16", "u16"] | Type

# Integers wrap, and have no sign of their own: an operation that starts with "u" reads them
# unsigned. "mulh" is the high half of a product; "shr" shifts zeros in, and "sar" the sign. Both
# operands have one type, even in a shift, except that a vector may shift by an i32. Floats have the
# first four. Dividing by zero, or the least integer by -1, is a fault; shifting by the width or
# more gives an unset result. "rotr" rotates right, by any count. Only vectors have the last line:
# "lowmul" multiplies the low halves of two lanes, and "dot" adds the product of the high halves.
# "distance" adds up how far each unsigned byte of one i64 lane is from that of the other.
Operator = Literal[
    "add", "sub", "mul", "div", "udiv", "rem", "urem", "mulh", "umulh",
    "and", "or", "xor", "shl", "shr", "sar", "rotr",
    "min", "max", "umin", "umax", "lowmul", "ulowmul", "dot", "distance",
]  # fmt: skip

# "sext8" and "sext16" extend the sign of an i32's low bits. "bswap" reverses the bytes. "clz" and
# "ctz" count leading and trailing zeros, which for 0 is all the bits. Floats have the last five.
UnaryOperator = Literal[
    "not", "sext8", "sext16", "bswap", "popcount", "clz", "ctz",
    "neg", "abs", "sqrt", "floor", "ceil",
]  # fmt: skip

# "clear" is `left & right == 0`, and "any" its opposite. Floats have the first six, of which only
# "ne" holds of a NaN.
Test = Literal["eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge", "clear", "any"]

# "sext" and "zext" widen an integer, "trunc" keeps its low half and "high" its high half. A float
# that is out of an integer's range gives an unset result. "fconv" changes a float's precision,
# "bits" keeps the bits, and "splat" fills a vector. Between vectors, a lane may grow or shrink to
# any width.
Conversion = Literal[
    "sext", "zext", "trunc", "high", "itof", "utof", "ftoi", "ftou", "fconv", "bits", "splat",
]  # fmt: skip

# "c" is the target's ABI. "internal" may use more registers, as only we call such a function.
# "tail" also saves no register for its caller, and is the one that allows `TailCall`.
ConventionName = Literal["c", "internal", "tail"]

# A "fast" loop does another's iterations in groups, and the "remainder" does what that leaves.
# The blocks of a "table" search by halves for an index that is sure to be one of its entries.
# A "check" ends with a test that nearly always holds, on the way to a better version of a loop.
Role = Literal["fast", "remainder", "table", "check"]

Flanks = Literal["before", "after", "around"]


class Expr(Form):
    pass


class Atom(Expr):
    pass


class Var(Atom):
    name: str
    type: Type


class Int(Atom):
    """A constant, written as a signed number."""

    value: int
    type: Type


class Float(Atom):
    value: float
    type: Type


class Symbol(Atom):
    """The address of a function or of data, ours or a library's."""

    name: str
    offset: int = 0


class Slot(Atom):
    """The address of one of the function's `Storage`s."""

    name: str
    offset: int = 0


class Zone(Form):
    """A claim for the optimizer: accesses in different zones share no byte that either writes.

    It holds among the accesses whose `beginning` is the result of one call of `zones.begin`.
    """

    beginning: Atom
    number: int


class Address(Form):
    """`base + offset + index * scale`. A narrow base is zero-extended, a narrow index signed."""

    base: Atom
    offset: int = 0
    index: Atom | None = None
    scale: int = 1
    zone: Zone | None = None


class Unary(Expr):
    op: UnaryOperator
    operand: Atom


class Binary(Expr):
    op: Operator
    left: Atom
    right: Atom


class Compare(Expr):
    """An i32: 1 if the test holds, else 0."""

    test: Test
    left: Atom
    right: Atom


class Select(Expr):
    """`then` if the test holds, else `otherwise`; for vectors, lane by lane."""

    test: Test
    left: Atom
    right: Atom
    then: Atom
    otherwise: Atom


class Convert(Expr):
    """The operand of a `subscript` counts elements within one object, so is far from wrapping."""

    op: Conversion
    type: Type
    operand: Atom
    subscript: bool = False


class Lane(Expr):
    """One element of a vector."""

    vector: Atom
    index: int


class Pack(Expr):
    """A vector of these elements."""

    type: Type
    lanes: Sequence[Atom]


class Shuffle(Expr):
    """The lanes at these places, counted through `left` and on through `right`.

    The two have one kind of element. A place of -1 gives a lane that nothing may depend on.
    """

    left: Atom
    right: Atom
    places: Sequence[int]


class Load(Expr):
    """A member that links its struct to another says on which sides its struct has another word."""

    kind: Kind
    address: Address
    volatile: bool = False
    flanked: Flanks | None = None


class Checked(Expr):
    """32-bit arithmetic that, on overflow, leaves for the library function `error`, for good."""

    op: Literal["add", "sub", "mul"]
    left: Atom
    right: Atom
    error: str


class HeapPointer(Expr):
    """An i32: where the next tuple goes. It has a register of its own."""


class Allocate(Expr):
    """The heap pointer plus `tag`, as a value. The heap pointer moves on by `size` bytes."""

    size: int
    tag: int


class StackPointer(Expr):
    """Where the collector starts to look for roots."""


class Stmt(Form):
    pass


class Assign(Stmt):
    dest: Var
    value: Expr


class Store(Stmt):
    kind: Kind
    address: Address
    value: Atom
    volatile: bool = False


class Scalar(Form):
    """A number or a pointer within a struct. "bits" are the bytes that hold a bit-field."""

    offset: int
    size: int
    kind: Literal["integer", "pointer", "float", "bits"]


class Aggregate(Form):
    """A struct or a union that is passed by value: all that an ABI needs to know of it.

    The argument at `position` is the address of a copy, which is aligned to a word and padded to
    whole words. For a result, the first argument is the address of such room for it. Only a small
    aggregate lists its `scalars`; it is `overlaid` if some of them are in a union. It was declared
    with more alignment than its members need if it has a `natural_align`.
    """

    position: int
    size: int
    align: int
    scalars: Sequence[Scalar] = ()
    overlaid: bool = False
    is_result: bool = False
    natural_align: int | None = None


class Call(Stmt):
    """A call that `collects` may move tuples. A variadic call says how many args are `fixed`."""

    dest: Var | None
    callee: Atom
    args: Sequence[Atom]
    collects: bool = False
    fixed: int | None = None
    aggregates: Sequence[Aggregate] = ()


class Guard(Stmt):
    """Unless the test holds, leave for the library function `error`, for good."""

    test: Test
    left: Atom
    right: Atom
    error: str


class SetHeapPointer(Stmt):
    value: Atom


class Comment(Stmt):
    """Text to show beside the code that follows it."""

    text: str


class End(Form):
    pass


class Jump(End):
    label: str
    args: Sequence[Atom] = ()


class Branch(End):
    test: Test
    left: Atom
    right: Atom
    then: Jump
    otherwise: Jump


class Return(End):
    value: Atom | None = None


class TailCall(End):
    """A call that takes the place of its caller, and so uses no stack."""

    callee: Atom
    args: Sequence[Atom]


class Block(Form):
    """A `cold` block seldom runs. Only the optimizer gives a block a `role`."""

    label: str
    body: Sequence[Stmt]
    end: End
    params: Sequence[Var] = ()
    cold: bool = False
    role: Role | None = None


class Storage(Form):
    """Bytes in a function's frame, unset at each call."""

    name: str
    size: int
    align: int


class Function(Form):
    """It starts at its first block, to which nothing jumps. Its author may suggest `inline`."""

    name: str
    params: Sequence[Var]
    result: Type | None
    blocks: Sequence[Block]
    storage: Sequence[Storage] = ()
    exported: bool = False
    convention: ConventionName = "c"
    variadic: bool = False
    aggregates: Sequence[Aggregate] = ()
    inline: bool = False


class Piece(Form):
    pass


class Values(Piece):
    """Constants one after another, from `offset` on."""

    offset: int
    kind: Kind
    values: Sequence[Int | Float | Symbol]


class Characters(Piece):
    """Bytes from `offset` on, each written as the character with that number."""

    offset: int
    text: str


class Data(Form):
    """Static memory. Its pieces come in order, and whatever they leave out is zero.

    A datum in a `section` lists functions that run before `main`, or after it. It is `exported`, as
    the C library reads it, but no other file sees its name.
    """

    name: str
    size: int
    align: int
    pieces: Sequence[Piece] = ()
    readonly: bool = False
    exported: bool = False
    thread_local: bool = False
    section: Literal["init_array", "fini_array"] | None = None


class Weak(Form):
    """A symbol that another file may define. If none does it is our `fallback`, or else null.

    A fallback is `exported`, but only under this name. The program uses no other, so that the
    optimizer takes nothing about it for granted.
    """

    name: str
    fallback: str | None = None


class Unit(Program):
    """It starts at `entry`, and is linked with the `runtime` library.

    A front end declares what its language promises of memory. In a `single_threaded` program no
    other thread or signal handler looks at it. With `typed_cells`, each object is an array of one
    kind, reached only by subscripts, so two accesses touch the same cell or share no byte.
    """

    functions: Sequence[Function]
    data: Sequence[Data] = ()
    runtime: Literal["c", "sysy", "egg", "garter", "lab"] = "c"
    entry: str = "main"
    single_threaded: bool = False
    typed_cells: bool = False
    weak: Sequence[Weak] = ()
    descriptions: Descriptions | None = None

    @property
    def has_heap(self) -> bool:
        """Its runtime has a collector. A computed callee is then ours, of the tail convention."""
        return self.runtime in ("egg", "garter")
