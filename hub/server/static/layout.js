// Places a graph's nodes by forces. It uses no chance, so the same graph always looks the same.

const ROUNDS = 400;
const SPRING = 120;
// The room that a node and its label take.
export const WIDTH = 140, HEIGHT = 78;

/** Gives each node an `x` and a `y`. Each edge has the nodes `source` and `target`. */
export function arrange(nodes, edges) {
  linkedOrder(nodes, edges).forEach((node, index) => {
    const turn = (2 * Math.PI * index) / nodes.length, radius = 60 * Math.sqrt(nodes.length) + 20 * (index % 3);
    Object.assign(node, { x: radius * Math.cos(turn), y: radius * Math.sin(turn) });
  });
  for (let round = 0; round < ROUNDS; round++) {
    const heat = 1 - round / ROUNDS;
    eachPair(nodes, (one, other, dx, dy) => {
      const force = (260 * heat) / Math.max(dx * dx + dy * dy, 400);
      push(one, other, dx * force, dy * force);
    });
    for (const { source, target } of edges) {
      const dx = target.x - source.x, dy = target.y - source.y;
      const force = 0.15 * heat * (SPRING / (Math.hypot(dx, dy) || 1) - 1);
      push(source, target, dx * force, dy * force);
    }
    for (const node of nodes) {
      node.x *= 1 - 0.03 * heat;
      node.y *= 1 - 0.03 * heat;
    }
    if (heat < 0.6) eachPair(nodes, separate);
  }
}

/** Neighbours start side by side, which leaves few crossings to undo. */
function linkedOrder(nodes, edges) {
  const seen = new Set();
  const visit = (node) => {
    if (seen.has(node)) return;
    seen.add(node);
    for (const { source, target } of edges) if (source === node || target === node) [source, target].forEach(visit);
  };
  nodes.forEach(visit);
  return [...seen];
}

function separate(one, other, dx, dy) {
  const across = WIDTH - Math.abs(dx), down = HEIGHT - Math.abs(dy);
  if (across <= 0 || down <= 0) return;
  if (across < down) push(one, other, ((Math.sign(dx) || 1) * across) / 2, 0);
  else push(one, other, 0, ((Math.sign(dy) || 1) * down) / 2);
}

function eachPair(nodes, visit) {
  for (let i = 0; i < nodes.length; i++) {
    for (let j = i + 1; j < nodes.length; j++) visit(nodes[i], nodes[j], nodes[j].x - nodes[i].x, nodes[j].y - nodes[i].y);
  }
}

function push(one, other, dx, dy) {
  one.x -= dx;
  one.y -= dy;
  other.x += dx;
  other.y += dy;
}
