"""The options that select samples."""

import pytest

SOURCE = "void first(void) {}\nvoid second(void) {}\nint main(void) { return 0; }\n"


@pytest.fixture(scope="module")
def capture(encode, compile_c):
    return encode(f"""
        comm pid=100 name=app
        binary file={compile_c(SOURCE)}
        fork pid=100 tid=101
        comm pid=100 tid=101 name=worker
        sample time=2000000000 cpu=0 tid=100 ip=first addr=1
        sample time=3000000000 cpu=1 tid=101 ip=second addr=2
        sample time=4000000000 cpu=2 tid=101 ip=first addr=3
        sample time=6000000000 cpu=3 pid=200 ip=0x10 addr=4
    """)


@pytest.mark.parametrize("options, kept", [
    (["--time", "3,4"], "23"),
    (["--time", "3.000000001,"], "34"),
    (["--time", ",2.5 5,7"], "14"),
    (["--time", "50%/1"], "12"),
    (["--time", "0%-10%,50%-100%"], "134"),
    (["--cpu", "0,2-3"], "134"),
    (["--pid", "200"], "4"),
    (["--tid", "101,200"], "234"),
    (["--comms", "app,:200"], "14"),
    (["--dsos", "program"], "123"),
    (["--symbols", "first"], "13"),
    (["--symbols", "first", "--comms", "worker"], "3"),
])
def test_selection(linesight, capture, options, kept):
    assert linesight("script", "-i", capture, "-F", "addr", *options).stdout.split() == list(kept)


def test_names_from_a_file_with_crlf(linesight, capture, tmp_path):
    (tmp_path / "names").write_bytes(b"second\r\nmain")
    result = linesight("script", "-i", capture, "-F", "addr", f"--symbols=file://{tmp_path}/names")
    assert result.stdout.split() == ["2"]


@pytest.mark.parametrize("option, value", [
    ("--time", "5"), ("--time", "4,3"), ("--time", "60%/2"), ("--time", "1.0000000001,"),
    ("--cpu", "3-1"), ("--pid", "app"), ("--tid", "1,,2"),
])
def test_a_bad_value_is_named(linesight, capture, option, value):
    result = linesight("script", "-i", capture, option, value, check=False)
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1 and f"{option} '{value}'" in result.stderr
