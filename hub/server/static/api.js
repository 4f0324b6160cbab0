// Calls to the hub. The key is kept by origin, so a server on another port gets the cookie but not this.

const given = document.querySelector('meta[name="key"]');
if (given.content) {
  localStorage.setItem("key", given.content);
  history.replaceState(null, "", "/ui");
}
given.remove();

export class Failure extends Error {
  constructor({ code, message, hint }) {
    super(message);
    Object.assign(this, { code, hint });
  }
}

async function post(path, body) {
  const headers = { "Content-Type": "application/json", "X-Hub-Key": localStorage.getItem("key") ?? "" };
  let response, reply;
  try {
    response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
    reply = await response.json();
  } catch {
    throw new Failure({ code: "unreachable", message: "The hub does not answer.", hint: "Run `hub start`, then try again." });
  } finally {
    dispatchEvent(new CustomEvent("reached", { detail: Boolean(reply) }));
  }
  // The owner has no rate limit, so 429 too means that the sign-in was refused.
  if ([401, 429].includes(response.status)) dispatchEvent(new Event("signedout"));
  if (reply.error) throw new Failure(response.ok ? reply.error : { code: "refused", message: reply.error });
  return reply.result;
}

export const call = (operation, given = {}) => post("/ui/call", { operation, arguments: given });

/** A read, as the owner or as the agent that the address names. */
export function read(query, operation, given) {
  return query.as ? call("view_as", { agent: query.as, auth: query.auth, operation, arguments: given }) : call(operation, given);
}

export async function signOut() {
  await post("/ui/leave");
  localStorage.removeItem("key");
  dispatchEvent(new Event("signedout"));
}

/** Repeats `work` while the tab is in view, never two at once, until the signal ends it. */
export function poll(seconds, signal, work) {
  const next = () => setTimeout(async () => {
    if (signal.aborted) return;
    try {
      if (!document.hidden) await work();
    } catch (error) {
      // The frame says when the hub is down.
      if (error.code !== "unreachable") throw error;
    } finally {
      next();
    }
  }, seconds * 1000);
  next();
}
