"""`explain` on data that the code touching it cannot name, and on binaries with few names."""

import json
import subprocess

import pytest

from contention import HITM, STORE, start

SOURCE = """
#include <pthread.h>
struct account { pthread_mutex_t lock; long balance, spare[2], audits; };
struct half { int lock, used; long count, spare; };
struct other { double x, y, z, w, v, u; };
void deposit(struct account *account) { account->balance = 1; }
void audit(struct account *account) { account->audits = 1; }
void count(struct half *half) { half->count = 1; }
void reuse(struct other *other) { other->u = 0; }
void tally(long *hits) { *hits = 1; }
void score(long *points) { *points = 2; }
int main(void) { return 0; }
"""
HEAP, DATA, LIBC = 0x10000000, 0x600000, 0x7F0000000000
MAPS = (f"mmap2 start={HEAP} size=1M\nmmap2 start={LIBC} size=1M file=/none/libc.so.6\n"
        "mmap2 start=0x400000 size=64K file=/none/app\n"
        f"mmap2 start={DATA} size=8K offset=64K prot=rw file=/none/app\n")
ATOMIC = HITM + ",locked"


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(SOURCE, "-O2", "-fcf-protection=none")


def use(thread, ip, addr, what=STORE):
    weight = "" if what.startswith(STORE) else " weight=200"
    return (f"sample tid={101 + thread} cpu={thread} time={10**9 + 10**6 + thread} step=100000 "
            f"ip={ip} addr={addr} {what}{weight} repeat=100\n")


def both(*access):
    return use(0, *access) + use(1, *access)


def lock(address):
    return both(LIBC + 0x500, address, ATOMIC)


@pytest.fixture(scope="module")
def findings(linesight, encode):
    def findings(scenario, program=None):
        capture = encode(start(program) + MAPS + scenario)
        return json.loads(linesight("explain", capture, "--format", "json").stdout)["findings"]

    return findings


@pytest.mark.parametrize("function, offset", [("deposit", 40), ("audit", 64)])
def test_a_mutex_is_named_by_other_accesses_to_its_object(findings, program, function, offset):
    found = findings(lock(HEAP) + both(function, HEAP + offset), program)
    assert "struct account.lock" in found[0]["data"]
    assert "It is a lock" in found[0]["advice"]


def test_each_object_on_a_line_names_its_own_bytes(findings, program):
    found, = findings("".join(use(i, LIBC, half, ATOMIC) + use(i, "count", half + 8)
                              for i, half in enumerate((HEAP, HEAP + 32))), program)
    assert sorted(found["data"]) == ["struct half.count", "struct half.lock"]


def test_memory_with_two_types_names_nothing_more(findings, program):
    found, = findings(lock(HEAP) + both("deposit", HEAP + 40) + both("reuse", HEAP + 40), program)
    assert sorted(filter(None, (part["name"] for part in found["parts"]))) == [
        "struct account.balance", "struct other.u"]


def test_unrelated_numbers_are_separate_findings(findings, program):
    scenario = "".join(use(i, ip, base + 8 * i, "src=store,l1,miss") for i in range(2)
                       for ip, base in (("tally", HEAP), ("score", HEAP + 4096)))
    assert [each["name"] for each in findings(scenario, program)] == [
        "long used by tally", "long used by score"]


def test_the_mutex_code_does_not_join_lines(findings):
    found = findings(lock(DATA) + lock(DATA + 0x110) + both(0x401000, DATA + 0x138)
                     + lock(DATA + 0x220))
    assert sorted(each["name"] for each in found) == ["app+0x10000", "app+0x10100", "app+0x10200"]
    assert all("It is a lock" in each["advice"] for each in found)


def test_slots_beside_a_lock_are_falsely_shared(findings):
    slots = "".join(use(i, 0x401000, DATA + 8 * i) for i in range(2))
    found, = findings(lock(DATA + 16) + slots)
    assert found["kind"] == "mixed-sharing"
    assert found["advice"].startswith("Each thread writes a slot of its own, as at byte 0")


def test_a_sum_over_lines_of_a_symbol_names_no_one_offset(findings, compile_c):
    program = compile_c("long slots[16] __attribute__((aligned(128))); int main(void) {}", "-g0")
    found, = findings("".join(use(i, 0x401000, f"slots+{64 * line + 8 * i}", ATOMIC)
                              for line in range(2) for i in range(2)), program)
    assert [(part["name"], part["offset"]) for part in found["parts"]] == [
        ("slots", 0), ("slots", 8)]


def test_callers_end_with_the_code_and_missing_files_are_named_once(linesight, encode):
    capture = encode(start().replace("comm", "event fields=default,callchain\ncomm", 1) + MAPS
                     + both(LIBC + 0x500, HEAP, f"{ATOMIC} callers=0x401234,{HEAP},0x401300"))
    result = linesight("explain", capture, "--all")
    assert "libc.so.6+0x500\n        called from app+0x1234\n" in result.stdout
    assert "Names need the recorded build of libc.so.6" in result.stdout
    assert "no names" not in result.stderr + linesight("diff", capture, capture).stderr


def test_code_in_a_stripped_binary_is_given_as_addr2line_takes_it(linesight, encode, compile_c):
    program = compile_c(SOURCE, "-O2", "-no-pie", name="fixed")
    symbols = subprocess.check_output(["nm", program], text=True).splitlines()
    address, = (int(line.split()[0], 16) for line in symbols if line.endswith(" tally"))
    subprocess.run(["strip", program], check=True)
    capture = encode(start() + f"binary file={program}\nmmap2 start={HEAP}\n"
                     + both(address, HEAP, ATOMIC))
    assert f"fixed+{address:#x}\n" in linesight("explain", capture).stdout


def test_with_no_writer_in_sight_padding_is_not_ruled_out(findings):
    found, = findings(use(0, 0x401000, HEAP, HITM))
    assert found["advice"].startswith("No write to the line was sampled")
