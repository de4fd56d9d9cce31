// Calls to the server.

import { byId } from "./dom.js";

export class Problem extends Error {
  /** `status` is 0 when the server was not reached. */
  constructor(message, status, retryAfter = 0) {
    super(message);
    Object.assign(this, { status, retryAfter });
  }
}

const unreachable = () => new Problem("Check that `comboqa serve` is still running.", 0);

async function call(address, options = {}) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
    const response = await fetch(address, { ...options, headers }).catch(() => Promise.reject(unreachable()));
    if (response.ok) return response;
    if (response.status === 401 && (await askForToken(token))) continue;
    // A proxy's error page is not JSON.
    const { detail } = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
    throw new Problem(detail, response.status, Number(response.headers.get("Retry-After")));
  }
}

/** Whether a token was given. Calls that are refused together share one prompt. */
function askForToken(refused) {
  const dialog = byId("unlock");
  if (refused) byId("unlock-hint").textContent = "That token was refused. Check it, and try again.";
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", byId("token").value.trim());
    event.target.reset();
    dialog.close("given");
  };
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "given"), { once: true });
  });
}

export const get = async (address) => (await call(address)).json();

/** The view of an answer. `onSteps` hears which steps are under way, each time they change. */
export async function ask(request, signal, onSteps) {
  const response = await call("page/ask", { method: "POST", body: JSON.stringify(request), signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let pending = ""; ; ) {
    const { value } = await reader.read().catch(() => ({}));
    if (value === undefined) throw unreachable();
    const lines = (pending + value).split("\n");
    pending = lines.pop();
    for (const { steps, view, detail } of lines.map((line) => JSON.parse(line))) {
      if (view) return view;
      if (detail) throw new Problem(detail, response.status);
      onSteps(steps);
    }
  }
}
