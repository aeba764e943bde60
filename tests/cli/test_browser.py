"""The terminal browser, driven through tmux."""

import os
import re
import select
import shlex
import signal
import subprocess
import time

import pytest

PATIENCE = 120  # seconds, which only a failure uses up

SOURCE = """\
struct counters { long hits; long misses; } counters __attribute__((aligned(64)));
long spare[8] __attribute__((aligned(64)));
void writer(void) { counters.hits++; } /* the store */
long reader(void) { return counters.misses; }
long other(void) { return spare[0]; }
int main(void) { return 0; }
"""

SHARING = """\
machine cpus=4 nodes=2
event name=loads fields=default,callchain
comm name=app
binary file={program}
default weight=100 callers=main
sample cpu=0 ip=writer addr=counters src=store,l1,hit repeat=5
sample cpu=2 ip=reader addr=counters+8 src=load,l3,hit,hitm repeat=6
sample cpu=0 ip=writer addr=spare src=store,l1,hit repeat=9
sample cpu=3 ip=other addr=spare+8 src=load,l3,hit,hitm repeat=2
"""


class Terminal:
    """A shell in a tmux server of its own."""

    def __init__(self, folder, tool):
        self.folder = folder
        self.tool = tool
        self.tmux("new-session", "-d", "-x", 80, "-y", 24, "sh -i", ";",
                  "set", "status", "off", ";",
                  "set", "remain-on-exit", "on", ";", "resize-window", "-x", 80, "-y", 24)
        self.see("ready>")

    def tmux(self, *args):
        env = {**self.tool.env, "LC_ALL": "C.UTF-8", "PS1": "ready>", "SHELL": "/bin/sh"}
        return subprocess.run(["tmux", "-S", "socket", "-f", "/dev/null", "-u", *map(str, args)],
                              env=env, cwd=self.folder, check=True, capture_output=True,
                              encoding="utf-8").stdout

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition(screen := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.01)
        return screen

    def see(self, pattern):
        return self.until(lambda screen: re.search(pattern, screen, re.MULTILINE))

    def press(self, keys, pattern):
        self.tmux("send-keys", *keys.split())
        return self.see(pattern)

    def type(self, line):
        self.tmux("send-keys", "-l", line, ";", "send-keys", "Enter")

    def start(self, arguments, capture, pattern=r"\? help", env=""):
        script = (f"ulimit -c 0; stty -g >before; echo $$ >pid; "
                  f"exec env {env} {shlex.quote(self.tool.path)} {arguments} -i {capture}")
        (self.folder / "run").write_text(script)
        self.type("sh run")
        return self.see(pattern)

    def kill(self, number):
        os.kill(int((self.folder / "pid").read_text()), number)

    def status(self):
        """Checks that the terminal is as it was, and returns the command's exit status."""
        self.see(r"ready>\s*\Z")
        self.type("s=$?; stty -g >after; echo status $s")
        screen = self.see(r"^status \d+")
        assert (self.folder / "after").read_text() == (self.folder / "before").read_text()
        assert self.tmux("display", "-p",
                         "#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}") == "0 1 0\n"
        return int(re.findall(r"^status (\d+)", screen, re.MULTILINE)[-1])

    def quit(self):
        self.tmux("send-keys", "q")
        assert self.status() == 0


@pytest.fixture
def terminal(tmp_path, linesight):
    terminal = Terminal(tmp_path, linesight)
    yield terminal
    terminal.tmux("kill-server")


@pytest.fixture(scope="module")
def sharing(encode, compile_c):
    return encode(SHARING.format(program=compile_c(SOURCE)))


def rows(text, pattern):
    return [line.lstrip("+- ").split() for line in text.splitlines() if re.search(pattern, line)]


def test_from_line_to_offsets_to_callers_and_source(terminal, sharing):
    screen = terminal.start("c2c report", sharing)
    assert re.search(r"0 +0x\w+ +75.00% +6 +6 +0 +11 +6 +5", screen)
    screen = terminal.press("d", r"(?s)Cacheline 0x.*a source")
    assert re.search(r"0x0 .*100.00% .*counters.hits +\[\.\] writer", screen)
    assert re.search(r"0x8 .*100.00% .*counters.misses +\[\.\] reader", screen)
    terminal.press("Enter", r"^ +main$")
    terminal.press("a", r"(?s)=> 3  void writer.*the store.*No disassembly view")
    terminal.press("q n", r"(?s)Node\{cpus %hitms %stores\}.*1\{ 1 100.0%")
    terminal.press("n", r"(?s)Node\{cpu list\}.*1\{2\}")
    terminal.press("?", "there is no disassembly view")
    terminal.press("q C-c", "Shared Data Cache Line Table")
    terminal.quit()


def test_source_that_is_no_regular_file(terminal, encode, compile_c):
    program = compile_c(SOURCE)
    program.with_suffix(".c").unlink()
    os.mkfifo(program.with_suffix(".c"))
    terminal.start("c2c report -g none", encode(SHARING.format(program=program)))
    terminal.press("Enter a", "No disassembly view, and program.c:3 is not at hand")


def test_function_view(terminal, sharing):
    terminal.start("c2c report", sharing)
    screen = terminal.press("Tab E", "1/6")
    assert [row[:-1] if row[-1].startswith("0x") else row for row in rows(screen, r"\] |0x")] == [
        ["75.00%", "5", "[.]", "reader"], ["5", "[.]", "writer"], ["5"],
        ["25.00%", "9", "[.]", "other"], ["9", "[.]", "writer"], ["9"]]
    terminal.press("End d", r"spare.*other")
    terminal.press("q Tab", "Shared Data Cache Line Table")
    terminal.quit()


def test_function_view_equals_perfs(terminal, sharing, perf):
    terminal.start("c2c report", sharing)
    ours = rows(terminal.press("Tab E", "1/6"), r"\] |0x")
    terminal.press("q q", "ready>")
    terminal.type(f"{shlex.quote(perf.path)} c2c report -i {sharing}")
    terminal.see("Shared Data Cache Line Table")
    terminal.press("Tab E", "Functions Table")
    assert len(ours) == 6
    terminal.until(lambda theirs: rows(theirs.replace(" - ", " "), r"\] |0x") == ours)


def test_numbers_equal_the_text_reports(terminal, sharing, linesight):
    terminal.tmux("resize-window", "-x", 300, "-y", 24)
    text = linesight("c2c", "report", "-g", "none", "-i", sharing).stdout
    lines, offsets = text.split("Pareto")
    screen = terminal.start("c2c report", sharing, "1/2")
    assert [*map(sorted, rows(screen, "0x.*%"))] == [*map(sorted, rows(lines, "0x.*%"))]
    screen = terminal.press("d", "(?s)a source.*1/2")
    assert ([*map(sorted, rows(screen, "%.*0x"))]
            == [*map(sorted, rows(offsets.replace("#", ""), "%.*counters"))])
    terminal.press("q q", "ready>")
    report = "mem report -g none -s mem,sym,symbol_daddr -F overhead,sample,weight1,cache"
    text = linesight(*report.split(), "-i", sharing).stdout
    assert rows(terminal.start(report, sharing, "1/4"), r"\d%") == rows(text, r"\d%") != []


def test_sorting_search_and_scrolling(terminal, sharing):
    terminal.start("c2c report", sharing)
    terminal.press(">", r"(?s)Indexv.*25.00%.*75.00%")
    terminal.press("R", r"(?s)Index\^.*75.00%.*25.00%")
    assert "75.00%" not in terminal.press("/ SPARE Enter", r"\[/SPARE\].* 1/1")
    terminal.press("/ nowhere Enter d Down End E", "0/0")
    terminal.press("Escape", "1/2")
    terminal.press("Right " * 30, r"(?s)Load Dram.*< 1/2")
    terminal.quit()


def test_hierarchy_and_zoom(terminal, sharing):
    terminal.start("mem report -H -s dso,sym", sharing, "1/1")
    terminal.press("+", r"(?s)writer.*reader.*other.*1/4")
    terminal.press("Down Down Enter", r"main$")
    terminal.press("a", "=> 4  long reader")
    terminal.press("q Home d", r"\[program\]")
    terminal.press("P", "does not have perf's 'P' key")
    terminal.quit()


def test_events_paging_and_resizing(terminal, encode):
    capture = encode("event name=first\nevent name=second\ncomm name=app\n"
                     "sample event=first ip=0x1000 addr=0x9000 weight=1 repeat=500 stride=64\n"
                     "sample event=second ip=0x1000 addr=0x9000 weight=1 repeat=2\n")
    terminal.start("mem report", capture, r"(?s)500  first.*2  second")
    terminal.press("Enter NPage", " 21/500")
    terminal.press("End", " 500/500")
    for width, height in (3, 2), (1, 1), (120, 40):
        terminal.tmux("resize-window", "-x", width, "-y", height)
    terminal.until(lambda screen: len(rows(screen, "0.20%")) == 36 and "500/500" in screen)
    terminal.press("Tab", "event 'second'")
    terminal.press("BTab", " 500/500")
    terminal.press("q", "Available samples")
    terminal.quit()


def test_wide_and_hostile_names(terminal, encode):
    capture = encode('comm pid=1 name="漢字漢字"\ncomm pid=2 name="a\x1b[2J\u202e%n"\n'
                     "sample pid=1 ip=0x1000 repeat=3\nsample pid=2 ip=0x1000\n")
    screen = terminal.start("report -s comm,dso", capture, "1/2")
    assert "漢字漢字  [unknown]" in screen
    assert "a?[2J?%n  [unknown]" in screen


@pytest.mark.parametrize("env, coloured", [("", True), ("NO_COLOR=1", False)])
def test_colour(terminal, sharing, env, coloured):
    terminal.start("c2c report", sharing, env=env)
    assert ("\x1b[31m" in terminal.tmux("capture-pane", "-pe")) == coloured


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGSEGV", "SIGBUS",
                                  "SIGABRT"])
def test_a_signal_restores_the_terminal(terminal, sharing, name):
    terminal.start("c2c report", sharing)
    terminal.kill(signal.Signals[name])
    assert terminal.status() != 0


def test_suspending(terminal, sharing):
    terminal.start("c2c report", sharing)
    terminal.tmux("send-keys", "C-z")
    assert terminal.status() == 128 + signal.SIGTSTP
    terminal.type("clear; fg")
    terminal.see("Shared Data Cache Line Table")
    terminal.press("Down", "2/2")
    terminal.quit()


def test_losing_the_terminal_ends_it_even_without_sighup(terminal, sharing):
    terminal.start("c2c report", sharing, env="--ignore-signal=HUP")
    process = os.pidfd_open(int((terminal.folder / "pid").read_text()))
    terminal.tmux("new-window", ";", "kill-window", "-t", 0)
    assert select.select([process], [], [], PATIENCE)[0]
    os.close(process)


def test_warnings_wait_for_the_end(terminal, encode):
    capture = encode("comm name=app\nmmap2 start=0x1000 file=/no/such\nsample ip=0x1000\n")
    assert "linesight:" not in terminal.start("report", capture)
    terminal.quit()
    terminal.see("linesight: .*/no/such")


@pytest.mark.parametrize("arguments, env", [
    ("c2c report --stdio", ""), ("c2c report --stats", ""), ("report -q", ""),
    ("c2c report --format text", ""), ("mem report --format=text", ""),
    ("c2c report", "TERM=dumb"), ("mem report", "TERM=no-such-terminal")])
def test_text_on_a_terminal(terminal, sharing, arguments, env):
    terminal.start(arguments, sharing, r"(?s)\d.*ready>\s*\Z", env)
    assert terminal.status() == 0


def test_tui_needs_a_terminal(linesight, sharing):
    result = linesight("report", "--tui", "-i", sharing, check=False)
    assert result.stderr == "linesight: --tui: standard input and output must be a terminal\n"
