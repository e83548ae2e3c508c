"""Blocks, the waist of the compiler: every front end ends in it and the back end starts from it."""

from languages.blocks import forms as b
from languages.blocks.descriptions import DESCRIPTIONS
from languages.blocks.invariants import (
    collector_sees_all,
    heap_aligned,
    names_defined,
    no_block_parameters,
)
from languages.blocks.printing import show
from languages.blocks.type_rules import well_typed
from languages.kit import Language

Blocks = Language(
    "Blocks",
    [
        *(b.Unit, b.Function, b.Storage, b.Block, b.Data, b.Values, b.Characters),
        *(b.Assign, b.Store, b.Call, b.Guard, b.SetHeapPointer, b.Comment),
        *(b.Jump, b.Branch, b.Return, b.TailCall),
        *(b.Unary, b.Binary, b.Compare, b.Select, b.Convert, b.Load, b.Checked),
        *(b.Lane, b.Pack, b.Shuffle),
        *(b.HeapPointer, b.Allocate, b.StackPointer),
        *(b.Var, b.Int, b.Float, b.Symbol, b.Slot, b.Address, b.Aggregate, b.Scalar),
        *(b.Zone, b.Weak, *DESCRIPTIONS),
    ],
    about="typed three-address code in basic blocks",
    invariants=[names_defined, no_block_parameters, well_typed, heap_aligned, collector_sees_all],
    show=show,
    interpreter="languages.blocks.interpreter:interpret",
)
