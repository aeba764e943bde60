"""Applies the fixes of `explain` to structs, and asks the compiler where the members then lie."""

import json
import random
import re
import subprocess

import pytest

ALIGNED = "__attribute__((aligned(64)))"
COLD = ["char {}", "short {}", "int {}", "long double {}", "char {}[5]", "int {}[3]",
        "unsigned {} : 3", "unsigned {} : 30", "unsigned long {} : 40", "void *{}"]


def contend(program, writers):
    """`writers` are (address, thread) pairs. The code is unmapped, so it gives no width."""
    threads = sorted({thread for _, thread in writers})
    turns = "".join(
        f"sample tid={101 + thread} cpu={thread} ip=0x1000 addr={address} {access}\n"
        for address, thread in writers
        for access in ("src=store,l1,hit", "src=load,l3,hit,hitm weight=200"))
    forks = "".join(f"fork tid={101 + thread}\n" for thread in threads)
    return f"comm name=app\nbinary file={program}\n{forks}{turns * 40}"


@pytest.fixture(scope="module")
def explain(linesight, encode):
    def explain(program, writers):
        result = linesight("explain", "-i", encode(contend(program, writers)), "--format", "json")
        return json.loads(result.stdout)["findings"]

    return explain


def measure(compile_c, source, expressions, **options):
    """The program, and the value of each expression in it."""
    prints = "".join(f'printf("%zu ", {each});' for each in expressions)
    program = compile_c(f"#include <stddef.h>\n#include <stdio.h>\n{source}\n"
                        f"int main(void) {{ {prints} }}", "-w", **options)
    return program, [int(word) for word in subprocess.check_output(program).split()]


def define(name, members, head="struct {}"):
    return f"{head.format(name)} {{ {'; '.join(members)}; }} v{name} {ALIGNED};\n"


def apply(fix, members):
    by_name = {re.search(r"m\d+", member)[0]: member for member in members}
    return [f"{ALIGNED * each['aligned']} {by_name[each['name']]}"
            for each in fix["layout"] if each["name"] in by_name]


def test_random_structs_get_the_predicted_layout(compile_c, explain):
    generator = random.Random(1)
    structs, writers = {}, []
    for name in (f"s{i}" for i in range(24)):
        hot = [0, 1] + generator.choices(range(3), k=generator.randrange(2))
        generator.shuffle(hot)
        kinds = [("int {}", thread) for thread in hot]
        for _ in range(2):
            kinds.insert(generator.randrange(len(kinds) + 1), (generator.choice(COLD[4:]), None))
        kinds += [(kind, None) for kind in generator.choices(COLD, k=5)]
        structs[name] = [kind.format(f"m{i}") for i, (kind, _) in enumerate(kinds)]
        writers += [(name, f"m{i}", thread) for i, (_, thread) in enumerate(kinds)
                    if thread is not None]
    places = [f"offsetof(struct {name}, {member})" for name, member, _ in writers]
    program, offsets = measure(compile_c, "".join(map(define, structs, structs.values())), places)
    found = explain(program, [(f"v{name}+{offset}", thread)
                              for (name, _, thread), offset in zip(writers, offsets)])
    fixes = {each["fix"]["subject"].split()[1]: each["fix"] for each in found}
    assert fixes.keys() == structs.keys()
    assert {fix["remedy"] for fix in fixes.values()} == {"align-members", "reorder-members"}

    fixed = "".join(define(name, apply(fixes[name], structs[name])) for name in structs)
    _, values = measure(compile_c, fixed, places + [f"sizeof(struct {name})" for name in structs])
    assert values[len(places):] == [fixes[name]["new_size"] for name in structs]
    owners = {}
    for (name, member, thread), offset in zip(writers, values):
        assert {each["name"]: each["offset"] for each in fixes[name]["layout"]}[member] == offset
        assert owners.setdefault((name, offset // 64), thread) == thread


@pytest.mark.parametrize("head, members, offsets", [
    ("struct {}", ["virtual void f() {} int m0", "int m1", "char m2[70]"], [8, 12]),
    ("struct base {{ long b; }}; struct {} : base", ["int m0", "int m1"], [0, 12]),
    ("struct base {{ base() {{}} long b; int c; }}; struct {} : base", ["int m0"], [0, 12]),
    ("struct __attribute__((packed)) {}", ["int m0", "int m1", "char m2", "long m3[7]"], [0, 4]),
    ("struct {}", ["int m0", "int m1", "char m2_pad[56]", "long m3"], [0, 4]),
], ids=["virtual", "base", "tail padding", "packed", "padded"])
def test_classes_get_the_predicted_size(compile_c, explain, head, members, offsets):
    options = {"compiler": "c++", "suffix": ".cc"}
    program, _ = measure(compile_c, define("s", members, head), [], **options)
    fix = explain(program, [(f"vs+{offset}", i) for i, offset in enumerate(offsets)])[0]["fix"]
    for each in fix["layout"]:
        each["name"] = each["name"].removesuffix("_pad")
    fixed = define("s", apply(fix, members), head)
    assert measure(compile_c, fixed, ["sizeof(s)"], **options)[1] == [fix["new_size"]]


@pytest.mark.parametrize("source, second, remedy, subject, new_size", [
    ("struct in { long a, b; }; struct { struct in in; int x; } v", 8,
     "align-members", "struct in", 128),
    ("struct slot { long a, b, c; } v[4]", 24, "pad-elements", "struct slot", 64),
    ("struct slot { long a; }; struct { struct slot slots[4]; int n; } v", 8,
     "pad-elements", "struct slot", 64),
    ("long v[8]", 8, "pad-elements", "v", 64),
    ("long v[4][2]", 16, "pad-elements", "v", 64),
    ("struct { long counts[4]; int n; } v", 8, "pad-elements", "v.counts", 64),
])
def test_the_change_goes_where_it_belongs(compile_c, explain, source, second, remedy, subject,
                                          new_size):
    program, _ = measure(compile_c, f"{source} {ALIGNED};", [])
    fix = explain(program, [("v", 0), (f"v+{second}", 1)])[0]["fix"]
    assert (fix["remedy"], fix["subject"], fix["new_size"]) == (remedy, subject, new_size)


def test_every_neighbouring_global_is_aligned(compile_c, explain):
    program = compile_c(f"long a {ALIGNED} = 1, b = 1; int main(void) {{}}",
                        "-fno-toplevel-reorder", compiler="gcc")
    fix = explain(program, [("a", 0), ("b", 1)])[0]["fix"]
    assert fix["remedy"] == "align-globals"
    assert [(each["name"], each["aligned"]) for each in fix["layout"]] == [("a", True), ("b", True)]


@pytest.mark.parametrize("reads, listed", [(1, set()), (40, {"v.settings.a", "v.settings.b"})])
def test_a_passing_read_is_no_party(compile_c, encode, linesight, reads, listed):
    source = "struct { struct { int a, b; } settings; int x, y; } v " + ALIGNED + ";"
    program, _ = measure(compile_c, source, [])
    lines = contend(program, [("v+8", 0), ("v+12", 1)]).splitlines(True)
    for thread in (0, 1):
        for i in range(reads):
            lines.insert(20 + 3 * i, f"sample tid={101 + thread} cpu={thread} ip=0x1000 "
                         f"addr=v+{4 * thread} src=load,l3,hit,hitm weight=200\n")
    result = linesight("explain", "-i", encode("".join(lines)), "--format", "json")
    assert set(json.loads(result.stdout)["findings"][0]["data"]) == {"v.x", "v.y"} | listed


def test_a_neighbour_that_is_only_read_is_not_split(compile_c, encode, linesight):
    source = f"struct settings {{ int a, b; }} s {ALIGNED} = {{1}}; int x = 1;"
    program, _ = measure(compile_c, source, [], compiler="clang")
    turn = ("sample tid=101 cpu=0 ip=0x1000 addr=x src=store,l1,hit\n"
            "sample tid=101 cpu=0 ip=0x1000 addr=s src=load,l1,hit weight=5\n"
            "sample tid=102 cpu=1 ip=0x1000 addr=s+4 src=load,l3,hit,hitm weight=200\n")
    capture = encode(f"comm name=app\nbinary file={program}\nfork tid=101\nfork tid=102\n"
                     + turn * 40)
    result = linesight("explain", "-i", capture, "--format", "json")
    finding, = json.loads(result.stdout)["findings"]
    assert finding["fix"]["remedy"] == "align-globals"
    assert "struct settings" not in finding["advice"]
