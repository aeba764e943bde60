"""scripts/demo, which `make demo` runs: with a recording of its own, and with the stored ones."""

import os
import subprocess

import pytest

from conftest import BUILD, ROOT
from hosts import DOCKERS_VERDICT, SECCOMP_LAUNCHER

STORED = "goes on with stored recordings"


def demo(folder, *prefix, **env):
    for name in ("linesight", "linesight-encode"):
        (folder / name).symlink_to(BUILD / name)
    return subprocess.check_output([*prefix, ROOT / "scripts/demo", folder], text=True,
                                   env={**os.environ, **env})


def check_stored(output, reason):
    assert reason in output.partition(STORED)[0] and STORED in output
    explanation, _, rest = output.partition("$ linesight diff")
    comparison, _, report = rest.partition("$ linesight c2c report")
    assert "1. False sharing in jobs" in explanation
    assert "alignas(64) atomic_long tail;" in explanation
    assert "Fixed" in comparison
    assert "Shared Data Cache Line Table" in report and "produce" in report


def test_with_one_cpu(tmp_path):
    cpu = min(os.sched_getaffinity(0))
    check_stored(demo(tmp_path, "taskset", "-c", str(cpu)), "one CPU")


needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one CPU")


@needs_two_cpus
def test_without_perf(tmp_path):
    check_stored(demo(tmp_path, LINESIGHT_PERF=str(tmp_path / "no-perf")), "no-perf")


@needs_two_cpus
def test_where_the_kernel_forbids_recording(tmp_path, compile_c):
    check_stored(demo(tmp_path, compile_c(SECCOMP_LAUNCHER), str(DOCKERS_VERDICT)), "seccomp")


@needs_two_cpus
def test_recording(tmp_path, linesight):
    """What a live recording shows depends on the machine's load, so only its steps are checked."""
    if linesight("record", "-o", tmp_path / "probe", "--", "true", check=False).returncode:
        pytest.skip("this machine cannot record")
    output = demo(tmp_path)
    assert STORED not in output and output.count("$ linesight record") == 2
    assert "$ linesight diff" in output and "Shared Data Cache Line Table" in output
