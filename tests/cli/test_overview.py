"""The data that `html` and `diff --html` put in the page."""

import json
import re

import pytest

from contention import HIT, HITM, SOURCE, STORE, calm, contend, start


@pytest.fixture(scope="module")
def page(linesight):
    def page(*args):
        text = linesight(*args, "-o", "-").stdout
        assert len(text.encode()) < 5_000_000
        data = text.split('<script type="application/json" id="data">')[1]
        assert data.count("<") == 1
        return json.loads(data.split("</script>")[0])

    return page


@pytest.fixture(scope="module")
def contended(encode, compile_c):
    return encode(start(compile_c(SOURCE)) + contend("queue", "queue+8", 300) + calm(100))


@pytest.fixture(scope="module", params=["spe", "pebs"])
def server(encode, request):
    return encode(f"server source={request.param} records=20k burst=128 code=64")


def test_known_counts(page, linesight, contended):
    data = page("html", contended)
    assert data["explain"] == json.loads(linesight(contended, "--format=json").stdout)
    assert data["cut"] == {"texts": 0, "items": 0}
    overview = data["overview"]
    assert overview["total"] == {"samples": 1300, "loads": 700, "stores": 600, "hitm": 600,
                                 "peer": 0, "dram": 0, "cost": 125000}
    assert [(level["name"], {bound: count for bound, count in
                             zip(overview["latency_bounds"], level["histogram"]) if count})
            for level in overview["levels"]] == [("L3 hit", {192: 600}), ("L1 hit", {48: 100})]
    assert [(row["name"], row["cost"], row["functions"], row["findings"])
            for row in overview["data"]["rows"]] == [
        ("queue.head", 60000, [1], [0]), ("queue.tail", 60000, [0], [0]), ("own", 5000, [2], [])]
    assert [row["name"] for row in overview["functions"]["rows"]] == ["pop", "push", "work"]
    line = overview["lines"]["rows"][0]
    assert (line["address"], line["data"], line["findings"]) == (
        data["explain"]["findings"][0]["lines"]["example"], [0, 1], [0])
    matrix = overview["contention"]
    assert [thread["name"] for thread in matrix["threads"]] == ["producer", "consumer"]
    assert [(cell["writer"], cell["victim"], cell["cost"]) for cell in matrix["cells"]] == [
        (0, 1, 60000), (1, 0, 60000)]
    assert "void push(void) { queue.head++; }" in [row["text"] for row in overview["sources"]]
    assert page("html", contended, "--no-source")["overview"]["sources"] == []


def test_the_matrix_keeps_like_threads_apart(page, encode):
    one_round = "".join(f"sample tid={101 + i} cpu={i} addr=0x1000 {STORE}\n"
                        f"sample tid={101 + i} cpu={i} addr=0x1000 {HITM} weight=100\n"
                        for i in range(6))
    capture = encode(start(names=["worker"] * 6) + one_round * 50)
    matrix = page("html", capture)["overview"]["contention"]
    assert [thread["tid"] for thread in matrix["threads"]] == list(range(101, 107))
    assert [(cell["writer"], cell["victim"], cell["cost"]) for cell in matrix["cells"]] == [
        (writer, victim, 1000) for writer in range(6) for victim in range(6) if writer != victim]


def test_heat_follows_time_and_process(page, encode):
    heat = page("html", encode(
        f"sample pid=7 addr=0x1008 time={1 << 30} step=1 repeat=3 {HIT}\n"
        f"sample pid=8 addr=0x1008 time={(1 << 30) + (100 << 20)} {HIT}\n"))["overview"]["heat"]
    assert (heat["start_ns"], heat["step_ns"]) == (1 << 30, 1 << 20)
    assert [(row["pid"], row["start"], row["cells"]) for row in heat["rows"]] == [
        (7, "0x1000", [3] + [0] * 100), (8, "0x1000", [0] * 100 + [1])]


def test_numbers_equal_the_text_reports(page, linesight, server):
    overview = page("html", server)["overview"]
    c2c = dict(re.findall(r"^ +(\S.*?) +: +(\d+)$",
                          linesight("c2c", "report", "--stdio", "-i", server).stdout, re.M))
    for key, labels in {"samples": ["Total records"], "loads": ["Load Operations"],
                        "stores": ["Store Operations"],
                        "hitm": ["Load Local HITM", "Load Remote HITM"],
                        "dram": ["Load Local DRAM", "Load Remote DRAM"]}.items():
        assert overview["total"][key] == sum(int(c2c[label]) for label in labels)
    report = linesight("mem", "report", "--stdio", "--itrace=M", "-s", "mem", "-n",
                       "-i", server).stdout
    # Only the first table, of loads; SPE's also holds its stores, which have no level.
    rows = re.findall(r"% +(\d+) +(.*\S)", report.split("# Samples: ")[1])
    ours = [(level["loads"], level["name"]) for level in overview["levels"]]
    # For SPE, `-s mem` puts remote and local RAM in one row, as perf does.
    for level in {name.removeprefix("Remote ") for _, name in ours + rows} - {"N/A"}:
        assert (sum(n for n, name in ours if name.endswith(level)) ==
                sum(int(n) for n, name in rows if name.endswith(level)) > 0)
    assert all(sum(row["cells"]) == row["samples"] for row in overview["heat"]["rows"])


def test_same_bytes_on_any_thread_count(linesight, server):
    assert len({linesight("html", server, "-o", "-", "-j", n).stdout for n in (1, 2, 7)}) == 1


def test_costliest_line_is_found_among_many(page, encode):
    lines = page("html", encode(
        f"sample addr=0x100000 stride=64 repeat=20000 weight=9 {HIT}\n"
        f"sample addr=0x40 weight=500 {HIT}\n"))["overview"]["lines"]
    assert (lines["rows"][0]["address"], lines["rows"][0]["cost"]) == ("0x40", 500)
    assert len(lines["rows"]) + lines["left_out"] == pytest.approx(20001, rel=0.05)


def test_abort_costs_are_no_latency(page, encode):
    overview = page("html", encode(
        "event name=tx-abort config=0x4c9 fields=default,transaction\n"
        f"sample addr=0x1000 weight=9000 transaction=0x12 {HIT}\n"))["overview"]
    assert overview["unit"] == "samples"
    assert not any(level["timed"] for level in overview["levels"])


@pytest.mark.parametrize("name, is_read", [("notes.c", True), ("notes", False), ("link.c", False)])
def test_only_source_files_are_read(page, encode, compile_c, tmp_path, name, is_read):
    for file in ("notes.c", "notes"):
        (tmp_path / file).write_text(("x" * 1000 + "\n") * 30)
    (tmp_path / "link.c").symlink_to("notes")
    program = compile_c(f'#line 1 "{tmp_path / name}"\n{SOURCE}')
    data = page("html", encode(start(program) + contend("queue", "queue+8", 300)))
    assert data["explain"]["findings"][0]["accessors"][0]["file"] == str(tmp_path / name)
    assert {row["text"] for row in data["overview"]["sources"]} == (
        {"x" * 240 + "…"} if is_read else set())


def test_long_hostile_names_fit(page, encode):
    scenario = start(names=[f"<{chr(97 + i % 26)}{chr(97 + i // 26)}" for i in range(300)])
    scenario += f"mmap2 start=0x400000 file=/{'<' * 3000}\n" + "default ip=0x400000\n"
    scenario += "".join(f"sample tid={101 + i} cpu={i % 64} addr={0x1000 + i % 8 * 8} {source}\n"
                        for i in range(300) for source in (STORE, HITM + " weight=200")) * 4
    data = page("html", encode(scenario))
    assert data["explain"]["findings"] and data["cut"]["texts"]
    assert data["overview"]["functions"]["rows"][0]["binary"].endswith("<…")


def test_diff(page, linesight, encode, contended):
    paths = [contended, encode(start() + "sample addr=0x1000\n")]
    data = page("diff", "--html", *paths)
    assert data["diff"] == json.loads(linesight("diff", "--format=json", *paths).stdout)
    assert [data[side]["capture"] for side in ("before", "after")] == list(map(str, paths))
    assert linesight("diff", "--html", *paths, "-o", paths[0], check=False).returncode


def test_failure_leaves_no_file(linesight, tmp_path):
    assert linesight("html", "-i", "absent.data", cwd=tmp_path, check=False).returncode
    assert not list(tmp_path.iterdir())
