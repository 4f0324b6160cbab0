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
  history.replaceState(null, "", to(here().page, query));
}

/** Draws the page again, after a change to the hub or to `query`. */
export function refresh(query) {
  if (query) note(query);
  dispatchEvent(new Event("refresh"));
}
