// COMBO's matching: generated passages on one side, retrieved ones on the other, and the scores behind it.

import { el, fromFirstMark, marked, meter, path, percent, svg } from "./dom.js";

const RELATIONS = {
  compatible: "they agree",
  conflicting: "they differ",
  "non-evidential": "the passage holds no evidence",
};
const CANDIDATES_SHOWN = 5;

const generatedName = (position) => `G${position + 1}`;
const retrievedName = (position) => `R${position + 1}`;
const score = (value) => value.toFixed(2);

/** A card's name, and the files that its texts come from. */
function label(name, texts) {
  const sources = [...new Set(texts.map(({ source }) => source))].filter(Boolean);
  return el("span.heading", el("b", name), sources.map(path));
}

export function matchingView(matching) {
  if (!matching.pairs.length) {
    const cause = matching.generated.length ? "no passage was found" : "the language model gave no text";
    return el("p.card.offer", `There is nothing to pair: ${cause}.`);
  }
  const views = { Pairs: picture(matching), Scores: scores(matching) };
  const panel = el("div", views.Pairs);
  const buttons = Object.entries(views).map(([name, view]) => {
    const onclick = ({ target }) => {
      for (const button of buttons) button.setAttribute("aria-pressed", button === target);
      panel.replaceChildren(view);
    };
    return el("button", { type: "button", "aria-pressed": name === "Pairs", onclick }, name);
  });
  const legend = Object.entries(RELATIONS).map(([name, meaning]) => el(`li.${name}`, { title: meaning }, name));
  const toggle = el("div.segments", { role: "group", "aria-label": "View" }, buttons);
  return el("div.card.matching", el("header", el("ul.legend", legend), toggle), panel);
}

function picture({ generated, retrieved, pairs }) {
  const wires = pairs.map((pair) => {
    const figure = pair.relation !== "non-evidential" && svg("text", score(pair.compatibility));
    const plate = figure && svg("g.plate", svg("rect", { x: -19, y: -10, width: 38, height: 20, rx: 10 }), figure);
    return { pair, node: svg(`g.wire.${pair.relation}`, svg("path"), plate) };
  });
  // The strongest pairs come first, and must be painted last.
  const canvas = svg("svg.wires", { "aria-hidden": "true" }, wires.map(({ node }) => node).reverse());

  function card(side, position, name, texts) {
    const own = pairs.filter((pair) => pair[side] === position);
    const relation = Object.keys(RELATIONS).find((name) => own.some((pair) => pair.relation === name));
    const partner = (pair) => (side === "generated" ? retrievedName(pair.retrieved) : generatedName(pair.generated));
    const lines = (open) =>
      texts.map(({ text }) => el(open ? "span" : "span.clamped", { dir: "auto" }, marked(open ? text : fromFirstMark(text))));
    const body = el(texts.length > 1 ? "span.texts.hops" : "span.texts", lines(false));
    const onclick = ({ currentTarget }) => {
      const open = currentTarget.ariaExpanded === "false";
      currentTarget.setAttribute("aria-expanded", open);
      body.replaceChildren(...lines(open));
    };
    const [enter, leave] = [() => spotlight(own), () => spotlight(pairs)];
    return el(
      `button.passage.${relation}`,
      { type: "button", "aria-expanded": false, onclick, onmouseenter: enter, onfocus: enter, onmouseleave: leave, onblur: leave },
      label(name, texts),
      body,
      el("span.unseen", own.map((pair) => `Paired with ${partner(pair)}: ${pair.relation}. `)),
    );
  }

  const cards = {
    generated: generated.map((texts, n) => card("generated", n, generatedName(n), texts)),
    retrieved: retrieved.map((texts, n) => card("retrieved", n, retrievedName(n), texts)),
  };

  function spotlight(chosen) {
    for (const { pair, node } of wires) node.classList.toggle("faded", !chosen.includes(pair));
    for (const [side, list] of Object.entries(cards)) {
      list.forEach((card, n) => card.classList.toggle("faded", !chosen.some((pair) => pair[side] === n)));
    }
  }

  function layOut() {
    const frame = canvas.getBoundingClientRect();
    const middle = (card) => card.getBoundingClientRect().top + card.offsetHeight / 2 - frame.top;
    // Each passage of the longer side has one wire, so labels at that end never collide.
    const labelsAtRight = retrieved.length >= generated.length;
    for (const { pair, node } of wires) {
      const [from, to] = [middle(cards.generated[pair.generated]), middle(cards.retrieved[pair.retrieved])];
      const room = frame.width > 100 ? 46 : 0;
      const [start, end] = labelsAtRight ? [0, frame.width - room] : [room, frame.width];
      const bend = (start + end) / 2;
      const curve = `M0 ${from}H${start}C${bend} ${from} ${bend} ${to} ${end} ${to}H${frame.width}`;
      node.querySelector("path").setAttribute("d", curve);
      const at = labelsAtRight ? [frame.width - 29, to] : [29, from];
      node.querySelector(".plate")?.setAttribute("transform", `translate(${at})`);
    }
  }

  const observer = new ResizeObserver(layOut);
  for (const node of [...cards.generated, ...cards.retrieved]) observer.observe(node);
  return el(
    "div.picture",
    el("h3.generated", "Generated", el("small", "from memory")),
    el("h3.retrieved", "Retrieved", el("small", "from your files")),
    el("div.side.generated", cards.generated),
    el("div.gap", canvas),
    el("div.side.retrieved", cards.retrieved),
  );
}

function scores({ generated, retrieved, evidentiality, consistency, relations, pairs, candidates }) {
  function cell(row, column) {
    const relation = relations[row][column];
    const paired = pairs.some((pair) => pair.generated === row && pair.retrieved === column);
    const value = consistency[row][column];
    return el(
      `td.score.${relation}${paired ? ".paired" : ""}`,
      { title: `${generatedName(row)} and ${retrievedName(column)}: ${RELATIONS[relation]}` },
      el("span", relation === "non-evidential" ? "–" : score(value)),
      el("span.unseen", ` ${relation}${paired ? ", paired" : ""}`),
    );
  }

  const heading = (text) => el("th", { scope: "col" }, text);
  const line = (texts, column) =>
    el(
      "tr",
      el("th", { scope: "row" }, label(retrievedName(column), texts)),
      el("td.evidence", score(evidentiality[column]), meter(evidentiality[column])),
      generated.map((_, row) => cell(row, column)),
    );
  const matrix = el(
    "table.matrix",
    el("thead", el("tr", heading("Retrieved"), heading("Evidence"), generated.map((_, n) => heading(generatedName(n))))),
    el("tbody", retrieved.map(line)),
  );
  const candidate = ({ text, chance }) => el("li", el("span", { dir: "auto" }, text), meter(chance), percent(chance));
  return el(
    "div.scores",
    el(
      "div",
      el("div.scroller", { tabindex: 0, role: "group", "aria-label": "Score matrix" }, matrix),
      el(
        "p.caption",
        "Each cell is the chance that a generated passage agrees with a retrieved one. Passages that hold no ",
        "evidence are not scored. The outlined cells are the matching with the greatest total.",
      ),
    ),
    el("div", el("h3", "Answers considered"), el("ol.candidates", candidates.slice(0, CANDIDATES_SHOWN).map(candidate))),
  );
}
