"""`c2c report` on scenarios whose right answers are known."""

import pytest
from c2c_text import Report

HITM = "src=load,l3,hit,hitm"
STORE = "src=store,l1,hit"
APP = """
comm pid=100 name=app
fork pid=100 tid=101
mmap2 start=0x400000 size=64K file=/no/app
mmap2 start=0x10000 size=1M
default ip=0x401000
"""


@pytest.fixture
def report(linesight, encode):
    return lambda scenario, *flags: Report(
        linesight("c2c", "report", "-i", encode(scenario), *flags).stdout)


def contention(result):
    return [(line["address"], line["contended"]) for line in result.lines]


def test_false_sharing_is_counted_by_line_and_by_offset(report):
    result = report("machine cpus=4 nodes=2" + APP + f"""
        sample cpu=0 addr=0x10000 phys=0x5000 {STORE} repeat=5
        sample cpu=1 tid=101 ip=0x401040 addr=0x10008 phys=0x5008 {HITM} weight=200 repeat=2
        sample cpu=3 tid=101 ip=0x401040 addr=0x10008 phys=0x5008 {HITM} weight=101
        sample cpu=3 tid=101 ip=0x401040 addr=0x10008 phys=0x5008 weight=7
        sample addr=0x10010 phys=0x5010
        sample addr=0x20000 {STORE} repeat=9
    """, "-NN")
    assert result.totals["Total records"] == 19
    assert result.shared["Load HITs on shared lines"] == 5
    assert result.shared["Total Merged records"] == 8
    line, = result.lines
    assert " ".join(line.cells.values()) == (
        "0 0x10000 0 1 100.00% 3 3 0 10 5 5 5 0 0 0 2 0 0 3 0 0 0 0")
    assert [" ".join(row[:14]) for row in line.rows] == [
        "0.00% 0.00% 100.00% 0.00% 0.00% 0x0 0 1 0x401000 0 0 0 5 1",
        "0.00% 100.00% 0.00% 0.00% 0.00% 0x8 0 1 0x401040 0 167 7 4 2",
    ]
    assert line.rows[1][-2:] == ["0{1}", "1{3}"]


def test_peer_loads_count_beside_their_level_and_are_the_default_on_arm(report):
    result = report("spe midr=neoverse-n1" + APP.replace("ip=", "pc=") + """
        spe-record va=0x10000 source=peer-core lat=90 repeat=3
        spe-record va=0x10000 source=peer-cluster lat=90 repeat=2
        spe-record va=0x10000 source=remote lat=400
    """)
    line, = result.lines
    keys = "contended local remote l2 llc rmt_hit".split()
    assert [line[key] for key in keys] == [6, 5, 1, 3, 2, 1]
    assert result.shared["Load hits on peer cache or nodes"] == 6


def test_an_access_in_several_groups_counts_once(report):
    result = report("spe midr=neoverse-n1" + APP.replace("ip=", "pc=") + """
        spe-record va=0x10000 source=peer-core events=l1d-access,l1d-miss,tlb-access repeat=4
    """, "--itrace=fmtaM")
    assert result.totals["Total records"] == 4
    assert contention(result) == [(0x10000, 4)]


OTHER = "comm pid=200 name=other\n"


@pytest.mark.parametrize("between, second, expected", [
    pytest.param("", "ip=0xffffffff81000100", [2], id="user and kernel code"),
    pytest.param("", "tid=101", [2], id="threads"),
    pytest.param("mmap2 start=0x10000 size=2M", "", [2], id="the heap grows"),
    pytest.param("mmap2 start=0x10000 prot=r", "", [2], id="protection changes"),
    pytest.param("mmap2 start=0x10000 file=/no/data prot=rw", "", [1, 1], id="another file"),
    pytest.param("exec name=next\nmmap2 start=0x10000", "", [1, 1], id="exec"),
    pytest.param("exit\nfork pid=100 ppid=1\nmmap2 start=0x10000", "", [1, 1], id="a reused PID"),
    pytest.param("fork pid=200 ppid=100", "pid=200", [1, 1], id="fork"),
    pytest.param(OTHER + "mmap2 pid=200 start=0x10000", "pid=200", [1, 1], id="processes"),
])
def test_identity_of_private_memory(report, between, second, expected):
    result = report(APP + f"sample addr=0x10000 {HITM}\n{between}\n"
                    f"sample addr=0x10008 {HITM} {second}")
    assert contention(result) == [(0x10000, count) for count in expected]


@pytest.mark.parametrize("sharing, expected", [
    ("shared", [(0x801000, 2)]),
    ("", [(0x801000, 1), (0x900000, 1)]),
])
def test_a_file_is_one_memory_only_if_it_is_mapped_shared(report, sharing, expected):
    result = report(APP + OTHER + f"""
        mmap2 pid=100 start=0x800000 size=8K file=/no/data prot=rw {sharing}
        mmap2 pid=200 start=0x900000 offset=4K file=/no/data prot=rw {sharing}
        sample pid=100 addr=0x801000 {HITM}
        sample pid=200 addr=0x900008 {HITM}
    """)
    assert contention(result) == expected


def test_kernel_addresses_are_global(report):
    result = report(APP + OTHER + f"""
        default ip=0xffffffff81000100 addr=0xffff888000001000
        sample pid=100 {HITM}
        sample pid=200 {HITM}
    """)
    assert contention(result) == [(0xffff888000001000, 2)]


@pytest.mark.parametrize("machine, flags, lines", [
    ("", [], 4),
    ("", ["--double-cl"], 2),
    ("line_size=128", [], 2),
    ("line_size=128 omit=cln_size", [], 2),
    ("line_size=128 omit=cln_size,cache", [], 4),
    ("line_size=128", ["--line-size=256"], 1),
])
def test_the_line_size_is_the_captures(report, machine, flags, lines):
    scenario = f"machine {machine}{APP}sample addr=0x10000 {HITM} repeat=4 stride=64"
    assert len(report(scenario, *flags).lines) == lines


def test_distinct_physical_lines_are_counted(report):
    samples = "".join(f"sample addr=0x10000 phys={phys} {HITM}\n"
                      for phys in [0x5000, 0x5008, 0x1000005000, 0x5000, 0, 0x6000])
    line, = report("machine nodes=2" + APP + samples).lines
    assert (line["node"], line["physical"]) == ("0-1", 3)
    assert line.rows[0][6:8] == ["0-1", "3"]


def test_nodes_go_by_their_ids_and_may_have_no_cpus(report):
    line, = report("""
        node id=0 cpus=0-1
        node id=4
        node id=8 cpus=2-3 memory=512G-513G
    """ + APP + f"sample cpu=2 addr=0x10000 phys=512G {HITM}").lines
    assert (line["node"], line.rows[0][-1]) == (8, "8")


def test_a_capture_with_no_topology_has_one_node(report):
    scenario = "machine omit=numa_topology,mem_topology,nr_cpus,cpu_topology" + APP
    line, = report(scenario + f"sample cpu=2 addr=0x10000 {HITM}", "-NN").lines
    assert (line["node"], line.rows[0][-1]) == ("N/A", "0{2}")


def test_a_pipe_is_read(linesight, encode):
    path = encode(APP + f"sample addr=0x10000 {HITM}")
    piped = linesight("c2c", "report", "-i", "-", input=path.read_bytes(), text=False)
    assert contention(Report(piped.stdout.decode())) == [(0x10000, 1)]


@pytest.mark.parametrize("source, local, remote, misses", [
    ("ram,hit", 1, 0, 1),
    ("remote-ram,hit", 0, 1, 1),
    ("ram,hit,remote", 0, 1, 1),
    ("any-cache,hit,remote,hitm", 0, 0, 1),
    ("remote-cache,hit,remote,snoop-hit", 0, 0, 1),
    ("l3,hit,remote", 0, 0, 0),
])
def test_remote_dram_is_only_ram(report, source, local, remote, misses):
    totals = report(APP + f"sample addr=0x10000 src=load,{source}").totals
    assert (totals["Load Local DRAM"], totals["Load Remote DRAM"]) == (local, remote)
    assert totals["Load LLC Misses"] == misses
    assert totals["Load MESI State Exclusive"] + totals["Load MESI State Shared"] == local + remote


def test_numbered_levels_appear_only_when_they_occur(report):
    scenario = APP + f"sample addr=0x10000 {HITM}\n"
    plain = report(scenario)
    more = report(scenario + "".join(
        f"sample addr=0x10000 src=load,{level} repeat={count}\n"
        for count, level in enumerate(["l0,hit", "l2-mhb,hit", "msc,hit", "cxl", "pmem,hit"], 1)))
    assert list(more.totals)[:len(plain.totals)] == list(plain.totals)
    assert list(more.totals.values())[len(plain.totals):] == [1, 2, 3, 4, 5]
    assert (plain.lines[0].extra, more.lines[0].extra) == ([], list("12345"))
    assert more.lines[0]["loads"] == 16


def test_other_operations_count_only_in_the_totals(report):
    result = report(APP + f"sample addr=0x10000 {HITM}\n"
                    "sample addr=0x10000 cpu=1 src=exec repeat=2 stride=64", "--show-all")
    assert result.totals["Total records"] == 3
    assert result.totals["Unable to parse data source"] == 2
    line, = result.lines
    assert line.rows[0][13] == "1"


def test_lines_under_a_thousandth_are_hidden_and_ties_go_by_address(report):
    scenario = APP + f"""
        sample addr=0x10100 {HITM} repeat=1995
        sample addr=0x100c0 {HITM} repeat=2
        sample addr=0x10080 {HITM} repeat=2
        sample addr=0x10040 {HITM}
        sample addr=0x10000
    """
    shown = [(0x10100, 1995), (0x10080, 2), (0x100c0, 2)]
    assert contention(report(scenario)) == shown
    assert contention(report(scenario, "--show-all")) == shown + [(0x10040, 1), (0x10000, 0)]
    assert report(scenario, "--stats").shared["Total Shared Cache Lines"] == 4


@pytest.mark.parametrize("weights, mean", [([1, 2], "2"), ([2, 3], "2"), ([1, 1, 2], "1")])
def test_a_mean_rounds_halves_to_even(report, weights, mean):
    samples = "".join(f"sample addr=0x10000 {HITM} weight={weight}\n" for weight in weights)
    assert report(APP + samples).lines[0].rows[0][10] == mean


def test_filters_apply_to_every_count(report):
    result = report(APP + f"sample addr=0x10000 {HITM}\nsample tid=101 addr=0x10040 {HITM}",
                    "--tid=101")
    assert (result.totals["Total records"], contention(result)) == (1, [(0x10040, 1)])


@pytest.mark.parametrize("samples, flags, words", [
    ("", [], "cannot tell whether there is contention: it has no memory samples; record with"),
    ("sample addr=0x10000", ["--pid=7"], "no sample passes the filters"),
    ("sample addr=0x10000 src=exec", [], "no sample is a load or a store"),
    (f"sample addr=0x10000 {STORE}", [], "stores but no loads"),
    (f"sample addr=0 {HITM}", [], "no data addresses"),
    ("sample addr=0x10000 src=load,l1,hit", [], "no load says whether another core"),
    ("sample addr=0x10000 src=load,l1,hit,snoop-none", [], "no contention: no HITM or peer hit"),
    (f"sample addr=0x10000 {HITM}", ["-d", "peer"], "-d tot shows 1 HITM"),
    (f"sample addr=0x10000 {HITM} repeat=1001 stride=64", [], "spread over 1001 lines"),
])
def test_an_empty_report_says_why(linesight, encode, samples, flags, words):
    result = linesight("c2c", "report", "-i", encode(APP + samples), *flags)
    assert not Report(result.stdout).lines
    assert "nan" not in result.stdout
    assert words in result.stderr


@pytest.mark.parametrize("flags, words", [
    (["-d", "all"], "'all'"),
    (["-c", "pid,sym"], "'sym'"),
    (["--line-size=48"], "power of two"),
    (["--stitch-lbr"], "--stitch-lbr"),
])
def test_a_wrong_option_gets_one_line(linesight, flags, words):
    result = linesight("c2c", "report", *flags, check=False)
    assert result.returncode and not result.stdout
    assert words in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize("source", ["spe", "pebs depth=4"])
@pytest.mark.parametrize("flags", [["-N"], ["--show-all", "-c", "dso,pid"]])
def test_any_thread_count_gives_the_same_bytes(linesight, encode, source, flags):
    path = encode(f"server records=40k burst=64 source={source}")
    outputs = {linesight("c2c", "report", "-i", path, *flags, "-j", threads).stdout
               for threads in (1, 2, 8)}
    assert len(outputs) == 1 and Report(outputs.pop()).lines


def test_the_real_contended_capture(linesight, captures):
    path = captures / "memory/cfl-c2c-callchain-contended.data"
    result = Report(linesight("c2c", "report", "-i", path).stdout)
    assert (result.totals["Total records"], result.totals["Load Local HITM"]) == (5075, 124)
    assert contention(result)[0] == (0x61c72f4ad380, 62)
