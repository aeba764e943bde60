// Builds elements. This is the only way into the document, and it makes every string a text node.
"use strict";

const CONTROLS = /[\0-\x08\n-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const ARROWS = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]};

/** Spells out the characters that are invisible or would reorder the text around them. */
function visible(text) {
    return String(text).replace(CONTROLS, (control) => {
        const code = control.charCodeAt(0);
        return (code > 0xff ? "\\u" : "\\x") + code.toString(16).padStart(2, "0");
    });
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;

/** Replaces the children of `parent`. Lists are flattened, and null and false are left out. */
function fill(parent, ...children) {
    parent.replaceChildren();
    for (const child of children.flat(Infinity).filter(isPresent))
        parent.append(child instanceof Node ? child : visible(child));
    return parent;
}

/** el("td.number", {title: "..."}, ...children). The attributes may be left out. */
function el(selector, ...children) {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElement(tag);
    if (classes.length) element.classList.add(...classes);
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    for (const [name, value] of Object.entries(attributes)) {
        if (name === "style") Object.assign(element.style, value);
        else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
        else if (isPresent(value)) element.setAttribute(name, visible(value));
    }
    return fill(element, children);
}

const note = (...children) => el("p.note", children);
const absent = (...children) => el("p.absent", children);
const joined = (items, gap) => items.filter(isPresent).map((item, i) => [i ? gap : null, item]);
const percent = (fraction) => `${100 * fraction}%`;
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

const bar = (fraction) => el("span.bar", el("span", {style: {width: percent(fraction || 0)}}));

/** A box for what may be wider than the page, which the keyboard can scroll. */
const scroller = (label, content) =>
    el("div.scroller", {tabindex: 0, role: "group", "aria-label": label}, content);

/** A disclosure whose body is built when it is first opened. */
function fold(selector, attributes, summary, build) {
    const details = el(`details.${selector}`, attributes, el("summary", summary));
    const ensureBody = () => {
        if (details.open && details.children.length === 1) details.append(el("div.body", build()));
    };
    details.addEventListener("toggle", ensureBody);
    ensureBody();
    return details;
}

/**
 * Lets the pointer and the arrow keys pick a cell of a chart, and says what it holds. Each
 * `.strip` in the chart is a row of `columns` equal cells.
 */
function explorable(label, chart, columns, describe) {
    const strips = [...chart.querySelectorAll(".strip")];
    const readout = el("p.readout", {role: "status"}, "Point at a cell, or use the arrow keys.");
    const cursor = el("span.cursor", {style: {width: percent(1 / columns)}});
    const clamp = (value, count) => Math.max(0, Math.min(count - 1, value));
    let row = 0;
    let column = 0;
    const pick = (newRow, newColumn) => {
        row = clamp(newRow, strips.length);
        column = clamp(newColumn, columns);
        cursor.style.left = percent(column / columns);
        strips[row].append(cursor);
        fill(readout, describe(row, column));
    };
    strips.forEach((strip, i) =>
        strip.addEventListener("pointermove", (event) => {
            const box = strip.getBoundingClientRect();
            pick(i, Math.floor(((event.clientX - box.left) / box.width) * columns));
        }),
    );
    const moves = {...ARROWS, Home: [0, -columns], End: [0, columns]};
    const onkeydown = (event) => {
        if (!moves[event.key] || event.altKey || event.metaKey) return;
        event.preventDefault();
        pick(row + moves[event.key][0], column + moves[event.key][1]);
        cursor.scrollIntoView({block: "nearest"});
    };
    const onfocus = () => pick(row, column);
    const attributes = {tabindex: 0, role: "application", "aria-label": label, onkeydown, onfocus};
    return el("div", el("div.chart", attributes, chart), readout);
}
