// What the page knows of the game. Requests go one at a time, so an old answer never wins.

import { ask, listen, Refusal } from "./server.js";
import { setWords } from "./words.js";

const LINES = 400;
const LONGEST_PRESS = 2000; // ms
const SEEN_BY_KEY = "questdeck-viewer";
const LANGUAGE_KEY = "questdeck-language";

export const game = {
  project: null,
  table: null,
  report: null,
  notes: null,
  edition: 0, // rises whenever the content or its language may have changed
  offline: false,
  lines: LINES,
  // "turns" has people pass the screen round. Else "decider", "none", "all" or a seat's number.
  seenBy: "turns",
  holder: null, // the seat whose person has the screen
  sealed: null, // an answer that is held until the others have given theirs
  language: stored("localStorage", LANGUAGE_KEY), // null until one has been picked
};

/** Reads a value, after writing it if one is given. Without storage, a choice lasts for one page. */
function stored(storage, key, value) {
  try {
    if (value !== undefined) window[storage].setItem(key, JSON.stringify(value));
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

const watchers = [];
let pressed = null;
let isPaintDue = false;

export const watch = (draw) => watchers.push(draw);

export function repaint() {
  isPaintDue = Boolean(pressed);
  if (game.table && !pressed) watchers.forEach((draw) => draw(game));
}

// A button that is redrawn or moved while it is held down never gets its click.
function releaseIn(delay) {
  clearTimeout(pressed);
  pressed = setTimeout(() => {
    pressed = null;
    if (isPaintDue) repaint();
    showBusy();
  }, delay);
}
addEventListener("pointerdown", ({ target }) => {
  if (target.closest("button, [role=button], a")) releaseIn(LONGEST_PRESS);
});
for (const end of ["pointerup", "pointercancel"])
  addEventListener(end, () => pressed && releaseIn(0));

let queue = Promise.resolve();
let waiting = 0;
const showBusy = () => document.body.setAttribute("aria-busy", waiting > 0 || isPaintDue);

function inTurn(work) {
  waiting += 1;
  showBusy();
  const done = queue.then(work).finally(() => {
    waiting -= 1;
    showBusy();
  });
  queue = done.catch(() => {});
  return done;
}

export const isGuest = ({ role }) => role === "seat" || role === "watcher";
export const isPerson = (table, seat) => seat != null && !table.seats[seat]?.bot;
export const people = (table) => table.seats.filter((seat) => !seat.bot).length;
export const passesRound = (table) =>
  table.role === "open" && game.seenBy === "turns" && table.has_secrets && people(table) > 1;
export const seatColour = (seat) => game.table.seats[seat]?.colour ?? null;

/** The `seat` of a request, or null to leave it to the server. */
export function seatAsked(table = game.table) {
  if (!table || isGuest(table)) return null;
  if (game.seenBy === "turns") return passesRound(table) ? game.holder : null;
  if (game.seenBy === "decider")
    return isPerson(table, table.deciding) ? table.deciding : table.viewer;
  return Number(game.seenBy) >= table.seats.length ? null : game.seenBy;
}

/** What every request for something to read says of its reader. */
export const reader = (table) => ({ seat: seatAsked(table), language: game.language || null });
const query = (table) => ({ ...reader(table), lines: game.lines });
const identity = (table) => table && JSON.stringify([table.game, table.setup?.seats]);

/** A seat that was picked for one game may be a bot's, or a rival's, in the next. */
function seeAsBefore(table) {
  const [seenBy, of] = stored("sessionStorage", SEEN_BY_KEY) ?? [];
  const lasts = of === identity(table) || seenBy === "decider" || seenBy === "none";
  Object.assign(game, { seenBy: lasts ? seenBy : "turns", holder: null, lines: LINES });
}

function usualLanguage(languages) {
  const tongue = (code) => code.split("-")[0].toLowerCase();
  const [wanted = ""] = navigator.languages;
  const like = (code) => tongue(code) === tongue(wanted);
  return languages.find((code) => code === wanted) ?? languages.find(like) ?? "";
}

let isOutdated = true; // whether all but the table must be fetched again

const progress = ({ game, viewer, log }) => JSON.stringify([game, viewer, log.at(-1)]);

async function take(table, asked) {
  if (identity(table) !== identity(game.table)) seeAsBefore(table);
  const before = !isOutdated && game.table.pulse;
  const { content, report, notes } = table.pulse;
  if (content !== before.content || table.setup?.mission !== game.table.setup?.mission) {
    game.project = await ask("project", reader(table));
    if (game.language === null && (game.language = usualLanguage(game.project.languages)))
      game.project = await ask("project", reader(table));
    setWords(game.project);
    game.edition += 1;
  }
  if (!isGuest(table) && report !== before.report) game.report = await ask("report");
  if (!isGuest(table) && notes + content !== before.notes + before.content)
    game.notes = await ask("notes");
  isOutdated = false;
  // The answer may itself change which seat it should have been for.
  const { seat, language } = query(table);
  const pulse = table.pulse;
  if (seat !== asked.seat || language !== asked.language)
    table = { ...(await ask("table", query(table))), pulse };
  for (const choice of table.choices) choice.ticket = table.ticket;
  const { sealed } = game;
  if (sealed && sealed.at !== progress(table)) game.sealed = null;
  game.table = table;
  repaint();
}

async function exchange(route, body) {
  const asked = query(game.table);
  await take(await ask(route, asked, body), asked);
}

export const refresh = () => inTurn(() => exchange("table"));
export const act = (route, body = {}) => inTurn(() => exchange(route, body));

/** For a route that replaces the game, whose seats may then be others. */
export function begin(route, body) {
  const asked = { ...query(game.table), seat: null };
  return inTurn(async () => take(await ask(route, asked, body), asked));
}

let lastSet = {};

export function setVariable(key, value) {
  return inTurn(async () => {
    const from = game.table.ticket;
    await exchange("set", { key, value });
    lastSet = { from, to: game.table.ticket };
  });
}

/** Leaving a variable's box sets it, so the click that left it is meant for the options after. */
function current(choice) {
  if (choice.ticket !== lastSet.from || game.table.ticket !== lastSet.to) return choice;
  const same = game.table.choices.filter(({ text }) => text === choice.text);
  if (same.length === 0) throw new Refusal(`With that value, “${choice.text}” is not on offer.`);
  return same.find(({ letter }) => letter === choice.letter) ?? same[0];
}

let choosing = false;

/** A second click, before the first is answered, is not a second choice. */
async function decide(route, body) {
  if (choosing) return;
  choosing = true;
  await inTurn(() => exchange(route, body())).finally(() => (choosing = false));
}

/** `more` holds the other cards of a longer pick. */
export const choose = (choice, more = null) =>
  decide("choose", () => {
    const { index, ticket } = more ? choice : current(choice);
    const isSealed = game.table.waiting_for.length > 1;
    game.sealed = isSealed ? { text: choice.text, at: progress(game.table) } : null;
    return { index, ticket, ...more };
  });
export const pass = (until, ticket) => decide("pass", () => ({ until, ticket }));

export function handTo(seat) {
  game.holder = seat;
  return refresh();
}

export function seeAs(seenBy) {
  game.seenBy = seenBy;
  stored("sessionStorage", SEEN_BY_KEY, [seenBy, identity(game.table)]);
  return handTo(null);
}

export function readIn(language) {
  stored("localStorage", LANGUAGE_KEY, language);
  return inTurn(() => {
    [game.language, isOutdated] = [language, true];
    return exchange("table");
  });
}

export function showEarlier() {
  game.lines += LINES;
  return refresh();
}

export function connect() {
  let latest = null;
  let knownRun = null;
  let due = false;
  listen(
    (pulse, run) => {
      latest = { pulse, run };
      if (due) return;
      due = true;
      inTurn(async () => {
        due = false;
        // A server that has started again counts from the beginning.
        if (latest.run !== knownRun) [knownRun, isOutdated] = [latest.run, true];
        const isBehind = JSON.stringify(latest.pulse) !== JSON.stringify(game.table?.pulse);
        const returned = game.offline;
        game.offline = false;
        if (isOutdated || isBehind || returned) await exchange("table");
      });
    },
    () => {
      game.offline = true;
      repaint();
    },
  );
}
