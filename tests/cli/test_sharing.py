"""The sharing findings of `explain`, on scenarios with known answers."""

import json
import random

import pytest

PROGRAM = """
#include <pthread.h>
#define LINE __attribute__((aligned(128)))
struct queue { long head, tail, limit; } queue LINE;
struct guarded { pthread_mutex_t lock; long data, hot; } guarded LINE;
struct node { long refs, key, pad[6]; } nodes[1500] LINE;
struct { long hits; } slots[64] LINE;
struct { long value, pad[7]; } padded[2] LINE;
__asm__(".data; .balign 128\\n"
        ".type left, @object; .size left, 8; left: .quad 0\\n"
        ".type right, @object; .size right, 8; right: .quad 0; .text");
void produce(void) {}
void consume(void) {}
int main(void) { return 0; }
"""
HEAP = 0x10000000
THREADS = "".join(f"fork tid={tid}\n" for tid in range(101, 165))
BARE = ("comm name=app\nmmap2 start=0x400000 size=64K file=/bin/app\n"
        f"mmap2 start={HEAP} size=1M\n" + THREADS)
STORE = "src=store,l1,hit"
HITM = "src=load,l3,hit,hitm weight=200"
ATOMIC = "src=load,l3,hit,hitm,locked weight=200"
FAST = "src=load,l1,hit,snoop-none weight=5"
SECOND = 10**9


@pytest.fixture(scope="module")
def sharing(linesight, encode):
    def sharing(scenario):
        command = ["explain", "-i", encode(scenario), "--format", "json"]
        outputs = {linesight(*command, f"-j{threads}").stdout for threads in (1, 2, 8)}
        assert len(outputs) == 1
        return [each for each in json.loads(outputs.pop())["findings"] if "sharing" in each["kind"]]

    return sharing


@pytest.fixture(scope="module")
def program(compile_c):
    return f"comm name=app\nbinary file={compile_c(PROGRAM)}\n" + THREADS


def access(tid, addr, what, count=100, start=1, step=10**6, ip=0x401000, cpu=None):
    """Samples from second `start` on. Those of calls with one start interleave."""
    cpu = tid % 4 if cpu is None else cpu
    timing = f"tid={tid} cpu={cpu} time={int(start * SECOND) + 10**6 + tid} step={step}"
    if "src=" in what:
        return f"sample {timing} ip={ip} addr={addr} {what} repeat={count}\n"
    return f"spe-record {timing} pc={ip} va={addr} {what} repeat={count}\n"


def brief(found):
    return [(each["kind"], each["evidence"], each["cost"]["samples"]) for each in found]


def names(finding):
    return sorted(part["name"] for part in finding["parts"])


def test_the_writer_and_the_victim_are_told_apart(sharing, program):
    found = sharing(program + access(101, "queue", STORE, ip="produce")
                    + access(102, "queue+16", HITM + " callers=main+1", ip="consume")
                    + access(102, "queue+16", FAST, ip="consume"))
    assert brief(found) == [("false-sharing", "measured", 100)]
    assert (found[0]["name"], found[0]["lines"]["neighbours"]) == ("queue", "members")
    assert [(part["name"], part["cost"]["value"]) for part in found[0]["parts"]] == [
        ("queue.head", 0), ("queue.limit", 20000)]
    assert sorted((each["tid"], each["function"], each["reads"], each["writes"], each["victim"])
                  for each in found[0]["accessors"]) == [
        (101, "produce", 0, 100, False), (102, "consume", 200, 0, True)]


def test_the_same_bytes_are_true_sharing(sharing, program):
    found = sharing(program + access(101, "queue", ATOMIC) + access(102, "queue", ATOMIC))
    assert brief(found) == [("true-sharing", "measured", 200)]
    assert found[0]["parts"][0]["truly_shared"]


@pytest.mark.parametrize("third, kind", [("", "true-sharing"), (ATOMIC, "mixed-sharing")])
def test_a_mutex_and_its_neighbours(sharing, program, third, kind):
    scenario = program + access(101, "guarded+40", STORE)
    scenario += access(101, "guarded", ATOMIC) + access(102, "guarded", ATOMIC)
    scenario += access(103, "guarded+48", third) if third else ""
    assert [each["kind"] for each in sharing(scenario)] == [kind]


def test_a_constant_beside_a_shared_counter_is_mixed(sharing, program):
    scenario = "".join(access(tid, "queue", ATOMIC) + access(tid, "queue+16", HITM)
                       for tid in (101, 102))
    assert [each["kind"] for each in sharing(program + scenario)] == ["mixed-sharing"]


def test_two_globals_are_both_named(sharing, program):
    found = sharing(program + access(101, "left", ATOMIC) + access(102, "right", ATOMIC))
    assert [(each["kind"], each["name"], each["lines"]["neighbours"]) for each in found] == [
        ("false-sharing", "left, right", "globals")]


def test_slots_over_many_lines_are_one_finding_with_one_accessor(sharing, program):
    found = sharing(program + "".join(access(101 + i, f"slots+{8 * i}", ATOMIC, 20)
                                      for i in range(64)))
    assert brief(found) == [("false-sharing", "measured", 1280)]
    assert (names(found[0]), found[0]["lines"]["neighbours"]) == (["slots[].hits"], "elements")
    assert [each["threads"] for each in found[0]["accessors"]] == [64]


def spread(first, second, second_start=1):
    return (access(101, "nodes", first + " stride=64", 1500)
            + access(102, "nodes+8", second + " stride=64", 1500, start=second_start))


def test_a_member_spread_over_many_objects_is_one_finding(sharing, program):
    found = sharing(program + spread(STORE, HITM))
    assert brief(found) == [("false-sharing", "measured", 1500)]
    assert names(found[0]) == ["nodes[].key", "nodes[].refs"]


def test_handing_over_many_objects_is_no_finding(sharing, program):
    assert sharing(program + spread(STORE, HITM, second_start=5)) == []


def test_lines_with_no_names_are_grouped_by_their_code(sharing):
    found = sharing(BARE + access(101, HEAP, STORE + " stride=64", 1500)
                    + access(102, HEAP + 8, HITM + " stride=64", 1500, ip=0x402000))
    assert brief(found) == [("false-sharing", "measured", 1500)]


def test_a_growing_heap_has_one_line(sharing):
    def stretch(start):
        return access(101, HEAP, ATOMIC, start=start) + access(102, HEAP + 8, ATOMIC, start=start)

    found = sharing(BARE + stretch(1) + f"mmap2 start={HEAP} size=2M time={2 * SECOND}\n"
                    + stretch(3))
    assert brief(found) == [("false-sharing", "measured", 400)]
    assert found[0]["lines"]["count"] == 1


@pytest.mark.parametrize("count, step", [(12, SECOND), (20000, 1000)])
def test_overlap_is_found_at_any_density(sharing, count, step):
    found = sharing(BARE + access(101, HEAP, STORE, count, step=step)
                    + access(102, HEAP + 8, HITM, count, step=step))
    assert brief(found) == [("false-sharing", "measured", count)]


@pytest.mark.parametrize("seed", range(3))
def test_threads_at_random_times_overlap(sharing, seed):
    draw = random.Random(seed)
    found = sharing(BARE + "".join(
        access(101 + i % 3, HEAP + i % 3 * 8, "src=load,locked weight=150", 1,
               start=1 + draw.random())
        for i in range(90)))
    assert [(each["kind"], each["evidence"]) for each in found] == [("false-sharing", "inferred")]
    assert found[0]["cost"]["samples"] > 75


def test_an_unsampled_writer_is_still_a_finding(sharing):
    assert [each["cost"]["samples"] for each in sharing(BARE + access(101, HEAP, HITM))] == [100]


@pytest.mark.parametrize("sign, evidence", [
    (HITM, "measured"), ("src=load,lfb,hit,snoop-none weight=200", "inferred")])
def test_adjacent_lines(sharing, program, sign, evidence):
    found = sharing(program + access(101, "padded", STORE) + access(102, "padded+64", sign))
    assert [(each["kind"], each["evidence"], each["lines"]["neighbours"]) for each in found] == [
        ("adjacent-line-sharing", evidence, "elements")]


@pytest.mark.parametrize("flag, kinds", [("shared", ["false-sharing"]), ("", [])])
def test_processes_share_only_shared_mappings(sharing, flag, kinds):
    scenario = f"comm name=app\nmmap2 start={HEAP} file=/dev/shm/ring prot=rw {flag}\n"
    scenario += "fork pid=200 ppid=100\n"
    for pid, offset in ((100, 0), (200, 8)):
        scenario += access(pid, HEAP + offset, f"src=load,locked weight=200 pid={pid}")
    assert [each["kind"] for each in sharing(scenario)] == kinds


CONTROLS = {
    "phases": "".join(access(101 + i % 2, HEAP + i % 2 * 8, ATOMIC, start=1 + i) for i in range(8)),
    "read-only": access(101, HEAP, "src=load,l2,hit,peer weight=90")
    + access(102, HEAP + 8, "src=load,l2,hit,peer weight=90"),
    "migration": "".join(access(101, HEAP, HITM, 20, start=1 + cpu, cpu=cpu)
                         + access(101, HEAP + 8, STORE, 20, start=1 + cpu, cpu=cpu)
                         for cpu in range(4)),
    "hand-over": access(100, HEAP, STORE, 20) + access(100, HEAP, "src=load weight=90", 1, start=9)
    + "".join(access(tid, HEAP + 8, "src=load weight=90", start=2) for tid in (101, 102)),
    "no snoop": access(101, HEAP, STORE) + access(102, HEAP + 8, FAST),
    "padded": "".join(access(101 + i, HEAP + 64 * i, what)
                      for i in (0, 1) for what in (STORE, FAST)),
    "unaligned pair": access(101, HEAP + 64, ATOMIC) + access(102, HEAP + 128, ATOMIC),
    "handful": access(101, HEAP, STORE) + access(102, HEAP + 8, HITM, 5),
    "trivial": access(101, HEAP, STORE) + access(102, HEAP + 8, "src=load weight=50", 30)
    + access(103, HEAP + 4096, "src=load weight=900", 1000),
}


@pytest.mark.parametrize("name", CONTROLS)
def test_controls_raise_nothing(sharing, name):
    assert sharing(BARE + CONTROLS[name]) == []


SPE = "spe midr=neoverse-n1\n" + BARE


def test_a_hundred_peer_hits_in_a_million_records(sharing):
    found = sharing(SPE + access(101, HEAP, "op=store")
                    + access(102, HEAP + 8, "source=peer-core lat=90")
                    + access(103, HEAP + 4096, "source=l1 lat=9", 10**6, step=100))
    assert brief(found) == [("false-sharing", "measured", 100)]


@pytest.mark.parametrize("first, expected", [
    ("source=remote lat=400", []), ("op=store", [("false-sharing", "inferred")])])
def test_a_remote_source_is_no_proof(sharing, first, expected):
    found = sharing(SPE + access(101, HEAP, first) + access(102, HEAP + 8, "source=remote lat=400"))
    assert [each[:2] for each in brief(found)] == expected


def test_spe_with_no_data_source_and_no_context(sharing):
    found = sharing(SPE + "switch cpu=1 tid=101\nswitch cpu=2 tid=102\n"
                    + access(101, HEAP, "op=store no_context")
                    + access(102, HEAP + 8, "lat=120 no_context"))
    assert [each[:2] for each in brief(found)] == [("false-sharing", "inferred")]
    assert sorted(each["tid"] for each in found[0]["accessors"]) == [101, 102]


def test_ibs_with_mostly_other_operations(sharing):
    found = sharing("event name=ibs_op// pmu=ibs_op type=11\n" + BARE
                    + access(101, HEAP, "src=store") + access(102, HEAP + 8, "src=load")
                    + access(103, 0, "src=1", 1050))
    assert [each[:2] for each in brief(found)] == [("false-sharing", "inferred")]
    assert found[0]["cost"]["total"]["samples"] == 200


def test_hybrid_events_count_and_the_auxiliary_does_not(sharing):
    events = ("event name=cpu_core/mem-loads-aux/\nevent name=cpu_core/mem-loads/\n"
              "event name=cpu_atom/mem-loads/\n")
    found = sharing(events + BARE + "".join(
        access(101 + event, HEAP + 8 * event, f"{ATOMIC} event={event}") for event in range(3)))
    assert brief(found) == [("false-sharing", "measured", 200)]


def test_any_thread_count_on_a_large_capture(sharing):
    assert sharing("server source=pebs records=100k depth=3\n")


def test_a_real_pair_with_no_binaries(linesight, captures):
    def kinds(name):
        path = captures / "memory" / f"cfl-c2c-callchain-{name}.data"
        found = json.loads(linesight("explain", "-i", path, "--format", "json").stdout)["findings"]
        return [each["kind"] for each in found if "sharing" in each["kind"]]

    assert kinds("contended")
    assert kinds("fixed") == []
