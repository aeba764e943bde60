"""Completion: the program's answers, and the Tab key in real shells."""

import os
import pty
import re
import select
import subprocess

import pytest

from conftest import BUILD, ROOT

# Ctrl-T prints the line between marks, and empties it.
SHELLS = {
    "bash": (["bash", "--noprofile", "--rcfile", ".bashrc"], f"""
        . /usr/share/bash-completion/bash_completion
        . '{ROOT}/completion/linesight.bash'
        bind -x '"\\C-t": printf "<<%s>>" "$READLINE_LINE"; READLINE_LINE='
        complete -W argument frobnicate
        PS1=ready:"""),
    "zsh": (["zsh", "--no-globalrcs"], f"""
        fpath=('{ROOT}/completion' $fpath)
        autoload -U compinit && compinit -u -D
        show() {{ printf "<<%s>>" "$BUFFER"; BUFFER= }}
        zle -N show && bindkey '^T' show
        compdef 'compadd argument' frobnicate
        PS1=ready:"""),
}


@pytest.fixture(scope="module", params=SHELLS)
def tab(request, linesight, tmp_path_factory):
    """tab(line) types the line and Tab, and returns what the line has become."""
    home = tmp_path_factory.mktemp("shell")
    command, setup = SHELLS[request.param]
    (home / f".{request.param}rc").write_text(setup)
    for name in "capture.data", "two words.data", "bundle.data":
        (home / name).touch()
    (home / "builds").mkdir()
    (home / "frobnicate").touch(0o755)
    screen, terminal = pty.openpty()
    env = {**linesight.env, "HOME": str(home), "TERM": "vt100",
           "PATH": f"{BUILD}:{home}:/usr/bin:/bin"}
    shell = subprocess.Popen(["setsid", "--ctty", *command], cwd=home, env=env,
                             stdin=terminal, stdout=terminal, stderr=terminal)
    os.close(terminal)

    def wait_for(pattern):
        seen = ""
        while not (match := re.search(pattern, seen)):
            assert select.select([screen], [], [], 60)[0], seen
            seen += os.read(screen, 4096).decode()
        return match

    def tab(line):
        os.write(screen, f"{line}\t\x14".encode())
        return wait_for("<<(.*)>>")[1]

    wait_for("ready:")
    yield tab
    shell.kill()
    shell.wait()
    os.close(screen)


@pytest.mark.parametrize("typed, added", [
    ("expl", "ain "),
    ("--vers", "ion "),
    ("--form", "at "),
    ("help scr", "ipt "),
    ("--no-pager c2", "c "),
    ("c2c rep", "ort "),
    ("mem -t load rec", "ord "),
    ("c2c rep --coal", "esce "),
    ("c2c report --stitch", ""),
    ("c2c report -Nd r", "mt "),
    ("report --format j", "son "),
    ("report --form=c", "sv "),
    ("export --format parq", "uet "),
    ("mem report -s mem,dcache", "line"),
    ("mem report --sort=+phys", "_daddr"),
    ("report -ssrcf", "ile"),
    ("report -g fol", "ded"),
    ("script -F comm,-data_s", "rc"),
    ("cap", "ture.data "),
    ("info -i cap", "ture.data "),
    ("info --input=cap", "ture.data "),
    ("info cap", ""),
    ("info --binaries bu", "ilds/"),
    ("info --no-such-option --symfs=bu", "ilds/"),
    ("diff capture.data tw", "o\\ words.data "),
    ("record --source ti", "mer "),
    ("record -g frobn", "icate "),
    ("record --source=timer -- frobnicate --format=x ar", "gument "),
    ("c2c record -- --call-graph dw", "arf "),
    ("c2c record -- -k mono frobnicate ar", "gument "),
])
def test_tab(tab, typed, added):
    # zsh ends an item of a list with a comma, which the next key may take away.
    assert tab(f"linesight {typed}").rstrip(",") == f"linesight {typed}{added}"


def offers(linesight, *words):
    lines = linesight("--complete", *words).stdout.splitlines()
    return [line.split("\t")[0] for line in lines[1:]]


def test_the_options_are_those_of_the_help(linesight):
    for command in linesight("--list-cmds").stdout.splitlines():
        text = linesight(*command.split(), "--help").stdout
        in_help = re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", text, re.MULTILINE)
        assert sorted(offers(linesight, *command.split(), "--")) == sorted(in_help)


@pytest.mark.parametrize("command, option", [
    ("c2c report", "--display"), ("c2c report", "--coalesce"), ("c2c report", "--call-graph"),
    ("mem report", "--type"), ("mem report", "--percentage"), ("info", "--format"),
    ("info", "--stdio-color"), ("info", "--raw"), ("info", "--itrace"), ("script", "--fields"),
    ("record", "--source"), ("record", "--weight"),
])
def test_offered_values_are_taken(linesight, command, option):
    values = offers(linesight, *command.split(), f"{option}=")
    assert len(values) > 1
    for value in values:
        linesight(*command.split(), f"{option}={value}", "--help")


def test_offered_keys_are_taken(linesight, encode):
    capture = encode("sample")
    keys = offers(linesight, "mem", "report", "-s", "")
    assert {"tid", "symbol", "mem", "data"} < set(keys)
    for start in range(0, len(keys), 8):
        linesight("mem", "report", "-i", capture, "-s", ",".join(keys[start:start + 8]))
