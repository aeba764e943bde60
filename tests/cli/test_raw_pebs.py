"""Bare PEBS buffers. Layouts and source words are those of Linux's arch/x86/events/intel/ds.c."""

import pytest
from containers import words

FIXED = ("flags ip ax bx cx dx si di bp sp r8 r9 r10 r11 r12 r13 r14 r15 "
         "status dla dse lat real_ip tsx_tuning tsc").split()
WORDS = {"pebs1": 22, "pebs2": 24, "pebs3": 25}
FILLER = 0x5a5a5a5a
XABORT = 0x06 << 32  # an explicit transaction, aborted by an instruction
AX = 0x2a000001


def fixed(form, **fields):
    fields = dict(ip=0x401004, real_ip=0x401000, dla=0x1000, dse=1, lat=0, tsx_tuning=0) | fields
    return words(*(fields.get(name, FILLER) for name in FIXED[:WORDS[form]]))


def adaptive(dla=0x1000, dse=1, lat=0, tuning=0, ax=None, retire=0, groups=1, rest=0):
    body = words(0x401000, 1, 7000)
    if groups & 1:
        body += words(dla, dse, lat, tuning)
    if ax is not None:
        groups |= 2
        body += words(FILLER, FILLER, ax, *[FILLER] * 15)
    body += words(*[FILLER] * rest)
    return words(groups | retire << 32 | len(body) + 8 << 48) + body


@pytest.fixture
def run(linesight, tmp_path):
    def run(command, form, model, data, **options):
        (tmp_path / "pebs").write_bytes(data)
        return linesight(*command.split(), "-i", tmp_path / "pebs", "--raw", form,
                         *(["--cpu-model", model] if model else []), **options)
    return run


def lines(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()
            if line.strip() and line[0] != "#"]


def test_format_1_has_latency_and_the_next_instruction(run):
    data = fixed("pebs1", lat=90) + fixed("pebs1", dla=0x2000) + fixed("pebs1", dla=0)
    assert len(data) == 3 * 176
    assert lines(run("script -F event,addr,weight,ip", "pebs1", "sandybridge", data)) == [
        "mem-loads: 1000 90 401004", "mem-stores: 2000 0 401004", "pebs: 0 0 401004"]


@pytest.mark.parametrize("form", ["pebs2", "pebs3"])
def test_abort_cost_wins_over_latency_which_is_the_fallback(run, form):
    data = (fixed(form, lat=90, tsx_tuning=XABORT | 5000, ax=AX) + fixed(form, lat=80) +
            fixed(form, lat=70, tsx_tuning=0x29 << 32, ax=AX))
    fields = "script -F event,weight,abort_cost,transaction,ip"
    assert lines(run(fields, form, "haswell", data)) == [
        "tx-abort: 5000 5000 TX SYNC :2a 401000", "mem-loads: 80 0 401000",
        "mem-loads: 70 0 EL ASYNC CON 401000"]


def test_format_3_has_the_time_stamp_counter(run):
    data = fixed("pebs3", lat=9, tsc=3000000123)
    assert lines(run("script --ns -F time,weight", "pebs3", "6-55", data)) == ["3.000000123: 9"]


def test_adaptive_records_keep_both_and_latency_wins(run):
    data = (adaptive(lat=90, tuning=XABORT | 5000, ax=AX) + adaptive(tuning=XABORT | 400) +
            adaptive(lat=7, groups=0x03000000 | 0xd, rest=32 + 4 * 3) + adaptive(groups=0) +
            adaptive(lat=8, groups=0x11, rest=5))
    assert lines(run("script -F event,weight,abort_cost,transaction", "pebs-adaptive", "icelake",
                     data)) == ["mem-loads: 90 5000 TX SYNC :2a", "tx-abort: 400 400 TX SYNC",
                                "mem-loads: 7 0", "pebs: 0 0", "mem-loads: 8 0"]


@pytest.mark.parametrize("model, retire", [("sapphirerapids", 0), ("graniterapids", 3), (None, 3)])
def test_adaptive_latencies(run, model, retire):
    data = adaptive(lat=90 << 32 | 120, retire=3)
    assert lines(run("script -F weight,ins_lat,retire_lat", "pebs-adaptive", model, data)) == [
        f"90 120 {retire}"]


@pytest.mark.parametrize("model, dse, latency, word", [
    ("nehalem", 0x06, 9, 0x605800842), ("westmere", 0x35, 9, 0x10652200842),
    ("ivybridge", 0x0d, 9, 0x13a68502042), ("sandybridge", 0x31, 0, 0x52080144),
    ("haswell", 0x00, 0, 0x1e05080184), ("skylake", 0x01, 9, 0x10268100142),
    ("6,158", 0x08, 9, 0x10868200042), ("GenuineIntel-6-55-4", 0x08, 9, 0x11c68200042),
    ("skylakex", 0x0c, 9, 0x17668000042), ("icelakex", 0xc1, 9, 0x10268100142),
    ("6-8f", 0xc1, 9, 0x60268100142), ("sapphirerapids", 0xc1, 0, 0x10268100144),
    ("alderlake:atom", 0x16, 9, 0x1066a800842), ("6-aa:atom", 0xc8, 9, 0x20650800842),
    ("lunarlake", 0x2006, 9, 0x40a68100042), ("lunarlake", 0xff, 9, 0x11e68080002),
    ("diamondrapids", 0x01, 9, 0x10e68100042), ("19-1", 0x119, 9, 0x2413a68102042),
    ("novalake:atom", 0x122, 9, 0x810668800842),
])
def test_data_sources(run, model, dse, latency, word):
    result = run("script -F data_src", "pebs-adaptive", model,
                 adaptive(dse=dse, lat=latency << 32))
    assert hex(int(result.stdout.split()[0], 16)) == hex(word)


def test_reports_keep_abort_costs_apart(run):
    data = (fixed("pebs2", dse=7, lat=100) + fixed("pebs2", dse=7, lat=200) +
            fixed("pebs2", dse=7, lat=50, tsx_tuning=9000))
    assert lines(run("mem report -F period,sample,weight1", "pebs2", "haswell", data)) == [
        "300 2 150.0", "9000 1 9000.0"]
    assert " 401000 0 150 0 3 " in " ".join(
        lines(run("c2c report", "pebs2", "haswell", data))).replace("0x", "")


def test_many_chunks_and_a_cut_off_record(run):
    data = b"".join(adaptive(dla=8 * i, lat=5, ax=0 if i % 3 else None) for i in range(1, 5001))
    result = run("script -F addr", "pebs-adaptive", "icelake", data[:-1])
    assert lines(result) == [f"{8 * i:x}" for i in range(1, 5000)]
    assert "dropped the last 207 bytes" in result.stderr


def test_the_unused_part_of_a_buffer_is_skipped(run):
    result = run("script -F weight", "pebs3", "skylake", fixed("pebs3", lat=4) + bytes(400))
    assert (lines(result), result.stderr) == (["4"], "")


def test_without_a_model_the_source_is_unknown(run):
    result = run("script -F data_src", "pebs2", None, fixed("pebs2", lat=4))
    assert "|OP LOAD|LVL N/A" in result.stdout and "--cpu-model" in result.stderr


@pytest.mark.parametrize("form, model, message", [
    ("pebs2", "pentium", "haswell, broadwell"), ("pebs2", "haswell:atom", "no core type 'atom'"),
    ("pebs3", "skylake", "whole PEBS record"), ("pebs-adaptive", "icelake", "whole PEBS record"),
])
def test_refusals(run, form, model, message):
    result = run("script", form, model, fixed("pebs2", lat=4), check=False)
    assert result.returncode and message in result.stderr


@pytest.mark.parametrize("form, data, second", [
    ("pebs2", fixed("pebs2", lat=90) + fixed("pebs2", tsx_tuning=XABORT | 50, ax=AX),
     "0xc0: PEBS ip: 0x401000 tsc: 0 "),
    ("pebs-adaptive", adaptive(lat=90) + adaptive(tuning=XABORT | 50, ax=AX),
     "0x40: PEBS ip: 0x401000 tsc: 7000 "),
], ids=["fixed", "adaptive"])
def test_looking_into_a_buffer(run, form, data, second):
    counts = ["Aggregated stats:", "mem-loads stats:", "SAMPLE events: 1", "tx-abort stats:",
              "SAMPLE events: 1"]
    assert lines(run("report --stats", form, "skylakex", data)) == counts
    assert lines(run("report -D", form, "skylakex", data))[1:] == [
        second + "addr: 0x1000 source: 0x1 latency: 0 ins_lat: 0 retire_lat: 0 abort_cost: 50 "
        "transaction: 0x2a00000006", *counts]
    refused = run("report --header-only", form, "skylakex", data, check=False)
    assert refused.returncode and "has no header" in refused.stderr
    assert {"Source Intel PEBS", "Lost nothing"} <= set(lines(run("info", form, "skylakex", data)))
