"""Captures that were killed, cut short or damaged give what they still hold."""

import itertools
import random
import subprocess

import pytest
from containers import (AUXTRACE, COMPRESSED2, PEBS, SAMPLE, SPE, Capture, kind_of, reports,
                        warnings, words)

both_sources = pytest.mark.parametrize("scenario", [PEBS, SPE], ids=["pebs", "spe"])
ARCH_ONLY = ("machine omit=hostname,os_release,nr_cpus,cpuid,cmdline,event_desc,"
             "cpu_topology,numa_topology,pmu_mappings,cache,mem_topology,cln_size")


def script(linesight, path):
    result = linesight("script", "-Ftid,addr", "--itrace=M", "-i", path)
    return result.stdout.splitlines(), warnings(result)


@both_sources
@pytest.mark.parametrize("compressed", [False, True])
def test_a_killed_recording_keeps_its_defaults(linesight, encode, scenario, compressed):
    path = encode(scenario)
    arch = "aarch64" if scenario == SPE else "x86_64"
    expected = reports(linesight, encode(f"{ARCH_ONLY} arch={arch}\n{scenario}"))
    lines, _ = script(linesight, path)
    capture = Capture(path)
    path.write_bytes((capture.compress(COMPRESSED2) if compressed else capture).killed())
    assert reports(linesight, path) == expected
    assert b"0x10000" in expected[-1]
    killed_lines, [warning] = script(linesight, path)
    assert killed_lines == lines and "was not finished" in warning


@pytest.mark.parametrize("options", [[], ["-z"], ["--threads"]])
def test_a_really_killed_perf(linesight, perf, tmp_path, options):
    # On a busy machine, perf may take long to write anything.
    work = """size() { du -sk --apparent-size perf.data | cut -f1; }
              enough=$(($(size) + 64))
              while kill -0 $PPID && [ "$(size)" -lt $enough ]; do :; done
              kill -9 $PPID"""
    subprocess.run([perf.path, "record", "-e", "page-faults", "-c1", "-d", "-m", "8",
                    "-o", "perf.data", *options, "sh", "-c", work], cwd=tmp_path, env=perf.env)
    lines, said = script(linesight, tmp_path / "perf.data")
    [warning] = [line for line in said if "lost while recording" not in line]
    assert len(lines) > 100 and "was not finished" in warning


def test_a_finished_capture_with_no_records_is_not_called_killed(linesight, encode):
    assert "not finished" not in linesight("script", "-i", encode("")).stderr


@pytest.mark.parametrize("form", [Capture.file, Capture.killed, Capture.pipe])
def test_a_cut_gives_every_whole_sample_and_one_warning(linesight, encode, form):
    path = encode(PEBS)
    whole, _ = script(linesight, path)
    capture = Capture(path)
    data = form(capture)
    start = data.index(b"".join(capture.records))
    ends = list(itertools.accumulate(map(len, capture.records), initial=start))
    for cut in random.Random(1).sample(range(start, len(data)), 60) + ends[-3:-1]:
        path.write_bytes(data[:cut])
        count = sum(end <= cut and kind_of(one) == SAMPLE
                    for one, end in zip(capture.records, ends[1:]))
        lines, said = script(linesight, path)
        invisible = form == Capture.pipe and cut in ends
        assert (lines, len(said)) == (whole[:count], 0 if invisible else 1), cut


def test_a_cut_in_a_trace_gives_every_whole_record_and_one_warning(linesight, encode):
    path = encode("spe\nspe-record va=0x10000 stride=8 layout=neoverse repeat=50")
    whole, _ = script(linesight, path)
    data = path.read_bytes()
    [buffer] = [one for one in Capture(path).records if kind_of(one) == AUXTRACE]
    start = data.index(buffer) + 48
    for cut in random.Random(2).sample(range(50 * 64), 40):
        path.write_bytes(data[:start + cut])
        lines, said = script(linesight, path)
        assert (lines, len(said)) == (whole[:cut // 64], 1), (cut, said)


def test_a_cut_in_compressed_data_gives_its_whole_blocks(linesight, encode):
    path = encode("sample stride=8 repeat=8k")
    whole, _ = script(linesight, path)
    data = Capture(path).compress(COMPRESSED2).file()
    counts = []
    for cut in sorted(random.Random(3).sample(range(300, len(data)), 20)):
        path.write_bytes(data[:cut])
        lines, said = script(linesight, path)
        assert lines == whole[:len(lines)] and len(said) == 1
        counts.append(len(lines))
    assert counts == sorted(counts) and len(set(counts)) > 3


def test_a_cut_in_the_header_is_one_error(linesight, encode):
    path = encode(PEBS)
    head = Capture(path).head
    for cut in range(0, len(head), 7):
        path.write_bytes(head[:cut])
        result = linesight("script", "-i", path, check=False)
        assert result.returncode and len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize("body", [b"", b"\1", b"\xff" * 200], ids=["empty", "short", "huge"])
def test_a_damaged_feature_is_skipped(linesight, encode, body):
    path = encode(PEBS)
    clean = Capture(path)
    clean.features.update({number: b"" for number in range(1, 35) if number not in clean.features})
    features = clean.features
    for number in features.keys() - {18, 24}:
        clean.features = {key: value for key, value in features.items() if key != number}
        commands = [["script"], ["c2c", "report"]]
        expected = reports(linesight, "-", commands, input=clean.file())
        clean.features[number] = body
        assert reports(linesight, "-", commands, input=clean.file()) == expected, number


def test_a_feature_outside_the_file_is_skipped(linesight, encode):
    path = encode(PEBS)
    expected = script(linesight, path)
    capture = Capture(path)
    data, table = path.read_bytes(), len(capture.killed())
    path.write_bytes(data[:table] + words(2**63) + data[table + 8:])
    assert script(linesight, path) == expected
