"""`explain` as a command: its text, its JSON, and its verdict when nothing is found."""

import json
import re

import pytest

from contention import HIT, HITM, SOURCE, STORE, calm, contend, start


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(SOURCE)


@pytest.fixture(scope="module")
def capture(encode, program):
    return encode(start(program) + contend("queue", "queue+8", 100)
                  + contend("stats", "stats", 25) + calm(1000))


def explain(linesight, capture, *options):
    return json.loads(linesight("explain", "-i", capture, "--format", "json", *options).stdout)


def prose(text):
    assert max(map(len, text.splitlines())) <= 100
    return " ".join(text.split())


def test_json(linesight, capture):
    report = explain(linesight, capture)
    assert (report["version"], report["verdict"], report["samples"]) == (1, "findings", 1500)
    first, second = report["findings"]
    assert (first["kind"], first["evidence"]) == ("false-sharing", "measured")
    assert (first["data"], first["members"]) == (["queue.head", "queue.tail"], ["head", "tail"])
    assert first["cost"] == {"unit": "cycles", "value": 40000, "samples": 200, "share": 0.4,
                             "measured": {"value": 40000, "samples": 200},
                             "total": {"value": 100000, "samples": 1500}}
    assert [(a["member"], a["thread"], a["function"], a["line"]) for a in first["accessors"]] == [
        ("head", "producer", "push", 11), ("tail", "consumer", "pop", 12)]
    assert "64" in first["advice"]
    assert (second["kind"], second["data"]) == ("true-sharing", ["stats.left"])


def test_text(linesight, capture):
    text = prose(linesight("explain", "-i", capture).stdout)
    assert ("1,500 samples; 2 findings 1. False sharing in queue.head, queue.tail (global) "
            "40% of memory stall cycles "
            "head bytes 0-7 20% written by producer push() program.c:11 "
            "tail bytes 8-15 20% written by consumer pop() program.c:12 Measured: 200 loads took "
            "the line from another core, 200 cycles each. Fix: ") in text


def test_it_is_the_default_command(linesight, capture, tmp_path):
    for name in "perf.data", "bare":
        (tmp_path / name).symlink_to(capture)
    expected = linesight("explain", cwd=tmp_path).stdout.partition(":")[2]
    assert "False sharing" in expected
    for args in [], ["bare"], ["-j2"], ["-i", "bare"], ["-j", "1", "bare"], ["explain", "bare"]:
        assert linesight(*args, cwd=tmp_path).stdout.partition(":")[2] == expected


@pytest.mark.parametrize("args, status, cause", [
    (["explian"], 2, "unknown command 'explian'"),
    (["missing.data"], 1, "missing.data"),
    (["explain", "a", "b"], 2, "unexpected argument 'b'"),
    (["-i", "a", "report"], 2, "a command goes before its options"),
    (["--format", "xml"], 2, "unknown format 'xml'"),
])
def test_bad_arguments(linesight, tmp_path, args, status, cause):
    result = linesight(*args, check=False, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr


@pytest.mark.parametrize("options", [["--all"], ["--format", "json"]])
def test_any_thread_count(linesight, capture, options):
    assert len({linesight(capture, f"-j{n}", *options).stdout for n in (1, 2, 8)}) == 1


def each(sample, cpus=(0, 1), tids=(101, 102), count=200):
    return "".join(f"sample tid={tid} cpu={cpu} ip=0x401000 repeat={count} "
                   f"addr={0x10000 * (i + 1)} {sample}\n"
                   for i, (tid, cpu) in enumerate(zip(tids, cpus)))


@pytest.mark.parametrize("samples, verdict, reason", [
    (each(HIT), "no-contention", "no sampled load took its line"),
    (each("src=load") + each("src=store"), "no-contention", "inferred"),
    ("", "cannot-tell", "no memory samples"),
    (each(HIT, count=10), "cannot-tell", "too few samples"),
    (each(HIT, tids=(101, 101)), "cannot-tell", "only one thread"),
    (each(HIT, cpus=(1, 1)), "cannot-tell", "only one CPU"),
    (re.sub(r"addr=\d+", "addr=0", each(HIT)), "cannot-tell", "no sample has a data address"),
    (each("src=load"), "cannot-tell", "no stores"),
    (each(STORE), "cannot-tell", "no loads"),
])
def test_nothing_found(linesight, encode, samples, verdict, reason):
    capture = encode(start() + samples)
    report = explain(linesight, capture)
    assert (report["findings"], report["verdict"]) == ([], verdict)
    assert reason in report["reason"] and "record" in report["reason"]
    lead = "No contention: " if verdict == "no-contention" else "This capture cannot tell"
    assert lead in prose(linesight(capture).stdout)


def test_a_timer_capture_without_its_binary(linesight, encode):
    capture = encode("event name=cpu-clock type=1 config=0 regs_user=0xff0fff "
                     "fields=ip,tid,time,cpu,period,regs_user\ncomm name=app\n"
                     "mmap2 start=0x400000 size=64K file=/nowhere/app\n"
                     "sample ip=0x401000 period=1000 repeat=200\n")
    text = prose(linesight(capture).stdout)
    assert "cannot tell" in text and "unresolved" in text and "--binaries" in text


def test_no_names(linesight, encode):
    capture = encode(start() + "mmap2 start=0x400000 size=64K file=/nowhere/app\n"
                     "mmap2 start=0x10000 file=[heap]\n"
                     + contend(0x10000, 0x10008, 100, ips=(0x401000, 0x401040)))
    text = prose(linesight(capture).stdout)
    assert "written by producer app+0x1000" in text
    assert "Names need the recorded build of app: use --binaries DIR." in text
    assert explain(linesight, capture)["needed_binaries"] == [
        {"path": "/nowhere/app", "lacks": "file"}]


def test_many_threads_and_long_names_fit_one_screen(linesight, encode, compile_c):
    name = "a_rather_long_name_" * 8
    program = compile_c(f"""
        #include <map>
        #include <string>
        namespace {name} {{
        template <class T> struct Slot {{ long {name}; }};
        }}
        {name}::Slot<std::map<std::string, int>> slots[64] asm("slots")
            __attribute__((aligned(64)));
        extern "C" void {name}f() {{ slots[0].{name}++; }}
        int main() {{ {name}f(); }}
        """, compiler="c++", suffix=".cc")
    samples = "".join(f"sample tid={101 + i} cpu={i} ip={name}f addr=slots+{8 * i} {source} "
                      f"weight=100 callers={name}f+1,main+1\n"
                      for i in range(64) for source in (STORE, HITM))
    capture = encode(start(program, names=["worker"] * 64).replace(
        "comm", "event fields=default,callchain\ncomm", 1) + samples * 10)
    text = linesight(capture).stdout
    assert "written by 64 worker threads" in prose(text)
    assert "called from" in text and len(text.splitlines()) < 25
    assert prose(linesight(capture, "--all").stdout)


def test_the_rest_is_counted(linesight, encode, compile_c):
    source = "".join(f"long g{i}[16] __attribute__((aligned(128))) = {{1}};" for i in range(12))
    capture = encode(start(compile_c(SOURCE + source))
                     + "".join(contend(f"g{i}", f"g{i}", 30 + i) for i in range(12)))
    text = linesight(capture).stdout
    shown = re.findall(r"^\d+\. True sharing in (\w+)", text, re.M)
    assert shown == [f"g{11 - i}" for i in range(len(shown))] and len(text.splitlines()) < 45
    assert text.endswith(f"\n{12 - len(shown)} more findings, which --all shows.\n")
    assert "\n12. True sharing in g0" in linesight(capture, "--all").stdout


def test_advice_for_c_holds_in_every_standard_since_c11(linesight, encode, compile_c):
    capture = encode(start(compile_c(SOURCE + "long total = 1;")) + contend("total", "total", 30))
    assert "(a local, or _Thread_local)" in prose(linesight(capture).stdout)


def test_hostile_names_stay_inert(linesight, encode):
    name = "\x1b[2J</b>\udcff\\"
    capture = encode(start(names=(name, "b")) + f"mmap2 start=0x400000 size=64K file=/{name}\n"
                     f"mmap2 start=0x10000 file=/{name}.db prot=rw shared\n"
                     + contend(0x10000, 0x10008, 100, ips=(0x401000, 0x401040)))
    clean = encode(start() + each(f"{HIT} weight=9"))
    for args in ["explain", capture, "--all"], ["diff", clean, capture]:
        text = linesight(*args, text=False).stdout.decode()
        assert "[2J</b>?" in text and "\x1b" not in text
        raw = linesight(*args, "--format", "json", text=False).stdout.decode()
        assert "<" not in raw and "\x1b" not in raw and json.loads(raw)
    accessor = explain(linesight, capture)["findings"][0]["accessors"][0]
    assert accessor["thread"] == "\x1b[2J</b>\ufffd\\"
