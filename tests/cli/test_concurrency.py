"""A timer capture says nothing about sharing unless its threads ran at the same time."""

import subprocess

import pytest

from known_answers import run_json

ASSEMBLY = """
.irp name, left, right, far
.type add_\\name, @function
add_\\name: incq \\name(%rip)
    ret
.size add_\\name, . - add_\\name
.endr
.data
.balign 256
.irp name, left, right, far
.ifc \\name, far
.balign 256
.endif
.type \\name, @object
\\name: .quad 1
.size \\name, 8
.endr
"""
SAMPLES = 400


@pytest.fixture(scope="module")
def record(encode, tmp_path_factory):
    program = tmp_path_factory.mktemp("concurrency") / "app"
    subprocess.run(["clang", "--target=x86_64-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld",
                    "-Wl,-e0,--build-id", "-xassembler", "-", "-o", program],
                   input=ASSEMBLY, text=True, check=True)

    def record(other, delay=0):
        """One thread adds to `left`, and one that starts `delay` periods later adds to `other`."""
        return encode(
            "event name=cpu-clock type=1 config=0 regs_user=0xff0fff "
            f"fields=ip,tid,time,cpu,period,regs_user\ncomm name=app\nbinary file={program}\n"
            "fork tid=101\n" + "".join(
                f"sample ip=add_{name}+7 period=250000 tid={100 + cpu} cpu={cpu} step=250000 "
                f"time={2 * 10**9 + cpu * delay * 250000} repeat={SAMPLES}\n"
                for cpu, name in enumerate(("left", other))))

    return record


@pytest.mark.parametrize("delay, verdict", [
    (0, "no-contention"), (SAMPLES // 2, "no-contention"), (SAMPLES - 10, "cannot-tell")])
def test_calm_needs_threads_that_ran_together(linesight, record, delay, verdict):
    report = run_json(linesight, "explain", "-i", record("far", delay))
    assert report["verdict"] == verdict
    assert ("at the same time" in report["reason"]) == (verdict == "cannot-tell")


def test_taking_turns_is_no_fix(linesight, record):
    def statuses(*captures):
        return [change["status"] for change in run_json(linesight, "diff", *captures)["changes"]]

    contended = record("right")
    assert statuses(contended, record("far")) == ["fixed"]
    for delay in SAMPLES, SAMPLES - 20:
        turns = record("right", delay)
        assert statuses(contended, turns) == statuses(turns, contended) == ["inconclusive"]
