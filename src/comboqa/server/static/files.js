// What is indexed and what was left out, and the path filter that draws on it.

import { get } from "./client.js";
import { byId, el, path, plural, section } from "./dom.js";
import { failure, withCode } from "./states.js";

const KINDS = { text: "Text", list: "List", table: "Table", fact: "Fact" };
const LEFT_OUT_SHOWN = 200;
const TYPING_PAUSE = 120;

const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);
const filesMatching = (text) => get(`files?${new URLSearchParams({ match: text })}`);

/** Reads the index's status, and puts its summary on the button. */
export async function refreshStatus() {
  const status = await get("status");
  const leftOut = status.left_out.length;
  byId("open-files").replaceChildren(
    `${plural(status.files, "file")} indexed`,
    leftOut ? el("span.badge", `${leftOut.toLocaleString("en")} left out`) : "",
  );
  return status;
}

export function setUpFiles() {
  byId("open-files").onclick = () => {
    byId("files").showModal();
    showFiles();
  };
  byId("close-files").onclick = () => byId("files").close();
  byId("file-match").oninput = afterTyping(showFiles);
  byId("within").onfocus = byId("within").oninput = afterTyping(suggestPaths);
}

function afterTyping(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, TYPING_PAUSE);
  };
}

async function suggestPaths() {
  // Suggestions are a convenience. If the server is away, the next question says so.
  const { files } = await filesMatching(byId("within").value.trim()).catch(() => ({ files: [] }));
  const folders = files.map(({ source }) => source.replace(/[^\\/]*$/, "")).filter(Boolean);
  const paths = new Set([...folders, ...files.map(({ source }) => source)]);
  byId("paths").replaceChildren(...[...paths].map((value) => el("option", { value })));
}

async function showFiles() {
  const match = byId("file-match").value;
  try {
    const [status, found] = await Promise.all([refreshStatus(), filesMatching(match)]);
    if (match !== byId("file-match").value) return;
    const count = ([kind, name]) =>
      el("div", el("dt", `${name} passages`), el("dd", (status.passages[kind] ?? 0).toLocaleString("en")));
    byId("counts").replaceChildren(...Object.entries(KINDS).map(count));
    const matches = ({ source }) => source.toLowerCase().includes(match.toLowerCase());
    const warned = status.warnings.map(({ source, warning }) => ({ source, cause: warning, supported: true }));
    byId("file-lists").replaceChildren(
      indexedList(found, status),
      troubleList("Read in part", warned.filter(matches)),
      troubleList("Left out", status.left_out.filter(matches)),
    );
  } catch (problem) {
    byId("file-lists").replaceChildren(failure(problem, showFiles));
  }
}

function indexedList({ files, total }, status) {
  const choose = (source) => {
    byId("files").close();
    byId("within").value = source;
    byId("question").focus();
  };
  const row = ({ source, passages }) =>
    el(
      "li",
      el(
        "button",
        { type: "button", onclick: () => choose(source) },
        path(source),
        el("span.detail", plural(sum(passages), "passage")),
      ),
    );
  const pending = sum(status.passages) - status.embedded;
  return section(
    "Indexed",
    el("p.caption", total ? "Choose a file to ask only that one." : "No files."),
    pending > 0 && el("p.caption", `Not embedded yet, and so found only by keyword: ${plural(pending, "passage")}.`),
    el("ul.file-list", files.map(row)),
    more(total - files.length),
  );
}

function troubleList(heading, files) {
  if (!files.length) return "";
  // A file that should have been readable matters more than one of a type that never is.
  const shown = files.toSorted((one, other) => other.supported - one.supported).slice(0, LEFT_OUT_SHOWN);
  const row = ({ source, cause, supported }) =>
    el("li", path(source), el(supported ? "span.cause.unreadable" : "span.cause", withCode(cause)));
  return section(heading, el("ul.file-list.left-out", shown.map(row)), more(files.length - shown.length));
}

const more = (count) => count > 0 && el("p.caption", `And ${count.toLocaleString("en")} more. Type above to find one.`);
