"""`linesight report`, against expected text."""

import subprocess
from collections import Counter

import pytest

PROGRAM = """int leaf(void) { return 1; }
int left(void) { return 2; }
int right(void) { return 3; }
int main(void) { return 0; }
"""

CHAINS = """
event name=cycles fields=default,callchain
comm name=app
binary file={program}
sample ip=leaf callers=left,left+4,main period=50
sample ip=leaf+1 callers=right,main period=30
sample ip=left callers=main period=20
"""


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM, "-O0", "-pie", "-fPIE")


@pytest.fixture(scope="module")
def chains(encode, program):
    return encode(CHAINS.format(program=program))


def report(linesight, capture, args):
    return linesight("report", "-i", capture, *args.split())


def rows(linesight, capture, args):
    lines = report(linesight, capture, args).stdout.splitlines()
    return [" ".join(line.split()) for line in lines if line and line[0] != "#"]


def test_whole_report(linesight, chains):
    lines = report(linesight, chains, "--percent-limit 60 -g graph,25").stdout.splitlines()
    assert "\n".join(line.rstrip() for line in lines[3:]).rstrip() == """\
# Total Lost Samples: 0
#
# Samples: 3  of event 'cycles'
# Event count (approx.): 100
#
# Children      Self  Command  Shared Object  Symbol
# ........  ........  .......  .............  .........
#
   100.00%     0.00%  app      program        [.] main
            |
            ---main
               |
               |--70.00%--left
               |          |
               |           --50.00%--left
               |                     leaf
               |
                --30.00%--right
                          leaf

    80.00%    80.00%  app      program        [.] leaf
            |
            ---main
               |
               |--50.00%--left
               |          left
               |          leaf
               |
                --30.00%--right
                          leaf

    70.00%    20.00%  app      program        [.] left
            |
             --50.00%--left
                       left
                       leaf"""


@pytest.mark.parametrize("args, expected", [
    ("-s sym -n", ["100.00% 0.00% 0 [.] main", "80.00% 80.00% 2 [.] leaf",
                   "70.00% 20.00% 1 [.] left", "30.00% 0.00% 0 [.] right"]),
    ("-s sym --no-children", ["80.00% [.] leaf", "20.00% [.] left"]),
    ("-s sym --max-stack 1", ["100.00% 0.00% [.] main", "80.00% 80.00% [.] leaf",
                              "20.00% 20.00% [.] left"]),
    ("-s dso", ["100.00% 100.00% program"]),
    ("-s srcfile", ["100.00% 100.00% program.c"]),
    ("-s srcline --percent-limit 60", ["100.00% 0.00% program.c:4", "80.00% 80.00% program.c:1",
                                       "70.00% 20.00% program.c:2"]),
    ("-s symoff -S left", ["70.00% 20.00% [.] left+0x0", "50.00% 0.00% [.] left+0x4"]),
    ("-s sym -S left,right", ["70.00% 20.00% [.] left", "30.00% 0.00% [.] right"]),
    ("-s sym -c other", []),
    ("-s comm,sym -H", ["100.00% app", "80.00% [.] leaf", "20.00% [.] left"]),
    ("-F overhead_children,sample,comm --no-children", ["N/A 3 app"]),
])
def test_children(linesight, chains, args, expected):
    assert rows(linesight, chains, "-g none " + args) == expected


def test_callers_come_before_their_callees(linesight, encode, program):
    capture = encode(CHAINS.split("sample")[0].format(program=program)
                     + "sample ip=leaf callers=left,right,main")
    found = [row for row in rows(linesight, capture, "-s sym -g folded") if "[.]" in row]
    assert [row.split()[-1] for row in found if "leaf" not in row] == ["main", "right", "left"]


def test_a_caller_is_marked_by_its_own_mode(linesight, encode):
    capture = encode("""
        event fields=default,callchain
        kernel
        sample ip=0xffffffff81000010 callers=0xffffffff81000020,0x1000
    """)
    assert sorted(row.split(None, 2)[2] for row in rows(linesight, capture, "-s sym -g none")) == [
        "[.] 0x0000000000001000", "[k] 0xffffffff81000010", "[k] 0xffffffff81000020"]


def test_source_lines_are_those_of_addr2line(linesight, encode, encoder):
    capture = encode("server source=pebs records=300")
    found = [row.split() for row in rows(linesight, capture, "-F addr,srcline -d linesight-encode")]
    offsets = [hex(int(address, 16) - 0x555555554000) for address, _ in found]
    answers = subprocess.check_output(["addr2line", "-se", encoder.path, *offsets], text=True)
    pairs = [(ours, theirs.split()[0]) for (_, ours), theirs in zip(found, answers.splitlines())]
    assert pairs
    # binutils 2.40 misreads some of DWARF 5's file numbers, so only the lines are compared.
    assert all(ours.endswith(theirs[theirs.index(":"):])
               for ours, theirs in pairs if "?" not in theirs)


def test_symbols_of_more_instructions_than_are_remembered(linesight, encode):
    capture = encode("server source=pebs records=60k code=30000")

    def samples(key):
        return [row.split(maxsplit=2) for row in rows(linesight, capture, f"-F sample,{key} -j1")]

    def by_symbol(found):
        sums = Counter()
        for count, _, name in found:
            sums[name.partition("+0x")[0] if name[0] != "0" else None] += int(count)
        return sums

    instructions = samples("symoff")
    assert len({name for _, _, name in instructions}) > 5000
    assert by_symbol(samples("sym")) == by_symbol(instructions)


def test_an_event_in_a_pipe_keeps_its_recorded_name(linesight, captures):
    capture = captures / "container/quipper-piped.no_attr_ids-4.14.data"
    assert "of event 'cycles'\n" in report(linesight, capture, "").stdout


def test_tgid_is_the_recorded_process(linesight, captures):
    found = rows(linesight, captures / "container/quipper-throttle-3.8.data", "-n -s pid,tgid")
    assert "0.01% 1 0:swapper 1430:powerd" in found


def test_every_spe_group_has_a_table(linesight, encode):
    capture = encode("spe\nspe-record pc=0x1000 va=0x10 events=retired,l1d-access,l1d-miss\n")

    def tables(args):
        lines = report(linesight, capture, args).stdout.splitlines()
        return [line.split("'")[1] for line in lines if line.startswith("# Samples")]

    assert tables("") == ["l1d-miss", "l1d-access", "memory", "instructions"]
    assert tables("--itrace=f") == ["l1d-miss", "l1d-access"]
    assert tables("--mem-mode") == ["memory"]


@pytest.mark.parametrize("event, warning, silencer", [
    ("fields=default,callchain,regs_user,stack_user", "DWARF stacks", "--no-children -g none"),
    ("fields=default,callchain,branch_stack branch_type=0x801", "LBR stacks",
     "--no-children -g none"),
    ("fields=default,branch_stack branch_type=8", "branch stacks are not", "--no-branch-stack"),
])
def test_stacks_that_are_not_used(linesight, encode, event, warning, silencer):
    capture = encode(f"event {event}\nsample ip=0x1000\n")
    said = report(linesight, capture, "").stderr
    assert warning in said and said.count("stacks") == 1
    assert "stacks" not in report(linesight, capture, silencer).stderr


@pytest.mark.parametrize("key", ["parent", "trace", "dso_from", "symbol_daddr"])
def test_other_keys_are_refused_by_name(linesight, chains, key):
    result = linesight("report", "-i", chains, "-s", key, check=False)
    assert result.returncode == 2 and f"'{key}'" in result.stderr


@pytest.mark.parametrize("scenario, args", [
    ("server source=pebs records=30k depth=4 code=200", ""),
    ("server source=pebs records=30k depth=4 code=200",
     "-s srcline,symoff -g none -d linesight-encode"),
    ("server source=spe records=50k", "-n"),
])
def test_any_number_of_threads(linesight, encode, scenario, args):
    capture = encode(scenario)
    assert len({report(linesight, capture, f"{args} -j{n}").stdout for n in (1, 2, 8)}) == 1
