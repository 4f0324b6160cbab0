import { refresh, to } from "../address.js";
import { call } from "../api.js";
import { act, done } from "../changes.js";
import { difference } from "../diff.js";
import { h, isTaken } from "../dom.js";
import { badge, button, byline, empty, heading, key, notes, summary, tabs, who } from "../widgets.js";
import { capital, number, when } from "../words.js";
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
// Where the cursor was, so that settling an item moves on to the next.
let position = 0;
addEventListener("hashchange", () => (position = 0));

export default async function inbox(query, signal) {
  const reply = await call("inbox", { scan: query.scan });
  const items = reply.items.filter((item) => !query.kind || item.kind === query.kind);
  const total = Object.values(reply.counts).reduce((sum, one) => sum + one);
  const cards = items.map(drawn);
  const point = (index) => {
    position = Math.max(0, Math.min(index, cards.length - 1));
    cards.forEach((one, at) => one.classList.toggle("current", at === position));
  };
  cards.forEach((one, index) => one.addEventListener("focusin", () => point(index)));
  point(position);
  addEventListener("drawn", () => position && cards[position].focus(), { signal });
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
  return h("article.card.item", { tabindex: -1 },
    h(".byline", badge(label.replace(/s$/, ""), tone), h("h2", title), item.at && when(item.at)), body, h(".actions", choices.map(choice)));
}

const settle = (operation, given, text) => async () => done(text, await call(operation, given));

function proposal(item) {
  const change = ({ action, memory, was, data, details = [] }) => h(".version",
    action !== "wrote" && item.kind === "proposal" && h("p.muted", capital(action)),
    memory ? [was ? difference(was, memory.content) : h("p.text", memory.content), memory.detail && h("p.text.muted", memory.detail), byline(memory)] : null,
    (data ?? memory?.data) && h("pre", JSON.stringify(data ?? memory.data, null, 2)),
    memory?.files && h("p.muted", `Files: ${memory.files.join(", ")}`),
    details.map((line) => h("p.text.muted", line)),
    memory?.evidence && evidence(memory),
    memory?.doubts?.map((doubt) => h("p.note", doubt)));
  return {
    title: item.kind === "proposal" ? [who(item.agent), " proposes a change"] : ["Drawn from a session of ", who(item.agent)],
    body: item.changes.map(change),
    choices: [
      ["a", "Accept", settle("review.accept", { ids: [item.id] }, "Accepted.")],
      ["r", "Reject", settle("review.reject", { ids: [item.id] }, "Rejected.")],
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

function contradiction({ memories: [newer, older] }) {
  const keep = (one, other) => settle("supersede", { ids: [other.id], by: one.id }, "The other is superseded.");
  const side = (label, memory) => h(".version", h(".byline", h("strong", label)), summary(memory));
  return {
    title: "These two disagree",
    body: h(".pair", side("Newer", newer), side("Older", older)),
    choices: [
      ["n", "Keep the newer", keep(newer, older)],
      ["o", "Keep the older", keep(older, newer)],
      ["b", "Both hold", settle("keep_both", { ids: [newer.id, older.id] }, "Both are kept.")],
    ],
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
