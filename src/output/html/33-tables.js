// The sortable, filterable tables of data, functions and cache lines, which link to one another.

const ROWS_SHOWN = 12;
const FINDING_ROWS_LINKED = 4;

const TABLES = {
    data: {title: "Data", name: (row) => row.name, detail: ["Storage", (row) => row.storage]},
    functions: {
        title: "Functions",
        name: (row) => row.name,
        detail: ["Binary", (row) => row.binary],
    },
    lines: {
        title: "Cache lines",
        name: (row) => row.address,
        detail: ["Mapping", (row) => row.mapping],
    },
};
const COUNTS = {
    samples: "Samples",
    loads: "Loads",
    stores: "Stores",
    hitm: "HITM",
    peer: "Peer",
    dram: "DRAM",
};

const rowName = (key, row) =>
    TABLES[key].name(row) ?? `[unnamed in ${TABLES[key].detail[1](row) ?? "unknown"}]`;
const rowId = (key, index) => `${key}-${index + 1}`;

/** Processes may use the same address, so a line then needs its process too. */
function processTag(rows, {address, pid}) {
    const isAmbiguous =
        isPresent(pid) && rows.some((row) => row.address === address && row.pid !== pid);
    return isAmbiguous && el("span.tag", `pid ${pid}`);
}

function rowLink(overview, key, index) {
    const {rows} = overview[key];
    return el(
        "a",
        {href: `#${rowId(key, index)}`},
        el("code", rowName(key, rows[index])),
        processTag(rows, rows[index]),
    );
}

function rowsOfFinding(overview, finding) {
    return Object.keys(TABLES).flatMap((key) =>
        [...overview[key].rows.keys()]
            .filter((i) => overview[key].rows[i].findings.includes(finding))
            .slice(0, FINDING_ROWS_LINKED)
            .map((i) => rowLink(overview, key, i)),
    );
}

/** A count that is zero throughout the capture gets no column. The first one is the name. */
function tableColumns(key, {total, unit}) {
    const [detailTitle, detail] = TABLES[key].detail;
    return [
        {title: key === "lines" ? "Address" : "Name", value: (row) => rowName(key, row)},
        {title: detailTitle, value: (row) => detail(row) ?? "", show: (text) => text},
        {
            title: "Share",
            isNumber: true,
            value: (row) => row.cost / total.cost || 0,
            show: (fraction) => [bar(fraction), el("span.percent", share(fraction))],
        },
        unit !== "samples" && {
            title: UNITS[unit].heading,
            isNumber: true,
            value: (row) => row.cost,
            show: (value) => amount(value, unit),
        },
        ...Object.entries(COUNTS).map(
            ([name, title]) =>
                total[name] > 0 && {title, isNumber: true, value: (row) => row[name], show: count},
        ),
    ].filter(isPresent);
}

function relatedRows(overview, row) {
    const groups = Object.entries(TABLES)
        .filter(([key]) => row[key]?.length)
        .map(([key, {title}]) =>
            el(
                "p.links",
                el("span.quiet", title),
                row[key].map((i) => rowLink(overview, key, i)),
            ),
        );
    return [
        isPresent(row.pid) && note(`Process ${row.pid}`),
        groups.length ? groups : note("None of the other tables' rows is related."),
    ];
}

class Table {
    constructor(key, overview) {
        Object.assign(this, {key, overview, rows: overview[key].rows, showsAll: false});
        this.opened = new Set();
        this.columns = tableColumns(key, overview);
        this.headings = this.columns.map((column) =>
            el(
                column.isNumber ? "th.number" : "th",
                {scope: "col"},
                el("button", {onclick: () => this.sortBy(column)}, column.title),
            ),
        );
        this.body = el("tbody");
        this.status = el("span.quiet", {role: "status"});
        this.filter = el("input", {
            type: "search",
            placeholder: "Filter",
            name: key,
            "aria-label": `Filter ${key}`,
            oninput: () => this.draw(),
        });
        this.more = el("button.more", {
            onclick: () => {
                this.showsAll = !this.showsAll;
                this.draw();
            },
        });
        this.sortBy(this.columns.find((column) => column.isNumber));
    }

    sortBy(column) {
        this.descends = column === this.sorted ? !this.descends : Boolean(column.isNumber);
        this.sorted = column;
        this.headings.forEach((heading, i) =>
            heading.setAttribute(
                "aria-sort",
                this.columns[i] !== column ? "none" : this.descends ? "descending" : "ascending",
            ),
        );
        this.draw();
    }

    /** The indexes of the rows that pass the filter, in order. Addresses sort by length first. */
    matches() {
        const wanted = this.filter.value.toLowerCase();
        const texts = this.columns.filter((column) => !column.isNumber);
        const values = this.rows.map(this.sorted.value);
        const isAddress = this.key === "lines" && this.sorted === this.columns[0];
        const compare = (a, b) => (isAddress && a.length - b.length) || (a > b) - (a < b);
        return [...this.rows.keys()]
            .filter((i) =>
                texts.some(({value}) => value(this.rows[i]).toLowerCase().includes(wanted)),
            )
            .sort((a, b) => compare(values[a], values[b]) * (this.descends ? -1 : 1));
    }

    drawRow(index) {
        const row = this.rows[index];
        const related = el("tr.related");
        const button = el(
            "button.name",
            {id: rowId(this.key, index)},
            el("code", rowName(this.key, row)),
            processTag(this.rows, row),
        );
        const setOpen = (isOpen) => {
            this.opened[isOpen ? "add" : "delete"](index);
            button.setAttribute("aria-expanded", isOpen);
            related.hidden = !isOpen;
            fill(
                related,
                isOpen && el("td", {colspan: this.columns.length}, relatedRows(this.overview, row)),
            );
        };
        button.addEventListener("click", () => setOpen(related.hidden));
        setOpen(this.opened.has(index));
        const cells = this.columns
            .slice(1)
            .map(({isNumber, show, value}) =>
                el(isNumber ? "td.number" : "td.quiet", show(value(row))),
            );
        return [
            el("tr.entry", el("th", {scope: "row"}, button, row.findings.map(findingLink)), cells),
            related,
        ];
    }

    draw() {
        const matches = this.matches();
        const shown = this.showsAll ? matches : matches.slice(0, ROWS_SHOWN);
        fill(
            this.body,
            shown.map((index) => this.drawRow(index)),
        );
        fill(this.status, `${count(shown.length)} of ${counted(this.rows.length, "row")}`);
        fill(this.more, this.showsAll ? "Show fewer" : `Show all ${count(matches.length)}`);
        this.more.hidden = matches.length <= ROWS_SHOWN;
    }

    /** Opens the row that has this id, if it is this table's, whatever hid it. */
    reveal(id) {
        const index = this.rows.findIndex((_, i) => rowId(this.key, i) === id);
        if (index < 0) return;
        this.filter.value = "";
        this.showsAll ||= this.matches().indexOf(index) >= ROWS_SHOWN;
        this.opened.add(index);
        this.draw();
    }

    section() {
        if (!this.rows.length)
            return absent(
                this.overview.total.samples
                    ? "No sample in this capture has a data address."
                    : "This capture has no samples.",
            );
        const leftOut = this.overview[this.key].left_out;
        return [
            el(
                "div.tools",
                this.filter,
                this.status,
                leftOut > 0 &&
                    el("span.quiet", `Not in this page: ${counted(leftOut, "cheaper row")}`),
            ),
            scroller(
                TABLES[this.key].title,
                el("table.rows", el("thead", el("tr", this.headings)), this.body),
            ),
            this.more,
        ];
    }
}
