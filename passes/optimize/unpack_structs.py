"""Pass a small struct as the numbers that the ABI would put in registers for it.

    unit {target=aarch64}
    function f(p: i64) -> i32 {aggregates=[Aggregate{position=0, size=8, align=4}]}:
      x = i32[p]; return x
    =>
    ... function f(word: i64) -> i32:
      storage copy: 8 bytes {align=8} ...
      i64[&copy] = word
      x = i32[&copy] ...

The registers hold just what they did, so other files cannot tell. But `split-storage` now sees both
the members and the words, and keeps the struct out of memory. There, a load of a word would have to
wait for the stores of its members. Clang calls this coercing an argument. A function returns only
one number, so a longer result with a union in it still goes through memory, but in whole words.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.intrinsics import VA_ARG_STRUCT, called
from languages.blocks.types import round_up, type_of
from languages.kit import fresh, here
from languages.machine.conventions import Chunk
from languages.targets import data_model, target_record
from passes.analysis.flow.calls import call_sites
from passes.editing.edits import map_statements, substitute_all, with_blocks
from passes.editing.emitting import Code
from passes.editing.optimization import optimization


class Word(NamedTuple):
    offset: int
    type: b.Type


Unpacked = dict[int, list[Word]]  # By the position of the argument.


@optimization
def unpack_structs(function: b.Function) -> b.Function:
    rooms: list[b.Storage] = []

    def in_call(stmt: b.Stmt) -> list[b.Stmt] | None:
        if type(stmt) is not b.Call or not stmt.aggregates:
            return None
        is_call = called(stmt) != VA_ARG_STRUCT
        return unpacking_call(stmt, rooms) if is_call else None

    if any(getattr(call, "aggregates", ()) for call in call_sites(function)):
        function = map_statements(function, in_call)
        function = function.set(storage=[*function.storage, *rooms]) if rooms else function
    return unpacking_function(function) if function.aggregates else function


def choose(args: Sequence[b.Atom], shapes: Sequence[b.Aggregate], variadic: bool) -> Unpacked:
    """The structs for which numbers would go to the very same registers."""
    convention, found = target_record().conventions["c"], Unpacked()
    placer, by_position = convention.start(variadic), {shape.position: shape for shape in shapes}
    for position, arg in enumerate(args):
        if (shape := by_position.get(position)) is None:
            placer.place(type_of(arg))
        elif shape.is_result:
            if (chunks := convention.start(variadic).struct_result(shape)) is None:
                placer.place_room()
            elif len(words := as_words(shape, chunks)) == 1:
                (part,) = convention.result(words[0].type, variadic)[:1]
                found |= {position: words} if part.register == chunks[0].register else {}
            elif words and shape.overlaid:  # Other structs are copied member by member.
                found[position] = words
        else:
            trial = deepcopy(placer)  # It places the numbers, and must end up in the same state.
            if (chunks := placer.place_struct(shape)) is None:
                placer.place(type_of(arg))  # It goes by address.
            elif words := as_words(shape, chunks):
                registers = [part.register for word in words for part in trial.place(word.type)]
                is_same = registers == [x.register for x in chunks] and vars(trial) == vars(placer)
                found |= {position: words} if is_same else {}
    return found


def as_words(shape: b.Aggregate, chunks: list[Chunk]) -> list[Word]:
    """Nothing, unless each chunk is an aligned word or float in a register."""
    model, words = data_model(), []
    for start, size, register, is_float, _ in chunks:
        if not register or start % size or not (is_float or size == model.word_bytes):
            return []
        is_single = min(size, shape.size - start) == 4
        words.append(Word(start, model.word if not is_float else "f32" if is_single else "f64"))
    return words


def remaining(
    shapes: Sequence[b.Aggregate], counts: list[int], gone: Unpacked
) -> list[b.Aggregate]:
    """The other shapes, once each argument has become so many."""
    kept = [x for x in shapes if x.position not in gone or (x.is_result and counts[0])]
    return [x.set(position=sum(counts[: x.position])) for x in kept]


def unpacking_call(call: b.Call, rooms: list[b.Storage]) -> Code | None:
    unpacked = choose(call.args[: call.fixed], call.aggregates, call.fixed is not None)
    if not unpacked:
        return None
    code, groups, dest, after = Code(), list[list[b.Atom]](), call.dest, Code()
    for position, arg in enumerate(call.args):
        places = [(type, b.Address(arg, offset)) for offset, type in unpacked.get(position, ())]
        is_result = position == 0 and call.aggregates[0].is_result
        if is_result and len(places) == 1:
            ((type, address),) = places
            after.append(b.Store(type, address, dest := temporary(type, "returned")))
            groups.append([])
        elif is_result and places:
            rooms.append(room_for(call.aggregates[0], "returned"))
            copy_words(unpacked[0], arg, room := b.Slot(rooms[-1].name), after)
            groups.append([room])
        else:
            groups.append([code.let(b.Load(*place), "word") for place in places] or [arg])
    counts = [len(group) for group in groups]
    call = call.set(
        dest=dest,
        args=[arg for group in groups for arg in group],
        fixed=None if call.fixed is None else sum(counts[: call.fixed]),
        aggregates=remaining(call.aggregates, counts, unpacked),
    )
    return Code([*code, call, *after])


def room_for(shape: b.Aggregate, name: str) -> b.Storage:
    word = data_model().word_bytes
    return b.Storage(fresh(name), round_up(shape.size, word), max(shape.align, word))


def copy_words(words: list[Word], to: b.Atom, source: b.Atom, code: Code) -> None:
    for offset, type in words:
        word = code.let(b.Load(type, b.Address(source, offset)), "word")
        code.append(b.Store(type, b.Address(to, offset), word))


def unpacking_function(function: b.Function) -> b.Function:
    unpacked = choose(function.params, function.aggregates, function.variadic)
    if not unpacked:
        return function
    here.at, code = function.at, Code()
    groups, slots = [[param] for param in function.params], dict[str, b.Atom]()
    for shape in [shape for shape in function.aggregates if shape.position in unpacked]:
        words, pointer = unpacked[shape.position], function.params[shape.position].name
        function = function.set(storage=[*function.storage, own := room_for(shape, pointer)])
        slots[pointer] = slot = b.Slot(own.name)
        if shape.is_result:
            groups[0] = [temporary(data_model().word, "room")] if words[1:] else []
            function = returning(function, slot, words, *groups[0])
            continue
        groups[shape.position] = params = [temporary(type, "word") for _, type in words]
        for (offset, type), param in zip(words, params, strict=True):
            code.append(b.Store(type, b.Address(slot, offset), param))
    entry = function.blocks[0]
    function = with_blocks(function, [entry.set(body=[*code, *entry.body])])
    return substitute_all(function, slots).set(
        params=[param for group in groups for param in group],
        aggregates=remaining(function.aggregates, [len(group) for group in groups], unpacked),
    )


def returning(
    function: b.Function, own: b.Slot, words: list[Word], room: b.Var | None = None
) -> b.Function:
    blocks = []
    for block in [block for block in function.blocks if type(block.end) is b.Return]:
        here.at, code, end = block.end.at, Code(block.body), block.end
        if room:
            copy_words(words, room, own, code)
        else:
            end = end.set(value=code.let(b.Load(words[0].type, b.Address(own)), "word"))
        blocks.append(block.set(body=code, end=end))
    return with_blocks(function, blocks).set(result=None if room else words[0].type)
