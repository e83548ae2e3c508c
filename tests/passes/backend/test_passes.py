"""What single passes of the back end achieve. The checker shows that they keep the meaning."""

import pytest

from languages.blocks.arithmetic import signed
from languages.machine.flow import graph
from languages.machine.forms import Home
from languages.machine.operands import homes, instructions, leaves


def main_of(module):
    return next(each for each in module.procedures if each.name in ("main", "egg_main"))


def test_variables_that_never_meet_share_a_home(compiled, checked):
    def phase(number):
        names = [f"v{number}_{n}" for n in range(12)]
        declarations = ", ".join(f"{name} = getint()" for name in names)
        return f"int {declarations}; putint({' - '.join(names)});"

    def program(phases):
        return f"int main() {{ {' '.join(map(phase, range(phases)))} return 0; }}"

    one, three = (homes(main_of(compiled(program(n), "sysy", "assign-homes"))) for n in (1, 3))
    assert len(one) == len(three) > 0
    assert checked(program(3), "sysy", stdin=b"100 " + b"1 " * 35).stdout == b"89-10-10"


def test_an_inner_loop_gets_the_registers_of_variables_that_it_ignores(compiled):
    sums = "abcde"
    text = f"""int t[9];
    int main() {{
      int x = getint(), n = getint(), {", ".join(f"{s} = 0" for s in sums)};
      while (n) {{
        int i = 0, y = 1;
        while (x != i) {{ y = y * x + i / 8; x = x + y / 4; i = i + 1; }}
        getarray(t);
        {" ".join(f"{s} = -({s} + t[{k}]);" for k, s in enumerate(sums))}
        n = n - y;
      }}
      {" ".join(f"putint({s});" for s in sums)}
      return 0;
    }}"""
    main = main_of(compiled(text, "sysy", "assign-homes", level=2, target="x86-32"))
    inner = max(graph(main).loops, key=lambda loop: loop.depth)
    code = [instr for block in main.blocks if block.label in inner.blocks for instr in block.body]
    assert inner.depth == 2 and homes(main)
    assert not [each for instr in code for each in leaves(instr) if type(each) is Home]


@pytest.mark.parametrize("target", ["x86-32", "x86-64"])
def test_x86_selects_a_float_without_a_branch(compiled, checked, target):
    text = """int main() {
      float x = getfloat();
      if (x > 2) x = x + 1; else x = -x;
      putint(x);
      return 0;
    }"""
    main = main_of(compiled(text, "sysy", level=2, target=target))
    assert not [instr for instr in instructions(main) if instr.op.startswith("j")]
    for given, printed in (b"5", b"6"), (b"2", b"-2"):
        assert checked(text, "sysy", stdin=given, level=2, target=target).stdout == printed


@pytest.mark.parametrize("factor", [7, 17, 33, 1023, 2**30 + 1, 2**31 - 1])
def test_x86_multiplies_by_a_neighbour_of_a_power_of_two_with_a_shift(compiled, checked, factor):
    text = f"int main() {{ int x = getint(); x = x * {factor}; putint(x); return 0; }}"
    assert not [i for i in instructions(main_of(compiled(text, "sysy"))) if "mul" in i.op]
    assert int(checked(text, "sysy", stdin=b"-5").stdout) == signed(-5 * factor, 32)


@pytest.mark.parametrize(("test", "tests"), [("!=", 0), (">", 1)])
def test_x86_branches_on_only_the_zero_flag_of_a_sum(compiled, checked, test, tests):
    text = f"""int main() {{
      int sum = getint();
      sum = sum + getint();
      if (sum {test} 0) putint(sum);
      return 0;
    }}"""
    code = instructions(main_of(compiled(text, "sysy", level=2)))
    assert sum(instr.op == "testl" for instr in code) == tests
    assert checked(text, "sysy", stdin=b"3 -3", level=2).stdout == b""
    assert checked(text, "sysy", stdin=b"3 4", level=2).stdout == b"7"


def test_x86_clears_a_register_before_a_comparison_sets_its_low_byte(compiled, checked):
    text = "int main() { int x = getint(); putint(x < 5); putint(x); return 0; }"
    ops = [instr.op for instr in instructions(main_of(compiled(text, "sysy", level=2)))]
    at = ops.index("setl.low")
    assert ops[at - 2 : at] == ["xorl.zero", "cmpl"]
    assert checked(text, "sysy", stdin=b"-300", level=2).stdout == b"1-300"
