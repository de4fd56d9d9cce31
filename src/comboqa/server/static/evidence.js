// A quotation in the shape that it has in its file: a sentence in its passage, a row, or a fact.

import { el, fromFirstMark, marked, place } from "./dom.js";

const CONTEXT = 160;

const SHAPES = {
  text({ before, quote, after }) {
    const lead = before.length > CONTEXT ? `… ${before.slice(-CONTEXT).replace(/^\S*\s/, "")}` : before;
    const trail = after.length > CONTEXT ? `${after.slice(0, CONTEXT).replace(/\s\S*$/, "")} …` : after;
    return el("blockquote", { dir: "auto" }, lead, el("span.quoted", marked(quote)), trail);
  },

  row({ headers, cells }) {
    return el(
      "div.scroller",
      { tabindex: 0, role: "group", "aria-label": "Table row" },
      el(
        "table.rows",
        el("thead", el("tr", headers.map((runs) => el("th", { scope: "col", dir: "auto" }, marked(runs))))),
        el("tbody", el("tr", cells.map((runs) => el("td", { dir: "auto" }, marked(runs))))),
      ),
    );
  },

  fact({ subject, edges }) {
    const node = (runs) => el("span.node", el("span", { dir: "auto" }, marked(runs)));
    const edge = ({ predicate, value }) => el("li", el("span.edge", el("span", predicate)), node(value));
    return el("div.graph", node(subject), el("ul", edges.map(edge)));
  },

  computed({ quote }) {
    return el(
      "div.computed",
      el("span.sigma", { "aria-hidden": "true" }, "Σ"),
      el("p", el("span.quoted", marked(quote)), el("small", "Worked out from the table's rows, not quoted from it.")),
    );
  },
};

export function quotation(item) {
  const caption =
    item.origin === "model"
      ? [el("span.kind", "model"), el("span.location", "From its own memory, without your files")]
      : [place(item), item.title && el("span.title", { title: item.title }, item.title.replaceAll(" > ", " › "))];
  return el("figure.card.quotation", el("figcaption", caption), SHAPES[item.shape](item));
}

export function chain(items) {
  const leads = { 1: "First, this names the link", 2: "Then the link leads to the answer" };
  const step = (item) => el("li", { "data-hop": item.hop }, el("h3", leads[item.hop]), quotation(item));
  return el("ol.chain", items.map(step));
}

export function nearPassage(passage) {
  const text = el("blockquote.clamped", { dir: "auto" }, marked(fromFirstMark(passage.text)));
  return el("figure.card.quotation.near", el("figcaption", place(passage)), text);
}

/** In a table wider than the page, the marked cell must be the part that shows. */
export function revealCells(root) {
  for (const scroller of root.querySelectorAll(".scroller")) {
    const cell = scroller.querySelector("td:has(mark.answer, mark.rival)") ?? scroller.querySelector("td:has(mark)");
    const beyond = cell && cell.getBoundingClientRect().right - scroller.getBoundingClientRect().right;
    if (beyond > 0) scroller.scrollLeft = beyond + 24;
  }
}
