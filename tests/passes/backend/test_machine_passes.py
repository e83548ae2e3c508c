"""Each pass on machine code, by itself: a few instructions before it, and what they become.

The code is for x86-32, with its destination first, as an `Instr` has it.
"""

import pytest

from driver.checker.form import broken_invariant
from driver.pipeline import pipeline, position
from languages.blocks.forms import Slot, Storage, Symbol, Var
from languages.machine import Selected
from languages.machine import forms as m
from languages.machine.operands import instructions

STAGES = pipeline("c", 2)


def operand(text):
    """`%eax`, `$1`, `:label`, `@symbol`, `home4`, `[base+4]`, `&storage` or a variable."""
    if text[0] == "[":
        base, _, offset = text[1:-1].partition("+")
        return m.Mem(operand(base), int(offset or 0))
    if text.startswith(("home", "root")):
        return m.Home(int(text[4:]), "i32" if text[0] == "h" else "value")
    forms = {"%": m.Reg, ":": m.Label, "@": Symbol, "&": Slot, "$": lambda n: m.Imm(int(n))}
    return forms[text[0]](text[1:]) if text[0] in forms else Var(text, "i32")


def code(text):
    sites = {"ret": m.Site("c", ["eax"]), "call": m.Site("c", [], ["eax"])}
    found = []
    for line in filter(str.strip, text.split(";")):
        op, *args = line.split()
        site = m.Site("tail", [], ["eax"], collects=True) if op == "collect" else sites.get(op)
        found.append(m.Instr(op.replace("collect", "call"), [*map(operand, args)], site))
    return found


def procedure(**blocks):
    return m.Procedure("f", [m.BasicBlock(label, code(text)) for label, text in blocks.items()])


def framed(size=4, saved=(), **blocks):
    return procedure(**blocks).set(frame=m.Frame(size, saved, ["start"]))


def after(names, before, target="x86-32"):
    module = m.Module([before], target=target)
    for name in names.split():
        stage = STAGES[position(STAGES, name)]
        assert broken_invariant(module, stage.input) is None
        module = stage(module)
        assert broken_invariant(module, stage.output) is None
    return module.procedures[0]


def bodies(result):
    return {block.label: list(block.body) for block in result.blocks}


def test_every_pass_on_machine_code_has_a_test_here():
    names = [stage.name for stage in STAGES if stage.input.root is m.Module]
    assert names and [n for n in names if f"test_{n.replace('-', '_')}" not in globals()] == []


def test_spill_crowds():
    def crowd(count):
        sets = "".join(f"movl v{n} ${n};" for n in range(count))
        sums = "".join(f"addl v0 v{n};" for n in range(count))
        result = after("spill-crowds", procedure(start=f"{sets} {sums} movl %eax v0; ret"))
        return [instr.args[0] for instr in list(instructions(result))[:count]]

    assert all(type(each) is Var for each in crowd(80))
    homes = [each for each in crowd(200) if type(each) is m.Home]
    assert len(set(homes)) == len(homes) >= 120 and crowd(200)[0] == operand("v0")


def test_duplicate_returns():
    before = procedure(start="movl r $1; jmp :done", done="movl %eax r; ret")
    assert bodies(after("duplicate-returns", before))["start"] == code(
        "movl r $1; movl %eax r; ret"
    )


@pytest.mark.parametrize(
    "ending, storage, jumps",
    [
        ("movl r %eax; movl %eax r", [], True),
        ("movl r %eax; movl %eax kept", [], False),
        ("movl r %eax; movl r kept; movl %eax r", [], False),
        ("addl %eax $1", [], False),
        ("movl r %eax; movl %eax r", [Storage("lent", 4, 4)], False),
    ],
)
def test_a_last_call_becomes_a_jump(ending, storage, jumps):
    before = procedure(start=f"movl kept %ecx; call @g; {ending}; ret").set(storage=storage)
    assert bodies(after("duplicate-returns", before))["start"][-1].op == ["ret", "jmp.tail"][jumps]


def test_hoist_constants():
    loop = "addl sum t; cmpl sum $99; jl :loop; jmp :done"
    before = procedure(start="movl sum $0; jmp :loop", loop=f"movl t $7; {loop}", done="ret")
    result = bodies(after("hoist-constants", before))
    assert result["start"] == code("movl sum $0; movl t $7; jmp :loop")
    assert result["loop"] == code(loop)


@pytest.mark.parametrize("count, left_in_memory", [(1, [0]), (20, range(5, 10))])
def test_pooled_floats_take_only_the_registers_that_are_free(compiled, count, left_in_memory):
    steps = "".join(f"x = x * {number}.25;" for number in range(count))
    program = f"double f(double x, long n) {{ do {{ {steps} }} while (x < 1e9 && n--); return x; }}"
    unit = compiled(program, "c", until="hoist-constants", level=2)
    products = [i for each in unit.procedures for i in instructions(each) if i.op == "mulsd"]
    assert len(products) == count
    assert sum(type(each.args[1]) is m.Mem for each in products) in left_in_memory


def test_what_is_loaded_from_a_home_is_no_constant():
    loop = "movl t home4; addl sum t; movl home4 sum; call @g; addl sum t; cmpl sum $99; jl :loop"
    before = procedure(start="movl sum $1; jmp :loop", loop=f"{loop}; jmp :done", done="ret")
    quiet = procedure(
        start="movl sum $1; jmp :loop",
        loop=f"{loop.replace('call @g;', '')}; jmp :done",
        done="ret",
    )
    assert after("hoist-constants", quiet) == quiet
    summed = procedure(
        start="jmp :loop",
        loop="leal t [home4+1]; movl home4 t; cmpl t $9; jl :loop; jmp :done",
        done="ret",
    )
    assert after("hoist-constants", summed) == summed
    assert bodies(after("split-live-ranges", before))["loop"].count(code("movl t home4")[0]) == 1


def test_split_live_ranges():
    before = procedure(start="movl n %ecx; call @g; addl %eax n; ret")
    kept = "movl n %ecx; movl n.kept n; call @g; addl %eax n.kept; ret"
    assert bodies(after("split-live-ranges", before))["start"] == code(kept)


def test_separate_webs():
    before = procedure(start="movl x $1; movl %eax x; movl x $2; addl %eax x; ret")
    one, use, other, other_use, _ = instructions(after("separate-webs", before))
    assert one.args[0] == use.args[1] != other.args[0] == other_use.args[1]


def test_uncover_live():
    before = procedure(start="movl x $1; movl y $2; jmp :next", next="movl %eax x; ret")
    assert [list(block.live) for block in after("uncover-live", before).blocks] == [["x"], []]


CONFLICTING = procedure(start="movl x $1; movl y $2; addl y x; movl z y; call @g; movl %eax z; ret")


def test_build_interference():
    result = after("uncover-live build-interference", CONFLICTING)
    nodes = {node.variable.name: node for node in result.graph}
    assert {name: list(node.neighbours) for name, node in nodes.items()} == {
        "x": ["y"],
        "y": ["x"],
        "z": [],
    }
    assert set(nodes["z"].registers) >= {"eax", "ecx", "edx"} and not nodes["x"].registers


def test_allocate_registers():
    table = after("uncover-live build-interference allocate-registers", CONFLICTING).registers
    assert table["x"] != table["y"] == table["z"] in ("ebx", "esi", "edi", "ebp")


def test_assign_homes():
    before = after("uncover-live build-interference", CONFLICTING).set(registers={"x": "ecx"})
    homed = "movl %ecx $1; movl home0 $2; addl home0 %ecx; movl home0 home0"
    assert bodies(after("assign-homes", before))["start"][:4] == code(homed)


def test_record_roots():
    text = "movl root0 $2; movl root4 $2; movl home8 $1; collect @g; addl home8 root4; ret"
    result = after("record-roots", procedure(start=text).set(heap=True))
    assert list(bodies(result)["start"][3].site.roots) == [operand("root4")]


def test_patch_instructions():
    before = procedure(start="movl %ecx %ecx; addl home4 home0; ret")
    patched = code("movl %ecx home4; addl %ecx home0; movl home4 %ecx; ret")
    assert bodies(after("patch-instructions", before))["start"] == patched


def test_lay_out_frames():
    text = "movl home0 %ebx; leal %ebx [&buffer]; movl [&outgoing] %ebx; movl %eax [&incoming]; ret"
    storage = [Storage("buffer", 20, 16), Storage("outgoing", 4, 4), Storage("incoming", 4, 4)]
    result = after("lay-out-frames", procedure(start=text).set(storage=storage))
    laid = "movl [%esp+4] %ebx; leal %ebx [%esp+16]; movl [%esp] %ebx; movl %eax [%esp+48]; ret"
    assert bodies(result)["start"] == code(laid)
    assert (result.frame.size, list(result.frame.saved)) == (48, ["ebx"])


def test_reach_far_operands():
    before = framed(80000, start="lw %a0 [%sp+70000]; lw %a1 [%sp+8]; ret")
    near = "li %t6 $70000; add %t6 %sp %t6; lw %a0 [%t6]; lw %a1 [%sp+8]; ret"
    assert bodies(after("reach-far-operands", before, "riscv32"))["start"] == code(near)


def test_duplicate_latches():
    latch = "addl %ecx $1; cmpl %ecx %eax; jl :loop; jmp :done"
    before = framed(
        start="jmp :loop",
        loop="cmpl %ecx $5; je :latch; jmp :odd",
        odd="addl %edx $1; jmp :latch",
        latch=latch,
        done="ret",
    )
    assert bodies(after("duplicate-latches", before))["odd"] == code(f"addl %edx $1; {latch}")


def test_peephole():
    result = after("peephole", framed(start="movl %eax %ecx; addl %eax $1; ret"))
    assert bodies(result)["start"] == code("leal %eax [%ecx+1]; ret")


@pytest.mark.parametrize(
    "between, steps",
    [("add.i32 %r3 %r3 %r0", True), ("add.i32 %r3 %r3 %r1", False), ("b.eq @error", False)],
)
def test_a_step_rises_only_past_what_does_not_need_it(between, steps):
    text = f"ldr.i32 %r0 [%r1]; {between}; add.i32 %r1 %r1 $4; b @error"
    first = bodies(after("peephole", framed(0, start=text), "armv7"))["start"][0]
    assert (first == code("ldr.i32.post %r0 %r1 $4")[0]) == steps


def test_shrink_wrap():
    before = framed(16, start="cmpl %eax $2; jl :small; jmp :big", small="ret", big="call @g; ret")
    assert list(after("shrink-wrap", before).frame.opened_in) == ["big"]


TABLE = {"cases": "case :one; case :two; case :one", "two": "ret"}


def test_each_case_gets_its_own_dispatch_and_no_prelude_comes_between():
    before = framed(
        16,
        start="jmp :next",
        next="movl %eax [%ecx]; dispatch :cases %eax",
        **TABLE,
        one="call @g; jmp :next",
    )
    result = after("duplicate-latches shrink-wrap order-blocks prelude-conclusion", before)
    assert [instr.op for instr in instructions(result)].count("dispatch") == 2


@pytest.mark.parametrize(
    "blocks",
    [
        {"start": "jmp :cases", **TABLE},
        {"start": "dispatch :two %eax", **TABLE},
        {"start": "dispatch :cases %eax", **TABLE, "cases": "negl %eax; case :one"},
    ],
)
def test_a_table_holds_no_code_and_is_reached_only_by_dispatch(blocks):
    module = m.Module([procedure(**blocks, one="ret")], target="x86-32")
    assert "jump table" in broken_invariant(module, Selected).message


def test_order_blocks():
    before = framed(
        start="cmpl %eax $0; jg :body; jmp :done", done="ret", body="negl %eax; jmp :done"
    )
    assert list(bodies(after("order-blocks", before)).items()) == [
        ("start", code("cmpl %eax $0; jle :done")),
        ("body", code("negl %eax")),
        ("done", code("ret")),
    ]


@pytest.mark.parametrize(
    "grows, expected",
    [
        (False, "pushl %esi; subl %esp $8; call @g; addl %esp $8; popl %esi; ret"),
        (
            True,
            "pushl %esi; subl %esp $8; movl %esi %esp; call @g;"
            "movl %esp %esi; addl %esp $8; popl %esi; ret",
        ),
    ],
)
def test_prelude_conclusion(grows, expected):
    before = framed(16, ["esi"], start="call @g; ret").set(grows=grows)
    assert bodies(after("prelude-conclusion", before))["start"] == code(expected)
