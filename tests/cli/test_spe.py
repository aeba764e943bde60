"""Arm SPE through `script`: threads, times, losses and down-sampling, and equality with perf."""

import random
import struct

import pytest

from spe_script import assert_same, script

FIELDS = "comm,pid,tid,cpu,time,period,event,addr,data_src,weight,ip"
THREADS = """
comm pid=10 name=ten time=0
comm pid=10 tid=11 name=eleven time=0
comm pid=20 name=twenty time=0
"""
CORES = """neoverse-n1 neoverse-n2 neoverse-v1 neoverse-v2 neoverse-v3 cortex-a78c cortex-a715
    cortex-a720 cortex-a720ae cortex-a725 cortex-x1 cortex-x1c cortex-x3 cortex-x4 cortex-x925
    olympus ampereone ampereone hip12 hip12 unknown unknown""".split()
LAYOUTS = [
    "plain", "model", "wide", "neoverse",
    "op,pad:3,context:1,address:5,events:8,lat,source:4,+pc,va,address:17,target,counter:30,ts",
    "pc,align:4,context,op,events,align:8,lat,va,target,source,ts,pad:5",
]


def test_thread_is_the_context_then_the_switch_then_the_last_context(linesight, encode):
    path = encode("spe" + THREADS + """
        spe-record cpu=0 no_context
        spe-record cpu=0 context=11
        spe-flush
        spe-record cpu=0 no_context
        spe-flush
        spe-record cpu=1 context=99
        spe-record cpu=0 no_context
        switch cpu=0 pid=20
        spe-record cpu=0 no_context
        spe-record cpu=0 context=10
        spe-record cpu=0 no_context
    """)
    for threads in "-j1", "-j8":
        assert script(linesight, path, "pid,tid", threads) == [
            "-1/-1", "10/11", "10/11", "-1/99", "10/11", "20/20", "10/10", "20/20"]


def test_per_thread_recording_takes_the_buffers_thread(linesight, encode):
    path = encode("spe per_thread" + THREADS + """
        spe-record pid=10 tid=11 no_context source=peer-core
        spe-record pid=20 source=l2
    """)
    assert script(linesight, path, "comm,pid,tid") == ["eleven 10/11", "twenty 20/20"]
    assert "SNP N/A" not in script(linesight, path, "data_src")[1]


def test_timeless_recording_heeds_contexts_and_invents_no_record(linesight, encode):
    path = encode("spe timeless" + THREADS + """
        spe-record pid=10 no_context pc=0x1000
        spe-record pid=10 context=20 pc=0x2000
    """)
    assert script(linesight, path, "comm,tid,ip", itrace="i1i") == ["ten 10 1000", "twenty 20 2000"]


@pytest.mark.parametrize("clock, ticks, expected", [
    ("time_shift=4 time_mult=640 time_zero=7", 1000, "0.000040007:"),
    ("time_shift=4 time_mult=640 time_zero=7 old_time_conv", 1000, "0.000040007:"),
    ("time_cycles=0x1f00 time_mask=0xfff", 0x10, "0.000008208:"),
    ("no_time_conv", 1000, "0.000001000:"),
])
def test_ticks_become_nanoseconds(linesight, encode, clock, ticks, expected):
    assert script(linesight, encode(f"spe {clock}\nspe-record ts={ticks}"), "time") == [expected]


def test_malformed_and_cut_off_records_are_dropped_and_counted(linesight, encode):
    path = encode("""
        spe
        spe-record pc=0x1
        spe-bytes hex=b009000000000000804900ff420201
        spe-record pc=0x2
        spe-bytes hex=b009000000000000804900
        spe-flush
        spe-record pc=0x3
        spe-record pc=0x4
    """)
    assert script(linesight, path, "ip") == ["1", "2", "3", "4"]
    assert script(linesight, path, "ip", itrace="i2i") == ["2", "4"]
    for command in ["script"], ["c2c", "report", "--stdio"]:
        assert linesight(*command, "-i", path).stderr.count("1 malformed, 1 cut off") == 1


def test_load_without_a_source_takes_its_level_from_events(linesight, encode):
    path = encode("spe\nspe-record events=l1d-access,l1d-miss,llc-access,llc-miss")
    assert "LVL L3 miss" in script(linesight, path, "data_src")[0]


def test_period_is_one_unless_named(linesight, encode):
    path = encode("spe\nspe-record repeat=3")
    assert script(linesight, path, "period") == ["1"] * 3
    assert script(linesight, path, "period", itrace="i") == ["1"] * 3
    assert script(linesight, path, "period,event", itrace="Mi3i") == [
        "3 memory:", "3 instructions:"]


def test_down_sampling_counts_each_stream_across_buffers(linesight, encode):
    path = encode("""
        spe buffer=300000
        spe-record cpu=0 va=1 stride=1 repeat=20000
        spe-record cpu=1 op=branch repeat=3
        spe-record cpu=1 va=4 stride=1 repeat=997
    """)
    expected = [f"{n:x}" for last in (20000, 1000) for n in range(7, last + 1, 7)]
    for threads in "-j1", "-j8":
        assert_same(script(linesight, path, "addr", threads, itrace="My7i"), expected)


def test_one_huge_buffer_gives_the_same_report_on_any_thread_count(linesight, encode):
    path = encode("spe" + THREADS + """
        spe-record context=11 source=l1
        spe-record no_context layout=neoverse source=l2 va=0x1000 repeat=150000
    """)
    reports = {linesight("mem", "report", "-i", path, "--stdio", "-n", "-s", "comm", threads).stdout
               for threads in ("-j1", "-j2", "-j8")}
    assert len(reports) == 1
    assert reports.pop().split("%")[-1].split()[:2] == ["150001", "eleven"]


@pytest.mark.parametrize("words", [(2, 4, 8, 0), (2, 4, 8, 1 << 60), (2, 1 << 61, 8, 4)])
def test_damaged_metadata_is_refused(linesight, encode, words):
    path = encode("spe\nspe-record")
    header = struct.Struct("<4Q")
    path.write_bytes(path.read_bytes().replace(header.pack(2, 4, 8, 4), header.pack(*words)))
    result = linesight("script", "-i", path, check=False)
    assert result.returncode and "Arm SPE metadata is damaged" in result.stderr


def random_record(rng):
    operation = rng.choice([0, 1, 1, 1, 2]) << 8 | rng.randrange(256)
    events = rng.getrandbits(26) & rng.choice([-1, rng.getrandbits(26), 0xff])
    source = rng.choice([rng.randrange(20), rng.randrange(20), rng.getrandbits(8), 0x108])
    is_load = operation & 0x301 == 0x100
    return (f"spe-record op={operation} events={events} lat={rng.getrandbits(12)} "
            f"pc={rng.getrandbits(56)} el={rng.randrange(4)} target={rng.getrandbits(56)} "
            f"va={rng.getrandbits(64)} layout={rng.choice(LAYOUTS)}"
            + (f" source={source}" if is_load or rng.random() < 0.5 else ""))


@pytest.fixture(scope="module")
def random_capture(perf, encode):
    rng = random.Random(1)
    lines = [f"machine cpus={len(CORES)}"]
    lines += [f"cpu id={cpu} midr={core}" + " filter=0x800000" * (cpu % 2)
              for cpu, core in enumerate(CORES)]
    lines += ["spe buffer=150000 time_shift=21 time_mult=83886080 time_zero=500", THREADS]
    lines += [f"{random_record(rng)} cpu={rng.randrange(len(CORES))} "
              f"context={rng.choice([10, 11, 20, 99])}" for _ in range(200_000)]
    return encode("\n".join(lines))


@pytest.mark.parametrize("itrace", ["M", "fmtaM", "fmtaMi7i", "bi5i"])
def test_random_records_equal_perf(linesight, perf, random_capture, itrace):
    fields = FIELDS if "i" in itrace else FIELDS.replace("period,", "")
    assert_same(script(linesight, random_capture, fields, itrace=itrace),
                script(perf, random_capture, fields, itrace=itrace))


@pytest.mark.parametrize("options", ["version=1 midr=hip12", "per_thread filter=snooped"])
def test_other_metadata_equals_perf(linesight, perf, encode, options):
    rng = random.Random(2)
    records = [f"{random_record(rng)} pid=10 tid=11 no_context" for _ in range(2000)]
    path = encode("\n".join([f"spe {options}", THREADS, *records]))
    fields = "comm,pid,tid,time,event,addr,data_src,weight,ip"
    assert_same(script(linesight, path, fields), script(perf, path, fields))


def test_switches_within_a_tick_equal_perf(linesight, perf, encode):
    rng = random.Random(3)
    lines = ["spe time_shift=21 time_mult=83886081", THREADS]
    for tick in range(100, 2000):
        pid, tid = rng.choice([(10, 10), (10, 11), (20, 20)])
        lines += [f"switch cpu={tick % 2} pid={pid} tid={tid} time={tick * 40 + rng.randrange(42)}",
                  f"spe-record cpu={tick % 2} no_context source=l1 ts={tick} time={tick * 40 + 42}"]
    path = encode("\n".join(lines))
    fields = "comm,pid,tid,cpu,time"
    assert_same(script(linesight, path, fields), script(perf, path, fields))


def test_real_streams_equal_perf(linesight, perf, captures):
    paths = sorted(captures.glob("spe/*.data"))
    assert paths
    for path in paths:
        assert_same(script(linesight, path, FIELDS, itrace=None),
                    script(perf, path, FIELDS, itrace=None))
