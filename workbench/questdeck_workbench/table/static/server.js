// Talks to the server. The routes and their messages are listed in messages.py.

/** A failure that is worded for the user. */
export class Refusal extends Error {}

export async function request(route, query = {}, body = undefined) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, value]),
  );
  const posted = body !== undefined && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: body instanceof Blob ? body : JSON.stringify(body),
  };
  const response = await fetch(`/api/${route}?${new URLSearchParams(pairs)}`, posted || {}).catch(
    () => {
      throw new Refusal("The server does not answer.");
    },
  );
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(problem.error ?? `The server answered with status ${response.status}.`);
}

export const ask = async (...parts) => (await request(...parts)).json();

/** `onPulse(pulse, first)` hears of each change, and `onLost()` of a broken connection. */
export function listen(onPulse, onLost) {
  let events;
  function connect() {
    events?.close();
    // A browser allows few connections to one server, so a tab in the background gives up its own.
    if (document.hidden) return;
    let first = true;
    events = new EventSource("/api/events");
    events.onmessage = ({ data }) => {
      onPulse(JSON.parse(data), first);
      first = false;
    };
    events.onerror = () => {
      events.close();
      onLost();
      setTimeout(connect, 1000);
    };
  }
  document.addEventListener("visibilitychange", connect);
  connect();
}
