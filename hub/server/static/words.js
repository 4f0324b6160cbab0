// Numbers, times and names, as they are shown.

import { h } from "./dom.js";

export const number = (value) => value.toLocaleString("en");
export const count = (value, one = "memory", many = one.replace(/y$/, "ie") + "s") => `${number(value)} ${value === 1 ? one : many}`;
export const spaced = (name) => name.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const bytes = (size) => (size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`);
export const day = (moment, more) => new Date(moment).toLocaleDateString(undefined, { day: "numeric", month: "short", ...more });

export function clip(text, most) {
  const letters = [...text.slice(0, most * 4).replace(/\s+/g, " ")];
  return letters.length > most ? `${letters.slice(0, most - 1).join("").trimEnd()}…` : letters.join("");
}

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

export function when(moment) {
  const seconds = (new Date(moment) - Date.now()) / 1000;
  const [unit, length] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  let text = unit ? relative.format(Math.trunc(seconds / length), unit) : "just now";
  if (Math.abs(seconds) > 30 * 86400) text = day(moment, { year: "numeric" });
  return h("time", { datetime: moment, title: new Date(moment).toLocaleString() }, text);
}

/** The hub's own messages mark commands with backticks. */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

const CODE = /^ {0,3}(`{3,})([^`\n]*)\n([^]*?)\n {0,3}\1[ \t]*$\n?|(?<!`)(`{1,3})(?!`)([^\n]{1,1000}?)(?<!`)\4(?!`)/gm;

/** Others' words, with what they mark as code in a code font. Nothing but the backticks is left out. */
export function marked(text) {
  // Fences that never close cost the square of the length.
  if (text.length > 20_000) return text;
  const parts = [];
  let at = 0;
  for (const { 0: whole, 1: fence, 2: language, 3: block, 5: inline, index } of text.matchAll(CODE)) {
    parts.push(text.slice(at, index), fence ? h("code.block", language && h("small.muted", `${language}\n`), block) : h("code", inline));
    at = index + whole.length;
  }
  return [...parts, text.slice(at)];
}
