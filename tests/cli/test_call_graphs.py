"""Call graphs in `mem report` and `c2c report`."""

import random
import re

import pytest

FUNCTIONS = ["leaf", "left", "right", "spare", "outer", "main"]
PLAIN = "".join(f"int {name}(void) {{ return {i}; }}\n" for i, name in enumerate(FUNCTIONS))
INLINING = """\
volatile int sink;
static inline __attribute__((always_inline)) void poke(void)
{ __asm__ volatile("nop"); }
static inline __attribute__((always_inline)) void fill(void) { poke(); }
int main(void)
{ sink = 1; fill(); return 0; }
"""
MODES = [
    "graph", "graph,0,callee", "graph,3,2", "graph,0,count", "graph,1,period,address",
    "fractal", "fractal,20,callee", "fractal,10,2,count", "fractal,0,1,period",
    "flat", "flat,0,3,callee,count", "folded,0", "folded,0.2,address,period", "none",
]


def scenario(program, samples):
    return f"""
        event name=loads fields=default,callchain
        comm name=app
        binary file={program}
        mmap2 start=0x10000 size=4K
        default addr=0x10000 src=load,l3,hit,hitm
        {samples}
    """


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PLAIN, "-O0", "-no-pie")


@pytest.fixture(scope="module")
def small(encode, program):
    return encode(scenario(program, """
        sample ip=leaf callers=left,main weight=25 repeat=2
        sample ip=leaf+1 callers=right,main weight=30
        sample ip=leaf callers=spare,outer,main weight=20
    """))


@pytest.fixture(scope="module")
def tangled(encode, program):
    """Random chains over few functions, so that they share, fork, end early and tie."""
    generator = random.Random(1)
    lines = []
    for _ in range(3000):
        frames = [f"{generator.choice(FUNCTIONS[:4])}+{generator.choice([0, 0, 4])}"
                  for _ in range(generator.randint(1, 5))]
        lines.append(f"sample cpu={generator.randrange(4)} ip={frames[0]} "
                     f"addr={0x10000 + generator.choice([0, 8, 64])} "
                     f"callers={','.join([*frames[1:], 'main'])} weight={generator.randint(1, 3)}")
    return encode(scenario(program, "\n".join(lines)))


def mem_report(tool, capture, *options):
    text = tool("mem", "report", "--stdio", "-i", capture, *options).stdout
    return [line for line in text.strip().splitlines() if not line.startswith("#")]


def graph(linesight, capture, *options):
    """The lines under the report's one row."""
    lines = mem_report(linesight, capture, "-s", "mem", *options)
    return "\n".join(line.rstrip() for line in lines[1:]).rstrip()


def blocks(lines, is_row):
    """Each row with the lines under it, in an order that ties between rows cannot change."""
    found = []
    for line in lines:
        if is_row(line):
            found.append([" ".join(line.split())])
        elif found:
            # perf adds this label on some runs, from memory that it never sets.
            found[-1].append(line.replace("[...] (inlined)", "[...]"))
    return sorted("\n".join(block).rstrip("\n") for block in found)


def mem_blocks(tool, capture, *options):
    return blocks(mem_report(tool, capture, *options), re.compile(r" +[\d.]+% +\d+ ").match)


def c2c_blocks(tool, capture, *options):
    text = tool("c2c", "report", "--stdio", "-i", capture, *options).stdout
    lines = text.split("Shared Cache Line Distribution Pareto")[1].splitlines()
    lines = [line for line in lines if not re.match(r"[#=]|  -----| +\d+ +\d+ +\d+ ", line)]
    is_row = re.compile(r" +[\d.]+% +[\d.]+% ").match
    return blocks([" ".join(line.split()[:6]).rjust(80) if is_row(line) else line
                   for line in lines], is_row)


def test_graph(linesight, small):
    assert graph(linesight, small) == """\
            |
            ---main
               |
               |--50.00%--left
               |          leaf
               |
               |--30.00%--right
               |          leaf
               |
                --20.00%--outer
                          spare
                          leaf"""


def test_fractal_shows_what_the_threshold_hides(linesight, small):
    assert graph(linesight, small, "-g", "fractal,40,callee") == """\
            |
            ---leaf
               |
               |--50.00%--left
               |          main
                --50.00%--[...]"""


@pytest.mark.parametrize("options, expected", [
    (["-g", "folded,count"],
     "2 main;left;leaf\n1 main;right;leaf\n1 main;outer;spare;leaf"),
    (["-g", "folded,25,period", "--no-children"], "50 leaf;left;main\n30 leaf;right;main"),
    (["-g", "folded,0,1,srcline"], "50.00% main program.c:6;left program.c:2;leaf program.c:1"),
    (["-g", "folded,callee", "--max-stack", "1"], "100.00% leaf"),
    (["-g", "folded,callee", "--max-stack", "1", "-G"], "100.00% main"),
    (["-g", "flat,40"], "           50.00%\n" + "\n".join(
        " " * 16 + name for name in ("main", "left", "leaf"))),
    (["-g", "none"], ""),
])
def test_lists(linesight, small, options, expected):
    assert graph(linesight, small, *options) == expected


@pytest.mark.parametrize("chain, expected", [
    ("0xffffffffffffff80,0xffffffff81000010,0xfffffffffffffe00,leaf,0",
     "0;leaf;0xffffffff81000010"),
    ("0xffffffffffffffe0,0x1234,0xfffffffffffffe00,main", "main;0x1234"),
    ("leaf,main", "main;leaf"),
    ("0xffffffffffffff80,0xffffffff81000010,0xfffffffffffffd80,77", "0xffffffff81000010"),
    ("0xfffffffffffffe00,leaf,0xfffffffffffff001,main", None),
])
def test_context_markers(linesight, encode, program, chain, expected):
    capture = encode(scenario(program, f"sample ip=leaf chain={chain}"))
    assert graph(linesight, capture, "-g", "folded,count") == (f"1 {expected}" if expected else "")


def test_an_address_is_named_by_the_mapping_of_its_time(linesight, encode, compile_c):
    programs = [compile_c(f"void {name}(void) {{}}", "-nostdlib", "-no-pie", f"-e{name}")
                for name in ("before", "after")]
    capture = encode(scenario(programs[0], f"""
        sample ip=before chain=before repeat=2
        binary file={programs[1]}
        sample ip=after chain=after
    """))
    assert graph(linesight, capture, "-g", "folded,count") == "2 before\n1 after"


@pytest.mark.parametrize("flags", [["-no-pie"], ["-pie", "-fPIE"], ["-gdwarf-4"]])
def test_inlined_functions(linesight, encode, compile_c, flags):
    program = compile_c(INLINING, "-O0", *flags)
    samples = "\n".join(f"sample ip=main chain=main+{offset}" for offset in range(32))
    capture = encode(scenario(program, samples))
    assert ("main program.c:6;fill program.c:4 (inlined);poke program.c:3 (inlined)"
            in graph(linesight, capture, "-g", "folded,srcline"))
    assert "poke (inlined);fill (inlined);main" in graph(linesight, capture, "-g", "folded,callee")
    assert "inlined" not in graph(linesight, capture, "-g", "folded", "--no-inline")


def test_functions_without_source_lines_stay_apart(linesight, encode, compile_c):
    capture = encode(scenario(compile_c(PLAIN, "-g0"), """
        sample ip=left callers=main repeat=2
        sample ip=right callers=main
    """))
    assert graph(linesight, capture, "-g", "folded,count,srcline") == (
        "2 main ??:0;left ??:0\n1 main ??:0;right ??:0")


def test_an_inlined_copy_stays_apart_from_its_function(linesight, encode, compile_c):
    program = compile_c(INLINING + "void (*kept)(void) = fill;", "-O0")
    samples = "\n".join(f"sample ip=main chain=main+{offset}" for offset in range(24))
    capture = encode(scenario(program, f"{samples}\nsample ip=main chain=fill,main"))
    chains = graph(linesight, capture, "-g", "folded,count").splitlines()
    assert "1 main;fill" in chains
    assert any("main;fill (inlined)" in chain for chain in chains)


def test_equal_branches_stand_in_falling_order_of_address(linesight, encode, program):
    capture = encode(scenario(program, "\n".join(
        f"sample ip=main chain={name}" for name in ("left", "spare", "leaf"))))
    assert graph(linesight, capture, "-g", "folded,count") == "1 spare\n1 left\n1 leaf"


def test_a_hierarchy_keeps_names_and_counts(linesight, small):
    lines = mem_report(linesight, small, "-s", "mem,comm", "-H", "-g", "folded,count")
    assert "2 main;left;leaf" in lines


def test_deep_forks_draw_only_open_branches(linesight, encode, program):
    samples = "\n".join(f"sample ip=leaf chain={','.join(['leaf'] + ['main'] * depth)} weight=1"
                        for depth in range(1, 40))
    text = graph(linesight, encode(scenario(program, samples)), "-g", "graph,0,count")
    deepest = max(text.splitlines(), key=len)
    assert deepest.count("|") == 38


def test_any_thread_count_gives_the_same(linesight, tangled):
    for command in (["mem", "report", "-s", "sym"], ["c2c", "report"]):
        texts = {linesight(*command, "--stdio", "-i", tangled, "-g", "graph,0", f"-j{jobs}").stdout
                 for jobs in (1, 2, 8)}
        assert len(texts) == 1


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("keys", ["sym", "mem,symbol_daddr"])
def test_mem_report_equals_perf(linesight, perf, tangled, keys, mode):
    options = ["-s", keys, "-g", mode]
    ours = mem_blocks(linesight, tangled, *options)
    assert ours and ours == mem_blocks(perf, tangled, *options)


@pytest.mark.parametrize("options", [
    [], ["-g"], ["--no-children"], ["--no-children", "-g"], ["-G", "-g", "callee"],
    ["--max-stack", "2"], ["--max-stack", "2", "--no-children"], ["--percent-limit", "4"],
], ids=" ".join)
def test_mem_report_options_equal_perf(linesight, perf, tangled, options):
    ours = mem_blocks(linesight, tangled, "-s", "sym", *options)
    assert ours and ours == mem_blocks(perf, tangled, "-s", "sym", *options)


@pytest.mark.parametrize("options", [[], ["-g"], *(["-g", mode] for mode in MODES)], ids=" ".join)
def test_c2c_equals_perf(linesight, perf, tangled, options):
    ours = c2c_blocks(linesight, tangled, *options)
    assert ours and ours == c2c_blocks(perf, tangled, *options)


@pytest.mark.parametrize("mode", ["graph,0", "graph,0,callee,address", "folded,0,srcline"])
def test_inlined_functions_equal_perf(linesight, perf, encode, compile_c, mode):
    program = compile_c(INLINING, "-O0", "-no-pie")
    capture = encode(scenario(program, "\n".join(
        f"sample ip=main chain=main+{offset},main+14 weight={2 ** offset}"
        for offset in range(20))))
    ours = mem_blocks(linesight, capture, "-s", "mem", "-g", mode)
    assert "(inlined)" in ours[0]
    assert ours == mem_blocks(perf, capture, "-s", "mem", "-g", mode)


@pytest.mark.parametrize("name", ["contended", "fixed"])
@pytest.mark.parametrize("read, options", [
    (mem_blocks, ["-s", "sym"]),
    (mem_blocks, ["-s", "mem", "-g", "fractal,5,callee"]),
    (mem_blocks, ["-s", "mem", "-g", "folded,0,count"]),
    (c2c_blocks, ["-g", "folded,caller,count"]),
])
def test_real_captures_equal_perf(linesight, perf, captures, name, read, options):
    def lines(tool, *more):
        """Each row's graph, less the order of equal branches, which varies in perf."""
        capture = captures / f"memory/cfl-c2c-callchain-{name}.data"
        return sorted(sorted(line.strip("| ") for line in block.splitlines()[1:])
                      for block in read(tool, capture, *options, *more))

    ours = lines(linesight)
    # An empty vmlinux keeps perf from naming the frames after this machine's kernel.
    assert any(ours) and ours == lines(perf, "-k", "/dev/null")
