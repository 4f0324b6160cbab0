import { go, to } from "../address.js";
import { call } from "../api.js";
import { done } from "../changes.js";
import { h } from "../dom.js";
import { watchSessions } from "../live.js";
import { badge, button, empty, heading, notes, stateBadges, typeBadge, who } from "../widgets.js";
import { clip, count, day, marked, number } from "../words.js";
import { keepButton, stepBadge } from "./sessions.js";

const REASONS = {
  briefing: ["In the briefing"],
  prompt: ["For the prompt", ", which names "],
  error: ["For an error that it knows"],
  file: ["For a file", " that matches "],
  command: ["For a command", " that matches "],
  guard: ["Its guard stopped a call", " that matches "],
};

export default async function page(query, signal) {
  watchSessions(signal);
  const which = { agent: query.agent, session: query.session };
  const reply = await call("past.timeline", { ...which, offset: Math.max(0, parseInt(query.offset) || 0), around: query.around });
  const { steps, deliveries, offset, limit, total } = reply;
  // The sort is stable, so a delivery follows a step of the same moment.
  const items = [
    ...steps.map((one) => [one.created_at, step(one, one.id === reply.found)]),
    ...[...Map.groupBy(deliveries, (one) => one.at)].map(([at, own]) => [at, delivery(at, own)]),
  ].sort(([one], [other]) => Date.parse(one) - Date.parse(other));
  const turn = (label, at) => button(label, () => go("session", { ...which, offset: at }), { disabled: at < 0 || at >= total });
  const pager = (label) => total > limit && h("nav.pager", { "aria-label": label },
    turn("Earlier", offset - limit), h("span.muted", `Part ${number(offset / limit + 1)} of ${number(Math.ceil(total / limit))}`), turn("Later", offset + limit));
  const about = [who(query.agent), steps[0]?.project && [" in ", h("bdi", steps[0].project)], items.length > 0 && `, ${day(items[0][0], { year: "numeric" })}`];
  // Only on arrival: a redraw must not move the page.
  if (reply.found && !document.querySelector(".story")) {
    addEventListener("drawn", () => document.querySelector(".story .found")?.scrollIntoView({ block: "center" }), { once: true, signal });
  }
  return [
    heading(["Session ", h("code", (query.session ?? "").slice(0, 8))], about, h("a.button", { href: to("sessions") }, "All sessions")),
    notes(reply),
    !deliveries.length && h("p.muted", `No delivery is on record here. Only hooks deliver, and the record goes back ${count(reply.days, "day")}.`),
    pager("Parts"),
    h(".card", items.length ? h("ol.timeline.story", items.map(([, item]) => item)) : empty("sessions", "Nothing to show", "This part of the session was reverted.")),
    pager("More parts"),
  ];
}

const clock = (at) => h("time", { datetime: at, title: new Date(at).toLocaleString() }, new Date(at).toLocaleTimeString(undefined, { hourCycle: "h23" }));

function step(one, isFound) {
  const isCode = ["shell", "tool"].includes(one.event);
  return h("li", { class: isFound && "found" },
    h(".spread", h(".byline", stepBadge(one), clock(one.created_at), isFound && badge("the match", "amber")), one.event !== "tool" && h(".actions.small", keepButton(one))),
    isCode ? h("pre", one.content) : h("p.text", marked(one.content)));
}

function delivery(at, given) {
  return h("li.given",
    h(".byline", badge(`hub delivered ${count(given.length)}`, "blue"), clock(at)),
    h("ul.rows", given.map(handed)));
}

function handed({ at, memory, trigger, matched, unhelpful }) {
  const [reason, link] = REASONS[trigger];
  const why = h("span", reason, matched && [link, h("code", matched)]);
  if (!memory) return h("li", h(".summary", h("p.muted", "A drafted handoff, or a memory that was erased since."), h(".byline", why)));
  const rate = async () => {
    const reply = await call("bulk", { action: "noise", ids: [memory.id] });
    const still = ["file", "command", "guard"].includes(trigger) ? ["Its trigger still brings it. Open the memory to narrow that."] : [];
    done(reply.undo ? "Marked as unhelpful. It ranks a little lower in searches." : "You marked this memory within the last day, and that counts once.", { ...reply, notes: [...(reply.notes ?? []), ...still] });
  };
  const isNewer = Date.parse(memory.updated_at) > Date.parse(at);
  return h("li",
    h(".summary",
      h("a.text", { href: to("memory", { id: memory.id }), "data-focus": at + memory.id }, marked(clip(memory.content, 400))),
      h(".byline", why, typeBadge(memory.type), stateBadges(memory), isNewer && badge("changed since", "amber"))),
    h(".actions.small", unhelpful ? badge("marked unhelpful", "red") : button("Unhelpful", rate, { "data-focus": `rate ${at}${memory.id}` })));
}
