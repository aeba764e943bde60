// The findings: evidence, fix, picture, and who touches each part from where.

const FINDINGS_OPEN = 2;
const PARTS_SHOWN = 4;
const ACCESSORS_SHOWN = 3;

const findingTitle = ({kind, name}) => [KINDS[kind].title, " in ", el("code", name)];
const findingLink = (index) => el("a", {href: `#finding-${index + 1}`}, `Finding ${index + 1}`);

function evidence({kind, evidence: basis, cost: {unit, value, samples, measured}, lines}) {
    const sum = unit === "samples" ? "" : `, ${cost(value, unit)}`;
    const whole = `${counted(samples, "sample")}${sum} in all.`;
    if (basis !== "measured")
        return [
            el("b", "Inferred"),
            ` from ${lines ? "threads, bytes and times" : "addresses"}: ${whole}`,
        ];
    const each =
        measured.value > 0 && unit !== "samples"
            ? `, ${cost(Math.round(measured.value / measured.samples), unit)} each`
            : "";
    return [
        el("b", "Measured"),
        `: ${counted(measured.samples, lines ? "load" : "sample")} `,
        `${KINDS[kind].trouble}${each}; ${whole}`,
    ];
}

const place = ({file, line}) => el("span.place", {title: file}, `${baseName(file)}:${line}`);

function sourceLine(site, sources) {
    const source = sources.find(({file, line}) => file === site.file && line === site.line);
    return source ? el("code.source", source.text.trim()) : null;
}

function codeSite(site) {
    return joined(
        [
            el("code", site.function ?? site.ip),
            site.file ? place(site) : site.binary && el("span.place", site.binary),
        ],
        " ",
    );
}

function objectLine(object, sources) {
    const facts = [
        object.storage,
        object.type !== object.name && object.type && el("code", object.type),
        object.size > 0 && counted(object.size, "byte"),
        object.instances > 1 && counted(object.instances, "instance"),
        object.reached_by && ["reached by ", el("code", object.reached_by)],
        object.file && place(object),
    ];
    return el(
        "div",
        el("code", object.name),
        ": ",
        joined(facts, ", "),
        " ",
        sourceLine(object, sources),
    );
}

function accessorRow(accessor, unit, sources) {
    const traits = [accessor.atomic && "atomic", accessor.victim && "stalls"].filter(isPresent);
    const number = (label, text) => el("td.number", {"data-label": label}, text);
    return el(
        "tr.accessor",
        el(
            "td",
            laneOf(accessor),
            traits.map((trait) => [" ", el("span.tag", trait)]),
        ),
        number("reads", count(accessor.reads)),
        number("writes", count(accessor.writes)),
        number(unit === "nanoseconds" ? "" : unit, amount(accessor.cost.value, unit)),
        el(
            "td.code",
            codeSite(accessor),
            " ",
            sourceLine(accessor, sources),
            accessor.callers.length > 0 &&
                fold("callers", {}, ["called from ", codeSite(accessor.callers[0])], () =>
                    el(
                        "ol",
                        accessor.callers.map((site) => el("li", codeSite(site))),
                    ),
                ),
        ),
    );
}

function partRows(finding, index, limit, sources) {
    const part = finding.parts[index];
    const {unit, total} = finding.cost;
    const bytes =
        part.size > 1
            ? `bytes ${part.offset}–${part.offset + part.size - 1}`
            : `byte ${part.offset}`;
    const facts = [
        part.type && el("code", part.type),
        (part.name || finding.lines) &&
            `${bytes} of the ${finding.objects[part.object]?.named ? "object" : "line"}`,
        `${share(part.cost.value / total.value)} of ${UNITS[unit].total}`,
        part.truly_shared && "threads use the same bytes",
    ];
    return el(
        "tbody",
        el(
            "tr.part",
            el(
                "th",
                {colspan: 5, scope: "rowgroup"},
                finding.lines &&
                    el(part.truly_shared ? "span.member.shared" : "span.member", partKey(index)),
                el("code.name", part.name ?? finding.objects[part.object]?.name),
                " ",
                el("span.quiet", joined(facts, " · ")),
            ),
        ),
        accessorsOf(finding, index)
            .slice(0, limit)
            .map((one) => accessorRow(one, unit, sources)),
    );
}

/** Starts with the costliest parts and the costliest that is written, as stores may have no cost. */
function accessorTable(finding, sources) {
    const all = [...finding.parts.keys()];
    const ranked = [...all].sort(
        (a, b) => finding.parts[b].cost.value - finding.parts[a].cost.value,
    );
    const first = [...ranked.slice(0, PARTS_SHOWN), ranked.find((i) => finding.parts[i].writes)];
    const table = el("table.accessors");
    const show = (parts, limit) =>
        fill(
            table,
            el(
                "thead",
                el(
                    "tr",
                    el("th", "Thread"),
                    ["Reads", "Writes", UNITS[finding.cost.unit].heading].map((text) =>
                        el("th.number", text),
                    ),
                    el("th.code", "Code"),
                ),
            ),
            parts.map((index) => partRows(finding, index, limit, sources)),
        );
    let showsAll = true;
    const button = el("button.more", {onclick: toggle});
    function toggle() {
        showsAll = !showsAll;
        show(
            all.filter((i) => showsAll || first.includes(i)),
            showsAll ? Infinity : ACCESSORS_SHOWN,
        );
        fill(
            button,
            showsAll ? "Show fewer" : `Show all ${count(finding.accessors.length)} accessors`,
        );
    }
    toggle();
    return [table, table.querySelectorAll(".accessor").length < finding.accessors.length && button];
}

/** `related` are links to the rows of the tables that the finding involves. */
function findingBody(finding, sources, related = []) {
    const entry = (term, ...text) =>
        el(`div.${term.toLowerCase()}`, el("dt", term), el("dd", text));
    const aborts = Object.entries(finding.aborts ?? {})
        .filter(([, cause]) => cause.samples)
        .map(([name, cause]) => `${name} ${cost(cause.value, finding.cost.unit)}`);
    const named = finding.objects.filter((object) => object.named);
    return [
        el(
            "dl.entries",
            entry("Evidence", evidence(finding)),
            aborts.length > 0 && entry("Causes", aborts.join(", ")),
            named.length > 0 &&
                entry(
                    "Data",
                    named.map((object) => objectLine(object, sources)),
                ),
            finding.advice && entry("Fix", prose(finding.advice)),
        ),
        finding.lines && finding.parts.length > 0 && cacheLinePicture(finding),
        finding.parts.length > 0 && accessorTable(finding, sources),
        related.length > 0 && el("p.links", el("span.quiet", "In the tables"), related),
    ];
}

const findingShare = ({cost: {share: fraction, unit}}) =>
    el(
        "span.share",
        bar(fraction),
        el("span", el("b", share(fraction)), ` of ${UNITS[unit].total}`),
    );

function noFindings({verdict, reason}) {
    const title =
        verdict === "cannot-tell"
            ? "This capture cannot tell whether there is contention"
            : "No contention";
    return absent(el("b", title), reason && [": ", prose(reason)], ".");
}

function neededBinaries({needed_binaries: needed}) {
    const lacks = {file: "the recorded build", "debug-info": "debug information (-g)"};
    return (
        needed.length > 0 &&
        fold("needs", {}, `More names need ${counted(needed.length, "file")}`, () => [
            el(
                "ul",
                needed.map((one) => el("li", el("code", one.path), `: ${lacks[one.lacks]}`)),
            ),
            note(prose("Give them with `--binaries DIR`, or the kernel with `--vmlinux FILE`.")),
        ])
    );
}

function findingsSection({explain, overview}) {
    const card = (finding, i) =>
        fold(
            "card",
            {id: `finding-${i + 1}`, open: i < FINDINGS_OPEN},
            [el("h3", `${i + 1}. `, findingTitle(finding)), findingShare(finding)],
            () => findingBody(finding, overview.sources, rowsOfFinding(overview, i)),
        );
    return [
        explain.findings.length ? explain.findings.map(card) : noFindings(explain),
        neededBinaries(explain),
    ];
}
