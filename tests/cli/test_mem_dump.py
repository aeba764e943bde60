"""`mem report -D`."""

import pytest

HEADER = "# PID, TID, IP, ADDR, LOCAL WEIGHT, DSRC, SYMBOL\n"


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c("int main(void) { return 0; }", "-no-pie", "-Wl,-Ttext=0x500000",
                     "-nostdlib", "-emain")


@pytest.fixture(scope="module")
def capture(encode, program):
    return encode(f"""
        event name=loads fields=default,data_page_size
        comm name=app
        fork tid=101
        binary file={program}
        sample time=3g cpu=1 tid=101 ip=0x7000 addr=0x20 src=0x142 weight=9 phys=0x5020
        sample time=2g ip=main addr=0x10 src=0x144 weight=300 phys=0x4010 data_page_size=2M
    """)


def dump(tool, capture, *options):
    return tool("mem", "report", "-D", "-i", capture, *options).stdout


def test_samples_come_in_time_order(linesight, capture, program):
    assert dump(linesight, capture) == (
        f"{HEADER}100 100 0x500000 0x10 300 0x144 {program}:main\n"
        "100 101 0x7000 0x20 9 0x142 ???:???\n")


def test_optional_columns_and_separator(linesight, capture, program):
    assert dump(linesight, capture, "-p", "--data-page-size", "-x", ";", "-U") == (
        "# PID, TID, IP, ADDR, PHYS ADDR, DATA PAGE SIZE, LOCAL WEIGHT, DSRC, SYMBOL\n"
        f"100;100;0x500000;0x10;0x0000000000004010;2M;300;0x144;{program}:main\n")


def test_cpu_selects_samples(linesight, capture):
    assert dump(linesight, capture, "-C", "1") == f"{HEADER}100 101 0x7000 0x20 9 0x142 ???:???\n"


@pytest.mark.parametrize("options", [[], ["-U"], ["-p", "--data-page-size"]])
def test_equals_perf(linesight, perf, capture, options):
    assert dump(linesight, capture, "-x,", *options) == dump(perf, capture, "-x,", *options)


def test_spe_equals_perf(linesight, perf, encode):
    capture = encode("""
        spe midr=neoverse-n1
        comm name=app
        spe-record cpu=1 pc=0x401000 va=0x10008 pa=0x8008 source=peer-core lat=90 repeat=3
        spe-record pc=0x401004 op=branch target=0x402000
        spe-record pc=0x401008 op=store va=0x10010 lat=4
    """)
    text = dump(linesight, capture, "-x,", "-p")
    assert text.count("\n") == 5
    assert text == dump(perf, capture, "-x,", "-p")


def test_real_captures_equal_perf(linesight, perf, captures):
    def numbers(tool, path):
        return [line.split("\t")[:7] for line in dump(tool, path, "-x\t", "-p").splitlines()]

    paths = sorted(captures.glob("memory/cfl-*.data"))
    assert paths
    for path in paths:
        assert numbers(linesight, path) == numbers(perf, path), path
