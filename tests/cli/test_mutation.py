"""A short pass of `make mutate`."""

import pytest
from conftest import INSTRUMENTED
from every_command import COMMANDS
from mutation import MEMORY, run_one


@pytest.mark.parametrize("first", range(len(COMMANDS)), ids=COMMANDS)
def test_a_damaged_capture_gives_a_result_or_a_message(linesight, captures, first):
    for number in range(first, 5 * len(COMMANDS), len(COMMANDS)):
        outcome = run_one(linesight, captures, number, None if INSTRUMENTED else MEMORY)
        assert not outcome.fault, outcome
