"""Names for the kernel, its modules, BPF programs and JIT code."""

import os
from pathlib import Path

import pytest
from conftest import run
from naming import (PAGE_FAULTS, addresses, build_id, names, place, samples, script,
                    source_lines)

LINKED = 0xffffffff81000000
MOVED = 0xffffffff9a000000
MODULE = 0xffffffffc0100000
KALLSYMS = b"""\
0000000000001000 D per_cpu_thing
ffffffff81000000 T _text
ffffffff81000100 t local_alias
ffffffff81000100 T schedule
ffffffff81000180 t $x
ffffffff81000200 T _etext
ffffffff81000300 R sys_call_table
ffffffff83000000 D jiffies
ffffffff83000008 B _end
ffffffffc0100040 t ext4_write\t[ext4]
ffffffffc0100000 t ext4_read\t[ext4]
"""
KERNEL_SOURCE = """\
void _text(void) {}
int schedule(int cpu) { return cpu + 1; }
"""


def kernel(start, digits="ab" * 20):
    return f"kernel start={start}\nbuild-id file=[kernel.kallsyms] id={digits} kernel\n"


@pytest.fixture
def kallsyms(tmp_path):
    return place(tmp_path / "kallsyms", KALLSYMS)


@pytest.fixture(scope="module")
def vmlinux(compile_c):
    return compile_c(KERNEL_SOURCE, "-nostdlib", "-static", f"-Wl,-Ttext={LINKED:#x},-e,_text")


@pytest.mark.parametrize("start", [LINKED, MOVED])
def test_kallsyms_is_moved_to_the_recorded_place(linesight, encode, kallsyms, start):
    capture = encode(kernel(start) + samples(start + 0x190))
    assert names(linesight, capture, "--kallsyms", kallsyms) == (["schedule+0x90"], "")


def test_kernel_constants_and_data_past_the_mapping(linesight, encode, kallsyms):
    data = {MOVED + 0x308: "sys_call_table", MOVED + 0x2000000: "jiffies",
            0xffff888000001000: "[unknown]"}
    capture = encode(PAGE_FAULTS + kernel(MOVED) +
                     "".join(f"sample ip={MOVED} addr={at}\n" for at in data))
    lines = script(linesight, capture, "addr,sym,ip", "--kallsyms", kallsyms)[0]
    assert [line.split()[1] for line in lines] == list(data.values())


def test_the_running_kernel_does_not_stand_in(linesight, encode):
    found, warnings = names(linesight, encode(kernel(LINKED) + samples(LINKED + 0x100000)))
    assert found == ["[unknown]"]
    assert warnings.count("\n") == 1 and "ab" * 20 in warnings and "--kallsyms" in warnings


@pytest.mark.parametrize("same_host", [True, False])
def test_with_no_build_id_the_running_kernel_goes_by_host(linesight, encode, same_host):
    rows = map(str.split, Path("/proc/kallsyms").read_text().splitlines())
    running = {row[2]: int(row[0], 16) for row in rows if row[2] in ("_text", "schedule")}
    host = os.uname()
    capture = encode(f"machine release={host.release} "
                     f"hostname={host.nodename if same_host else 'elsewhere'}\n"
                     f"kernel start={MOVED} size=64M\n" +
                     samples(MOVED + running["schedule"] - running.get("_text", 0)))
    # The addresses are all 0 when this user may not see them.
    named = same_host and running.get("_text")
    assert names(linesight, capture)[0] == ["schedule+0x0" if named else "[unknown]"]


def test_cached_kallsyms(linesight, encode, tmp_path):
    place(tmp_path / ".debug" / "[kernel.kallsyms]" / ("ab" * 20) / "kallsyms", KALLSYMS)
    capture = encode(kernel(MOVED) + samples(MOVED + 0x100))
    assert names(linesight, capture, env={"HOME": str(tmp_path)}) == (["schedule+0x0"], "")


@pytest.mark.parametrize("start, name", [(LINKED, "ext4_write+0x4"), (MOVED, "[unknown]")])
def test_modules_only_from_the_same_boot(linesight, encode, kallsyms, start, name):
    capture = encode(kernel(start) + f"kernel file=/absent/ext4.ko start={MODULE} size=8K\n" +
                     samples(MODULE + 0x44))
    assert names(linesight, capture, "--kallsyms", kallsyms)[0] == [name]


def test_module_file(linesight, encode, tmp_path):
    module = tmp_path / "demo.ko"
    run("cc", "-c", "-xc", "-", "-o", module, input=KERNEL_SOURCE)
    capture = encode(kernel(LINKED) + f"kernel file={module} start={MODULE} size=8K\n" +
                     samples(MODULE + addresses(module)["schedule"] + 1))
    assert names(linesight, capture)[0] == ["schedule+0x1"]


def test_vmlinux(linesight, encode, vmlinux):
    ip = addresses(vmlinux)["schedule"] - LINKED + MOVED
    capture = encode(kernel(MOVED, build_id(vmlinux)) + samples(ip))
    for option in ("--vmlinux", vmlinux), ("--binaries", vmlinux.parent):
        assert names(linesight, capture, *option) == (["schedule+0x0"], "")
        assert source_lines(linesight, capture, *option) == ["program.c:2"]
    found, warnings = names(linesight, encode(kernel(MOVED) + samples(ip)), "--vmlinux", vmlinux)
    assert found == ["[unknown]"] and "another build" in warnings


def test_bpf_program(linesight, encode):
    capture = encode(kernel(LINKED) + f"ksymbol name=bpf_prog_1_demo start={MODULE} size=64\n" +
                     samples(MODULE + 8))
    assert names(linesight, capture) == (["bpf_prog_1_demo+0x8"], "")


def test_jit_map(linesight, encode, tmp_path):
    place(tmp_path / "tmp" / "perf-100.map",
          b"\xef\xbb\xbf10000 100 old\r\n"
          b"0x10040 0x20 LazyCompile:*new app.js:1\r\n"
          b"not a symbol\r\n\r\n"
          b"10300 10 lone\r10310 10 return\r"
          b"10210 10 replaced\n"
          b"10200  80\tf")
    capture = encode("mmap2 start=0x10000 size=4K prot=rwx\n" +
                     samples(0x10010, 0x10044, 0x10060, 0x10100, 0x10214, 0x10300, 0x10310))
    assert names(linesight, capture, "--symfs", tmp_path) == (
        ["old+0x10", "LazyCompile:*new app.js:1+0x4", "old+0x60", "[unknown]", "f+0x14",
         "lone+0x0", "return+0x0"], "")


def test_jit_regions_with_one_offset_keep_their_own_lines(linesight, encode, tmp_path):
    """Anonymous mappings that perf finds in /proc all have offset 0."""
    place(tmp_path / "tmp" / "perf-100.map", b"10000 100 first\n50000 100 second\n")
    capture = encode("mmap2 start=0x10000 prot=rwx\nmmap2 start=0x50000 prot=rwx\n" +
                     samples(0x10010, 0x10010, 0x50010))
    report = linesight("report", "-q", "-s", "srcline", "-F", "sample,srcline", "-i", capture,
                       "--symfs", tmp_path)
    assert report.stdout.split() == ["2", "first+16", "1", "second+16"]


def test_a_symbol_that_runs_past_the_last_address_ends_there(linesight, encode, tmp_path):
    place(tmp_path / "tmp" / "perf-100.map", b"10000 ffffffffffffffff endless\n")
    capture = encode("mmap2 start=0x10000 size=4K prot=rwx\n" + samples(0x10010))
    assert names(linesight, capture, "--symfs", tmp_path) == (["endless+0x10"], "")
