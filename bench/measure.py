"""Runs a tool on a capture, and says what that cost."""

import contextlib
import os
import resource
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Capture:
    path: Path
    piped: bool = False


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float = 0
    mebibytes: float = 0
    stopped: bool = False  # before it had finished
    failure: str = ""


def read_seconds(path: Path) -> float:
    """The time to merely read the file, once it is cached."""
    buffer = bytearray(1 << 18)
    for _ in range(2):
        start = time.perf_counter()
        with path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass
    return time.perf_counter() - start


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: str, tool: str, capture: Capture, limit: float | None = None,
        memory: bool = True) -> Cost:
    """The capture takes the place of each {} in `command`, or else follows -i."""
    name = "-" if capture.piped else str(capture.path)
    words = command.split() + ([] if "{}" in command else ["-i", "{}"])
    arguments = [tool, *(name if word == "{}" else word for word in words)]
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # GNU time starts the tool, since a child of Python inherits Python's peak memory.
        timer = ["time", "-f", "%M", "-o", str(home / "peak")] if memory else []
        cpu_start, start = children_cpu_seconds(), time.perf_counter()
        feeder = stack.enter_context(subprocess.Popen(
            ["cat", capture.path], stdout=subprocess.PIPE)) if capture.piped else None
        process = stack.enter_context(subprocess.Popen(
            timer + arguments, env={"PATH": os.environ["PATH"], "HOME": str(home)},
            stdin=feeder.stdout if feeder else subprocess.DEVNULL, stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE, start_new_session=True))
        try:
            errors = process.communicate(timeout=limit)[1].decode(errors="replace")
        except subprocess.TimeoutExpired:
            return Cost(time.perf_counter() - start, stopped=True)
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
        seconds = time.perf_counter() - start
        if process.returncode:
            return Cost(seconds, failure=errors.strip() or f"status {process.returncode}")
        peak = int((home / "peak").read_text()) / 1024 if memory else 0
    return Cost(seconds, children_cpu_seconds() - cpu_start, peak)


def medians(jobs: list[tuple[str, str]], capture: Capture, runs: int,
            memory: bool = True) -> list[Cost]:
    """For each command and tool. They take turns, so that a slow minute slows them all."""
    rounds = [[run(*job, capture, memory=memory) for job in jobs] for _ in range(runs)]
    return [sorted((costs[job] for costs in rounds), key=lambda cost: cost.seconds)[runs // 2]
            for job in range(len(jobs))]
