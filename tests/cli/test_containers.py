"""Each form of perf.data gives the same reports as the plain file."""

import os
import resource
import subprocess
import threading

import pytest
from containers import (COMPRESSED, COMPRESSED2, ID_INDEX, PEBS, SAMPLE, SPE, TRACING_DATA, Capture,
                        kind_of, record, reports, warnings, words, zstd)

both_sources = pytest.mark.parametrize("scenario", [PEBS, SPE], ids=["pebs", "spe"])
FIELDS = "-Fcomm,tid,time,period,event,addr,ip"


def with_records(*records):
    def form(capture):
        capture.records[-1:-1] = records
        return capture.file()
    return form


def with_features(features):
    def form(capture):
        capture.features.update(features)
        return capture.file()
    return form


FORMS = {
    "pipe": Capture.pipe,
    "zstd": lambda capture: capture.compress(COMPRESSED).file(),
    "zstd2": lambda capture: capture.compress(COMPRESSED2).file(),
    "zstd-pipe": lambda capture: capture.compress(COMPRESSED).pipe(),
    "zstd2-pipe": lambda capture: capture.compress(COMPRESSED2).pipe(),
    "unknown-records": with_records(*(record(kind, words(1, 0, 7)) for kind in
                                      (0, 50, 110, 127, 128, 9 + 256, 0xffffffff))),
    "id-index": with_records(record(ID_INDEX, words(1, 100, 0, 3, 2**64 - 1))),
    "tracing-data": with_records(record(TRACING_DATA, words(16)) + record(SAMPLE, words(0))),
    "unknown-features": with_features({0: b"?", 60: b"", 100: b"?" * 99, 255: b"?"}),
}


@both_sources
@pytest.mark.parametrize("form", FORMS)
def test_a_form_reads_like_the_plain_file(linesight, encode, scenario, form):
    path = encode(scenario)
    expected = reports(linesight, path), linesight("script", "-i", path).stderr
    path.write_bytes(FORMS[form](Capture(path)))
    assert (reports(linesight, path), linesight("script", "-i", path).stderr) == expected


@both_sources
@pytest.mark.parametrize("form", [Capture.file, Capture.pipe])
def test_standard_input_and_a_fifo(linesight, encode, tmp_path, scenario, form):
    path = encode(scenario)
    data = form(Capture(path))
    assert reports(linesight, "-", input=data) == reports(linesight, path)

    expected = linesight("script", "-i", path).stdout
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    threading.Thread(target=fifo.write_bytes, args=[data], daemon=True).start()
    assert linesight("script", "-i", fifo).stdout == expected
    substitution = ["bash", "-c", '"$0" script -i <(cat)', linesight.path]
    assert subprocess.check_output(substitution, input=data, env=linesight.env).decode() == expected


@pytest.mark.parametrize("form", ["pipe", "zstd", "zstd2-pipe"])
def test_megabytes_are_spooled_in_order_on_any_thread_count(linesight, encode, form):
    path = encode("server records=60k source=pebs")
    expected = linesight("script", FIELDS, "-i", path, text=False).stdout
    data = FORMS[form](Capture(path))
    for threads in (1, 4):
        result = linesight("script", FIELDS, "-j", threads, "-i", "-", input=data, text=False)
        assert result.stdout == expected


@both_sources
@pytest.mark.parametrize("writer", ["32_bit", "big_endian", "big_endian 32_bit"])
def test_other_writers(linesight, encode, scenario, writer):
    plain = encode("machine nodes=2\n" + scenario)
    odd = encode(f"machine nodes=2 {writer}\n{scenario}")
    assert reports(linesight, odd) == reports(linesight, plain)


@both_sources
@pytest.mark.parametrize("writer", ["big_endian", "big_endian 32_bit"])
def test_perf_reads_the_other_byte_order_alike(linesight, perf, encode, scenario, writer):
    path = encode(f"machine {writer}\n{scenario}")
    command = ["script", FIELDS + ",cpu,data_src,weight", "-i", path]
    assert linesight(*command).stdout == perf(*command).stdout != ""


def test_big_endian_flags_name_an_event(linesight, encode):
    path = encode("machine big_endian omit=event_desc\nevent flags=precise,exclude_kernel\nsample")
    assert linesight("script", "-Fevent", "-i", path).stdout.strip() == "raw 0x1cd:uhpp:"


@pytest.mark.parametrize("event", [
    *(f"attr_size={size}" for size in (64, 72, 80, 96, 104, 112, 120, 128, 144, 512)),
    "fields=default,raw,aux",
    "fields=default,branch_stack",
    "fields=default,branch_stack branch_type=0xa0008",
    "fields=default,regs_user,stack_user,regs_intr regs_user=0xff0fff regs_intr=7",
    "fields=default,read read_format=enabled,running,id,lost",
    "fields=default,read read_format=enabled,running,id,lost,group",
    "fields=default,read read_format=enabled",
])
def test_attr_sizes_and_skipped_parts(linesight, encode, event):
    expected = reports(linesight, encode(PEBS))
    path = encode(f"event {event}" + PEBS)
    assert reports(linesight, "-", input=Capture(path).pipe()) == expected
    assert reports(linesight, encode(f"machine big_endian\nevent {event}" + PEBS)) == expected


@pytest.mark.parametrize("compress", [list, lambda records: zstd(records, COMPRESSED2)])
def test_a_directory(linesight, encode, tmp_path, compress):
    path = encode("kernel\nsample ip=0xffffffff81000104" + PEBS)
    capture = Capture(path)
    samples = [one for one in capture.records if kind_of(one) == SAMPLE]
    capture.records = [one for one in capture.records if kind_of(one) != SAMPLE]
    capture.features[24] = words(1)
    (tmp_path / "data").write_bytes(capture.file())
    for name, part in ("0", samples[1::2]), ("1", []), ("10", samples[::2]), ("0.old", samples):
        (tmp_path / f"data.{name}").write_bytes(b"".join(compress(part) if part else []))
    assert reports(linesight, tmp_path) == reports(linesight, path)
    assert "give -i its directory" in linesight("script", "-i", tmp_path / "data").stderr

    (tmp_path / "kcore_dir").mkdir()
    (tmp_path / "kcore_dir/kallsyms").write_text(
        "ffffffff81000000 T _text\nffffffff81000100 T schedule\nffffffff81000200 T _etext\n")
    assert "schedule+0x4" in linesight("script", "-i", tmp_path).stdout

    os.truncate(tmp_path / "data.10", (tmp_path / "data.10").stat().st_size - 3)
    [warning] = warnings(linesight("script", "-Ftid", "-i", tmp_path))
    assert "data.10 ends in bytes that are not a whole record" in warning


@pytest.mark.parametrize("limits", [(100, 100), (32, 200)])
def test_a_directory_of_many_parts_needs_few_files(linesight, encode, tmp_path, limits):
    capture = Capture(encode("sample ip=0x1000 addr=0x10000 stride=8 repeat=80"))
    for number, one in enumerate(one for one in capture.records if kind_of(one) == SAMPLE):
        (tmp_path / f"data.{number}").write_bytes(b"".join(zstd([one], COMPRESSED2)))
    capture.records = [one for one in capture.records if kind_of(one) != SAMPLE]
    capture.features[24] = words(1)
    (tmp_path / "data").write_bytes(capture.file())
    result = linesight("script", "-Faddr", "-i", tmp_path,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits))
    assert result.stdout.split() == [f"{0x10000 + 8 * i:x}" for i in range(80)]


def test_a_directory_that_is_no_capture(linesight, tmp_path):
    result = linesight("script", "-i", tmp_path, check=False)
    assert result.returncode and "directory with no file named data" in result.stderr


def test_simpleperf(linesight, encode):
    path = encode("event name=first config=1\nevent name=second config=2\n"
                  "build-id file=/bin/app id=abcd" + PEBS + "sample event=1 addr=0x10000")
    expected = reports(linesight, path)
    capture = Capture(path)
    last = capture.records.pop()
    kernel_symbols, split, split_end, event_ids = 32769, 32772, 32773, 32774
    capture.records += [record(kernel_symbols, b"odd"), record(split, b"x" * 65527),
                        record(split, last), record(split_end, b""),
                        record(event_ids, words(2, 1, 555, 9, 556)),
                        last[:8] + words(555) + last[16:]]
    del capture.features[12]
    capture.features[128] = b"symbols"
    capture.features[129] = b"simpleperf_version\0001\0event_type_info\0second,4,2\nfirst,4,1\0"
    path.write_bytes(capture.file())
    assert reports(linesight, path) == expected


@pytest.mark.parametrize("program", ["gzip", "xz", "bzip2", "zstd"])
def test_a_packed_capture_says_how_to_unpack_it(linesight, encode, program):
    packed = subprocess.check_output([program, "-c", encode(PEBS)])
    result = linesight("script", "-i", "-", input=packed, text=False, check=False)
    [line] = result.stderr.decode().splitlines()
    assert result.returncode and f"compressed with {program}" in line and f"{program} -dc" in line


@pytest.mark.parametrize("name", ["perf.data.tar.bz2", "archive"])
def test_a_tarball_says_what_it_is(linesight, encode, tmp_path, name):
    path = encode(PEBS)
    subprocess.run(["tar", "caf", tmp_path / name, "-C", path.parent, path.name], check=True)
    result = linesight("script", "-i", tmp_path / name, check=False)
    assert result.returncode and "tar archive" in result.stderr


@pytest.mark.parametrize("options", ["-z", "--threads", "--threads -z", "-o -", "-z -o -",
                                     "--user-regs", "-e {minor-faults,task-clock}:S"])
def test_what_perf_records(linesight, perf, tmp_path, options):
    recorded = perf("record", "-e", "page-faults", "-c1", "-d", "-o", "perf.data",
                    *options.split(), "--", "sh", "-c", "env true; env true",
                    cwd=tmp_path, text=False)
    path = tmp_path / "perf.data"
    if recorded.stdout:
        path.write_bytes(recorded.stdout)
    command = ["script", FIELDS, "--ns", "-i", path]
    ours = linesight(*command)
    assert sorted(ours.stdout.splitlines()) == sorted(perf(*command).stdout.splitlines()) != []
    assert warnings(ours) == []


def test_every_real_capture_has_its_samples(linesight, captures):
    rows = [line.split("\t") for line in (captures / "SOURCES.tsv").read_text().splitlines()]
    expected = {name: int(count) for name, count, *_ in rows if name.startswith("container/")}
    assert expected == {name: linesight("script", "-Ftid", "-G", "-i", captures / name)
                        .stdout.count("\n") for name in expected}


@pytest.mark.parametrize("name, text", [
    ("quipper-intel_pt-4.14", "trace is not decoded"),
    ("quipper-piped.intel_pt-4.14", "trace is not decoded"),
    ("lpd-sleep-zstd2-pipe", "ends in bytes that are not a whole record"),
])
def test_what_a_real_capture_leaves_unread(linesight, captures, name, text):
    [warning] = warnings(linesight("script", "-Ftid", "-i", captures / f"container/{name}.data"))
    assert text in warning


def test_an_event_with_no_ids_keeps_its_recorded_name(linesight, perf, captures):
    path = captures / "container/quipper-piped.no_attr_ids-4.14.data"
    command = ["script", "-Fevent", "-i", path]
    assert set(linesight(*command).stdout.split()) == {"cycles:"}
    assert set(perf(*command).stdout.split()) == {"cycles:H:"}


def test_shares_of_time_need_no_feature(linesight, encode):
    path = encode("sample addr=0 stride=1 repeat=11")
    result = linesight("script", "-Faddr", "--time", "0%-25%", "-i", path)
    assert result.stdout.split() == ["0", "1", "2"]
