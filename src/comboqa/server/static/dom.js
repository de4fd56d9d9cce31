// Building the page. Strings only ever become text nodes, so nothing from a document or a model is markup.

export const byId = (id) => document.getElementById(id);

/** `el("p.note", {title: "…"}, "text", child)`. Attributes are optional; null and false children are left out. */
export function el(name, ...content) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElement(tag), classes, content);
}

export function svg(name, ...content) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, content);
}

function fill(node, classes, content) {
  node.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...content.flat(Infinity).filter(Boolean));
  return node;
}

export const marked = (runs) => runs.map(({ text, mark }) => (mark ? el(`mark.${mark}`, text) : text));

/** The runs from shortly before their first mark, so that a few lines of them show it. */
export function fromFirstMark(runs, lead = 60) {
  const [first, ...rest] = runs;
  if (!rest.length || first.mark || first.text.length < 1.5 * lead) return runs;
  return [{ text: `… ${first.text.slice(-lead).replace(/^\S*\s/, "")}` }, ...rest];
}

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** An estimate is never shown as certain. */
export const percent = (share) => `${Math.min(Math.round(share * 100), 99)}%`;

export const meter = (share) => el("span.meter", { "--share": share, "aria-hidden": "true" });

export const section = (title, ...content) => el("section", { "aria-label": title }, el("h2", title), content);

/** A path with its folder played down. */
export function path(source) {
  const [, folder, name] = source.match(/^(.*[\\/])?(.*)$/s);
  return el("span.path", { title: source }, folder && el("span.folder", folder), el("span.name", name));
}

export function place({ source, location, kind }) {
  return [el("span.kind", kind), path(source), location !== source && el("span.location", location)];
}
