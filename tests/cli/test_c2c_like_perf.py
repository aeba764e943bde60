"""`c2c report` beside perf's."""

import random
import re
from collections import Counter

import pytest
from c2c_text import Report, without_data_names

PROGRAM = """
int shared;
void a_function_whose_name_is_too_long_for_its_column(void) { shared++; }
void writer(void) { shared = 2; }
int main(void) { return shared; }
"""
# Without the remote flag, which perf would count as remote DRAM too.
REMOTE_HIT, REMOTE_HITM = "0x208042", "0x808042"
SOURCES = ["load,l1,hit", "load,lfb,hit,locked", "load,l2,hit,block-data", "load,l3,miss",
           "load,l3,hit,snoop-hit", "load,ram,hit,snoop-hit", "load,remote-ram,hit", "load,io,hit",
           REMOTE_HIT, "store,l1,hit", "store,l1,miss", "store"]
CONTENDED = ["load,l3,hit,hitm", REMOTE_HITM, "load,l2,hit,peer",
             "load,remote,peer"]
FLAGS = ["", "-d lcl", "-d rmt", "-d peer", "-N", "-N -d peer", "-NN", "-NNN", "--stats",
         "--show-all", "--double-cl", "--full-symbols", "--no-source", "-c pid", "-c dso",
         "-c iaddr,tid", "-c iaddr,pid,tid,dso", "-g", "-g none", "-g fractal,callee",
         "-g folded,count"]
KERNEL = 1 << 63


def run_both(linesight, perf, path, flags):
    return [tool("c2c", "report", "--stdio", "-i", path, *flags.split()).stdout
            for tool in (linesight, perf)]


@pytest.fixture(scope="module")
def untied(encode, compile_c):
    """No two lines tie, and no row sees two physical addresses, so every byte must agree."""
    generator = random.Random(1)
    code = ["main", "writer", "a_function_whose_name_is_too_long_for_its_column+2", "0x1234"]
    program = compile_c(PROGRAM, "-no-pie")  # perf finds no source lines in a small PIE
    lines = ["machine cpus=80 nodes=2", "event fields=default,callchain", "comm name=app",
             "fork tid=101", "comm tid=101 name=a-worker", f"binary file={program}",
             "mmap2 start=0x10000 size=64K"]
    for number in range(6):
        sources = CONTENDED * (number * 7) + generator.choices(SOURCES, k=60)
        base = 0x10000 + number * 128
        for source in sources:
            lines.append(
                f"sample tid={generator.choice([100, 101])} cpu={generator.randrange(80)} "
                f"ip={generator.choice(code[:number // 2 + 2])} src={source} "
                f"addr={base + generator.choice([0, 8, 60])} phys={(number % 2 << 36) + base} "
                f"weight={generator.randrange(100) * 5040} callers=writer+1,main+1")
    return encode("\n".join(lines))


@pytest.mark.parametrize("flags", FLAGS)
def test_every_byte(linesight, perf, untied, flags):
    ours, theirs = run_both(linesight, perf, untied, flags)
    assert without_data_names(ours).splitlines() == theirs.splitlines()


def without_listed_differences(line, flags, remote):
    """Leaves out physical counts and names, which depend on this machine's files."""
    skipped = ["index", "physical"] + ["records", "loads", "lcl_dram", "rmt_dram"] * remote
    cells = [value for key, value in line.cells.items() if key not in skipped]
    records = 13 if "-c" in flags.split() else 12
    rows = [row[:7] + row[8:records] + row[records + remote:records + 2] for row in line.rows]
    return cells, line.heading, sorted(rows)


def compare_tables(linesight, perf, path, flags, remote=False):
    """With `remote`, leaves out what follows from perf's way of counting remote DRAM."""
    ours, theirs = map(Report, run_both(linesight, perf, path, flags))
    for label, value in theirs.totals.items():
        if label != "No Page Map Rejects" and not (remote and re.search("DRAM|MESI|Misses", label)):
            assert ours.totals[label] == (value if value != "-nan%" else "0.0%"), label

    # perf lists a line twice when both user and kernel code touch it.
    every = flags + " --show-all -g none --no-source"
    listed = Report(perf("c2c", "report", "--stdio", "-i", path, *every.split()).stdout)
    twice = {address for address, count in Counter(line["address"] for line in listed.lines).items()
             if count > 1}

    def comparable(report):
        # Among uncontended lines, perf merges the private data of different processes.
        return sorted(without_listed_differences(line, flags, remote) for line in report.lines
                      if line["address"] not in twice
                      and (line["contended"] or line["address"] >= KERNEL))

    assert comparable(ours) == comparable(theirs)
    if not twice & {line["address"] for line in listed.lines
                    if line["contended"] or line["lcl_hitm"] or line["rmt_hitm"]}:
        assert ours.shared == theirs.shared


@pytest.mark.parametrize("flags", ["", "-d lcl", "-d rmt", "-d peer", "-c pid,iaddr", "--double-cl",
                                   "--show-all"])
def test_real_captures(linesight, perf, captures, flags):
    paths = sorted([*captures.glob("memory/*.data"), *captures.glob("spe/*.data")])
    assert paths
    for path in paths:
        print(path)
        compare_tables(linesight, perf, path, flags + " -g none --no-source")


@pytest.mark.parametrize("source", ["spe", "pebs"])
def test_a_generated_server(linesight, perf, encode, source):
    path = encode(f"server source={source} records=10k processes=1 contended=16")
    compare_tables(linesight, perf, path, "--no-source", remote=True)
