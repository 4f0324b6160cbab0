// The state of a page is in its address: #/page?name=value. So Back, reload and bookmarks work.

export function to(page, query = {}) {
  const text = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#/${page}${text && `?${text}`}`;
}

export function here() {
  const [, page, query] = location.hash.match(/^#\/([^?]*)\??(.*)/) ?? [];
  return { page: page || "memories", query: Object.fromEntries(new URLSearchParams(query)) };
}

export function go(page, query) {
  location.hash = to(page, query);
}

/** Notes a change that the page shows by itself. */
export function note(query) {
  history.replaceState(history.state, "", to(here().page, query));
}

const visits = new Map();

/** What Back brings again with this step of the browser's history: `scroll`, and the `chosen` ids. */
export function visit() {
  if (!history.state) history.replaceState(Math.random(), "");
  if (!visits.has(history.state)) visits.set(history.state, { scroll: 0, chosen: new Set() });
  return visits.get(history.state);
}

/** Draws the page again, after a change to the hub or to `query`. */
export function refresh(query) {
  if (query) note(query);
  visit().chosen.clear();
  dispatchEvent(new Event("refresh"));
}
