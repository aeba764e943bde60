"""--help, the manual pages and the exit statuses that they list."""

import re
import shlex
import subprocess

import pytest

from conftest import BUILD, ROOT

SCENARIO = "server source=pebs records=2k cpus=4 depth=3"


@pytest.fixture(scope="module")
def helps(linesight):
    """The help of the program, under "", and of each command."""
    commands = linesight("--list-cmds").stdout.splitlines()
    assert {"explain", "c2c report", "mem record"} < set(commands)
    return {command: linesight(*command.split(), "--help").stdout for command in ["", *commands]}


def examples(text):
    return [line.strip() for line in text.split("\n\n")[1].splitlines()[1:]]


def statuses(text):
    return re.findall(r"^  (\S+) ", text.split("Exit status:")[1], re.MULTILINE)


def test_every_help_leads_with_examples_of_its_command(helps):
    for command, text in helps.items():
        assert text.splitlines()[2] == "Examples:"
        assert examples(text)[0].startswith(f"linesight {command}")
        assert not re.search(r"[{}]|\(null\)", text)


def test_the_examples_run(linesight, helps, encode, tmp_path):
    capture = encode(SCENARIO)
    for folder in "build", "builds":
        (tmp_path / folder).mkdir()
    for line in [line for text in helps.values() for line in examples(text)]:
        words = shlex.split(re.split(r" (?:\||&&|>) ", line)[0], comments=True)[1:]
        if "record" in words:
            words.insert(words.index("record") + 1, "--dry-run")
        for name in "perf.data", *words:
            if name.endswith(".data") and not (tmp_path / name).exists():
                (tmp_path / name).symlink_to(capture)
        linesight(*words, cwd=tmp_path)


def test_each_page_renders_and_says_what_the_help_says(helps):
    def letters(text):
        return re.sub(r"[\s`]", "", text)

    for command, text in helps.items():
        name = "-".join(["linesight", *command.split()])
        man = subprocess.run(["man", "--warnings=w", "-l", BUILD / "man1" / f"{name}.1.gz"],
                             env={"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8", "MANWIDTH": "80"},
                             capture_output=True, encoding="utf-8", check=True)
        assert man.stderr == ""
        options = re.findall(r"^  (?:-\w,|   ) (--\S+)", text, re.MULTILINE)
        assert "--help" in options
        for part in name, *examples(text), *options, *text.split("Exit status:")[1].splitlines():
            assert letters(part) in letters(man.stdout)


def test_the_docs_list_every_exit_status(helps):
    table = (ROOT / "docs/options.md").read_text().split("| Status |")[1].split("\n\n")[0]
    in_help = {status for text in helps.values() for status in statuses(text)}
    assert in_help - {"other"} == set(re.findall(r"^\| (\S+) \|", table, re.MULTILINE))


def test_statuses_of_every_command(linesight, helps, tmp_path):
    for command in filter(None, helps):
        assert linesight(*command.split(), "--no-such-option", check=False).returncode == 2
        if "record" not in command:
            more = {"diff": ["a", "b"], "export": ["-o", "a.csv"]}.get(command, [])
            assert linesight(*command.split(), *more, cwd=tmp_path, check=False).returncode == 1
