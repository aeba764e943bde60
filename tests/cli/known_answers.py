"""The programs in tests/programs/sharing, each of which states what `explain` must find in it.

As a script, this builds and records them on this machine, applies each printed fix, and checks the
answers. With --store it then replaces the stored recordings, and those of the demo.
"""

import argparse
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import namedtuple
from pathlib import Path

from conftest import BUILD, DEMO_RECORDINGS, RECORDINGS, ROOT
from containers import Capture, kind_of
from fixes import apply_advice

FOLDER = ROOT / "tests/programs/sharing"
EXAMPLE = ROOT / "examples/false-sharing.c"
COMPILERS = {"gcc": {".c": "gcc", ".cpp": "g++"}, "clang": {".c": "clang", ".cpp": "clang++"}}
FLAGS = ["-O2", "-g", "-D_GNU_SOURCE", "-pthread"]
ATTEMPTS = 5
MUSL_LICENCE = Path("/usr/share/doc/musl/copyright")

# What a stored capture keeps: mappings, tasks, samples and rounds; then build-ids, the
# architecture, the number of CPUs, the events and the line size. The rest describes the machine.
KEPT_RECORDS = {3, 4, 7, 9, 10, 68}
KEPT_FEATURES = {2, 6, 7, 12}

Program = namedtuple("Program", "path kind names needs_libc")


def read_program(path):
    text = path.read_text()
    kind, *names = re.search(r"Answer: (.*)", text)[1].split()
    return Program(path, kind, set(names), "the C library's" in text)


PROGRAMS = [read_program(path) for path in sorted(FOLDER.glob("*.c*"))]


def names_in(finding):
    """As "queue.head". An object that is only read may lie there by chance, so it is left out."""
    written = {part["object"] for part in finding["parts"] if part["writes"]}
    return {(part["name"] or "?").removeprefix("struct ")
            for part in finding["parts"] if part["object"] in written}


def check_answer(program, findings):
    """The planted problem comes first, with just its names, and there is no other sharing."""
    found = [(finding["kind"], names_in(finding)) for finding in findings]
    expected = [] if program.kind == "none" else [(program.kind, program.names)]
    assert found == expected, f"found {found}"


def run_json(linesight, *args):
    return json.loads(linesight(*args, "--format", "json").stdout)


def explain(linesight, folder, *options):
    return run_json(linesight, "explain", "-i", folder / "perf.data", *options)["findings"]


def check_fix(linesight, before, after, *options):
    left = [(finding["kind"], finding["name"]) for finding in explain(linesight, after, *options)]
    assert not left, f"the fix leaves {left}"
    changes = run_json(linesight, "diff", before / "perf.data", after / "perf.data",
                       "--fail-on-regression", *options)["changes"]
    found = [(change["status"], change["kind"]) for change in changes]
    assert found == [("fixed", "false-sharing")], f"diff says {found}"


def fixed_source(linesight, source, *options):
    """Of a source that has its recording beside it."""
    return apply_advice(source.read_text(), explain(linesight, source.parent, *options)[0])


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result


def live_linesight(*args, **options):
    return run(BUILD / "linesight", *args, **options)


def hurry():
    """Puts a new session ahead of other work. Where sessions share the CPUs, nice is not enough."""
    with contextlib.suppress(OSError):
        os.nice(-20)
        Path("/proc/self/autogroup").write_text("-20")


def ran_together(capture):
    """Whether the CPUs' samples mostly alternate. If not, even a control proves nothing."""
    cpus = live_linesight("script", "-i", capture, "-F", "cpu").stdout.split()
    return sum(a != b for a, b in zip(cpus, cpus[1:])) > max(len(cpus) / 2, 200)


def record(source, text, compiler, with_musl):
    """Writes the source, and puts its program and perf.data beside it."""
    folder = source.parent
    folder.mkdir(parents=True)
    source.write_text(text)
    driver = COMPILERS[compiler][source.suffix]
    # A stored recording needs the very library that ran, and musl is small enough to keep.
    headers = [f"-isystem/usr/include/{os.uname().machine}-linux-musl"] if with_musl else []
    linker = ["musl-gcc", "-static"] if with_musl else [driver]
    run(driver, *FLAGS, *headers, f"-I{FOLDER}", f"-ffile-prefix-map={FOLDER}=.",
        f"-ffile-prefix-map={folder}=.", "-c", source.name, "-o", "object.o", cwd=folder)
    run(*linker, "-pthread", "-Wl,--build-id", "object.o", "-o", source.stem, cwd=folder)
    (folder / "object.o").unlink()
    for _ in range(ATTEMPTS):
        (folder / "perf.data").unlink(missing_ok=True)
        live_linesight("record", "--source", "timer", "--", f"./{source.stem}", cwd=folder,
                       start_new_session=True, preexec_fn=hurry)
        if source.stem == "control_phases" or ran_together(folder / "perf.data"):
            return
    raise AssertionError("the machine is too busy to run both workers at once")


def try_live(program, compiler, folder, storing):
    """Yields the name of each check once it has passed."""
    before, after = folder / "before" / program.path.name, folder / "after" / program.path.name
    with_musl = storing and program.needs_libc
    record(before, program.path.read_text(), compiler, with_musl)
    check_answer(program, explain(live_linesight, before.parent))
    yield "answer"
    if program.kind == "false-sharing":
        record(after, fixed_source(live_linesight, before), compiler, with_musl)
        check_fix(live_linesight, before.parent, after.parent)
        yield "fix"


def store(folder, archive):
    def anonymous(entry):
        entry.uid = entry.gid = entry.mtime = 0
        entry.uname = entry.gname = ""
        return entry

    for path in folder.rglob("perf.data"):
        capture = Capture(path)
        capture.records = [one for one in capture.records if kind_of(one) in KEPT_RECORDS]
        capture.features = {number: body for number, body in capture.features.items()
                            if number in KEPT_FEATURES}
        path.write_bytes(capture.file())
    files = sorted(filter(Path.is_file, folder.rglob("*")), key=lambda path: (path.name, path))
    with tarfile.open(archive, "w:xz", preset=9) as tar:
        for path in files:
            tar.add(path, path.relative_to(folder), filter=anonymous)


def main(scratch):
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--store", action="store_true", help="needs musl-tools")
    choice.add_argument("--only", default="", metavar="TEXT", help="those with TEXT in their name")
    options = parser.parse_args()
    example = Program(EXAMPLE, "false-sharing", {"jobs.head", "jobs.tail"}, False)
    cases = [(program, compiler, scratch / "suite" / program.path.stem / compiler)
             for program in PROGRAMS for compiler in COMPILERS]
    passed, failures = [], 0
    for program, compiler, folder in [*cases, (example, "gcc", scratch / "demo")]:
        if options.only in program.path.name:
            try:
                passed.extend(try_live(program, compiler, folder, options.store))
            except AssertionError as error:
                failures += 1
                print(f"{folder}: {error}", flush=True)
    print(f"{passed.count('answer')} answers and {passed.count('fix')} fixes are right; "
          f"{failures} failed")
    if options.store and not failures:
        shutil.copy(MUSL_LICENCE, scratch / "suite/musl-licence")
        store(scratch / "suite", RECORDINGS)
        store(scratch / "demo", DEMO_RECORDINGS)
    return failures


if __name__ == "__main__":
    scratch = Path(tempfile.mkdtemp(prefix="linesight-", dir="/tmp"))
    if main(scratch):
        sys.exit(f"The recordings are kept in {scratch}")
    shutil.rmtree(scratch)
