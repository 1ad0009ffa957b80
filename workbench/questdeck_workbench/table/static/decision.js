// What play is waiting for: a choice, a bot, the next person, or a new game.

import { choiceList } from "./choices.js";
import { button, byId, h, redraw, seatColour, singly, spoken } from "./dom.js";
import { act, handTo, isPerson, passesRound, seeAs } from "./game.js";
import { marked } from "./markup.js";
import { counters } from "./seats.js";
import { openSetup } from "./setup.js";

const panel = byId("decision");

// Ignore a held Enter: the focus moves to the next step's first button, so it would play on.
panel.addEventListener(
  "keydown",
  (event) => event.repeat && event.key === "Enter" && event.preventDefault(),
);

export function drawProgress({ table }) {
  const { turn, phases, step, rolls, setup, title } = table;
  const own = document.body.classList.contains("reading") ? table.counters : [];
  redraw(byId("progress"), [turn, phases, step, rolls, setup, title, own], () => {
    if (!setup) return null;
    const where = [
      turn > 0 && `Turn ${turn}`,
      phases.length > 0 && spoken(phases.at(-1)),
      `Step ${step}`,
      `Seed ${setup.seed}`,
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

export function drawDecision({ table, holder, seenBy, edition }) {
  const { step, status, outcome, choices, prompt, deciding, bots, viewer, seats } = table;
  const names = seats.map((seat) => seat.name);
  // Do not redraw while bots play, or the pause button would be replaced before it is clicked.
  const facts =
    bots === "playing"
      ? bots
      : [step, status, outcome, choices, prompt, deciding, bots, viewer, names];
  const hadFocus = panel.contains(document.activeElement);
  if (!redraw(panel, [facts, holder, seenBy, edition], () => decision(table, holder))) return;
  panel.scrollTo(0, 0);
  if (hadFocus && !panel.contains(document.activeElement)) {
    (panel.querySelector("button") ?? panel).focus({ preventScroll: true });
  }
}

function decision(table, holder) {
  if (table.status === "none") return h("p.qd-muted", {}, "There is nothing to play yet.");
  if (table.status !== "waiting") return ending(table);
  if (table.bots === "playing")
    return [h("p.qd-muted", {}, "The bots are playing…"), botButtons(table)];
  const seat = table.seats[table.deciding];
  const decides = (words) =>
    table.seats.length > 1 &&
    h("p.decider", { "data-seat": seatColour(table.deciding) }, `${seat.name} ${words}`);
  if (seat?.bot)
    return [
      decides("is a bot, and waits for you."),
      botButtons(table),
      table.choices.length > 0 && offers(table),
    ];
  if (table.choices.length) return [decides("decides."), offers(table)];
  if (passesRound(table) && isPerson(table, holder)) {
    return [
      decides("is next."),
      button(".primary", { onclick: singly(() => handTo(null)) }, "Hide my cards"),
    ];
  }
  const show = () => (passesRound(table) ? handTo(table.deciding) : seeAs(String(table.deciding)));
  return [
    decides("decides."),
    passesRound(table) &&
      h(
        "p.qd-muted",
        {},
        "Pass the screen on. Playing every seat yourself? Change “Seen by”, above.",
      ),
    button(".primary", { onclick: singly(show) }, `Show the table as ${seat.name}`),
  ];
}

function ending(table) {
  const back =
    table.can_undo && button("", { onclick: () => act("undo") }, "Take back the last step");
  return [
    h("h2.outcome", { "data-status": table.status }, table.outcome || spoken(table.status)),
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

function offers({ prompt, prompt_runs, choices }) {
  return [prompt && h("h2.prompt", {}, marked(prompt, prompt_runs)), choiceList(choices)];
}
