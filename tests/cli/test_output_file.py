"""An output appears under its name only when it is complete."""

import os
import signal
import stat
import subprocess

import pytest


@pytest.fixture(scope="module")
def capture(encode):
    return encode("sample addr=0x1234 weight=7")


def test_a_link_keeps_pointing_at_the_new_file(linesight, capture, tmp_path):
    (tmp_path / "real.csv").write_text("earlier")
    (tmp_path / "link.csv").symlink_to("real.csv")
    linesight("export", "-i", capture, "-o", tmp_path / "link.csv")
    assert (tmp_path / "link.csv").is_symlink()
    assert "0x1234" in (tmp_path / "real.csv").read_text()
    assert sorted(os.listdir(tmp_path)) == ["link.csv", "real.csv"]


def test_the_mode_follows_the_umask_and_a_private_file_stays_private(linesight, capture, tmp_path):
    (tmp_path / "old.csv").touch(0o600)
    for name, mode in (("new.csv", 0o640), ("old.csv", 0o600)):
        linesight("export", "-i", capture, "-o", tmp_path / name, umask=0o027)
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == mode


def test_the_input_is_never_overwritten(linesight, capture):
    before = capture.read_bytes()
    result = linesight("export", "-i", capture, "--format=csv", "-o", capture, check=False)
    assert result.returncode == 2 and "is the input" in result.stderr
    assert capture.read_bytes() == before


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_being_stopped_leaves_the_earlier_file_and_no_other(linesight, tmp_path, number):
    output = tmp_path / "out.csv"
    output.write_text("earlier")
    command = [linesight.path, "export", "-i", "-", "-o", output]
    with subprocess.Popen(command, env=linesight.env, stdin=subprocess.PIPE, bufsize=0) as export:
        export.stdin.write(bytes(1 << 20))  # More than a pipe holds, so it has begun to read.
        export.send_signal(number)
        assert export.wait() == -number
    assert os.listdir(tmp_path) == ["out.csv"] and output.read_text() == "earlier"
