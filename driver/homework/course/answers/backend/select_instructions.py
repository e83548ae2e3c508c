"""Choose RISC-V instructions for each statement. Variables stay as they are.

The compiler's own pass serves every target, through the rules in each one's folder. This one
stands alone, for 32-bit integers on RV32, and gives each statement the plainest code that works.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.operands import contents
from languages.kit import fresh, transform
from languages.machine import Selected
from languages.machine import forms as m
from languages.placed import Legal
from languages.placed.forms import Get, Invoke, Leave, Put

OPERATIONS = {"udiv": "divu", "urem": "remu", "shl": "sll", "shr": "srl", "sar": "sra"}
BRANCHES = {"eq": "beq", "ne": "bne", "lt": "blt", "ge": "bge"}
MIRRORED = {"gt": "lt", "le": "ge"}  # RISC-V has these only with their operands swapped.


@transform(Legal, Selected)
def select_instructions(unit: b.Unit) -> m.Module:
    procedures = [
        m.Procedure(f.name, [*map(select, f.blocks)], f.storage, f.convention, f.exported)
        for f in unit.functions
    ]
    return m.Module(procedures, unit.data, unit.runtime, unit.entry)


def select(block: b.Block) -> m.BasicBlock:
    code = Code()
    for stmt in contents(block):
        code.statement(stmt)
    return m.BasicBlock(block.label, code.body, block.cold)


class Code:
    def __init__(self) -> None:
        self.body: list[m.Instr] = []

    def emit(self, op: str, *args: m.Operand, site: m.Site | None = None) -> None:
        self.body.append(m.Instr(op, args, site))

    def statement(self, stmt: b.Stmt | b.End) -> None:
        match stmt:
            case b.Assign(dest, value):
                self.assign(dest, value)
            case Put(register, value):
                self.assign(m.Reg(register), value)
            case b.Store(_, address, value):
                self.emit("sw", self.memory(address), self.variable(value))
            case Invoke(b.Symbol() as callee, site):
                self.emit("call", callee, site=site)
            case Leave(site):
                self.emit("ret", site=site)
            case b.Jump(label):
                self.emit("j", m.Label(label))
            case b.Branch(test, left, right, then, otherwise):
                condition, *operands = self.ordered(test, left, right)
                self.emit(BRANCHES[condition], m.Label(then.label), *operands)
                self.emit("j", m.Label(otherwise.label))
            case _:
                raise NotImplementedError(f"{stmt!r} is beyond this milestone")

    def assign(self, dest: b.Var | m.Reg, value: b.Expr) -> None:
        match value:
            case b.Var():
                self.emit("mv", dest, value)
            case Get(register):
                self.emit("mv", dest, m.Reg(register))
            case b.Int(number):
                self.emit("li", dest, m.Imm(number))
            case b.Symbol():
                self.emit("lla", dest, value)
            case b.Slot():
                self.emit("addi.address", dest, m.Mem(value))
            case b.Load(_, address):
                self.emit("lw", dest, self.memory(address))
            case b.Unary("neg", operand):
                self.assign(dest, b.Binary("sub", b.Int(0, "i32"), operand))
            case b.Binary(op, left, right):
                self.emit(OPERATIONS.get(op, op), dest, self.variable(left), self.variable(right))
            case b.Compare("eq" | "ne" as test, left, right):
                difference = self.variable(b.Binary("xor", left, right))
                self.emit("seqz" if test == "eq" else "snez", dest, difference)
            case b.Compare(test, left, right):
                condition, *operands = self.ordered(test, left, right)
                self.emit("slt", dest, *operands)
                if condition == "ge":
                    self.emit("xori", dest, dest, m.Imm(1))
            case _:
                raise NotImplementedError(f"{value!r} is beyond this milestone")

    def variable(self, value: b.Expr) -> b.Var:
        if isinstance(value, b.Var):
            return value
        self.assign(dest := b.Var(fresh("tmp"), "i32"), value)
        return dest

    def ordered(self, test: str, left: b.Atom, right: b.Atom) -> tuple[str, b.Var, b.Var]:
        if test in MIRRORED:
            test, left, right = MIRRORED[test], right, left
        return test, self.variable(left), self.variable(right)

    def memory(self, address: b.Address) -> m.Mem:
        """RISC-V adds only a 12-bit offset to a base, so the rest is worked out first."""
        base = self.variable(address.base)
        if address.index is not None:
            scaled = self.variable(b.Binary("mul", address.index, b.Int(address.scale, "i32")))
            base = self.variable(b.Binary("add", base, scaled))
        if -2048 <= address.offset < 2048:
            return m.Mem(base, address.offset)
        return m.Mem(self.variable(b.Binary("add", base, b.Int(address.offset, "i32"))))
