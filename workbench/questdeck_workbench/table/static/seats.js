// Each player's place at the table, and the cards that belong to nobody.

import { cardOnTable } from "./cards.js";
import { byId, h, redraw } from "./dom.js";
import { seatColour } from "./game.js";
import { marked } from "./markup.js";
import { _, spoken } from "./words.js";
import { choicesOf, zoneName, zonesOf } from "./zones.js";

const MOST_ZEROS = 2;

/** Flags show only while they are set, and many numbers at 0 share a chip. */
export function counters(variables, mostZeros = MOST_ZEROS) {
  const zeros = variables.filter(({ value }) => value === 0).map(({ name }) => spoken(name));
  const folded = zeros.length > mostZeros;
  const shown = variables.filter(({ value }) => value || (value === 0 && !folded));
  const rest =
    folded &&
    h("li.qd-chip.qd-muted", { title: zeros.join(", ") }, `${zeros.length} counters at 0`);
  const chip = ({ name, type, text }) =>
    h("li.qd-chip", {}, spoken(name), type !== "flag" && [" ", h("b", {}, text)]);
  return (folded || shown.length > 0) && h("ul.counters", {}, shown.map(chip), rest);
}

/** What the ruleset says is to be seen at a glance. */
export const facts = (told) =>
  told.length > 0 &&
  h(
    "ul.counters",
    {},
    told.map(({ text, runs }) => h("li.qd-chip", {}, marked(text, runs))),
  );

export function drawSeats({ table }) {
  const { seats, zones, choices, waiting_for: deciding, viewer, description, covered } = table;
  const isSeated = (card) => seats.some((seat) => card.key && seat.character?.key === card.key);
  const showsNothingNew = ({ cards, place }) =>
    place ? !cards[0]?.key : cards.length > 0 && cards.every(isSeated);
  const shared = zones.filter(
    (zone) => zone.seat === null && (!showsNothingNew(zone) || choicesOf(zone).length),
  );
  redraw(byId("shared"), [shared, table.counters, choices, covered], () => [
    h("h2.qd-unseen", {}, "On the table"),
    zonesOf(shared),
    !table.has_glance && counters(table.counters),
  ]);
  const owned = zones.filter((zone) => zone.seat !== null);
  redraw(byId("seats"), [seats, owned, choices, deciding, viewer, description, covered], () => {
    // Whoever is looking sits first, so that their hand is always in the same place.
    const order = seats.map((_, at) => (at + (viewer ?? 0)) % seats.length);
    const places = order.map((at) =>
      seatAt(
        table,
        at,
        owned.filter((zone) => zone.seat === at),
      ),
    );
    return [
      places,
      description.length > 0 &&
        h(
          "div.account",
          {},
          description.map((each, at) => h("p", {}, marked(each, table.description_runs[at]))),
        ),
    ];
  });
}

function seatAt(table, at, zones) {
  const { name, bot, score, winner, character } = table.seats[at];
  const isOwn = (zone) => zone.owner === character?.key || name.includes(zone.owner_title);
  const decides = table.waiting_for.includes(at);
  const about = [
    character?.title && _("Player {number}", { number: at + 1 }),
    at === table.viewer && table.role === "seat" && _("you"),
    bot && _("{sort} bot", { sort: bot }),
    score !== null && `score ${score}`,
    winner && _("winner"),
    decides && _("deciding"),
  ];
  return h(
    `section.seat${decides ? ".deciding" : ""}`,
    { "data-seat": seatColour(at), "aria-label": name },
    h(
      "div.sitter",
      {},
      character && cardOnTable({ ...character, notes: [] }),
      h(
        "div",
        {},
        h("h2", {}, character?.title || name),
        h("p.qd-muted", {}, about.filter(Boolean).join(" · ")),
        table.has_glance ? facts(table.seats[at].glance) : counters(table.seats[at].counters),
      ),
    ),
    zonesOf(zones, (zone) => (isOwn(zone) ? spoken(zone.name) : zoneName(zone))),
  );
}
