"""Takes a little-endian capture apart, and puts it together in the other forms of perf.data."""

import struct
import subprocess

SAMPLE, ATTR, TRACING_DATA, ID_INDEX, AUXTRACE, FEATURE = 9, 64, 66, 69, 71, 80
COMPRESSED, COMPRESSED2 = 81, 83
COMMANDS = [["script", "-F", "+addr,+data_src,+weight"], ["script"], ["mem", "report"],
            ["c2c", "report"]]
SIDE_BAND = """
comm pid=100 name=app
fork pid=100 tid=101
mmap2 start=0x400000 size=64K file=/bin/app
mmap2 start=0x10000 size=4K
"""
PEBS = SIDE_BAND + """
sample addr=0x10000 phys=0x5000 src=store,l1,hit repeat=20
round
sample tid=101 cpu=3 ip=0x401040 addr=0x10008 phys=0x5008 src=load,l3,hit,hitm weight=200 repeat=20
"""
SPE = "spe midr=neoverse-n1" + SIDE_BAND + """
spe-record pc=0x401000 op=store va=0x10000 repeat=20
spe-flush
spe-record tid=101 cpu=3 pc=0x401040 va=0x10008 source=peer-core lat=90 repeat=20
"""


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def record(kind, body):
    return struct.pack("<IHH", kind, 0, len(body) + 8) + body


def kind_of(one):
    return struct.unpack_from("<I", one)[0]


def zstd(records, kind):
    """One stream, in pieces that end in the middle of records."""
    stream = subprocess.run(["zstd", "-c"], input=b"".join(records), stdout=subprocess.PIPE,
                            check=True).stdout
    pieces = [stream[at:at + 101] for at in range(0, len(stream), 101)]
    if kind == COMPRESSED2:
        pieces = [words(len(piece)) + piece + bytes(-len(piece) % 8) for piece in pieces]
    return [record(kind, piece) for piece in pieces]


class Capture:
    """`records` include their trace data. `features` maps a number to its bytes."""

    def __init__(self, path):
        data = path.read_bytes()
        entry, attrs, attrs_size, at, size = struct.unpack_from("<5Q", data, 16)
        self.head = data[:at]

        def section(place):
            start, length = struct.unpack_from("<2Q", data, place)
            return data[start:start + length]

        self.events = [data[place:place + entry - 16] + section(place + entry - 16)
                       for place in range(attrs, attrs + attrs_size, entry)]
        bits = int.from_bytes(data[72:104], "little")
        numbers = [number for number in range(256) if bits >> number & 1]
        self.features = {number: section(at + size + 16 * i) for i, number in enumerate(numbers)}
        self.records = []
        end = at + size
        while at < end:
            kind, _, length = struct.unpack_from("<IHH", data, at)
            length += struct.unpack_from("<Q", data, at + 8)[0] if kind == AUXTRACE else 0
            self.records.append(data[at:at + length])
            at += length

    def compress(self, kind):
        self.records = zstd(self.records, kind)
        return self

    def file(self):
        data = b"".join(self.records)
        bits = sum(1 << number for number in self.features).to_bytes(32, "little")
        at = len(self.head) + len(data) + 16 * len(self.features)
        table = sections = b""
        for _, body in sorted(self.features.items()):
            table += words(at + len(sections), len(body))
            sections += body
        head = self.head[:48] + words(len(data)) + self.head[56:72] + bits + self.head[104:]
        return head + data + table + sections

    def killed(self):
        return self.head[:48] + words(0) + self.head[56:] + b"".join(self.records)

    def pipe(self):
        events = [record(ATTR, event) for event in self.events]
        features = [record(FEATURE, words(number) + body + bytes(-len(body) % 8))
                    for number, body in self.features.items() if number != 18]
        return b"PERFILE2" + words(16) + b"".join(events + features + self.records)


def reports(linesight, path, commands=COMMANDS, **options):
    """What each command prints, for a capture that has something to show."""
    outputs = [linesight(*command, "-i", path, text=False, **options).stdout
               for command in commands]
    assert all(outputs)
    return outputs


def warnings(result):
    """Those about the input, and not about the files that it names."""
    return [line for line in result.stderr.splitlines() if "names" not in line]
