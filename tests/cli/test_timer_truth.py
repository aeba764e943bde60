"""The timer source's addresses, against what running programs truly access."""

import platform

import pytest
from timer_truth import BUILDS, KINDS, compile_accesses, judge_recording, judge_steps, traced

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 machine")

# Each thread stops after a fixed CPU time, so a busy machine does not change the sample count.
NEIGHBOURS = """
#include <pthread.h>
#include <time.h>

_Alignas(64) struct { _Atomic long left, right; } counters;

static int has_time(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec == 0 && used.tv_nsec < 100000000;
}

static void *add_right(void *unused)
{
    while (has_time())
        for (int i = 0; i < 100000; i++)
            counters.right++;
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, 0, add_right, 0);
    while (has_time())
        for (int i = 0; i < 100000; i++)
            counters.left++;
    return pthread_join(thread, 0);
}
"""


@pytest.mark.parametrize("build", BUILDS[::4] + BUILDS[7::4], ids=str)
def test_a_sample_at_every_step(linesight, encoder, tmp_path, build):
    program = compile_accesses(build, tmp_path / "accesses")
    for kind in KINDS:
        with traced(program, kind) as (_, trace):
            counts, wrong = judge_steps(linesight, encoder, trace, tmp_path / "steps.data")
        assert not wrong, kind
        assert counts["missed"] < counts["due"] * 0.6, kind


@pytest.mark.parametrize("kind", ["globals", "heap", "chase", "vectors", "strings"])
def test_a_real_recording(linesight, perf, tmp_path, kind):
    with traced(compile_accesses("gcc -O2", tmp_path / "accesses"), kind) as (tracee, trace):
        counts, wrong = judge_recording(linesight, perf, tracee, trace, tmp_path / "timer.data")
    assert counts["recorded"] > 0
    assert not wrong


@pytest.mark.parametrize("placement", ["-fPIE -pie", "-fno-PIE -no-pie"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_neighbouring_counters_get_the_weight(linesight, perf, compile_c, compiler, placement):
    program = compile_c(NEIGHBOURS, "-O2", "-pthread", *placement.split(), compiler=compiler)
    capture = program.with_name("timer.data")
    perf("record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "--user-regs", "-d", "-o", capture,
         program)
    report = linesight("mem", "report", "-s", "symbol_daddr", "-i", capture).stdout
    shares = {row.split()[3]: float(row.split("%")[0])
              for row in report.splitlines() if row.startswith(" ")}
    members = [share for name, share in shares.items() if name.startswith("counters+")]
    assert len(members) == 2
    assert sum(members) >= 90
