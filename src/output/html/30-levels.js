// Where loads were served, with a latency histogram for each level.

const LATENCY_TICKS = 6;

function latencyRange(bounds, bucket) {
    const [from, next] = [bounds[bucket], bounds[bucket + 1]];
    if (next === undefined) return `${count(from)} cycles or more`;
    return next === from + 1 ? counted(from, "cycle") : `${count(from)}–${count(next - 1)} cycles`;
}

function levelRow(level, loads, buckets) {
    const tallest = largest(level.histogram);
    const column = (bucket) =>
        el(level.histogram[bucket] ? "span.column" : "span", {
            style: {height: percent(level.histogram[bucket] / tallest || 0)},
        });
    return el(
        "div.level",
        el("b", level.name),
        el("span.number", count(level.loads)),
        el("span.number", share(level.loads / loads)),
        el("span.number", level.timed ? count(level.latency / level.timed) : "–"),
        buckets.length > 0 && el("div.strip", buckets.map(column)),
    );
}

function levelsSection({overview: {levels, latency_bounds: bounds, total, unit}}) {
    if (unit === "nanoseconds")
        return absent(
            "A timer capture shows where time went. It has no cache levels or latencies: ",
            "those need Arm SPE, Intel PEBS or AMD IBS.",
        );
    if (!levels.length) return absent("This capture has no loads that say where they were served.");
    const isUsed = (_, bucket) => levels.some((level) => level.histogram[bucket]);
    const buckets = [...bounds.keys()].slice(
        Math.max(bounds.findIndex(isUsed), 0),
        bounds.findLastIndex(isUsed) + 1,
    );
    const every = Math.ceil(buckets.length / LATENCY_TICKS);
    const chart = el(
        "div.levels",
        el(
            "div.level.head",
            el("span", "Level"),
            ["Loads", "Share", "Mean cycles"].map((text) => el("span.number", text)),
            el(
                "div.axis",
                buckets.map((bucket, i) =>
                    el(
                        "span",
                        i % every || i + every / 2 > buckets.length ? null : count(bounds[bucket]),
                    ),
                ),
            ),
        ),
        levels.map((level) => levelRow(level, total.loads, buckets)),
    );
    if (!buckets.length) return [chart, absent("The loads in this capture have no latencies.")];
    return [
        note(
            "Latency in cycles, on a logarithmic axis. Each histogram is scaled to its own tallest bar.",
        ),
        explorable(
            "Latency histograms",
            chart,
            buckets.length,
            (row, column) =>
                `${levels[row].name}, ${latencyRange(bounds, buckets[column])}: ` +
                counted(levels[row].histogram[buckets[column]], "load"),
        ),
    ];
}
