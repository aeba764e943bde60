"""A page fault has an address but no direction."""

import pytest
from c2c_text import Report

PROGRAM = """
volatile char pages[40][4096] __attribute__((aligned(4096))) = {{1}};
int main(void) { for (int i = 0; i < 40; i++) pages[i][0] = 2; }
"""


@pytest.fixture(scope="module")
def recording(perf, compile_c):
    program = compile_c(PROGRAM, "-static")
    path = program.with_name("faults.data")
    perf("record", "-N", "-e", "page-faults:u", "-c1", "-d", "-o", path, program)
    return path


def test_an_address_alone_is_an_access(linesight, encode):
    path = encode("comm name=app\nsample src=0x1e05080021 addr=0x1000 repeat=3\n"
                  "sample src=0x1e05080021")
    rows = linesight("mem", "report", "-s", "comm", "-i", path).stdout.splitlines()
    assert [row.split() for row in rows if row.startswith(" ")] == [["100.00%", "3", "app"]]


@pytest.mark.parametrize("flags", ["-s sym,mem,snoop,tlb,locked", "-s dso,local_weight"])
def test_mem_report_like_perf(linesight, perf, recording, flags):
    ours, theirs = (sorted(row.split() for row in tool(
        "mem", "report", "--stdio", "-i", recording, *flags.split()).stdout.splitlines()
        if row.startswith(" ")) for tool in (linesight, perf))
    assert ours == theirs
    assert sum(int(row[1]) for row in ours) >= 40


@pytest.mark.parametrize("flags", ["", "--show-all"])
def test_c2c_like_perf(linesight, perf, recording, flags):
    ours, theirs = (Report(tool("c2c", "report", "--stdio", "-i", recording, *flags.split()).stdout)
                    for tool in (linesight, perf))
    assert ours.totals == {key: "0.0%" if value == "-nan%" else value
                           for key, value in theirs.totals.items()}
    assert ours.totals["Total records"] >= 40
    assert bool(ours.lines) == bool(flags)
    assert (sorted((line["address"], line["records"], line.rows) for line in ours.lines)
            == sorted((line["address"], line["records"], line.rows) for line in theirs.lines))
