// The difference between two texts, word by word.

import { h } from "./dom.js";

// Past this many pairs of words, the changed middle is shown as replaced whole.
const MOST_PAIRS = 2_000_000;

function steps(old, now) {
  if (old.length * now.length > MOST_PAIRS) return [["del", old.join("")], ["ins", now.join("")]];
  const common = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      common[i][j] = old[i] === now[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const found = [];
  for (let i = 0, j = 0; i < old.length || j < now.length; ) {
    if (old[i] === now[j]) found.push(["span", (j++, old[i++])]);
    else if (j === now.length || (i < old.length && common[i + 1][j] >= common[i][j + 1])) found.push(["del", old[i++]]);
    else found.push(["ins", now[j++]]);
  }
  return found;
}

export function difference(before, after) {
  const [old, now] = [before, after].map((text) => text.match(/\s*[\p{L}\p{N}_]+|\s*[^\s]|\s+/gu) ?? []);
  let start = 0, end = 0;
  const shorter = Math.min(old.length, now.length);
  while (start < shorter && old[start] === now[start]) start++;
  while (end < shorter - start && old.at(-1 - end) === now.at(-1 - end)) end++;
  const middle = steps(old.slice(start, old.length - end), now.slice(start, now.length - end));
  const runs = [];
  for (const [tag, text] of [["span", old.slice(0, start).join("")], ...middle, ["span", old.slice(old.length - end).join("")]]) {
    if (runs.at(-1)?.[0] === tag) runs.at(-1)[1] += text;
    else if (text) runs.push([tag, text]);
  }
  return h("p.text.diff", runs.map(marked));
}

/** The space before a changed word is not marked, unless it is all that changed. */
function marked([tag, text]) {
  const words = text.trimStart() || text;
  return [text.slice(0, text.length - words.length), h(tag, words)];
}
