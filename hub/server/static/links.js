// A memory's links: to read, add and remove.

import { to } from "./address.js";
import { call, read } from "./api.js";
import { done } from "./changes.js";
import { fill, h, icon } from "./dom.js";
import { button, dialog, field, iconButton, problem, select, summary } from "./widgets.js";
import { clip, number, spaced } from "./words.js";

const PAUSE = 150;

export async function linksCard(memory, viewer) {
  const own = memory.links ?? [];
  const links = [...(memory.superseded_by ? [{ from: memory.id, to: memory.superseded_by, relation: "superseded_by" }] : []), ...own];
  const other = (link) => (link.from === memory.id ? link.to : link.from);
  // One call takes as many ids as a memory shows links, and no more.
  const groups = [own.map(other), memory.superseded_by ? [memory.superseded_by] : []].filter((ids) => ids.length);
  const linked = (await Promise.all(groups.map((ids) => read(viewer, "get", { ids })))).flatMap((reply) => reply.memories);
  const row = (link) => {
    const target = linked.find((one) => one.id === other(link));
    const unlink = async () => done("Unlinked.", await call("unlink", { links: [link] }));
    const relation = link.from === memory.id ? `${spaced(link.relation)} →` : `← ${spaced(link.relation)}`;
    const removable = !viewer.as && link.relation !== "superseded_by";
    return target && h("li", h("span.relation", relation), summary(target, viewer), removable && iconButton("close", "Remove this link", unlink));
  };
  const mayAdd = !viewer.as && !memory.forgotten;
  return (links.length > 0 || mayAdd) && h("section.card",
    h(".spread", h("h2", "Links"), mayAdd && button([icon("plus"), "Add link"], () => add(memory), { "data-focus": "Add link" })),
    links.length > 0 && h("ul.rows", links.map(row)),
    memory.links_total && h("p.note", `These are ${own.length} of its ${number(memory.links_total)} links. `,
      !viewer.as && h("a", { href: to("graph", { id: memory.id, depth: 1 }) }, "Show in graph")));
}

async function add(memory) {
  const { relations } = await call("overview");
  const found = h(".options", { role: "group", "aria-label": "Memories to link to" });
  let timer;
  async function look() {
    const query = words.value.trim();
    const { memories } = await (query ? call("search", { query, limit: 7 }) : call("list", { limit: 7 }));
    if (query !== words.value.trim()) return;
    const others = memories.filter((one) => one.id !== memory.id);
    const option = (one) => h("label.option", h("input", { type: "radio", name: "to", value: one.id, required: true }), h("span.text", clip(one.content, 120)));
    fill(found, others.length ? others.map(option) : h("p.muted", "Nothing matches."));
  }
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => look().catch((error) => fill(found, problem(error))), PAUSE);
  };
  const words = h("input", { type: "search", autocomplete: "off", autofocus: true, oninput });
  const submit = async (link) => {
    const reply = await call("link", { links: [{ from: memory.id, ...link }] });
    done(reply.undo ? "Linked." : "They were linked already.", reply);
  };
  await look();
  dialog("Add a link", [field("Relation", select(relations, "related", { name: "relation" })), field("Find the other memory", words), found], { action: "Link", submit });
}
