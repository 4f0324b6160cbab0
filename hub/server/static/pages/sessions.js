import { note, to } from "../address.js";
import { call } from "../api.js";
import { done } from "../changes.js";
import { fill, h, icon, keepingFocus } from "../dom.js";
import { watchSessions } from "../live.js";
import { badge, button, command, empty, extended, filter, heading, key, notes, problem, who } from "../widgets.js";
import { count, number, when } from "../words.js";

const STEPS = { prompt: ["prompt", "indigo"], reply: ["reply", "green"], shell: ["command"], tool: ["file"], commit: ["commit", "pink"] };
const PAGE = 25;
const PAUSE = 250;

export const stepBadge = ({ event }) => badge(...(STEPS[event] ?? [event]));

/** One click saves the passage, as it is shown, in its own project. */
export function keepButton(passage) {
  const keep = async () => {
    const reply = await call("past.keep", { id: passage.id, content: passage.content });
    done(reply.status === "created" ? `Kept as a memory in ${passage.project ?? "global memory"}.` : "The hub knew that already.", reply);
  };
  return button("Keep as memory", keep, { kind: "quiet", "data-focus": `keep ${passage.id}` });
}

export default async function page(query, signal) {
  const known = call("overview"), results = h(".stack");
  let latest = 0, timer;

  async function look() {
    const wanted = { project: query.project, agent: query.agent };
    if (query.q?.trim()) return hits(await call("search", { ...wanted, query: query.q, in: [query.in || "sessions"], limit: PAGE }));
    if (query.in) return h(".card", empty("search", "Search the commits", "Type what you want to know. Only those that `hub index --commits` has read are searched."));
    const at = Math.max(1, parseInt(query.page) || 1);
    const reply = await call("past.sessions", { ...wanted, limit: PAGE, offset: (at - 1) * PAGE });
    const turn = (label, step, possible) => button(label, async () => (await change({ page: at + step }), scrollTo(0, 0)), { disabled: !possible });
    return [
      notes(reply),
      reply.sessions.length ? h(".card.flush", h("ul.rows", reply.sessions.map(row))) : h(".card", nothing(query.project || query.agent || at > 1 || reply.more)),
      (at > 1 || reply.more) && h("nav.pager", { "aria-label": "Paging" }, turn("Previous", -1, at > 1), h("span.muted", `Page ${number(at)}`), turn("Next", 1, reply.more)),
    ];
  }

  async function load() {
    const mine = ++latest, found = await look().catch(problem);
    // A slow reply must not replace that to a later keystroke.
    if (mine === latest && !signal.aborted) keepingFocus(() => fill(results, found));
  }

  function change(changes) {
    if (signal.aborted) return;
    note(Object.assign(query, { page: "" }, changes));
    return load();
  }

  const oninput = (event) => {
    clearTimeout(timer);
    timer = setTimeout(() => change({ q: event.target.value }), PAUSE);
  };
  const choice = (label, name, options) => filter(label, options, query[name], (value) => change({ [name]: value }));
  await load();
  // Hits stay as they are, so that none moves from under a click.
  watchSessions(signal, () => query.q?.trim() || load());
  return [
    heading("Sessions", "What was said and done, and what the hub added."),
    h(".search", icon("search"),
      h("input", { type: "search", "aria-label": "Search the past", placeholder: "Search the past", autocomplete: "off", "data-focus": "past", value: query.q, oninput }), key("/")),
    h(".filters",
      choice("Search in", "in", [["", "Sessions"], ["commits", "Commits"]]),
      extended(choice("Project", "project", [["", "All projects"]]), known.then(({ projects }) => projects.map((one) => [one.key, one.name]))),
      // A tool may have transcripts without ever having connected.
      extended(choice("Tool", "agent", [["", "All tools"]]), known.then(({ agents }) => [...new Set([...agents, "claude-code", "codex", "gemini"])].sort().map((name) => [name, name])))),
    results,
  ];
}

function nothing(isNarrowed) {
  if (isNarrowed) return empty("search", "No sessions here", "Try fewer filters.");
  return empty("sessions", "No sessions yet", "Hooks add new ones by themselves. This reads the transcripts that your tools have kept:", command("hub index --sessions"));
}

function row(one) {
  return h("li", h(".summary",
    h("a.text", { href: to("session", { agent: one.agent, session: one.session }), "data-focus": one.agent + one.session }, one.title),
    h(".byline", who(one.agent), h("bdi", one.project ?? "no project"), when(one.latest), h("span", count(one.turns, "turn")),
      one.deliveries > 0 && badge(count(one.deliveries, "delivery"), "blue"))));
}

function hits(reply) {
  const hit = (one) => h("li", h(".summary",
    h("p.text", one.content),
    h(".spread",
      h(".byline", one.commit ? h("code", one.commit.slice(0, 10)) : [stepBadge(one), who(one.agent)], one.weak && badge("weak match", "amber"), h("bdi", one.project ?? "no project"), when(one.created_at)),
      h(".actions.small", keepButton(one),
        !one.commit && h("a.button", { href: to("session", { agent: one.agent, session: one.session, around: one.id }) }, "Open the session")))));
  const found = reply.past ?? [];
  return [notes(reply), found.length ? h(".card.flush", h("ul.rows", found.map(hit))) : h(".card", empty("search", "Nothing matches", "Try other words, or fewer filters."))];
}
