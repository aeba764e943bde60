"""Times linesight and perf on the same generated captures. docs/benchmarks.md describes it."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    command: str
    share: float = 1  # of the records that were asked for
    exports: bool = False  # perf has no such command, so the rate is shown instead
    yardstick: str = ""  # a case of our own to compare with, where perf has no such command


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


CASES = {
    "c2c": Case("c2c report --stdio"),
    "mem": Case("mem report --stdio -s mem,sym --itrace=M"),
    "mem-default": Case("mem report --stdio", share=0.25),
    "report": Case("report --stdio"),
    "script": Case("script --itrace=M -F comm,tid,cpu,time,addr,data_src,weight,ip,sym"),
    "parquet": Case("export --format parquet -o -", exports=True),
    "csv": Case("export --format csv -o -", share=0.25, exports=True),
    "jsonl": Case("export --format jsonl -o -", share=0.25, exports=True),
    "explain": Case("explain", yardstick="c2c"),
    "html": Case("html -o /dev/null", yardstick="explain"),
}

SHAPES = {
    "spe": "source=spe",
    "pebs": "source=pebs",
    "spe-mixed": "source=spe layouts=5 mixed padding=30",
    "spe-unknown": "source=spe midr=unknown",
    "spe-switches": "source=spe switches",
    "pebs-chains": "source=pebs depth=16",
}

ROW = "{:<13}{:<12}{:>10}{:>8}{:>11}{:>8}{:>9}{:>11}{:>8}{:>8}"


def generate(build: Path, shape: str, records: int, path: Path) -> None:
    scenario = f'server {SHAPES[shape]} records={records} binary="{build / "linesight"}"'
    command = [str(build / "linesight-encode"), "-", "-o", str(path)]
    subprocess.run(command, input=scenario, text=True, check=True)


def read_seconds(path: Path) -> float:
    buffer = bytearray(1 << 20)
    start = time.perf_counter()
    with path.open("rb", buffering=0) as file:
        while file.readinto(buffer):
            pass
    return time.perf_counter() - start


def measure(tool: str, case: Case, capture: Path) -> Cost:
    """GNU time starts the tool, since a child of Python inherits Python's peak memory."""
    report = capture.with_name("peak")
    command = [tool, *case.command.split(), "-i", str(capture)]
    start = time.perf_counter()
    result = subprocess.run(
        ["time", "-f", "%M", "-o", str(report), *command],
        env={"PATH": os.environ["PATH"], "HOME": str(capture.parent)},
        stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    seconds = time.perf_counter() - start
    if result.returncode:
        sys.exit(f"{' '.join(command)} failed with status {result.returncode}\n{result.stderr}")
    return Cost(seconds, int(report.read_text()) / 1024)


def median(tool: str, case: Case, capture: Path, runs: int) -> Cost:
    costs = sorted((measure(tool, case, capture) for _ in range(runs)),
                   key=lambda cost: cost.seconds)
    return costs[runs // 2]


def count_rows(linesight: str, capture: Path) -> int:
    command = [linesight, "script", "--itrace=M", "-G", "-F", "tid", "-i", str(capture)]
    return subprocess.check_output(command).count(b"\n")


def compare(linesight: str, perf: str, case: Case, capture: Path, runs: int) -> list[str]:
    read = read_seconds(capture)
    ours = median(linesight, case, capture, runs)
    alone = [f"{read:.3f}", f"{ours.seconds:.3f}", "", "", f"{ours.mebibytes:.0f}", "", ""]
    if case.yardstick:
        own = median(linesight, CASES[case.yardstick], capture, runs)
        return [*alone, f"  {ours.seconds / own.seconds:.1f} times as long as our {case.yardstick}"]
    if case.exports:
        rate = count_rows(linesight, capture) / ours.seconds / 1e6
        return [*alone, f"  {rate:.1f} million rows a second"]
    theirs = measure(perf, case, capture)
    return [f"{read:.3f}",
            f"{ours.seconds:.3f}", f"{theirs.seconds:.2f}", f"{theirs.seconds / ours.seconds:.1f}x",
            f"{ours.mebibytes:.0f}", f"{theirs.mebibytes:.0f}",
            f"{theirs.mebibytes / ours.mebibytes:.1f}x"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=["spe", "pebs"])
    parser.add_argument("--records", type=positive, default=4_000_000)
    parser.add_argument("--runs", type=positive, default=3,
                        help="runs of linesight, of which the median is shown; perf runs once")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    build = options.build.resolve()
    perf = shutil.which(os.environ.get("PERF", "perf"))
    if not perf:
        sys.exit("perf was not found: install it, or set PERF to its path")
    version = subprocess.check_output([perf, "version"], text=True).strip()
    print(f"{version}, {len(os.sched_getaffinity(0))} CPUs\n")
    print(ROW.format("", "", "", "read", *["linesight", "perf", "times"] * 2))
    print(ROW.format("capture", "case", "records", "s", "s", "s", "faster", "MiB", "MiB", "less"))
    for shape in options.shapes:
        with tempfile.TemporaryDirectory(prefix="bench-", dir=build) as folder:
            for name in options.cases:
                records = int(options.records * CASES[name].share)
                capture = Path(folder, f"{records}.data")
                if not capture.exists():
                    generate(build, shape, records, capture)
                cells = compare(str(build / "linesight"), perf, CASES[name], capture, options.runs)
                print(ROW.format(shape, name, f"{records:,}", *cells[:7]), *cells[7:], flush=True)


if __name__ == "__main__":
    main()
