"""Arm SPE: bare streams, the fields that perf drops, branches, and what was lost."""

import csv
import re
import struct

import pytest

from spe_script import assert_same, script

FACTS = "issue_lat,xlat_lat,el,atomic,misaligned,vector_len"
LOAD = bytes.fromhex("b0 0010000000000080 4900 4206 4309 01")  # from a peer core, on Neoverse


def rows(output):
    return [" ".join(line.split()) for line in output.splitlines()
            if line.strip() and not line.startswith("#")]


@pytest.mark.parametrize("model", ["neoverse-n1", "Neoverse-V2", "0x413fd0c1", "410fd0c0"])
def test_raw_stream_is_read_from_a_pipe_with_a_name_or_midr(linesight, model):
    result = linesight("script", "--raw", "spe", "--cpu-model", model, "-i", "-", "--itrace=M",
                       "-F", "data_src", input=LOAD * 3, text=False)
    assert result.stdout.count(b"LVL L2 hit|SNP N/A or Peer") == 3 and not result.stderr


@pytest.mark.parametrize("command", ["script", "report", "mem report", "c2c report"])
def test_raw_stream_without_a_model_says_so_once(linesight, tmp_path, command):
    (tmp_path / "raw").write_bytes(LOAD)
    result = linesight(*command.split(), "--raw", "spe", "-i", tmp_path / "raw")
    assert result.stdout and result.stderr.count("data sources are not decoded") == 1


@pytest.mark.parametrize("content, options, message", [
    (LOAD, "", "give --raw"),
    (LOAD, "--raw etm", "unknown --raw format 'etm'"),
    (LOAD, "--raw spe --cpu-model a72", "unknown --cpu-model 'a72'"),
    (LOAD, "--cpu-model neoverse-n1", "needs --raw"),
    (b"", "--raw spe", "is empty"),
    (b"PERFILE2" + LOAD, "--raw spe", "leave out --raw"),
])
def test_raw_mistakes_are_named(linesight, tmp_path, content, options, message):
    (tmp_path / "raw").write_bytes(content)
    result = linesight("script", "-i", tmp_path / "raw", *options.split(), check=False)
    assert result.returncode and message in result.stderr


def test_keeps_every_field_and_tells_zero_from_not_measured(linesight, encode):
    path = encode("""
        spe
        spe-record issue=0 xlat=0
        spe-record op=store,atomic issue=65535 el=2 events=retired,misaligned
        spe-record op=0x11a xlat=7 el=1
        spe-record op=0x13c layout=op,ts
        spe-record op=0x09c
        spe-record op=branch issue=3
    """)
    expected = ["0 0 EL0 plain No N/A", "65535 N/A EL2 atomic Yes N/A",
                "N/A 7 EL1 excl+acq-rel No N/A", "N/A N/A N/A plain N/A 256",
                "N/A N/A EL0 N/A N/A 1024", "3 N/A EL0 N/A N/A N/A"]
    assert script(linesight, path, FACTS, itrace="i1i") == expected
    report = linesight("report", "-i", path, "--itrace=i1i", "-s", FACTS).stdout
    assert sorted(rows(report)) == sorted(f"16.67% {row}" for row in expected)


def test_other_sources_did_not_measure_them(linesight, encode):
    assert script(linesight, encode("sample"), FACTS) == [" ".join(["N/A"] * 6)]


def test_branches_have_flags_and_stacks(linesight, encode):
    path = encode("""
        spe
        spe-record op=0x208 pc=0x10 target=0x20 prev=0x8 lat=5
        spe-record op=branch,conditional pc=0x30 target=0x34 events=not-taken,mispredicted
    """)
    assert script(linesight, path, "flags,brstack", itrace="bl") == [
        "call 0x10/0x20/P/-/-/5/CALL/- 0x0/0x8/-/-/-/0//-",
        "jcc/miss,not_taken/ 0x30/0x34/MN/-/-/0/COND/-"]


@pytest.fixture(scope="module")
def random_capture(encode):
    return encode("spe-random records=10k like_perf")


@pytest.mark.parametrize("itrace", ["b", "bl", "i1i", "i1il", "i3il1", "Mbl2"])
@pytest.mark.parametrize("fields", ["event,flags,addr,ip,brstack", "ip,dso,brstack"])
def test_branches_equal_perf(linesight, perf, random_capture, itrace, fields):
    assert_same(*(tool("script", "-i", random_capture, f"--itrace={itrace}", "-F", fields)
                  .stdout.splitlines() for tool in (linesight, perf)))


@pytest.mark.parametrize("branch_type", ["0", "0x20000", "0xa0000"])
def test_recorded_branch_stacks_equal_perf(linesight, perf, encode, branch_type):
    path = encode(f"event fields=default,branch_stack branch_type={branch_type}\n"
                  "sample branches=3\nsample branches=0")
    ours, theirs = (tool("script", "-i", path, "-F", "flags,ip,brstack,phys_addr").stdout
                    for tool in (linesight, perf))
    assert ours == theirs and ours.count("/0x") == 3


def test_a_branch_is_not_simd(linesight, encode):
    path = encode("spe\nspe-record op=0x208\nspe-record op=0x210\nspe-record op=load,simd")
    assert script(linesight, path, "simd", itrace="i1i") == ["", "", "[.] ASE"]


def test_simd_key_equals_perf(linesight, perf, encode):
    path = encode("spe\n" + "".join(f"spe-record op={operation} events={predicate << 17}\n"
                                    for operation in range(0x200) for predicate in range(4)))
    ours, theirs = (tool("report", "-i", path, "--stdio", "--itrace=i1i", "-n", "-s",
                         "simd").stdout for tool in (linesight, perf))
    assert "[p] SVE" in ours
    assert ours[ours.index("# Overhead"):].rstrip() in theirs


@pytest.mark.parametrize("command", ["script", "report", "mem report", "mem report -D",
                                     "c2c report"])
def test_every_command_reports_losses_once(linesight, encode, command):
    path = encode(f"""
        spe
        spe-record
        spe-flush aux_flags=9
        spe-record
        spe-flush aux_flags=12
        spe-record
        record type=2 hex={struct.pack("<2Q", 0, 5).hex()}
        record type=13 hex={struct.pack("<Q", 7).hex()}
        record type=13 misc=0x8000 hex={struct.pack("<Q", 100).hex()}
    """)
    warnings = linesight(*command.split(), "-i", path).stderr
    assert warnings.count("5 records, 7 samples") == 1
    assert warnings.count("of 3 writes, 1 truncated, 1 partial, 2 with collisions") == 1


def test_rare_peer_hits_show_with_no_contexts_or_physical_addresses(linesight, encode):
    path = encode("""
        spe midr=neoverse-n1
        comm pid=10 name=reader
        comm pid=10 tid=11 name=writer
        switch cpu=0 pid=10
        switch cpu=1 pid=10 tid=11
        mmap2 pid=10 start=0x10000 size=4M
        spe-record cpu=0 no_context va=0x20000 stride=64 source=l1 repeat=30000
        spe-record cpu=0 no_context va=0x10008 source=peer-core lat=90 repeat=3
        spe-record cpu=1 no_context op=store va=0x10000 repeat=2
    """)
    report = linesight("c2c", "report", "-i", path, "-c", "tid,iaddr").stdout
    assert re.search(r"Total Shared Cache Lines +: +1\n", report)
    assert re.search(r"Load HIT Local Peer +: +3\n", report)
    assert "10:reader" in report and "11:writer" in report


PUBLISHED = {
    "ip": r"PC (?:0x)?(\w+)", "el": r"PC \w+ el(\d)", "target": r"TGT (?:0x)?(\w+)",
    "addr": r"VA (?:0x)?(\w+)", "phys_addr": r"PA (?:0x)?(\w+)", "weight": r"LAT (\d+) TOT",
    "issue_lat": r"LAT (\d+) ISSUE", "xlat_lat": r"LAT (\d+) XLAT", "time": r"TS (\d+)",
    "tid": r"CONTEXT (\w+)", "access": r"\b(LD|ST)\b",
}


def published_records(stream):
    """The values of the whole records in the listing or table beside a stream."""
    if stream.with_suffix(".csv").exists():
        with stream.with_suffix(".csv").open() as table:
            return [{"ip": row["pc"], "el": row["el"], "target": row["br_tgt"], "time": row["ts"],
                     "weight": row["total_lat"], "issue_lat": row["issue_lat"]}
                    for row in csv.DictReader(table)]
    listing = stream.with_suffix(".txt").read_text()
    return [{name: found[1] for name, pattern in PUBLISHED.items()
             if (found := re.search(pattern, record))}
            for record in re.findall(r".*?TS \d+", listing, re.DOTALL)]


def assert_decodes_to(linesight, stream, records):
    def column(field, itrace="i1i"):
        return script(linesight, stream, field, "--raw", "spe", itrace=itrace)

    def published(name, absent, records=records):
        return [record.get(name, absent) for record in records]

    def addresses(texts):
        return [int(text, 16) % (1 << 56) for text in texts]

    for name, field in ("ip", "ip"), ("target", "addr"), ("phys_addr", "phys_addr"):
        assert addresses(column(field)) == addresses(published(name, "0"))
    accesses = [record for record in records if "access" in record]
    assert addresses(column("addr", "M")) == addresses(published("addr", "0", accesses))
    assert column("weight") == published("weight", "0")
    for name in "issue_lat", "xlat_lat", "el":
        assert [text.removeprefix("EL") for text in column(name)] == published(name, "N/A")
    assert [int(re.sub(r"\D", "", text)) for text in column("time")] == [
        int(text) for text in published("time", "0")]
    assert column("tid") == [str(int(text, 16)) for text in published("tid", "-1")]


@pytest.mark.parametrize("name", ["altra-peer-load", "fvp-model", "quipper-load-branch",
                                  "wperf-branch-ts0", "wperf-branch-ts1"])
def test_real_streams_give_the_published_values(linesight, captures, name):
    stream = captures / "spe" / f"{name}.spe"
    records = published_records(stream)
    assert records
    assert_decodes_to(linesight, stream, records)


@pytest.mark.parametrize("name", ["arm-telemetry-load", "n1-impdef-event"])
def test_real_unterminated_records_give_the_published_values(linesight, captures, tmp_path, name):
    stream = captures / "spe" / f"{name}.spe"
    assert "1 cut off" in linesight("script", "--raw", "spe", "-i", stream).stderr
    ended = tmp_path / "ended.spe"
    ended.write_bytes(stream.read_bytes() + b"\x01")
    ended.with_suffix(".txt").write_text(stream.with_suffix(".txt").read_text() + "TS 0")
    assert_decodes_to(linesight, ended, published_records(ended))


def test_real_stream_with_nothing_published_equals_perf(linesight, perf, captures):
    stream = captures / "spe" / "hiperf-4rec.spe"
    fields = "event,flags,addr,weight,ip,brstack"
    ours = script(linesight, stream, fields, "--raw", "spe", itrace="fmtbMi1il")
    assert ours and ours == script(perf, stream.with_suffix(".data"), fields, itrace="fmtbMi1il")


def test_branch_stacks_do_not_change_a_report(linesight, encode):
    path = encode("spe midr=neoverse-n1\nspe-record op=branch pc=0x1000 target=0x2000 repeat=2")
    plain, stacked = (linesight("report", "-i", path, f"--itrace={itrace}").stdout
                      for itrace in ("b", "bl"))
    assert plain == stacked and "100.00%" in plain
