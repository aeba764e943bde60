"""The timer source on aarch64, with samples taken from qemu's trace of a real program.

The trace has the registers before each instruction. They give a sample at every instruction, and,
with objdump's text, the true address of every access.
"""

import bisect
import re
import subprocess
from collections import namedtuple

import pytest

from aarch64_text import NEXT, evaluate, meaning

PROGRAM = r"""
struct node { struct node *next; long value; };
struct node nodes[24];
struct { long first, second; } counters;
int numbers[96], order[96], totals[96];
char text[64] = "a string that is copied a byte at a time", copy[64];

#define KEEP __attribute__((noipa))

KEEP void count(int times)
{
    while (times--) {
        __atomic_fetch_add(&counters.first, 1, __ATOMIC_SEQ_CST);
        __atomic_exchange_n(&counters.second, times, __ATOMIC_ACQ_REL);
    }
}

KEEP long chase(struct node *node)
{
    long sum = 0;
    for (; node; node = node->next)
        sum += node->value;
    return sum;
}

KEEP void add(int *restrict to, const int *restrict from, int count)
{
    for (int i = 0; i < count; i++)
        to[i] += from[i];
}

KEEP void copy_text(char *to, const char *from)
{
    while ((*to++ = *from++))
        ;
}

KEEP int choose(int i)
{
    switch (i % 8) {
    case 0: return numbers[order[i]];
    case 1: totals[i] = i; /* falls through */
    case 2: return totals[i / 2]++;
    case 3: return text[i % 32];
    case 4: copy[i % 32] = 1; break;
    case 5: return (int)nodes[i % 24].next->value;
    case 6: counters.first--; break;
    }
    return 0;
}

void _start(void)
{
    for (int i = 0; i < 96; i++)
        order[i] = i * 37 % 96;
    for (int i = 0; i < 23; i++)
        nodes[i * 7 % 24].next = &nodes[(i + 1) * 7 % 24];
    count(12);
    chase(nodes);
    add(totals, numbers, 95);
    copy_text(copy, text);
    for (int i = 0; i < 16; i++)
        choose(i);
    __asm__ volatile("mov x0, #0; mov x8, #93; svc #0");
}
"""
BUILDS = ["-O0", "-O2", "-O3 -march=armv8.2-a", "-O3 -march=armv8.2-a+sve"]

FIRST_TID = 1000

Step = namedtuple("Step", "pc registers instruction")


@pytest.fixture(scope="module", params=BUILDS)
def run(request, compile_c):
    """The program, and each step that it takes."""
    program = compile_c(PROGRAM, *request.param.split(), "-static", "-nostdlib", "-ffreestanding",
                        "-mno-outline-atomics", compiler="aarch64-linux-gnu-gcc")
    listing = subprocess.check_output(["aarch64-linux-gnu-objdump", "-d", program], text=True)
    code = {int(address, 16): meaning(name, re.sub(r"(\w+) <.*>", r"0x\1", operands))
            for address, name, operands in re.findall(r"(\w+):\t\w+ \t(\S+)\t?(.*)", listing)}
    log = program.with_name("trace")
    subprocess.run(["qemu-aarch64", "-d", "cpu,nochain", "-D", log, program], check=True,
                   env={"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1"})
    states = [[int(value, 16) for value in re.findall(r"=(\w{16})", state)[:33]]
              for state in log.read_text().split(" PC")[1:]]
    return program, [Step(pc, registers, code[pc]) for pc, *registers in states]


def test_only_written_registers_change_and_as_assigned(run):
    """test_aarch64.py holds the decoder to `meaning`, and this holds `meaning` to a CPU."""
    _, steps = run
    assert len(steps) > 500
    for step, after in zip(steps, steps[1:]):
        assert step.instruction.flow != NEXT or after.pc == step.pc + 4
        changed = sum(1 << n for n in range(32) if step.registers[n] != after.registers[n])
        assert changed & ~step.instruction.written == 0
        for target, value in step.instruction.assignments:
            assert after.registers[target] == evaluate(value, step.registers)


def capture_of(encode, program, steps):
    """A sample before each step, whose thread id is the step's number."""
    lines = [
        "machine arch=aarch64",
        "event name=cpu-clock type=1 config=0 regs_user=0x1ffffffff flags=sample_id_all"
        " fields=identifier,ip,tid,time,period,addr,regs_user",
        "comm name=program",
        f"binary file={program}",
    ]
    for number, (pc, registers, _) in enumerate(steps):
        values = ",".join(map(hex, [*registers, pc]))
        lines.append(f"sample tid={FIRST_TID + number} exact=0 ip={pc} regs={values}")
    return encode("\n".join(lines) + "\n")


def access_of(step):
    address, width, *_ = step.instruction.operands[0]
    return step.pc, evaluate(address, step.registers), width


def test_accesses_are_the_true_ones(run, encode, linesight):
    program, steps = run
    capture = capture_of(encode, program, steps)
    output = linesight("script", "-i", capture, "-F", "tid,addr,ip,width").stdout
    found = {int(tid) - FIRST_TID: (int(ip, 16), int(address, 16), int(width.replace("N/A", "0")))
             for tid, address, width, ip in map(str.split, output.splitlines()) if address != "0"}
    accesses = [number for number, step in enumerate(steps) if step.instruction.operands]
    early = 0
    for number, access in found.items():
        if access != access_of(steps[accesses[bisect.bisect_left(accesses, number) - 1]]):
            # At the top of a loop, a first pass cannot be told from a later one.
            ahead = next(step for step in steps[number:] if step.pc == access[0])
            assert access == access_of(ahead), f"sampled at {steps[number].pc:x}"
            early += 1
    resolved = sum(number + 1 in found for number in accesses)
    print(f"{len(steps)} samples, {len(found)} resolved, {early} of them early; "
          f"{resolved} of {len(accesses)} resolved just after an access")
    assert early <= len(found) // 100
    assert resolved >= len(accesses) * 0.7
