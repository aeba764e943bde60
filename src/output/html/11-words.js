// Numbers and names, worded as in the text reports.

const UNITS = {
    cycles: {heading: "Cycles", total: "memory stall cycles"},
    nanoseconds: {heading: "Time", total: "sampled time"},
    "abort-cycles": {heading: "Cycles", total: "aborted cycles"},
    samples: {heading: "Cost", total: "samples"},
};

const SNOOPED = "took the line from another core";
const KINDS = {
    "false-sharing": {title: "False sharing", trouble: SNOOPED},
    "true-sharing": {title: "True sharing", trouble: SNOOPED},
    "mixed-sharing": {title: "True and false sharing", trouble: SNOOPED},
    "adjacent-line-sharing": {title: "Adjacent-line sharing", trouble: SNOOPED},
    dram: {title: "DRAM stalls", trouble: "went to DRAM"},
    numa: {title: "Remote NUMA stalls", trouble: "went to another NUMA node"},
    tlb: {title: "TLB misses", trouble: "missed the TLB"},
    split: {title: "Split accesses", trouble: "crossed a line boundary"},
    "tsx-abort": {title: "TSX aborts", trouble: "ended a transaction"},
};

const count = new Intl.NumberFormat("en-US", {maximumFractionDigits: 0}).format;
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
const sentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

function share(fraction) {
    if (fraction > 0 && fraction < 0.001) return "<0.1%";
    return `${(100 * (fraction || 0)).toFixed(fraction > 0 && fraction < 0.0995 ? 1 : 0)}%`;
}

function duration(ns) {
    if (ns >= 1e9) return `${(ns / 1e9).toFixed(2)} s`;
    if (ns >= 1e6) return `${(ns / 1e6).toFixed(1)} ms`;
    return ns >= 1e3 ? `${(ns / 1e3).toFixed(1)} µs` : `${ns} ns`;
}

function byteSize(bytes) {
    const units = ["B", "KiB", "MiB", "GiB", "TiB"];
    const power = Math.max(
        0,
        units.findLastIndex((_, i) => bytes >= 1024 ** i),
    );
    return `${count(bytes / 1024 ** power)} ${units[power]}`;
}

/** A cost under a heading that names its unit. */
const amount = (value, unit) => (unit === "nanoseconds" ? duration(value) : count(value));

function cost(value, unit) {
    if (unit === "nanoseconds") return duration(value);
    return counted(value, unit === "samples" ? "sample" : "cycle");
}

function threadName(name, {tid, threads}) {
    if (threads > 1) return `${name ?? "threads"} ×${threads}`;
    return tid < 0 ? (name ?? "unknown thread") : `${name ?? "thread"} ${tid}`;
}

/** Sets what is between backquotes as code. */
const prose = (text) => text.split("`").map((piece, i) => (i % 2 ? el("code", piece) : piece));
