// What stands in an answer's place: work going on, or a failure.

import { el } from "./dom.js";

const STEPS = {
  wait: "Waiting for the server",
  search: "Searching your files",
  read: "Reading the best passages",
  generate: "Asking the language model",
  compare: "Comparing the two",
};

/** A list that grows as the server reports each step. Returns it, with the function that updates it. */
export function progress(onCancel) {
  const list = el("ol.steps", { "aria-live": "polite" });
  const items = new Map();

  function show(steps) {
    items.get("wait")?.remove();
    for (const step of steps.filter((step) => !items.has(step))) {
      items.set(step, list.appendChild(el("li", STEPS[step])));
    }
    for (const [step, item] of items) item.className = steps.includes(step) ? "busy" : "done";
  }

  show(["wait"]);
  const cancel = el("button.quiet", { type: "button", onclick: onCancel }, "Cancel", el("kbd", "Esc"));
  return [el("div.card.working", list, cancel), show];
}

/** Messages put commands between backticks. */
export const withCode = (message) => message.split(/`([^`]+)`/).map((part, n) => (n % 2 ? el("code", part) : part));

export function notice(tone, title, message, action) {
  return el(`div.notice.${tone}`, el("div", el("h2", title), el("p", withCode(message))), action);
}

export function failure(problem, onRetry) {
  const retry = el("button.quiet", { type: "button", onclick: onRetry }, "Try again");
  const [tone, title] = problem.retryAfter
    ? ["caution", "The server is busy"]
    : ["error", problem.status === 0 ? "The server cannot be reached" : "That did not work"];
  const shown = notice(tone, title, problem.message, retry);
  shown.setAttribute("role", "alert");
  return shown;
}
