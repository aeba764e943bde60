// What changed between two captures.

const STATUS_SIGNS = {
    new: "+",
    worse: "▲",
    fixed: "✓",
    better: "▼",
    unchanged: "=",
    inconclusive: "?",
};
const SIDES = [
    ["before", "Before"],
    ["after", "After"],
];

function changeSummary(change) {
    const side = (finding) => (finding ? share(finding.cost.share) : "none");
    return [
        el(
            "h3",
            el(`span.status.${change.status}`, `${STATUS_SIGNS[change.status]} ${change.status}`),
            " ",
            findingTitle(change),
        ),
        el(
            "span.share",
            el(
                "span",
                el("b", `${side(change.before)} → ${side(change.after)}`),
                ` of ${UNITS[(change.after ?? change.before).cost.unit].total}`,
            ),
        ),
    ];
}

/** The sources are those of the later capture, so the earlier one shows none. */
function changeBody(change, sources) {
    const side = ([key, title]) =>
        el(
            `div.side.${key}`,
            el("h4", title, change[key] && findingShare(change[key])),
            change[key]
                ? findingBody(change[key], key === "after" ? sources : [])
                : absent("Not found in this capture."),
        );
    return [
        change.reason && el("p", prose(sentence(change.reason))),
        change.factor !== null &&
            el(
                "p",
                `It costs ${change.factor.toFixed(2)} times what it did, `,
                "by the most cautious measure.",
            ),
        change.matched_by === "place" && note("Matched by place, as a name is lacking."),
        el("div.sides", SIDES.map(side)),
    ];
}

function changesSection({diff, overview, ...page}) {
    const capture = ([key, title]) =>
        el(
            `div.${key}`,
            el("h4", title),
            el("p", el("code", diff[key].capture)),
            note(
                `${diff[key].source}; ${counted(diff[key].samples, "sample")}; `,
                counted(page[key].findings.length, "finding"),
            ),
            diff[key].verdict === "cannot-tell" && noFindings(diff[key]),
        );
    return [
        el(
            "p.verdict",
            el(
                "b",
                diff.regression
                    ? "Regression: something is new or worse."
                    : "Nothing was shown to be new or worse.",
            ),
            !diff.comparable && " The captures measure cost in different units.",
        ),
        el("div.sides.captures", SIDES.map(capture)),
        diff.changes.map((change, i) =>
            fold(
                "card",
                {id: `change-${i + 1}`, open: i < FINDINGS_OPEN},
                changeSummary(change),
                () => changeBody(change, overview.sources),
            ),
        ),
        note("The sections below are of the later capture."),
    ];
}
