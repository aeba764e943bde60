"""The stall findings of `explain`, on scenarios with known answers."""

import json

import pytest

PROGRAM = """
struct node { long key; char rest[248]; } table[4096];
long other[65536];
struct __attribute__((packed, aligned(64))) { char head[60]; long count; } odd;
__attribute__((naked)) void load8(void) { __asm__("mov (%rdi), %rax; ret"); }
__attribute__((naked)) void load4(void) { __asm__("mov (%rdi), %eax; ret"); }
int main(void) { return 0; }
"""
HEAP = ("comm name=app\nmmap2 start=0x400000 size=64K file=/bin/app\n"
        "mmap2 start=0x10000000 size=1G\n")
QUIET = "sample ip=0x400800 addr=0x10000000 weight=5 repeat=200\n"


@pytest.fixture(scope="module")
def findings(linesight, encode):
    def findings(scenario, *options):
        result = linesight("explain", "-i", encode(scenario), "--format", "json", *options)
        return json.loads(result.stdout)["findings"]

    return findings


@pytest.fixture(scope="module")
def program(compile_c):
    return f"comm name=app\nbinary file={compile_c(PROGRAM)}\n"


def costs(found):
    return [(each["kind"], each["cost"]["samples"], each["cost"]["value"]) for each in found]


def sweep(source, weight=300, repeat=50, more=""):
    return (f"sample ip=0x401000 addr=0x10001000 stride=4096 src=load,{source} weight={weight} "
            f"repeat={repeat} {more}\n")


@pytest.mark.parametrize("source, kind, evidence, advice", [
    ("ram,hit", "dram", "measured", "prefetch"),
    ("l3,miss", "dram", "inferred", "prefetch"),
    ("ram,hit,tlb-miss", "dram", "measured", "prefetch"),
    ("remote-ram,hit,remote", "numa", "measured", "numactl"),
    ("remote-cache,hit,remote,snoop-hit", "numa", "measured", "numactl"),
    ("l2,hit,tlb-miss", "tlb", "measured", "MADV_HUGEPAGE"),
])
def test_each_source_has_one_kind(findings, source, kind, evidence, advice):
    found = findings(HEAP + QUIET + sweep(source))
    assert costs(found) == [(kind, 50, 15000)]
    assert found[0]["cost"]["total"] == {"samples": 250, "value": 16000}
    assert found[0]["evidence"] == evidence
    assert advice in found[0]["advice"]


@pytest.mark.parametrize("samples", [
    sweep("ram,hit", repeat=19),
    sweep("ram,hit") + "sample ip=0x400800 addr=0x10000000 weight=1000 repeat=1000\n",
    sweep("l3,hit"),
    sweep("remote-cache,hit,remote,hitm,tlb-miss"),
], ids=["a handful", "a trivial share", "cache hits", "another core's lines"])
def test_no_finding(findings, samples):
    assert findings(HEAP + QUIET + samples) == []


@pytest.mark.parametrize("cpu, kind", [(0, "numa"), (3, "dram")])
def test_the_physical_address_tells_the_node(findings, cpu, kind):
    scenario = "machine nodes=2\n" + HEAP + sweep("ram,hit", more=f"cpu={cpu} phys=65G")
    assert costs(findings(scenario)) == [(kind, 50, 15000)]


def test_without_weights_samples_are_the_cost(findings):
    found = findings("event without=weight\n" + HEAP + QUIET + sweep("ram,hit"))
    assert costs(found) == [("dram", 50, 50)]
    assert found[0]["cost"]["unit"] == "samples"


def spe(record):
    return f"spe midr=neoverse-n1\n{HEAP}spe-record pc=0x401000 stride=4096 repeat=50 {record}\n"


def test_spe_divides_a_load_between_the_walk_and_memory(findings):
    found = findings(spe("va=0x10001000 source=dram lat=400 xlat=100 "
                         "events=retired,tlb-access,tlb-miss"))
    assert costs(found) == [("dram", 50, 15000), ("tlb", 50, 5000)]


def test_neoverse_remote_source(findings):
    assert costs(findings(spe("va=0x10001000 source=remote lat=400"))) == [("numa", 50, 20000)]


def test_a_line_contended_across_chips_is_only_sharing(findings):
    turns = "".join(
        f"spe-record tid={100 + i} cpu={i} pc={0x401000 + 8 * i} va={0x10000000 + 8 * i} {access}\n"
        for i in range(2) for access in ("op=store lat=5", "source=remote lat=400"))
    found = findings(f"spe midr=neoverse-n1\n{HEAP}fork tid=101\n" + turns * 100)
    assert [each["kind"] for each in found] == ["false-sharing"]


def test_other_lines_at_one_address_of_two_processes_are_both_only_sharing(findings, compile_c):
    program = compile_c("[[gnu::aligned(4096)]] void first(void) {}\n"
                        "[[gnu::aligned(4096)]] void second(void) {}\nint main(void) {}")
    scenario = "spe midr=neoverse-n1\n"
    for pid, base, function in (100, 0x401000, "first"), (200, 0x400000, "second"):
        scenario += (f"default pid={pid}\ncomm name=app\nbinary file={program} base={base}\n"
                     f"mmap2 start=0x10000000\nfork tid={pid + 1}\n")
        scenario += 100 * "".join(
            f"spe-record tid={pid + i} cpu={i} pc={function} va={0x10000000 + 8 * i} {access}\n"
            for i in range(2) for access in ("op=store lat=5", "source=remote lat=400"))
    assert [each["kind"] for each in findings(scenario)] == ["false-sharing"] * 2


@pytest.mark.parametrize("address, expected", [(0x1000103c, [("split", 50, 1000)]),
                                               (0x10001001, [])])
def test_spe_misalignment_counts_at_the_end_of_a_line(findings, address, expected):
    found = findings(spe(f"va={address} source=l1 lat=20 events=retired,misaligned"))
    assert costs(found) == expected


def test_globals_are_told_apart_and_summed_over_code(findings, program):
    scenario = program + "".join(
        f"sample tid={tid} ip={ip} addr={addr} stride=256 src=load,ram,hit weight=200 repeat=30\n"
        for tid, ip, addr in [(100, "load8", "table"), (101, "main", "table+65536"),
                              (100, "load8", "other")])
    found = findings(scenario, "--threads", "1")
    assert costs(found) == [("dram", 60, 12000), ("dram", 30, 6000)]
    assert [each["data"] for each in found] == [["table[].key"], ["other[]"]]
    assert {each["tid"] for each in found[0]["accessors"]} == {100, 101}
    assert "8 of the 256 bytes of `struct node`" in found[0]["advice"]
    assert found == findings(scenario, "--threads", "4")


@pytest.mark.parametrize("code, expected", [("load8", [("split", 40, 800)]), ("load4", [])])
def test_the_instruction_gives_the_width(findings, program, code, expected):
    assert costs(findings(f"{program}sample ip={code} addr=odd+60 weight=20 repeat=40")) == expected


def test_a_few_split_locks_matter(findings, program):
    found = findings(f"{program}sample ip=load8 addr=odd+60 src=load,l1,hit,locked weight=20 "
                     "repeat=8\nsample ip=load8 addr=other weight=100 repeat=1000")
    assert costs(found) == [("split", 8, 160)]
    assert "split lock" in found[0]["advice"] and "`odd.count`" in found[0]["advice"]


def test_abort_costs_are_kept_from_latencies(findings):
    found = findings(
        "machine cpuid=GenuineIntel,6,85,4\nevent name=loads config=0x1cd\n"
        "event name=cpu/tx-abort/ config=0x4c9 fields=default,transaction\n" + HEAP
        + sweep("ram,hit")
        + "sample event=1 ip=0x402000 weight=1000 transaction=0x2a repeat=30\n"
        + "sample event=1 ip=0x402000 weight=500 transaction=0x46 repeat=10\n")
    by_kind = {each["kind"]: each for each in found}
    assert sorted(costs(found)) == [("dram", 50, 15000), ("tsx-abort", 40, 35000)]
    assert by_kind["dram"]["cost"]["total"]["value"] == 15000
    aborts = by_kind["tsx-abort"]
    assert aborts["cost"]["unit"] == "abort-cycles"
    assert aborts["aborts"]["capacity"] == {"samples": 10, "value": 5000}
    assert "conflicts with other threads (30 of 40 aborts)" in aborts["advice"]
