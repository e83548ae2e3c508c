"""The code that visits the operands of one class of form, written out for its fields.

The optimizer spends more time here than anywhere else. As with the kit's walkers, this takes half
the time of a loop over the fields' names. For `Return(value)`:

    def add_reads(form, found):
        value_ = form.value
        if type(value_) is Var: found.append(value_.name)
        elif type(value_) not in LEAVES: READERS[type(value_)](value_, found)
        return found
"""

from __future__ import annotations

from collections.abc import Callable
from operator import is_
from typing import Any

from pyrsistent import pvector

from languages.blocks.forms import Atom, Var
from languages.kit.fields import Field
from languages.kit.methods import construction, define
from languages.kit.traversal import child_fields

NOT_READ = ("dest", "aggregates")
ATOMS = frozenset(Atom.__subclasses__())
LEAVES = ATOMS | {type(None)}

# What is done with a field that holds one form, and with one that holds a sequence of atoms.
READ_ONE = """if type({0}) is Var: found.append({0}.name)
 elif type({0}) not in LEAVES: READERS[type({0})]({0}, found)"""
READ_EACH = """for atom in {0}:
  if type(atom) is Var: found.append(atom.name)"""
GATHER_ONE = """if type({0}) in ATOMS: found.append({0})
 elif {0} is not None: GATHERERS[type({0})]({0}, found)"""
GATHER_EACH = "found += {0}"
REPLACE_ONE = """if type({0}) is Var: {0} = values.get({0}.name, {0})
 elif type({0}) not in LEAVES: {0} = REPLACERS[type({0})]({0}, values)"""
REPLACE_EACH = "if {0}: {0} = replace_each({0}, values)"


class ByClass(dict[type, Any]):
    """Makes each entry when it is first wanted."""

    def __init__(self, make: Callable[[Any], Any]) -> None:
        self.make = make

    def __missing__(self, form: type) -> Any:
        self[form] = self.make(form)
        return self[form]


def written_out(form: Any, heading: str, one: str, each: str, *ending: str) -> Any:
    lines = [heading]
    for field in form.declared:
        if field.name in OPERAND_FIELDS[form]:
            step = each if field.collection else one
            lines += [f"{field.name}_ = form.{field.name}", step.format(f"{field.name}_")]
    return define(form, "\n ".join([*lines, *ending]), **globals())


def reader(form: Any) -> Any:
    return written_out(form, "def add_reads(form, found):", READ_ONE, READ_EACH, "return found")


def gatherer(form: Any) -> Any:
    return written_out(form, "def gather(form, found):", GATHER_ONE, GATHER_EACH, "return found")


def replacer(form: Any) -> Any:
    def value_of(field: Field) -> str:
        return f"{field.name}_" if field.name in OPERAND_FIELDS[form] else f"form.{field.name}"

    same = " and ".join(["True", *[f"{name}_ is form.{name}" for name in OPERAND_FIELDS[form]]])
    ending = f"if {same}: return form", construction(form, value_of)
    return written_out(form, "def replace(form, values):", REPLACE_ONE, REPLACE_EACH, *ending)


def replace_each(atoms: Any, values: dict[str, Atom]) -> Any:
    new = [values.get(atom.name, atom) if type(atom) is Var else atom for atom in atoms]
    return atoms if all(map(is_, new, atoms)) else pvector(new)


OPERAND_FIELDS = ByClass(lambda form: [x for x in child_fields(form) if x not in NOT_READ])
READERS, GATHERERS, REPLACERS = ByClass(reader), ByClass(gatherer), ByClass(replacer)
READERS[Var] = lambda var, found: [*found, var.name]
REPLACERS[Var] = lambda var, values: values.get(var.name, var)
