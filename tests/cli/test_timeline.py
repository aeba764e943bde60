"""Threads, names and mappings over time, seen through `script`."""

import pytest


@pytest.fixture
def seen(linesight, encode):
    def seen(scenario, fields="comm,ip,dso"):
        output = linesight("script", "-i", encode(scenario), "-F", fields).stdout
        return [" ".join(line.split()) for line in output.splitlines()]

    return seen


FAMILY = """
    comm pid=100 name=shell
    mmap2 pid=100 start=0x1000 size=16K file=/none/shell
    fork pid=200 ppid=100
    mmap2 pid=100 start=0x2000 size=4K file=/none/plugin
    sample pid=100 ip=0x1000
    sample pid=100 ip=0x2000
    sample pid=100 ip=0x3000
    sample pid=200 ip=0x2000
    exec pid=200 name=make
    mmap2 pid=200 start=0x3000 size=4K file=/none/make
    fork pid=200 tid=201
    sample pid=200 tid=201 ip=0x3000
    comm pid=200 tid=201 name=job
    sample pid=200 tid=201 ip=0x3000
    exit pid=200 tid=201
    kernel
    sample pid=200 tid=201 ip=0xffffffff81000010
    sample pid=0 ip=0xffffffff81000010
    sample pid=999 ip=0x1000
"""


def test_fork_exec_remapping_and_exit(seen):
    assert seen(FAMILY) == [
        "shell 1000 (/none/shell)",
        "shell 2000 (/none/plugin)",
        "shell 3000 (/none/shell)",
        "shell 2000 (/none/shell)",
        "make 3000 (/none/make)",
        "job 3000 (/none/make)",
        ":201 ffffffff81000010 ([kernel.kallsyms])",
        "swapper ffffffff81000010 ([kernel.kallsyms])",
        ":999 1000 ([unknown])",
    ]


def test_the_family_reads_as_in_perf(linesight, perf, encode):
    arguments = ("script", "-i", encode(FAMILY), "-F", "comm,pid,tid,time,ip,dso")
    assert linesight(*arguments).stdout == perf(*arguments).stdout


def test_exec_ends_the_old_mappings(seen):
    assert seen("""
        mmap2 start=0x1000 file=/none/old
        exec name=new
        sample ip=0x1000
    """) == ["new 1000 ([unknown])"]


def test_time_counts_and_not_the_order_in_the_file(seen):
    assert seen("""
        sample time=300 ip=0x1000
        sample time=100 ip=0x1000
        round
        mmap2 time=200 start=0x1000 file=/none/late
        comm time=50 name=app
    """) == ["app 1000 ([unknown])", "app 1000 (/none/late)"]


def test_without_times_the_order_in_the_file_counts(seen):
    assert seen("""
        event without=time
        comm name=first
        mmap2 start=0x1000 file=/none/first
        sample ip=0x1000
        comm name=second
        mmap2 start=0x1000 file=/none/second
        sample ip=0x1000
    """) == ["first 1000 (/none/first)", "second 1000 (/none/second)"]


def test_a_reused_pid_starts_afresh(seen):
    assert seen("""
        comm pid=1 name=init
        comm pid=7 name=old
        mmap2 pid=7 start=0x1000 file=/none/old
        exit pid=7
        fork pid=7 ppid=1
        sample pid=7 ip=0x1000
    """) == ["init 1000 ([unknown])"]


def test_a_kernel_symbol_lasts_until_it_is_unregistered(seen):
    assert seen("""
        ksymbol name=bpf_prog_1 start=0xffffffffc0000000 size=64
        sample ip=0xffffffffc0000010
        ksymbol name=bpf_prog_1 start=0xffffffffc0000000 size=64 unregister
        sample ip=0xffffffffc0000010
    """, "ip,sym") == ["ffffffffc0000010 bpf_prog_1", "ffffffffc0000010 [unknown]"]
