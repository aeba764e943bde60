#!/usr/bin/env python3
"""Runs each fleet query on DuckDB and on a local Spark, and checks that they give the same rows."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Row = tuple[tuple[str, str], ...]

DUCKDB_FILES = "CREATE TEMPORARY VIEW accesses AS SELECT * FROM 'hosts/*.parquet';\n"
SPARK_FILES = "CREATE TEMPORARY VIEW accesses USING parquet OPTIONS (path 'hosts/*.parquet');\n"
SPARK_OPTIONS = [
    "--master", "local[2]",
    "--conf", "spark.driver.host=127.0.0.1",
    "--conf", "spark.driver.bindAddress=127.0.0.1",
    "--conf", "spark.ui.enabled=false",
    "--conf", "spark.sql.shuffle.partitions=2",
]


def run(command: list[str], script: str, work: Path) -> str:
    program = shutil.which(command[0]) or sys.exit(f"cannot find {command[0]}")
    program = os.path.abspath(program)
    path = f"{os.path.dirname(program)}:{os.environ['PATH']}"  # spark-sql needs its own Python.
    (work / "script.sql").write_text(script)
    result = subprocess.run(
        [program, *command[1:], "-f", "script.sql"], cwd=work,
        stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
        env={**os.environ, "PATH": path, "LC_ALL": "C.UTF-8", "SPARK_LOCAL_IP": "127.0.0.1"})
    if result.returncode:
        sys.exit(f"{result.stderr}{command[0]} failed")
    return result.stdout


def row_of(cells: dict[str, Any]) -> Row:
    return tuple((name, str(value)) for name, value in cells.items())


def ask_duckdb(program: str, query: str, work: Path) -> set[Row]:
    answer = run([program, "-json"], DUCKDB_FILES + query, work)
    return {row_of(cells) for cells in json.loads(answer or "[]")}


def ask_spark(program: str, queries: dict[str, str], work: Path) -> dict[str, set[Row]]:
    """Starts Spark once. Its rows come back as JSON, so that a name cannot break a line."""
    script = SPARK_FILES + "".join(
        f"SELECT '{name}', to_json(struct(*)) FROM (\n{query.rstrip().rstrip(';')}\n);\n"
        for name, query in queries.items())
    answers: dict[str, set[Row]] = {name: set() for name in queries}
    for line in run([program, *SPARK_OPTIONS], script, work).split("\n"):
        name, _, cells = line.partition("\t")
        if name in answers:
            answers[name].add(row_of(json.loads(cells)))
    return answers


def report(name: str, duckdb: set[Row], spark: set[Row]) -> bool:
    for engine, rows in ("DuckDB", duckdb - spark), ("Spark", spark - duckdb):
        for row in sorted(rows):
            print(f"{name}: only {engine} gives {json.dumps(dict(row))}")
    if duckdb == spark:
        print(f"{name}: the same {len(duckdb)} rows")
    return duckdb == spark


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a .parquet file for each host")
    parser.add_argument("--duckdb", default="duckdb", metavar="PROGRAM")
    parser.add_argument("--spark-sql", default="spark-sql", metavar="PROGRAM")
    options = parser.parse_args()
    queries = {path.name: path.read_text() for path in sorted(Path(__file__).parent.glob("*.sql"))}
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)  # Spark leaves its catalogue and logs where it runs.
        (work / "hosts").symlink_to(options.folder.resolve())
        duckdb = {name: ask_duckdb(options.duckdb, query, work) for name, query in queries.items()}
        spark = ask_spark(options.spark_sql, queries, work)
    agreed = [report(name, duckdb[name], spark[name]) for name in queries]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
