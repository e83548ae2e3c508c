import operator

import pytest

from languages.blocks.forms import Comment
from languages.execution.code import HOT
from languages.execution.engine import Engine, Routine
from languages.execution.faults import Fault, StepLimit
from languages.execution.world import World

STEP, CHECK = Comment("step"), Comment("check")


def count_to(limit, world, check=lambda count: None):
    """Two steps to start, four for each turn, and one to leave."""

    def translate(code):
        top, latch, done = code.label(), code.label(), code.label()
        count = code.copy(STEP, code.temporary(), code.constant(0))
        code.place(STEP, top)
        code.compute(STEP, operator.add, count, code.constant(1), dest=count)
        code.place(STEP, latch)
        code.perform(CHECK, check, count)
        code.branch(STEP, operator.lt, [count, code.constant(limit)], top, done)
        code.place(STEP, done)
        code.leave(STEP, count)

    engine = Engine(world)
    return engine.run(Routine(engine, "count", translate))


@pytest.mark.parametrize("turns", [1, HOT - 1, HOT, HOT + 1, 10 * HOT])
def test_steps_are_counted_alike_before_and_after_a_loop_is_joined(turns):
    world = World()
    assert count_to(turns, world) == turns
    assert world.steps == 4 * turns + 3


def test_a_joined_loop_stops_at_the_step_limit():
    world = World(step_limit=100 * HOT)
    with pytest.raises(StepLimit):
        count_to(10**9, world)
    assert 100 * HOT < world.steps <= 100 * HOT + 4


@pytest.mark.parametrize("turn", [2, 5 * HOT])
def test_a_fault_names_its_form(turn):
    def check(count):
        if count == turn:
            raise Fault("now")

    with pytest.raises(Fault) as fault:
        count_to(10**9, World(), check)
    assert fault.value.form is CHECK
