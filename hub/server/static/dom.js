// The only way in which pages make elements. A string is always text, never markup.

// What a model reads and a person cannot see, and where that is spelling. As in render/text.py.
const UNSEEN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufff9-\ufffb\p{Default_Ignorable_Code_Point}]+/gu;
const SPELLING = new RegExp([
  /(?<=[\u0590-\u1cff\ufb1d-\ufefc])[\u061c\u180b-\u180f\u200b-\u200f]/u,
  /(?<=[\xa9\xae\u203c-\u3299\u{1f000}-\u{1faff}])(?:[\ufe0e\ufe0f]\u200d?|\u200d)/u,
  /(?<=[#*0-9])\ufe0f(?=\u20e3)/u,
  /(?<=\u{1f3f4})\u{e0067}\u{e0062}(?:\u{e0065}\u{e006e}\u{e0067}|\u{e0073}\u{e0063}\u{e0074}|\u{e0077}\u{e006c}\u{e0073})\u{e007f}/u,
].map((one) => one.source).join("|"), "uy");

function revealed(text) {
  return text.replace(UNSEEN, (run, at) => {
    SPELLING.lastIndex = at;
    if (SPELLING.exec(text)?.[0] === run) return run;
    return [...run].map((one) => `\\u{${one.codePointAt(0).toString(16)}}`).join("");
  });
}

function build(element, classes, parts) {
  if (classes.length) element.classList.add(...classes);
  const [first] = parts;
  const given = first?.constructor === Object ? parts.shift() : {};
  fill(element, parts);
  for (const [name, value] of Object.entries(given)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") element.classList.add(value);
    else if (name === "value") element.value = value;
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

/** h("a.button", {href}, "text", child, [children]) */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), classes, parts);
}

export function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

/** Children that are false, empty or missing are left out. */
export function fill(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => child || child === 0);
  element.replaceChildren(...kept.map((child) => (typeof child === "string" ? revealed(child) : child)));
  return element;
}

/** Runs `redraw`, then gives the focus back to the element with the same `data-focus`. */
export function keepingFocus(redraw) {
  const before = document.activeElement;
  redraw();
  if (before.isConnected) return;
  const same = [...document.querySelectorAll("[data-focus]")].find((one) => one.dataset.focus === before.dataset.focus);
  (same ?? document.querySelector("main h1"))?.focus({ preventScroll: true });
}

/** Whether a key press is meant for a field, a dialog or the browser, and so is no shortcut. */
export function isTaken(event) {
  const typing = event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
  return Boolean(typing) || event.ctrlKey || event.metaKey || event.altKey;
}

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const ICONS = {
  memories: "M5 3h10a1 1 0 0 1 1 1v13l-6-3.5L4 17V4a1 1 0 0 1 1-1",
  overview: "M3.9 15.5a7.5 7.5 0 1 1 12.2 0zM10 12l3-4.5",
  sessions: "M3 4h14v10H9l-4 3v-3H3zM6.5 7.5h7M6.5 10.5h4",
  inbox: "M3 11l2-7h10l2 7v5H3zM3 11h4l1 2h4l1-2h4",
  agents: "M10 2.5l6 2.5v5c0 3.5-2.5 6-6 7.5C6.5 16 4 13.5 4 10V5zM7.5 10l2 2 3-4",
  graph: `${ring(5, 6, 2)}${ring(15, 5, 2)}${ring(10, 15, 2)}M7 5.8l6-.6M6 8l3 5M14.2 7l-3.3 6`,
  entities: `${ring(10, 7, 3)}M4 17c.5-3 3-4.5 6-4.5s5.5 1.5 6 4.5`,
  progress: "M4 17v-5M8 17V7M12 17v-7M16 17V3",
  archive: "M3 4h14v4H3zM4.5 8v8h11V8M8 11h4",
  activity: "M2 10h4l2-6 4 12 2-6h4",
  status: "M3 4h14v5H3zM3 11h14v5H3zM6 6.5h1M6 13.5h1",
  search: `${ring(9, 9, 5.5)}M13 13l4 4`,
  plus: "M10 4v12M4 10h12",
  minus: "M4 10h12",
  fit: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
  check: "M4 10.5l4 4 8-9",
  close: "M5 5l10 10M15 5L5 15",
  theme: `${ring(10, 10, 7)}M10 3v14M10 7h5M10 10h6M10 13h5`,
  leave: "M8 3H4v14h4M8 10h9M14 7l3 3-3 3",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
}
