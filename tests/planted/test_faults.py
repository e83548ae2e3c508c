"""`python -m tests.planted` takes minutes. This only keeps its faults in step with the passes."""

import pytest

from driver.pipeline import pipeline
from tests.planted.faults import FAULTS


def test_there_are_thirty():
    assert len({fault.name for fault in FAULTS}) == 30


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_the_fault_can_still_be_planted(fault):
    compile(fault.source(), fault.module, "exec")
    assert fault.module in [stage.module for stage in pipeline(fault.lang, fault.level)]
