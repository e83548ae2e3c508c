"""The lab's languages: straight-line arithmetic on 32-bit integers, with one result."""

from languages.kit import Language
from languages.lab import forms as f
from languages.lab import invariants
from languages.lab.printing import show_ir, show_source

Lab = Language(
    "Lab",
    [f.Listing, f.Declare, f.Assign, f.Return, f.Chain, f.Link, f.Name, f.Number],
    about="the lab's source language; a bare expression is one `return`",
    invariants=[invariants.numbers_fit],
    show=show_source,
    interpreter="languages.lab.interpreter:interpret",
)

Declared = Lab.derive(
    "Declared",
    about="every variable is declared once, before it is used",
    require=[invariants.names_declared],
)

LabIR = Declared.derive(
    "LabIR",
    about="the lab's three-address code",
    drop=[f.Declare, f.Chain, f.Link],
    add=[f.Compute],
    narrow={(f.Assign, "value"): f.Atom, (f.Return, "value"): f.Atom},
    waive=[invariants.names_declared],
    show=show_ir,
)

Defined = LabIR.derive(
    "Defined",
    about="the program has a result, and reads nothing that it has not set",
    require=[invariants.set_before_use, invariants.ends_with_return],
)
