// A card on the table, and a closer look at it.

import { choiceList, chooseAndClose } from "./choices.js";
import { openPartOfTable } from "./dialog.js";
import { button, fill, h, singly } from "./dom.js";
import { backOf, frontOf } from "./faces.js";
import { game } from "./game.js";
import { openNote } from "./notes.js";
import { hidePreview, picture, previews } from "./pictures.js";
import { _, spoken } from "./words.js";

export const nameOf = (card) => card.title || `Face-down ${card.back.replaceAll("-", " ")}`;
export const choicesAbout = (card) =>
  card.key ? game.table.choices.filter((choice) => choice.card === card.key) : [];

export function faceOf(card) {
  if (!card.key) return picture(spoken(card.back), backOf(card.back));
  return picture(card.title, card.id ? frontOf(card.id) : null);
}

/** What makes an element stand for `choices`: a click takes the only one, or else calls `look`. */
export function offering(name, choices, look) {
  const only = choices.length === 1 && choices[0];
  return {
    "aria-label": only && only.text !== name ? `${name}: ${only.text}` : name,
    "data-choices": choices.length > 0 && choices.map((choice) => choice.index).join(" "),
    onclick: only ? singly(() => chooseAndClose(only)) : look,
  };
}

export const letters = (choices) =>
  choices
    .slice(0, 2)
    .map((choice) => choice.letter)
    .join(" ") + (choices.length > 2 ? "…" : "");

export function cardOnTable(card) {
  if (!card.key) return h("div.card", { role: "img", "aria-label": nameOf(card) }, faceOf(card));
  const choices = choicesAbout(card);
  const look = () => openCard(card);
  const main = button(
    ".bare",
    { ...offering(card.title, choices, look), "data-focus": card.key },
    faceOf(card),
  );
  return h(
    "div.card",
    {},
    previews(main, card.id),
    choices.length > 0 && h("kbd", { "aria-hidden": "true" }, letters(choices)),
    choices.length === 1 &&
      button(".look", { "aria-label": `Look at ${card.title}`, onclick: look }, "+"),
    card.notes.length > 0 &&
      h("span.notes", { title: card.notes.join("\n") }, card.notes.join(", ")),
  );
}

function cardsInSight({ zones, pieces, seats }) {
  const others = [...pieces.map(({ card }) => card), ...seats.map(({ character }) => character)];
  return [...zones.flatMap(({ cards }) => cards), ...others];
}

/** If the card leaves the viewer's sight, it stays as it was last seen. */
export function openCard(opened) {
  let seen;
  let face;
  function now() {
    const card = cardsInSight(game.table).find((each) => each?.key === opened.key);
    if (card || !face) {
      seen = [card ?? opened, game.table.covered.includes(opened.id)];
      face = opened.id ? frontOf(opened.id) : Promise.resolve(null);
    }
    return seen;
  }
  hidePreview();
  openPartOfTable(nameOf(opened), now, ([card, isCovered]) => {
    const printed = h("p.printed");
    face.then((found) => fill(printed, found?.text));
    const choices = choicesAbout(card);
    const onclick = () => openNote(card.title, { card: card.id });
    const details = [
      h("p.qd-muted", {}, spoken(card.kind || card.back)),
      printed,
      isCovered && h("p.qd-muted", {}, _("Its outcomes stay covered for now.")),
      card.notes.length > 0 &&
        h(
          "ul",
          {},
          card.notes.map((note) => h("li", {}, note)),
        ),
      choices.length > 0 && choiceList(choices, { pictures: false }),
      card.id && h("div.buttons", {}, button(".small", { onclick }, _("Leave a note"))),
    ];
    return h("div.closer", {}, picture(card.title, face), h("div", {}, details));
  });
}

addEventListener("look-at-choice", ({ detail: { card, face, text } }) =>
  openCard({ key: card, id: face, title: text, back: "", notes: [] }),
);
