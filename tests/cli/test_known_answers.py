"""`explain` and `diff` on stored recordings of programs whose problems are known."""

import pytest

from known_answers import COMPILERS, PROGRAMS, check_answer, check_fix, explain, fixed_source

pytestmark = pytest.mark.parametrize("compiler", COMPILERS)


def each(programs):
    return pytest.mark.parametrize("program", programs, ids=lambda program: program.path.stem)


def only_files_in(folder):
    """So that this machine's own libraries play no part."""
    return "--symfs", folder, "--binaries", folder


@each(PROGRAMS)
def test_the_answer_is_the_planted_one(linesight, stored, program, compiler):
    before = stored / program.path.stem / compiler / "before"
    assert (before / program.path.name).read_text() == program.path.read_text(), "record it again"
    check_answer(program, explain(linesight, before, *only_files_in(before)))


@each([program for program in PROGRAMS if program.kind == "false-sharing"])
def test_the_printed_fix_removes_the_finding(linesight, stored, program, compiler):
    folder = stored / program.path.stem / compiler
    before, after, options = folder / "before", folder / "after", only_files_in(folder)
    advised = fixed_source(linesight, before / program.path.name, *options)
    assert advised == (after / program.path.name).read_text(), "the advice changed: record it again"
    check_fix(linesight, before, after, *options)
