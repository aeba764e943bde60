"""`export` to pprof and to folded stacks."""

import gzip
import re
import shutil
import subprocess

import pytest
from conftest import Tool

SOURCE = """
struct { long hits, misses; } shards[8];
static inline __attribute__((always_inline)) void bump(int i) {
    shards[i].hits++;
}
__attribute__((noinline)) void work(int i) { bump(i); }
int main(int count, char **words) {
    work(count);
    return words != 0;
}
"""
CHAINS = "event fields=default,callchain\n"


@pytest.fixture(scope="module")
def pprof(tmp_path_factory):
    if not shutil.which("go"):
        pytest.skip("needs `go tool pprof`: run scripts/install-packages pprof")
    go = Tool("go", tmp_path_factory.mktemp("home"))
    return lambda *args: go("tool", "pprof", "-symbolize=none", *args).stdout


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(SOURCE)


@pytest.fixture(scope="module")
def capture(program, encode):
    code = subprocess.run(["objdump", "-d", program], capture_output=True, text=True).stdout
    main = int(re.search(r"(\w+) <main>:", code)[1], 16)
    back = int(re.search(r"<work>\n +(\w+):", code)[1], 16) - main
    return encode(f"""{CHAINS}
        comm name=app
        binary file={program}
        default callers=main+{back}
        sample ip=work addr=shards+16 src=load,l3,hit weight=100 repeat=3
        sample ip=work addr=shards+32 src=load,l3,hit weight=7
        sample ip=work addr=shards+8 src=load,l1,hit weight=5
        default callers=-
        sample ip=main weight=11
        sample ip=0x10 weight=2
    """)


def samples_of(raw):
    """The names of the values in `pprof -raw`, and each sample's values."""
    head, *lines = raw.split("Samples:\n")[1].split("Locations\n")[0].splitlines()
    rows = [re.match(r"([ \d]+): ", line) for line in lines]
    return head.split(), [[int(value) for value in row[1].split()] for row in rows if row]


def totals_of(raw):
    names, rows = samples_of(raw)
    return dict(zip(names, map(sum, zip(*rows))))


def folded_total(path):
    return sum(int(line.rsplit(" ", 1)[1]) for line in path.read_text().splitlines())


def test_folded_stacks_have_callers_and_inlined_functions(export, capture):
    assert export(capture, "folded").read_text() == "[unknown] 2\nmain 11\nmain;work;bump 312\n"


def test_profile_has_lines_labels_and_build_ids(export, capture, program, pprof):
    profile = export(capture, "pb.gz")
    raw = pprof("-raw", profile)
    assert totals_of(raw) == {"samples/count": 7, "latency/cycles[dflt]": 325}
    assert re.search(r" 4 +307: .*\n +data:\[shards\[\].hits\] level:\[L3 hit\] thread:\[app", raw)
    assert re.search(r" 1 +5: .*\n +data:\[shards\[\].misses\] level:\[L1 hit\]", raw)
    notes = subprocess.run(["readelf", "-n", program], capture_output=True, text=True).stdout
    assert f"{program} {re.search('Build ID: (.*)', notes)[1]} [FN][FL][LN][IN]" in raw
    traces = pprof("-traces", "-lines", profile)
    assert re.search(r"bump \S+program.c:4 \(inline\)\n +work \S+:6\n +main \S+:8\n", traces)


@pytest.mark.parametrize("shape", ["source=spe", "source=pebs", "source=pebs depth=6"])
def test_totals_equal_scripts_on_any_number_of_threads(linesight, export, encode, pprof, shape):
    capture = encode(f"server {shape} records=20k cpus=4 code=64 burst=128")
    listing = linesight("script", "-i", capture, "--itrace=M", "-F", "weight").stdout
    weights = [int(weight) for weight in listing.split()]
    for extension in "folded", "pb.gz":
        files = {export(capture, extension, "--itrace=M", "-j", n).read_bytes() for n in (1, 5)}
        assert len(files) == 1
    assert folded_total(export(capture, "folded", "--itrace=M")) == sum(weights) > 0
    assert totals_of(pprof("-raw", export(capture, "pb.gz", "--itrace=M"))) == {
        "samples/count": len(weights), "latency/cycles[dflt]": sum(weights)}


def test_access_takes_the_place_of_the_interrupt(export, encode, program):
    capture = encode(f"""{CHAINS}
        binary file={program}
        sample ip=main chain=0xfffffffffffffe00,work,_start+1 weight=9
    """)
    assert export(capture, "folded").read_text() == "_start;main 9\n"


def test_time_and_latency_stay_apart(linesight, export, encode, pprof):
    timer = "event name=cpu-clock type=1 config=0 fields=identifier,ip,tid,time,period,regs_user"
    timer += " regs_user=0xff0fff\n"
    ticks = "sample event=cpu-clock ip=0x10 period=250000 repeat=4\n"
    capture = encode(timer + ticks)
    assert folded_total(export(capture, "folded")) == 1000000
    assert totals_of(pprof("-raw", export(capture, "pb.gz"))) == {
        "samples/count": 4, "time/nanoseconds[dflt]": 1000000}

    capture = encode(f"{timer}event name=loads\n{ticks}sample event=loads ip=0x10 weight=30")
    assert totals_of(pprof("-raw", export(capture, "pb.gz"))) == {
        "samples/count": 5, "time/nanoseconds": 1000000, "latency/cycles[dflt]": 30}
    result = linesight("export", "-i", capture, "--format", "folded", "-o", "-")
    assert result.stdout == "[unknown] 30\n"
    assert "timer samples are left out" in result.stderr


def test_abort_costs_are_not_latency(export, encode):
    events = """machine cpuid=GenuineIntel-6-3C-3
        event name=loads config=0x1cd
        event name=aborts config=0x4c9
        sample event=aborts ip=0x10 weight=5000 repeat=2
    """
    assert folded_total(export(encode(events + "sample event=loads weight=40"), "folded")) == 40
    assert folded_total(export(encode(events), "folded")) == 2


def test_hostile_names_stay_inert(export, encode, compile_c, pprof):
    names = [b"a;b\nc 1", b'</script>",=\x1b[2J', b"bad\xff\xc3 2.5"]
    program = compile_c("void f0() {} void f1() {} void f2() {} int main() {}", "-g0")
    capture = encode(f'comm name="\x1b[31m;\udcff"\nbinary file={program}\n' + "".join(
        f"sample ip=f{i} weight={i + 1}\n" for i in range(len(names))))
    for i, name in enumerate(names):
        subprocess.run(["objcopy", "--redefine-sym", b"f%d=%s" % (i, name), program], check=True)

    assert export(capture, "folded").read_text().splitlines() == [
        '</script>",=?[2J 2', "a:b?c_1 1", "bad??_2.5 3"]
    profile = export(capture, "pb.gz")
    assert b"\x1b[" not in gzip.decompress(profile.read_bytes())
    raw = pprof("-raw", profile)
    for text in "a;b?c 1", '</script>",=?[2J', "bad?? 2.5", "thread:[?[31m;?]":
        assert text in raw


def test_labels_are_given_up_past_the_limit(linesight, encode, tmp_path):
    """130,000 stacks under each of two thread names are too many, and under one they are not."""
    records = "".join(
        f"spe-record cpu={cpu} tid={100 + cpu} pc={0x1000 + 4 * n} lat=1\n"
        for cpu in (0, 1) for n in range(130000))
    capture = encode(f"spe\ncomm name=first\nfork tid=101\ncomm tid=101 name=second\n{records}")
    profiles = set()
    for threads in 1, 3:
        result = linesight("export", "-i", capture, "-o", tmp_path / "a.pb.gz", "-j", threads)
        assert re.findall(r"the (\w+) label is left out", result.stderr) == ["thread"]
        profiles.add(gzip.decompress((tmp_path / "a.pb.gz").read_bytes()))
    assert len(profiles) == 1 and b"second" not in profiles.pop()


def test_no_samples_make_an_empty_profile(export, capture, pprof):
    assert export(capture, "folded", "--comms", "none").read_text() == ""
    raw = pprof("-raw", export(capture, "pb.gz", "--comms", "none"))
    assert samples_of(raw) == (["samples/count[dflt]"], [])
