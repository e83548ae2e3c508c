"""Egg-Eater's languages, from the source to the last one before Blocks."""

from collections.abc import Sequence

from languages.egg import forms as e
from languages.egg import invariants as rules
from languages.egg.printing import show
from languages.kit import Language

Egg = Language(
    "Egg",
    [
        *(e.Module, e.Def, e.Num, e.Bool, e.Var, e.Let, e.Binding, e.Unary, e.Arithmetic),
        *(e.Compare, e.Equal, e.Is, e.If, e.Print, e.Call, e.Tuple, e.Index),
    ],
    about="Egg-Eater as it is written",
    invariants=[rules.tuples_not_empty],
    show=show,
    interpreter="languages.egg.value_interpreter:interpret",
)

WellFormed = Egg.derive(
    "WellFormed",
    about="Egg-Eater without static errors",
    require=[rules.variables_bound, rules.calls_match, rules.names_distinct, rules.numbers_fit],
)

Unique = WellFormed.derive(
    "Unique",
    about="every variable has a name of its own",
    require=[rules.variables_unique],
    waive=[rules.names_distinct],
)

Anf = Unique.derive(
    "Anf",
    about="A-normal form: every operand is a constant or a variable",
    narrow={
        **{(form, "operand"): e.Atom for form in (e.Unary, e.Is, e.Print)},
        **{(form, "left"): e.Atom for form in (e.Arithmetic, e.Compare, e.Equal)},
        **{(form, "right"): e.Atom for form in (e.Arithmetic, e.Compare, e.Equal)},
        (e.If, "test"): e.Atom,
        (e.Call, "args"): Sequence[e.Atom],
        (e.Tuple, "elements"): Sequence[e.Atom],
        (e.Index, "tuple"): e.Atom,
        (e.Index, "index"): e.Atom,
    },
)

Checked = Anf.derive(
    "Checked",
    about="operands are checked before they are used",
    add=[e.Begin, e.Expect, e.InBounds],
    require=[rules.operands_checked],
)

Tagged = Checked.derive(
    "Tagged",
    about="every value is a 32-bit word, whose low bits tell its type",
    drop=[e.Num, e.Bool, e.Unary, e.Arithmetic, e.Compare, e.Is, e.If, e.Expect],
    add=[e.Word, e.Operation, e.Trapping, e.Test, e.Branch, e.Guard],
    require=[rules.words_fit],
    waive=[rules.numbers_fit, rules.operands_checked],
    interpreter="languages.egg.word_interpreter:interpret",
)

Allocated = Tagged.derive(
    "Allocated",
    about="tuples are words on the heap",
    drop=[e.Tuple, e.Index, e.InBounds],
    add=[e.Reserve, e.Allocate, e.Load, e.Store],
    require=[rules.heap_aligned, rules.room_reserved],
    waive=[rules.tuples_not_empty],
    interpreter="languages.egg.heap_interpreter:interpret",
)
