import { go, to } from "../address.js";
import { read } from "../api.js";
import { act, erase, flag } from "../changes.js";
import { cuesCard } from "../cues.js";
import { difference } from "../diff.js";
import { h } from "../dom.js";
import { edit } from "../editor.js";
import { linksCard } from "../links.js";
import { watch } from "../live.js";
import { badge, button, card, facts, hasEnded, heading, notes, stateBadges, typeBadge, who } from "../widgets.js";
import { count, marked, spaced, when } from "../words.js";
import { viewingAs } from "./memories.js";

export default async function page(query, signal) {
  watch(signal);
  const viewer = { as: query.as, auth: query.auth };
  const reply = await read(query, "get", { ids: [query.id], history: true });
  const [memory] = reply.memories;
  const [links, cues] = await Promise.all([linksCard(memory, viewer), !query.as && cuesCard(memory)]);
  return [
    heading(["Memory ", h("code", memory.id.slice(0, 8))], null, !query.as && actions(memory)),
    viewingAs(query),
    notes(reply),
    h(".columns",
      h(".stack",
        h("section.card",
          h(".byline", typeBadge(memory.type), stateBadges(memory)),
          h("p.text.lead", marked(memory.content)),
          memory.detail && h("p.text", marked(memory.detail)),
          memory.data && h("pre", JSON.stringify(memory.data, null, 2)),
          memory.conflicts && h("p.note", "It was edited in two places at once. ", h("a", { href: to("inbox", { kind: "conflict" }) }, "Choose a version"))),
        cues,
        memory.files && card("Code", code(memory)),
        memory.evidence && card("Evidence", evidence(memory)),
        links,
        card("History", history(memory.history))),
      card("Details", details(memory, viewer))),
  ];
}

function actions(memory) {
  const ids = [memory.id];
  const simple = (label, action) => button(label, () => act(action, ids));
  const hidden = memory.forgotten || memory.permanence === "archived" || hasEnded(memory) || memory.expired;
  return [
    hidden && button("Restore", () => act("restore", ids), { kind: "primary" }),
    !memory.forgotten && [
      button("Correct", () => edit(memory), { kind: !hidden && "primary" }),
      simple("Confirm", "confirm"),
      button("Flag", () => flag(ids)),
      memory.permanence === "canonical" ? simple("Unpin", "unpin") : simple("Pin", "pin"),
      memory.permanence !== "archived" && simple("Archive", "archive"),
      simple("Forget", "forget"),
    ],
    button("Erase", () => erase(ids, () => go("memories")), { kind: "danger" }),
  ];
}

function details(memory, viewer) {
  const among = (filter, label) => h("a", { href: to("memories", { ...filter, ...viewer }) }, label);
  return [
    facts([
      ["Author", among({ agent: memory.agent }, who(memory.agent))],
      ["First by", memory.created_by && who(memory.created_by)],
      ["Edited by", memory.edited_by && who(memory.edited_by)],
      ["Through", [memory.channel, memory.device].filter(Boolean).join(" on ")],
      ["Source", [memory.source, memory.origin].filter(Boolean).join(", from ")],
      ["Confidence", `${Math.round(memory.confidence * 100)}%`],
      ["Project", memory.project ?? "global"],
      ["Domain", among({ domain: memory.domain }, memory.domain)],
      ["About", memory.entity && h("a", { href: to("entities", { name: memory.entity }) }, memory.entity)],
      ["When", viewer.as && memory.when],
      ["Commands", viewer.as && memory.commands && h(".byline", memory.commands.map((command) => h("code", command)))],
      ["Tags", memory.tags.length > 0 && h(".byline", memory.tags.map((tag) => among({ tags: tag }, `#${tag}`)))],
      ["Written", when(memory.created_at)],
      ["Changed", memory.updated_at && when(memory.updated_at)],
      ["Expires", memory.expires_at && when(memory.expires_at)],
      ["True until", memory.valid_to && when(memory.valid_to)],
      ["Branch", memory.branch],
      ["Commit", memory.commit && h("code", memory.commit.slice(0, 10))],
      ["Reference", memory.ref],
    ]),
    !viewer.as && h(".actions",
      !memory.forgotten && h("a.button", { href: to("graph", { id: memory.id }) }, "Show in graph"),
      h("a.button", { href: to("activity", { id: memory.id }) }, "Who read it")),
  ];
}

function code(memory) {
  const row = (file) => {
    const change = memory.changed_files?.find((one) => one.file === file);
    const state = change && { changed: "changed since", gone: "gone", renamed: `renamed to ${change.to}` }[change.state];
    return h("li.spread", h("code", file), change ? badge(state, "amber") : badge("no change seen"));
  };
  return [
    memory.changed_files && h("p.muted", "The code has moved on since this was written. Confirm it if it still holds, or correct it."),
    h("ul.rows", memory.files.map(row)),
  ];
}

export function evidence(memory) {
  const piece = (one) => h("li", h(".byline", who(one.agent), spaced(one.kind), when(one.at)), one.excerpt && h("blockquote.text", one.excerpt));
  const rest = memory.evidence_total - memory.evidence.length;
  return [h("ul.evidence", memory.evidence.map(piece)), rest > 0 && h("p.muted", `And ${count(rest, "other piece")}.`)];
}

function history(events) {
  const whole = (event) => [event.content, event.detail].filter(Boolean).join("\n");
  let last;
  const rows = events.map((event) => {
    const before = last, revised = "content" in event;
    if (revised) last = event;
    return h("li",
      h(".byline", h("strong", who(event.agent), ` ${event.action}`), event.channel, when(event.at)),
      revised && (before ? whole(before) !== whole(event) && difference(whole(before), whole(event)) : h("p.text", marked(whole(event)))),
      event.changes?.map((one) => h("p.diff", `${one.label === "entity" ? "about" : spaced(one.label)}: `, h("del.text", one.was), " ", h("ins.text", one.now))),
      event.note && h("blockquote.text", event.note));
  });
  return h("ol.timeline", rows.reverse());
}
