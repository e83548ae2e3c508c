"""Rewriting rules for integer arithmetic, written as text: `pattern -> result if condition`.

    (x + A) + B -> x + (A + B)

A small letter matches any atom and a capital any constant; operands match through the definitions
of their variables. An operation without a sign is written as a call, such as `shr(x, A)`. Whatever
holds only capitals is worked out in Python, where `BITS` is the width of the matched operation.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any

from languages.blocks.arithmetic import COMMUTATIVE, NEGATED
from languages.blocks.forms import Atom, Binary, Compare, Convert, Expr, Int, Type, Unary, Var
from languages.blocks.types import SIZE, type_of
from passes.editing.emitting import integer

OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Mod: "rem",
    ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "sar",
    ast.USub: "neg", ast.Invert: "not",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip
SPELLED = {number: str(number) for number in (-1, 0, 1, 2)}  # The numbers that patterns may name.
CONVERTED: dict[str, Type] = {"sext": "i64", "zext": "i64", "trunc": "i32"}

# A letter, a Python expression for a constant, or an operation followed by its operands.
Tree = Any
Bindings = dict[str, Any]
Definitions = Mapping[str, Expr]


def tree_of(node: ast.expr, text: str) -> Tree:
    operands: list[ast.expr]
    spelling = text[node.col_offset : node.end_col_offset]
    match node:
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            name, operands = OPERATORS[type(op)], [left, right]
        case ast.UnaryOp(op, operand):
            name, operands = OPERATORS[type(op)], [operand]
        case ast.Call(ast.Name(name), operands):
            pass
        case _:
            return spelling
    trees = [tree_of(operand, text) for operand in operands]
    return spelling if all(map(is_constant, trees)) else (name, *trees)


def is_constant(tree: Tree) -> bool:
    return type(tree) is str and not (len(tree) == 1 and tree.islower())


@cache
def compiled(expression: str) -> Any:
    return compile(expression.strip(), "<rule>", "eval")


def parse(text: str) -> Tree:
    return tree_of(ast.parse(text := text.strip(), mode="eval").body, text)


def parts(expr: Any) -> tuple[Any, ...]:
    """An expression's operation and operands, or nothing if rules do not speak of it."""
    if type(expr) is Binary:
        return expr.op, expr.left, expr.right
    if type(expr) is Unary or type(expr) is Convert:
        return expr.op, expr.operand
    return (expr.test, expr.left, expr.right) if type(expr) is Compare else ()


def matches(tree: Tree, atom: Atom, definitions: Definitions, bound: Bindings) -> bool:
    if type(tree) is tuple:
        found = parts(definitions.get(atom.name)) if type(atom) is Var else ()
        return found[:1] == tree[:1] and operands_match(tree, found, definitions, bound)
    if tree.islower():
        return bool(bound.setdefault(tree, atom) == atom)
    if type(atom) is not Int:
        return False
    return bool(atom.value == (bound.setdefault(tree, atom.value) if tree.isupper() else int(tree)))


def operands_match(tree: Tree, found: Any, definitions: Definitions, bound: Bindings) -> bool:
    if not matches(tree[1], found[1], definitions, bound):
        return False
    return len(tree) == 2 or matches(tree[2], found[2], definitions, bound)


class Rule:
    def __init__(self, pattern: Tree, rest: str) -> None:
        self.pattern = pattern
        self.result_text, _, self.condition = rest.partition(" if ")

    @cached_property
    def result(self) -> Tree:
        return parse(self.result_text)


class Rules:
    """`helpers` are the functions that the rules' constants and conditions may call."""

    def __init__(self, table: str, **helpers: Callable[..., Any]) -> None:
        self.table, self.helpers = table, helpers
        self.by_shape: dict[tuple[str, ...], list[Rule]] = {}

    @cached_property
    def rules(self) -> list[Rule]:
        rules = []
        for line in self.table.splitlines():
            if line := line.partition("#")[0].strip():
                text, rest = line.split("->")
                op, *operands = pattern = parse(text)
                rules.append(Rule(pattern, rest))
                if op in COMMUTATIVE and not is_constant(operands[1]):
                    rules.append(Rule((op, *reversed(operands)), rest))
        return rules

    def candidates(self, found: tuple[Any, ...], definitions: Definitions) -> list[Rule]:
        """The rules that the operation, and those behind its operands, do not rule out."""
        shape: tuple[str, ...] = found[:1]
        for atom in found[1:]:
            if type(atom) is Int:
                shape += (SPELLED.get(atom.value, "constant"),)
            else:
                inner = definitions.get(atom.name) if type(atom) is Var else None
                shape += (getattr(inner, "op", ""),)
        if shape not in self.by_shape:
            self.by_shape[shape] = [
                rule
                for rule in self.rules
                if rule.pattern[0] == shape[0] and all(map(admits, rule.pattern[1:], shape[1:]))
            ]
        return self.by_shape[shape]

    def apply(self, expr: Expr, definitions: Definitions, name: Callable[[Expr], Atom]) -> Any:
        """The result of the first rule that fits. `name` gives an atom for an inner result."""
        found = parts(expr)
        for rule in self.candidates(found, definitions):
            bound: Bindings = {}
            if operands_match(rule.pattern, found, definitions, bound):
                bound.update(self.helpers, BITS=8 * SIZE[type_of(found[1])])
                if not rule.condition or eval(compiled(rule.condition), bound):
                    return build(rule.result, type_of(expr), bound, name)
        return expr


def admits(tree: Tree, shape: str) -> bool:
    if type(tree) is tuple:
        return bool(tree[0] == shape)
    if tree.isupper():
        return shape == "constant" or shape in SPELLED.values()
    return not is_constant(tree) or tree == shape


def build(tree: Tree, type: Type, bound: Bindings, name: Callable[[Expr], Atom]) -> Any:
    """A constant takes the type of the operand beside it, or `type` if it stands alone."""
    if isinstance(tree, str):
        return integer(eval(compiled(tree), bound), type) if is_constant(tree) else bound[tree]
    op, *trees = tree
    built = {t: name(build(t, type, bound, name)) for t in trees if not is_constant(t)}
    shared = type_of(next(iter(built.values())))
    operands = [built.get(t) or build(t, shared, bound, name) for t in trees]
    if op in CONVERTED:
        return Convert(op, CONVERTED[op], operands[0])
    return (Compare if op in NEGATED else Unary if len(trees) == 1 else Binary)(op, *operands)
