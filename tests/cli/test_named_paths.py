"""A path that a capture or a binary names is opened only if it is a regular file."""

import contextlib
import fcntl
import os
import re
import select
import threading

import pytest
from contention import SOURCE, contend, start
from every_command import arguments
from conftest import run
from naming import build_id, names, place, samples, split_debug

COMMANDS = ["explain", "html", "c2c report", "script -F +srcline", "export --format csv"]
TIOCSPTLCK, TIOCGPTN = 0x40045431, 0x80045430


@contextlib.contextmanager
def fifo(path):
    """A writer waits at it, and gets through as soon as anything opens it."""
    os.mkfifo(path)
    writer = threading.Thread(target=lambda: open(path, "w").close(), daemon=True)
    writer.start()
    yield
    was_opened = not writer.is_alive()
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK)):
        writer.join()
    assert not was_opened, path


@contextlib.contextmanager
def device(path):
    """A new terminal of our own, which hangs up once it has been opened and closed."""
    with open(os.open("/dev/ptmx", os.O_RDWR | os.O_NOCTTY)) as terminal:
        fcntl.ioctl(terminal, TIOCSPTLCK, bytes(4))
        number = int.from_bytes(fcntl.ioctl(terminal, TIOCGPTN, bytes(4)), "little")
        path.symlink_to(f"/dev/pts/{number}")
        yield
        assert not select.select([terminal], [], [], 0)[0], path


@pytest.fixture(params=[fifo, device])
def read_past(request, linesight, tmp_path):
    """Runs the commands with something else than a file at each of the paths."""

    def read_past(paths, capture, *options):
        with contextlib.ExitStack() as stack:
            for path in paths:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
                stack.enter_context(request.param(path))
            return "".join(linesight(*arguments(command, capture), *options, timeout=60,
                                     cwd=tmp_path).stdout for command in COMMANDS)

    return read_past


@pytest.fixture
def capture_of(encode):
    return lambda program: encode(start(program) + contend("queue", "queue+8", 50))


def test_a_binary_and_each_place_for_its_copy(read_past, capture_of, compile_c, tmp_path):
    program = compile_c(SOURCE)
    digits = build_id(program)
    entry = f".build-id/{digits[:2]}/{digits[2:]}"
    paths = [f".{program}", f"./{program.parent}/.debug/program", f"usr/lib/debug{program}",
             f"usr/lib/debug{program}.debug", f"usr/lib/debug/{entry}.debug", "builds/program",
             *(f".debug/{entry}/{name}" for name in ("elf", "debug", "vdso"))]
    assert "queue.head" not in read_past([tmp_path / path for path in paths], capture_of(program),
                                         "--symfs", tmp_path, "--binaries", tmp_path / "builds")


def test_a_debug_link(read_past, encode, compile_c, tmp_path):
    program = compile_c(SOURCE)
    stripped, debug = split_debug(program, tmp_path)
    capture = encode(start(f"{program} as={stripped}") + contend("queue", "queue+8", 50))
    assert "queue.head" not in read_past([debug, tmp_path / ".debug" / debug.name], capture)


def test_a_source_file(read_past, capture_of, compile_c):
    program = compile_c(SOURCE)
    assert "program.c:" in read_past([program.with_suffix(".c")], capture_of(program))


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_split_dwarf(read_past, capture_of, compile_c, version):
    program = compile_c(SOURCE, "-gsplit-dwarf", version)
    [part] = program.parent.glob("*.dwo")
    assert "push" in read_past([part, program.with_suffix(".dwp")], capture_of(program))


@pytest.mark.parametrize("copy", ["absent", "without DWARF", "whole"])
def test_a_link_to_shared_dwarf(read_past, capture_of, compile_c, tmp_path, copy):
    """The shared file may also be found by its build-id, and libdw may then be unable to use it."""
    shared = compile_c("int main(void) { return 0; }", "-g0" if copy == "without DWARF" else "-g")
    link = place(tmp_path / "link", f"{tmp_path}/shared\0".encode() +
                 bytes.fromhex(build_id(shared)))
    run("objcopy", f"--add-section=.gnu_debugaltlink={link}", compile_c(SOURCE), tmp_path / "app")
    options = [] if copy == "absent" else ["--binaries", shared.parent]
    printed = read_past([tmp_path / "shared"], capture_of(tmp_path / "app"), *options)
    assert ("queue.head" in printed) == (copy == "whole")


JIT = "mmap2 pid=9999999 start=0x1000 prot=rx\ndefault pid=9999999\n" + samples(0x1000)
JIT_MAP = "tmp/perf-9999999.map"


def test_a_jit_map(read_past, encode, tmp_path):
    assert "perf-9999999.map" in read_past([tmp_path / JIT_MAP], encode(JIT), "--symfs", tmp_path)


def test_the_kernels_files_in_a_directory(read_past, encode, tmp_path):
    capture = encode("kernel\n" + samples(0xffffffff81000010))
    folder = place(tmp_path / "perf.data" / "data", capture).parent
    assert "ffffffff81000010" in read_past([folder / "kcore_dir" / "kallsyms"], folder)


@pytest.mark.parametrize("special", [fifo, device])
@pytest.mark.parametrize("name", ["data", "data.0"])
def test_a_part_of_a_directory(linesight, encode, tmp_path, special, name):
    place(tmp_path / "data", encode(samples(0x1000)))
    (tmp_path / name).unlink(missing_ok=True)
    with special(tmp_path / name):
        result = linesight("script", "-i", tmp_path, check=False, timeout=60)
    assert result.returncode == 1 and re.search("no file named|not a regular file", result.stderr)


def test_a_file_that_the_kernel_makes_up_is_not_read(linesight, encode, tmp_path):
    listing = "\n1000 10 secret\n"
    path = place(tmp_path / JIT_MAP, listing.encode())
    assert names(linesight, encode(JIT), "--symfs", tmp_path)[0] == ["secret+0x0"]
    path.unlink()
    path.symlink_to("/proc/self/environ")
    found, _ = names(linesight, encode(JIT), "--symfs", tmp_path, env={"LISTING": listing})
    assert found == ["[unknown]"]


def test_a_named_program_is_not_run(linesight, capture_of, compile_c, tmp_path):
    mark = f'__attribute__((constructor)) void mark(void) {{ creat("{tmp_path}/ran", 0600); }}'
    program = compile_c(f"#include <fcntl.h>\n{mark}\n{SOURCE}")
    for command in COMMANDS:
        linesight(*arguments(command, capture_of(program)))
    assert not (tmp_path / "ran").exists()
    run(program)
    assert (tmp_path / "ran").exists()
