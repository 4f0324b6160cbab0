// Pans and zooms a scene within an SVG, by pointer, wheel, pinch or keys.

import { HEIGHT, WIDTH } from "./layout.js";

const STEP = 60;
const ARROWS = { ArrowLeft: [STEP, 0], ArrowRight: [-STEP, 0], ArrowUp: [0, STEP], ArrowDown: [0, -STEP] };

export function viewport(canvas, scene, nodes) {
  let x = 0, y = 0, scale = 1;
  const pointers = new Map();

  function pan(dx, dy) {
    x += dx;
    y += dy;
    scene.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }

  function zoom(factor, atX = canvas.clientWidth / 2, atY = canvas.clientHeight / 2) {
    const change = Math.max(0.15, Math.min(3, scale * factor)) / scale;
    scale *= change;
    pan((atX - x) * (1 - change), (atY - y) * (1 - change));
  }

  function centre(node) {
    pan(canvas.clientWidth / 2 - node.x * scale - x, canvas.clientHeight / 2 - node.y * scale - y);
  }

  /** `least` keeps the labels legible, at the price of not showing every node. */
  function fit(least = 0.15) {
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) => [Math.min, Math.max].map((end) => end(...nodes.map((one) => one[axis]))));
    const room = Math.min(canvas.clientWidth / (right - left + WIDTH + 20), canvas.clientHeight / (bottom - top + 2 * HEIGHT));
    scale = Math.max(least, Math.min(1.2, room));
    centre({ x: (left + right) / 2, y: (top + bottom) / 2 + 10 });
  }

  function reveal(node) {
    const inside = (at, size) => at > 20 && at < size - 20;
    if (!inside(x + node.x * scale, canvas.clientWidth) || !inside(y + node.y * scale, canvas.clientHeight)) centre(node);
  }

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { left, top } = canvas.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.clientX - left, event.clientY - top);
  }, { passive: false });
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button || event.target.closest(".node")) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  canvas.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((one) => one !== last);
    const gap = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
    if (other) zoom(gap(event) / gap(last));
    else pan(event.clientX - last.clientX, event.clientY - last.clientY);
    pointers.set(event.pointerId, event);
  });
  canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("keydown", (event) => {
    const factor = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(factor || ARROWS[event.key])) return;
    event.preventDefault();
    if (factor) zoom(factor);
    else pan(...ARROWS[event.key]);
  });
  return { zoom, fit, reveal };
}
