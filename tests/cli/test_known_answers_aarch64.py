"""The programs with known answers, built for aarch64 and run by qemu, as Arm SPE captures.

The instructions, addresses and threads are those of qemu's trace. The rest is a model: the workers
take turns, and a load comes from the peer's cache if the peer wrote its line last.
"""

import itertools
import re
import subprocess
from collections import namedtuple

import pytest

from aarch64_text import evaluate, meaning
from conftest import run
from known_answers import COMPILERS, FLAGS, PROGRAMS, check_answer, run_json

ROUNDS = 120
PID = 100

Access = namedtuple("Access", "pc address loads stores atomic")


def build(program, compiler, binary):
    driver = COMPILERS[compiler][program.path.suffix]
    command = ([f"aarch64-linux-gnu-{driver}"] if compiler == "gcc" else
               [driver, "--target=aarch64-linux-gnu", "-gdwarf-aranges"])
    run(*command, *FLAGS, f"-DROUNDS={ROUNDS}", "-march=armv8.2-a", "-static", "-Wl,--build-id",
        program.path, "-o", binary)


def traced_ranges(program, binary):
    """The program's own code, and the library's mutexes if it uses them, as (start, size)."""
    spans = re.findall(r"(?m)^ +(\w{16}) (\w{16})$",
                       run("aarch64-linux-gnu-readelf", "-wr", binary))
    if program.needs_libc:
        spans += re.findall(r"(\w+) (\w+) \w _*(?:pthread_mutex_(?:un)?lock|aarch64_(?:cas|swp)4)",
                            run("aarch64-linux-gnu-nm", "-S", binary))
    ranges = {(int(start, 16), int(size, 16)) for start, size in spans}
    return sorted((start, size) for start, size in ranges if start and size)


def accesses_in(log, code):
    for state in log.read_text().split(" PC")[1:]:
        pc, *registers = [int(value, 16) for value in re.findall(r"=(\w{16})", state)[:33]]
        for form, _, loads, stores, atomic, *_ in meaning(*code[pc]).operands:
            yield Access(pc, evaluate(form, registers), loads, stores, atomic)


def trace(program, binary):
    """The accesses of each thread but the first."""
    ranges = traced_ranges(program, binary)
    listing = run("aarch64-linux-gnu-objdump", "-d", f"--start-address={ranges[0][0]}",
                  f"--stop-address={sum(ranges[-1])}", binary)
    code = {int(address, 16): (name, operands)
            for address, name, operands in re.findall(r"(\w+):\t\w+ \t(\S+)\t?(.*)",
                                                      re.sub(r"(\w+) <.*>(?!:)", r"0x\1", listing))}
    wanted = ",".join(f"{start:#x}+{size:#x}" for start, size in ranges)
    with subprocess.Popen(["qemu-aarch64", "-d", "cpu,nochain,tid", "-dfilter", wanted, "-D",
                           f"{binary}.%d", binary],
                          env={"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1"}) as qemu:
        assert qemu.wait() == 0
    logs = sorted(binary.parent.glob(f"{binary.name}.*"), key=lambda log: int(log.suffix[1:]))
    return [list(accesses_in(log, code)) for log in logs if log.suffix != f".{qemu.pid}"]


def take_turns(workers, share_memory):
    """The records of a pair of workers, each given as its ids and its accesses."""
    writers = {}
    for turn in itertools.zip_longest(*(accesses for _, accesses in workers)):
        for cpu, access in enumerate(turn):
            if not access:
                continue
            line = access.address // 64
            from_peer = share_memory and writers.get(line, cpu) != cpu
            if from_peer:
                del writers[line]
            if access.stores:
                writers[line] = cpu
            operation = ("load" if access.loads else "store") + ",atomic" * access.atomic
            source = "source=peer-core lat=100" if from_peer else "source=l1 lat=4"
            yield (f"spe-record cpu={cpu} {workers[cpu][0]} pc={access.pc} va={access.address} "
                   f"op={operation} {source if access.loads else 'lat=4'} step=100k")


def scenario(program, binary, threads):
    text = program.path.read_text()
    forks, maps_shared = "run_processes" in text, "MAP_SHARED" in text
    pages = {access.address & -4096 for accesses in threads for access in accesses}
    mapping = 'shared file="/dev/zero (deleted)" prot=rw' if maps_shared else ""
    workers = [(f"pid={tid if forks else PID} tid={tid}", accesses)
               for tid, accesses in enumerate(threads, PID + 1)]
    lines = ["spe midr=neoverse-n1", "comm name=program",
             *(f"mmap2 start={page} offset={page} {mapping}" for page in sorted(pages)),
             f"binary file={binary}", *(f"fork {ids} ppid={PID}" for ids, _ in workers)]
    for first in range(0, len(workers), 2):
        lines += take_turns(workers[first:first + 2], maps_shared or not forks)
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.path.stem)
def test_the_names_are_the_same(linesight, encode, tmp_path, program, compiler):
    binary = tmp_path / "program"
    build(program, compiler, binary)
    threads = trace(program, binary)
    assert sum(len(accesses) >= ROUNDS for accesses in threads) == 2
    capture = encode(scenario(program, binary, threads))
    findings = run_json(linesight, "explain", "-i", capture)["findings"]
    check_answer(program, findings)
    assert all(finding["evidence"] == "measured" for finding in findings)
