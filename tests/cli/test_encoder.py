"""perf reads from the encoder's files what the scenarios say."""

import pytest

PROCESS = "comm name=app\nfork tid=101\n"
ACCESS = ["app", "101", "10008", "77", "401040"]
FILLED = ("id,stream_id,read,callchain,raw,branch_stack,regs_user,stack_user,transaction,"
          "regs_intr,cgroup,data_page_size,code_page_size,aux")


def script(perf, path, fields, *options):
    output = perf("script", "-i", path, "-F", fields, *options).stdout
    return [line.split() for line in output.splitlines() if line.strip()]


@pytest.mark.parametrize("event", [
    "",
    "fields=default,weight_struct",
    "without=identifier,cpu,period attr_size=96",
    f"fields=default,{FILLED} regs_user=7 regs_intr=3 branch_type=0x20008",
])
def test_sample_fields(perf, encode, event):
    path = encode(f"event {event}\n{PROCESS}"
                  "sample tid=101 ip=0x401040 addr=0x10008 weight=77 phys=0x5008 raw=0102 repeat=2")
    assert script(perf, path, "comm,tid,addr,weight,ip,phys_addr", "-G") == [ACCESS + ["5008"]] * 2


@pytest.mark.parametrize("spe, layout", [
    ("", "plain"),
    ("", "neoverse"),
    ("version=1", "neoverse-el1"),
    ("", "model"),
    ("per_thread", "pc,op,va,lat,ts"),  # perf fails on context packets that have no CPU
    ("time_shift=22 time_mult=167772160", "wide"),
    ("", "+va,pad:3,align:8,op,address:9,events:8,+lat,context:1,pc,ts"),
    ("per_thread timeless", "plain"),
])
def test_spe_layouts(perf, encode, spe, layout):
    path = encode(f"spe {spe}\n{PROCESS}"
                  f"spe-record tid=101 pc=0x401040 va=0x10008 lat=77 layout={layout} repeat=2")
    assert script(perf, path, "comm,tid,addr,weight,ip", "--itrace=M") == [ACCESS] * 2


def test_switch_records_give_the_thread(perf, encode):
    path = encode(f"spe\n{PROCESS}switch tid=101\nspe-record no_context\n"
                  "switch tid=100\nspe-record no_context")
    assert script(perf, path, "tid", "--itrace=M") == [["101"], ["100"]]


def test_symbols_of_a_binary(perf, encode, compile_c):
    program = compile_c("int main(void) { return 0; }")
    path = encode(f"binary file={program}\nsample ip=main+1")
    assert script(perf, path, "ip,sym,symoff")[0][1] == "main+0x1"


@pytest.mark.parametrize("scenario", [
    "server records=3000",
    "server records=3000 switches layouts=5 mixed padding=50 burst=8",
    "server records=3000 source=pebs depth=4 burst=8",
    "server records=3000 source=pebs respawn cpus=4 burst=100",
    "server records=3000 sweeping=50 fighting=50",
    "server records=3000 source=pebs burst=16\nform as=zstd",
    "server records=3000 source=pebs burst=16\nform as=pipe",
    "spe-random records=3000 like_perf",
])
def test_generated_records_all_arrive_with_a_thread(perf, encode, scenario):
    rows = script(perf, encode(scenario), "comm,time", "--itrace=i1i", "--ns")
    assert len({time for _, time in rows}) == len(rows) == 3000
    assert all(name[0].isalpha() and name != "swapper" for name, _ in rows)


@pytest.mark.parametrize("directive", ["server", "server source=pebs", "spe-random"])
def test_seed_decides_the_bytes(encode, directive):
    first, again, other = (encode(f"{directive} records=500 seed={seed}").read_bytes()
                           for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("line, cause", [
    ("sampel", "unknown directive 'sampel'"),
    ("sample adr=1", "'sample' has no key 'adr'"),
    ("sample src=l9", "'l9' is not a number or a known name"),
    ("sample ip=main", "no binary has the symbol 'main'"),
    ("comm", "'comm' needs 'name'"),
])
def test_mistakes_name_their_line(encoder, tmp_path, line, cause):
    result = encoder("-", "-o", tmp_path / "out", input=f"# comment\n{line}", check=False)
    assert (result.returncode, result.stderr) == (1, f"linesight-encode: line 2: {cause}\n")
