"""Writes the fuzzers' first inputs. Usage: seeds.py ENCODER FOLDER"""

import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.path.append(str(TESTS / "cli"))

import contention  # noqa: E402
import test_ibs as ibs  # noqa: E402
import test_raw_pebs as pebs  # noqa: E402
import test_sample_parts as parts  # noqa: E402
import test_timer as timer  # noqa: E402
from binaries import binaries  # noqa: E402
from containers import (AUXTRACE, COMPRESSED, COMPRESSED2, PEBS, SIDE_BAND, SPE,  # noqa: E402
                        Capture, kind_of, record, words)

EVERY_FIELD = ("default,id,stream_id,read,callchain,raw,branch_stack,regs_user,stack_user,"
               "transaction,regs_intr,cgroup,data_page_size,code_page_size,aux")
TASKS = SIDE_BAND + """
kernel
kernel file=/lib/modules/6.1/ext4.ko start=0xffffffffc0000000 size=64K
ksymbol name=bpf_prog_1 start=0xffffffffc1000000 size=4K
build-id file=/bin/app id=0123456789abcdef0123456789abcdef01234567
mmap2 start=0x20000 file=/dev/shm/queue shared prot=rw
mmap2 start=0x30000 prot=rx
mmap2 start=0x500000 file=/lib/libc.so.6 build_id=00112233
mmap start=0x7ffff000 file=[stack]
fork pid=200 ppid=100
exec pid=200 name=child
switch cpu=1 tid=101
exit pid=200
record type=2 hex=01000000000000000500000000000000
"""
BULKY_FEATURES = 3, 4, 11, 20  # host, release, command line and caches
TEXT = 0x400000
MIXED_LAYOUTS = "server source=spe records=200 cpus=2 lines=64 contended=4 layouts=5 mixed"
SPE_SCENARIOS = [SPE] + [
    f"spe {options}{TASKS}"
    f"spe-record pc=0x401000 op=store va=0x10000 pa=0x5000 layout={layout} repeat=6\n"
    f"spe-record cpu=1 tid=101 pc=0x401040 va=0x10008 source=peer-core lat=90 issue=4 repeat=6\n"
    f"spe-record op=branch,conditional pc=0x401080 target=0x401000 prev=0x401010\n"
    for options, layout in [("midr=ampereone time_mult=3 time_shift=1", "wide"),
                            ("version=1 per_thread", "model"),
                            ("midr=hip12 timeless", "op,+va,align:16,events:4,pc,ts")]]
SCENARIOS = SPE_SCENARIOS + [
    PEBS,
    parts.DEFERRED_CHAINS,
    parts.group() + "sample counts=5,0,7\nsample counts=6,2,7",
    "machine nodes=2 cpuid=GenuineIntel,6,85,4\n"
    f"event fields={EVERY_FIELD} regs_user=0x15 regs_intr=3 read_format=id,group,lost members=2\n"
    f"event name=stores config=1 fields={EVERY_FIELD} flags=sample_id_all,context_switch{TASKS}"
    "default callers=0x401100,0x500010 raw=01020304 branches=2 stack=24 aux=8\n"
    "sample ip=0xffffffff81000100 addr=0x20000 counts=5,6 src=load,remote-ram,hit weight=400\n"
    "sample event=1 tid=101 ip=0x30000 addr=0x20008 transaction=6 src=store,l1,hit,locked\n",
    "event name=cpu-clock type=1 config=0 regs_user=0xff0fff flags=sample_id_all,defer_callchain "
    f"fields=ip,tid,time,period,callchain,regs_user{TASKS}"
    "sample ip=0x401000 callers=0x401100 repeat=3",
    "machine nodes=2" + TASKS + contention.contend(0x10000, 0x10008, 12, ips=(0x401000, 0x401040)),
    "sample ip=0x401000 addr=0x10000 stride=4096 src=load,ram,hit weight=300 repeat=40",
    "\n".join(ibs.header("zen4")) +
    "\nsample repeat=3 " + ibs.registers("zen4", ibs.LOAD | ibs.VALID),
]
LISTINGS = [
    "401000 40 Ljava/lang/String;::hashCode\r\n0x401010 0x8 inner name\n401000 0 empty\n",
    "ffffffff81000000 T _text\nffffffff81000000 W alias\nffffffff81000040 t .Llocal\n"
    "ffffffff82000000 D jiffies\nffffffffc0000000 t ext4_read\t[ext4]\n",
]


def encode(scenario, path):
    subprocess.run([sys.argv[1], "-", "-o", path], input=scenario, text=True, check=True)
    return path


def forms(path):
    yield path.read_bytes()
    yield Capture(path).pipe()
    yield Capture(path).killed()
    yield Capture(path).compress(COMPRESSED).pipe()
    yield Capture(path).compress(COMPRESSED2).file()


def containers(path):
    for scenario in SCENARIOS:
        yield from forms(encode(scenario, path))
    filler = words(1 << 32 | 1, 8, 1, 2) * 4
    for number in [*range(1, 40), 129]:
        capture = Capture(encode("sample", path))
        capture.features = {number: filler}
        yield from (capture.pipe() + record(kind, filler) for kind in (number, 64 + number))
    for machine in "big_endian", "32_bit":
        for scenario in PEBS, SPE:
            yield encode(f"machine {machine}\n{scenario}", path).read_bytes()


def reports(path):
    commands = len(re.findall(r"&ls_\w+_command", (TESTS / "fuzz/fuzz_report.c").read_text()))
    for scenario in SCENARIOS:
        capture = Capture(encode(scenario, path))
        for number in BULKY_FEATURES:
            capture.features.pop(number, None)
        pipe = capture.pipe()
        yield from (bytes([command]) + pipe for command in range(commands))


def spe(path):
    for scenario in SPE_SCENARIOS + ["spe-random records=200", MIXED_LAYOUTS]:
        buffers = [one[48:] for one in Capture(encode(scenario, path)).records
                   if kind_of(one) == AUXTRACE]
        yield from (bytes([core]) + buffer for core, buffer in enumerate(buffers))


def pebs_and_ibs(_):
    records = [pebs.fixed(form, lat=90) + pebs.fixed(form, tsx_tuning=pebs.XABORT | 50)
               for form in pebs.WORDS]
    records.append(pebs.adaptive(lat=90, ax=pebs.AX) + pebs.adaptive(groups=0x11, rest=5))
    records += [struct.pack("<I", ibs.PROCESSORS["zen5"][1]) +
                words(control, 0x401000, 97 << 16, 1, ibs.LOAD | ibs.MISS | ibs.VALID, 8, 8, 0)
                for control in (0x60000, 7 << 48)]
    for form, data in enumerate(records):
        yield from (bytes([form, core]) + data for core in range(15))


def instructions(path):
    """The functions of the timer's tests, each with the rest of the code and the jump tables."""
    for number, isa in enumerate(timer.ISAS):
        link = ["clang", f"--target={isa}-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld",
                f"-Wl,-e0,-Ttext={TEXT:#x},--build-id=none", "-xassembler", "-", "-o", path]
        source = re.sub(r"\.cfi_\w+", "", timer.assembly(isa))
        source = source.replace(".section .rodata", ".text 1")
        subprocess.run(link, input=source, text=True, check=True)
        symbols = re.findall(r"(\w+) (\w+) t case", subprocess.check_output(["nm", "-nS", path],
                                                                            text=True))
        subprocess.run([*link, "-Wl,--oformat=binary"], input=source, text=True, check=True)
        functions = [(int(start, 16), int(size, 16)) for start, size in symbols]
        for (start, size), (_, next_size) in zip(functions, functions[1:]):
            yield (struct.pack("<B2Q2H", number, start, 0x5000, size, next_size) +
                   path.read_bytes()[start - TEXT:])


TARGETS = {
    "container": containers, "spe": spe, "pebs_ibs": pebs_and_ibs, "instructions": instructions,
    "listings": lambda _: map(str.encode, LISTINGS), "report": reports, "binary": binaries,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, seeds in TARGETS.items():
            folder = Path(sys.argv[2], name)
            folder.mkdir(parents=True, exist_ok=True)
            for number, seed in enumerate(seeds(Path(scratch, "seed"))):
                (folder / f"seed-{number}").write_bytes(seed)
