// Each player's place at the table, and the cards that belong to nobody.

import { cardOnTable } from "./cards.js";
import { byId, h, redraw, seatColour, spoken } from "./dom.js";
import { marked } from "./markup.js";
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

export function drawSeats({ table, edition }) {
  const { seats, zones, choices, deciding, viewer, description } = table;
  const isSeated = (card) => seats.some((seat) => card.key && seat.character?.key === card.key);
  const showsNothingNew = ({ cards, place }) =>
    place ? !cards[0]?.key : cards.length > 0 && cards.every(isSeated);
  const shared = zones.filter(
    (zone) => zone.seat === null && (!showsNothingNew(zone) || choicesOf(zone).length),
  );
  redraw(byId("shared"), [shared, table.counters, choices, edition], () => [
    h("h2.qd-unseen", {}, "On the table"),
    zonesOf(shared),
    counters(table.counters),
  ]);
  const owned = zones.filter((zone) => zone.seat !== null);
  redraw(byId("seats"), [seats, owned, choices, deciding, viewer, description, edition], () => {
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
  const facts = [
    character?.title && `Player ${at + 1}`,
    bot && `${bot} bot`,
    score !== null && `score ${score}`,
    winner && "winner",
    at === table.deciding && "deciding",
  ];
  return h(
    `section.seat${at === table.deciding ? ".deciding" : ""}`,
    { "data-seat": seatColour(at), "aria-label": name },
    h(
      "div.sitter",
      {},
      character && cardOnTable({ ...character, notes: [] }),
      h(
        "div",
        {},
        h("h2", {}, character?.title || name),
        h("p.qd-muted", {}, facts.filter(Boolean).join(" · ")),
        counters(table.seats[at].counters),
      ),
    ),
    zonesOf(zones, (zone) => (isOwn(zone) ? spoken(zone.name) : zoneName(zone))),
  );
}
