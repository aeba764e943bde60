"""POWER: hops, the weights of pipeline stages, and 128-byte lines."""

import pytest
from c2c_text import Report

SOURCES = ["load,l1,hit", "load,l2,hit", "load,l3,hit", "store,l1,miss", "load,ram,hit",
           "load,l2,hit,remote,hops-core,snoop-hit", "load,l2,hit,remote,hops-core,hitm",
           "load,l3,hit,remote,hops-core,hitm", "load,remote-ram,hit,remote,hops-node",
           "load,remote-ram2,hit,remote,hops-socket", "load,pmem,hit,remote,hops-board",
           "load,remote-cache,any-cache,hit,remote,hops-node,hitm",
           "load,remote-cache2,any-cache,hit,remote,hops-socket,snoop-hit"]


def capture(encode, sources=SOURCES, machine=""):
    lines = [f"machine arch=ppc64le cpuid=0x00800200 cpus=8 nodes=2 line_size=128 {machine}",
             "event name=cpu/mem-loads/ fields=default,weight_struct", "comm name=app",
             "mmap2 start=0x400000 size=64K file=/bin/app", "mmap2 start=0x10000 size=64K"]
    lines += [f"sample cpu={n % 8} ip={0x401000 + n * 4} addr={0x10000 + n * 8} src={source} "
              f"weight={n * 10} ins_lat={n * 3} weight3={40 - n} repeat={n}"
              for n, source in enumerate(sources, 1)]
    return encode("\n".join(lines))


def test_weights_have_their_own_titles(linesight, encode):
    text = linesight("mem", "report", "-i", capture(encode)).stdout
    assert "Finish Cyc" in text and "Dispatch Cyc" in text
    first = next(row for row in text.splitlines() if row.startswith(" "))
    assert "Remote socket, same board Any cache hit" in first
    assert first.split()[-2:] == ["39", "27"]


@pytest.mark.parametrize("machine", ["", "omit=cln_size", "omit=cln_size,cache"])
def test_a_line_is_128_bytes(linesight, encode, machine):
    report = Report(linesight("c2c", "report", "-i", capture(encode, machine=machine)).stdout)
    assert [(line["address"], line["records"], line["local"], line["remote"])
            for line in report.lines] == [(0x10000, 91, 15, 12)]


@pytest.mark.parametrize("command", [
    "script", "script -F addr,data_src,weight,ins_lat,retire_lat", "mem report --stdio",
    "mem report --stdio -s mem,ins_lat,p_stage_cyc",
    "mem report --stdio -F overhead,weight1,weight2,weight3 -s mem",
])
def test_like_perf(linesight, perf, encode, command):
    path = capture(encode)
    ours, theirs = (tool(*command.split(), "-i", path).stdout.partition("\n#\n# (")[0].strip()
                    for tool in (linesight, perf))
    assert ours.splitlines() == theirs.splitlines()


def test_c2c_like_perf(linesight, perf, encode):
    """perf takes the line size from the machine that it runs on, so it sees two halves."""
    path = capture(encode, [source for source in SOURCES if "pmem" not in source])
    ours = Report(linesight("c2c", "report", "--line-size=64", "-i", path).stdout)
    theirs = Report(perf("c2c", "report", "--stdio", "-i", path).stdout)
    assert (ours.totals, ours.shared) == (theirs.totals, theirs.shared)
    assert [(x.cells, x.rows) for x in ours.lines] == [(x.cells, x.rows) for x in theirs.lines]
