"""Each limit in docs/limits.md, at it and past it."""

import os
import struct

import pytest
from containers import ATTR, COMPRESSED, PEBS, SIDE_BAND, Capture, record, words
from every_command import arguments
from naming import names, place, samples

NR_CPUS, CPU_TOPOLOGY, NUMA_TOPOLOGY, PMU_MAPPINGS, MEM_TOPOLOGY = 7, 13, 14, 16, 22
KERNEL, DEFERRED = 2**64 - 128, 2**64 - 640
CHAINS = "event fields=default,callchain flags=sample_id_all,defer_callchain" + SIDE_BAND
COMMANDS = ["explain", "c2c report", "mem report", "script"]


def numbers(*values):
    return struct.pack(f"<{len(values)}I", *values)


def string(text):
    return numbers(8) + text.encode().ljust(8, b"\0")


def with_features(encode, features):
    capture = Capture(encode(PEBS))
    capture.features.update(features)
    return capture.file()


def cpus(encode, count):
    return with_features(encode, {NR_CPUS: numbers(count, count),
                                  CPU_TOPOLOGY: numbers(0, 0) + numbers(0, 0) * count})


def nodes(encode, count):
    entries = (numbers(node) + words(0, 0) + string(str(node)) for node in range(count))
    return with_features(encode, {NUMA_TOPOLOGY: numbers(count) + b"".join(entries)})


def pmus(encode, count):
    entries = (numbers(100) + string("uncore")) * count
    return with_features(encode, {PMU_MAPPINGS: numbers(count) + entries})


def memory_ranges(encode, count):
    """Every other block is present."""
    bitmap = b"\x55" * (count // 4) + bytes([count % 4]) + bytes(7)
    header = words(1, 1 << 27, 1, 0, 0, 8 * len(bitmap))
    return with_features(encode, {MEM_TOPOLOGY: header + bitmap})


def events(encode, count):
    capture = Capture(encode(PEBS))
    attr = capture.events[0][:136]
    capture.records[:0] = [record(ATTR, attr + words(1 << 32 | i)) for i in range(count - 1)]
    return capture.pipe()


def deferred_frames(encode, count):
    part = words(7, count, *range(0x401000, 0x401000 + count))
    return encode(f"{CHAINS}sample addr=0x10000 chain={KERNEL},{DEFERRED},7\n"
                  f"record type=22 hex={part.hex()}").read_bytes()


def overlaps(encode, count):
    """Children map over their parent's 1,040 pages, of which 16 are free each time."""
    lines = [f"mmap2 start={page << 12} time=1g" for page in range(1, 1041)]
    for pid, done in enumerate(range(0, count, 1024), 1000):
        lines += [f"fork pid={pid} ppid=100",
                  f"mmap2 pid={pid} start=4K size={min(count - done, 1024) + 16 << 12}"]
    return encode("\n".join(lines) + "\nsample addr=0x10000").read_bytes()


@pytest.mark.parametrize("make, limit, things", [
    (cpus, 16384, "CPUs"),
    (nodes, 1024, "NUMA nodes"),
    (pmus, 16384, "PMUs"),
    (memory_ranges, 1 << 20, "ranges of physical memory"),
    (events, 16384, "events"),
    (deferred_frames, 4096, "frames in a deferred call chain"),
    (overlaps, 1 << 22, "overlaps between mappings"),
])
def test_a_count(linesight, encode, tmp_path, make, limit, things):
    path = place(tmp_path / "perf.data", make(encode, limit))
    for command in COMMANDS[-1:] if make == overlaps else COMMANDS:
        assert linesight(*arguments(command, path)).stdout
    result = linesight("script", "-i", place(path, make(encode, limit + 1)), check=False)
    assert (result.returncode, result.stdout, result.stderr) == (
        1, "", f"linesight: {path} has more than {limit} {things}, which is the limit\n")


def test_a_chain_that_fills_its_record(linesight, encode, tmp_path):
    capture = Capture(encode("event fields=ip,tid,time,callchain\nsample chain=1"))
    head = capture.records[-1][8:32]
    depth = 8186
    for claimed, shown in ((depth, depth), (depth + 1, 0), (2**64 - 1, 0)):
        capture.records[-1] = record(9, head + words(claimed, *range(1, depth + 1)))
        path = place(tmp_path / "perf.data", capture.file())
        result = linesight("script", "-F", "ip", "--max-stack", 10000, "-i", path)
        assert len(result.stdout.split()) == shown
        assert ("1 malformed" in result.stderr) == (not shown)


def packed_zeros(size):
    """A zstd frame of blocks that each repeat one byte, and the record that holds it."""
    sizes = [min(size - done, 1 << 17) for done in range(0, size, 1 << 17)]
    frame = b"\x28\xb5\x2f\xfd\x00\x38" + b"".join(numbers(part << 3 | 2) for part in sizes)
    return record(COMPRESSED, frame), len(frame)


def test_the_decompressed_size_of_all_parts_together(linesight, encode, tmp_path):
    place(tmp_path / "data", encode(PEBS))
    first, first_size = packed_zeros(200 << 20)
    place(tmp_path / "data.0", first)
    size = 0
    for _ in range(9):  # The allowance grows with the frame.
        size = (56 << 20) + 1000 * (first_size + packed_zeros(size)[1])
    place(tmp_path / "data.1", packed_zeros(size)[0])
    assert linesight("script", "-i", tmp_path).stdout
    place(tmp_path / "data.1", packed_zeros(size + 1)[0])
    result = linesight("script", "-i", tmp_path, check=False)
    assert result.returncode == 1
    assert "over 1000 times its size, which is the limit" in result.stderr


@pytest.mark.parametrize("depth", [64, 65, 400])
def test_type_nesting(linesight, encode, compile_c, depth):
    source = "struct s1 { long m; };\n" + "".join(
        f"struct s{n + 1} {{ struct s{n} m; }};\n" for n in range(1, depth))
    program = compile_c(source + f"struct s{depth} deep = {{1}}; int main(void) {{}}")
    capture = encode(f"binary file={program}\nsample ip=main addr=deep")
    result = linesight("export", "--format", "csv", "-o", "-", "-i", capture)
    assert ("deep" + ".m" * depth in result.stdout) == (depth == 64)
    assert ("nest more than 64 deep, which is the limit" in result.stderr) == (depth > 64)


def test_a_jit_map_past_its_size_is_not_read(linesight, encode, tmp_path):
    capture = encode("default pid=9999999\nmmap2 start=0x1000 prot=rx\n" + samples(0x1000))
    path = place(tmp_path / "tmp" / "perf-9999999.map", b"1000 10 compiled\n")
    assert names(linesight, capture, "--symfs", tmp_path)[0] == ["compiled+0x0"]
    os.truncate(path, (1 << 30) + 1)
    found, warnings = names(linesight, capture, "--symfs", tmp_path)
    assert found == ["[unknown]"] and "no names for /tmp/perf-9999999.map" in warnings
