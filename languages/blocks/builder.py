"""Writing blocks from first to last, as a pass that makes control flow explicit does."""

from __future__ import annotations

from languages.analysis.graph import Graph
from languages.blocks.forms import Assign, Block, End, Expr, Jump, Stmt, Type, Var
from languages.blocks.operands import jumps
from languages.blocks.types import type_of
from languages.kit import fresh


def temporary(type: Type, hint: str = "tmp") -> Var:
    return Var(fresh(hint), type)


class Statements(list[Stmt]):
    """Straight-line code in the making."""

    def let(self, value: Expr, hint: str = "tmp") -> Var:
        """Append `tmp = value`, and return `tmp`."""
        dest = temporary(type_of(value), hint)
        self.append(Assign(dest, value))
        return dest


class BlockBuilder:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.label: str | None = fresh("start")  # None between an end and the next start.
        self.body = Statements()
        self.cold = False

    def add(self, stmt: Stmt) -> None:
        self.body.append(stmt)

    def end(self, end: End) -> None:
        """Close the block. Whatever is added before the next `start` cannot run, and is dropped."""
        if self.label is not None:
            self.blocks.append(Block(self.label, self.body, end, cold=self.cold))
        self.label, self.body = None, Statements()

    def start(self, label: str, *, cold: bool = False) -> None:
        """Open a block. If one is still open, it falls into this one."""
        self.end(Jump(label))
        self.label, self.cold = label, cold

    def finish(self) -> list[Block]:
        """The blocks that can be reached, in the order written."""
        flow = Graph({b.label: [jump.label for jump in jumps(b.end)] for b in self.blocks})
        reached = flow.reachable([flow.entry])
        return [block for block in self.blocks if block.label in reached]
