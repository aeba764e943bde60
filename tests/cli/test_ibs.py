"""AMD IBS: the kernel's fields, and the same fields made from the raw registers."""

import random

import pytest
from c2c_text import Report

ZEN4, PAGE_SIZE = 1 << 11, 1 << 19
PROCESSORS = {  # family and model, capabilities
    "zen2": ("23,49", 0x3ff), "milan": ("25,1", 0x3ff), "vermeer": ("25,33", 0x3ff),
    "zen4": ("25,17", 0x3ff | ZEN4), "zen5": ("26,2", 0x13ff | ZEN4 | PAGE_SIZE),
}
LOAD, STORE, TLB1_MISS, TLB2_MISS, TLB1_2M, TLB1_1G, TLB2_2M, L1_MISS = (1 << n for n in range(8))
UNCACHED, LOCKED, JOINED, LINEAR, PHYSICAL, TLB2_1G, L2_MISS, PREFETCH = (
    1 << n for n in range(14, 22))
VALID, MISS = LINEAR | PHYSICAL, L1_MISS | L2_MISS
OTHER_NODE, OWNED = 0x10, 0x20
NO_SOURCE = 0x1e05080021
HIT = "tlb-l1,tlb-hit"

# The memory and source registers, and the data source that the kernel makes of them.
COMMON = [
    (LOAD, 0, "load,l1,hit"), (STORE, 0, "store,l1,hit"),
    (LOAD | STORE | LOCKED, 0, "load,l1,hit,locked"), (LOAD | L1_MISS, 0, "load,l2,hit"),
    (STORE | MISS, 3, "store"), (LOAD | MISS | JOINED, 0, "load,lfb,hit"),
    (LOAD | MISS, 3, "load,ram,hit"), (LOAD | UNCACHED, 0, "load,uncached,hit"),
    (LOAD | MISS, 3 | OTHER_NODE, "load,remote-ram,hit,remote,hops-node"),
    (LOAD | MISS | UNCACHED, 7, "load,io,hit"),
]
NODE_CACHE = "load,0x8800,any-cache,hit,hops-core"  # L3 or remote cache, with no remote flag
BEFORE_ZEN4 = [
    (LOAD | MISS, 2 | OWNED, NODE_CACHE), (LOAD | MISS, 1, "load"),
    (LOAD | MISS, 4, "load,remote-cache2,any-cache,hit,remote,hops-node"),
]
SINCE_ZEN4 = [
    (LOAD | MISS, 1, "load,l3,hit,hitm"), (LOAD | MISS, 1 | OWNED, "load,l3,hit"),
    (LOAD | MISS, 2, "load,remote-cache,any-cache,hit,remote,hops-core,hitm"),
    (LOAD | MISS, 5, "load,remote-cache2,any-cache,hit,remote,hops-node,hitm"),
    (LOAD | MISS, 4, "load"),
]
CASES = {
    "zen2": COMMON + BEFORE_ZEN4 + [(LOAD | MISS, 2, NODE_CACHE + ",hitm")],
    "vermeer": COMMON + BEFORE_ZEN4 + [
        (LOAD | MISS, 2, NODE_CACHE), (LOAD | L1_MISS | JOINED, 3, "load,l2,hit")],
    "milan": COMMON + BEFORE_ZEN4 + [
        (LOAD | MISS, 2, NODE_CACHE), (LOAD | L1_MISS | JOINED, 3, "load,lfb,hit"),
        (LOAD | MISS | PREFETCH, 3, "load")],
    "zen4": COMMON + SINCE_ZEN4,
    "zen5": COMMON + SINCE_ZEN4,
}
EVENTS = {
    "kernel": "fields=default,weight_struct,data_page_size",
    "both": "fields=default,weight_struct,data_page_size,raw",
    "blank": "fields=default,raw",  # a kernel before 6.1, asked for fields that it cannot fill
    "raw": "fields=ip,tid,time,cpu,period,raw",
}
FIELDS = "tid,cpu,time,event,ip,addr,data_src,weight,ins_lat,phys_addr,data_page_size"
COMMANDS = [f"script -F {FIELDS}", "mem report --stdio", "mem report --stdio -s mem,snoop,tlb",
            "c2c report --stdio"]


def header(processor, form="raw", pmu="ibs_op", machine=""):
    return [f"machine cpus=8 nodes=2 cpuid=AuthenticAMD,{PROCESSORS[processor][0]},1 {machine}",
            f"event name={pmu}// pmu={pmu} type=11 config=0 {EVENTS[form]}",
            "comm name=app", "fork tid=101", "mmap2 start=0x400000 size=64K file=/bin/app",
            "mmap2 start=0x10000 size=64K"]


def registers(processor, memory, source=0, addr=0x10008, latency=90, control=0x60000):
    words = [PROCESSORS[processor][1], control, 0x401000, (latency + 7) << 16, source,
             memory | latency << 32, addr, addr + 0x500000, 0]
    return "ibs=" + ",".join(map(hex, words))


def scenario(processor, form):
    """Of every 100 samples, 84 touch no memory; their address registers are stale."""
    lines = header(processor, form)
    blank = f"src={NO_SOURCE} data_page_size=0"
    for number, (memory, source, named) in enumerate(CASES[processor], 1):
        addr, latency = 0x10000 + number % 8 * 8, number * 20
        fields = f"src={named},{HIT} addr={addr} phys={addr + 0x500000}"
        if memory & LOAD and memory & L1_MISS:
            fields += f" weight={latency} ins_lat={latency + 7}"
        origin = f"sample tid={100 + number % 2} cpu={number % 8} ip={0x401000 + number * 4}"
        lines += [f"{origin} repeat={4 * number} {fields if form in ('kernel', 'both') else blank} "
                  + registers(processor, memory | VALID, source, addr, latency),
                  f"{origin} repeat={21 * number} {blank} {registers(processor, VALID)}"]
    return "\n".join(lines)


def run(tool, command, path):
    return tool(*command.split(), "-i", path).stdout


def shown(linesight, encode, lines, fields):
    return run(linesight, f"script -F {fields}", encode("\n".join(lines))).split()


@pytest.mark.parametrize("processor", PROCESSORS)
def test_registers_give_what_the_kernel_gives(linesight, encode, processor):
    paths = {form: encode(scenario(processor, form)) for form in EVENTS}
    for command in COMMANDS:
        expected = run(linesight, command, paths["kernel"]).splitlines()
        for form in ("raw", "blank", "both"):
            assert run(linesight, command, paths[form]).splitlines() == expected, form


@pytest.mark.parametrize("processor", ["zen2", "zen4"])
def test_like_perf(linesight, perf, encode, processor):
    whole = scenario(processor, "kernel")
    path = encode(whole)
    for command in ("script", COMMANDS[0]):
        assert run(linesight, command, path) == run(perf, command, path)
    ours, theirs = (Report(run(tool, COMMANDS[3], path)) for tool in (linesight, perf))
    assert (ours.totals, ours.shared) == (theirs.totals, theirs.shared)
    assert [line.cells for line in ours.lines] == [
        {**line.cells, "physical": "1"} for line in theirs.lines]  # perf counts changes of address
    assert sorted(ours.lines[0].rows) == sorted(theirs.lines[0].rows)

    memory_only = encode("\n".join(x for x in whole.splitlines() if str(NO_SOURCE) not in x))
    for command in COMMANDS[1:3]:
        assert (sorted(run(linesight, command, path).strip().splitlines())
                == sorted(run(perf, command, memory_only).partition("\n#\n# (")[0]
                          .strip().splitlines()))


@pytest.mark.parametrize("form", ["kernel", "raw"])
def test_other_operations_count_only_in_c2c_totals(linesight, encode, form):
    path = encode(scenario("zen4", form))
    report = Report(run(linesight, "c2c report", path))
    assert report.totals["Total records"] == 3000
    assert report.totals["Unable to parse data source"] == 2520
    assert report.totals["Load Operations"] + report.totals["Store Operations"] == 480
    assert [(line["local"], line["remote"], len(line.rows)) for line in report.lines] == [
        (44, 108, 5)]
    rows = run(linesight, "mem report -s comm", path).splitlines()
    assert [row.split() for row in rows if row.startswith(" ")] == [["100.00%", "480", "app"]]


@pytest.mark.parametrize("processor, memory, tlb, size", [
    ("zen4", VALID | TLB1_2M, "L1 hit", "2M"),
    ("zen4", VALID | TLB1_1G, "L1 hit", "1024M"),
    ("zen4", VALID | TLB1_MISS, "L2 hit", "4K"),
    ("zen4", VALID | TLB1_MISS | TLB2_2M, "L2 hit", "2M"),
    ("zen4", VALID | TLB1_MISS | TLB2_1G, "L2 hit", "1024M"),
    ("zen4", VALID | TLB1_MISS | TLB2_MISS, "L2 miss", "N/A"),
    ("zen4", LINEAR, "L1 hit", "4K"),
    ("zen4", PHYSICAL, "N/A", "N/A"),
    ("zen5", VALID | TLB1_MISS | TLB2_MISS | TLB1_2M, "L2 miss", "2M"),
    ("zen5", LINEAR, "N/A", "N/A"),
])
def test_translation(linesight, encode, processor, memory, tlb, size):
    lines = header(processor) + ["sample " + registers(processor, LOAD | memory)]
    words = shown(linesight, encode, lines, "addr,data_src,phys_addr,data_page_size")
    assert f"|TLB {tlb}|" in " ".join(words)
    assert words[0] == ("10008" if memory & LINEAR else "0")
    assert words[-2:] == ["510008" if memory & PHYSICAL else "0", size]


@pytest.mark.parametrize("source, level", [
    (6, "PMEM"), (0x40, "CXL"), (0x40 | OTHER_NODE, "Remote node, same socket CXL")])
def test_levels_with_only_a_number(linesight, encode, source, level):
    lines = header("zen4") + ["sample " + registers("zen4", LOAD | MISS, source)]
    assert f"|LVL {level} |" in " ".join(shown(linesight, encode, lines, "data_src"))


def test_the_event_name_serves_without_a_list_of_pmus(linesight, encode):
    lines = header("zen4", machine="omit=pmu_mappings,cpuid")
    lines.append("sample " + registers("zen4", LOAD | VALID))
    assert shown(linesight, encode, lines, "addr") == ["10008"]


@pytest.mark.parametrize("raw", [registers("zen4", LOAD | VALID, control=0), "raw=00",
                                 registers("zen4", LOAD | VALID).rsplit(",", 2)[0]])
def test_invalid_or_short_registers_give_nothing(linesight, encode, raw):
    assert shown(linesight, encode, header("zen4") + [f"sample {raw}"], "addr") == ["0"]


def test_fetch_samples_are_not_memory_operations(linesight, encode):
    lines = header("zen4", pmu="ibs_fetch") + ["sample " + registers("zen4", LOAD | VALID)]
    assert shown(linesight, encode, lines, "ip") == ["401000"]
    result = linesight("mem", "report", "-i", encode("\n".join(lines)))
    assert "no sample is a load or a store" in result.stderr


def test_misalignment(linesight, encode):
    lines = header("zen4") + ["sample " + registers("zen4", memory)
                              for memory in (LOAD | 1 << 8, STORE, 0)]
    assert shown(linesight, encode, lines, "misaligned") == ["Yes", "No", "N/A"]


@pytest.mark.parametrize("pmu", ["ibs_op", "ibs_fetch"])
@pytest.mark.parametrize("cpuid, capabilities, names", [
    ("23,49", 0x3ff, ""), ("25,1", 0x3ff, ""), ("25,17", 0xbff, "zen4_ibs_extensions"),
    ("26,80", 0x91bff, "zen4_ibs_extensions,ldlat,dtlb_pgsize,rmtsocket,strmst")])
def test_dump_like_perf(linesight, perf, encode, pmu, cpuid, capabilities, names):
    generator = random.Random(1)
    lines = [f"machine cpuid=AuthenticAMD,{cpuid},1",
             f'event name=op pmu=ibs_op type=11 fields=default,raw caps="{names}"',
             "event name=fetch pmu=ibs_fetch type=10 fields=default,raw"]
    for _ in range(600):
        words = [capabilities] + [generator.getrandbits(64) for _ in range(8)]
        lines.append(f"sample event={pmu[4:]} ibs=" + ",".join(map(hex, words)))
    path = encode("\n".join(lines))
    ours, theirs = ([line for line in run(tool, "report -D --stdio", path).splitlines()
                     if line.startswith(("ibs_", "Ibs", "ic_ibs")) and "\t" in line]
                    for tool in (linesight, perf))
    assert ours == theirs and len(ours) > 300
