"""What the tests of names share: a small program, and ways to read names out of `script`."""

import re
from pathlib import Path

from conftest import run

PROGRAM = """\
#include <stdio.h>
long counter = 1;
const long limits[4] = {1, 2, 3, 4};
char arena[1 << 20];
__attribute__((noinline)) void work(void) { counter++; }
int main(int count, char **words) { work(); arena[count] = limits[count]; return puts(words[0]); }
"""
WORK_LINE = 5
# `script` names the data addresses of this event alone.
PAGE_FAULTS = "event name=page-faults type=1 config=2\n"


def build_id(path):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", path)).group(1)


def addresses(path):
    """The link-time address of each defined symbol."""
    rows = map(str.split, run("nm", "--defined-only", path).splitlines())
    return {name: int(address, 16) for address, _, name in rows}


def place(path, content):
    """Writes bytes, or a copy of a file, making the folders on the way."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.read_bytes() if isinstance(content, Path) else content)
    return path


def split_debug(program, folder):
    """A stripped copy of the program with a debug link, and its debug file."""
    folder.mkdir(parents=True, exist_ok=True)
    stripped, debug = folder / "stripped", folder / "stripped.debug"
    run("objcopy", "--only-keep-debug", program, debug)
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program, stripped)
    return stripped, debug


def samples(*ips):
    return "".join(f"sample ip={hex(ip) if isinstance(ip, int) else ip}\n" for ip in ips)


def script(tool, capture, fields, *args, **options):
    """The output's lines with spaces made single, and the warnings."""
    result = tool("script", "-i", capture, "-F", fields, *args, **options)
    return [" ".join(line.split()) for line in result.stdout.splitlines()], result.stderr


def names(tool, capture, *args, **options):
    """Each sample's `symbol+0xoffset`, and the warnings."""
    lines, warnings = script(tool, capture, "ip,sym,symoff", *args, **options)
    return [line.split(" ", 1)[1] for line in lines], warnings


def source_lines(tool, capture, *args, **options):
    return script(tool, capture, "ip,srcline", *args, **options)[0][1::2]
