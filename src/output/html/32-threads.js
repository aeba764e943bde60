// The matrix of which thread's writes stall which.

/** The matrix is one stop for Tab, and the arrow keys go to the next link in their direction. */
function moveInMatrix(event) {
    const table = event.currentTarget.querySelector("table");
    if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [down, right] = ARROWS[event.key];
    let cell = event.target.closest("td");
    if (!cell) return table.querySelector("a").focus();
    do cell = table.rows[cell.parentNode.rowIndex + down]?.cells[cell.cellIndex + right];
    while (cell && !cell.querySelector("a"));
    cell?.querySelector("a").focus();
}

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
        const href = cell.findings.length ? `#finding-${cell.findings[0] + 1}` : "#findings";
        const title = `${names[writer]} costs ${names[victim]} ${cost(cell.cost, unit)}`;
        return el(
            shade > 3 ? "td.strong" : "td",
            {style: {background: `var(--shade-${shade})`}},
            el("a", {href, title, tabindex: -1}, amount(cell.cost, unit)),
        );
    };
    const matrix = scroller(
        "Thread matrix. The arrow keys pick a cell.",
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
    );
    matrix.addEventListener("keydown", moveInMatrix);
    return [
        note(
            `What each writer costs each thread that stalls, in ${UNITS[unit].total}. `,
            "A thread's cost is divided among the other writers by their writes. ",
            "A cell links to its finding.",
            leftOut > 0 && ` Not shown: ${counted(leftOut, "thread")}.`,
        ),
        matrix,
    ];
}
