"""The names of data in `c2c report`, `mem report`, `report` and `script`."""

import json
import platform

import pytest
from c2c_text import Report, without_data_names
from contention import HITM, contend, start
from naming import script

# Each function's first instruction is its access.
PROGRAM = """
struct stats { long misses, hits; };
struct shard { char pad[48]; struct stats stats; } shards[8];
struct queue { long head; char gap[120]; struct stats stats; unsigned char ready : 8;
               union { long wide; char narrow; }; };
typedef struct queue queue_t;
struct stats totals;
long head_of(struct queue *queue) { return queue->head; }
long hits_of(struct queue *queue) { return queue->stats.hits; }
long aliased(queue_t *queue) { return queue->head; }
char narrow_of(struct queue *queue) { return queue->narrow; }
long plain(long *number) { return *number; }
long total(void) { return totals.hits; }
long third(void) { return shards[3].stats.hits; }
long fifth(void) { return shards[5].stats.hits; }
void nothing(void) {}
int main(void) { return 0; }
"""
ACCESSES = {
    "head_of": "0x10000", "hits_of": "0x10088", "total": "totals+8", "third": "shards+248",
    "fifth": "shards+376", "aliased": "0x10100", "narrow_of": "0x10198", "plain": "0x10200",
    "nothing": "0x10300", "0x1234": "0x10400",
}
LIKE_PERF = ["head_of", "hits_of", "total", "nothing", "0x1234"]

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64 code")


@pytest.fixture(scope="module")
def capture(encode, compile_c):
    """capture(*functions): the first function has one sample, the next two, then four."""
    program = compile_c(PROGRAM, "-O2", "-no-pie", "-fno-pie", "-fcf-protection=none",
                        "-fno-ipa-icf", compiler="gcc")

    def capture(*functions, event=""):
        lines = [event, "comm name=app", f"binary file={program}", "mmap2 start=0x10000 size=4K"]
        lines += [f"sample ip={function} addr={ACCESSES[function]} src=load,l3,hit,hitm weight=100 "
                  f"repeat={1 << number}" for number, function in enumerate(functions)]
        return encode("\n".join(lines))

    return capture


def counts(linesight, path, key, *command):
    text = linesight(*command or ("mem", "report"), "-i", path, "-q", "-F", f"sample,{key}").stdout
    rows = [line.split(None, 1) for line in text.splitlines() if line]
    return {name.strip(): int(count) for count, name in rows}


@pytest.mark.parametrize("command", [("mem", "report"), ("report", "--mem-mode"), ("report",)])
def test_data_joins_the_elements_of_an_array(linesight, capture, command):
    path = capture("third", "fifth", "head_of", "hits_of", "total")
    assert counts(linesight, path, "data", *command) == {
        "shards[].stats.hits": 3, "struct queue.head": 4, "struct queue.stats.hits": 8,
        "totals.hits": 16}


def test_an_ip_that_is_not_exact_gives_no_type(linesight, capture):
    path = capture("head_of", "total", event="event flags=sample_id_all,mmap_data,constant_skid")
    assert counts(linesight, path, "data") == {"[anon]": 1, "totals.hits": 2}


@pytest.mark.parametrize("key, expected", [
    ("type", {"struct queue": 3, "struct stats": 4, "(stack operation)": 8, "(unknown)": 16}),
    ("typeoff", {"struct queue +0 (head)": 1, "struct queue +0x88 (stats.hits)": 2,
                 "struct stats +0x8 (hits)": 4, "(stack operation)": 8, "(unknown)": 16}),
    ("typecln", {"struct queue: cache-line 0": 1, "struct queue: cache-line 2": 2,
                 "struct stats: cache-line 0": 4, "(stack operation): cache-line 0": 8,
                 "(unknown): cache-line 0": 16}),
])
def test_types(linesight, capture, key, expected):
    assert counts(linesight, capture(*LIKE_PERF), key) == expected


def test_where_types_differ_from_perf(linesight, capture):
    assert counts(linesight, capture("third", "aliased", "narrow_of", "plain"), "typeoff") == {
        "struct shard +0x38 (stats.hits)": 1, "struct queue +0 (head)": 2,
        "struct queue +0x98 (narrow)": 4, "long +0 (no field)": 8}


@pytest.mark.parametrize("flags", ["-T", "-T -s sym", "-T -p", "-T -s typeoff", "-s type,sym",
                                   "-s typeoff,sym", "-s typecln,sym", "-H -s type,typeoff"])
def test_types_like_perf(linesight, perf, capture, flags):
    path = capture(*LIKE_PERF)
    ours, theirs = (tool("mem", "report", "-i", path, *flags.split(), "--stdio").stdout
                    for tool in (linesight, perf))

    def table(text):
        return text[text.index("# Samples"):].partition("# (Tip")[0].rstrip("#\n")

    assert table(ours) == table(theirs)


def test_script(linesight, capture):
    lines, _ = script(linesight, capture("third", "head_of"), "data")
    assert lines == ["shards[3].stats.hits", "struct queue.head", "struct queue.head"]


def test_c2c_adds_a_remark(linesight, capture):
    text = linesight("c2c", "report", "-i", capture("third", "0x1234", "head_of")).stdout
    assert Report(text).data_names == ["struct queue.head", "shards[3].stats.hits"]
    assert "Node  # Data\n" in text


@pytest.mark.parametrize("flags, function", [(["--no-source"], "third"), ([], "0x1234")])
def test_c2c_with_no_names(linesight, capture, flags, function):
    text = linesight("c2c", "report", "-i", capture(function), *flags).stdout
    assert Report(text).lines and without_data_names(text) == text


@pytest.mark.parametrize("flags", ["", "-NN", "-c tid"])
def test_c2c_keeps_perfs_columns(linesight, perf, capture, flags):
    path = capture("head_of", "hits_of", "total")
    ours, theirs = (tool("c2c", "report", "--stdio", "-i", path, *flags.split()).stdout
                    for tool in (linesight, perf))
    assert ours != theirs
    assert without_data_names(ours) == theirs.replace("-nan%", " 0.0%")


INLINED = """
#include <atomic>
struct pair { std::atomic<long> left, right; };
static inline void raise_left(pair *both) { both->left.fetch_add(1); }
extern "C" void left(pair *both) { raise_left(both); }
extern "C" long right(pair *both) __asm__("right.part.0");
long right(pair *both) { return both->right.load(); }
extern "C" unsigned digest(unsigned *word) { return *word; }
int main() {}
"""


def test_explain_names_code_and_data_as_the_source_does(linesight, encode, compile_c):
    program = compile_c(INLINED, "-O2", "-fcf-protection=none", compiler="g++", suffix=".cc")
    path = encode(start(program) + "mmap2 start=0x10000 size=4K\n"
                  + contend(0x10000, 0x10008, 100, ips=("left", "right.part.0"))
                  + f"sample tid=102 cpu=1 ip=digest addr=0x10010 {HITM} weight=200\n" * 100)
    finding, = json.loads(linesight("explain", "-i", path, "--format", "json").stdout)["findings"]
    assert finding["name"] == "pair"
    sites = {(each["function"].partition("(")[0], each["line"]) for each in finding["accessors"]}
    assert sites == {("raise_left", 4), ("right", 7), ("digest", 8)}
