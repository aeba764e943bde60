"""scripts/demo, which `make demo` runs: with a recording of its own, and with the stored ones."""

import os
import subprocess

import pytest

from conftest import BUILD, ROOT

STORED = "goes on with stored recordings"
FORBID = r"""
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Runs a command that may not open events, as in a container. */
int main(int argc, char **argv)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) ||
           execv(argv[1], argv + 1);
}
"""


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
    check_stored(demo(tmp_path, compile_c(FORBID)), "seccomp")


@needs_two_cpus
def test_recording(tmp_path, linesight):
    """What a live recording shows depends on the machine's load, so only its steps are checked."""
    if linesight("record", "-o", tmp_path / "probe", "--", "true", check=False).returncode:
        pytest.skip("this machine cannot record")
    output = demo(tmp_path)
    assert STORED not in output and output.count("$ linesight record") == 2
    assert "$ linesight diff" in output and "Shared Data Cache Line Table" in output
