"""What all commands share: finding the command, options, errors, output and progress."""

import contextlib
import os
import pty
import re
import subprocess
import time

import pytest

SCENARIO = "comm name=app\nsample ip=0x401000 addr=0x10 repeat=3\n"


@pytest.fixture(scope="module")
def capture(encode):
    return encode(SCENARIO)


@pytest.mark.parametrize("args, cause", [
    (["nonsense"], "unknown command 'nonsense'"),
    (["--nonsense"], "unknown option --nonsense"),
    (["mem"], "mem needs a subcommand"),
    (["mem", "re"], "unknown command 'mem re'"),
    (["script", "--nonsense=1"], "unknown option --nonsense"),
    (["script", "-GZ"], "unknown option -Z"),
    (["script", "--sym", "x"], "--sym is ambiguous"),
    (["script", "-i"], "--input needs a value"),
    (["script", "--ns=1"], "--ns takes no value"),
    (["script", "-j0"], "--threads needs a number from 1 to 1024, not '0'"),
    (["script", "-j", "2x"], "not '2x'"),
    (["script", "--max-stack", "-1"], "not '-1'"),
    (["script", "--itrace", "M"], "unexpected argument 'M'"),
    (["script", "--", "-i"], "unexpected argument '-i'"),
    (["script", "-L"], "--Latency (-L) is not supported"),
    (["script", "--show-mmap-events"], "--show-mmap-events is not supported"),
    (["script", "--a\n\x1b[2J"], "unknown option --a??[2J"),
])
def test_a_usage_error_is_one_line(linesight, args, cause):
    result = linesight(*args, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert re.fullmatch(r"linesight: .*\n", result.stderr)
    assert cause in result.stderr


def test_a_missing_capture_is_status_1(linesight, tmp_path):
    result = linesight("script", check=False, cwd=tmp_path)
    assert result.returncode == 1
    assert re.fullmatch(r"linesight: .*perf\.data.*\n", result.stderr)


@pytest.mark.parametrize("args", [["--help"], ["script", "-h"], ["help", "script"], ["mem", "-h"],
                                  ["mem", "rep", "--help"], ["mem", "-t", "load", "report", "-h"]])
def test_help_leads_with_examples(linesight, args):
    result = linesight(*args)
    assert result.stderr == ""
    assert result.stdout.splitlines()[2] == "Examples:"


def test_version(linesight):
    assert re.fullmatch(r"linesight \d+\.\d+\.\d+\n", linesight("--version").stdout)


@pytest.mark.parametrize("args, first_time", [
    (["--ns"], "1.000002000"),
    (["--ns", "--no-ns"], "1.000002"),
    (["--comms", "other", "--no-comms"], "1.000002"),
    (["-faGj2", "--demangle", "--max-st=3", "-capp"], "1.000002"),
])
def test_perfs_spellings(linesight, capture, args, first_time):
    assert linesight("script", "-i", capture, "-Ftime", *args).stdout.split()[0] == first_time + ":"


def test_a_pipe_is_the_input_only_when_there_is_no_perf_data(linesight, encode, capture, tmp_path):
    def comms():
        return linesight("script", "-Fcomm", cwd=tmp_path, input=capture.read_bytes(),
                         text=False).stdout.split()

    assert comms() == [b"app"] * 3
    (tmp_path / "perf.data").symlink_to(encode("comm name=file\nsample\n"))
    assert comms() == [b"file"]


def test_a_closed_pipe_ends_quietly(linesight, capture):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert linesight("script", "-i", capture, "-Fcomm", stdout=pipe).stderr == ""


@pytest.mark.parametrize("last", ["-Fcomm", "--help"])
def test_a_full_disk_is_an_error(linesight, capture, last):
    with open("/dev/full", "w") as full:
        result = linesight("script", "-i", capture, last, stdout=full, check=False)
    assert result.returncode == 1
    assert result.stderr == "linesight: cannot write to standard output: No space left on device\n"


def test_slow_work_shows_a_bar_on_a_terminal_and_erases_it(linesight, encode, tmp_path):
    capture = encode("sample repeat=5000\n")
    screen, terminal = pty.openpty()
    with open(tmp_path / "out", "w") as out, subprocess.Popen(
            [linesight.path, "script", "-i-", "-Ftid"], env=linesight.env, stdin=subprocess.PIPE,
            stdout=out, stderr=terminal) as process:
        # The write returns only once the reader has started, for the pipe cannot hold it all.
        process.stdin.write(capture.read_bytes())
        time.sleep(0.6)
    os.close(terminal)
    shown = ""
    with contextlib.suppress(OSError):  # EIO, once all has been read
        while piece := os.read(screen, 65536):
            shown += piece.decode()
    os.close(screen)
    assert process.returncode == 0
    assert re.fullmatch(r"(\r\[[# ]+\] +\d+% [\w ]+\x1b\[K)+\r\x1b\[K", shown)
