"""Runs every command on seeded truncations and bit-flips of the real captures: `make mutate`."""

import argparse
import functools
import multiprocessing
import os
import random
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, namedtuple
from pathlib import Path

from conftest import BUILD, Tool
from every_command import COMMANDS, arguments

SECONDS = 5
MEMORY = 2 << 30
HANG_SECONDS = 120
Outcome = namedtuple("Outcome", "number status seconds cpu_seconds fault")


def place_in(size, rng):
    """Most bytes are samples, so the header and the features at the end get extra turns."""
    reach = min(size, rng.choice([128, 1024, 8192]))
    return rng.choice([rng.randrange(reach), size - 1 - rng.randrange(reach), rng.randrange(size)])


def mutate(data, rng):
    if rng.random() < 0.2:
        return data[:place_in(len(data), rng)]
    flipped = bytearray(data)
    for _ in range(rng.choice([1, 2, 8, 64, 512])):
        # The magic would end most of the runs that have many flips.
        flipped[max(8, place_in(len(data), rng))] ^= 1 << rng.randrange(8)
    return flipped


def choose(captures, number):
    """Each folder gets a third of the runs, as few of the files hold memory samples."""
    rng = random.Random(number)
    folder = captures / rng.choice(["memory", "spe", "container"])
    original = rng.choice(sorted(folder.glob("*.data")))
    return original, mutate(original.read_bytes(), rng), COMMANDS[number % len(COMMANDS)]


def fault_of(status, said, left):
    if status not in (0, 1, 2):
        return f"status {status}"
    if status and not said.startswith("linesight: "):
        return "no message"
    if "out of memory" in said:
        return "out of memory"  # These files are small, so a count was trusted.
    return f"left {left} behind" if left else None


def run_one(linesight, captures, number, memory=MEMORY):
    original, data, command = choose(captures, number)
    with tempfile.TemporaryDirectory() as name:
        mutant, output = Path(name, "mutant.data"), Path(name, "output")
        mutant.write_bytes(data)
        cap = ["prlimit", f"--as={memory}"] if memory else []
        words = [*cap, linesight.path, *arguments(command, mutant, output, original), "-j2"]
        start, used = time.monotonic(), cpu_seconds()
        try:
            result = subprocess.run(words, env={**linesight.env, "TMPDIR": name},
                                    stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                    stderr=subprocess.PIPE, timeout=HANG_SECONDS)
            status, said = result.returncode, result.stderr.decode(errors="replace")
        except subprocess.TimeoutExpired:
            status, said = "unknown: it hung", ""
        left = set(os.listdir(name)) - {mutant.name} - (set() if status else {output.name})
    return Outcome(number, status, time.monotonic() - start, cpu_seconds() - used,
                   fault_of(status, said, left))


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def keep(captures, number, folder):
    """Returns the command that repeats a run."""
    original, data, command = choose(captures, number)
    folder.mkdir(exist_ok=True)
    mutant = folder / f"{number}.data"
    mutant.write_bytes(data)
    return shlex.join(["linesight", *arguments(command, mutant, before=original)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first run")
    parser.add_argument("--cpu-time", action="store_true", help="judge by it, on a busy machine")
    options = parser.parse_args()
    if not os.environ.get("LINESIGHT_CAPTURES"):
        return "Set LINESIGHT_CAPTURES to the folder of real captures: see docs/testing.md"
    captures = Path(os.environ["LINESIGHT_CAPTURES"]).resolve()

    outcomes, faults = [], 0
    with tempfile.TemporaryDirectory() as home, multiprocessing.Pool() as pool:
        # A copy, so that a build in the meantime changes nothing.
        linesight = Tool(shutil.copy(BUILD / "linesight", home), home)
        for outcome in pool.imap_unordered(functools.partial(run_one, linesight, captures),
                                           range(options.first, options.first + options.runs), 10):
            outcomes.append(outcome)
            seconds = outcome.cpu_seconds if options.cpu_time else outcome.seconds
            if outcome.fault or seconds > SECONDS:
                faults += 1
                command = keep(captures, outcome.number, BUILD / "mutants")
                print(f"{outcome.fault or f'{seconds:.1f} s'}: {command}", flush=True)
    statuses = Counter(outcome.status for outcome in outcomes)
    print(f"{len(outcomes)} runs: {statuses[0]} results, {statuses[1] + statuses[2]} refusals, "
          f"{faults} faults. The longest took {max(one.seconds for one in outcomes):.2f} s, "
          f"and the most CPU time was {max(one.cpu_seconds for one in outcomes):.2f} s.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
