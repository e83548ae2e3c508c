"""What single passes of the back end achieve. The checker shows that they keep the meaning."""

from languages.machine.effects import homes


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
