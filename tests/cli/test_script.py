"""`linesight script`, against expected text and against perf."""

import itertools
import random

import pytest

SAMPLES = """
event name=loads fields=default,weight_struct,data_page_size,code_page_size
comm pid=100 name=app
fork pid=100 tid=101
comm pid=200 name=other
mmap2 pid=100 start=0x400000 size=64K file=/no/such/app
default data_page_size=4K code_page_size=2M phys=0x5008
sample tid=101 cpu=1 time=2000000123 ip=0x401000 addr=0x10008 period=7 weight=200 ins_lat=9
sample pid=200 cpu=2 time=3000000000 ip=0x402000 addr=0x20 src=load,remote-ram,hit,hitm
sample pid=300 cpu=3 time=4000000000 ip=0x403000 addr=0x30
"""

CHAINS = """
event name=loads fields=default,callchain
comm name=app
binary file={program}
sample ip=leaf+1 callers=main+4,0x10
sample ip=leaf chain=0xfffffffffffffe00
"""

PROGRAM = "int leaf(int x) { return x * 3 + 1; }\nint main(int n, char **v) { return leaf(n); }\n"

GROUPS = """
spe midr=neoverse-n1
comm name=app
spe-record pc=0x401000 va=0x10 pa=0x20 source=dram lat=90 events=retired,l1d-access,l1d-miss
spe-record pc=0x401004 op=branch target=0x402000 events=retired lat=3
"""

MIXED = """
event name=loads
event name=faults type=1 config=2 without=weight,data_src
event name=ibs type=11
comm name=app
mmap2 start=0x10000 size=4K
sample event=loads ip=0x1000 addr=0x10008
sample event=faults ip=0x2000 addr=0x10010
sample event=ibs ip=0x3000 addr=0x10018
"""

NAMELESS = "comm,pid,tid,time,period,event,addr,data_src,weight,ip"


@pytest.fixture(scope="module")
def samples(encode):
    return encode(SAMPLES)


@pytest.fixture(scope="module")
def chains(encode, compile_c):
    return encode(CHAINS.format(program=compile_c(PROGRAM, "-O0", "-no-pie")))


def lines(tool, capture, *args):
    return tool("script", "-f", "-i", capture, *args).stdout.splitlines()


def words(tool, capture, *args):
    return [" ".join(line.split()) for line in lines(tool, capture, *args)]


@pytest.mark.parametrize("args, expected", [
    ("-F comm,tid,cpu,time", "             app     101 [001]     2.000000: "),
    ("-F time,pid --ns", "    100     2.000000123: "),
    ("-F pid,tid,period,event", "    100/101              7 loads: "),
    ("-F addr,weight,ins_lat", "           10008             200               9"),
    ("-F ip,sym,symoff,dso", "           401000 [unknown] (/no/such/app)"),
    ("-F phys_addr,data_page_size,code_page_size", "            5008 4K 2M"),
    ("-F comm,tid -F -comm,+cpu", "    101 [001] "),
    ("-F comm -F raw:tid", "    101 "),
])
def test_fields(linesight, samples, args, expected):
    assert lines(linesight, samples, *args.split())[0] == expected


def test_a_thread_with_no_name_goes_by_its_tid(linesight, samples):
    assert words(linesight, samples, "-Fcomm") == ["app", "other", ":300"]


def test_data_src_is_padded_to_the_widest_so_far(linesight, samples):
    first, second, third = map(len, lines(linesight, samples, "-Fdata_src"))
    assert first < second == third


@pytest.mark.parametrize("args, tids", [
    ("--pid 100", ["101"]),
    ("--tid 200,300", ["200", "300"]),
    ("-c other", ["200"]),
    ("-C 1,3", ["101", "300"]),
    ("--time 2.5,3.5", ["200"]),
    ("--dsos app", ["101"]),
    ("--pid 100 -C 2", []),
])
def test_filters(linesight, samples, args, tids):
    assert words(linesight, samples, "-Ftid", *args.split()) == tids


@pytest.mark.parametrize("fields, status, cause", [
    ("colour", 2, "unknown field 'colour'"),
    ("brstacksym", 2, "perf's field 'brstacksym' is not supported"),
    ("comm,+ip", 2, "cannot mix"),
    ("", 2, "at least one field"),
    ("soft:ip", 2, "unknown event type 'soft'"),
    ("ip,symoff", 2, "symoff needs sym"),
    ("srcline", 2, "srcline needs ip"),
    ("ins_lat", 1, "cannot print 'ins_lat': event 'faults' did not record it"),
    ("hw:", 1, "no events of type 'hw'"),
])
def test_refusals(linesight, encode, fields, status, cause):
    result = linesight("script", "-i", encode(MIXED), "-F", fields, check=False)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert cause in result.stderr


def test_each_kind_of_event_has_its_own_fields(linesight, encode):
    assert words(linesight, encode(MIXED), "-Fevent", "-Fsw:addr,sym,dso", "-Fraw:") == [
        "10010 [unknown] (//anon)", "ibs:"]


def test_only_raw_events_show_memory_fields_unasked(linesight, encode):
    assert ["|OP " in line for line in lines(linesight, encode(MIXED))] == [True, False, False]


def test_tracepoints_have_no_arguments(linesight, encode):
    result = linesight("script", "-i", encode("event name=a:b type=2\ncomm name=app\nsample\n"))
    assert result.stdout.split() == ["app", "100", "[000]", "1.000002:", "a:b:"]
    assert "without their arguments" in result.stderr


def test_call_chains(linesight, chains):
    def names(*args):
        return [line.split()[-1] if line else "" for line in
                lines(linesight, chains, "-Fcomm,ip,sym,symoff", *args)]

    assert names() == ["app", "leaf+0x1", "main+0x4", "[unknown]", "", "app", ""]
    assert names("--max-stack=1") == ["app", "leaf+0x1", "", "app", ""]
    assert names("-G") == ["leaf+0x1", "leaf+0x0"]


def test_source_lines(linesight, chains):
    assert lines(linesight, chains, "-GFip,srcline")[1::2] == ["  program.c:1"] * 2


def test_spe_groups(linesight, encode):
    capture = encode(GROUPS)
    assert words(linesight, capture, "-Fevent,addr") == [
        "l1d-miss: 10", "l1d-access: 10", "memory: 10", "instructions: 0",
        "branch: 402000", "instructions: 402000"]
    assert words(linesight, capture, "-Fevent,addr", "--itrace=M") == ["memory: 10"]


def test_names_from_the_capture_are_inert(linesight, encode):
    capture = encode('event name="e\x1b"\ncomm name="a\x1b[2J"\nmmap2 start=0 file="/\x07"\n'
                     "sample ip=1\n")
    assert words(linesight, capture, "-Fcomm,event,ip,dso") == ["a?[2J e?: 1 (/?)"]


@pytest.mark.parametrize("header, record", [
    ("", "sample addr={address}"),
    ("spe midr=neoverse-n1 buffer=4K", "spe-record pc=0x1000 va={address}"),
], ids=["samples", "spe"])
def test_many_streams_merge_by_time(linesight, encode, header, record):
    cpus, bursts, repeat = 96, 3, 100
    rng = random.Random(1)
    scenario, expected = [f"machine cpus={cpus}", header], []
    for burst in range(bursts):
        for cpu in rng.sample(range(cpus), cpus):
            start = 10**9 + burst * 10**7 + rng.randrange(10**4) * cpus + cpu
            step = rng.randrange(1, 900) * cpus
            address = 8 + len(expected)
            scenario.append(record.format(address=address) +
                            f" cpu={cpu} time={start} step={step} repeat={repeat} stride=1")
            expected += [(start + i * step, address + i) for i in range(repeat)]
    capture = encode("\n".join(scenario))
    for threads in 1, 2, 8:
        assert words(linesight, capture, "--itrace=M", "-Faddr", f"-j{threads}") == [
            f"{address:x}" for _, address in sorted(expected)]


@pytest.mark.parametrize("moments", [1, 40, 10**6])
def test_shuffled_samples_keep_their_chains_and_ties_keep_file_order(linesight, encode, moments):
    rng = random.Random(moments)
    times = [10**9 + rng.randrange(moments) for _ in range(12000)]
    frames = [[0x1000 + index, *range(index + 1, index + 1 + index % 4)]
              for index in range(len(times))]
    capture = encode("event fields=default,callchain\n" + "".join(
        f"sample time={time} ip={chain[0]} chain={','.join(map(str, chain))}\n"
        for time, chain in zip(times, frames)))
    ordered = sorted(range(len(times)), key=times.__getitem__)
    for threads in 1, 5:
        assert " ".join(lines(linesight, capture, "-Fip", f"-j{threads}")).split() == [
            f"{frame:x}" for index in ordered for frame in frames[index]]


def test_data_src_widens_at_the_same_line_on_any_threads(linesight, encode):
    narrow, wide, widest = "load,l1,hit", "load,remote-ram,hit", "load,remote-ram,hit,hitm,locked"
    stretches = [(narrow, 30000), (wide, 1), (narrow, 30000), (widest, 1), (narrow, 30000)]
    capture = encode("".join(f"sample src={src} repeat={count}\n" for src, count in stretches))
    for threads in 1, 2, 16:
        widths = map(len, lines(linesight, capture, "-Fdata_src", f"-j{threads}"))
        assert [len(list(same)) for _, same in itertools.groupby(widths)] == [30000, 30001, 30001]


@pytest.mark.parametrize("fields", ["ip,sym", "addr", "flags", "data_src", "phys_addr", "data"])
def test_a_group_prints_the_same_alone_as_among_others(linesight, encode, fields):
    capture = encode(GROUPS + "spe-record pc=0x401008 op=branch target=0x403000 pa=0x40 "
                     "events=retired,l1d-access,tlb-access\n")
    option = f"-Ftime,event,{fields}"
    alone = [line for group in ["f", "t", "b", "M", "i1i"]
             for line in words(linesight, capture, option, f"--itrace={group}")]
    assert sorted(words(linesight, capture, option)) == sorted(alone)


@pytest.mark.parametrize("scenario, args", [
    (SAMPLES, ""),
    (SAMPLES, "--ns -F +pid,-dso"),
    (SAMPLES, "-F ip,srcline --time 2.5,"),
    (MIXED, ""),
    (MIXED, "-F +addr"),
    (MIXED, "-F sw:-comm,+addr -F raw:event,weight"),
    (GROUPS, ""),
    (GROUPS, f"-F {NAMELESS},phys_addr"),
    (GROUPS, "--itrace=fb -F event,addr,sym,dso"),
], ids=lambda value: "scenario" if "\n" in value else value)
def test_scenarios_equal_perf(linesight, perf, encode, scenario, args):
    capture = encode(scenario)
    assert lines(linesight, capture, *args.split()) == lines(perf, capture, *args.split()) != []


@pytest.mark.parametrize("args", ["", "-G", "--max-stack 2", "-F comm,tid", "-F ip", "-S leaf"])
def test_call_chains_equal_perf(linesight, perf, chains, args):
    assert lines(linesight, chains, *args.split()) == lines(perf, chains, *args.split()) != []


def test_random_data_sources_equal_perf(linesight, perf, encode):
    rng = random.Random(2)
    sources = [rng.getrandbits(43) & rng.getrandbits(43) | rng.randrange(5) << 43
               for _ in range(2000)]
    capture = encode("".join(f"sample src={source}\n" for source in sources))
    assert lines(linesight, capture, "-Fdata_src") == lines(perf, capture, "-Fdata_src")


@pytest.mark.parametrize("args", [f"--ns -F {NAMELESS}", "-G -F -sym,-symoff,-dso"])
def test_real_captures_equal_perf(linesight, perf, captures, args):
    paths = sorted(captures.glob("memory/*.data"))
    assert paths
    for path in paths:
        assert lines(linesight, path, *args.split()) == lines(perf, path, *args.split()), path


INLINED = """static inline __attribute__((always_inline)) int inner(int x) { return x * x + 7; }
__attribute__((noinline)) int outer(int x) { return inner(x); }
int main(int n, char **v) { return outer(n); }
"""


@pytest.fixture(scope="module")
def inlined(encode, compile_c):
    samples = "".join(f"sample ip=outer+{offset} callers=main+4\n" for offset in range(6))
    program = compile_c(INLINED, "-no-pie")
    return encode(f"event fields=default,callchain\nbinary file={program}\n{samples}")


def test_inlined_functions(linesight, inlined):
    assert any(line.endswith(" inner (inlined)") for line in lines(linesight, inlined, "-Fip,sym"))
    assert not any("inner" in line for line in lines(linesight, inlined, "-Fip,sym", "--no-inline"))


def test_inlined_functions_equal_perf(linesight, perf, inlined):
    assert lines(linesight, inlined, "-F+srcline") == lines(perf, inlined, "-F+srcline")


def test_a_module_has_its_path_only_with_a_build_id(linesight, encode):
    capture = encode("""
kernel
kernel file=/lib/modules/a.ko start=0xffffffffc0000000 size=4K
kernel file=/lib/modules/b.ko start=0xffffffffc0001000 size=4K
build-id file=/lib/modules/a.ko id=0123456789012345678901234567890123456789 kernel
sample ip=0xffffffffc0000000
sample ip=0xffffffffc0001000
""")
    assert words(linesight, capture, "-Fip,dso") == [
        "ffffffffc0000000 (/lib/modules/a.ko)", "ffffffffc0001000 ([b])"]


def test_cpus_are_shown_and_selected_as_recorded(linesight, encode):
    capture = encode("machine cpus=8 omit=nr_cpus,cpu_topology,numa_topology\nsample cpu=7\n")
    assert words(linesight, capture, "-Fcpu", "-C7,900") == ["[007]"]


def test_stacks_that_are_not_unwound_are_mentioned(linesight, encode):
    capture = encode("event fields=default,regs_user,stack_user,callchain\nsample\n")
    result = linesight("script", "-Ftid,ip", "-i", capture)
    assert result.stdout.split()[0] == "100"
    assert "not unwound" in result.stderr
