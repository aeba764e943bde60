"""The queries in share/fleet/, on DuckDB, over the exports of generated hosts."""

import json
import re
import subprocess

import pytest
from conftest import ROOT

SOURCE = """
struct { long hits, misses; } shards[8];
long tie_a, tie_b;
int main(void) { return %d; }
"""
HITM = "src=load,l3,hit,hitm"


def build_id(program):
    notes = subprocess.run(["readelf", "-n", program], capture_output=True, text=True).stdout
    return re.search("Build ID: (.*)", notes)[1]


@pytest.fixture(scope="module")
def builds(compile_c):
    """Two builds with one name, in the order of their build-ids."""
    return sorted((compile_c(SOURCE % n, name="app") for n in (1, 2)), key=build_id)


@pytest.fixture(scope="module")
def hosts(builds, linesight, encode, tmp_path_factory):
    old, new = builds
    scenarios = {
        "dense": f"""event period=10
            binary file={old}
            mmap2 start=0x10000
            default ip=main
            sample addr=shards+16 {HITM} weight=100 repeat=30
            sample addr=shards+8 src=load,l1,hit weight=5 repeat=2
            sample addr=shards src=store,l1,hit
            sample addr=tie_b {HITM} weight=7
            sample addr=tie_a {HITM} weight=7
            sample addr=0x10000 src=load,ram,hit weight=300""",
        "sparse": f"""event period=1000
            binary file={old} base=0x7f0000000000
            default ip=main
            sample addr=shards+40 {HITM} weight=90
            sample addr=shards+48 {HITM} weight=20""",
        "arm": f"""spe midr=neoverse-n1 period=4096
            comm name=app
            binary file={old} base=0xaaaa00000000
            spe-record pc=main va=shards source=peer-core lat=50 repeat=2""",
        "canary": f"""event period=10
            binary file={new}
            default ip=main
            sample addr=shards {HITM} weight=100 repeat=4
            sample addr=tie_a {HITM} weight=7""",
    }
    folder = tmp_path_factory.mktemp("hosts")
    for name, scenario in scenarios.items():
        path = folder / f"{name}.parquet"
        linesight("export", "-i", encode(scenario), "--host", name, "-o", path)
    return folder


def ask(duckdb, name, accesses):
    query = (ROOT / "share" / "fleet" / name).read_text()
    answer = duckdb("-json", "-c", f"CREATE TEMPORARY VIEW accesses AS {accesses};\n{query}")
    rows = json.loads(answer.stdout)
    return [" ".join(map(str, row.values())) for row in rows]


def test_costliest_data(duckdb, hosts, builds):
    old, new = map(build_id, builds)
    assert ask(duckdb, "costliest-data.sql", f"SELECT * FROM '{hosts}/*.parquet'") == [
        f"1 cycles shards[].hits app {old} {30 * 100 * 10 + 20 * 1000 + 2 * 50 * 4096} 33 3",
        f"2 cycles shards[].misses app {old} {2 * 5 * 10 + 90 * 1000} 3 2",
        f"3 cycles shards[].hits app {new} 4000 4 1",
        f"4 cycles [anon] app {old} 3000 1 1",
        f"5 cycles tie_a app {old} 70 1 1",
        f"6 cycles tie_a app {new} 70 1 1",
        f"7 cycles tie_b app {old} 70 1 1",
    ]


def test_contended_members(duckdb, hosts, builds):
    old, new = map(build_id, builds)
    assert ask(duckdb, "contended-members.sql", f"SELECT * FROM '{hosts}/*.parquet'") == [
        f"1 shards[].hits app {old} 459600 {30 * 10 + 1000 + 2 * 4096} 33 3",
        f"2 shards[].misses app {old} 90000 1000 1 1",
        f"3 shards[].hits app {new} 4000 40 4 1",
        f"4 tie_a app {old} 70 10 1 1",
        f"5 tie_a app {new} 70 10 1 1",
        f"6 tie_b app {old} 70 10 1 1",
    ]


def test_time_is_ranked_apart_from_cycles(duckdb, hosts, builds):
    old = build_id(builds[0])
    mixed = f"""SELECT * FROM '{hosts}/arm.parquet' UNION ALL
                SELECT * REPLACE (NULL AS latency, 250000 AS timer_ns, 250000 AS period)
                FROM '{hosts}/sparse.parquet'"""
    assert ask(duckdb, "costliest-data.sql", mixed) == [
        f"1 cycles shards[].hits app {old} 409600 2 1",
        f"1 ns shards[].hits app {old} 250000 1 1",
        f"2 ns shards[].misses app {old} 250000 1 1",
    ]


def test_only_a_binary_with_no_build_id_goes_by_its_name(duckdb, hosts):
    def binaries(build):
        renamed = f"""SELECT * REPLACE (host AS data_dso, {build} AS data_build_id)
                      FROM '{hosts}/*.parquet' WHERE data = 'shards[].misses'"""
        return [row.split()[3] for row in ask(duckdb, "costliest-data.sql", renamed)]

    assert binaries("data_build_id") == ["dense"]
    assert binaries("NULL::TEXT") == ["sparse", "dense"]
