"""`linesight report` against perf, on real captures, fresh recordings and generated ones."""

import re

import pytest

SPINNER = """
#include <stdlib.h>
#include <string.h>
volatile long sink;
static inline __attribute__((INLINING)) void spin(int n) { while (n--) sink += n; }
__attribute__((noinline)) void leaf(int n) { spin(n); sink++; }
__attribute__((noinline)) void down(int n) { if (n) down(n - 1); else leaf(20000); sink++; }
__attribute__((noinline)) void touch(char *page) { *page = 1; sink++; }
int main(void)
{
    char *pages = malloc(600 << 12);
    for (int i = 0; i < 600; i++) { down(i % 4); leaf(9000); touch(pages + (i << 12)); }
}
"""

OPTIONS = [
    "", "-n --no-children", "-s pid,tgid,cpu --show-total-period --show-cpu-utilization",
    "-s dso -g none --percent-limit 1", "-F overhead,sample,period,comm -g none",
    "-F overhead_children,overhead,dso -g none", "-t ; -s comm,dso -g none", "-q -s comm -g none",
    "--group -s comm -g none", "--no-group -s comm -g none",
]
CHAIN_OPTIONS = [
    "-g folded,0,count", "-g graph,0,callee", "-s sym -g fractal", "-g flat --max-stack 2",
    "--no-inline -U", "-H --no-children -g none", "-s symbol_size,sym -g none",
    "-s symoff --no-children -g none",
    "-s srcline,srcfile -d program --no-children -g none", "-c program -C 0 -g none",
]
# perf fails on the first two, and decodes Intel PT.
UNLIKE_PERF = re.compile("armv7.perf_3.14|piped.header_features-4.16|intel_pt")


def report(tool, capture, args, **options):
    return tool("report", "-f", "--stdio", "-i", capture, *args.split(), **options)


def lines_of(text):
    """Sorted, and without the tip, or the letters of callers, which perf gets wrong."""
    text = re.sub(r"#\n# \(.*\)\n#\n$", "", text).replace("[...] (inlined)", "[...]")
    if "Children" in text:
        text = re.sub(r"\[[.k]\] ", "[?] ", text)
    return sorted(text.splitlines())


def compare(linesight, perf, capture, args):
    theirs = report(perf, capture, args).stdout
    if "piped" in capture.name and "4.14" in capture.name:
        theirs = theirs.replace("'cycles:H'", "'cycles'")
    assert lines_of(report(linesight, capture, args).stdout) == lines_of(theirs), (capture, args)


@pytest.fixture(scope="module")
def no_names(tmp_path_factory):
    return f" --symfs {tmp_path_factory.mktemp('empty')}"


@pytest.fixture(scope="module", params=["cpu-clock:u,page-faults:u", "{cpu-clock,page-faults}:u"])
def recording(request, perf, compile_c, tmp_path_factory):
    """Nothing is inlined: perf's rows for inlined code depend on which samples came first."""
    program = compile_c(SPINNER, "-O0", "-static", "-DINLINING=noinline")
    path = tmp_path_factory.mktemp("recording") / "perf.data"
    if perf("record", "-g", "--sample-cpu", "--no-bpf-event", "-e", request.param, "-o", path,
            program, check=False).returncode:
        pytest.skip("this machine does not let perf record")
    return path


@pytest.mark.parametrize("args", OPTIONS + CHAIN_OPTIONS)
def test_recordings(linesight, perf, recording, args):
    compare(linesight, perf, recording, args + " --kallsyms /dev/null")


@pytest.fixture(scope="module")
def inlined(encode, compile_c):
    """inlined(*functions) has a sample in each of those, and after each, some in `spin`."""
    program = compile_c(SPINNER + "void add() {} void zero() {} void count() {}",
                        "-O0", "-static", "-DINLINING=always_inline")
    spinning = ("sample ip=leaf+18 callers=down+42,main+58 repeat=3\n"
                "sample ip=leaf+28 callers=main+68\n")
    return lambda *functions: encode(
        "event name=cycles fields=ip,tid,time,cpu,period,callchain\ncomm name=program\n"
        f"binary file={program}\n"
        + "".join(f"sample ip={name} callers=main+9\n{spinning}" for name in functions))


@pytest.mark.parametrize("args", OPTIONS + CHAIN_OPTIONS)
def test_inlined_code(linesight, perf, inlined, args):
    capture = inlined("touch")
    assert "spin (inlined)" in report(linesight, capture, "").stdout
    compare(linesight, perf, capture, args + " --kallsyms /dev/null")


def test_an_inlined_function_is_one_row(linesight, perf, inlined):
    """perf compares it with other rows by name, but those by address, and so can lose it."""
    capture = inlined("_start", "touch", "add", "zero", "count")
    ours, theirs = (re.findall(r"(\S+%) .* spin \(inlined\)",
                               report(tool, capture, "-s sym -g none").stdout)
                    for tool in (linesight, perf))
    assert ours == ["80.00%"]
    assert len(theirs) > 1


@pytest.mark.parametrize("args", [
    "", "-n -s cpu,sym", "--itrace=i1iM -n", "--itrace=i7ifb -s dso,pid", "--no-children",
])
def test_spe(linesight, perf, encode, no_names, args):
    compare(linesight, perf, encode("spe-random records=3k like_perf"), args + no_names)


@pytest.mark.parametrize("args", ["", "-n -s pid,dso --no-children -g none"])
@pytest.mark.parametrize("folder", ["memory", "spe", "container"])
def test_real_captures(linesight, perf, captures, no_names, folder, args):
    files = [path for path in (captures / folder).glob("*.data")
             if not UNLIKE_PERF.search(path.name)]
    assert files
    for path in files:
        compare(linesight, perf, path, f"--no-branch-stack {args}{no_names}")


def test_mem_mode(linesight, perf, encode, no_names):
    compare(linesight, perf, encode("server source=pebs records=2k"),
            "--mem-mode -s mem,snoop,comm" + no_names)


def test_latency_of_children(linesight, perf, encode, no_names):
    capture = encode("""
        event fields=default,callchain flags=sample_id_all,context_switch period=1200
        comm name=app
        sample ip=0x1000 callers=0x3000
        switch cpu=1 tid=101 per_thread
        switch cpu=2 tid=102 per_thread
        sample ip=0x2000 callers=0x4000,0x3000
    """)
    ours, theirs = (sorted(report(tool, capture, "-q" + no_names).stdout.splitlines(),
                           key=str.split) for tool in (linesight, perf))
    assert "25.00%" in str(ours)
    assert [line.split() for line in ours] == [line.split() for line in theirs]
