import { refresh, to } from "../address.js";
import { call } from "../api.js";
import { act, done, quotes } from "../changes.js";
import { difference } from "../diff.js";
import { h, isTaken } from "../dom.js";
import { watch } from "../live.js";
import { badge, button, byline, dialog, empty, heading, key, notes, summary, tabs, toast, who } from "../widgets.js";
import { capital, marked, number, when } from "../words.js";
import { evidence } from "./memory.js";

// For each kind: its tab, its badge, and a function that gives an item's title, body and choices.
const KINDS = {
  secret: ["Secrets", "red", secret],
  proposal: ["Proposals", "indigo", proposal],
  candidate: ["Distilled", "green", proposal],
  conflict: ["Conflicts", "pink", conflict],
  contradiction: ["Contradictions", "amber", contradiction],
  cleanup: ["Clean-up", "grey", cleanup],
};
// Where the cursor was. It stays on its item while others arrive, and moves on once that is settled.
let position = 0, pointed, order;
addEventListener("hashchange", () => ([position, pointed, order] = [0]));
// For this long after the items have moved, a click was meant for the one that was there before.
const SETTLING = 600;
let movedAt = -SETTLING;
const identity = (item) => [item.kind, item.id, item.memories?.map((one) => one.id)].join();

export default async function inbox(query, signal) {
  const reply = await call("inbox", { scan: query.scan });
  const items = reply.items.filter((item) => !query.kind || item.kind === query.kind);
  const total = Object.values(reply.counts).reduce((sum, one) => sum + one);
  const cards = items.map(drawn);
  const point = (index) => {
    position = Math.max(0, Math.min(index, cards.length - 1));
    pointed = items[position] && identity(items[position]);
    cards.forEach((one, at) => one.classList.toggle("current", at === position));
  };
  cards.forEach((one, index) => one.addEventListener("focusin", () => point(index)));
  const same = items.findIndex((item) => identity(item) === pointed);
  point(same < 0 ? position : same);
  addEventListener("drawn", () => {
    const now = items.map(identity).join(" ");
    if (order && !now.startsWith(order)) movedAt = performance.now();
    order = now;
    if (position) cards[position].focus({ preventScroll: same >= 0 });
  }, { signal });
  // A scan on request is too slow to repeat unasked.
  if (!query.scan) watch(signal);
  addEventListener("keydown", (event) => {
    if (isTaken(event) || !cards[position]?.isConnected) return;
    const step = { j: 1, k: -1 }[event.key];
    if (step) {
      point(position + step);
      cards[position].focus();
    } else if (!event.repeat && !cards[position].querySelector("[aria-busy]")) {
      // A held key must not settle what has not been read.
      [...cards[position].querySelectorAll("button")].find((one) => one.ariaKeyShortcuts === event.key)?.click();
    }
  }, { signal });

  const tab = (value, label, size) => [value, label, size > 0 && h("span.count", number(size))];
  const options = [tab("", "All", total), ...Object.entries(KINDS).map(([kind, [label]]) => tab(kind, label, reply.counts[kind]))];
  const rest = (reply.counts[query.kind] ?? total) - items.length;
  return [
    heading("Inbox", ["What waits for you. ", h("span.keys", h("kbd", "J"), " and ", h("kbd", "K"), " move, and one key settles.")]),
    tabs("Kinds", options, query.kind ?? "", (kind) => to("inbox", { ...query, kind })),
    !reply.scanned && h("p.note.spread", "This hub is large, so it is searched for secrets only when you ask. That can take minutes.",
      button("Scan now", () => refresh({ ...query, scan: "true" }))),
    cards.length ? cards : h(".card", empty("check", "Nothing waits for you", "Proposals, conflicts and suggestions will arrive here.")),
    rest > 0 && h("p.muted", `${number(rest)} more will follow as you settle these.`),
    notes(reply),
  ];
}

function drawn(item) {
  const [label, tone, describe] = KINDS[item.kind];
  const { title, body, choices } = describe(item);
  const choice = ([shortcut, text, work], index) =>
    button([text, shortcut.length === 1 && key(shortcut.toUpperCase())], work, { kind: !index && "primary", "aria-keyshortcuts": shortcut });
  const actions = h(".actions", choices.map(choice));
  // A key's click has no `detail`, and the second of a double click has 2.
  const isStray = (event) => event.detail > 1 || (event.detail && performance.now() - movedAt < SETTLING);
  actions.addEventListener("click", (event) => isStray(event) && event.stopPropagation(), { capture: true });
  return h("article.card.item", { tabindex: -1 },
    h(".byline", badge(label.replace(/s$/, ""), tone), h("h2", title), item.at && when(item.at)), body, actions);
}

const settle = (operation, given, text) => async () => done(text, await call(operation, given));

const decide = (operation, id, text) => async () => {
  const undo = async () => {
    const reply = await call("review.undo", { ids: [id] });
    toast(reply.id ? "It waits again." : "It could not be undone.", { notes: reply.notes });
    refresh();
  };
  toast(text, { notes: (await call(operation, { ids: [id] })).notes, undo });
  refresh();
};

function proposal(item) {
  const change = ({ action, memory, was, data, details = [], overtaken }) => h(".version",
    action !== "wrote" && item.kind === "proposal" && h("p.muted", capital(action)),
    memory ? [was ? difference(was, memory.content) : h("p.text", marked(memory.content)), memory.detail && h("p.text.muted", memory.detail), byline(memory)] : null,
    (data ?? memory?.data) && h("pre", JSON.stringify(data ?? memory.data, null, 2)),
    memory?.files && h("p.muted", `Files: ${memory.files.join(", ")}`),
    (overtaken ? details.slice(0, -1) : details).map((line) => h("p.text.muted", line)),
    overtaken && h("p.note", "The memory has changed since this was proposed. The difference is from its present text. If you accept, both versions stay, as a conflict."),
    memory?.evidence && evidence(memory),
    memory?.doubts?.map((doubt) => h("p.note", doubt)));
  return {
    title: item.kind === "proposal" ? [who(item.agent), " proposes a change"] : ["Drawn from a session of ", who(item.agent)],
    body: item.changes.map(change),
    choices: [
      ["a", "Accept", decide("review.accept", item.id, "Accepted.")],
      ["r", "Reject", decide("review.reject", item.id, "Rejected.")],
    ],
  };
}

function conflict(item) {
  const [first] = item.versions;
  const written = item.versions.filter((one) => !one.forgotten);
  const shown = (value) => (value && typeof value === "object" ? JSON.stringify(value) : String(value ?? "none"));
  const differing = ["detail", "type", "project", "domain", "private", "tags", "entity", "data", "when", "files", "commands", "expires_at"]
    .filter((name) => written.some((one) => shown(one[name]) !== shown(first[name])));
  const version = (one) => h(".version",
    h(".byline", h("strong", `Version ${one.number}`), who(one.agent), one.device && `on ${one.device}`, when(one.at)),
    one.forgotten
      ? h("p.muted", `Forgot it${one.reason ? `: ${one.reason}` : "."}`)
      : [h("p.text", one.content), differing.map((name) => h("p.text.muted", `${name}: ${shown(one[name])}`))]);
  const keep = (one) =>
    [String(one.number), one.forgotten ? "Leave it forgotten" : `Keep version ${one.number}`, settle("conflicts.resolve", { id: item.id, keep: one.number }, "Resolved.")];
  return {
    title: { correction: "Edited in two places at once", forgotten: "Edited in one place, forgotten in another", copies: "Scrubbed twice, into two copies" }[item.cause],
    body: h(".pair", item.versions.map(version)),
    choices: item.versions.map(keep),
  };
}

function contradiction({ memories: [newer, older], wider }) {
  const keep = (one, other) => {
    const submit = settle("supersede", { ids: [other.id], by: one.id }, "The other is superseded.");
    const reach = one.private && !other.private ? "is private" : `holds only in ${one.project}`;
    const body = () => [h("p", `The one that you keep ${reach}. Other readers would lose this, with nothing in its place:`), quotes([other])];
    return wider.includes(other.id) ? () => dialog("End it for every reader?", body(), { action: "Supersede", danger: true, submit }) : submit;
  };
  const both = ["b", "Both hold", settle("keep_both", { ids: [newer.id, older.id] }, "Both are kept.")];
  const sides = [["n", "Keep the newer", keep(newer, older)], ["o", "Keep the older", keep(older, newer)]];
  const side = (label, memory) => h(".version", h(".byline", h("strong", label)), summary(memory));
  return {
    title: "These two seem to disagree",
    body: [
      h(".pair", side("Newer", newer), side("Older", older)),
      wider.length > 0 && h("p.note", "They have different readers, so one may be an exception to the other."),
    ],
    choices: wider.length ? [both, ...sides] : [...sides, both],
  };
}

function secret(item) {
  return {
    title: `Today’s rules find: ${Object.keys(item.kinds).join(", ")}`,
    body: [item.content && h("p.text.version", item.content), h("p.muted", "Scrubbing takes it out of the text and its history, for good. The rest is kept.")],
    choices: [["s", "Scrub it", settle("scrub", { ids: [item.id] }, "Scrubbed.")]],
  };
}

function cleanup({ cause, why, memories }) {
  const ids = memories.map((one) => one.id);
  const confirm = ["c", cause === "junk" ? "Keep it" : "It still holds", () => act("confirm", ids)];
  const archive = ["x", "Archive it", () => act("archive", ids)];
  return {
    title: capital(why),
    body: h(ids.length > 1 ? ".pair" : "", memories.map((one) => h(".version", summary(one)))),
    choices: { duplicates: [["m", "Merge them", settle("merge", { ids }, "Merged.")]], junk: [archive, confirm], stale: [confirm, archive] }[cause],
  };
}
