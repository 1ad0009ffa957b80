// Hands, rows and decks. A few cards lie side by side, and many in a pile.

import { cardOnTable, choicesAbout, faceOf, letters, offering } from "./cards.js";
import { choiceList } from "./choices.js";
import { openDialog } from "./dialog.js";
import { button, counted, h, spoken } from "./dom.js";
import { game } from "./game.js";
import { previews } from "./pictures.js";

const MOST_SPREAD = { place: 1, table: 4, seat: 12 };

export const choicesOf = (zone) =>
  game.table.choices.filter((choice) => choice.zone === zone.key && !choice.card);
export const zoneName = (zone) => [zone.owner_title, spoken(zone.name)].filter(Boolean).join(": ");
const spread = (cards) => h("div.cards", {}, cards.map(cardOnTable));

/** `nameOf` gives each zone's caption. The empty ones share a line. */
export function zonesOf(zones, nameOf = zoneName) {
  const inUse = (zone) => zone.cards.length > 0 || choicesOf(zone).length > 0;
  const empty = zones.filter((zone) => !inUse(zone)).map(nameOf);
  return [
    h(
      "div.zones",
      {},
      zones.filter(inUse).map((zone) => zoneOnTable(zone, nameOf(zone))),
    ),
    empty.length > 0 && h("p.empty", {}, `Empty: ${empty.join(", ")}`),
  ];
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
  const content = () => [own.length > 0 && choiceList(own), spread(zone.cards)];
  const look = () => openDialog(name, content(), { ofTable: true });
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
