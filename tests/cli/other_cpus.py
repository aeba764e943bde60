"""Every command gives the same bytes on other CPUs, which qemu plays. `make test-aarch64` runs it.

The other tests establish that this machine's output is right. These have their own target because
they need a cross build, and qemu cannot run a program built with a sanitizer.
"""

import pytest

from conftest import BUILD, Tool
from known_answers import PROGRAMS

CROSS = BUILD / "aarch64"
EMULATORS = {
    # The first of Armv8, with the 64 KiB pages that Arm servers often have.
    "aarch64": ["qemu-aarch64", "-cpu", "cortex-a53", "-p", "65536", "-L", CROSS / "sysroot",
                CROSS / "linesight"],
    # SSE3 is the newest that it has.
    "baseline-x86-64": ["qemu-x86_64", "-cpu", "qemu64", BUILD / "linesight"],
}

# Names that are not ASCII show whether anything leans on the sign of char.
STRANGE_NAMES = """
machine cpus=2 {machine}
comm pid=100 name="né\x7f\x01日本"
fork pid=100 tid=101
comm pid=100 tid=101 name=nz
mmap2 start=0x400000 size=64K file=/opt/größe/日本
mmap2 start=0x10000 size=4K file=/opt/über shared
sample tid=100 cpu=0 ip=0x401000 addr=0x10000 src=store,l1,hit repeat=50
sample tid=101 cpu=1 ip=0x401040 addr=0x10008 src=load,l3,hit,hitm weight=200 repeat=30
"""
SERVER = f'server records=5k cpus=8 lines=2k contended=8 code=64 binary="{BUILD}/linesight-encode"'
SCENARIOS = {
    "spe": f"{SERVER} source=spe layouts=5 mixed padding=20",
    "pebs": f"{SERVER} source=pebs depth=4",
    "names": STRANGE_NAMES.format(machine=""),
}
COMMANDS = [
    "c2c report --stdio",
    "mem report --stdio",
    "report --stdio -s comm,dso,sym,srcline",
    "script",
    "explain --format json",
    "html -o -",
    "export --format csv -o -",
    "export --format parquet -o -",
    "export --format pprof -o -",
]


@pytest.fixture(scope="module", params=EMULATORS)
def compare(request, linesight, tmp_path_factory):
    """compare(*args) runs a command here and on the other CPU."""
    qemu, *options = EMULATORS[request.param]
    emulated = Tool(qemu, tmp_path_factory.mktemp("home"))

    def compare(*args):
        expected = linesight(*args, text=False)
        actual = emulated(*options, *args, text=False)
        assert expected.stdout
        assert actual.stdout.split(b"\n") == expected.stdout.split(b"\n")
        assert actual.stderr == expected.stderr

    return compare


@pytest.fixture(scope="module")
def generated(encode):
    return {name: encode(scenario) for name, scenario in SCENARIOS.items()}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_commands(compare, generated, scenario, command):
    compare(*command.split(), "-i", generated[scenario], "-j3")


def test_every_kind_of_spe_record(compare, encode):
    compare("export", "--format", "csv", "-o", "-", "-i", encode("spe-random records=10k"))


def test_the_other_byte_order(compare, encode):
    compare("script", "-i", encode(STRANGE_NAMES.format(machine="big_endian")))


@pytest.mark.parametrize("program", PROGRAMS[::3], ids=lambda program: program.path.stem)
def test_timer_recordings_of_x86_programs(compare, stored, program):
    folder = stored / program.path.stem / "gcc"
    capture, files = folder / "before" / "perf.data", ("--symfs", folder, "--binaries", folder)
    compare("explain", "-i", capture, *files)
    if program.kind == "false-sharing":
        compare("diff", capture, folder / "after" / "perf.data", *files)


@pytest.mark.parametrize("kind", ["spe", "memory"])
def test_real_captures(compare, captures, kind):
    paths = sorted((captures / kind).glob("*.data"))
    assert paths
    for path in paths:
        compare("export", "--format", "csv", "-o", "-", "-i", path)
