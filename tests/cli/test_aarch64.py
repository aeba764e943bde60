"""The aarch64 decoder against objdump: on real libraries, on samples and on random words."""

import array
import json
import os
import random

import pytest

from aarch64_text import Instruction, access, meaning, sum_form
from conftest import BUILD, Tool, run

RANDOM_WORDS = int(os.environ.get("LINESIGHT_RANDOM_WORDS", 30000))

ATOMICS = "".join(
    f"{name}{order} x1, x2, [x3]; {name}{order} w1, w2, [sp]; "
    f"{name}{order}b w1, wzr, [x3]; {name}{order}h wzr, w2, [x3]\n"
    for name in "cas swp ldadd ldclr ldeor ldset ldsmax ldsmin ldumax ldumin".split()
    for order in ("", "a", "l", "al"))
HINTS = "".join(f"hint #{number}\n" for number in range(128))
SAMPLES = """
    casp x0, x1, x2, x3, [x4]; caspal w30, wzr, w2, w3, [sp]
    ldxp x0, x1, [x2]; stlxp w3, w0, w1, [x2]; ldaxrb w0, [x1]; stxr w1, x0, [sp]
    ldar x0, [x1]; stlrh w0, [x1]; ldlar w0, [x1]; ldapr x0, [x1]; ldapursw x0, [x1, #-4]
    ldraa x0, [x1, #-8]!; ldrab x0, [sp, #16]; ld64b x0, [x9]; st64b x0, [x9]; st64bv x8, x0, [x9]
    stg x0, [x1, #16]!; stz2g x0, [x1], #32; stgp x0, x1, [x2, #32]; ldg x0, [x1]
    ldgm x0, [x1]; stgm x0, [x1]; stzgm x0, [x1]; irg sp, x0; addg sp, x0, #16, #1
    cpyfp [x0]!, [x1]!, x2!; cpyfm [x0]!, [x1]!, x2!; cpyfe [x0]!, [x1]!, x2!
    setp [x0]!, x1!, x2; setm [x0]!, x1!, x2; sete [x0]!, x1!, x2
    dc zva, x3; dc gzva, x3; dc civac, x3; mrs x1, tpidr_el0; msr spsel, #1; tstart x4
    ld4 {v0.4s-v3.4s}, [x0], #64; st1 {v0.d}[1], [x0], x2; ld3r {v0.8h-v2.8h}, [sp], #6
    ld1b z0.b, p0/z, [x0]; ld1w z0.s, p0/z, [x0, x1, lsl #2]; ld1d z0.d, p0/z, [x0, #1, mul vl]
    ld1sh z0.d, p0/z, [x0, x1, lsl #1]; ldff1b z0.b, p0/z, [x0, xzr]; ld1rw z0.s, p0/z, [x0, #8]
    ld1rqd z0.d, p0/z, [x0, #-32]; ld1row z0.s, p0/z, [x0, x1, lsl #2]
    ld1d z0.d, p0/z, [x0, z1.d, lsl #3]; ld1w z0.s, p0/z, [z1.s, #4]; ldnt1d z0.d, p0/z, [z1.d, x2]
    st1h z0.s, p0, [x0, x1, lsl #1]; st3w {z0.s-z2.s}, p0, [x0]; st1d z0.d, p0, [x0, z1.d]
    ldr z0, [sp]; str p0, [x0, #-3, mul vl]; prfw pldl1keep, p0, [x0, x1, lsl #2]
    ld1w {za0h.s[w12, 0]}, p0/z, [x0, x1, lsl #2]; st1q {za0v.q[w12, 0]}, p0, [x0, x1, lsl #4]
    ldr za[w12, 0], [x0]; str za[w12, 3], [x0, #3, mul vl]
    addvl sp, sp, #-2; addsvl x0, x1, #1; rdvl x0, #1; rdsvl x0, #1; cntw x0; incb x0; uqdecd w0
    cntp x0, p0, p1.b; incp x0, p0.s; lastb w0, p0, z0.s; clasta x0, p0, x0, z0.d
    whilelo p0.s, x0, x1; ctermeq x0, x1; fmov x0, v0.d[1]; fjcvtzs w0, d0; smov x0, v0.b[1]
    br x0; braa x0, x1; blraaz x0; retab; eret; svc #0; hvc #0; brk #0; udf #1; wfet x0
    rmif x0, #1, #2; setf8 w1; mov sp, #0x5555555555555555
"""


def binutil(name, *args, **options):
    return run(f"aarch64-linux-gnu-{name}", *args, **options)


def distinct_words(path, folder):
    binutil("objcopy", "-O", "binary", "-j", ".text", "-j", ".plt", "-j", "__libc_freeres_fn",
            path, folder / "text")
    return sorted(set(array.array("I", (folder / "text").read_bytes())))


@pytest.fixture
def decode(tmp_path):
    def decode(words):
        tool = Tool(BUILD / "decode-aarch64", tmp_path)
        lines = tool(input=array.array("I", words).tobytes(), text=False).stdout.splitlines()
        return [row and Instruction(*row) for row in json.loads(b"[%s]" % b",".join(lines))]

    return decode


@pytest.fixture
def compare(decode, tmp_path):
    """compare(words) checks each word that objdump knows, and returns how many access memory."""

    def compare(words):
        (tmp_path / "words").write_bytes(array.array("I", words).tobytes())
        listing = binutil("objdump", "-Dz", "-b", "binary", "-m", "aarch64", tmp_path / "words")
        rows = [line.split("\t", 3)[2:] + [""] for line in listing.splitlines() if ":\t" in line]
        assert len(rows) == len(words)
        known, accesses, wrong = 0, 0, []
        for word, (name, operands, *_), ours in zip(words, rows, decode(words)):
            if name == ".inst":
                continue
            expected = meaning(name, operands)
            known += 1
            accesses += bool(expected.operands)
            if ours != expected:
                wrong.append(f"{word:08x} {name} {operands}\n  ours {ours}\n  want {expected}")
        print(f"{len(words)} words, {known} known to objdump, {accesses} accesses")
        assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(wrong[::len(wrong) // 20 + 1])
        return accesses

    return compare


@pytest.mark.parametrize("library", ["libc.so.6", "libstdc++.so.6"])
def test_library(compare, tmp_path, library):
    path = binutil("g++", f"-print-file-name={library}").strip()
    assert compare(distinct_words(path, tmp_path)) > 5000


def test_samples(compare, tmp_path):
    binutil("as", "-march=armv8.8-a+sve2+sme+memtag+ls64+f64mm+tme", "-o", tmp_path / "samples.o",
            input=ATOMICS + HINTS + SAMPLES)
    assert compare(distinct_words(tmp_path / "samples.o", tmp_path)) > 200


def test_random_words(compare):
    generator = random.Random(1)
    words = [generator.getrandbits(32) for _ in range(RANDOM_WORDS)]
    assert compare(words) > RANDOM_WORDS // 10


def mask(*registers):
    return sum(1 << register for register in registers)


# Binutils 2.40 lacks these extensions, so the meanings are written out.
NEWER = {
    "swpp x1, x2, [x3]": (0x19228061, mask(1, 2), [access(sum_form(3), 16, True, True)], []),
    "ldsetpal x1, x2, [sp]": (0x19e233e1, mask(1, 2), [access(sum_form(31), 16, True, True)], []),
    "ldiapp x0, x1, [x2], #16": (
        0xd9410840, mask(0, 1, 2), [access(sum_form(2), 16, True, data=[0, 1])],
        [[2, sum_form(2, 16)]]),
    "stilp w0, wzr, [x2]": (0x991f1840, 0, [access(sum_form(2), 8, False)], []),
    "stlr x0, [x2, #-8]!": (
        0xd9800840, mask(2), [access(sum_form(2, -8), 8, False, data=[0])],
        [[2, sum_form(2, -8)]]),
    "ldapur q0, [x1, #-1]": (0x1ddff820, 0, [access(sum_form(1, -1), 16, True)], []),
    "ldap1 {v0.d}[1], [x1]": (0x4d418420, 0, [access(sum_form(1), 8, True)], []),
    "ld1w {z0.s, z1.s}, pn8/z, [x1, x2, lsl #2]": (
        0xa0024020, 0, [access(sum_form(1, index=2, scale=4), 0, True)], []),
    "mrrs x2, x3, ttbr0_el1": (0xd5782002, mask(2, 3), [], []),
}


@pytest.mark.parametrize("text", NEWER)
def test_newer_extensions(decode, text):
    word, *expected = NEWER[text]
    assert decode([word]) == [Instruction(0, 0, False, *expected)]


def test_unallocated_words_are_refused(decode):
    assert decode([0x00010000, 0x02000000, 0xf9ffffff, 0xe9400000]) == [None] * 4
