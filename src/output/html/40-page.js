// Puts the page together, and follows the links within it.

function captureFacts({diff, explain, overview: {capture, total, unit}}) {
    const machine = [
        capture.host,
        capture.cpu ?? capture.arch,
        capture.cpus && counted(capture.cpus, "CPU"),
        capture.nodes > 1 && counted(capture.nodes, "node"),
    ];
    const facts = [
        ["Later capture", diff && el("code", explain.capture)],
        ["Source", explain.source],
        ["Samples", count(explain.samples)],
        ["Lost", capture.lost && count(capture.lost)],
        [
            unit === "cycles" ? "Stall cycles" : "Sampled time",
            unit !== "samples" && amount(total.cost, unit),
        ],
        ["Duration", capture.duration_ns && duration(capture.duration_ns)],
        ["Threads", capture.threads && count(capture.threads)],
        ["Machine", machine.filter(Boolean).join(", ")],
        ["Kernel", capture.kernel],
        ["Command", capture.command && el("code", capture.command)],
    ];
    return el(
        "dl.facts",
        facts
            .filter(([, value]) => value)
            .map(([name, value]) => el("div", el("dt", name), el("dd", value))),
    );
}

function themeButton() {
    const button = el("button.theme", {
        onclick: () => {
            isDark = !isDark;
            document.documentElement.style.colorScheme = isDark ? "dark" : "light";
            label();
        },
    });
    const label = () => fill(button, isDark ? "Light theme" : "Dark theme");
    let isDark = matchMedia("(prefers-color-scheme: dark)").matches;
    return label();
}

function cutNote({texts, items}) {
    return (
        texts + items > 0 &&
        note(
            `To keep this page small, ${counted(texts, "text")} and `,
            `${counted(items, "list item")} were cut. `,
            prose("`linesight explain --all` has them."),
        )
    );
}

function goTo(id, tables) {
    tables.forEach((table) => table.reveal(id));
    const target = document.getElementById(id);
    if (!target) return;
    if (target.matches("details")) target.open = true;
    (target.querySelector("h2, summary") ?? target).focus({preventScroll: true});
    target.scrollIntoView({block: target.matches("button") ? "center" : "start"});
}

function showPage(page) {
    const tables = Object.keys(TABLES).map((key) => new Table(key, page.overview));
    const sections = [
        page.diff && ["changes", "Changes", changesSection(page)],
        ["findings", "Findings", findingsSection(page)],
        ["levels", "Levels", levelsSection(page), "Where loads were served"],
        ["heat", "Heat map", heatSection(page), "Addresses over time"],
        ["threads", "Threads", threadsSection(page), "Which thread stalls which"],
        ...tables.map((table) => [table.key, TABLES[table.key].title, table.section()]),
    ].filter(isPresent);
    const paths = (page.diff ? [page.before, page.after] : [page.explain]).map(
        (one) => one.capture,
    );
    const names = paths.map(baseName);
    const title = (names[0] === names[1] ? paths : names).join(" → ");
    document.title = `${visible(title)} · linesight`;
    document.body.prepend(
        el(
            "header",
            el("h1", el("span.quiet", "linesight "), title),
            themeButton(),
            captureFacts(page),
        ),
        el(
            "nav",
            {"aria-label": "Sections"},
            sections.map(([id, name]) => el("a", {href: `#${id}`}, name)),
        ),
        el(
            "main",
            sections.map(([id, name, content, heading]) =>
                el("section", {id}, el("h2", {tabindex: -1}, heading ?? name), content),
            ),
            cutNote(page.cut),
        ),
    );

    const follow = () => goTo(location.hash.slice(1), tables);
    addEventListener("hashchange", follow);
    // A link to where the address already points raises no hashchange.
    addEventListener("click", (event) => {
        if (event.target.closest("a")?.hash === location.hash) follow();
    });
    follow();
}

addEventListener("DOMContentLoaded", () =>
    showPage(JSON.parse(document.getElementById("data").textContent)),
);
