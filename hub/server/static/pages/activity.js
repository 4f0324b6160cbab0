import { refresh, to } from "../address.js";
import { call, poll } from "../api.js";
import { fill, h, keepingFocus } from "../dom.js";
import { badge, button, empty, filter, heading, who } from "../widgets.js";
import { count, day, prose } from "../words.js";

const PAGE = 50;
const ACTIONS = [["", "All actions"], ["write", "Writes"], ["read", "Reads"], ["delivered", "Deliveries"], ["refused", "Refusals"], ["proposed", "Proposals"], ["granted", "Grants"], ["synced", "Sync"]];
const TONES = new Map(Object.entries({ read: "blue", delivered: "blue", refused: "red", erased: "red", revoked: "red", flagged: "red", proposed: "amber", granted: "pink", wrote: "green", corrected: "indigo" }));

export default async function page(query, signal) {
  const results = h(".card.flush"), older = h(".pager");
  const live = h("span.live", { role: "status" }, "Live");
  let limit = PAGE, shown = "", paused = false;

  async function load() {
    const { events } = await call("log", { agent: query.agent, action: query.action, id: query.id, browsing: Boolean(query.mine), limit });
    if (JSON.stringify(events) === shown) return;
    shown = JSON.stringify(events);
    keepingFocus(() => {
      fill(results, events.length ? days(withoutEchoes(events)) : empty("activity", "Nothing has happened yet", "Reads, writes and refusals appear here as they happen."));
      fill(older, events.length >= limit && button("Show older", () => ((limit *= 2), load())));
    });
  }
  const say = (text) => {
    if (live.textContent !== text) live.textContent = text;
    live.classList.toggle("off", text !== "Live");
  };
  const pause = (element) => {
    paused = !paused;
    element.textContent = paused ? "Resume" : "Pause";
    say(paused ? "Paused" : "Live");
  };
  const [known] = await Promise.all([call("overview"), load()]);
  poll(2, signal, () => paused || load().then(() => say(paused ? "Paused" : "Live"), (error) => say(error.message)));
  const change = (name) => (value) => refresh({ ...query, [name]: value });
  const names = [...new Set(["owner", ...known.agents, ...known.authors])];
  return [
    heading("Activity", "Who read, wrote or was refused what.", live, button("Pause", pause)),
    h(".filters",
      filter("Agent", [["", "Everyone"], ...names.map((name) => [name, name])], query.agent, change("agent")),
      filter("Action", ACTIONS, query.action, change("action")),
      h("label.check",
        h("input", { type: "checkbox", checked: Boolean(query.mine), "data-focus": "mine", onchange: (event) => change("mine")(event.target.checked && "1") }),
        "Show what I read here")),
    query.id && h("p.note.blue.spread",
      h("span", "Only the memory ", h("a", { href: to("memory", { id: query.id }) }, query.id.slice(0, 8)), "."),
      h("a", { href: to("activity") }, "Show everything")),
    results,
    older,
  ];
}

// A hook's read and its delivery are one happening.
function withoutEchoes(events) {
  const keys = (event) => event.ids.map((id) => `${event.agent} ${id}`);
  const given = new Set(events.filter((event) => event.trigger).flatMap(keys));
  return events.filter((event) => event.action !== "read" || event.operation !== "hook" || !keys(event).every((key) => given.has(key)));
}

function days(events) {
  const grouped = Map.groupBy(events, (event) => day(event.at, { weekday: "long", year: "numeric" }));
  return [...grouped].map(([date, own]) => [h("h2.day", date), h("ol.events", own.map(row))]);
}

function row(event) {
  const link = (id, text) => h("a.text", { href: to("memory", { id }), "data-focus": event.at + id }, text);
  const { ids, reason, excerpt, operation } = event;
  let subject = ids.length ? h("code", ids[0].slice(0, 8)) : h("span.muted", "no memories");
  if (event.action === "proposed") subject = h("a", { href: to("inbox") }, "A change, sent to the inbox");
  else if (reason) subject = h("span.text", prose(reason));
  else if (excerpt) subject = link(ids[0], excerpt + ([...excerpt].length >= 80 ? "…" : ""));
  else if (ids.length > 1) subject = [count(ids.length), h("span.ids", ids.slice(0, 4).map((id) => link(id, id.slice(0, 8))), ids.length > 4 && "…")];
  return h("li",
    h("time.muted", { datetime: event.at }, new Date(event.at).toLocaleTimeString(undefined, { hourCycle: "h23" })),
    who(event.agent),
    h("span", badge(event.action, TONES.get(event.action))),
    h("span.subject", subject),
    event.trigger
      ? h("small.muted", { title: `Session ${event.session}` }, `${event.trigger} · session ${event.session.slice(0, 8)}`)
      : h("small.muted", [operation, event.channel].filter(Boolean).join(" · ")));
}
