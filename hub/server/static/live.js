// Keeps a page true: it notices when the hub's data changes, and when the hub goes and comes back.

import { refresh } from "./address.js";
import { call, poll } from "./api.js";
import { fill, h } from "./dom.js";
import { prose } from "./words.js";

export const outage = h(".outage", { role: "status" });
// The hub's stamp when the page was last drawn.
let drawnAt;

const stamp = () => call("pulse").then((reply) => reply.stamp, () => undefined);

/** Before a page's own requests, so that no change falls between them. */
export async function markDrawn() {
  drawnAt = await stamp();
}

/** Whether a redraw would take something from under the owner's hands. */
export function isInUse() {
  const editing = document.activeElement.matches("input:not([type=checkbox], [type=search]), textarea");
  return editing || !getSelection().isCollapsed || Boolean(document.querySelector("dialog, main[aria-busy], main :is([aria-busy], details[open], :active)"));
}

/** Runs `work` whenever memories, proposals or rights have changed, until the signal ends it. */
export function watch(signal, work = () => refresh()) {
  addEventListener("changed", work, { signal });
}

/** As `watch`, for a page of sessions or deliveries. Those change too often to be in the hub's stamp. */
export function watchSessions(signal, work = () => refresh()) {
  watch(signal, work);
  poll(30, signal, () => isInUse() || work());
}

export function keepLive(signal) {
  addEventListener("reached", ({ detail: isUp }) => {
    if (isUp === !outage.firstChild) return;
    if (!isUp) drawnAt = undefined;
    fill(outage, !isUp && h("p.note.red", prose("The hub does not answer, so this page may be out of date. It recovers once you run `hub start`.")));
  }, { signal });
  poll(2, signal, async () => {
    const before = drawnAt, now = await stamp();
    if (!now || now === drawnAt || before !== drawnAt || isInUse()) return;
    drawnAt = now;
    dispatchEvent(new Event("changed"));
  });
}
