"""`linesight mem report`, against expected text and against perf."""

import pytest

SAMPLES = """
machine cpus=4 nodes=2
event name=loads fields=default,weight_struct,data_page_size,code_page_size
comm pid=100 name=app
fork pid=100 tid=101
comm pid=200 name=other
mmap2 pid=100 start=0x400000 size=64K file=/no/such/app
mmap2 pid=100 start=0x10000 size=4K
default data_page_size=4K code_page_size=2M phys=0x5008
sample tid=101 cpu=1 ip=0x401000 addr=0x10008 weight=30 ins_lat=9 weight3=2 repeat=2
sample cpu=3 ip=0x401040 addr=0x10048 weight=39 src=load,ram,hit,hitm,tlb-miss,locked
sample pid=200 cpu=2 time=2345678901 ip=0x402000 addr=0x20 weight=0 src=store,l1,hit
"""

GROUP = """
event name={leader} members=2
event name=stores
event name=alone
comm name=app
sample event=stores ip=0x1000 weight=10 src=store,l1,hit
sample event=stores ip=0x2000 weight=30 src=store,l1,hit
sample event=alone ip=0x2000 weight=30
"""

SPE = """
spe midr=neoverse-n1
comm name=app
spe-record pc=0x401000 va=0x10 source=dram lat=90 events=retired,l1d-access,l1d-miss
spe-record pc=0x401004 va=0x18 source=l1 lat=10
spe-record pc=0x401008 op=other,sve lat=500
"""

PROGRAM = """long table[1 << 16];
int leaf(int x) { return x * 3 + 1; }
int main(int n, char **v) { return leaf(n); }
"""

NAMED = """
comm name=app
binary file={program}
sample ip=leaf addr=table+0x10048 weight=60
sample ip=leaf+1 addr=table+0x10050 weight=20
sample ip=main addr=0x10 weight=15
sample ip=0x20 addr=0x10 weight=5
"""

PARALLEL = """
event name=loads flags=sample_id_all,context_switch period=100
comm name=app
sample ip=0x1000 weight=10
switch cpu=1 tid=101 per_thread
switch cpu=2 tid=102 per_thread
sample ip=0x2000 weight=10
"""

KEYS = """pid tgid comm cpu time dso sym addr code_page_size local_weight weight local_ins_lat
ins_lat local_p_stage_cyc p_stage_cyc local_retire_lat retire_lat mem snoop tlb locked blocked
symbol_daddr symbol_iaddr dso_daddr phys_daddr data_page_size""".split()

OPTIONS = [
    "", "-t store", "-p --data-page-size", "-s +cpu --show-total-period --show-cpu-utilization",
    *("-s " + ",".join(keys) for keys in (KEYS[:14], KEYS[14:22], KEYS[22:])),
    "-F op,cache,mem,snoop,dtlb,dso", "-F overhead,sample,period,weight,ins_lat,weight3 -s dso",
    "-q -s mem -F +op", "-x , -s comm,mem,sym,cpu", "-w 10,14,5,6 -s dso,locked,sym",
    "-s sym,mem --percent-limit 2", "-s time --ns --time-quantum 1ms",
]

HIERARCHIES = [
    "-H -s comm,dso,mem --percent-limit 2", "-H -F overhead,cache,comm,dso",
    "-H -x ; -s {pid,cpu},tlb",
]


@pytest.fixture(scope="module")
def samples(encode):
    return encode(SAMPLES)


@pytest.fixture(scope="module")
def named(encode, compile_c):
    return encode(NAMED.format(program=compile_c(PROGRAM, "-O0", "-no-pie")))


@pytest.fixture(scope="module")
def compare(linesight, perf, tmp_path_factory):
    """Asserts that both print the same lines, with no names taken from this machine's kernel."""
    empty = tmp_path_factory.mktemp("empty")

    def compare(capture, args, symbols=False):
        args += " --kallsyms /dev/null" if symbols else f" --symfs {empty}"
        theirs = report(perf, capture, args).splitlines()
        if theirs[-2:] and theirs[-2].startswith("# ("):
            del theirs[-3:]
        assert sorted(report(linesight, capture, args).splitlines()) == sorted(theirs), args

    return compare


def report(tool, capture, args):
    return tool("mem", "report", "-f", "--stdio", "-i", capture, *args.split()).stdout


def rows(tool, capture, args):
    lines = report(tool, capture, args).splitlines()
    return [" ".join(line.split()) for line in lines if line and line[0] != "#"]


def test_whole_text(linesight, samples):
    assert report(linesight, samples, "-s comm,locked") == (
        "# To display the perf.data header info, please use --header/--header-only options.\n"
        "#\n#\n# Total Lost Samples: 0\n#\n"
        "# Samples: 4  of event 'loads'\n# Total weight : 100\n# Sort order   : comm,locked\n#\n"
        "# Overhead       Samples  Command  Locked\n"
        "# ........  ............  .......  ......\n#\n"
        "    60.00%             2  app      N/A\n"
        "    39.00%             1  app      Yes\n"
        "     1.00%             1  other    N/A\n\n\n")


@pytest.mark.parametrize("args, expected", [
    ("-s mem", ["61.00% 3 L1 hit", "39.00% 1 RAM hit"]),
    ("-s tid", ["60.00% 2 101:app", "39.00% 1 100:app", "1.00% 1 200:other"]),
    ("-s tgid", ["99.00% 3 100:app", "1.00% 1 200:other"]),
    ("-s socket", ["60.00% 2 000", "40.00% 2 001"]),
    ("-s time", ["99.00% 3 1.000000", "1.00% 1 2.300000"]),
    ("-s dso,dso_daddr", ["99.00% 3 app anon", "1.00% 1 [unknown] [unknown]"]),
    ("-s local_weight,weight", ["60.00% 2 30 60", "39.00% 1 39 39", "1.00% 1 0 0"]),
    ("-s comm -p --data-page-size", ["99.00% 3 app [.] 0x0000000000005008 4K",
                                     "1.00% 1 other [.] 0x0000000000005008 4K"]),
    ("-F period,weight1,ins_lat", ["100 24.8 4.5"]),
    ("-F op,cache,mem,snoop", ["99.0% 1.0% 61.0% 39.0% 39.0% 61.0% 39.0% 61.0%"]),
    ("-F sample -s cpu", ["2 001", "1 002", "1 003"]),
    ("-s cpu --percent-limit 39", ["60.00% 2 001", "39.00% 1 003"]),
    ("-s cpu --tid 100", ["39.00% 1 003"]),
    ("-s cpu --tid 100 --percentage relative", ["100.00% 1 003"]),
    ("-s cpu -C 2-3", ["97.50% 1 003", "2.50% 1 002"]),
    ("-s comm,cpu --comms other", ["1.00% 1 002"]),
    ("-s mem -t store", ["61.00% 3 L1 hit", "39.00% 1 RAM hit"]),
    ("-s dso -x a", ["99.00% a 3 a.pp", "1.00% a 1 a[unknown]"]),
    ("-H -s comm,cpu", ["99.00% 3 app", "60.00% 2 001", "39.00% 1 003",
                        "1.00% 1 other", "1.00% 1 002"]),
    ("-H -s comm,cpu --percent-limit 70", ["99.00% 3 app", "no entry >= 70.00%"]),
    ("-H -s comm,socket -F sample", ["3 app", "2 000", "1 001", "1 other", "1 001"]),
])
def test_rows(linesight, samples, args, expected):
    assert rows(linesight, samples, args) == expected


@pytest.mark.parametrize("args, expected", [
    ("-s sym -U", ["84.21% 2 [.] leaf", "15.79% 1 [.] main"]),
    ("-s srcline", ["80.00% 2 program.c:2", "15.00% 1 program.c:3", "5.00% 1 ??:0"]),
    ("-F sample,symbol_daddr,dso_daddr --symbols leaf",
     ["1 [.] table+0x10048 program", "1 [.] table+0x10050 program"]),
])
def test_names(linesight, named, args, expected):
    assert rows(linesight, named, args) == expected


def test_a_line_is_shown_by_its_offset_in_the_variable(linesight, named):
    [row] = rows(linesight, named, "-F sample,dcacheline --symbols leaf")
    count, offset = row.split(" [.] table+")
    assert count == "2" and 0x10050 - 64 < int(offset, 16) <= 0x10048


def test_a_row_for_each_line_of_memory(linesight, encode):
    capture = encode("""
        mmap2 pid=100 start=0x10000 file=/lib prot=rw
        mmap2 pid=200 start=0x10000 file=/lib prot=rw
        sample pid=100 ip=0x1000 addr=0x10048
        sample pid=100 ip=0xffffffff81000000 addr=0x10050
        sample pid=200 ip=0x1000 addr=0x10048
    """)
    assert rows(linesight, capture, "-F sample,dcacheline") == [
        "2 [.] 0x0000000000000040", "1 [.] 0x0000000000000040"]


def test_a_long_list_of_keys_is_kept_whole(linesight, samples):
    keys = ",".join(KEYS)
    assert f"# Sort order   : {keys},ipc_null\n" in report(linesight, samples, f"-s {keys}")


def test_ties_go_by_address(linesight, encode):
    capture = encode("sample cpu=0 addr=0x20\nsample cpu=1 addr=0x10\n")
    assert rows(linesight, capture, "-F overhead,cpu,symbol_daddr") == [
        "50.00% 001 [.] 0x0000000000000010", "50.00% 000 [.] 0x0000000000000020"]


def test_a_row_shows_its_earliest_sample(linesight, encode):
    capture = encode("sample time=9 src=load,cxl,hit\nsample time=5 src=load,pmem,hit\n")
    assert rows(linesight, capture, "-s mem") == ["100.00% 2 PMEM hit"]


def test_spe_shows_loads_and_stores_of_the_memory_group(linesight, encode):
    capture = encode(SPE)
    assert rows(linesight, capture, "-s mem") == ["90.00% 1 RAM hit", "10.00% 1 L1 hit"]
    assert rows(linesight, capture, "-H -s comm,cpu") == ["100.00% 2 app", "100.00% 2 000"]
    assert rows(linesight, capture, "-F cache,mem") == ["10.0% 90.0% 90.0% 10.0%"]
    assert rows(linesight, capture, "-s cpu --itrace=f") == ["100.00% 1 000", "100.00% 2 000"]


def test_groups(linesight, encode):
    capture = encode(GROUP.format(leader="loads") + "sample event=loads ip=0x1000 weight=7\n")
    assert "of events 'anon group { loads, stores }'" in report(linesight, capture, "")
    assert rows(linesight, capture, "-s addr") == [
        "100.00% 25.00% 1 1 0x1000", "0.00% 75.00% 0 1 0x2000", "100.00% 1 0x2000"]
    assert report(linesight, capture, "--no-group").count("# Samples") == 3


@pytest.mark.parametrize("leader, title", [("cpu/mem-loads-aux/", "event 'stores'"),
                                           ("loads", "events 'anon group { stores }'")])
def test_a_leader_with_no_samples(linesight, encode, leader, title):
    assert f"2  of {title}" in report(linesight, encode(GROUP.format(leader=leader)), "")


def test_latency_is_shared_among_running_threads(linesight, encode):
    assert rows(linesight, encode(PARALLEL), "-s addr") == [
        "50.00% 75.00% 1 0x1000", "50.00% 25.00% 1 0x2000"]


@pytest.mark.parametrize("scenario, args, reason", [
    ("comm name=app", "", "has no samples"),
    ("sample src=exec", "", "record with `perf mem record`"),
    ("event name=cycles without=data_src\nsample", "", "record with `perf mem record`"),
    ("spe\nspe-record pc=0x1000 op=other,sve", "", "load_filter=1"),
    ("sample", "-C 3", "leave none"),
])
def test_an_empty_report_says_why(linesight, encode, scenario, args, reason):
    result = linesight("mem", "report", "-i", encode(scenario), *args.split())
    assert reason in result.stderr and "Samples:" not in result.stdout


@pytest.mark.parametrize("args, cause", [
    ("-s nonsense", "nonsense"), ("-F nonsense", "nonsense"), ("-s +", "--sort"),
    ("-F +", "--fields"), ("-t fetch", "fetch"), ("-w 5,x", "5,x"), ("-w 99999", "99999"),
    ("--percent-limit many", "many"), ("--time-quantum 3h", "3h"), ("-x .", "separator"),
    ("-g", "record with -g"), ("-F latency", "--switch-events"), ("-H -F overhead", "sort key"),
    ("--gtk", "gtk"),
])
def test_refusals(linesight, samples, args, cause):
    result = linesight("mem", "report", "-i", samples, *args.split(), check=False)
    assert result.returncode and cause in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize("scenario, args", [
    ("source=spe switches", ""), ("source=spe", "-H -s comm,sym,mem"),
    ("source=pebs", "-s srcline,dcacheline -F +cache"), ("source=pebs depth=4", "-s dso,mem"),
])
def test_any_thread_count_gives_the_same_bytes(linesight, encode, scenario, args):
    capture = encode(f"server records=40k {scenario}")
    one, *more = (report(linesight, capture, f"{args} -j{threads}") for threads in (1, 2, 8))
    assert "# Samples" in one and all(text == one for text in more)


def test_many_rows_are_in_order(linesight, encode):
    table = rows(linesight, encode("server source=spe records=40k"), "-F period,phys_daddr -j3")
    order = [(-int(row.split()[0]), int(row.split()[2], 16)) for row in table]
    assert len(order) > 16384 and order == sorted(order)


@pytest.mark.parametrize("args", [f"-s {key}" for key in KEYS + ["socket"]] + OPTIONS + HIERARCHIES
                         + ["-s comm,dso --comms app", "-s cpu --tid 101", "--time 2,3"])
def test_like_perf(compare, samples, args):
    compare(samples, args)


@pytest.mark.parametrize("args", ["-s sym,srcline", "-s sym,dso --symbols leaf", "-s symbol_iaddr",
                                  "-s sym --dsos program", "-s sym -w 0,0,6"])
def test_names_like_perf(compare, named, args):
    compare(named, args, symbols=True)


@pytest.mark.parametrize("args", ["", "-s addr", "-s addr -x ,", "-H -s comm,addr", "--no-group",
                                  "-F overhead,weight1,op,addr"])
def test_groups_like_perf(compare, encode, args):
    compare(encode(GROUP.format(leader="loads") + "sample event=loads ip=0x1000 weight=7\n"), args)


def test_latency_like_perf(compare, encode):
    compare(encode(PARALLEL), "-s addr")


@pytest.mark.parametrize("source", ["pebs", "spe", "spe switches"])
def test_servers_like_perf(compare, encode, source):
    capture = encode(f"server source={source} records=4k burst=32")
    breakdowns = ["-F overhead,op,cache,mem,snoop,dtlb,comm"] if source == "pebs" else []
    for args in ["", "-s mem,sym", *breakdowns]:
        compare(capture, f"{args} --itrace=M", symbols=True)


@pytest.mark.parametrize("args", OPTIONS + HIERARCHIES)
def test_captures_like_perf(compare, captures, args):
    traces = [] if "-H" in args or "op" in args else captures.glob("spe/*.data")
    for capture in sorted([*captures.glob("memory/*.data"), *traces]):
        compare(capture, f"{args} -g none --itrace=M")


@pytest.mark.parametrize("args", ["-s mem", "-s sym --percent-limit 1", "-H -s comm,mem"])
def test_call_graphs_like_perf(compare, captures, args):
    compare(captures / "memory/cfl-c2c-callchain-contended.data", args)


def test_sockets_of_a_topology_with_short_strings(linesight, captures):
    table = rows(linesight, captures / "memory/skx-ldlat64-weight-struct.data", "-F cpu,socket")
    assert table and all(int(row[:3]) // 28 % 2 == int(row[4:]) for row in table)
