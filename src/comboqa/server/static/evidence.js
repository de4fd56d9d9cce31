// A quotation in the shape that it has in its file: a sentence in its passage, a row, or a fact.

import { el, fromFirstMark, marked, place } from "./dom.js";

const CONTEXT = 160;
const WORKED_OUT = {
  table: ["Σ", "Worked out, not quoted."],
  fact: ["≡", "Gathered from every matching fact, not quoted."],
};

const SHAPES = {
  text({ before, quote, after }) {
    const lead = before.length > CONTEXT ? `… ${before.slice(-CONTEXT).replace(/^\S*\s/, "")}` : before;
    const trail = after.length > CONTEXT ? `${after.slice(0, CONTEXT).replace(/\s\S*$/, "")} …` : after;
    return el("blockquote", { dir: "auto" }, lead, el("span.quoted", marked(quote)), trail);
  },

  row: (item) => table([item]),

  fact({ subject, edges }) {
    const node = (runs) => el("span.node", el("span", { dir: "auto" }, marked(runs)));
    const edge = ({ predicate, value }) => el("li", el("span.edge", el("span", predicate)), node(value));
    return el("div.graph", node(subject), el("ul", edges.map(edge)));
  },

  computed({ kind, quote, after, rows = [] }) {
    const [sign, origin] = WORKED_OUT[kind];
    const working = el("p", el("span.quoted", { dir: "auto" }, marked(quote)), el("small", `${origin} ${after}`));
    return [el("div.computed", el("span.sigma", { "aria-hidden": "true" }, sign), working), rows.length > 0 && table(rows)];
  },
};

/** Rows of one table, under its headers. */
function table(rows) {
  const line = ({ cells }) => el("tr", cells.map((runs) => el("td", { dir: "auto" }, marked(runs))));
  return el(
    "div.scroller",
    { tabindex: 0, role: "group", "aria-label": "Table" },
    el(
      "table.rows",
      el("thead", el("tr", rows[0].headers.map((runs) => el("th", { scope: "col", dir: "auto" }, marked(runs))))),
      el("tbody", rows.map(line)),
    ),
  );
}

/** Citations as what they are together: a chain, a calculation with its rows, or separate witnesses. */
export function quotations(items) {
  const [first, ...rest] = items;
  if (items.every((item) => item.hop)) return chain(items);
  const headed = (item) => JSON.stringify(item.headers);
  const areItsRows = rest.every((item) => item.shape === "row" && item.source === first.source && headed(item) === headed(rest[0]));
  return first.shape === "computed" && areItsRows ? quotation({ ...first, rows: rest }) : items.map(quotation);
}

export function quotation(item) {
  const caption =
    item.origin === "model"
      ? [el("span.kind", "model"), el("span.location", "From its own memory, without your files")]
      : [place(item), item.title && el("span.title", { title: item.title }, item.title.replaceAll(" > ", " › "))];
  return el("figure.card.quotation", el("figcaption", caption), SHAPES[item.shape](item));
}

function chain(items) {
  const leads = { 1: "First, this names the link", 2: "Then the link leads to the answer" };
  const step = ([hop, cited]) => el("li", { "data-hop": hop }, el("h3", leads[hop]), cited.map(quotation));
  return el("ol.chain", Object.entries(Object.groupBy(items, ({ hop }) => hop)).map(step));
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
