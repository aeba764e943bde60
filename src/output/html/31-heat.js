// The heat map: samples by address and time.

const SHADES = 5;

/** The least value of each shade above the blank one, rising geometrically to `most`. */
const shadeBounds = (most) => [
    ...new Set(Array.from({length: SHADES}, (_, i) => Math.ceil(most ** (i / SHADES)))),
];

function shadeOf(value, bounds) {
    const step = bounds.findLastIndex((bound) => value >= bound);
    return `var(--shade-${step < 0 ? 0 : step + 1 + SHADES - bounds.length})`;
}

function heatRow(row, bounds, showsPid) {
    const stops = row.cells.map(
        (samples, i) => `${shadeOf(samples, bounds)} 0 ${percent((i + 1) / row.cells.length)}`,
    );
    const name =
        (row.name ?? row.mapping ?? "") + (showsPid && row.pid !== null ? ` (${row.pid})` : "");
    return el(
        "div.region",
        el("span.heading", {title: name}, name),
        el("code.quiet", row.start),
        el("div.strip", {style: {backgroundImage: `linear-gradient(to right, ${stops})`}}),
        el("span.number", count(row.samples)),
    );
}

function heatSection({overview: {heat}}) {
    const {rows, columns, step_ns: step, left_out: leftOut} = heat;
    if (!rows.length) return absent("No sample in this capture has a data address.");
    const bounds = shadeBounds(largest(rows.flatMap((row) => row.cells)));
    const showsPid = new Set(rows.map((row) => row.pid).filter(isPresent)).size > 1;
    const times = step
        ? [0, 1, 2, 3].map((i) => el("span", i ? duration((i * columns * step) / 4) : "0"))
        : [];
    const chart = el(
        "div.heat",
        el(
            "div.region.head",
            el("span", "Costliest data"),
            el("code", "Region"),
            el("div.axis", times),
            el("span.number", "Samples"),
        ),
        rows.map((row) => heatRow(row, bounds, showsPid)),
    );
    const describe = (i, column) =>
        joined(
            [
                rows[i].name ?? rows[i].mapping,
                `${byteSize(rows[i].size)} at ${rows[i].start}`,
                step > 0 && `${duration(step)} from ${duration(column * step)}`,
            ],
            ", ",
        ).concat(`: ${counted(rows[i].cells[column], "sample")}`);
    return [
        note(
            step ? "Time runs from left to right. " : "This capture has no times. ",
            leftOut.rows > 0 &&
                `Not shown: ${counted(leftOut.rows, "quieter region")}, ` +
                    `with ${counted(leftOut.samples, "sample")}.`,
        ),
        explorable("Samples by address and time", chart, columns, describe),
        el(
            "p.legend",
            el("span", "Samples in a cell"),
            bounds.map((bound) =>
                el(
                    "span",
                    el("span.swatch", {style: {background: shadeOf(bound, bounds)}}),
                    `${count(bound)}+`,
                ),
            ),
        ),
    ];
}
