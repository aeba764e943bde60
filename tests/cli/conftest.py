"""Fixtures for the end-to-end tests. docs/testing.md describes them."""

import itertools
import os
import re
import shutil
import signal
import subprocess
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LINESIGHT_BUILD", ROOT / "build")).resolve()
RECORDINGS = ROOT / "tests/programs/sharing/recordings.tar.xz"
DEMO_RECORDINGS = ROOT / "examples/recordings.tar.xz"
SANITIZER_STATUS = 99
CACHE = BUILD / "CMakeCache.txt"
INSTRUMENTED = CACHE.exists() and bool(
    re.search(r"^LINESIGHT_(SANITIZE:\w+=.|COVERAGE:\w+=ON)", CACHE.read_text(), re.M))

# A shell starts a background job with SIGINT ignored, which the tested programs would inherit.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


class Tool:
    """Runs a program with an empty home folder, so that no cache or setting reaches it."""

    def __init__(self, path, home):
        self.path = str(path)
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "LC_ALL": "C",
            **{f"{name}_OPTIONS": f"exitcode={SANITIZER_STATUS}"
               for name in ("ASAN", "UBSAN", "TSAN")},
        }

    def __call__(self, *args, check=True, env=None, text=True, **options):
        """Returns the CompletedProcess. A crash fails the test even when `check` is false."""
        if text:
            options.update(encoding="utf-8", errors="surrogateescape")
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("stderr", subprocess.PIPE)
        options.setdefault("timeout", 300)
        command = [self.path, *map(str, args)]
        result = subprocess.run(command, env={**self.env, **(env or {})}, **options)
        crashed = result.returncode < 0 or result.returncode == SANITIZER_STATUS
        if crashed or (check and result.returncode):
            pytest.fail(f"{' '.join(command)}: status {result.returncode}\n{result.stderr}")
        return result


def run(*command, **options):
    """What another program prints. It must succeed."""
    return subprocess.check_output(list(map(str, command)), text=True, **options)


def required(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return os.environ[variable]


@pytest.fixture(scope="session")
def linesight(tmp_path_factory):
    return Tool(BUILD / "linesight", tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def perf(tmp_path_factory):
    return Tool(required("PERF"), tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def duckdb(tmp_path_factory):
    path = os.environ.get("DUCKDB") or shutil.which("duckdb")
    if not path:
        pytest.skip("duckdb is not on PATH, and DUCKDB is not set")
    return Tool(path, tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return Tool(BUILD / "linesight-encode", tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def captures():
    """The folder of real captures, which holds memory/, spe/ and container/."""
    return Path(required("LINESIGHT_CAPTURES")).resolve()


@pytest.fixture(scope="session")
def encode(encoder, tmp_path_factory):
    """encode(scenario) returns the path of a new capture."""
    folder = tmp_path_factory.mktemp("captures")
    numbers = itertools.count()

    def encode(scenario):
        path = folder / f"{next(numbers)}.data"
        encoder("-", "-o", path, input=scenario)
        return path

    return encode


@pytest.fixture(scope="session")
def compile_c(tmp_path_factory):
    """compile_c(source, *flags) returns the path of a new program that has debug information."""

    def compile_c(source, *flags, name="program", compiler="cc", suffix=".c"):
        program = tmp_path_factory.mktemp("program") / name
        path = program.with_name(name + suffix)
        path.write_text(source)
        command = [compiler, "-g", "-O1", "-Wl,--build-id", path, "-o", program, *flags]
        subprocess.run(command, check=True)
        return program

    return compile_c


@pytest.fixture
def export(linesight, tmp_path):
    """export(capture, extension, *options) returns the path of the file."""

    def export(capture, extension, *options):
        path = tmp_path / f"out.{extension}"
        linesight("export", "-i", capture, "-o", path, *options)
        return path

    return export


def unpack(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    with tarfile.open(archive) as tar:
        tar.extractall(folder)
    return folder


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """The timer recordings of the programs with known answers."""
    return unpack(RECORDINGS, tmp_path_factory)


@pytest.fixture(scope="session")
def stored_demo(tmp_path_factory):
    """The demo's timer recordings, in before/ and after/."""
    return unpack(DEMO_RECORDINGS, tmp_path_factory)


def pytest_configure(config):
    config.addinivalue_line("markers", "uninstrumented: left out under a sanitizer or coverage, "
                                       "which cannot bear a preloaded library or a resource limit")


def pytest_collection_modifyitems(items):
    if INSTRUMENTED:
        items[:] = [item for item in items if not item.get_closest_marker("uninstrumented")]


def forbid_skip(report):
    if report.skipped and os.environ.get("LINESIGHT_NO_SKIP") == "1":
        report.outcome = "failed"
        report.longrepr = f"LINESIGHT_NO_SKIP forbids this skip: {report.longrepr}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    forbid_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    forbid_skip((yield).get_result())
