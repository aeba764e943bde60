"""What Intel's cores put in a perf.data file: TSX aborts, hybrid CPUs, and the newer fields."""

import pytest
from c2c_text import Report

APP = """
comm pid=100 name=app
mmap2 start=0x400000 size=64K file=/no/app
mmap2 start=0x10000 size=1M
default addr=0x10000
"""
HITM = "src=load,l3,hit,hitm"
TSX = """
machine cpuid=GenuineIntel,6,60,3
event name=tx-abort config=0x4c9 fields=default,transaction
""" + APP + """
sample transaction=0xff00000006 weight=900 repeat=2
sample transaction=0x3a weight=100 repeat=5
sample transaction=0x41 weight=70 repeat=3
sample transaction=0xff weight=30 repeat=4
sample
"""
FIELDS = "fields=default,weight_struct,data_page_size,code_page_size"
HYBRID = f"""
machine cpuid=GenuineIntel,6,170,4
event name=cpu_core/mem-loads-aux/ pmu=cpu_core config=0x8203 members=2 {FIELDS}
event name=cpu_core/mem-loads/ pmu=cpu_core config=0x1cd {FIELDS}
event name=cpu_atom/mem-loads/ pmu=cpu_atom type=10 config=0x5d0 {FIELDS}
""" + APP + f"""
sample event=1 {HITM},block-data weight=200 ins_lat=220 weight3=4 repeat=2
sample event=1 src=load,l1,hit,block-addr weight=9 ins_lat=12 weight3=1 data_page_size=2M
sample event=1 src=load,remote-ram,hit,remote,hops-socket weight=500 data_page_size=1G addr=0x20000
sample event=1 src=0x2413a68102042 weight=700 code_page_size=2M addr=0x30000
sample event=1 src=0x810668800842 weight=60 addr=0x40000
sample event=2 cpu=2 {HITM} weight=50 ins_lat=55
"""


def rows(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()
            if line.strip() and line[0] != "#"]


def table(result):
    return [line.rstrip() for line in result.stdout.splitlines()
            if line.strip() and (line[0] != "#" or "..." in line or "Overhead" in line)]


@pytest.mark.parametrize("scenario, command", [
    (TSX, "report --stdio -s transaction,local_weight"),
    (TSX, "report --stdio -s weight,transaction"),
    (TSX, "report --stdio -F transaction,sample -s transaction"),
    (TSX, "script"),
    (HYBRID, "script"),
    (HYBRID, "script -F event,data_src,weight,ins_lat,retire_lat,data_page_size,code_page_size"),
    (HYBRID, "mem report --stdio"),
    (HYBRID, "mem report --stdio -s mem,blocked,data_page_size,code_page_size"),
    (HYBRID, "mem report --stdio -s ins_lat,retire_lat,local_retire_lat"),
    (HYBRID, "mem report --stdio -s retire_lat,p_stage_cyc"),
    (HYBRID, "mem report --stdio -s local_p_stage_cyc,local_retire_lat"),
    (HYBRID, "mem report --stdio -s local_ins_lat,p_stage_cyc"),
], ids=lambda value: value[:40].strip().replace("\n", " "))
def test_like_perf(linesight, perf, encode, scenario, command):
    arguments = *command.split(), "-i", encode(scenario)
    assert table(linesight(*arguments)) == table(perf(*arguments)) != []


def test_profile_by_abort_cost(linesight, encode):
    assert rows(linesight("report", "-i", encode(TSX), "-F", "abort_cost,sample,transaction",
                          "-s", "abort_cost,transaction")) == [
        "1800 2 TX SYNC :ff", "500 5 TX ASYNC RETRY CON", "210 3 EL CAP-WRITE NEITHER",
        "120 4 EL TX SYNC ASYNC RETRY CON CAP-WRITE CAP-READ", "0 1"]


@pytest.mark.parametrize("model, config, fields, cost", [
    (26, 0x100b, "", 0), (45, 0x2cd, "", 0), (60, 0x1cd, "", 0), (60, 0x82d0, "", 40),
    (85, 0x20d1, "", 40), (106, 0x81d0, "", 0), (106, 0x81d0, ",transaction", 40),
    (106, 0x1cd, ",transaction", 0), (143, 0x2cd, ",transaction", 0), (143, 0x4c9, "", 40),
    (190, 0x5d0, "", 0), (1, 0x82d0, "", 0),
])
def test_which_events_weigh_aborts(linesight, encode, model, config, fields, cost):
    path = encode(f"machine cpuid=GenuineIntel,6,{model},1\n"
                  f"event config={config} fields=default{fields}\nsample weight=40")
    assert rows(linesight("script", "-i", path, "-F", "weight,abort_cost")) == [f"40 {cost}"]


def test_abort_costs_stay_out_of_latencies(linesight, encode):
    path = encode("event name=a config=0x1cd\nevent name=b config=0x4d2" + APP +
                  f"sample event=a {HITM} weight=100\nsample event=b {HITM} weight=9000")
    line, = Report(linesight("c2c", "report", "-i", path).stdout).lines
    assert line.rows[0][9:13] == ["0", "100", "0", "2"]
    assert rows(linesight("report", "--mem-mode", "--group", "-i", path,
                          "-F", "period,abort_cost,comm")) == ["100 1 0 9000 app"]


def test_c2c_counts_every_core_type_and_not_the_auxiliary_event(linesight, encode):
    path = encode(HYBRID + f"sample event=0 {HITM} repeat=9")
    assert "mem-loads-aux" not in linesight("mem", "report", "-i", path).stdout
    result = Report(linesight("c2c", "report", "-i", path).stdout)
    assert result.totals["Total records"] == 7
    assert result.totals["Load access blocked by data"] == 2
    assert result.totals["Load access blocked by address"] == 1
    assert (result.lines[0]["address"], result.lines[0]["contended"]) == (0x10000, 3)


def test_a_line_forwarded_by_a_remote_cache_is_a_remote_hit(linesight, encode):
    path = encode(APP + "sample src=load,any-cache,hit,remote,fwd\n"
                        "sample src=load,ram,hit,remote,fwd")
    totals = Report(linesight("c2c", "report", "-i", path).stdout).totals
    assert (totals["Load Remote HIT"], totals["Load Remote DRAM"]) == (1, 1)
