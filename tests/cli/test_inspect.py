"""info, --stats, --header and -D."""

import csv
import re

import pytest
from containers import AUXTRACE, Capture, kind_of, words
from naming import PROGRAM

SCENARIO = """
machine cpus=4 nodes=2
comm pid=100 name=app
mmap2 start=0x400000 size=64K file=/nowhere/small
mmap2 start=0x500000 size=64K file=/nowhere/big
sample ip=0x401000 addr=0x10000 src=store,l1,hit time=3000000000 repeat=2
sample ip=0x501000 addr=0x10008 src=load,l3,hit,hitm weight=200 time=2000000000 repeat=3
"""


def topics(linesight, path, *options):
    lines = linesight("info", "-i", path, *options).stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 100
    return {line[:16].strip(): line[16:] for line in lines}


def readable_by_perf(perf, captures, *options):
    results = [(path, perf("report", "-f", *options, "-i", path, check=False))
               for path in sorted(captures.glob("*/*.data"))]
    readable = [(path, result.stdout) for path, result in results
                if not result.returncode and "failed" not in result.stderr]
    assert len(readable) > 40
    return readable


def test_info(linesight, encode):
    info = topics(linesight, encode(SCENARIO))
    assert info["Samples"] == "5 (loads 3, stores 2, other 0)"
    assert info["Missing"] == "big (3), small (2)"
    assert info["Lost"] == "nothing"
    assert info["HITM or peer"] == "yes, in 3 of the samples: linesight c2c report"
    assert info["Latency"].startswith("yes, in 3 ")
    assert info["Call chains"].startswith("no: ")


def test_info_says_what_stores_cannot_tell(linesight, encode):
    info = topics(linesight, encode("sample ip=0x1000 addr=0x10000 src=store,l1,hit"))
    assert info["HITM or peer"].startswith("no: it has stores but no loads")
    assert info["NUMA"].startswith("no: the machine has one node")


def test_info_judges_binaries(linesight, encode, compile_c):
    good, plain, built, other = (compile_c(f"{PROGRAM}int {name};", name=name)
                                 for name in ("good", "plain", "built", "other"))
    info = topics(linesight, encode(f"""
        binary file={good} base=0x10000000
        sample ip=work
        binary file={plain} base=0x20000000 no_build_id
        sample ip=0x20001000 repeat=2
        binary file={built} base=0x30000000 as={other}
        sample ip=0x30001000 repeat=3"""))
    assert [info.get(label) for label in ("Found", "Unverified", "Refused", "Missing")] == [
        "good (1)", "plain (2)", "other (3)", None]


def test_info_counts_losses(linesight, encode):
    path = encode(f"record type=2 hex={words(0, 7).hex()}\nrecord type=13 hex={words(5).hex()}")
    assert topics(linesight, path)["Lost"] == "7 records, 5 samples"
    path = encode("spe midr=neoverse-n1\nspe-record pc=0x1000\nspe-flush aux_flags=13")
    assert topics(linesight, path)["Lost"] == (
        "1 truncated writes, 1 partial writes, 1 writes with collisions")
    path = encode("spe midr=neoverse-n1\nspe-bytes hex=ff01\nspe-record pc=1\nspe-bytes hex=b000")
    assert topics(linesight, path)["Lost"] == "1 malformed records, 1 cut-off records"
    assert "1 malformed" in linesight("script", "--itrace=e", "-i", path).stderr


def test_a_bare_spe_stream(linesight, encode, tmp_path):
    path = encode("spe midr=neoverse-n1\nspe-record pc=0x401000 va=0x10008 repeat=3")
    trace, = (one for one in Capture(path).records if kind_of(one) == AUXTRACE)
    (tmp_path / "bare").write_bytes(trace[48:])
    assert topics(linesight, tmp_path / "bare", "--raw", "spe")["Samples"].startswith("3 ")
    stats, dump = (linesight("report", "--raw", "spe", "-i", tmp_path / "bare", flag).stdout
                   for flag in ("--stats", "-D"))
    assert stats.split()[-5:] == ["arm_spe", "stats:", "SAMPLE", "events:", "3"]
    assert dump.count("VA 0x10008") == 3 and dump.endswith(stats)


def test_stats_leave_a_trace_undecoded(linesight, encode):
    result = linesight("report", "--stats", "-i", encode("spe no_time_conv\nspe-record pc=1"))
    assert "AUXTRACE events" in result.stdout and "SAMPLE" not in result.stdout
    assert not result.stderr


def test_spe(linesight, encode):
    path = encode("spe midr=neoverse-n1\nspe-record pc=0x401000 va=0x10008 lat=90 repeat=3")
    info = topics(linesight, path)
    assert (info["Source"], info["Samples"]) == ("Arm SPE", "3 (loads 3, stores 0, other 0)")
    assert linesight("report", "-D", "-i", path).stdout.count("VA 0x10008") == 3


@pytest.mark.parametrize("command", ["report", "script", "mem report"])
def test_header_comes_first(linesight, encode, command):
    arguments = [*command.split(), "-i", encode(SCENARIO)]
    header = linesight(*arguments, "--header-only").stdout
    assert "# nrcpus avail : 4\n" in header
    whole = linesight(*arguments, "--header").stdout
    assert whole.startswith(header) and whole != header and "To display" not in whole


def test_quiet_drops_the_header_unless_it_is_all(linesight, encode):
    quiet = "report", "-q", "-i", encode(SCENARIO)
    assert linesight(*quiet, "--header").stdout == linesight(*quiet).stdout
    assert "# nrcpus avail : 4\n" in linesight(*quiet, "--header-only").stdout


@pytest.mark.parametrize("damage", [lambda body: b"", lambda body: body[:len(body) // 2],
                                    lambda body: b"\xff" * len(body)], ids=["empty", "cut", "ones"])
def test_a_damaged_section_spares_the_rest_of_the_header(linesight, encode, tmp_path, damage):
    path, hostname, release = encode("machine hostname=here release=9.9\nsample"), 3, 4
    for number in Capture(path).features:
        capture = Capture(path)
        capture.features[number] = damage(capture.features[number])
        (tmp_path / "data").write_bytes(capture.file())
        header = linesight("report", "--header", "-I", "-i", tmp_path / "data").stdout
        assert ("# hostname : here\n" in header) == (number != hostname)
        assert ("# os release : 9.9\n" in header) == (number != release)
        assert "100.00%" in header and len(header) < 10000


def test_header_names_what_the_capture_says(linesight, encode):
    path = encode("event pmu=own type=77 fields=default,transaction\nsample ip=1")
    header = linesight("report", "--header-only", "-i", path).stdout
    assert "type = 77 (own)" in header and "|TRANSACTION|" in header


def test_dump_keeps_file_order(linesight, encode):
    dump = linesight("script", "-D", "-i", encode(SCENARIO)).stdout
    assert re.findall(r"SAMPLE\(.*addr: (\w+)", dump) == ["0x10000"] * 2 + ["0x10008"] * 3
    assert dump.count("... weight: 200\n") == 3


def test_real_captures_give_their_counts(linesight, captures):
    with open(captures / "SOURCES.tsv") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["samples"]]
    assert rows
    for row in rows:
        stats = linesight("report", "--stats", "-i", captures / row["file"]).stdout
        count = re.search(r" SAMPLE events: +(\d+)", stats)
        assert (count[1] if count else "0") == row["samples"], row["file"]
        assert "Samples" in topics(linesight, captures / row["file"])


def differing(linesight, perf, captures, options, portable=str):
    return {path.name for path, expected in readable_by_perf(perf, captures, *options)
            if portable(linesight("report", *options, "-i", path).stdout) != portable(expected)}


def test_stats_like_perf(linesight, perf, captures):
    named_by_a_feature = {"ctx_switch_namespaces-4.14", "intel_pt-4.14", "no_attr_ids-4.14"}
    with_event_types = {"target-3.4", "target.throttled-3.4"}
    assert differing(linesight, perf, captures, ["--stats"]) == {
        f"quipper-piped.{name}.data" for name in named_by_a_feature | with_event_types}


@pytest.mark.parametrize("options, known", [
    (["--header-only"], set()),
    (["--header-only", "-I"], {"skx-ldlat64-weight-struct.data"}),  # perf drops its core ids
])
def test_header_like_perf(linesight, perf, captures, options, known):
    def portable(text):
        """Without perf's advice, and the names that it takes from the machine it runs on."""
        text = re.sub(r"(type = (?:4|[6-9]|\d\d+)) \(\w+\)", r"\1", text)
        text = re.sub(r"\(\w+/(PERF_\w+)/\)", r"(\1)", text)
        return re.sub(r" \(\w+:\w+\)|# AMD systems .*\n", "", text)

    assert differing(linesight, perf, captures, options, portable) == known


@pytest.mark.parametrize("name", ["memory/cfl-c2c-callchain-fixed", "memory/cfl-mem-perf5.4",
                                  "container/quipper-ctx_switch_namespaces-4.14"])
def test_dump_like_perf(linesight, perf, captures, name):
    def lines(tool):
        dump = tool("report", "-f", "-D", "-i", captures / f"{name}.data").stdout
        kinds = "SAMPLE|MMAP|COMM|FORK|EXIT|SWITCH|NAMESPACES|KSYMBOL|BPF_EVENT"
        pattern = rf"^(?:.*RECORD_(?:{kinds})|\.  \w{{4}}:|\.\.\. (?:FP|weight)|\.{{5}}| \.\.? ).*"
        return sorted(re.findall(pattern, dump, re.MULTILINE))

    assert lines(linesight) == lines(perf)


def dumped(tool, path, pattern):
    return re.findall(pattern, tool("report", "-f", "-D", "-i", path).stdout, re.MULTILINE)


def test_dump_of_spe_like_perf(linesight, perf, captures):
    paths = sorted(captures.glob("spe/*.data"))
    assert paths
    for path in paths:
        ours, theirs = (dumped(tool, path, r"^\.  \w{8}: .*\S") for tool in (linesight, perf))
        assert ours == theirs != [], path.name


def test_dump_of_branch_stacks_like_perf(linesight, perf, encode):
    path = encode("event fields=default,branch_stack branch_type=8\nsample branches=3 repeat=2")
    pattern = r"^\.\.\. branch stack.*|^\.{5} +\d+: \w+ -> \w+"
    ours = dumped(linesight, path, pattern)
    assert ours == dumped(perf, path, pattern) and len(ours) == 8
