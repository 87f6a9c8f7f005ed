// The blocks that pages are made of.

import { h } from "../dom.js";
import { ago, json, number } from "../format.js";

/** `above` says what the title names, and may link to where it belongs. */
export const heading = (above, title, ...actions) =>
  h("header.heading", h("div", above && h("p.above", above), h("h1", title)), h("div.actions", actions));

export const card = (title, aside, ...body) =>
  h("section.card", { "aria-label": title }, h("header", h("h2", title), h("div.actions", aside)), body);

export const empty = (...text) => h("p.empty", text);

export const link = (href, ...text) => h("a", { href }, text);

export const time = (moment) => h("time", { datetime: moment, title: new Date(moment).toLocaleString() }, ago(moment));

function definitions(selector, entries) {
  const given = entries.filter(([, value]) => value || value === 0);
  const shown = (value) => (typeof value === "number" ? number(value) : value);
  return h(
    selector,
    given.map(([term, value]) => h("div", h("dt", term), h("dd", shown(value)))),
  );
}

/** Large figures in a row, from [label, value] pairs. Those without a value are left out. */
export const figures = (...entries) => definitions("dl.figures", entries);

/** Small facts in a line. */
export const facts = (...entries) => definitions("dl.facts", entries);

/** A session's `meta` or an event's `context`, for `facts`. */
export const asCode = (value) => value !== undefined && json(value) !== "{}" && h("code", json(value));

/** Columns are {title, cell(item)}, with an optional `kind`: "number", "main", or "minor" to hide when narrow. */
export function table(columns, items) {
  const row = (cells) => h("tr", cells);
  const head = row(columns.map(({ title, kind }) => h("th", { scope: "col", class: kind }, title)));
  const body = items.map((item) => row(columns.map(({ cell, kind }) => h("td", { class: kind }, cell(item)))));
  return h("div.scrolls", h("table", h("thead", head), h("tbody", body)));
}

export const numberColumn = (title, value, kind = "minor") => ({
  title,
  kind: `number ${kind}`,
  cell: (item) => number(value(item)),
});
