"""Timer samples at chosen places in hand-written code, and how commands show their accesses."""

import os
import re
import subprocess

import pytest

X86 = "rax rbx rcx rdx rsi rdi rbp rsp ip flags r8 r9 r10 r11 r12 r13 r14 r15".split()
ISAS = {"x86_64": (X86, 0xFF03FF), "aarch64": ([f"x{i}" for i in range(32)], 2**32 - 1)}
ZERO, SIGN = 1 << 6, 1 << 7
JOIN, LOST, NONE = "where paths join", "with the address overwritten", "after no access"
ENTRY = "entered from elsewhere"

# The code, with ! before the access and @ where the sample fell, and | between functions; the
# registers; and the access, or why there is none. A register may hold "@", the sampled address.
X86_CASES = [
    ("!lock add qword ptr [rdi+8], 1; @ret", dict(rdi=0x5000), "5008 load+store atomic 8"),
    ("!add dword ptr [rdi], 1; @ret", dict(rdi=0x5000), "5000 load+store plain 4"),
    ("!mov [rdi+rsi*2], ax; @ret", dict(rdi=0x5000, rsi=4), "5008 store plain 2"),
    ("!mov rax, [rdi]; add rdi, 8; cmp rdi, rsi; @ret", dict(rdi=0x5008), "5000 load plain 8"),
    ("!mov rax, [rdi]; inc rax; inc rax; inc rax; inc rax; @ret", {}, NONE),
    ("!mov rax, [rdi]; div rsi; @ret", {}, NONE),
    ("!mov rax, [rdi]; pause; @ret", {}, NONE),
    ("!push rbx; @ret", dict(rsp=0x7000), "7000 store plain 8"),
    ("!pop rbx; @ret", dict(rsp=0x7008), "7000 load plain 8"),
    ("!mov rax, fs:[40]; @ret", {}, "thread-local or masked"),
    # A load that overwrites its address.
    ("!mov rax, [rax]; @ret", dict(rax=0x5000), LOST),
    ("lea rax, [rdi+rsi*8]; !mov eax, [rax]; @ret", dict(rdi=0x5000, rsi=2), "5010 load plain 4"),
    ("mov rdx, rax; !mov rax, [rax+8]; @ret", dict(rdx=0x5000), "5008 load plain 8"),
    ("mov edx, eax; !mov rax, [rax+8]; @ret", dict(rdx=0x5000), LOST),
    ("mov rax, rdi; not rdi; !mov rax, [rax]; @ret", {}, LOST),
    ("mov rax, rdi; call rbx; !mov rax, [rax]; @ret", {}, LOST),
    ("mov rax, rdi; 1: !mov rax, [rax]; @test rax, rax; jne 1b; ret", {}, LOST),
    # Joins.
    ("jl 1f; !mov eax, [rdi]; nop; 1: @ret", dict(flags=SIGN), JOIN),
    ("!mov eax, [rdi]; jl 1f; mov eax, [rsi]; ret; 1: @ret", dict(rdi=0x5000, flags=SIGN),
     "5000 load plain 4"),
    ("!cmp eax, [rdi]; je 1f; cmp eax, [rsi]; jne 1f; ret; 1: @ret", dict(rdi=0x5000, flags=ZERO),
     "5000 load plain 4"),
    ("cmp eax, [rdi]; je 1f; !cmp eax, [rsi]; jne 1f; ret; 1: @ret", dict(rsi=0x6000),
     "6000 load plain 4"),
    ("cmp eax, [rdi]; je 1f; !cmp eax, [rsi]; jne 1f; ret; 1: inc eax; @ret", {}, JOIN),
    ("xor eax, eax; 1: @inc rax; !mov [rdi+rax], dl; jne 1b; ret", dict(rdi=0x5000, rax=3),
     "5003 store plain 1"),
    ("xor eax, eax; 1: @inc rax; !mov [rdi+rax], dl; jne 1b; ret", dict(rax=0), JOIN),
    ("nop; 1: @inc rax; !mov [rdi], rax; jmp 1b", dict(rdi=0x5000), "5000 store plain 8"),
    ("!mov eax, [rdi]; jmp 1f; nop; 1: @ret", dict(rdi=0x5000), "5000 load plain 4"),
    ("!mov eax, [rdi]; ret; @ret", {}, ENTRY),
    ("!mov eax, [rdi] | @ret", {}, ENTRY),
    ("je 2f; !mov eax, [rdi]; 1: @ret | 2: mov eax, [rsi]; jmp 1b", {}, JOIN),
    ("je 2f; ret; 1: @ret | 2: !mov eax, [rsi]; jmp 1b", dict(rsi=0x6000, flags=ZERO),
     "6000 load plain 4"),
    # Jump tables.
    ("jmp [3f+rax*8]; 1: !mov eax, [rdi]; 2: @ret; .section .rodata; 3: .quad 1b, 2b; .text",
     dict(rax=1), JOIN),
    ("lea rdx, [rip+3f]; movsxd rax, dword ptr [rdx+rax*4]; add rax, rdx; jmp rax; "
     "1: !mov ecx, [rdi]; 2: @ret; .section .rodata; 3: .long 1b-3b, 2b-3b; .text",
     dict(rax="@"), JOIN),
    ("jmp r9; !mov eax, [rdi]; @ret", dict(r9="@"), JOIN),
    ("jmp r9; !mov eax, [rdi]; @ret", dict(rdi=0x5000), "5000 load plain 4"),
    # Calls.
    ("call 1f; @ret | 1: !inc qword ptr [rdi]; ret", dict(rdi=0x5000), "5000 load+store plain 8"),
    ("call 1f; @ret | 1: je 2f; !inc qword ptr [rdi]; ret | 2: ret", {}, ENTRY),
    ("!mov eax, [rdi]; call rbx; @ret", {}, ENTRY),
    ("!mov eax, [rdi]; syscall; @ret", {}, ENTRY),
    # Strings.
    ("mov eax, [rbx]; !@rep movsq; ret", dict(rdi=0x5000, rcx=9), "5000 store plain 8"),
    ("!@rep stosb; ret", dict(rcx=0), JOIN),
    ("!rep stosb; @ret", {}, LOST),
    ("!mov eax, [rdi]; @ret; .byte 6", {}, "in unknown code"),
]
AARCH64_CASES = [
    ("!ldadd x1, x2, [x0]; @ret", dict(x0=0x5000), "5000 load+store atomic 8"),
    ("!ldxr w1, [x0]; @ret", dict(x0=0x0F00000000005000), "5000 load excl 4"),
    ("!ldr x1, [x0], #8; @ret", dict(x0=0x5008), "5000 load plain 8"),
    ("!stp x1, x2, [sp, #-16]!; @ret", dict(x31=0x7000), "7000 store plain 16"),
    ("!ldr w1, [x0, w2, sxtw #2]; @ret", dict(x0=0x5000, x2=0xFFFFFFFF), "4ffc load plain 4"),
    ("add x0, x1, #16; !ldr x0, [x0]; @ret", dict(x1=0x5000), "5010 load plain 8"),
    ("!ldr x0, [x0]; @ret", {}, LOST),
    ("!ldr x1, [x0]; udiv x1, x1, x2; @ret", {}, NONE),
    ("!ldr x1, [x0]; cbz x1, 1f; ldr x3, [x2]; tbnz x1, #40, 1f; ret; 1: @ret",
     dict(x0=0x5000, x1=0), "5000 load plain 8"),
    ("ldr x1, [x0]; cbz x1, 1f; !ldr x3, [x2]; tbnz x1, #40, 1f; ret; 1: @ret",
     dict(x2=0x6000, x1=1 << 40), "6000 load plain 8"),
    ("ldr x1, [x0]; b.eq 1f; !ldr x3, [x2]; 1: @ret", {}, JOIN),
    ("br x1; !ldr x3, [x2]; @ret", dict(x1="@"), JOIN),
]
CASES = {"x86_64": X86_CASES, "aarch64": AARCH64_CASES}


def assembly(isa):
    lines = [".intel_syntax noprefix"] if isa == "x86_64" else [".arch armv8.1-a+lse"]
    for number, (code, _, _) in enumerate(CASES[isa]):
        code = re.sub(r"\b([1-3])[fb:]", lambda m: f".L{number}_{m[0].rstrip('fb')}", code)
        code = re.sub(r"(?<!\])!", f".hidden access{number}; access{number}: ", code)
        code = code.replace("@", f".hidden sample{number}; sample{number}: ")
        for part, body in enumerate(code.split("|")):
            name = f"case{number}_{part}"
            lines += [f".type {name}, %function", f"{name}: .cfi_startproc", *body.split(";"),
                      ".cfi_endproc", f".size {name}, .-{name}"]
    return "\n".join(lines) + "\n"


class Program:
    def __init__(self, isa, folder):
        self.isa, self.path = isa, folder / isa
        subprocess.run(["clang", f"--target={isa}-linux-gnu", "-nostdlib", "-static",
                        "-fuse-ld=lld", "-Wl,-e0,--build-id,--eh-frame-hdr", "-xassembler", "-",
                        "-o", self.path], input=assembly(isa), text=True, check=True)
        listing = subprocess.check_output(["readelf", "-sW", self.path], text=True)
        self.labels = {name: int(value, 16) for value, name in
                       re.findall(r": (\w{16}) .* ((?:access|sample)\d+)$", listing, re.M)}

    def sample(self, number, extra=""):
        ip = self.labels[f"sample{number}"]
        given = {name: ip if value == "@" else value
                 for name, value in CASES[self.isa][number][1].items()}
        values = [given.get(name, 0 if name == "flags" else 0x900) for name in ISAS[self.isa][0]]
        return f"sample ip={ip} period=250000 regs={','.join(map(str, values))} {extra}\n"

    def scenario(self, samples, binary=None, mask=None, machine="", fields=""):
        return (f"machine arch={self.isa} {machine}\n"
                f"event name=cpu-clock type=1 config=0 regs_user={mask or ISAS[self.isa][1]} "
                f"fields=ip,tid,time,period,regs_user{fields}\n"
                f"comm name=app\nbinary file={binary or self.path}\n{samples}")


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return {isa: Program(isa, tmp_path_factory.mktemp("timer")) for isa in ISAS}


@pytest.fixture(scope="module")
def x86(programs):
    return programs["x86_64"]


def accesses(linesight, capture):
    printed = linesight("script", "-F", "addr,direction,atomic,width,ip", "-i", capture).stdout
    return [(f"{addr} {direction} {atomic} {width}", int(ip, 16))
            for addr, atomic, direction, width, ip in map(str.split, printed.splitlines())]


def cause(linesight, capture):
    return re.search(r"^Unresolved +1 (.*)", linesight("info", "-i", capture).stdout, re.M)[1]


@pytest.mark.parametrize("isa,number", [(isa, n) for isa in ISAS for n in range(len(CASES[isa]))])
def test_case(linesight, encode, programs, isa, number):
    program = programs[isa]
    code, _, expected = CASES[isa][number]
    capture = encode(program.scenario(program.sample(number)))
    if expected[0].isdigit():
        wanted = (expected, program.labels[f"access{number}"])
    else:
        wanted = ("0 N/A N/A N/A", program.labels[f"sample{number}"])
        assert cause(linesight, capture) == expected, code
    assert accesses(linesight, capture) == [wanted], code


def test_a_stripped_binary_has_bounds_in_eh_frame(linesight, encode, x86, tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "bare", x86.path], check=True)
    samples = "".join(x86.sample(number) for number in range(len(X86_CASES)))
    assert (accesses(linesight, encode(x86.scenario(samples, binary=tmp_path / "bare"))) ==
            accesses(linesight, encode(x86.scenario(samples))))


def test_a_subset_of_the_registers(linesight, encode, x86):
    sample = f"sample ip={x86.labels['sample0']} regs=0x5000\n"
    only_rdi, only_rax = (encode(x86.scenario(sample, mask=mask)) for mask in (1 << 5, 1))
    assert accesses(linesight, only_rdi)[0][0].startswith("5008 ")
    assert cause(linesight, only_rax) == "lacking registers"


def test_kernel_samples_have_no_access(linesight, encode, x86):
    assert cause(linesight, encode(x86.scenario(x86.sample(0, "mode=kernel")))) == "in the kernel"


def test_only_the_file_that_ran_is_decoded(linesight, encode, x86, programs, tmp_path):
    copy = tmp_path / "copy"
    copy.write_bytes(x86.path.read_bytes())
    verified = encode(x86.scenario(x86.sample(0), binary=copy))
    unverified = encode(x86.scenario(x86.sample(0), binary=f"{copy} no_build_id"))
    assert accesses(linesight, unverified)[0][0].startswith("5008 ")
    os.utime(copy, (2**32, 2**32))
    assert cause(linesight, unverified) == "lacking the binary"
    assert accesses(linesight, verified)[0][0].startswith("5008 ")
    copy.write_bytes(programs["aarch64"].path.read_bytes())
    assert cause(linesight, verified) == "lacking the binary"
    copy.unlink()
    assert cause(linesight, verified) == "lacking the binary"


@pytest.fixture(scope="module")
def capture(encode, x86):
    samples = x86.sample(0, "repeat=3 callers=0x10") + x86.sample(2) + x86.sample(4)
    return encode(x86.scenario(samples, fields=",weight,callchain"))


def rows(printed):
    return [line.split() for line in printed.splitlines() if "%" in line]


def test_mem_report_weighs_time(linesight, capture):
    printed = linesight("mem", "report", "-g", "none", "-i", capture).stdout
    assert "# Total time   : 1000000 ns\n# Left out     : 1 samples" in printed
    assert [row[:2] + row[-3:] for row in rows(printed)] == [
        ["75.00%", "3", "load+store", "8", "Yes"], ["25.00%", "1", "store", "2", "No"]]


def test_nothing_shows_time_as_latency(linesight, capture):
    printed = linesight("mem", "report", "-g", "none", "-F", "overhead,weight1", "-s",
                        "local_weight,weight,ins_lat,p_stage_cyc,mem", "-i", capture).stdout
    assert rows(printed) == [["100.00%"] + ["N/A"] * 6]
    assert set(linesight("script", "-F", "addr,weight", "-i", capture).stdout.split()) == {
        "0", "5008", "N/A"}
    assert "250000" not in linesight("mem", "report", "-D", "-i", capture).stdout
    assert "250000" not in linesight("c2c", "report", "--show-all", "-i", capture).stdout
    assert re.search(r"^Latency +no", linesight("info", "-i", capture).stdout, re.M)


def test_a_call_chain_starts_at_the_access(linesight, capture, x86):
    printed = linesight("script", "-F", "addr,ip", "-i", capture).stdout
    start = x86.labels["access0"] & 0xFFF
    assert int(printed.split()[1], 16) & 0xFFF == start


def test_c2c_points_to_explain(linesight, capture):
    warning = linesight("c2c", "report", "-i", capture).stderr
    assert "no snoop data" in warning and "linesight explain" in warning


def test_info_gives_the_resolved_share(linesight, capture):
    printed = linesight("info", "-i", capture).stdout
    assert re.search(r"^Source +timer", printed, re.M)
    assert "4 of 5 timer samples (80.0%)" in printed


@pytest.mark.parametrize("command", ["script -G -F ip,sym,symoff",
                                     "report --stdio --no-children -g none -n -s symoff"])
def test_samples_stay_where_perf_shows_them(linesight, perf, capture, command):
    ours, theirs = (tool(*command.split(), "-i", capture).stdout for tool in (linesight, perf))
    assert re.findall(r"case\S+", ours) == re.findall(r"case\S+", theirs) != []
