"""Files that no compiler writes, and that libdw and libelf do not refuse."""

import struct
import zlib

import pytest
from conftest import run
from naming import PROGRAM, names, samples, source_lines

# Each block's DW_AT_sibling points at its own child.
TANGLED_BLOCKS = """
.text
.globl _start
.type _start, @function
_start: mov (%rdi), %rax
    ret
.size _start, 4
.section .debug_abbrev
    .byte 1, 0x11, 1, 0x11, 1, 0x12, 0xb, 0, 0  # a unit, with an address and a size
    .byte 2, 0x2e, 1, 0x11, 1, 0x12, 0xb, 0, 0  # a function, with the same
    .byte 3, 0x0b, 1, 0x01, 0x13, 0, 0, 0       # a block, with a sibling
.section .debug_info
unit: .long end - unit - 4
    .short 4
    .long 0
    .byte 8
.irp code, 1, 2
    .byte \\code
    .quad _start
    .byte 4
.endr
.rept 100
    .byte 3
    .long . + 4 - unit
.endr
    .zero 103
end:
"""


def section_of(program, name, folder):
    run("objcopy", f"--dump-section={name}={folder / 'section'}", program, folder / "unused")
    return (folder / "section").read_bytes()


@pytest.mark.parametrize("command", [("report", "--stdio", "-g", "folded"),
                                     ("export", "--format", "csv", "-o", "-")])
def test_siblings_that_lead_to_children(linesight, encode, compile_c, command):
    program = compile_c(TANGLED_BLOCKS, "-g0", "--target=x86_64-linux-gnu", "-nostdlib", "-static",
                        "-fuse-ld=lld", compiler="clang", suffix=".s")
    capture = encode(f"event fields=default,callchain\nbinary file={program}\n"
                     "mmap2 start=0x10000\nsample ip=_start addr=0x10000 callers=_start+3")
    assert "_start" in linesight(*command, "-i", capture).stdout


def test_a_string_ends_with_its_section(linesight, encode, compile_c, tmp_path):
    program = compile_c(PROGRAM, "-gdwarf-5")
    strings = section_of(program, ".debug_line_str", tmp_path)
    (tmp_path / "endless").write_bytes(strings.replace(b"\0", b"x") + b"/" + b"y" * 2000)
    run("objcopy", f"--update-section=.debug_line_str={tmp_path / 'endless'}", program)
    run("objcopy", "--compress-debug-sections=zlib", program)
    capture = encode(f"binary file={program}\n" + samples("work"))
    assert source_lines(linesight, capture, env={"MALLOC_PERTURB_": "190"}) == ["y" * 2000 + ":5"]


@pytest.mark.parametrize("times", [1, 2])
def test_a_section_is_unpacked_only_once(linesight, encode, compile_c, tmp_path, times):
    program = compile_c(PROGRAM)
    content = section_of(program, ".debug_str", tmp_path)
    for _ in range(times):
        content = b"ZLIB" + struct.pack(">Q", len(content)) + zlib.compress(content)
    (tmp_path / "packed").write_bytes(content)
    run("objcopy", "--remove-section=.debug_str",
        f"--add-section=.zdebug_str={tmp_path / 'packed'}", program)
    capture = encode(f"binary file={program}\nsample ip=work addr=limits+8")
    result = linesight("export", "--format", "csv", "-o", "-", "-i", capture)
    assert ("long[4]" in result.stdout) == (times == 1)
    assert ("its DWARF is damaged" in result.stderr) == (times == 2)


@pytest.mark.parametrize("copies, name", [(3, "work+0x0"), (8, "[unknown]")])
def test_sections_on_the_same_bytes(linesight, encode, compile_c, tmp_path, copies, name):
    program, piled = compile_c(PROGRAM), tmp_path / "piled"
    content = bytearray(program.read_bytes())  # it ends with its section headers
    content += struct.pack("<2I4Q2I2Q", 0, 1, 0, 0, 0, len(content), 0, 0, 1, 0) * copies
    struct.pack_into("<H", content, 60, struct.unpack_from("<H", content, 60)[0] + copies)
    piled.write_bytes(content)
    capture = encode(f"binary file={program} as={piled}\n" + samples("work"))
    assert names(linesight, capture)[0] == [name]
