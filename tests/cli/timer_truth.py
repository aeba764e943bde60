"""Measures how many of the timer source's addresses are right. docs/timer.md gives the method.

Run it as a program for the whole table: timer_truth.py [COMMAND...]
"""

import itertools
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from conftest import BUILD, ROOT, Tool
from stepping import DETACH, Access, Tracee, accesses

KINDS = "globals heap chase vectors strings library switches calls branches".split()
BUILDS = [f"{compiler} {level} {placement}" for compiler in ("gcc", "clang")
          for level in ("-O0", "-O2", "-O3 -mavx2")
          for placement in ("-fPIE -pie", "-fno-PIE -no-pie")]
# The order of the bits in perf's mask of x86-64 registers.
SAMPLED = "rax rbx rcx rdx rsi rdi rbp rsp rip flags cs ss r8 r9 r10 r11 r12 r13 r14 r15".split()
MARGIN = 16  # steps at each end of a trace, whose neighbours are not known
LOAD, STORE = 2, 4
EVENT = ("event name=cpu-clock type=1 config=0 fields=ip,tid,time,addr,period,data_src,regs_user "
         "regs_user=0xff0fff flags=sample_id_all,mmap_data,exclude_kernel")
# Ends once process $0 has run for 0.2 s more, however long a busy machine keeps it waiting.
WAIT_FOR_WORK = """
    ticks() { cut -d' ' -f14 /proc/$0/stat; }
    end=$(($(ticks) + $(getconf CLK_TCK) / 5))
    while [ "$(ticks)" -lt $end ]; do sleep 0.02; done"""


class Trace:
    """Consecutive steps of a process, and what each truly accessed."""

    def __init__(self, tracee, steps):
        self.steps = list(steps)
        self.mappings = list(tracee.code_mappings())
        self.code = tracee.disassemble({step.rip for step in self.steps})
        self.truth = [set(accesses(self.code[step.rip], step)) for step in self.steps]

    def scenario(self):
        """A timer sample before each step, whose time is the step's number."""
        lines = ["machine arch=x86_64", EVENT, "default time=0", "comm name=traced"]
        lines += [f"mmap2 start={start} size={end - start} offset={offset} prot=rx file={path}"
                  for start, end, offset, path in self.mappings]
        lines += [f"sample time={number} ip={step.rip} addr=0 src=0x1e05080021 "
                  f"regs={','.join(str(getattr(step, name)) for name in SAMPLED)}"
                  for number, step in list(enumerate(self.steps))[MARGIN:-MARGIN]]
        return "\n".join(lines)

    def allowed(self, number):
        """The last access before a sample, and the next: a loop's access may be due again.

        A return's read of its own address may be passed over, for the callee's last access.
        """
        allowed = set()
        for step in reversed(range(number)):
            allowed |= self.truth[step]
            if self.truth[step] and self.code[self.steps[step].rip].mnemonic != "ret":
                break
        after = (self.truth[step] for step in range(number, len(self.truth)))
        return allowed | next(filter(None, after), set())


def reported(linesight, capture):
    """Yields the time and the access of each sample; the access is None if it has no address."""
    listing = linesight("script", "--ns", "-F", "time,addr,data_src,width,ip", "-i", capture).stdout
    for line in listing.splitlines():
        moment, address, source, *_, width, ip = line.split()
        operation = int(source, 16)
        access = int(address, 16) and Access(int(ip, 16), int(address, 16),
                                             0 if width == "N/A" else int(width),
                                             bool(operation & LOAD), bool(operation & STORE))
        yield int(re.sub(r"\D", "", moment)), access or None


def is_among(access, truths):
    """An instruction that reads and writes one place may be reported as doing either."""
    return any(access[:3] == true[:3] and (access.reads or access.writes)
               and access.reads <= true.reads and access.writes <= true.writes for true in truths)


def judge_steps(linesight, encoder, trace, capture):
    """Returns the counts, and the accesses that are wrong."""
    encoder("-", "-o", capture, input=trace.scenario())
    found = {number: access for number, access in reported(linesight, capture) if access}
    wrong = [access for number, access in found.items()
             if not is_among(access, trace.allowed(number))]
    due = {number for number in range(MARGIN, len(trace.steps) - MARGIN)
           if trace.truth[number - 1]}
    return Counter(yielded=len(found), wrong=len(wrong), due=len(due),
                   missed=len(due - found.keys())), wrong


def judge_recording(linesight, perf, tracee, trace, capture):
    """Lets the process run free, and looks for each access of a real recording in its round."""
    tracee.resume(DETACH)
    perf("record", "-N", "-B", "--no-bpf-event", "-e", "cpu-clock:u", "-c", 100_000, "--user-regs",
         "-d", "-o", capture, "-p", tracee.pid, "--", "sh", "-c", WAIT_FOR_WORK, tracee.pid)
    truths = {}
    for true in itertools.chain(*trace.truth):
        truths.setdefault(true[:2], set()).add(true)
    samples = [access for _, access in reported(linesight, capture)]
    found = list(filter(None, samples))
    wrong = [access for access in found if not is_among(access, truths.get(access[:2], ()))]
    return Counter(samples=len(samples), recorded=len(found), misplaced=len(wrong)), wrong


def one_round(steps, entry):
    """From one arrival at `entry` to the next, both included."""
    yield next(step for step in steps if step.rip == entry)
    for step in steps:
        yield step
        if step.rip == entry:
            return


def compile_accesses(build, program):
    source = ROOT / "tests/programs/accesses.c"
    subprocess.run([*build.split(), "-D_GNU_SOURCE", "-fno-builtin", source, "-o", program],
                   check=True)
    return program


@contextmanager
def traced(program, kind):
    with Tracee([program, kind], stdout=subprocess.PIPE) as tracee:
        tracee.resume()
        tracee.wait_for_stop()
        entry = int(tracee.stdout.readline(), 16)
        yield tracee, Trace(tracee, one_round(tracee.steps(), entry))


def print_row(name, counts):
    def share(part, whole):
        return f"{100 * part / whole:.2f}%" if whole else "-"

    print("", name, f"{counts['yielded']:,}",
          share(counts["yielded"] - counts["wrong"], counts["yielded"]),
          share(counts["missed"], counts["due"]), f"{counts['recorded']:,}",
          share(counts["recorded"] - counts["misplaced"], counts["recorded"]),
          share(counts["samples"] - counts["recorded"], counts["samples"]), "", sep=" | ")


def measure_kinds(linesight, encoder, perf, folder):
    totals = {kind: Counter() for kind in KINDS}
    for build in BUILDS:
        program = compile_accesses(build, folder / "accesses")
        for kind in KINDS:
            with traced(program, kind) as (tracee, trace):
                for counts, wrong in (
                        judge_steps(linesight, encoder, trace, folder / "steps.data"),
                        judge_recording(linesight, perf, tracee, trace, folder / "timer.data")):
                    totals[kind] += counts
                    if wrong:
                        print(f"{build}, {kind}: wrong: {wrong[0]}", file=sys.stderr)
    for kind, counts in {**totals, "all": sum(totals.values(), Counter())}.items():
        print_row(kind, counts)


def measure_command(linesight, encoder, folder, command):
    """Steps through 20 stretches of 5,000 instructions, with 20 ms of free running before each."""
    counts = Counter()
    with Tracee(command, stdout=subprocess.DEVNULL) as tracee:
        for _ in range(20):
            tracee.resume()
            time.sleep(0.02)
            os.kill(tracee.pid, signal.SIGSTOP)
            tracee.wait_for_stop()
            trace = Trace(tracee, itertools.islice(tracee.steps(), 5000))
            more, wrong = judge_steps(linesight, encoder, trace, folder / "steps.data")
            counts += more
            if wrong:
                print(f"wrong: {wrong[0]}", file=sys.stderr)
    print_row(command[0], counts)


def main(command):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        linesight, encoder, perf = (Tool(path, folder) for path in (
            BUILD / "linesight", BUILD / "linesight-encode", os.environ.get("PERF", "perf")))
        if command:
            measure_command(linesight, encoder, folder, command)
        else:
            measure_kinds(linesight, encoder, perf, folder)


if __name__ == "__main__":
    main(sys.argv[1:])
