"""Reads Arm SPE captures through `script`, from linesight or from perf."""


def script(tool, path, fields, *options, itrace="M"):
    itrace = [f"--itrace={itrace}"] if itrace else []
    output = tool("script", "-i", path, "-F", fields, "--ns", *itrace, *options).stdout
    return [" ".join(line.split()) for line in output.splitlines()]


def assert_same(ours, theirs):
    """Names the first difference; pytest's own account of two long lists takes minutes."""
    assert next((pair for pair in zip(ours, theirs) if pair[0] != pair[1]), None) is None
    assert len(ours) == len(theirs)
