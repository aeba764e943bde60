"""The types of memory operands, in programs whose marked lines say what they touch."""

import re
import shutil
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest
from conftest import BUILD, Tool

PROGRAMS = Path(__file__).parent.parent / "programs"
COMPILERS = {
    "gcc": (["gcc"], ["g++"]),
    "gcc-fixed-dwarf4": (["gcc", "-fno-pie", "-no-pie", "-gdwarf-4"], None),
    "clang": (["clang"], ["clang++"]),
    "clang-22": (["clang-22"], ["clang++-22"]),
    "gcc-aarch64": (["aarch64-linux-gnu-gcc"], ["aarch64-linux-gnu-g++"]),
    "clang-aarch64": (
        ["clang", "--target=aarch64-linux-gnu"],
        ["clang++", "--target=aarch64-linux-gnu"],
    ),
}
Access = namedtuple("Access", "address function line name variable")


def accesses_of(command, level, source, folder):
    needed = [command[0]] + ["aarch64-linux-gnu-g++"] * ("aarch64" in " ".join(command))
    if not all(map(shutil.which, needed)):
        pytest.skip(f"needs {' and '.join(needed)}")
    binary = folder / "program"
    subprocess.run([*command, "-g", level, "-pthread", source, "-o", binary], check=True)
    rows = Tool(BUILD / "type-operands", folder)(binary).stdout.splitlines()
    return [Access(*row.replace("long int", "long").split("\t")) for row in rows]


def faults(source, accesses):
    """Each marked line must have an access with its name, and none to another part of that type."""
    for number, text in enumerate(source.read_text().splitlines(), 1):
        mark = re.search(r"; +// (->|only) (.*?)(?: by (\S+))?(?: besides (\S+))?$", text)
        if not mark:
            continue
        names = set(mark[2].split(" | "))
        here = [access for access in accesses if access.line == f"{source.name}:{number}"]
        seen = {access.name for access in here if access.variable != mark[4]} - {"-"}
        if mark[1] == "only":
            is_right = here and seen <= names
        else:
            owners = {name.split(".")[0] for name in names}
            members = [
                re.findall(r"\w+", name.partition(".")[2])
                for name in seen - names
                if name.split(".")[0] in owners
            ]
            is_right = any(
                access.name in names and mark[3] in (None, access.variable) for access in here
            ) and all(path and path[0] in text for path in members)
        if not is_right:
            yield f"{number}: {text.strip()}: {[(a.address, a.name, a.variable) for a in here]}"


@pytest.mark.parametrize("level", ["-O0", "-O2", "-O3"])
@pytest.mark.parametrize("compiler", COMPILERS)
def test_c(compiler, level, tmp_path):
    source = PROGRAMS / "operands.c"
    accesses = accesses_of(COMPILERS[compiler][0], level, source, tmp_path)
    assert not "\n".join(faults(source, accesses))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", [name for name in COMPILERS if COMPILERS[name][1]])
def test_cpp(compiler, level, tmp_path):
    source = PROGRAMS / "operands.cpp"
    accesses = accesses_of(COMPILERS[compiler][1], level, source, tmp_path)
    assert not "\n".join(faults(source, accesses))
    if level != "-O0":
        assert {a.name for a in accesses if a.function == "inlined_atomic"} == {"Queue.tail"}
