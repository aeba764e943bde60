"""Every field of a SAMPLE record, in any combination, and the index that finds the records."""

import random

import pytest

OPTIONAL = ("id stream_id cpu period callchain raw branch_stack regs_user stack_user transaction "
            "regs_intr cgroup code_page_size aux").split()
ALWAYS = "identifier ip tid time addr data_src phys_addr data_page_size".split()
FIELDS = "tid,event,addr,weight,phys_addr,data_page_size,ip"
EVENTS = 40


@pytest.fixture(scope="module")
def combinations(encode):
    chooser = random.Random(1)
    events, samples = [], []
    for index in range(EVENTS):
        fields = ALWAYS + [field for field in OPTIONAL if chooser.random() < 0.5]
        fields.append(chooser.choice(["weight", "weight_struct"]))
        events.append(f"event name=e{index:02} config={index} fields={','.join(fields)} "
                      "regs_user=0x15 regs_intr=0x3")
        samples.append(f"sample event={index} tid={100 + index} ip={0x4000 + index} "
                       f"addr={0x7000 + index} weight={30 + index} phys={0x9000 + index} "
                       "data_page_size=2M callers=0x10,0x20 raw=01020304 branches=2 stack=24 aux=8")
    return encode("\n".join(events + samples))


def test_any_combination_of_fields(linesight, combinations):
    output = linesight("script", "-i", combinations, "-G", "-F", FIELDS).stdout
    assert [line.split() for line in output.splitlines()] == [
        [str(100 + i), f"e{i:02}:", f"{0x7000 + i:x}", str(30 + i), f"{0x4000 + i:x}",
         f"{0x9000 + i:x}", "2M"] for i in range(EVENTS)]


def test_the_combinations_read_as_in_perf(linesight, perf, combinations):
    arguments = ("script", "-i", combinations, "-G", "-F", FIELDS)
    assert linesight(*arguments).stdout == perf(*arguments).stdout


def test_a_sample_that_is_too_short_is_dropped_and_counted(linesight, encode):
    capture = encode("sample addr=0x10\nrecord type=9 hex=0000000000000000\nsample addr=0x20")
    result = linesight("script", "-i", capture, "-F", "addr")
    assert result.stdout.split() == ["10", "20"]
    assert "1 malformed" in result.stderr


@pytest.mark.parametrize("threads", [1, 4])
def test_payloads_that_look_like_samples_do_not_mislead_the_index(linesight, encode, threads):
    decoy = "0900000002001000" + "00" * 8
    capture = encode(f"""
        event fields=ip,tid,time,addr,raw
        sample addr=1 stride=1 repeat=5000 raw=00000000{decoy * 200}
    """)
    output = linesight("script", "-i", capture, "-F", "addr", "-j", threads).stdout
    assert [int(address, 16) for address in output.split()] == list(range(1, 5001))
