"""Makes the captures that the benchmark reads."""

import os
import shutil
import subprocess
from pathlib import Path

from measure import Capture

# The keys of the encoder's `server`, and further lines of its scenario.
SCENARIOS = {
    "spe": "source=spe",
    "pebs": "source=pebs",
    "spe-unpadded": "source=spe padding=0 unpadded",
    "spe-padded": "source=spe layouts=2 padding=100",
    "spe-mixed": "source=spe layouts=5 mixed padding=30",
    "spe-unknown": "source=spe midr=unknown",
    "spe-switches": "source=spe switches",
    "pebs-chains": "source=pebs depth=32",
    "pebs-zstd": "source=pebs\nform as=zstd",
    "spe-pipe": "source=spe\nform as=pipe",
    "pebs-pipe": "source=pebs\nform as=pipe",
    "spe-new-lines": "source=spe sweeping=98 lines=4m",
    "pebs-new-lines": "source=pebs sweeping=98 lines=4m",
    "spe-one-line": "source=spe fighting=98 contended=1",
    "pebs-one-line": "source=pebs fighting=98 contended=1",
    "spe-processes": "source=spe respawn processes=250 burst={fortieth}",
    "pebs-processes": "source=pebs respawn processes=250 burst={fortieth}",
    "spe-256-cpus": "source=spe cpus=256",
    "pebs-256-cpus": "source=pebs cpus=256",
    "spe-dwarf": "source=spe",
    "pebs-dwarf": "source=pebs",
}
SHAPES = [*SCENARIOS, "timer"]
SERVER_CPUS = 64
TIMER_HERTZ = 25_000


class Store:
    """A folder of captures, each made when it is first asked for."""

    def __init__(self, folder: Path, build: Path):
        self.folder = folder
        self.build = build

    def capture(self, shape: str, records: int) -> Capture:
        path = self.folder / f"{shape}-{records}.data"
        if not path.exists():
            draft = path.with_suffix(f".{os.getpid()}")
            if shape == "timer":
                self.record(records, draft)
            else:
                self.generate(shape, records, draft)
            draft.rename(path)
        return Capture(path, piped=shape.endswith("-pipe"))

    def program(self) -> Path:
        """A copy of linesight, so that the captures outlast a rebuild."""
        copy = self.folder / "program"
        if not copy.exists():
            shutil.copy(self.build / "linesight", copy)
        return copy

    def program_with_much_dwarf(self) -> Path:
        """The distribution's Ceph metadata server, with its debug file beside it. Never run."""
        root = self.folder / "ceph"
        program = root / "usr/bin/ceph-mds"
        if not program.exists():
            root.mkdir(exist_ok=True)
            subprocess.run(["apt-get", "-qq", "download", "ceph-mds", "ceph-mds-dbg"], cwd=root,
                           check=True, stderr=subprocess.DEVNULL)
            for package in root.glob("*.deb"):
                subprocess.run(["dpkg", "-x", package, root], check=True)
                package.unlink()
            for debug in root.glob("usr/lib/debug/.build-id/*/*.debug"):
                debug.rename(program.with_name(debug.name))
        return program

    def generate(self, shape: str, records: int, path: Path) -> None:
        binary = self.program_with_much_dwarf() if shape.endswith("-dwarf") else self.program()
        keys = SCENARIOS[shape].format(fortieth=-(-records // (40 * SERVER_CPUS)))
        subprocess.run([self.build / "linesight-encode", "-", "-o", path], text=True, check=True,
                       input=f'server records={records} binary="{binary}" {keys}')

    def record(self, records: int, path: Path) -> None:
        """A real recording, of linesight at work on two CPUs, of about that many samples."""
        work = 'while :; do "$0" mem report -j2 -i "$1" >/dev/null 2>&1; done'
        subprocess.run([self.program(), "record", "--source", "timer", "-F", str(TIMER_HERTZ),
                        "--duration", str(max(1, records // (2 * TIMER_HERTZ))), "-o", path, "--",
                        "sh", "-c", work, self.program(), self.capture("spe", 1_000_000).path],
                       check=True, stderr=subprocess.DEVNULL)
