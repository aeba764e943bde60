"""Which file gives the names, and what is said when none will do."""

import json
import lzma
import os

import pytest
from conftest import run
from naming import (PROGRAM, WORK_LINE, addresses, build_id, names, place, samples,
                    source_lines, split_debug)

ABSENT = "/absent/bin/app"
NAMED = (["work+0x0"], "")
LINE = [f"program.c:{WORK_LINE}"]


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


@pytest.fixture(scope="module")
def capture_at(encode, program):
    """A capture of the program, as if it had run from the given path."""
    return lambda path, flags="": encode(f"binary file={program} as={path} {flags}\n" +
                                         samples("work"))


def test_another_build_is_refused_once(linesight, capture_at, compile_c, program):
    other = compile_c(PROGRAM + "int more;\n")
    capture = capture_at(other)
    found, warnings = names(linesight, capture)
    assert found == ["[unknown]"]
    assert source_lines(linesight, capture)[0].startswith("program[")
    assert warnings.count("\n") == 1
    assert f"{other} (build-id {build_id(program)}): the file here is another build" in warnings


def test_a_file_with_no_recorded_build_id_is_unverified(linesight, capture_at, program):
    found, warnings = names(linesight, capture_at(program, "no_build_id"))
    assert found == ["work+0x0"]
    assert warnings.count("\n") == 1 and f"unverified for {program}" in warnings


def test_many_absent_files_make_one_line(linesight, encode):
    capture = encode("".join(f"mmap2 start={i << 16} file=/absent/{i}\n" + samples(i << 16)
                             for i in range(1, 301)))
    warnings = names(linesight, capture)[1]
    assert warnings.count("\n") == 1
    assert "/absent/1, /absent/2, /absent/3 and 297 more" in warnings


def test_a_pipe_is_not_opened(linesight, capture_at, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert names(linesight, capture_at(tmp_path / "pipe"), timeout=30)[0] == ["[unknown]"]


@pytest.mark.parametrize("layout, path", [("", "absent/bin/app"), (",flat", "app")])
def test_symfs(linesight, capture_at, program, tmp_path, layout, path):
    place(tmp_path / path, program)
    assert names(linesight, capture_at(ABSENT), "--symfs", f"{tmp_path}{layout}") == NAMED


def test_binaries_are_found_by_build_id(linesight, capture_at, program, tmp_path):
    split_debug(program, tmp_path / "a" / "b" / "c")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    capture = capture_at(ABSENT)
    assert names(linesight, capture, "--binaries", tmp_path) == NAMED
    assert source_lines(linesight, capture, "--binaries", tmp_path) == LINE


def test_a_debug_file_alone_names_code(linesight, capture_at, program, tmp_path):
    split_debug(program, tmp_path)[0].unlink()
    assert names(linesight, capture_at(ABSENT), "--binaries", tmp_path) == NAMED


@pytest.mark.parametrize("placement", ["-pie", "-no-pie"])
def test_a_debug_file_alone_gives_objdumps_address(linesight, encode, compile_c, tmp_path,
                                                   placement):
    program = compile_c(PROGRAM, "-g0", placement)
    split_debug(program, tmp_path)[0].unlink()
    capture = encode(f"binary file={program} as={ABSENT}\n" + samples("work"))
    assert source_lines(linesight, capture, "--binaries", tmp_path) == [
        f"app[{addresses(program)['work']:x}]"]


@pytest.mark.parametrize("pids", [(100, 200), (200, 100)], ids=str)
@pytest.mark.parametrize("other", ["size=12K prot=rx", "size=4K prot=r"])
def test_a_name_does_not_depend_on_which_mapping_was_met_first(linesight, encode, program,
                                                               tmp_path, other, pids):
    """A debug file alone names a mapping that is just its code, and no other of the same bytes."""
    split_debug(program, tmp_path)[0].unlink()
    work = addresses(program)["work"]
    page = work & ~0xfff
    capture = encode(
        f"binary file={program} as={ABSENT} base=0x10000\n"
        f"mmap2 pid=200 file={ABSENT} start={0x10000 + page} offset={page} {other}\n" +
        "".join(f"sample pid={pid} ip={0x10000 + work} addr=0x900000 src=load,ram,hit "
                f"weight=300 repeat=100\n" for pid in pids))
    options = ["--binaries", tmp_path, "-j1"]
    assert names(linesight, capture, *options)[0][::100] == [
        {100: "work+0x0", 200: "[unknown]"}[pid] for pid in pids]

    def answer(*command):
        return json.loads(linesight(*command, "-i", capture, "--format", "json", *options).stdout)

    rows = answer("report", "-s", "sym", "-F", "sample,sym")["tables"][0]["rows"]
    assert {row["symbol"]: row["samples"] for row in rows} == {"work": 100, hex(work): 100}
    rows = answer("report", "-s", "srcline", "-F", "sample,srcline")["tables"][0]["rows"]
    assert {row["srcline"].split("[")[0]: row["samples"] for row in rows} == {LINE[0]: 100,
                                                                              "app": 100}
    assert {each["pid"]: each["function"] for finding in answer("explain")["findings"]
            for each in finding["accessors"]} == {100: "work", 200: None}


@pytest.mark.parametrize("option", ["--symfs", "--binaries", "--vmlinux", "--kallsyms"])
def test_an_option_that_names_nothing_is_an_error(linesight, capture_at, option):
    result = linesight("script", "-i", capture_at(ABSENT), option, ABSENT, check=False)
    assert result.returncode and f"{option} {ABSENT}" in result.stderr


def test_build_id_cache(linesight, capture_at, program, tmp_path):
    digits = build_id(program)
    place(tmp_path / ".debug" / ".build-id" / digits[:2] / digits[2:] / "elf", program)
    assert names(linesight, capture_at(ABSENT), env={"HOME": str(tmp_path)}) == NAMED


@pytest.mark.parametrize("path", [
    "absent/bin/stripped.debug",
    "absent/bin/.debug/stripped.debug",
    "usr/lib/debug/absent/bin/stripped.debug",
    "usr/lib/debug/absent/bin/app.debug",
    "usr/lib/debug/.build-id/{0:.2}/{1}.debug",
])
def test_separate_debug_files(linesight, capture_at, program, tmp_path, path):
    stripped, debug = split_debug(program, tmp_path / "parts")
    place(tmp_path / ABSENT[1:], stripped)
    capture = capture_at(ABSENT)
    assert names(linesight, capture, "--symfs", tmp_path)[0] == ["[unknown]"]
    place(tmp_path / path.format(build_id(program), build_id(program)[2:]), debug)
    assert names(linesight, capture, "--symfs", tmp_path) == NAMED
    assert source_lines(linesight, capture, "--symfs", tmp_path) == LINE


def test_without_a_build_id_a_debug_link_goes_by_checksum(linesight, encode, compile_c, tmp_path):
    program = compile_c(PROGRAM, "-Wl,--build-id=none")
    stripped, debug = split_debug(program, tmp_path)
    capture = encode(f"binary file={program} as={stripped} no_build_id\n" + samples("work"))
    assert names(linesight, capture)[0] == ["work+0x0"]
    debug.write_bytes(debug.read_bytes() + b"\0")
    assert names(linesight, capture)[0] == ["[unknown]"]


def test_embedded_symbols(linesight, capture_at, program, tmp_path):
    stripped, debug = split_debug(program, tmp_path)
    packed = place(tmp_path / "packed", lzma.compress(debug.read_bytes()))
    debug.unlink()
    run("objcopy", f"--add-section=.gnu_debugdata={packed}", stripped)
    assert names(linesight, capture_at(stripped)) == NAMED


def test_dwarf_needs_the_file_that_it_shares(linesight, capture_at, compile_c, program, tmp_path):
    shared = compile_c("int main(void) { return 0; }")
    link = place(tmp_path / "link", b"shared\0" + bytes.fromhex(build_id(shared)))
    run("objcopy", f"--add-section=.gnu_debugaltlink={link}", program, tmp_path / "app")
    capture = capture_at(tmp_path / "app")
    assert "dwz" in linesight("script", "-i", capture, "-F", "ip,srcline").stderr
    place(tmp_path / "shared", shared)
    assert source_lines(linesight, capture) == LINE


def test_debuginfod_only_when_asked_for(linesight, capture_at, program, tmp_path):
    stripped, debug = split_debug(program, tmp_path / "parts")
    place(tmp_path / "buildid" / build_id(program) / "executable", stripped)
    place(tmp_path / "buildid" / build_id(program) / "debuginfo", debug)
    capture = capture_at(ABSENT)
    env = {"DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache")}
    assert names(linesight, capture, env=env)[0] == ["[unknown]"]
    env["DEBUGINFOD_URLS"] = f"file://{tmp_path}"
    assert names(linesight, capture, env=env) == NAMED
    assert source_lines(linesight, capture, env=env) == LINE
