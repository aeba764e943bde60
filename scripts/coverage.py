#!/usr/bin/python3
"""Prints the share of lines under src/ that ran, from gcov's counts. Usage: coverage.py BUILD

Debian's gcovr cannot read what gcov 16 writes.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

LEAST_SHARE = 0.9
SOURCE = Path(__file__).resolve().parent.parent / "src"


def lines_run(build: Path) -> dict[Path, dict[int, bool]]:
    """A header's line has run if it did in any object. An object that never ran counts too."""
    files: dict[Path, dict[int, bool]] = defaultdict(dict)
    for notes in build.rglob("*.gcno"):
        counts = json.loads(subprocess.run(["gcov", "--json-format", "--stdout", notes],
                                           capture_output=True, check=True).stdout)
        for file in counts["files"]:
            path = Path(counts["current_working_directory"], file["file"]).resolve()
            for line in file["lines"] if path.is_relative_to(SOURCE) else []:
                number = line["line_number"]
                files[path][number] = files[path].get(number, False) or line["count"] > 0
    return files


def main() -> None:
    files = lines_run(Path(sys.argv[1]))
    for path, lines in sorted(files.items()):
        missed = [str(number) for number in sorted(lines) if not lines[number]]
        print(f"{1 - len(missed) / len(lines):4.0%} {path.relative_to(SOURCE.parent)}", *missed)
    ran = [run for lines in files.values() for run in lines.values()]
    print(f"{sum(ran):,} of {len(ran):,} lines ran: {sum(ran) / len(ran):.1%}")
    if sum(ran) < LEAST_SHARE * len(ran):
        sys.exit(f"That is below {LEAST_SHARE:.0%}.")


if __name__ == "__main__":
    main()
