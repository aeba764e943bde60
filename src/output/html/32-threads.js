// The matrix of which thread's writes stall which.

function threadsSection({explain, overview: {contention, unit}}) {
    const {threads, cells, left_out: leftOut} = contention;
    if (!cells.length)
        return absent(
            explain.findings.some((finding) => finding.lines)
                ? "No finding has both a sampled writer and another thread that it stalls."
                : "The matrix is drawn from findings of sharing, and this capture has none.",
        );
    const most = largest(cells.map((cell) => cell.cost));
    const byPair = new Map(cells.map((cell) => [`${cell.writer} ${cell.victim}`, cell]));
    const names = threads.map((thread) => threadName(thread.name, thread));
    const entry = (writer, victim) => {
        const cell = byPair.get(`${writer} ${victim}`);
        if (!cell) return el("td.quiet", "·");
        const shade = Math.max(1, Math.ceil((SHADES * cell.cost) / most) || 0);
        const title = `${names[writer]} costs ${names[victim]} ${cost(cell.cost, unit)}`;
        return el(
            shade > 3 ? "td.strong" : "td",
            {style: {background: `var(--shade-${shade})`}},
            el("a", {href: `#finding-${cell.findings[0] + 1}`, title}, amount(cell.cost, unit)),
        );
    };
    return [
        note(
            `What each writer costs each thread that stalls, in ${UNITS[unit].total}. `,
            "A thread's cost is divided among the other writers by their writes. ",
            "A cell links to its finding.",
            leftOut > 0 && ` Not shown: ${counted(leftOut, "thread")}.`,
        ),
        scroller(
            "Thread matrix",
            el(
                "table.matrix",
                el(
                    "thead",
                    el(
                        "tr",
                        el("th", "Writer ↓ stalls →"),
                        names.map((name) => el("th", {scope: "col"}, name)),
                    ),
                ),
                el(
                    "tbody",
                    names.map((name, writer) =>
                        el(
                            "tr",
                            el("th", {scope: "row"}, name),
                            names.map((_, victim) => entry(writer, victim)),
                        ),
                    ),
                ),
            ),
        ),
    ];
}
