// Talks to the server. The routes and their messages are listed in messages.py.

import { _ } from "./words.js";

// The server repeats its pulse every ten seconds. A phone that changes network is not told.
const LONGEST_SILENCE = 25_000; // ms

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
  const response = await fetch(`api/${route}?${new URLSearchParams(pairs)}`, posted || {}).catch(
    () => {
      throw new Refusal(_("The server does not answer."));
    },
  );
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(problem.error ?? `The server answered with status ${response.status}.`);
}

export const ask = async (...parts) => (await request(...parts)).json();

/** `onPulse(pulse, run)` hears of each change, and `onLost()` of a broken connection.
 *
 * `run` is another whenever the server has started again. */
export function listen(onPulse, onLost) {
  let events;
  let retry;
  function connectIn(delay) {
    clearTimeout(retry);
    retry = setTimeout(connect, delay);
  }
  function connect() {
    events?.close();
    clearTimeout(retry);
    // A browser allows few connections to one server, so a tab in the background gives up its own.
    if (document.hidden) return;
    events = new EventSource("api/events");
    connectIn(LONGEST_SILENCE);
    events.onmessage = ({ data, lastEventId }) => {
      connectIn(LONGEST_SILENCE);
      onPulse(JSON.parse(data), lastEventId);
    };
    events.onerror = () => {
      events.close();
      onLost();
      connectIn(1000);
    };
  }
  document.addEventListener("visibilitychange", connect);
  addEventListener("online", connect);
  connect();
}
