"""Reads the text of `c2c report`, from linesight or from perf."""

import re
from dataclasses import dataclass, field

LINE_KEYS = ("index address node physical share contended local remote records loads stores "
             "l1_hit l1_miss no_level fb l1 l2 llc lcl_hitm rmt_hit rmt_hitm lcl_dram rmt_dram")


@dataclass
class Line:
    cells: dict
    extra: list  # the columns after perf's
    heading: list = field(default_factory=list)
    rows: list = field(default_factory=list)  # each split at its spaces

    def __getitem__(self, key):
        text = self.cells[key]
        return int(text, 0) if re.fullmatch(r"\d+|0x[0-9a-f]+", text) else text


def without_data_names(text):
    """Leaves perf's columns."""
    return re.sub(r" +# .*", "", text)


class Report:
    def __init__(self, text):
        self.data_names = re.findall(r"^ +[\d.]+%.*  # (.*)", text, flags=re.M)
        text = without_data_names(text)
        summary, _, rest = text.partition("Shared Data Cache Line Table")
        table, _, pareto = rest.partition("Shared Cache Line Distribution Pareto")
        events, _, shared = summary.partition("Global Shared Cache Line")
        self.totals = counts_in(events)
        self.shared = counts_in(shared)

        keys = LINE_KEYS.split()
        rows = [row.split() for row in table.splitlines() if re.match(r" +\d+ +0x", row)]
        self.lines = [Line(dict(zip(keys, row)), row[len(keys):]) for row in rows]

        parts = re.split(r"^  -{70}\n", pareto, flags=re.M)[1:]
        assert len(parts) == 2 * len(self.lines)
        for line, heading, body in zip(self.lines, parts[::2], parts[1::2]):
            line.heading = heading.split()[1:]
            line.rows = [row.split() for row in body.splitlines()
                         if re.match(r"( +[\d.]+%){5} +0x", row)]


def counts_in(text):
    pairs = re.findall(r"^  (\S.*?) *: +(\d+|\S+%)$", text, flags=re.M)
    return {label: int(value) if value.isdigit() else value for label, value in pairs}
