"""Each way to read a capture, for the tests that hold of them all."""

PRINTING = [
    "info", "info --format json", "explain", "explain --format json", "explain --format csv",
    "diff", "diff --format json", "c2c report", "c2c report --show-all -NN",
    "c2c report --format json", "mem report", "mem report -D", "mem report -H -s comm,dso,srcline",
    "mem report -p --format csv", "report", "report --children --format json",
    "report --header-only -I", "report --stats", "report -D", "script",
    "script -F +addr,+data_src,+weight,+srcline",
]
WRITING = [
    "html", "diff --html", "export --format parquet", "export --format csv",
    "export --format jsonl", "export --format pprof", "export --format folded",
]
COMMANDS = PRINTING + WRITING


def arguments(command, capture, output="-", before=None):
    """`output` is for a command in WRITING, and `before` for diff."""
    words = command.split()
    words += [before or capture, capture] if words[0] == "diff" else ["-i", capture]
    return [*map(str, words), *(["-o", str(output)] if command in WRITING else [])]
