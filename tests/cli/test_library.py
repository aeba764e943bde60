"""liblinesight, as programs that are built against an installed copy see it."""

import json
import os
import re
import shutil
from collections import Counter

import pytest

from conftest import BUILD, ROOT, Tool, run
from containers import COMPRESSED2, Capture

CACHE = dict(re.findall(r"^(\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M))
HEADER = (ROOT / "include/linesight.h").read_text()
STRICT = ["-Wall", "-Wextra", "-Werror"]
NUMBERS = ["time", "ip", "addr", "phys_addr", "latency", "timer_ns", "period", "data_src"]
IDS = ["cpu", "pid", "tid", "data_offset"]
TEXTS = ["host", "event", "comm", "function", "dso", "build_id", "data", "variable", "type",
         "storage", "data_dso"]
FLAGS = ["load", "store", "locked", "tlb_miss", "l1", "fill_buffer", "l2", "llc", "hitm", "peer",
         "dram", "remote"]
NO_SOURCE = 0x1e05080021


@pytest.fixture(scope="module")
def libdir(tmp_path_factory):
    """Of a tree that was installed, and then moved."""
    folder = tmp_path_factory.mktemp("library")
    run("cmake", "--install", BUILD, "--component", "library",
        env={**os.environ, "DESTDIR": str(folder / "staged")})
    (folder / "staged").rename(folder / "moved")
    return next(folder.rglob("linesight.pc")).parents[1]


@pytest.fixture(scope="module")
def pkg_config(libdir):
    env = {**os.environ, "PKG_CONFIG_PATH": str(libdir / "pkgconfig")}
    return lambda *options: run("pkg-config", *options, "linesight", env=env).split()


@pytest.fixture(scope="module")
def build(libdir, pkg_config, tmp_path_factory):
    """In every build but TSan's, a program that leaks fails."""

    def build(source, *flags, compiler=CACHE["CMAKE_C_COMPILER"]):
        folder = tmp_path_factory.mktemp("client")
        run(compiler, source, "-o", folder / "client", *STRICT, *flags,
            f"-fsanitize={CACHE['LINESIGHT_SANITIZE'] or 'leak'}",
            *pkg_config("--cflags", "--libs"), f"-Wl,-rpath,{libdir}")
        return Tool(folder / "client", folder)

    return build


@pytest.fixture(scope="module")
def example(build):
    return build(ROOT / "examples/slow-accesses.c")


@pytest.fixture(scope="module")
def dump(build):
    tool = build(ROOT / "tests/library/dump.c")
    return lambda *args: [dict(cell.split("=", 1) for cell in line.split("\t"))
                          for line in tool(*args).stdout.splitlines()]


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c("struct shard { long hits, misses; } shards[8];\n"
                     "int main(int count, char **words) { return shards[count].hits; }")


@pytest.fixture(scope="module")
def server(encode, program):
    return lambda source, records: encode(
        f'server source={source} records={records} cpus=4 burst=100 binary="{program}"')


def exported(linesight, capture, *options):
    text = linesight("export", "-i", capture, "--format=jsonl", "-o", "-", *options).stdout
    return [json.loads(line) for line in text.splitlines()]


def flags_of(row):
    return {name for bit, name in enumerate(FLAGS) if int(row["flags"]) >> bit & 1}


def same_rows(ours, theirs):
    """Compares them in any order, and counts them."""

    def our(row):
        flags = flags_of(row)
        cells = {**row, "data_src": 0} if int(row["data_src"]) == NO_SOURCE else row
        return (*(int(cells[name]) for name in NUMBERS + IDS), *map(row.get, TEXTS),
                *(name in flags for name in ("load", "store", "locked", "hitm", "peer")))

    def their(row):
        return (*(int(str(row[name] or 0), 0) for name in NUMBERS),
                *(-1 if row[name] is None else row[name] for name in IDS), *map(row.get, TEXTS),
                *(name in (row["op"] or "") for name in ("load", "store")),
                *(bool(row[name]) for name in ("locked", "hitm", "peer")))

    assert Counter(map(our, ours)) == Counter(map(their, theirs))
    return len(ours)


@pytest.mark.parametrize("form", ["plain", "zstd", "piped", "cut"])
@pytest.mark.parametrize("source", ["spe", "pebs"])
def test_the_example_agrees_with_export(linesight, example, server, tmp_path, source, form):
    capture = Capture(server(source, "1k"))
    if form == "zstd" and source == "spe":
        side_band = [record for record in capture.records if record[0] != 71]
        trace = [record for record in capture.records if record[0] == 71]
        capture.records = side_band
        capture.compress(COMPRESSED2).records += trace
    elif form == "zstd":
        capture.compress(COMPRESSED2)
    data = capture.pipe() if form == "piped" else capture.file()
    path = tmp_path / "perf.data"
    path.write_bytes(data[:len(data) * 3 // 4] if form == "cut" else data)

    result = example("-" if form == "piped" else path, 20, input=data, text=False)
    cells = [line.split("\t") for line in result.stdout.decode().splitlines()]
    expected = Counter(
        tuple(str(row[name] or "?") for name in ("latency", "comm", "function", "data"))
        for row in exported(linesight, path) if (row["latency"] or 0) >= 20)
    assert len(expected) > 20 and Counter((*row[:3], row[4]) for row in cells) == expected
    assert (b"is cut short" in result.stderr) == (form == "cut")


def test_source_lines_are_those_of_script(linesight, example, server, program):
    capture = server("pebs", "1k")
    found = [line.split("\t")[3] for line in example(capture, 0).stdout.splitlines()]
    script = linesight("script", "-i", capture, "-F", "ip,srcline").stdout
    lines = re.findall(r"program\.c:\d+", script)
    assert lines and Counter(f"{program.parent}/{line}" for line in lines) == Counter(
        line for line in found if line != "?:0")


@pytest.mark.parametrize("source", ["spe", "pebs"])
def test_every_cell_agrees_with_export(linesight, dump, server, source):
    capture = server(source, "2k")
    assert same_rows(dump(capture), exported(linesight, capture)) > 1000


def test_timer_samples_agree_with_export(linesight, dump, stored_demo):
    capture = stored_demo / "before/perf.data"
    rows = dump(capture, capture.parent, capture.parent)
    assert any("type" in row and int(row["timer_ns"]) for row in rows)
    assert same_rows(rows, exported(linesight, capture, "--symfs", capture.parent,
                                    "--binaries", capture.parent))


def test_real_captures_agree_with_export(linesight, dump, captures):
    paths = [*captures.glob("memory/*.data"), *captures.glob("spe/a*.data")]
    small = [path for path in paths if path.stat().st_size < 1 << 20]
    assert sum(same_rows(dump(path), exported(linesight, path)) for path in small) > 1000


def test_flags(dump, encode):
    expected = {
        "load,l1,hit,locked": "load l1 locked", "store,l1,hit": "store l1",
        "store,l1,miss,tlb-l2,tlb-miss": "store tlb_miss", "load,store": "load store",
        "load,lfb,hit": "load fill_buffer", "load,l2,hit": "load l2", "load,l3,hit": "load llc",
        "load,l3,hit,hitm": "load hitm", "load,l2,hit,peer": "load l2 peer",
        "load,ram,hit": "load dram", "load,remote-ram,hit": "load dram remote",
        "load,remote-cache,hit,hitm": "load hitm remote", "load,l3,hit addr=0": "load",
    }
    rows = dump(encode("default addr=8\n" + "".join(f"sample src={src}\n" for src in expected)))
    assert list(map(flags_of, rows)) == [set(flags.split()) for flags in expected.values()]


def test_places_tell_shared_memory_from_private(dump, encode):
    rows = dump(encode("""
        machine line_size=128 arch=aarch64
        mmap2 pid=1 start=0x10000 file=/dev/shm/ring prot=rw shared
        mmap2 pid=2 start=0x50000 file=/dev/shm/ring prot=rw shared
        sample pid=1 addr=0x10000
        sample pid=2 addr=0x50078
        sample pid=2 addr=0x50080
        sample pid=1 addr=0x90000
        sample pid=2 addr=0x90000"""))
    lines = [row["cache_line"] for row in rows]
    assert lines[0] == lines[1] and len(set(lines)) == 4 and rows[0]["arch"] == "aarch64"


def test_text_is_safe_and_losses_are_told(example, dump, encode):
    capture = encode('machine hostname="a\033b"\nevent name="c\033d"\ncomm name="e\033\udcff"\n'
                     'mmap2 start=0x400000 file="/no/f\033g"\nsample ip=0x400000\n'
                     "record type=2 hex=00000000000000000500000000000000")
    row, = dump(capture)
    assert [row[name] for name in ("host", "event", "comm", "dso")] == ["a?b", "c?d", "e??", "f?g"]
    warnings = example(capture, 0).stderr
    assert "f?g" in warnings and "5 records" in warnings and "\033" not in warnings


def test_the_promises_of_the_header(build, server, tmp_path):
    spe, pebs = server("spe", "30k"), server("pebs", "20k")
    tool = build(ROOT / "tests/library/promises.c", "-Wno-missing-field-initializers",
                 "-Wl,--no-as-needed", "-lcmocka", "-pthread")
    result = tool(spe, pebs, shutil.copy(pebs, tmp_path), cwd=tmp_path)
    # All that is printed is cmocka's.
    assert all(line.startswith("[") for line in (result.stdout + result.stderr).splitlines())


@pytest.mark.parametrize("compiler, name, standard", [("cc", "a.c", "c99"),
                                                      ("c++", "a.cpp", "c++11")])
def test_the_header_stands_alone(build, pkg_config, linesight, tmp_path, compiler, name, standard):
    (tmp_path / name).write_text("#include <linesight.h>\n#include <linesight.h>\n"
                                 "#include <stdio.h>\n"
                                 "int main(void) { puts(linesight_version()); }\n")
    tool = build(tmp_path / name, f"-std={standard}", "-pedantic", compiler=compiler)
    version = tool().stdout.split()
    assert version == pkg_config("--modversion") and version[0] in linesight("--version").stdout


def test_it_exports_the_header_and_needs_no_terminal_or_protobuf(libdir):
    library = libdir / "liblinesight.so"
    symbols = run("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    declared = set(re.findall(r"\b(linesight_\w+)\(", HEADER))
    assert set(symbols) == {f"{name}@@LINESIGHT_1" for name in declared} | {"LINESIGHT_1"}
    dynamic = run("readelf", "-d", library)
    assert "[liblinesight.so.1]" in dynamic and "libdw" in dynamic
    assert not re.search("curses|tinfo|protobuf|RUNPATH|TEXTREL", dynamic)


@pytest.mark.uninstrumented
def test_it_leaves_the_process_alone(libdir):
    used = run("nm", "-D", "--undefined-only", libdir / "liblinesight.so")
    names = set(re.findall(r" (\w+)(?:@|$)", used, re.M))
    banned = {"stdout", "stderr", "printf", "puts", "perror", "signal", "sigaction", "setrlimit64",
              "setenv", "setlocale", "chdir", "fork"}
    assert "pread64" in names and not names & banned


def test_the_benchmark_sums_every_access(linesight, server, tmp_path):
    capture = server("spe", "2k")
    latencies = [row["latency"] or 0 for row in exported(linesight, capture)]
    printed = Tool(BUILD / "linesight-iterate", tmp_path)("-i", capture, "-j", 3).stdout
    assert re.match(rf"{len(latencies)} accesses, \d+ loads, {sum(latencies)} cycles", printed)
