// What the page knows of the game. Requests go one at a time, so an old answer never wins.

import { ask, listen } from "./server.js";

const LINES = 400;
const SEEN_BY_KEY = "questdeck-viewer";

export const game = {
  project: null,
  table: null,
  report: null,
  edition: 0, // rises whenever the content may have changed
  offline: false,
  lines: LINES,
  // "turns" has people pass the screen round. Else "decider", "none", "all" or a seat's number.
  seenBy: remembered() ?? "turns",
  holder: null, // the seat whose person has the screen
};

function remembered() {
  try {
    return sessionStorage.getItem(SEEN_BY_KEY);
  } catch {
    return null;
  }
}

const watchers = [];
export const watch = (draw) => watchers.push(draw);
export const repaint = () => game.table && watchers.forEach((draw) => draw(game));

let queue = Promise.resolve();
let waiting = 0;

function inTurn(work) {
  waiting += 1;
  document.body.setAttribute("aria-busy", true);
  const done = queue.then(work).finally(() => {
    waiting -= 1;
    document.body.setAttribute("aria-busy", waiting > 0);
  });
  queue = done.catch(() => {});
  return done;
}

export const isPerson = (table, seat) => seat != null && !table.seats[seat]?.bot;
export const people = (table) => table.seats.filter((seat) => !seat.bot).length;
export const passesRound = (table) =>
  game.seenBy === "turns" && table.has_secrets && people(table) > 1;

/** The `seat` of a request, or null to leave it to the server. */
export function seatAsked(table = game.table) {
  if (!table) return null;
  if (game.seenBy === "turns") return passesRound(table) ? game.holder : null;
  if (game.seenBy === "decider")
    return isPerson(table, table.deciding) ? table.deciding : table.viewer;
  return Number(game.seenBy) >= table.seats.length ? null : game.seenBy;
}

const query = (table) => ({ seat: seatAsked(table), lines: game.lines });

async function take(table, seat) {
  if (JSON.stringify(table.setup) !== JSON.stringify(game.table?.setup)) game.holder = null;
  // The answer may itself change which seat it should have been for.
  if (seatAsked(table) !== seat) table = await ask("table", query(table));
  const before = game.project && game.table?.pulse;
  if (
    table.pulse.content !== before?.content ||
    table.setup?.mission !== game.table.setup?.mission
  ) {
    game.project = await ask("project");
    game.edition += 1;
  }
  if (table.pulse.report !== before?.report) game.report = await ask("report");
  game.table = table;
  repaint();
}

async function exchange(route, body) {
  const asked = query(game.table);
  await take(await ask(route, asked, body), asked.seat);
}

export const refresh = () => inTurn(() => exchange("table"));
export const act = (route, body = {}) => inTurn(() => exchange(route, body));

/** For a route that replaces the game, whose seats may then be others. */
export function begin(route, body) {
  return inTurn(async () => {
    const table = await ask(route, {}, body);
    Object.assign(game, { holder: null, lines: LINES });
    await take(table, null);
  });
}

let choosing = false;

/** A second click, before the first is answered, is not a second choice. */
export async function choose(choice) {
  if (choosing) return;
  choosing = true;
  await act("choose", { index: choice.index, step: game.table.step }).finally(
    () => (choosing = false),
  );
}

export function handTo(seat) {
  game.holder = seat;
  return refresh();
}

export function seeAs(seenBy) {
  game.seenBy = seenBy;
  try {
    sessionStorage.setItem(SEEN_BY_KEY, seenBy);
  } catch {
    // Without storage, the choice lasts for one page.
  }
  return handTo(null);
}

export function showEarlier() {
  game.lines += LINES;
  return refresh();
}

export function connect() {
  let latest = null;
  const behind = () =>
    !game.project || JSON.stringify(latest) !== JSON.stringify(game.table?.pulse);
  let due = false;
  listen(
    (pulse, first) => {
      latest = pulse;
      const returned = first && game.offline;
      game.offline = false;
      if (due && !returned) return;
      due = true;
      inTurn(async () => {
        due = false;
        // A server that has started again counts from the beginning.
        if (returned) game.project = null;
        if (behind()) await exchange("table");
      });
    },
    () => {
      game.offline = true;
      repaint();
    },
  );
}
