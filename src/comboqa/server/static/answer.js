// The verdict, and the evidence for and against it.

import { el, meter, percent, plural, section } from "./dom.js";
import { nearPassage, quotation, quotations } from "./evidence.js";
import { withCode } from "./states.js";

const LONG_ANSWER = 40;

const fromSources = (conflict) => conflict.origin === "sources";
const isDisputed = ({ record, conflicts }) => record.answer === null && conflicts.some(fromSources);

export function headline(view) {
  return view.record.answer ?? (isDisputed(view) ? "Your sources disagree" : "Not in your sources");
}

export function answerView(view) {
  const { evidence, conflicts, nearest } = view;
  const disputed = isDisputed(view);
  const others = disputed ? conflicts.filter((conflict) => !fromSources(conflict)) : conflicts;
  return [
    verdict(view),
    disputed && section("What each file says", claims(view)),
    !disputed && evidence.length > 0 && section("Evidence", quotations(evidence)),
    others.length > 0 && section(disputed ? "What the model says" : "Against it", others.map(quotation)),
    !evidence.length && nearest.length > 0 && section("Nearest passages", nearest.map(nearPassage)),
  ].filter(Boolean);
}

function claims({ record, evidence, conflicts }) {
  const claim = (text, shown) => el("div.claim", el("h3", { dir: "auto" }, text), shown);
  const rivals = conflicts.filter(fromSources).map((conflict) => claim(conflict.claim, quotation(conflict)));
  return el("div.claims", claim(record.best_guess, quotations(evidence)), rivals);
}

function verdict(view) {
  const { record } = view;
  const title = headline(view);
  const answered = record.answer !== null;
  const reason = isDisputed(view)
    ? "Your files give different answers, so none is chosen for you."
    : "Nothing that was found settles it. Try other words, or fewer filters.";
  const witness = (name, [tone, ...finding]) => el("div", el("dt", name), el(`dd.${tone}`, finding));
  return el(
    `section.card.verdict.${answered ? "answered" : "withheld"}`,
    { "aria-label": "Answer" },
    el(title.length > LONG_ANSWER ? "h2.long" : "h2", { dir: "auto" }, title),
    !answered && el("p.reason", reason),
    el(
      "dl.witnesses",
      answered && witness("Confidence", ["figure", percent(record.confidence), meter(record.confidence)]),
      witness("Your sources", sourcesFinding(view)),
      witness("The language model", modelFinding(view)),
    ),
    record.notes?.map((note) => el("p.note", withCode(note))),
  );
}

function sourcesFinding({ evidence, conflicts }) {
  const rivals = conflicts.filter(fromSources);
  if (rivals.length) return ["against", `Give ${rivals.length + 1} different answers`];
  if (!evidence.length) return ["silent", "Do not say"];
  if (evidence.some((item) => item.hop)) return ["for", "Lead to it in two steps"];
  const computed = evidence.find((item) => item.shape === "computed");
  if (computed) return ["for", computed.kind === "table" ? "Computed from a table" : "Gathered from their facts"];
  return ["for", `State it in ${plural(evidence.length, "place")}`];
}

function modelFinding({ record, conflicts }) {
  if (record.generation === "skipped") return ["silent", "Was not asked"];
  if (record.generation === "failed") return ["caution", "Could not be asked"];
  if (record.basis === "both") return ["for", "Agrees"];
  if (record.basis === "model") return ["caution", `Guesses “${record.best_guess}”, with no source`];
  const conflict = conflicts.find((conflict) => !fromSources(conflict));
  if (conflict) return ["against", `Says “${conflict.claim}” instead`];
  return ["silent", record.answer === null ? "Does not settle it" : "Does not confirm it"];
}
