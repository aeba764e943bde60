"""Real recordings with the timer: statuses, signals, files and refusals."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from hosts import DOCKERS_VERDICT, PARANOID, SECCOMP_LAUNCHER, USER, make_host

SPIN = "while :; do :; done"
NOBODY = 65534


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["system", "newest"])
def either_perf(request):
    return "perf" if request.param == "system" else request.getfixturevalue("perf").path


def assert_readable(linesight, path="perf.data"):
    assert int.from_bytes(Path(path).read_bytes()[48:56], "little")
    assert "cpu-clock" in linesight("info", "-i", path).stdout


def script(text, interpreter="/bin/sh"):
    Path("fake").write_text(f"#!{interpreter}\n{text}\n")
    Path("fake").chmod(0o755)
    return "./fake"


def test_the_command_keeps_its_streams_and_status(linesight, either_perf):
    result = linesight("record", "--source=timer", "--perf", either_perf, "-o", "a b", "sh", "-c",
                       "cat; echo mine >&2; exit 3", input="through", check=False)
    lines = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (3, "through") and "mine" in lines
    assert lines[0].startswith("linesight: recording with the timer")
    assert lines[-1] == "linesight: wrote a b; next, run: linesight explain -i 'a b'"
    assert_readable(linesight, "a b")


@pytest.mark.parametrize("name", ["SEGV", "PIPE", "KILL"])
def test_a_signal_gives_a_shells_status(linesight, either_perf, name):
    result = linesight("record", "--source=timer", "--perf", either_perf, "sh", "-c",
                       f"kill -{name} $$", check=False)
    assert result.returncode == 128 + signal.Signals["SIG" + name]
    assert_readable(linesight)


@pytest.mark.parametrize("command, status", [("absent", 127), ("./absent", 127), ("/", 126)])
def test_a_command_that_cannot_run(linesight, command, status):
    result = linesight("record", command, check=False)
    assert result.returncode == status and f"cannot run '{command}'" in result.stderr
    assert not os.listdir()


@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGINT),
                                          (os.kill, signal.SIGTERM)])
def test_stopping_leaves_a_file_and_no_process(linesight, either_perf, send, number):
    command = [linesight.path, "record", "--source=timer", "--perf", either_perf, "sh", "-c",
               "sleep 100 & echo ready; wait"]
    with subprocess.Popen(command, env=linesight.env, stdout=subprocess.PIPE,
                          start_new_session=True) as recorder:
        assert recorder.stdout.readline() == b"ready\n"
        send(recorder.pid, number)
        assert recorder.wait(60) == 128 + number
    with pytest.raises(ProcessLookupError):
        os.killpg(recorder.pid, 0)
    assert_readable(linesight)


@pytest.mark.parametrize("prefix", ["", "trap '' TERM;"])
def test_a_duration_ends_the_command(linesight, prefix):
    linesight("record", "--source=timer", "--duration=0.5", "sh", "-c", f"{prefix} exec sleep 999")
    assert_readable(linesight)


def test_attaching_leaves_the_process_running(linesight, either_perf):
    with subprocess.Popen(["sh", "-c", SPIN]) as spinner:
        try:
            linesight("record", "--source=timer", "--perf", either_perf, "-g", "-p", spinner.pid,
                      "--duration=200ms")
            assert spinner.poll() is None
        finally:
            spinner.kill()
    assert_readable(linesight)
    gone = linesight("record", "-p", spinner.pid, check=False)
    assert gone.stderr == f"linesight: there is no process {spinner.pid}\n"


def test_the_earlier_capture_is_kept(linesight):
    Path("perf.data").write_text("earlier")
    Path("perf.data.old").write_text("earliest")
    broken = script("", interpreter="/absent")
    for failing in (["--clockid=wrong", "true"], ["-C", "4000", "true"], [broken]):
        assert linesight("record", *failing, check=False).returncode == 1
        left = sorted(Path().glob("perf.*"))
        assert [path.read_text() for path in left] == ["earlier", "earliest"]
    assert "kept the earlier one as perf.data.old" in linesight("record", "true").stderr
    assert [path.read_text() for path in Path().glob("perf.data.*")] == ["earlier"]


@pytest.mark.parametrize("path, cause", [(".", "is a directory"), ("absent/x", "No such file")])
def test_an_output_that_cannot_be_written(linesight, path, cause):
    result = linesight("record", "-o", path, "touch", "ran", check=False)
    assert result.returncode == 1 and cause in result.stderr and not os.listdir()


def test_recording_to_standard_output(linesight):
    result = linesight("record", "--source=timer", "-o", "-", "echo", "text", text=False)
    assert b"cpu-clock" in linesight("info", "-i", "-", input=result.stdout, text=False).stdout


def test_a_missing_perf_names_the_package(linesight):
    for env in ({"PATH": "/absent"}, {"LINESIGHT_PERF": script("echo WARNING >&2; exit 2")}):
        result = linesight("record", "/bin/true", env=env, check=False)
        assert result.returncode == 1 and result.stderr.count("\n") == 1
        assert f"linux-perf (Debian), linux-tools-{os.uname().release} (Ubuntu)" in result.stderr


def test_refused_events_give_up_the_weight_and_then_the_hardware(linesight, tmp_path):
    env = make_host(tmp_path, "haswell")
    env["LINESIGHT_PERF"] = script("""
        [ "$1" = --version ] && exit
        echo "$*" >>calls
        case "$*" in *mem-loads*) exit 255 ;; esac
        unset SYSFS_PATH PROC_PATH
        exec perf record -o perf.data -e cpu-clock:u true""")
    said = linesight("record", "true", env=env).stderr
    assert "trying addresses alone" in said and "recording with the timer" in said
    calls = [call.split() for call in Path("calls").read_text().splitlines()]
    assert [("-d" in call, "-W" in call, "cpu-clock:u" in call) for call in calls] == [
        (True, True, False), (True, False, False), (True, False, True)]
    assert linesight("record", "--source=pebs", "true", env=env, check=False).returncode == 1


@pytest.mark.parametrize("verdict, changes, remedy", [
    (DOCKERS_VERDICT, None, "--cap-add PERFMON"),
    (0x50026, None, "--cap-add PERFMON"),  # ENOSYS
    (0x80000000, None, "seccomp profile"),  # kills the caller
    (0x5000D, {**USER, PARANOID: "4"}, "kernel.perf_event_paranoid=2"),  # EACCES, as on Ubuntu
])
def test_a_blocked_system_call(linesight, compile_c, tmp_path, verdict, changes, remedy):
    env = {**linesight.env, **(make_host(tmp_path, "vm", changes) if changes else {})}
    result = subprocess.run([compile_c(SECCOMP_LAUNCHER), str(verdict), linesight.path, "record",
                             "true"], env=env, capture_output=True, text=True)
    assert result.returncode == 1 and remedy in result.stderr and result.stderr.count("\n") == 1


def test_an_unprivileged_user(linesight):
    paranoid = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        program = shutil.copy(linesight.path, folder)
        user = {} if os.geteuid() else {"user": NOBODY, "group": NOBODY, "extra_groups": []}

        def record(*words):
            return subprocess.run([program, "record", *words], cwd=folder, capture_output=True,
                                  text=True, env={**linesight.env, "HOME": folder}, **user)

        own = record("true")
        assert own.returncode == 0 or (paranoid > 2 and "paranoid=2" in own.stderr)
        assert ("perf_event_paranoid=0" in record("-a", "true").stderr) == (paranoid > 0)
        if user and own.returncode == 0:
            assert "may not trace" in record("-p", str(os.getpid()), "true").stderr
