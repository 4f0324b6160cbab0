import { go, refresh, to } from "../address.js";
import { call } from "../api.js";
import { fill, h, svg } from "../dom.js";
import { arrange } from "../layout.js";
import { viewport } from "../viewport.js";
import { FAMILIES, empty, filter, heading, iconButton, notes, summary, toneOf } from "../widgets.js";
import { clip, count, spaced } from "../words.js";

const MOST_NODES = 60;
// Letters in a line of a label.
const LINE = 18;

export default async function page(query, signal) {
  const [reply, known] = await Promise.all([
    query.id ? call("graph", { id: query.id, depth: query.depth ?? 2, limit: MOST_NODES }) : call("graph.recent", { project: query.project, limit: MOST_NODES }),
    !query.id && call("overview"),
  ]);
  const top = query.id
    ? heading("Graph", "The neighbourhood of one memory.",
      filter("Depth", [["1", "1 step away"], ["2", "2 steps away"], ["3", "3 steps away"]], query.depth ?? "2", (depth) => refresh({ ...query, depth })),
      h("a.button", { href: to("graph") }, "Overview"))
    : heading("Graph", "How memories bear on each other, and whom they are about.",
      filter("Project", [["", "All projects"], ...known.projects.map((one) => [one.key, one.name])], query.project, (project) => refresh({ project })));
  if (!reply.memories.length) {
    return [top, h(".card", empty("graph", "Nothing is linked yet", "Links appear as agents save related memories, or with `hub link`."))];
  }
  // The hub's own note on a cut neighbourhood names an argument that the page does not have.
  const cut = query.id && reply.memories.length === MOST_NODES;
  const said = cut ? { notes: [`These are the ${MOST_NODES} nearest. Centre on another memory to go further.`] } : reply;
  return [top, notes(said), drawing(...model(reply), signal)];
}

/** An entity is a node of its own, in the place of links between all that is about it. */
function model({ memories, links }) {
  const nodes = new Map(memories.map((memory) => [memory.id, { memory, label: memory.content }]));
  const edges = links.filter((link) => link.relation !== "same_entity")
    .map((link) => ({ source: nodes.get(link.from), target: nodes.get(link.to), relation: link.relation }));
  for (const { id, entity } of memories.filter((memory) => memory.entity)) {
    const name = `entity ${entity.toLowerCase()}`;
    if (!nodes.has(name)) nodes.set(name, { entity, label: entity });
    edges.push({ source: nodes.get(id), target: nodes.get(name), relation: "about" });
  }
  return [[...nodes.values()], edges];
}

/** A label on two lines at most, broken between words where it has any. */
function lines(label) {
  const letters = [...clip(label, 3 * LINE).trim()];
  if (letters.length <= LINE) return [letters.join("")];
  const space = letters.lastIndexOf(" ", LINE), end = space > 0 ? space : LINE;
  return [letters.slice(0, end).join(""), clip(letters.slice(end).join("").trim(), LINE)];
}

function drawing(nodes, edges, signal) {
  arrange(nodes, edges);
  const panel = h(".card.panel", { "aria-live": "polite" });
  const touches = (node) => (edge) => edge.source === node || edge.target === node;
  const open = (node) => (node.memory ? go("graph", { id: node.memory.id }) : go("entities", { name: node.entity }));

  function choose(node) {
    const own = edges.filter(touches(node));
    for (const edge of edges) edge.element.classList.toggle("near", own.includes(edge));
    for (const one of nodes) one.element.ariaPressed = String(one === node);
    const neighbour = (edge) => {
      const other = edge.source === node ? edge.target : edge.source;
      const relation = edge.source === node ? `${spaced(edge.relation)} →` : `← ${spaced(edge.relation)}`;
      const follow = () => (choose(other), other.element.focus({ preventScroll: true }));
      return h("li", h("button.option", { onclick: follow }, h("span.relation", relation), h("span.text", clip(other.label, 90))));
    };
    fill(panel,
      node.memory ? summary(node.memory) : h("h2.text", node.entity),
      h(".actions", node.memory
        ? [h("a.button", { href: to("graph", { id: node.memory.id }) }, "Centre here"), h("a.button", { href: to("memory", { id: node.memory.id }) }, "Open")]
        : h("a.button", { href: to("entities", { name: node.entity }) }, "Open profile")),
      h("h2", count(own.length, "link")),
      h("ul.options", own.map(neighbour)));
  }

  for (const edge of edges) {
    const { source, target } = edge;
    const angle = (Math.atan2(target.y - source.y, target.x - source.x) * 180) / Math.PI;
    const middle = `translate(${(source.x + target.x) / 2} ${(source.y + target.y) / 2}) rotate(${angle})`;
    edge.element = svg("g.edge", { class: edge.relation === "contradicts" && "opposed" },
      svg("line", { x1: source.x, y1: source.y, x2: target.x, y2: target.y }),
      target.memory && svg("path", { d: "M-4-4l6 4-6 4", transform: middle }));
  }
  for (const node of nodes) {
    const radius = 7 + Math.min(6, edges.filter(touches(node)).length);
    const onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      if (event.key === "Enter" && node.element.ariaPressed === "true") open(node);
      else choose(node);
    };
    node.element = svg("g.node",
      { class: node.memory ? toneOf(node.memory.type) : "entity", transform: `translate(${node.x} ${node.y})`, tabindex: 0, role: "button",
        onclick: () => choose(node), ondblclick: () => open(node), onkeydown },
      svg("circle.halo", { r: radius + 6 }),
      node.memory ? svg("circle.dot", { r: radius }) : svg("rect.dot", { x: -radius, y: -radius, width: 2 * radius, height: 2 * radius, rx: 4 }),
      svg("text", { y: radius + 2 }, lines(node.label).map((line) => svg("tspan", { x: 0, dy: 15 }, `${line} `))));
  }
  const scene = svg("g", edges.map((edge) => edge.element), nodes.map((node) => node.element));
  const canvas = svg("svg.canvas", { tabindex: 0, role: "group", "aria-label": "Graph. Arrow keys pan, plus and minus zoom, and Tab moves between memories." }, scene);
  const view = viewport(canvas, scene, nodes);
  for (const node of nodes) node.element.addEventListener("focus", () => view.reveal(node));
  const degree = (node) => (node.memory?.depth === 0 ? Infinity : node.memory ? edges.filter(touches(node)).length : 0);
  const first = nodes.reduce((best, node) => (degree(node) > degree(best) ? node : best));
  choose(first);
  addEventListener("drawn", () => (view.fit(0.65), view.reveal(first)), { signal });
  const legend = h("ul.legend", Object.entries(FAMILIES).map(([tone, [label]]) => h("li", { class: tone }, label)), h("li.entity", "Entity"));
  return h(".columns.graph",
    h(".card.flush.stage", canvas,
      h(".zoom", iconButton("plus", "Zoom in", () => view.zoom(1.25)), iconButton("minus", "Zoom out", () => view.zoom(0.8)), iconButton("fit", "Fit all", () => view.fit())),
      legend),
    panel);
}
