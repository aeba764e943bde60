"""`linesight export` to Parquet, CSV and JSONL, as DuckDB reads them."""

import csv
import json
import os
import re
import resource
import signal
from collections import Counter

import pytest

from conftest import ROOT

FORMATS = ["parquet", "csv", "jsonl"]
DOCUMENTED = re.findall(r"^\| `(\w+)` \| (text|boolean|integer|unsigned|address) \|",
                        (ROOT / "docs/export.md").read_text(), re.M)
COLUMNS = [name for name, _ in DOCUMENTED]
SQL_TYPES = {"text": "VARCHAR", "boolean": "BOOLEAN", "integer": "INTEGER", "unsigned": "UBIGINT",
             "address": "UBIGINT"}
APP = "\ncomm pid=100 name=app\nmmap2 start=0x400000 size=64K file=/bin/app\n"


def query(duckdb, sql):
    return list(csv.reader(duckdb("-csv", "-noheader", "-c", sql).stdout.splitlines()))


def reported_data(linesight, capture, *options):
    report = linesight("mem", "report", "-i", capture, *options, "--itrace=M",
                       "-F", "sample,data", "-s", "data").stdout
    return {name: int(count) for count, name in re.findall(r"^ +(\d+) +(.*?) *$", report, re.M)}


def reader(path):
    types = ", ".join(f"'{name}': '{SQL_TYPES[kind]}'" for name, kind in DOCUMENTED)
    return {".parquet": f"read_parquet('{path}')",
            ".csv": f"read_csv('{path}', header=true, auto_detect=false, escape='\"', "
                    f"columns={{{types}}})",
            ".jsonl": f"read_json('{path}', format='newline_delimited', columns={{{types}}})",
            }[path.suffix]


@pytest.fixture
def rows(export):
    """The rows without their nulls."""

    def rows(capture, *options):
        found = [json.loads(line) for line in export(capture, "jsonl", *options).open()]
        assert all(list(row) == COLUMNS for row in found)
        return [{name: cell for name, cell in row.items() if cell is not None} for row in found]

    return rows


@pytest.fixture
def check(linesight, duckdb, export):
    """The three formats hold the same cells, and `script`'s samples and weights."""

    def check(capture, *options, weight="latency", field="weight"):
        printed = linesight("script", "-i", capture, "--itrace=M", "-G", "-F", field, *options)
        weights = [int(line) for line in printed.stdout.splitlines()]
        tables = "".join(
            f"CREATE TABLE t_{form} AS FROM {reader(export(capture, form, *options))};"
            f"SELECT count(*), coalesce(sum({weight}), 0) FROM t_{form};" for form in FORMATS)
        differences = "".join(f"SELECT count(*) FROM (FROM t_parquet EXCEPT ALL FROM t_{form});"
                              for form in FORMATS[1:])
        totals = [str(len(weights)), str(sum(weights))]
        assert query(duckdb, tables + differences) == [totals] * 3 + [["0"]] * 2, capture
        return len(weights)

    return check


@pytest.fixture(scope="module")
def recording(stored_demo):
    """A timer recording, and the options that find its program."""
    capture = stored_demo / "before/perf.data"
    return capture, "--symfs", capture.parent, "--binaries", capture.parent


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c("struct shard { long hits, misses; } shards[8];\n"
                     "int main(int count, char **words) { return shards[count].hits; }")


@pytest.mark.parametrize("source", ["spe", "pebs"])
def test_servers_equal_script(check, encode, program, source):
    capture = encode(f'server source={source} records=6k cpus=8 burst=100 binary="{program}"')
    assert 0 < check(capture, "--cpu", "1,2", "--time", "20%-90%") < check(capture)


def test_every_spe_field_agrees(check, encode):
    assert check(encode("spe-random records=4k")) > 500


def test_real_captures_equal_script(check, captures):
    paths = [*captures.glob("memory/*.data"), *captures.glob("spe/[af]*.data")]
    assert sum(check(path) for path in paths) > 10000


@pytest.mark.parametrize("count", [1, 2, 8, 33, 129, 130])
def test_extreme_values_in_blocks_of_any_length(check, encode, count):
    values = [1, 2**64 - 1, 2**63, 0, 2**63 - 1, 0xffffffff81000000, 5]
    assert count == check(encode("".join(
        f"sample ip={values[i % 5]} addr={values[i % 7]} weight={values[i % 6]}\n"
        for i in range(count))))


def test_timer_samples_have_time_and_no_latency(linesight, check, rows, recording):
    found = rows(*recording)
    assert check(*recording, weight="timer_ns", field="period") == len(found)
    assert not any(row.keys() & {"latency", "level", "snoop", "tlb", "hitm"} for row in found)
    named = Counter(row["data"] for row in found if "type" in row)
    assert named and named.items() <= reported_data(linesight, *recording).items()


def test_data_is_named_as_in_reports(linesight, rows, encode, program):
    capture = encode(f'server source=spe records=5k cpus=4 binary="{program}"')
    assert Counter(row["data"] for row in rows(capture)) == reported_data(linesight, capture)


def test_a_load_and_a_store(rows, encode, program):
    load, store, heap = rows(encode(f"""
        machine hostname=db1
        event name=loads config=0x1cd period=7
        comm pid=100 name=app
        binary file="{program}"
        mmap2 start=0x10000 size=4K
        sample time=5000000000 cpu=2 ip=main addr=shards+56 phys=0x9038 weight=200 \
            src=load,l3,hit,hitm,locked,tlb-l2,tlb-hit,block-data
        sample ip=main addr=shards phys=0 weight=0 src=store,l1,miss
        sample ip=0x77 addr=0x10008"""))
    build_id = load.pop("build_id")
    assert bytes.fromhex(build_id) in program.read_bytes()
    assert load.keys() >= {"ip", "addr", "data_src"}
    assert {name: load[name] for name in load.keys() - {"ip", "addr", "data_src"}} == {
        "time": 5000000000, "host": "db1", "event": "loads", "cpu": 2, "pid": 100, "tid": 100,
        "comm": "app", "function": "main", "dso": "program", "phys_addr": "0x9038",
        "data": "shards[].misses", "variable": "shards", "type": "struct shard[8]",
        "data_offset": 56, "storage": "global", "data_dso": "program", "data_build_id": build_id,
        "op": "load", "level": "L3 hit", "snoop": "HitM", "tlb": "L2 hit", "locked": True,
        "blocked": "Data", "hitm": True, "peer": False, "latency": 200, "period": 7}
    assert (store["op"], store["level"], store["data_offset"]) == ("store", "L1 miss", 0)
    assert not store.keys() & {"latency", "phys_addr", "snoop", "tlb", "hitm", "peer", "locked"}
    assert (heap["data"], heap["storage"]) == ("[anon]", "heap")
    assert not heap.keys() & {"function", "dso", "build_id", "data_offset", "data_dso"}


def test_fields_that_were_not_recorded_are_null(rows, encode):
    capture = encode("machine omit=hostname\nevent name=cycles fields=ip\nsample ip=0x401000")
    assert rows(capture) == [{"event": "cycles", "ip": "0x401000", "period": 1}]
    assert rows(capture, "--host", "web7")[0]["host"] == "web7"


def test_an_abort_cost_is_no_latency(rows, encode):
    found = rows(encode("event name=a config=0x1cd\nevent name=b config=0x4d2" + APP +
                        "sample event=a weight=100\nsample event=b weight=9000"))
    assert [(row.get("latency"), row.get("abort_cost")) for row in found] == [(100, None),
                                                                              (None, 9000)]


def test_spe_fields_and_groups(rows, encode):
    capture = encode("spe midr=neoverse-n1" + APP + """
        spe-record pc=0x401000 va=0x10008 op=load,atomic source=peer-core lat=90 issue=4 xlat=0 \
            events=retired,l1d-access,l1d-miss,tlb-access,misaligned
        spe-record pc=0x401004 op=branch target=0x402000 lat=3""")
    load, = rows(capture)
    assert load.items() >= {"latency": 90, "issue_latency": 4, "translation_latency": 0,
                            "exception_level": 0, "atomicity": "atomic", "misaligned": True,
                            "peer": True, "hitm": False}.items()
    same, branch = rows(capture, "--itrace=Mftb")
    assert same == load and branch["branch_target"] == "0x402000"
    assert not branch.keys() & {"op", "addr", "data", "locked"}


def test_lines_are_in_time_order(rows, encode):
    times = [row["time"] for row in rows(encode("server source=pebs records=3k cpus=4 burst=300"))]
    assert len(times) == 3000 and times == sorted(times)


def test_lines_stay_right_after_more_code_than_a_thread_keeps(export, encode):
    ips = [*range(1, 140_000), *range(1, 1000)]
    capture = encode("".join(f"sample ip={ip} addr=8\n" for ip in ips))
    with export(capture, "csv", "-j1").open() as file:
        column = COLUMNS.index("ip")
        assert [row[column] for row in csv.reader(file)] == ["ip", *map(hex, ips)]


def test_row_groups_are_the_same_on_any_thread_count(duckdb, export, encode):
    capture = encode("spe\n" + "".join(
        f"spe-record cpu={i % 4} pc={0x400000 + i % 37 * 4} va={i * 64} lat={i} repeat=3\n"
        "spe-flush\n" for i in range(900)))
    path = export(capture, "parquet", "-j", 1)
    assert query(duckdb, f"SELECT count(DISTINCT row_group_id) FROM parquet_metadata('{path}');"
                 f"SELECT count(*), sum(latency), sum(ip - {0x400000}) FROM '{path}'") == [
        ["4"], ["2700", str(3 * sum(range(900))), str(12 * sum(i % 37 for i in range(900)))]]
    for form in FORMATS:
        assert len({export(capture, form, "-j", count).read_bytes() for count in (1, 3)}) == 1


def test_no_rows_still_have_the_documented_columns(duckdb, check, export, encode):
    capture = encode(APP + "sample")
    assert check(capture, "--pid", 7) == 0
    path = export(capture, "parquet", "--pid", 7)
    assert query(duckdb, f"SELECT column_name, column_type FROM (DESCRIBE FROM '{path}')") == [
        [name, SQL_TYPES[kind]] for name, kind in DOCUMENTED]
    assert export(capture, "csv", "--pid", 7).read_text() == ",".join(COLUMNS) + "\n"


@pytest.mark.parametrize("name, text, in_csv", [
    (b"</script>", "</script>", "</script>"),
    (b'a"b,c\nd', 'a"b,c\nd', 'a"b,c?d'),
    (b"=1+\x1b[2J", "=1+\x1b[2J", "'=1+?[2J"),
    (b"\xc3\xa9\xff\xed\xa0\x80", "é" + "\ufffd" * 4, "é" + "\ufffd" * 4),
])
def test_hostile_names_stay_text(duckdb, export, encode, name, text, in_csv):
    capture = encode("comm pid=100 name=PLACEHOLDER\nmmap2 start=0x400000 file=/PLACEHOLDER\n"
                     "sample ip=0x400000")
    capture.write_bytes(capture.read_bytes().replace(b"PLACEHOLDER", name.ljust(11, b"\0")))
    for form in FORMATS:
        path = export(capture, form)
        expected = in_csv if form == "csv" else text
        assert query(duckdb, f"SELECT hex(comm), hex(dso) FROM {reader(path)}") == [
            [part.encode().hex().upper() for part in (expected, expected.split("/")[-1])]]
        assert form == "parquet" or not re.search("[\0-\t\v-\x1f]", path.read_text("utf-8"))


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


@pytest.mark.parametrize("form", FORMATS)
def test_a_full_disk_is_an_error_and_leaves_no_file(linesight, encode, tmp_path, form):
    command = ["export", "-i", encode(APP + "sample repeat=2000"), "--format", form]
    for result in (
        linesight(*command, "-o", "/dev/full", check=False),
        linesight(*command, "-o", tmp_path / "out", check=False, preexec_fn=limit_file_size),
    ):
        assert result.returncode == 1 and "cannot write to" in result.stderr
    assert not os.listdir(tmp_path)


def test_format_overrides_the_extension(linesight, export, encode):
    capture = encode(APP + "sample")
    piped = linesight("export", "-i", capture, "--format", "parquet", "-o", "-", text=False).stdout
    assert export(capture, "csv", "--format", "parquet").read_bytes() == piped
    assert piped[:4] == piped[-4:] == b"PAR1"


@pytest.mark.parametrize("options, message", [
    ([], "name the file to write"),
    (["-o", "out.txt"], "cannot tell the format of 'out.txt'"),
    (["-o", "out.csv", "--format", "xml"], "unknown format 'xml'"),
])
def test_bad_requests(linesight, tmp_path, options, message):
    result = linesight("export", *options, check=False, cwd=tmp_path)
    assert result.returncode == 2 and message in result.stderr and not os.listdir(tmp_path)
