"""`diff`: matching findings across runs, and telling a change from noise."""

import json
import random

import pytest

from contention import SOURCE, calm, contend, start


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(SOURCE)


@pytest.fixture(scope="module")
def run(encode, program):
    """A capture with these rounds of false sharing on each global, and `rest` calm samples."""
    def run(rest=2000, weight=200, prefix="", **rounds):
        return encode(start(program) + prefix + (calm(rest) if rest else "") + "".join(
            contend(name, f"{name}+8", count, weight) for name, count in rounds.items()))
    return run


def compare(linesight, before, after, *options):
    result = linesight("diff", before, after, "--format", "json", "--fail-on-regression", *options,
                       check=False)
    report = json.loads(result.stdout)
    statuses = {change["name"].partition(".")[0]: change["status"] for change in report["changes"]}
    regressed = any(change["status"] in ("new", "worse") for change in report["changes"])
    assert (result.returncode, report["regression"]) == (3 * regressed, regressed)
    return statuses, report


@pytest.mark.parametrize("before, after, expected", [
    (dict(queue=200), dict(), dict(queue="fixed")),
    (dict(), dict(queue=200), dict(queue="new")),
    (dict(), dict(queue=200, rest=0), dict(queue="new")),
    (dict(queue=200, rest=0), dict(), dict(queue="fixed")),
    (dict(queue=200), dict(queue=600), dict(queue="worse")),
    (dict(queue=200), dict(queue=200, weight=600), dict(queue="worse")),
    (dict(queue=200, rest=0), dict(queue=200, weight=600, rest=0), dict(queue="worse")),
    (dict(queue=600), dict(queue=200), dict(queue="better")),
    (dict(queue=200, stats=200), dict(queue=600, stats=600), dict(queue="worse", stats="worse")),
    # A longer run, with other work and without.
    (dict(queue=200), dict(queue=1000, rest=10000), dict(queue="unchanged")),
    (dict(queue=200, rest=0), dict(queue=1000, rest=0), dict(queue="unchanged")),
    # A higher rate.
    (dict(queue=200, rest=0, prefix="default period=4000 step=4000\n"),
     dict(queue=800, rest=0, prefix="default period=1000\n"), dict(queue="unchanged")),
    # Another's share rises when one is fixed, and falls when one is new.
    (dict(queue=2000, stats=200), dict(stats=200), dict(queue="fixed", stats="unchanged")),
    (dict(queue=2000, stats=200, rest=0), dict(stats=200, rest=0),
     dict(queue="fixed", stats="unchanged")),
    (dict(stats=200), dict(queue=2000, stats=200), dict(queue="new", stats="unchanged")),
    # Twice as much, but in few samples.
    (dict(queue=10), dict(queue=20), dict(queue="unchanged")),
    # At the threshold of reporting.
    (dict(queue=1), dict(queue=8), dict(queue="inconclusive")),
    (dict(queue=8), dict(queue=1), dict(queue="inconclusive")),
    (dict(queue=200), dict(rest=40), dict(queue="inconclusive")),
])
def test_status(linesight, run, before, after, expected):
    assert compare(linesight, run(**before), run(**after))[0] == expected


def test_noise_never_fails(linesight, run):
    generator = random.Random(1)

    def noisy():
        scale = generator.choice([0.3, 1, 3])
        means = dict(queue=100, stats=15, third=4, rest=1000)
        return run(**{name: max(0, round(generator.gauss(mean * scale, (mean * scale) ** 0.5)))
                      for name, mean in means.items()})

    runs = [noisy() for _ in range(21)]
    for before, after in zip(runs, runs[1:]):
        assert set(compare(linesight, before, after)[0].values()) <= {"unchanged", "inconclusive"}


def test_threshold(linesight, run):
    before, after = run(queue=2000, rest=20000), run(queue=2600, rest=20000)
    assert compare(linesight, before, after)[0] == {"queue": "unchanged"}
    statuses, report = compare(linesight, before, after, "--threshold", "10")
    assert (statuses, report["changes"][0]["factor"]) == ({"queue": "worse"}, 1.3)


def test_a_rebuild_with_another_layout_and_kind(linesight, run, encode, compile_c):
    after = encode(start(compile_c(SOURCE, "-DMOVED"), base=0x560000000000) + calm(2000)
                   + contend("queue+16", "queue+16", 200))
    (change,) = compare(linesight, run(queue=200), after)[1]["changes"]
    assert (change["status"], change["matched_by"]) == ("unchanged", "name")
    assert (change["before"]["kind"], change["kind"]) == ("false-sharing", "true-sharing")


def test_a_missing_binary_fixes_nothing(linesight, run, encode, program):
    after = encode(start(program).replace(" base=", " as=/nowhere/app base=") + calm(2000)
                   + contend("queue", "queue+8", 200))
    (change,) = compare(linesight, run(queue=200), after)[1]["changes"]
    assert (change["status"], change["matched_by"]) == ("unchanged", "place")
    report = compare(linesight, run(queue=200), after, "--binaries", program.parent)[1]
    assert [change["matched_by"] for change in report["changes"]] == ["name"]


def test_different_units_are_not_compared(linesight, run):
    before, after = run(queue=200), run(rest=0, weight=0, queue=2000, stats=500)
    statuses, report = compare(linesight, before, after)
    assert (set(statuses.values()), report["comparable"]) == ({"inconclusive"}, False)
    assert "different cost units" in linesight("diff", before, after).stdout


def test_text(linesight, run):
    before, after = run(queue=250, stats=250), run(stats=750)
    (text,) = {linesight("diff", before, after, f"-j{n}").stdout for n in (1, 2, 8)}
    assert ("\nFixed: False sharing in queue.head, queue.tail (global)\n"
            "   Before: 33% of memory stall cycles; "
            "100,000 cycles in 500 samples, 500 from another core\n   After:  not found\n") in text
    assert "\nWorse: False sharing in stats.left, stats.right (global)\n" in text
    assert "3.0 times as much" in text
    assert text.endswith("\nRegression: 1 worse, 1 fixed.\n")


def test_it_needs_two_captures(linesight, run):
    assert linesight("diff", run(), check=False).returncode == 2
    assert linesight("diff", run(), "/nowhere", "--fail-on-regression", check=False).returncode == 1


def test_the_real_pair_without_binaries(linesight, captures):
    pair = [captures / f"memory/cfl-c2c-callchain-{name}.data" for name in ("contended", "fixed")]
    for order, expected in (1, {"fixed", "better"}), (-1, {"new", "worse"}):
        report = compare(linesight, *pair[::order])[1]
        side = "before" if order == 1 else "after"
        (change,) = [change for change in report["changes"] if change[side]
                     and (change[side]["lines"] or {}).get("example") == "0x61c72f4ad380"]
        assert change["status"] in expected
