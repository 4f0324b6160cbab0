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
