"""Names of data. The offsets are worked out by hand, and are the same on x86-64 and aarch64."""

import csv
import random
import re

import pytest
from conftest import BUILD, Tool, run
from naming import addresses, place

C_SOURCE = """\
#include <pthread.h>
#include <stdatomic.h>
struct stats { long hits, misses; };
typedef struct { char tag; struct stats stats; } shard_t;
shard_t shards[8];
volatile long grid[2][3];
struct { int a, b, c, d; } nameless;
struct mixed { int kind; union { long whole; struct { int low, high; }; }; } mixed;
union slot { long count; char pad[64]; } slots[2];
struct bits { unsigned a : 3, b : 5; long gap; unsigned c : 12; long end; } bits;
struct guarded { pthread_mutex_t lock; pthread_spinlock_t spin; _Atomic struct stats all; } guarded;
struct tail { int count; long items[]; } tail = {2, {1, 2}};
struct wide { _Alignas(64) atomic_long value; } wide;
struct __attribute__((packed)) tight { char c; long l; } tight;
struct stats *const *pointer;
int main(int count, char **v) { static volatile struct stats calls[2]; return calls[count].hits++; }
"""
# A symbol, an offset, and the name of an 8-byte access there.
C_NAMES = [
    ("shards", 3 * 24 + 8, "shards[3].stats.hits"),
    ("shards", 7 * 24 + 16, "shards[7].stats.misses"),
    ("shards", 2, "shards[0]+0x2"),
    ("grid", 40, "grid[1][2]"),
    ("nameless", 8, "nameless.c"),
    ("mixed", 8, "mixed.whole"),
    ("slots", 64, "slots[1].count"),
    ("slots", 80, "slots[1].pad[16]"),
    ("bits", 0, "bits.{a,b}"),
    ("bits", 17, "bits.c"),
    ("guarded", 8, "guarded.lock"),
    ("tail", 16, "tail.items[1]"),
    ("wide", 0, "wide.value"),
    ("tight", 1, "tight.l"),
    ("calls", 24, "calls[1].misses"),
]
C_TYPES = {
    "shards": ["shard_t[8]", "192", "8", "5"],
    "grid": ["long[2][3]", "48", "8", "6"],
    "nameless": ["struct {a, b, c, ...}", "16", "4", "7"],
    "wide": ["struct wide", "64", "64", "13"],
    "tight": ["struct tight", "9", "1", "14"],
    "pointer": ["struct stats **", "8", "8", "15"],
}

CPP_SOURCE = """\
#include <array>
#include <atomic>
#include <mutex>
struct Empty {};
struct Base { Base() {} long id; int small; };
namespace pool {
template <class T> struct Slot : Empty, Base { int tucked; static long made; std::atomic<T> hits; };
template <> long Slot<int>::made = 1;
std::array<Slot<int>, 4> slots;
struct Outer { struct Inner { std::mutex lock; } inner; } outer;
Outer::Inner spare;
}
struct Top { long top; };
struct Left : virtual Top { long left; };
struct Right : virtual Top { long right; };
struct Diamond : Left, Right { long own; } diamond;
struct Keyed { virtual void key(); long value; };
struct Holder { long first; Keyed keyed; } holder;
int main() { return pool::slots[1].hits++; }
"""
CPP_OTHER = "struct Keyed { virtual void key(); long value; };\nvoid Keyed::key() {}\n"
CPP_NAMES = [
    ("slots", 24, "pool::slots[1].id"),
    ("slots", 24 + 12, "pool::slots[1].tucked"),
    ("slots", 48 + 16, "pool::slots[2].hits"),
    ("made", 0, "pool::Slot<int>::made"),
    ("outer", 8, "pool::outer.inner.lock"),
    ("diamond", 24, "diamond.right"),
    ("diamond", 32, "diamond.own"),
    ("diamond", 40, "diamond.top"),
    ("holder", 16, "holder.keyed.value"),
]

RUST_SOURCE = """\
use std::{cell::UnsafeCell, sync::atomic::{AtomicU64, Ordering}};
#[repr(C)] pub struct Stats { hits: AtomicU64, pair: UnsafeCell<(u64, u64)> }
unsafe impl Sync for Stats {}
static STATS: Stats = Stats { hits: AtomicU64::new(0), pair: UnsafeCell::new((1, 2)) };
fn main() { STATS.hits.fetch_add(unsafe { (*STATS.pair.get()).1 }, Ordering::Relaxed); }
"""

HEAP = 0x10000
MEMORY = f"""\
mmap2 start={HEAP} file=[heap]
mmap2 start=0x20000 file=[stack]
mmap2 start=0x30000
mmap2 start=0x40000 file=/absent/ring prot=rw shared
mmap2 start=0x50000 file=/absent/table prot=r
"""


@pytest.fixture(scope="module")
def describe(encode, tmp_path_factory):
    """describe(scenario) returns the columns of tests/tools/name_data.c for each sample."""
    tool = Tool(BUILD / "name-data", tmp_path_factory.mktemp("home"))

    def describe(scenario, width=8, *more):
        output = tool(encode(scenario), width, *more).stdout
        return [line.split("\t") for line in output.split("\n")[:-1]]

    return describe


def touching(program, places):
    """A scenario that loads from each (symbol, offset). The symbol may be mangled or numbered."""
    symbols = addresses(program)
    lines = [f"binary file={program}"]
    for word, offset, *_ in places:
        symbol = min((name for name in symbols if word in name), key=len)
        lines.append(f"sample ip=1 addr={symbol}+{offset}")
    return "\n".join(lines) + "\n"


def assert_names(describe, program, expected, width=8):
    found = [row[0] for row in describe(touching(program, expected), width)]
    assert found == [name for _, _, name in expected]


@pytest.mark.parametrize("build", [
    "gcc", "gcc -gdwarf-2", "gcc -gdwarf-3", "gcc -gdwarf-4 -fdebug-types-section",
    "gcc -flto -rdynamic", "gcc -gdwarf64", "clang", "clang -gdwarf-2", "clang -gdwarf-4",
    "aarch64-linux-gnu-gcc"])
def test_c_globals(describe, compile_c, build):
    compiler, *flags = build.split()
    program = compile_c(C_SOURCE, *flags, compiler=compiler)
    assert_names(describe, program, C_NAMES)
    rows = describe(touching(program, [(name, 0) for name in C_TYPES]))
    assert [row[3:] for row in rows] == list(C_TYPES.values())
    assert {row[1] for row in rows} == {"global"}


def test_the_width_settles_a_union_or_nothing_does(describe, compile_c):
    program = compile_c(C_SOURCE)
    assert_names(describe, program, [("mixed", 12, "mixed.high"), ("guarded", 40, "guarded.spin"),
                                     ("guarded", 56, "guarded.all")], width=4)
    assert_names(describe, program, [("slots", 64, "slots[1]")], width=0)


@pytest.mark.parametrize("build", [
    "g++", "g++ -gdwarf-4 -fdebug-types-section", "g++ -flto -rdynamic", "clang++",
    "clang++ -gdwarf-4", "clang++ -fdebug-types-section", "aarch64-linux-gnu-g++"])
def test_cpp_globals(describe, compile_c, tmp_path, build):
    compiler, *flags = build.split()
    other = place(tmp_path / "other.cpp", CPP_OTHER.encode())
    program = compile_c(CPP_SOURCE, other, *flags, compiler=compiler, suffix=".cpp")
    assert_names(describe, program, CPP_NAMES)
    rows = describe(touching(program, [("spare", 0), ("slots", 0)]))
    assert rows[0][3] == "pool::Outer::Inner"
    assert rows[1][3].startswith("std::array<pool::Slot<int>, 4") and rows[1][4] == "96"


def test_dwz(describe, compile_c, tmp_path):
    other = place(tmp_path / "other.cpp", CPP_OTHER.encode())
    for source, expected, extra, options in [
            (C_SOURCE, C_NAMES, [], {}),
            (CPP_SOURCE, CPP_NAMES, [other], {"compiler": "g++", "suffix": ".cpp"})]:
        program = compile_c(source, *extra, **options)
        twin = place(tmp_path / "twin", program)
        before = describe(touching(program, expected))
        run("dwz", "-m", program.with_name("shared.debug"), program, twin)
        assert describe(touching(program, expected)) == before
        assert_names(describe, program, expected)


def test_rust(describe, tmp_path):
    program = tmp_path / "app"
    run("rustc", "-g", "--crate-name=app", "-Clink-arg=-Wl,--build-id", "-o", program, "-",
        input=RUST_SOURCE)
    assert_names(describe, program, [("3app5STATS", 0, "app::STATS.hits"),
                                     ("3app5STATS", 16, "app::STATS.pair.1")])


def test_a_static_that_clang_split(describe, compile_c):
    program = compile_c("static struct { long a, b; } pair;\n"
                        "long f(long n) { pair.a += n; return pair.b += pair.a; }\n"
                        "int main(int n, char **w) { return f(n); }", "-O2", compiler="clang")
    assert_names(describe, program, [("pair.0", 0, "pair.a"), ("pair.1", 0, "pair.b")])


def test_without_dwarf_only_a_known_size_counts(describe, compile_c):
    program = compile_c(
        'long table[16]; int main(void) { return 0; }\n'
        'asm(".data; .type bare, %object; bare: .zero 64; label: .zero 64; .text");', "-g0")
    assert_names(describe, program, [("table", 64, "table+0x40"), ("bare", 0, "bare"),
                                     ("bare", 8, "program"), ("label", 0, "program")])


def test_kernel_globals_from_kallsyms(describe, tmp_path):
    start = 0xffffffff81000000
    symbols = [(0, "T _text"), (0x100, "D __start_rodata"), (0x200, "D jiffies"),
               (0x240, "D _edata")]
    kallsyms = place(tmp_path / "kallsyms",
                     "".join(f"{start + at:x} {name}\n" for at, name in symbols).encode())
    rows = describe("kernel\n" + "".join(f"sample ip={start} addr={start + at}\n"
                                         for at in (0x208, 0x108, 0x8)), 8, kallsyms)
    assert [row[:2] for row in rows] == [["jiffies+0x8", "global"]] + [["[kernel]", "kernel"]] * 2


def test_with_no_type_the_mapping_is_named(describe):
    rows = describe(MEMORY + "sample ip=1 addr=0x10000 stride=0x10000 repeat=6\n")
    assert [row[:2] for row in rows] == [
        ["[heap]", "heap"], ["[stack]", "stack"], ["[anon]", "heap"], ["ring", "shared"],
        ["table", "file"], ["[unknown]", "unknown"]]


@pytest.mark.parametrize("compiler", ["gcc", "clang", "aarch64-linux-gnu-gcc"])
def test_the_operand_names_an_object_unless_contradicted(describe, compile_c, compiler):
    program = compile_c("struct queue { long head, tail; };\n"
                        "long peek(struct queue *queue) { return queue->tail; }\n"
                        "int main(void) { return 0; }", "-O2", "-fcf-protection=none",
                        compiler=compiler)
    rows = describe(f"binary file={program}\n{MEMORY}"
                    f"sample ip=peek addr={HEAP + 8}\n"
                    f"sample ip=peek addr={HEAP + 12}\n"
                    f"sample ip=peek addr={HEAP + 8} src=store,l1,hit\n", 0)
    assert [row[:3] for row in rows] == [
        ["struct queue.tail", "heap", "8r"], ["[heap]", "heap", "8r"], ["[heap]", "heap", "0w"]]


def test_an_index_into_a_flexible_array_is_not_known(describe, compile_c):
    program = compile_c("struct list { long count, items[]; };\n"
                        "long at(struct list *list, long i) { return list->items[i]; }\n"
                        "int main(void) { return 0; }", "-O2")
    listing = run("objdump", "--disassemble=at", "--no-show-raw-insn", program)
    load = int(re.search(r"(\w+):\t(mov .*\(|ldr)", listing).group(1), 16)
    rows = describe(f"binary file={program}\n{MEMORY}"
                    f"sample ip=at+{load - addresses(program)['at']} addr={HEAP + 40}\n")
    assert rows[0][0] == "struct list.items[]"


def test_a_symbol_within_another_keeps_its_name(describe, compile_c):
    program = compile_c(
        'long table[16] = {1}; int main(void) { return 0; }\n'
        'asm(".type part, %object; .set part, table + 16; .size part, 8");', "-g0")
    assert_names(describe, program, [("table", 8, "table+0x8"), ("table", 16, "part")])


def test_nesting_past_the_limit_leaves_the_symbol(describe, compile_c):
    source = "struct s0 { long v; };\n" + "".join(
        f"struct s{n + 1} {{ struct s{n} m; }};\n" for n in range(400))
    program = compile_c(source + "struct s400 deep; struct s9 shallow; int main(void) {}")
    assert_names(describe, program,
                 [("deep", 4, "deep+0x4"), ("shallow", 0, "shallow" + ".m" * 9 + ".v")])


def test_damaged_dwarf_still_gives_a_row_for_each_access(describe, compile_c, tmp_path):
    program = compile_c(C_SOURCE)
    start, size = (int(number, 16) for number in re.search(
        r"\.debug_info +\w+ +\w+ (\w+) (\w+)", run("readelf", "-SW", program)).groups())
    chance = random.Random(1)
    for _ in range(60):
        image = bytearray(program.read_bytes())
        for _ in range(12):
            image[start + chance.randrange(12, size)] = chance.randrange(256)
        damaged = place(tmp_path / "damaged", bytes(image))
        assert [row[1] for row in describe(touching(damaged, C_NAMES))] == ["global"] * len(C_NAMES)


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_dwarf(describe, compile_c, method):
    program = compile_c(C_SOURCE)
    run("objcopy", f"--compress-debug-sections={method}", program)
    assert_names(describe, program, C_NAMES)


@pytest.mark.parametrize("method", ["zlib", "zstd"])
@pytest.mark.parametrize("damage", ["stream", "size"])
def test_dwarf_that_cannot_be_unpacked(linesight, encode, compile_c, method, damage):
    program = compile_c(C_SOURCE)
    run("objcopy", f"--compress-debug-sections={method}", program)
    header = re.search(r"\.debug_info +\w+ +\w+ (\w+)", run("readelf", "-SW", program))
    with program.open("r+b") as file:
        file.seek(int(header.group(1), 16) + {"size": 8, "stream": 24}[damage])
        file.write(b"\x7f" * 8)
    result = linesight("script", "-F", "ip,sym,srcline", "-i",
                       encode(f"binary file={program}\nsample ip=main\n"))
    assert "main" in result.stdout and "program.c" not in result.stdout
    assert "its DWARF is damaged" in result.stderr


def test_big_endian_dwarf(describe, compile_c):
    program = compile_c("struct { long hits, misses; } stats; void _start(void) {}",
                        "-mbig-endian", "-nostdlib", "-static", "-gz",
                        compiler="aarch64-linux-gnu-gcc")
    start = addresses(program)["stats"]
    offset, address = re.search(r"LOAD +(\w+) (\w+) .* RW", run("readelf", "-lW", program)).groups()
    rows = describe(f"mmap2 start={address} offset={offset} file={program} prot=rw\n"
                    f"sample ip=1 addr={start + 8}\n")
    assert rows[0][0] == "stats.misses"


@pytest.mark.parametrize("threads", [1, 8])
def test_types_from_many_units_on_many_threads(linesight, encode, compile_c, tmp_path, threads):
    """Each function reads a type that only the next unit defines."""
    count = 12
    units = [place(tmp_path / f"unit{n}.c", (
        f"struct s{n} {{ long pad, own{n}; }} global{n}; struct s{(n + 1) % count};\n"
        f"long peek{n}(struct s{(n + 1) % count} *next) {{ return ((long *)next)[1]; }}\n"
    ).encode()) for n in range(count)]
    program = compile_c("int main(void) { return 0; }", *units, "-O2", "-fcf-protection=none")
    capture = encode(f"binary file={program}\n{MEMORY}" + "".join(
        f"sample ip=peek{n} addr={HEAP + 8} repeat=2000\n"
        f"sample ip=main addr=global{n}+8 repeat=2000\n" for n in range(count)))
    output = linesight("export", "--format", "csv", "-o", "-", "-i", capture, f"-j{threads}").stdout
    assert {(row["function"], row["data"]) for row in csv.DictReader(output.splitlines())} == {
        pair for n in range(count) for pair in [
            ("main", f"global{n}.own{n}"), (f"peek{(n - 1) % count}", f"struct s{n}.own{n}")]}
