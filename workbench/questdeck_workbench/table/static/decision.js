// What play is waiting for: a choice, a bot, another person, or a new game.

import { choiceList } from "./choices.js";
import { button, byId, h, redraw, singly } from "./dom.js";
import { act, handTo, isGuest, isPerson, pass, passesRound, seatColour } from "./game.js";
import { marked } from "./markup.js";
import { pickList } from "./picking.js";
import { counters, facts } from "./seats.js";
import { openSetup } from "./setup.js";
import { _, spoken } from "./words.js";

const panel = byId("decision");
const narrow = matchMedia("(max-width: 56rem)");
let ticket;

// Ignore a held Enter: the focus moves to the next step's first button, so it would play on.
panel.addEventListener(
  "keydown",
  (event) => event.repeat && event.key === "Enter" && event.preventDefault(),
);

export function drawProgress({ table }) {
  const { turn, phases, step, rolls, setup, title, moment } = table;
  const own = document.body.classList.contains("reading") ? table.counters : [];
  redraw(byId("moment"), moment, () => facts(moment));
  redraw(byId("progress"), [turn, phases, step, rolls, setup, title, own], () => {
    if (!setup) return null;
    const where = [
      turn > 0 && _("Turn {number}", { number: turn }),
      phases.length > 0 && phases.at(-1) !== "turn" && spoken(phases.at(-1)),
      !isGuest(table) && `Step ${step} · Seed ${setup.seed}`,
    ];
    const clear = {
      title: "Leave these rolls to chance",
      onclick: () => act("roll", { rolls: [] }),
    };
    return [
      h("p", {}, h("strong", {}, title), h("span.qd-muted", {}, where.filter(Boolean).join(" · "))),
      counters(own, Infinity),
      rolls.length > 0 &&
        h("p.forced", {}, `Next rolls: ${rolls.join(", ")}`, button(".small", clear, "Clear")),
    ];
  });
}

export function drawDecision({ table, holder, seenBy, sealed }) {
  const { status, outcome, choices, prompt, waiting_for, bots, viewer, seats, passing } = table;
  const names = seats.map((seat) => seat.name);
  // Do not redraw while bots play, or the pause button would be replaced before it is clicked.
  const shown =
    bots === "playing" && !choices.length
      ? bots
      : [status, outcome, choices, prompt, choices.length || waiting_for, bots, viewer, names];
  const hadFocus = panel.contains(document.activeElement);
  const build = () => [decision(table, holder, sealed), passing !== "off" && passingNote(table)];
  if (!redraw(panel, [shown, holder, seenBy, sealed, passing, table.can_undo], build)) return;
  panel.scrollTo(0, 0);
  if (hadFocus && !panel.contains(document.activeElement)) {
    // While others decide, a stray Enter must not press anything.
    const isOwn = choices.length > 0 || status !== "waiting" || passesRound(table) || bots === "paused";
    const first = panel.querySelector(choices.length && bots === "idle" ? ".offer" : "button");
    ((isOwn && first) || panel).focus({ preventScroll: true });
  }
  if (table.ticket !== ticket && ticket !== undefined) bringIntoView(table);
  ticket = table.ticket;
}

/** On a phone the board lies below the choices. Only a plain walk may go on without them. */
function bringIntoView({ choices, log, step, status }) {
  const isTold = log.some((line) => line.step === step && line.kind !== "choice");
  const walksOn = !isTold && choices.some((choice) => choice.place);
  const isAsked = choices.length > 0 || status !== "waiting";
  if (narrow.matches && (isTold || isAsked) && !walksOn) byId("play").scrollIntoView();
}

function decision(table, holder, sealed) {
  if (table.status === "none") return h("p.qd-muted", {}, _("There is nothing to play yet."));
  if (table.status !== "waiting") return ending(table);
  const who = (seat, words) =>
    table.seats.length > 1 && h("p.decider", { "data-seat": seatColour(seat) }, words);
  const nameOf = (seat) => ({ name: table.seats[seat].name });
  const asked = table.viewer ?? table.deciding;
  if (table.choices.length && isPerson(table, asked))
    return [who(asked, _("{name} decides.", nameOf(asked))), offers(table)];
  const directs = !isGuest(table);
  if (table.bots === "playing")
    return [h("p.qd-muted", {}, _("The bots are playing…")), directs && botButtons(table)];
  if (table.bots === "paused" && directs)
    return [
      who(table.deciding, `${nameOf(table.deciding).name} is a bot, and waits for you.`),
      botButtons(table),
      table.choices.length > 0 && offers(table),
    ];
  const awaited = table.waiting_for.filter((seat) => isPerson(table, seat));
  if (!passesRound(table))
    return [
      (awaited.length ? awaited : table.waiting_for).map((seat) =>
        who(seat, _("Waiting for {name}.", nameOf(seat))),
      ),
      sealed && h("p.qd-muted", {}, _("Your answer: {answer}", { answer: sealed.text })),
    ];
  if (isPerson(table, holder))
    return [
      who(table.deciding, _("{name} is next.", nameOf(table.deciding))),
      button(".primary", { onclick: singly(() => handTo(null)) }, _("Hide my cards")),
    ];
  const show = (seat) => [
    who(seat, _("{name} decides.", nameOf(seat))),
    button(
      ".primary",
      { onclick: singly(() => handTo(seat)) },
      _("Show the table as {name}", nameOf(seat)),
    ),
  ];
  const hint = "Pass the screen on. Playing every seat yourself? Change “Seen by”, above.";
  return [awaited.map(show), h("p.qd-muted", {}, hint)];
}

function ending(table) {
  const back =
    table.can_undo && button("", { onclick: () => act("undo") }, "Take back the last step");
  return [
    h("h2.outcome", { "data-status": table.status }, table.outcome || spoken(table.status)),
    !isGuest(table) &&
      h("div.buttons", {}, button(".primary", { onclick: openSetup }, "Play again"), back),
  ];
}

function botButtons({ bots }) {
  const order = (action, words, name) =>
    button("", { "data-focus": name, onclick: () => act("bots", { action }) }, words);
  if (bots === "playing") return h("div.buttons", {}, order("pause", "Pause the bots", "bots"));
  return h(
    "div.buttons",
    {},
    order("play", "Let the bots play", "bots"),
    order("step", "One bot step", "step"),
  );
}

function offers(table) {
  const { prompt, prompt_runs, choices, can_pass, passing } = table;
  const passer = (until, words) =>
    button(".small", { onclick: singly(() => pass(until, table.ticket)) }, words);
  return [
    prompt && h("h2.prompt", {}, marked(prompt, prompt_runs)),
    can_pass &&
      h(
        "div.buttons",
        {},
        passer("concerned", _("Pass until something concerns me")),
        passing !== "always" && passer("always", _("Do so every round")),
      ),
    table.most_picks > 1 ? pickList(table) : choiceList(choices),
  ];
}

function passingNote({ passing }) {
  const words =
    passing === "always"
      ? _("In every round, you pass until something concerns you.")
      : _("You pass until something concerns you.");
  const stop = button(".small", { onclick: () => act("pass", { until: "off" }) }, _("Stop passing"));
  return h("p.passing", {}, h("span.qd-muted", {}, words), stop);
}
