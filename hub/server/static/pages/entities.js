import { refresh, to } from "../address.js";
import { call } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { edit } from "../editor.js";
import { watch } from "../live.js";
import { badge, button, card, empty, heading, summaries, toneOf, who } from "../widgets.js";
import { count, marked, number, when } from "../words.js";

const MOST_LISTED = 5000, MOST_SHOWN = 120;
// The types that say what an entity is. Any other says only what was written about it.
const KINDS = ["person", "organization", "place", "project", "event", "skill", "resource"];

export default async function page(query, signal) {
  if (query.name) return profile(query.name, signal);
  const { entities } = await call("entities", { limit: MOST_LISTED });
  const top = heading("Entities", "The people and things that memories are about.");
  watch(signal, () => document.querySelector("main input")?.value || refresh());
  if (!entities.length) return [top, h(".card", empty("entities", "No entities yet", "One appears when a memory says whom or what it is about."))];
  entities.sort((one, other) => other.memories - one.memories);
  const results = h(".stack");
  const tile = (one) => h("li", h("a.card.tile", { href: to("entities", { name: one.name }) },
    h("span.avatar", { class: toneOf(one.type), "aria-hidden": "true" }, [...one.name][0].toUpperCase()),
    h("span", h("strong.text", one.name), h("small.muted", KINDS.includes(one.type) && `${one.type} · `, count(one.memories)))));
  const show = (words) => {
    const found = entities.filter((one) => one.name.toLowerCase().includes(words.trim().toLowerCase()));
    fill(results,
      found.length ? h("ul.tiles", found.slice(0, MOST_SHOWN).map(tile)) : h(".card", empty("search", "Nothing matches", "Try another name.")),
      found.length > MOST_SHOWN && h("p.muted", `These are the ${MOST_SHOWN} best known of ${number(found.length)}. Type a name to find others.`));
  };
  show("");
  const input = h("input", { type: "search", "aria-label": "Find an entity", placeholder: "Find an entity", oninput: () => show(input.value) });
  return [top, h(".search", icon("search"), input), results];
}

async function profile(name, signal) {
  watch(signal);
  const { memories, total } = await call("list", { entity: name, limit: 25 });
  const briefing = total ? (await call("briefing", { entity: name })).briefing : null;
  return [
    heading(h("bdi", name), `What your agents know: ${count(total)}.`,
      total > 0 && h("a.button", { href: to("graph", { id: memories[0].id }) }, "Show in graph"),
      button([icon("plus"), "Add memory"], () => edit(null, { entity: name }), { kind: "primary" })),
    card("Briefing", briefing
      ? [h("p.text.lead", marked(briefing.summary)), h(".byline", who(briefing.agent), when(briefing.at), briefing.stale && badge("its sources have changed since", "amber"))]
      : h("p.muted", "No agent has summed this up yet. Ask one for a briefing, and it is kept here.")),
    total > 0 && card("Memories", summaries(memories), total > memories.length && h("a", { href: to("memories", { entity: name }) }, `All ${number(total)}`)),
  ];
}
