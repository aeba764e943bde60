// Draws cache lines: their bytes, the members over them, and a lane for each thread.
// A box is {offset, size, key, name, accessors, isShared, isAligned}; its key is its part's letter.

const LINES_DRAWN = 6;
const LANES_DRAWN = 8;
const ELEMENTS_DRAWN = 4;
const UNKNOWN_WIDTH = 4;

const partKey = (index) =>
    (index >= 26 ? partKey(Math.floor(index / 26) - 1) : "") +
    String.fromCharCode(65 + (index % 26));
const accessorsOf = (finding, index) => finding.accessors.filter((one) => one.part === index);
const laneOf = (accessor) => threadName(accessor.thread, accessor);
const lanesOf = (boxes) => [...new Set(boxes.flatMap((box) => box.accessors.map(laneOf)))];

function presentBoxes(finding) {
    const room = (part) =>
        finding.parts
            .map((other) => other.line_offset - part.line_offset)
            .reduce((least, gap) => (gap > 0 ? Math.min(least, gap) : least), UNKNOWN_WIDTH);
    return finding.parts.map((part, i) => ({
        offset: part.line_offset,
        size: part.size || room(part),
        key: partKey(i),
        name: part.member || part.name || `+${part.offset}`,
        accessors: accessorsOf(finding, i),
        isShared: part.truly_shared,
    }));
}

/** A member of the new layout stands for the parts that have its name in their path. */
function suggestedBoxes(fix, present) {
    const wraps = fix.remedy === "pad-elements" && fix.layout.length === 1;
    return fix.layout.map(({name, offset, size, aligned}) => {
        const held = present.filter((box) => wraps || box.name.split(/[.[]/).includes(name));
        return {
            offset,
            size,
            name,
            key: held.map((box) => box.key).join(" "),
            accessors: held.flatMap((box) => box.accessors),
            isShared: held.some((box) => box.isShared),
            isAligned: aligned,
        };
    });
}

/** A finding sums an array's elements into one. This gives each thread an element again. */
function spreadElements(boxes, stride) {
    const lanes = lanesOf(boxes).slice(0, ELEMENTS_DRAWN);
    const first = Math.floor(Math.min(...boxes.map((box) => box.offset)) / stride);
    return (lanes.length === 1 ? [...lanes, ...lanes] : lanes).flatMap((lane, i) =>
        boxes.map((box) => ({
            ...box,
            offset: box.offset + (i - first) * stride,
            accessors: box.accessors.filter((accessor) => laneOf(accessor) === lane),
        })),
    );
}

function accessMark(box, lane, place) {
    const own = box.accessors.filter((accessor) => laneOf(accessor) === lane);
    if (!own.length) return null;
    const [reads, writes] = ["reads", "writes"].map((kind) =>
        own.reduce((sum, accessor) => sum + accessor[kind], 0),
    );
    const title = `${lane}, ${box.name}: ${counted(reads, "read")}, ${counted(writes, "write")}`;
    return el(
        writes ? "span.mark.writes" : "span.mark.reads",
        {style: place, title},
        el("span", reads > 0 && el(writes ? "span.also" : "span", "R"), writes > 0 && "W"),
    );
}

const lineRow = (kind, heading, items) =>
    el(`div.row.${kind}`, el("span.heading", heading), el("div.track", items));

/** The ids tell like threads apart, so it is the name that gives way. */
const laneHeading = (lane) =>
    lane.split(/(?= \S+$)/).map((piece) => el("span", {title: lane}, piece));

/** Names take turns on two rows if one is too tight. A 64th of the line holds about a letter. */
function nameRows(boxes, size, place) {
    const short = (box) => box.name.slice(box.name.lastIndexOf(".") + 1);
    const end = (row, i) => row[i + 1]?.offset ?? Infinity;
    const isTight = boxes.some(
        (box, i) => short(box).length >= ((end(boxes, i) - box.offset) * 64) / size,
    );
    const rows = isTight ? [0, 1].map((turn) => boxes.filter((_, i) => i % 2 === turn)) : [boxes];
    return rows.map((row) =>
        lineRow(
            "names",
            "",
            row.map((box, i) =>
                el("span", {style: place(box.offset, end(row, i))}, el("span", short(box))),
            ),
        ),
    );
}

function drawLine(allBoxes, start, size, label) {
    const boxes = allBoxes
        .filter((box) => box.offset < start + size && box.offset + box.size > start)
        .sort((a, b) => a.offset - b.offset);
    const place = (from, to) => ({
        left: percent(Math.max(from - start, 0) / size),
        width: percent((Math.min(to, start + size) - Math.max(from, start)) / size),
    });
    const over = (box) => place(box.offset, box.offset + box.size);
    const members = boxes.map((box) =>
        el(
            `span.member${box.key ? "" : ".idle"}${box.isShared ? ".shared" : ""}`,
            {style: over(box), title: box.name},
            box.isAligned && el("span.aligned", "▸"),
            box.key,
        ),
    );
    const ticks = Array.from({length: 8}, (_, i) => el("span", (i * size) / 8));
    const bytes = lineRow("bytes", label, members);
    bytes.lastChild.style.backgroundSize = `${percent(1 / size)} 100%`;
    const lanes = lanesOf(boxes);
    return el(
        "div.line",
        nameRows(boxes, size, place),
        bytes,
        lineRow("ticks", "", ticks),
        lanes.slice(0, LANES_DRAWN).map((lane) =>
            lineRow(
                "lane",
                laneHeading(lane),
                boxes.map((box) => accessMark(box, lane, over(box))),
            ),
        ),
        lanes.length > LANES_DRAWN &&
            note(`And ${counted(lanes.length - LANES_DRAWN, "more thread")}.`),
    );
}

/** Draws the lines in which a sampled or an aligned member starts. */
function drawLines(boxes, size) {
    const notable = boxes.filter((box) => box.key || box.isAligned);
    const lines = [
        ...new Set((notable.length ? notable : boxes).map((box) => Math.floor(box.offset / size))),
    ].sort((a, b) => a - b);
    return [
        lines
            .slice(0, LINES_DRAWN)
            .map((line) => drawLine(boxes, line * size, size, `line ${line}`)),
        lines.length > LINES_DRAWN &&
            note(`And ${counted(lines.length - LINES_DRAWN, "more line")}.`),
    ];
}

const spreads = (finding) =>
    finding.kind === "false-sharing" &&
    finding.fix?.remedy === "pad-elements" &&
    finding.fix.old_size > 0;

function presentFigure(finding) {
    const {size, example, count: lines} = finding.lines;
    const boxes = presentBoxes(finding);
    return el(
        "figure.present",
        el(
            "figcaption",
            el("b", "As recorded"),
            ` ${size}-byte line at `,
            el("code", example),
            lines > 1 && `, the costliest of ${count(lines)}`,
        ),
        drawLines(spreads(finding) ? spreadElements(boxes, finding.fix.old_size) : boxes, size),
        spreads(finding)
            ? note("A sketch: the threads use different elements, in an unknown order.")
            : ["elements", "objects"].includes(finding.lines.neighbours) &&
                  note(`Neighbouring ${finding.lines.neighbours} of one type are drawn as one.`),
        finding.parts.some((part) => !part.size) &&
            note("Where a width is not known, the box starts at the sampled byte."),
    );
}

function suggestedFigures(finding, fix) {
    if (!fix?.layout.length) return fix ? suggestedFigures(finding, fix.also) : [];
    const boxes = suggestedBoxes(fix, presentBoxes(finding));
    const isSpread = fix === finding.fix && spreads(finding);
    const subject = fix.remedy !== "align-globals" &&
        fix.subject && [el("code", fix.subject), ", "];
    return [
        el(
            "figure.suggested",
            el(
                "figcaption",
                el("b", "Suggested"),
                " ",
                subject,
                `${count(fix.old_size)} → ${count(fix.new_size)} bytes`,
                isSpread && " each",
            ),
            drawLines(isSpread ? spreadElements(boxes, fix.new_size) : boxes, finding.lines.size),
        ),
        ...suggestedFigures(finding, fix.also),
    ];
}

function cacheLinePicture(finding) {
    const suggested = suggestedFigures(finding, finding.fix);
    const key = (sample, meaning) => el("span", sample, meaning);
    return [
        el("div.pair", presentFigure(finding), suggested),
        el(
            "p.legend",
            key(el("span.mark.writes", "W"), "writes"),
            key(el("span.mark.reads", "R"), "only reads"),
            finding.parts.some((part) => part.truly_shared) &&
                key(el("span.member.shared"), "threads use the same bytes"),
            suggested.length > 0 && key(el("span.member", "▸"), "aligned"),
        ),
    ];
}
