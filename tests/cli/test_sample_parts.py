"""Counter groups, deferred call chains, and what a recording in a container lacks."""

import random

import pytest
from containers import PEBS, SIDE_BAND, reports, words

KERNEL, USER, DEFERRED = (2**64 - number for number in (128, 512, 640))
CHAINS = "event fields=default,callchain flags=sample_id_all,defer_callchain" + SIDE_BAND


def group(flags="sample_id_all", extra=""):
    common = f"fields=default,read read_format=group,id{extra} flags={flags}"
    return f"event name=a members=3 {common}\nevent name=b {common}\nevent name=c {common}\n"


def periods(tool, path, *options):
    output = tool("script", "-Ftid,event,period", "-i", path, *options).stdout
    return [" ".join(line.split()) for line in output.splitlines()]


def test_each_member_that_changed_is_a_sample(linesight, encode):
    path = encode(group() + "sample counts=5,0,7\nsample counts=6,2,7\nsample counts=6,2,7")
    assert periods(linesight, path) == ["100 5 a:", "100 7 c:", "100 1 a:", "100 2 b:"]


@pytest.mark.parametrize("flags, last", [("sample_id_all", 1), ("sample_id_all,inherit", 6)])
def test_inherited_counters_count_for_each_thread(linesight, encode, flags, last):
    path = encode(group(flags) + "sample counts=5\nsample tid=101 counts=6")
    assert periods(linesight, path) == ["100 5 a:", f"101 {last} a:"]


def test_groups_over_many_chunks_equal_perf(linesight, perf, encode):
    generator = random.Random(1)
    counts = {tid: [0, 0, 0] for tid in range(100, 140)}
    scenario = group("sample_id_all,inherit", ",enabled,lost")
    for _ in range(4000):
        tid = min(generator.choices(list(counts), k=3))
        counts[tid] = [count + generator.choice([0, 1, 90]) for count in counts[tid]]
        scenario += f"sample tid={tid} counts={','.join(map(str, counts[tid]))}\n"
    path = encode(scenario)
    assert periods(linesight, path, "-j1") == periods(linesight, path, "-j8") == periods(perf, path)


def user_part(tid, cookie, *ips):
    return f"record type=22 tid={tid} hex={words(cookie, len(ips), *ips).hex()}\n"


def kernel_sample(tid, time, *tail):
    chain = ",".join(map(str, (KERNEL, 0xffffffff81000010, *tail)))
    return f"sample tid={tid} time={time}g addr=0x10000 ip=0xffffffff81000010 chain={chain}\n"


DEFERRED_CHAINS = (CHAINS + kernel_sample(100, 2, DEFERRED, 7) + kernel_sample(100, 3, DEFERRED, 7)
                   + kernel_sample(101, 4, DEFERRED, 7) + user_part(100, 7, 0x401000, 0x402000)
                   + user_part(101, 7, 0x403000))


def test_deferred_chains_read_like_whole_ones(linesight, encode):
    whole = (CHAINS + kernel_sample(100, 2, USER, 0x401000, 0x402000)
             + kernel_sample(100, 3, USER, 0x401000, 0x402000)
             + kernel_sample(101, 4, USER, 0x403000) + kernel_sample(100, 5))
    deferred = DEFERRED_CHAINS + kernel_sample(100, 5, DEFERRED, 8)
    assert reports(linesight, encode(deferred)) == reports(linesight, encode(whole))


def test_deferred_chains_equal_perf(linesight, perf, encode):
    command = ["script", "-Ftid,time,ip", "-i", encode(DEFERRED_CHAINS)]
    assert linesight(*command).stdout == perf(*command).stdout


def test_a_deferred_sample_keeps_its_place_in_time(linesight, encode):
    path = encode(CHAINS + kernel_sample(100, 2, DEFERRED, 7) + kernel_sample(101, 3)
                  + user_part(100, 7, 0x401000))
    assert linesight("script", "-Ftid", "-i", path).stdout.split() == ["100", "101"]


def test_absent_physical_addresses_read_like_zero_ones(linesight, encode):
    zero = PEBS.replace("phys=0x5000", "").replace("phys=0x5008", "")
    absent = reports(linesight, encode("event without=phys_addr" + PEBS))
    assert absent[2:] == reports(linesight, encode(zero))[2:]
    assert absent[2] == reports(linesight, encode(PEBS))[2] and b"0x10000" in absent[3]


def test_spe_in_a_pid_namespace_takes_threads_from_switches(linesight, encode):
    """There the kernel leaves context packets out, as they would hold the host's ids."""
    scenario = "spe midr=neoverse-n1" + SIDE_BAND + """
        switch cpu=0 tid=100
        switch cpu=1 tid=101
        spe-record cpu=0 tid=100 op=store va=0x10000 repeat=5 {0}
        spe-record cpu=1 tid=101 va=0x10008 source=peer-core lat=90 repeat=5 {0}
    """
    assert (reports(linesight, encode(scenario.format("no_context")))
            == reports(linesight, encode(scenario.format(""))))
