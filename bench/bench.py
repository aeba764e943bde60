"""Times linesight beside perf, and prints Markdown tables. docs/benchmarks.md describes it."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import Capture, Cost, medians, read_seconds, run
from shapes import SHAPES, Store

Rows = Iterator[list[str]]


@dataclass(frozen=True)
class Case:
    command: str
    in_perf: bool = True
    share: float = 1  # of the records that were asked for
    program: str = "linesight"


CASES = {
    "c2c": Case("c2c report --stdio"),
    "mem": Case("mem report --stdio -s mem,sym --itrace=M"),
    "mem-default": Case("mem report --stdio", share=0.25),
    "report": Case("report --stdio"),
    "script": Case("script --itrace=M -F comm,tid,cpu,time,addr,data_src,weight,ip,sym"),
    "script-default": Case("script"),
    "explain": Case("explain", in_perf=False),
    "diff": Case("diff {} {}", in_perf=False),
    "html": Case("html -o -", in_perf=False),
    **{name: Case(f"export --format {name} -o -", in_perf=False)
       for name in ("parquet", "csv", "jsonl", "pprof", "folded")},
    "library": Case("", in_perf=False, program="linesight-iterate"),
}
HEADLINE = ["c2c", "mem", "mem-default", "script"]
ON_ANY_CAPTURE = ["c2c", "mem", "mem-default", "report", "script-default"]


@dataclass(frozen=True)
class Bench:
    options: argparse.Namespace
    perf: str
    store: Store

    def cases(self, usual: list[str]) -> list[str]:
        return self.options.cases or usual

    def shapes(self, usual: tuple[str, ...] = ("spe", "pebs")) -> list[str]:
        return self.options.shapes or list(usual)

    def capture(self, shape: str, name: str, times: int = 1) -> Capture:
        return self.store.capture(shape, int(self.options.records * CASES[name].share) * times)

    def variants(self, name: str, capture: Capture, options: list[str]) -> list[Cost]:
        case = CASES[name]
        read_seconds(capture.path)  # brings it into the page cache
        program = str(self.store.build / case.program)
        costs = medians([(f"{case.command} {more}", program) for more in options], capture,
                        self.options.runs)
        for cost in costs:
            if cost.failure:
                sys.exit(f"{case.command} failed on {capture.path}: {cost.failure}")
        return costs

    def ours(self, name: str, capture: Capture) -> Cost:
        return self.variants(name, capture, [""])[0]

    def theirs(self, name: str, capture: Capture, ours: Cost) -> Cost:
        """perf is stopped when it has taken --patience times as long as linesight."""
        return run(CASES[name].command, self.perf, capture, ours.seconds * self.options.patience)


def ratio(ours: Cost, theirs: Cost) -> str:
    if theirs.failure:
        return "perf fails"
    times = theirs.seconds / ours.seconds
    return f">{int(times)}x" if theirs.stopped else f"{times:.{int(times < 20)}f}x"


def headline(bench: Bench) -> Rows:
    yield ["Case", "Capture", "Read", "linesight", "perf", "Faster by", "Our memory", "perf's"]
    for name in bench.cases(HEADLINE):
        for shape in bench.shapes():
            capture = bench.capture(shape, name)
            read = read_seconds(capture.path)
            ours = bench.ours(name, capture)
            theirs = run(CASES[name].command, bench.perf, capture)
            yield [name, shape, f"{read:.3f} s", f"{ours.seconds:.3f} s", f"{theirs.seconds:.1f} s",
                   ratio(ours, theirs), f"{ours.mebibytes:,.0f} MiB",
                   f"{theirs.mebibytes:,.0f} MiB"]


def commands(bench: Bench) -> Rows:
    yield ["Case", "Capture", "Time", "Times the read", "Memory"]
    for name in bench.cases([name for name, case in CASES.items() if not case.in_perf]):
        for shape in bench.shapes():
            capture = bench.capture(shape, name)
            read = read_seconds(capture.path)
            ours = bench.ours(name, capture)
            yield [name, shape, f"{ours.seconds:.3f} s", f"{ours.seconds / read:.0f}",
                   f"{ours.mebibytes:,.0f} MiB"]


def shapes(bench: Bench) -> Rows:
    def cell(shape: str, name: str) -> str:
        if shape == "timer" and name == "c2c":
            return "neither reads it"
        capture = bench.capture(shape, name)
        ours = bench.ours(name, capture)
        beside = ratio(ours, bench.theirs(name, capture, ours)) if bench.options.patience else ""
        return f"{ours.seconds:.2f} s, {beside or f'{ours.mebibytes:,.0f} MiB'}"

    names = bench.cases(ON_ANY_CAPTURE)
    yield ["Capture", "Read", *names]
    for shape in bench.shapes(tuple(SHAPES)):
        read = read_seconds(bench.capture(shape, names[0]).path)
        yield [shape, f"{read:.2f} s", *(cell(shape, name) for name in names)]


def small(bench: Bench) -> Rows:
    def cell(capture: Capture, name: str) -> str:
        tools = (str(bench.store.build / "linesight"), bench.perf)
        ours, theirs = medians([(CASES[name].command, tool) for tool in tools], capture, 7,
                               memory=False)
        return "refused" if ours.failure else f"{ours.seconds * 1e3:.1f} ms, {ratio(ours, theirs)}"

    names = bench.cases(ON_ANY_CAPTURE)
    yield ["Capture", *names]
    real = os.environ.get("LINESIGHT_CAPTURES")
    if not real:
        print("LINESIGHT_CAPTURES is not set, so no real capture is timed.", file=sys.stderr)
    for path in sorted(Path(real).glob(bench.options.real)) if real else []:
        yield [path.stem, *(cell(Capture(path), name) for name in names)]


def threads(bench: Bench) -> Rows:
    yield ["Case", "Capture", "1 thread", "2 threads", "Faster by", "Serial share",
           "Estimate for 64 cores"]
    for name in bench.cases(HEADLINE):
        for shape in bench.shapes():
            capture = bench.capture(shape, name)
            one, two = bench.variants(name, capture, ["-j1", "-j2"])
            [many] = bench.variants(name, capture, ["-j64"])
            serial = max(0, 2 * two.seconds - two.cpu_seconds)
            estimate = serial + (many.cpu_seconds - serial) / 64
            yield [name, shape, f"{one.seconds:.3f} s", f"{two.seconds:.3f} s",
                   f"{one.seconds / two.seconds:.2f}x", f"{serial / two.cpu_seconds:.1%}",
                   f"{one.seconds / estimate:.0f}x"]


def scale(bench: Bench) -> Rows:
    yield ["Case", "Capture", "Time", "On ten times the records", "Ratio", "Memory there"]
    for name in bench.cases(["c2c"]):
        for shape in bench.shapes():
            usual, large = (bench.ours(name, bench.capture(shape, name, times))
                            for times in (1, 10))
            yield [name, shape, f"{usual.seconds:.3f} s", f"{large.seconds:.2f} s",
                   f"{large.seconds / usual.seconds:.1f}", f"{large.mebibytes:,.0f} MiB"]


SUITES: dict[str, Callable[[Bench], Rows]] = {
    suite.__name__: suite for suite in (headline, commands, shapes, small, threads, scale)}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--cases", nargs="+", choices=CASES, help="in place of each suite's own")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, help="in place of each suite's own")
    parser.add_argument("--records", type=positive, default=4_000_000)
    parser.add_argument("--runs", type=positive, default=3,
                        help="runs of linesight, of which the median is shown; perf runs once")
    parser.add_argument("--patience", type=float, default=7,
                        help="in the shapes suite, stop perf at this many times linesight's time; "
                             "0 leaves perf out")
    parser.add_argument("--real", default="memory/*.data", metavar="PATTERN",
                        help="the captures under $LINESIGHT_CAPTURES that the small suite reads")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="keep the captures here, for the next run")
    return parser.parse_args()


def print_table(rows: Rows) -> None:
    for number, row in enumerate(rows):
        print("|", " | ".join(row), "|", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")


def main() -> None:
    options = parse_options()
    build = options.build.resolve()
    perf = shutil.which(os.environ.get("PERF", "perf"))
    if not perf:
        sys.exit("perf was not found: install it, or set PERF to its path")
    version = subprocess.check_output([perf, "version"], text=True).strip()
    print(f"{version}, {len(os.sched_getaffinity(0))} CPUs, {options.records:,} records")
    with tempfile.TemporaryDirectory(prefix="bench-", dir=build) as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for suite in options.suites:
            print(f"\n## {suite}\n")
            print_table(SUITES[suite](Bench(options, perf, Store(folder, build))))


if __name__ == "__main__":
    main()
