"""--format json and csv on every report, and colour."""

import csv
import io
import json
import os
import pty
import re

import pytest
from c2c_text import Report

NAME = "=a,b;\x1b[2J</script>\udcff"
SCENARIO = f"""
event fields=default,callchain
comm pid=100 name={NAME}
fork pid=100 tid=101
mmap2 start=0x400000 size=64K file=/no/app
mmap2 start=0x10000 size=1M
default callers=0x402000
""" + """
sample cpu=0 ip=0x401000 addr=0x10000 src=store,l1,hit weight=0
sample cpu=1 tid=101 ip=0x401040 addr=0x10008 src=load,l3,hit,hitm weight=199
""" * 100
COMMANDS = ["c2c report -c tid,iaddr", "mem report -s pid,comm", "report -H -s comm,sym",
            "report --stats", "c2c report --stats", "info", "explain"]


@pytest.fixture(scope="module")
def capture(encode):
    return encode(SCENARIO)


@pytest.fixture(scope="module")
def run(linesight, capture):
    return lambda command: linesight(*command.split(), "-i", capture, text=False).stdout.decode()


def rows_of(text):
    header, *rows = csv.reader(io.StringIO(text))
    assert len(set(header)) == len(header) and all(len(row) == len(header) for row in rows)
    return [dict(zip(header, row)) for row in rows]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_report_is_well_formed_and_inert(run, command):
    document, table = run(command + " --format json"), run(command + " --format csv")
    assert json.loads(document)["version"] == 1
    assert "<" not in document and "\x1b" not in document + table
    assert rows_of(table)
    assert not any(value.startswith("=") for row in rows_of(table) for value in row.values())


def test_rows_are_typed_and_undecorated(run):
    command = "mem report -g none -s pid,sym,local_weight,snoop --format "
    table, = json.loads(run(command + "json"))["tables"]
    assert (table["samples"], table["total"], table["unit"]) == (200, 20000, "cycles")
    same = {"samples": 100, "thread": NAME.replace("\udcff", "\ufffd")}
    assert table["rows"] == [
        {"overhead": 99.5, "tid": 101, "symbol": "0x1040", "local_weight": 199, "snoop": "HitM",
         **same},
        {"overhead": 0.5, "tid": 100, "symbol": "0x1000", "local_weight": None, "snoop": None,
         **same},
    ]
    row = rows_of(run(command + "csv"))[1]
    assert (row["thread"], row["local_weight"]) == ("'=a,b;?[2J</script>?", "")


def test_nested_rows_repeat_their_keys(run):
    rows = rows_of(run("mem report -H -s cpu,sym --format csv"))
    assert [(row["depth"], row["cpu"], row["symbol"]) for row in rows] == [
        ("0", "1", ""), ("1", "1", "0x1040"), ("0", "0", ""), ("1", "0", "0x1000")]


def test_call_graphs_are_trees(run):
    table, = json.loads(run("report --no-children -s comm --format json"))["tables"]
    branches = table["rows"][0]["calls"]
    assert [(branch["percent"], branch["samples"]) for branch in branches] == [(50, 100)] * 2
    assert all(len(branch["frames"]) == 2 for branch in branches)


def test_numbers_equal_those_of_the_text(linesight, encode):
    path = encode("server source=pebs records=5k")

    def run(*args):
        return linesight(*args, "-i", path).stdout

    text = Report(run("c2c", "report"))
    data = json.loads(run("c2c", "report", "--format", "json"))
    assert [n for n in text.totals.values() if isinstance(n, int)] == [
        n for key, n in data["totals"].items() if not key.startswith("percent")]
    assert data["lines"] and len(data["lines"]) == len(text.lines)
    for line, expected in zip(data["lines"], text.lines):
        assert list(map(str, line.values()))[5:23] == list(expected.cells.values())[5:]
        assert [row["offset"] for row in line["offsets"]] == [row[5] for row in expected.rows]
    assert len(rows_of(run("c2c", "report", "--format", "csv"))) == sum(
        len(line.rows) for line in text.lines)

    printed = re.findall(r"^ +([\d.]+)% +(\d+) ", run("mem", "report"), flags=re.M)
    table = run("mem", "report", "--format", "csv", "-j", 3)
    assert table == run("mem", "report", "--format", "csv", "-j", 1)
    assert len(printed) == len(rows_of(table)) > 1024
    for (share, samples), row in zip(printed, rows_of(table)):
        assert abs(float(share) - float(row["overhead"])) < 0.0051 and samples == row["samples"]


def test_findings_and_changes_are_rows(linesight, run, capture):
    finding, = json.loads(run("explain --format json"))["findings"]
    row, = rows_of(run("explain --format csv"))
    assert (row["kind"], int(row["cost"])) == ("false-sharing", finding["cost"]["value"])
    change, = rows_of(linesight("diff", capture, capture, "--format", "csv").stdout)
    assert change["before_cost"] == change["after_cost"] == row["cost"]


def test_script_gives_the_rows_of_export(run):
    assert run("script --format csv") == run("export --format csv -o -")
    assert run("script --format json") == run("export --format jsonl -o -")


def test_script_says_that_its_rows_ignore_fields(linesight, capture):
    plain = linesight("script", "--format", "csv", "-i", capture)
    chosen = linesight("script", "--format", "csv", "-i", capture, "-F", "ip")
    assert chosen.stdout == plain.stdout
    assert "-F applies only to text" in chosen.stderr and "-F" not in plain.stderr


@pytest.mark.parametrize("command", ["report --header", "report -D", "mem report -D"])
def test_dumps_are_only_text(linesight, capture, command):
    result = linesight(*command.split(), "--format", "csv", "-i", capture, check=False)
    assert result.returncode == 2 and "only text" in result.stderr


@pytest.mark.parametrize("command", ["c2c report", "mem report", "report -H", "explain"])
def test_colour_changes_nothing_else(run, command):
    plain, coloured = run(command), run(command + " --stdio-color always")
    assert "\x1b" not in plain and coloured != plain
    assert re.sub(r"\x1b\[\d*m", "", coloured) == plain


@pytest.mark.parametrize("env, options, coloured", [
    ({}, [], True),
    ({"NO_COLOR": "1"}, [], False),
    ({"TERM": "dumb"}, [], False),
    ({}, ["--stdio-color=never"], False),
])
def test_colour_on_a_terminal(linesight, capture, env, options, coloured):
    reader, writer = pty.openpty()
    linesight("mem", "report", "-q", "-g", "none", "-s", "cpu", "-i", capture, *options,
              stdout=writer, env={"TERM": "xterm", **env})
    shown = os.read(reader, 4096)
    os.close(reader)
    os.close(writer)
    assert b"99.50%" in shown and (b"\x1b[31m  99.50%\x1b[m" in shown) == coloured


def test_colour_takes_no_truth_value(linesight, capture):
    result = linesight("report", "--stdio-color=false", "-i", capture, check=False)
    assert result.returncode == 2 and "takes always, never or auto" in result.stderr
