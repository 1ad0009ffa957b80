// Hands, rows and decks. A few cards lie side by side, and many in a pile.

import { cardOnTable, choicesAbout, faceOf, letters, offering } from "./cards.js";
import { choiceList } from "./choices.js";
import { openPartOfTable } from "./dialog.js";
import { button, counted, h, redrawParts } from "./dom.js";
import { game } from "./game.js";
import { previews } from "./pictures.js";
import { _, spoken } from "./words.js";

const MOST_SPREAD = { place: 1, table: 4, seat: 12 };

export const choicesOf = (zone) =>
  game.table.choices.filter((choice) => choice.zone === zone.key && !choice.card);
export const zoneName = (zone) => [zone.owner_title, spoken(zone.name)].filter(Boolean).join(": ");
const spread = (cards) => h("div.cards", {}, cards.map(cardOnTable));

/** `nameOf` gives each zone's caption. The empty ones share a line. */
export function drawZones(element, zones, nameOf = zoneName) {
  const inUse = (zone) => zone.cards.length > 0 || choicesOf(zone).length > 0;
  const empty = zones.filter((zone) => !inUse(zone)).map(nameOf);
  const part = (zone) => {
    const choices = [choicesOf(zone), zone.cards.flatMap(choicesAbout)];
    const covered = zone.cards.map(({ id }) => game.table.covered.includes(id));
    return [[zone, nameOf(zone), choices, covered], () => zoneOnTable(zone, nameOf(zone))];
  };
  const listed = _("Empty: {zones}", { zones: empty.join(", ") });
  const rest = () => empty.length > 0 && h("p.empty", {}, listed);
  redrawParts(element, [...zones.filter(inUse).map(part), [empty, rest]]);
  return element;
}

function zoneOnTable(zone, name) {
  const { cards } = zone;
  const most = MOST_SPREAD[zone.place ? "place" : zone.seat === null ? "table" : "seat"];
  const piled =
    cards.length > most ||
    (cards.length > 1 && cards.every((card) => !card.key)) ||
    choicesOf(zone).length > 0;
  return h(
    "div.zone",
    { role: "group", "aria-label": zoneName(zone) },
    h("p.caption", { title: name }, name),
    piled ? pile(zone) : spread(cards),
  );
}

function pile(zone) {
  const own = choicesOf(zone);
  const top = zone.cards[0] ?? { back: "" };
  const choices = [...own, ...zone.cards.flatMap(choicesAbout)];
  const name = `${zoneName(zone)}, ${counted(zone.cards.length, "card")}`;
  const now = () => game.table.zones.find(({ key }) => key === zone.key) ?? { ...zone, cards: [] };
  const content = (each) => [
    choicesOf(each).length > 0 && choiceList(choicesOf(each)),
    spread(each.cards),
  ];
  const look = () => openPartOfTable(zoneName(zone), now, content);
  // A card within the pile is seen before it is chosen.
  const attributes = {
    ...offering(name, choices, look),
    ...(own.length === 0 && { onclick: look, "aria-label": name }),
  };
  return h(
    "div.card.pile",
    {},
    previews(button(".bare", { ...attributes, "data-focus": zone.key }, faceOf(top)), top.id),
    choices.length > 0 && h("kbd", { "aria-hidden": "true" }, letters(choices)),
    h("span.count", { "aria-hidden": "true" }, String(zone.cards.length)),
  );
}
