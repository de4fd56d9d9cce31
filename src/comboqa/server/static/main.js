// From the form to the result.

import { answerView, headline } from "./answer.js";
import { ask, get } from "./client.js";
import { byId, el, section } from "./dom.js";
import { revealCells } from "./evidence.js";
import { refreshStatus, setUpFiles } from "./files.js";
import { matchingView } from "./matching.js";
import { failure, notice, progress } from "./states.js";

const result = byId("result");
const welcome = result.firstElementChild;
let mayGenerate = true;
let running = null;

function submit() {
  const question = byId("question").value.trim();
  const within = byId("within").value.trim();
  if (!question) return byId("question").focus();
  const kinds = new FormData(byId("ask")).getAll("kind");
  run({ question, kinds, within: within ? [within] : [], explain: byId("always").checked }, result, [welcome], submit);
}

/** Asks, with the progress or the failure shown in `slot`. Cancelling leaves `resting` there. */
async function run(request, slot, resting, retry) {
  running?.abort();
  const { signal } = (running = new AbortController());
  const [working, showSteps] = progress(() => running.abort());
  signal.onabort = () => slot.replaceChildren(...resting);
  slot.replaceChildren(working);
  try {
    const view = await ask(request, signal, showSteps);
    if (signal.aborted) return;
    running = null;
    show(view, request);
  } catch (problem) {
    if (signal.aborted) return;
    running = null;
    slot.replaceChildren(failure(problem, retry));
  }
}

function show(view, request) {
  const slot = el("div");
  const explain = () => run({ ...request, explain: true }, slot, [offer], explain);
  const offer = el(
    "div.card.offer",
    el("p", "See what a language model says without your files, set beside what was found in them."),
    el("button.quiet", { type: "button", onclick: explain }, "Cross-check"),
  );
  const { generation } = view.record;
  slot.append(view.matching && generation !== "failed" ? matchingView(view.matching) : offer);
  // An answer that was computed, not read, has no matching to ask for.
  const isComputed = view.evidence.some(({ kind, shape }) => kind === "table" && shape === "computed");
  const mayCheck = mayGenerate && Boolean(view.matching || !(isComputed || request.explain));
  result.replaceChildren(...answerView(view), mayCheck ? section("Cross-check", slot) : "");
  revealCells(result);
  byId("announcement").textContent = headline(view);
  // The model's texts are kept by the server, so drawing them costs no second generation.
  if (mayCheck && generation === "used" && !view.matching) explain();
}

async function start() {
  try {
    const status = await refreshStatus();
    const { generate } = await get("page/settings");
    mayGenerate = generate !== "never";
    byId("always-choice").hidden = !mayGenerate;
    byId("always").checked ||= generate === "always";
    if (!result.contains(welcome)) return;
    const advice = "Run `comboqa index PATH` in the folder where the server was started. No restart is needed.";
    result.replaceChildren(status.files ? "" : notice("caution", "Nothing is indexed yet", advice), welcome);
  } catch (problem) {
    result.replaceChildren(failure(problem, start), welcome);
  }
}

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  submit();
  // Files may have been indexed meanwhile. If the server is away, the question says so.
  refreshStatus().catch(() => {});
};

document.onkeydown = (event) => {
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.isComposing) return;
  if (event.key === "Escape") running?.abort();
  if (event.key === "/" && !event.target.matches("input:not([type=checkbox])")) {
    event.preventDefault();
    byId("question").focus();
    byId("question").select();
  }
};

setUpFiles();
start();
