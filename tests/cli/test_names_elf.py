"""Symbols and source lines from ELF files, for each compiler, linker and layout."""

import random
import re
import shutil

import pytest
from conftest import run
from naming import (PAGE_FAULTS, PROGRAM, WORK_LINE, addresses, names, samples, script,
                    source_lines)

BASE = 0x555555554000
LAYOUTS = [
    (compiler, f"-fuse-ld={linker}", *pie)
    for compiler in ("gcc", "clang")
    for linker in ("bfd", "lld")
    for pie in (("-fPIE", "-pie"), ("-fno-PIE", "-no-pie"))
] + [("gcc", "-Wl,-z,noseparate-code", "-pie"), ("gcc", "-Wl,-z,now", "-pie"), ("gcc", "-static")]


def base_of(flags):
    return BASE if "-pie" in flags else 0


def code_addresses(program, base, step=4):
    """Addresses throughout the sections of code."""
    sections = re.findall(r"PROGBITS +(\w+) \w+ (\w+) \w+ +AX", run("readelf", "-SW", program))
    return [base + int(start, 16) + offset for start, size in sections
            for offset in range(0, min(int(size, 16), 4096), step)]


@pytest.fixture(scope="module", params=LAYOUTS, ids=" ".join)
def built(request, compile_c):
    compiler, *flags = request.param
    return compile_c(PROGRAM, *flags, compiler=compiler), base_of(flags)


def test_code_data_and_all_of_bss_are_named(linesight, encode, built):
    data = ["counter+0x4", "limits+0x10", "arena+0x1", "arena+0xfffff"]
    capture = encode(f"{PAGE_FAULTS}binary file={built[0]}\n" +
                     "".join(f"sample ip=work addr={name}\n" for name in data))
    lines, warnings = script(linesight, capture, "addr,ip,sym,symoff")
    assert [line.split()[1::2] for line in lines] == [[name, "work+0x0"] for name in data]
    assert warnings == ""


def test_every_code_address_is_named_as_by_perf(linesight, perf, encode, built):
    unlinked = re.search(r"\.rela\.plt .* AI +0 ", run("readelf", "-SW", built[0]))
    stubs = static_stubs(built[0]) if unlinked else {}
    addresses = [at for at in code_addresses(*built) if at - at % 8 not in stubs]
    capture = encode(f"binary file={built[0]}\n" + samples(*addresses))
    assert names(linesight, capture)[0] == names(perf, capture)[0]


def static_stubs(program):
    """Each stub of a static program, and the names of the function that its slot is filled by."""
    resolvers = dict(re.findall(r"^0*(\w+) .*IRELATIVE +(\w+)$", run("readelf", "-rW", program),
                                re.M))
    symbols = re.findall(r"^0*(\w+) i (\w+)$", run("nm", program), re.M)
    jumps = re.findall(r"^ +(\w+):.*jmp .*# (\w+)", run("objdump", "-dj", ".plt", program), re.M)
    return {int(stub, 16): {name for address, name in symbols if address == resolvers[slot]}
            for stub, slot in jumps}


def test_stubs_of_a_static_program_are_named(linesight, encode, compile_c):
    program = compile_c(PROGRAM, "-static", compiler="gcc")
    stubs = static_stubs(program)
    found = names(linesight, encode(f"binary file={program}\n" + samples(*stubs)))[0]
    assert len(found) == len(stubs) > 0
    for name, aliases in zip(found, stubs.values()):
        assert name.removesuffix("@plt+0x0") in aliases


def test_lines_are_found_near_the_start_of_a_movable_file(linesight, encode, built):
    capture = encode(f"binary file={built[0]}\n" + samples("work"))
    assert source_lines(linesight, capture) == [f"program.c:{WORK_LINE}"]


def test_plt_stubs_are_named(linesight, encode, compile_c):
    program = compile_c(PROGRAM, "-fPIE", "-pie")
    stub = re.search(r"(\w+) <puts@plt>:", run("objdump", "-d", program)).group(1)
    capture = encode(f"binary file={program}\n" + samples(BASE + int(stub, 16) + 4))
    assert names(linesight, capture)[0] == ["puts@plt+0x4"]


INLINED = """\
volatile int sink;
static inline __attribute__((always_inline)) void inner(void) {
    sink = 1;
}
int main(void) {
    inner();
    return sink;
}
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flag", ["-gdwarf-4", "-gdwarf-5", "-gz", "-gsplit-dwarf"])
def test_inlined_code_has_its_own_line(linesight, encode, compile_c, tmp_path, monkeypatch,
                                       compiler, flag):
    monkeypatch.chdir(tmp_path)
    program = compile_c(INLINED, flag, "-no-pie", compiler=compiler)
    store = re.search(r"(\w+):.*<sink>", run("objdump", "--disassemble=main", program)).group(1)
    capture = encode(f"binary file={program}\n" + samples(int(store, 16)))
    assert source_lines(linesight, capture) == ["program.c:3"]


@pytest.mark.parametrize("flag", ["-gdwarf-4", "-gdwarf-5"])
def test_lines_equal_perfs(linesight, perf, encode, compile_c, flag):
    program = compile_c(PROGRAM, flag, "-no-pie")
    capture = encode(f"binary file={program}\n" + samples(*code_addresses(program, 0)))
    assert source_lines(linesight, capture) == source_lines(perf, capture)


def test_lines_are_still_sought_after_many_misses(linesight, encode, compile_c):
    program = compile_c(PROGRAM, "-no-pie")
    capture = encode(f"binary file={program}\nsample ip=_start repeat=200\n" + samples("work"))
    assert source_lines(linesight, capture)[-1] == f"program.c:{WORK_LINE}"


def test_cpp_and_rust_names_are_demangled(linesight, encode, compile_c):
    shown = {
        "_ZNK1n1SIiE1fEii": "n::S<int>::f(int, int) const",
        "_ZN4core3ptr13drop_in_place17h0123456789abcdefE": "core::ptr::drop_in_place",
        "_RNvNtCs1234_7mycrate5queue4push": "mycrate::queue::push",
        "_RNvC7mycrate11CFGBuilder_": "mycrate::CFGBuilder_",
        "_RNvC1a1bINvC1a1bFGzzzzzzzzz_EuE": "_RNvC1a1bINvC1a1bFGzzzzzzzzz_EuE",
        "_Znot_mangled": "_Znot_mangled",
        "_Z1fI6aQueueXX": "_Z1fI6aQueueXX",
        "f": "f",
    }
    source = "".join(f"int {name}(void) {{ return 0; }}\n" for name in [*shown, "main"])
    capture = encode(f"binary file={compile_c(source)}\n" + samples(*shown))
    assert names(linesight, capture)[0] == [f"{name}+0x0" for name in shown.values()]


CONSTRAINED = """\
template <class T> concept Small = sizeof(T) <= 8;
template <class T> struct Box { int plain(long) requires Small<T> { return 1; } };
namespace myQueue { template <int N, Small T> T second(T v) { return v; } }
template <Small T> T first(T v) { return v; }
template <auto N> int nth() { return N; }
template <class T> requires(sizeof(T) > 4) int large(T) { return 2; }
struct Counter { int own(this Counter &) { return 0; } } counter;
int main() {
    return Box<int>().plain(0) + myQueue::second<4>(1) + first(1) + nth<3>() + large(1L) +
           counter.own();
}
"""


@pytest.mark.parametrize("build, templates", [
    ("g++", ["int myQueue::second<4, int>(int)", "int first<int>(int)", "int nth<3>()",
             "int large<long>(long)"]),
    ("clang++-22", ["myQueue::second<4, ...>", "first<...>", "nth<...>", "large<long, ...>"])])
def test_constraints_and_explicit_objects_are_demangled(linesight, encode, compile_c, build,
                                                        templates):
    """gcc adds an alias without the constraints, whose name is complete."""
    if not shutil.which(build):
        pytest.skip(f"needs {build}")
    program = compile_c(CONSTRAINED, "-std=c++23", "-O0", compiler=build, suffix=".cpp")
    symbols = addresses(program)
    mangled = [next(name for name in symbols if word in name)
               for word in ("5plain", "3own", "6second", "5first", "3nth", "5large")]
    capture = encode(f"binary file={program}\n" + samples(*mangled))
    shown = ["Box<int>::plain(long)", "Counter::own(this Counter&)", *templates]
    assert names(linesight, capture)[0] == [f"{name}+0x0" for name in shown]


FOREIGN = """
.text
.globl _start, __alias, longer_name, name
.weak weak_and_longest
.type outer, %function
outer: nop
inner: nop
.size inner, 4
.word 0
nop
.size outer, . - outer
.irp symbol, __alias, name, longer_name, weak_and_longest
.type \\symbol, %function
\\symbol:
.size \\symbol, 4
.endr
nop
_start: nop
nop
"""


@pytest.mark.parametrize("target", ["aarch64-linux-gnu", "aarch64_be-linux-gnu", "armv7-linux-gnu"])
def test_aliases_nesting_and_mapping_symbols(linesight, encode, compile_c, target):
    program = compile_c(FOREIGN, f"--target={target}", "-nostdlib", "-static", "-fuse-ld=lld",
                        compiler="clang", suffix=".s")
    start = addresses(program)["outer"]
    offset = int(re.search(r"\.text +PROGBITS +\w+ (\w+)", run("readelf", "-SW", program))[1], 16)
    capture = encode(f"mmap2 start={start - offset} size=4K file={program}\n" +
                     samples(*range(start, start + 28, 4)))
    assert names(linesight, capture)[0] == [
        "outer+0x0", "inner+0x0", "outer+0x8", "outer+0xc", "longer_name+0x0", "_start+0x0",
        "_start+0x4"]


def test_damaged_files_never_crash(linesight, encode, compile_c, tmp_path):
    program = compile_c(PROGRAM, "-no-pie")
    damaged = tmp_path / "damaged"
    capture = encode(f"binary file={program} as={damaged} no_build_id\n" + samples("work", "main"))
    generator = random.Random(1)
    for _ in range(60):
        content = bytearray(program.read_bytes())
        for _ in range(60):
            # Headers and tables stand at the two ends.
            content[generator.randrange(-6000, 1500)] = generator.choice([0, 1, 0x7f, 0xff])
        damaged.write_bytes(content)
        assert script(linesight, capture, "ip,sym,srcline")[0]
