"""Whatever stops a command, it says so in one line and leaves no file behind."""

import itertools
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from contention import SOURCE, calm, contend, start
from every_command import COMMANDS, WRITING, arguments
from naming import place

MIB = 1 << 20
NO_MEMORY = "linesight: out of memory"
NAMING = ["explain", "c2c report", "mem report -H -s comm,dso,srcline", "html",
          "export --format parquet", "export --format pprof"]
every_command = pytest.mark.parametrize("command", COMMANDS)
uninstrumented = pytest.mark.uninstrumented


def scenario(program):
    return start(program) + contend("queue", "queue+8", 200) + calm(2000)


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(SOURCE)


@pytest.fixture(scope="module")
def capture(encode, program):
    return encode(scenario(program))


@pytest.fixture(scope="module")
def fault(compile_c):
    """The environment in which a call goes wrong: see faults.c."""
    source = (Path(__file__).parents[1] / "programs" / "faults.c").read_text()
    library = compile_c(source, "-D_GNU_SOURCE", "-shared", "-fPIC")
    return lambda function, call=1, **effects: {
        "LD_PRELOAD": str(library), "FAULT_IN": function, "FAULT_AT": str(call),
        **{f"FAULT_{name.upper()}": str(value) for name, value in effects.items()}}


@pytest.fixture
def attempt(linesight, capture, tmp_path_factory):
    """Gives the status, the last message and the output. Only success may change any file."""
    folder = tmp_path_factory.mktemp("ending")
    output = folder / "output"

    def attempt(command, path=capture, env=None, limits=(), stdout=subprocess.PIPE, **options):
        output.write_bytes(b"earlier")
        result = subprocess.run(
            [linesight.path, *arguments(command, path, output, capture), "-j2"], cwd=folder,
            env={**linesight.env, "TMPDIR": str(folder), **(env or {})}, timeout=120,
            stdout=stdout, stderr=subprocess.PIPE,
            preexec_fn=lambda: [resource.setrlimit(kind, (most, most)) for kind, most in limits],
            **options)
        assert os.listdir(folder) == ["output"]
        assert not result.returncode or output.read_bytes() == b"earlier"
        said = result.stderr.decode().splitlines()
        return (result.returncode, said[-1] if said else "",
                output.read_bytes() if command in WRITING else result.stdout)

    return attempt


@every_command
def test_a_closed_pipe_is_no_error(linesight, capture, command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert "cannot write" not in linesight(*arguments(command, capture), stdout=pipe).stderr


@every_command
def test_a_full_disk(linesight, capture, command):
    with open("/dev/full", "w") as full:
        result = linesight(*arguments(command, capture), stdout=full, check=False)
    assert result.returncode == 1
    assert result.stderr.endswith("cannot write to standard output: No space left on device\n")


@uninstrumented
@pytest.mark.parametrize("command", WRITING)
def test_a_disk_that_fills_at_the_last_byte(attempt, command):
    size = len(attempt(command)[2])
    assert attempt(command, limits=[(resource.RLIMIT_FSIZE, size)])[0] == 0
    status, said, _ = attempt(command, limits=[(resource.RLIMIT_FSIZE, size - 1)])
    assert status == 1 and said.endswith("/output: File too large")


@uninstrumented
@every_command
def test_no_room_for_a_temporary_file(attempt, capture, command):
    status, said, _ = attempt(command, "-", input=capture.read_bytes(),
                              limits=[(resource.RLIMIT_FSIZE, 1000)])
    assert status == 1 and "cannot write a temporary file" in said


@uninstrumented
@every_command
def test_a_capture_that_shrinks_early_or_late(attempt, fault, capture, tmp_path, command):
    path = tmp_path / "perf.data"
    whole = attempt(command, shutil.copy2(capture, path))
    refusals = 0
    for call in (3**n for n in itertools.count()):
        ending = attempt(command, shutil.copy2(capture, path), fault("pread", call, shrink=path))
        if path.stat().st_size:
            break
        # diff reads its other capture first, and finds this one empty.
        assert ending == whole or (ending[0] == 1 and ending[1] in (
            f"linesight: {path} shrank while it was being read", f"linesight: {path} is empty"))
        refusals += ending[0]
    assert refusals and ending == whole


@uninstrumented
@pytest.mark.parametrize("command", NAMING)
def test_a_binary_that_shrinks(attempt, fault, encode, program, tmp_path, command):
    copy = place(tmp_path / "app", program)
    status, said, _ = attempt(command, encode(scenario(copy)), fault("elf_cntl", shrink=copy))
    assert status == 1 and "a binary or a debug file shrank" in said


@uninstrumented
@pytest.mark.parametrize("command", [*NAMING, "script", "diff"])
def test_a_memory_cap_gives_the_whole_result_or_none(attempt, command):
    whole = attempt(command)
    statuses = set()
    for cap in [*range(6 * MIB, 20 * MIB, MIB), 24 * MIB, 32 * MIB, 64 * MIB, 1024 * MIB]:
        ending = attempt(command, limits=[(resource.RLIMIT_AS, cap)])
        statuses.add(ending[0])
        if ending[0] != 127:  # the loader's, when the libraries do not fit
            assert ending == whole or ending[:2] == (1, NO_MEMORY), cap
    assert 0 in statuses and len(statuses) > 1


@uninstrumented
@pytest.mark.parametrize("command", NAMING)
def test_a_failed_allocation_gives_the_whole_result_or_none(attempt, fault, command):
    whole = attempt(command)
    endings = [attempt(command, env=fault("allocation", call)) for call in range(1, 700, 29)]
    failures = [ending[:2] for ending in endings if ending != whole]
    assert set(failures) == {(1, NO_MEMORY)}


@uninstrumented
@pytest.mark.parametrize("command", [*NAMING, "script"])
def test_a_thread_that_cannot_start_changes_nothing(attempt, fault, command):
    whole = attempt(command)
    assert whole[0] == 0
    for call in (1, 2, 3):
        assert attempt(command, env=fault("thread", call)) == whole


@uninstrumented
@every_command
@pytest.mark.parametrize("number", [signal.SIGINT.value, signal.SIGTERM.value])
def test_a_signal_while_writing(attempt, fault, command, number):
    assert attempt(command, env=fault("write", signal=number))[0] == -number


@uninstrumented
def test_a_signal_while_a_temporary_file_has_a_name(attempt, fault, capture):
    interrupt = fault("mkostemp", signal=signal.SIGINT.value)
    assert attempt("html", "-", interrupt, input=capture.read_bytes())[0] == -signal.SIGINT
