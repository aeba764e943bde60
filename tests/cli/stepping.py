"""The true memory accesses of an x86-64 process, from ptrace's single steps and objdump.

Nothing here is shared with linesight's own instruction decoder.
"""

import ctypes
import os
import re
import signal
import subprocess
import tempfile
from collections import namedtuple

TRACE_ME, CONTINUE, SINGLE_STEP, GET_REGISTERS, DETACH = 0, 7, 9, 12, 17
Registers = namedtuple("Registers", "r15 r14 r13 r12 rbp rbx r11 r10 r9 r8 rax rcx rdx rsi rdi "
                       "orig_rax rip cs flags rsp ss fs_base gs_base ds es fs gs")
Access = namedtuple("Access", "ip address width reads writes")
Instruction = namedtuple("Instruction", "length repeated mnemonic operands")

WIDTHS = {"BYTE": 1, "WORD": 2, "DWORD": 4, "QWORD": 8, "TBYTE": 10, "OWORD": 16, "XMMWORD": 16,
          "YMMWORD": 32, "ZMMWORD": 64}
PREFIXES = re.compile(r"((lock|rep\w*|notrack|bnd|data16|addr32|[cdefg]s|rex\S*|\{\w+\}) +)*")
MEMORY = re.compile(r"(?:(\w+) (?:PTR|BCST) )?(?:(\w)s:)?(?:\[(.*)\]|(?<=s:)(0x\w+))")
NO_ACCESS = re.compile(r"lea$|nop|prefetch")
# What an instruction does with its first operand. It only reads the others.
READS_FIRST = re.compile(r"(cmp|cmps|test|bt|push|call|jmp|i?div|i?mul|v?ldmxcsr)$|f(?!i?st|nst)")
WRITES_FIRST = re.compile(r"[vk]?mov|set|stos|pop|v?p?extr|v?stmxcsr|fi?st|fnst")

libc = ctypes.CDLL(None, use_errno=True)


def ptrace(request, pid=0, data=None):
    if libc.ptrace(request, pid, None, data):
        raise OSError(ctypes.get_errno(), "ptrace")


class Tracee(subprocess.Popen):
    """A child that is stopped before its first instruction, and is killed on leaving `with`."""

    def __init__(self, command, **options):
        super().__init__(command, preexec_fn=lambda: ptrace(TRACE_ME), **options)
        self.wait_for_stop()

    def __exit__(self, *details):
        os.kill(self.pid, signal.SIGKILL)
        super().__exit__(*details)

    def wait_for_stop(self):
        assert os.WIFSTOPPED(os.waitpid(self.pid, 0)[1]), "the traced program has ended"

    def resume(self, request=CONTINUE):
        ptrace(request, self.pid)

    def steps(self):
        """Yields the registers before each instruction."""
        words = (ctypes.c_uint64 * len(Registers._fields))()
        while True:
            ptrace(GET_REGISTERS, self.pid, words)
            yield Registers(*words)
            self.resume(SINGLE_STEP)
            self.wait_for_stop()

    def code_mappings(self):
        """Yields start, end, offset and path."""
        with open(f"/proc/{self.pid}/maps") as maps:
            for span, protection, offset, _, _, *path in map(str.split, maps):
                if "x" in protection and path:
                    yield *(int(number, 16) for number in (*span.split("-"), offset)), path[0]

    def disassemble(self, addresses):
        """Each instruction gets a slot of its own, with enough no-ops to realign objdump."""
        addresses, slot = sorted(addresses), 32
        with open(f"/proc/{self.pid}/mem", "rb") as memory, tempfile.NamedTemporaryFile() as code:
            for address in addresses:
                code.write(os.pread(memory.fileno(), 15, address).ljust(slot, b"\x90"))
            code.flush()
            listing = subprocess.check_output(
                ["objdump", "-Dzw", "-bbinary", "-mi386:x86-64", "-Mintel", code.name], text=True)
        return {addresses[int(offset, 16) // slot]: parse(encoding, text)
                for offset, encoding, text in re.findall(r"(?m)^ *(\w+):\t(.*)\t([^#\n]*)", listing)
                if int(offset, 16) % slot == 0}


def parse(encoding, text):
    prefixes = PREFIXES.match(text)[0]
    mnemonic, _, operands = text[len(prefixes):].partition(" ")
    return Instruction(len(encoding.split()), "rep" in prefixes and "s:[" in operands, mnemonic,
                       operands.strip().split(","))


def evaluate(expression, values):
    total = 0
    for sign, term, scale in re.findall(r"([+-]?)(\w+)(?:\*(\d))?", expression):
        value = int(term, 16) if term.startswith("0x") else values[term]
        total += int(sign + (scale or "1")) * value
    return total


def accesses(instruction, before):
    """The accesses of one step. A gather, or a vector under a mask, has the address None."""
    mnemonic, ip = instruction.mnemonic, before.rip
    if NO_ACCESS.match(mnemonic) or (instruction.repeated and before.rcx == 0):
        return
    if mnemonic in ("push", "call"):
        yield Access(ip, before.rsp - 8, 8, False, True)
    elif mnemonic in ("pop", "ret", "leave"):
        yield Access(ip, before.rbp if mnemonic == "leave" else before.rsp, 8, True, False)
    values = {**before._asdict(), "rip": ip + instruction.length, "riz": 0}
    masked = "mask" in mnemonic or "gather" in mnemonic or "{k" in "".join(instruction.operands)
    for position, operand in enumerate(instruction.operands):
        if match := MEMORY.match(operand):
            size, segment, expression, absolute = match.groups()
            base = values.get(f"{segment}s_base", 0)
            address = None if masked else (base + evaluate(expression or absolute, values)) % 2**64
            writes = mnemonic == "xchg" or (position == 0 and not READS_FIRST.match(mnemonic))
            reads = not (writes and WRITES_FIRST.match(mnemonic))
            yield Access(ip, address, WIDTHS.get(size, 0), reads, writes)
