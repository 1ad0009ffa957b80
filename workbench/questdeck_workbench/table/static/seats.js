// Each player's place at the table, and the cards that belong to nobody.

import { cardOnTable, choicesAbout } from "./cards.js";
import { byId, h, redraw, redrawParts } from "./dom.js";
import { seatColour } from "./game.js";
import { marked } from "./markup.js";
import { _, spoken } from "./words.js";
import { choicesOf, drawZones, zoneName } from "./zones.js";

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
  const { seats, zones, viewer, description } = table;
  const isSeated = (card) => seats.some((seat) => card.key && seat.character?.key === card.key);
  // The board's legend has the cards that lie on many places alike.
  const isCommon = (label) => zones.filter((zone) => zone.label === label).length > 1;
  const showsNothingNew = ({ cards, place, label }) =>
    place
      ? !cards[0]?.key || (cards.length === 1 && isCommon(label))
      : cards.length > 0 && cards.every(isSeated);
  const shared = zones.filter(
    (zone) => zone.seat === null && (!showsNothingNew(zone) || choicesOf(zone).length),
  );
  drawZones(byId("piles"), shared);
  const tallies = table.has_glance ? [] : table.counters;
  redraw(byId("tallies"), tallies, () => counters(tallies));

  // Whoever is looking sits first, so that their hand is always in the same place.
  const order = seats.map((seat, at) => (at + (viewer ?? 0)) % seats.length);
  const frame = () =>
    h("section.seat", {}, h("div.sitter", {}, h("div"), h("div")), h("div.zones"));
  const paragraphs = () =>
    description.map((each, at) => h("p", {}, marked(each, table.description_runs[at])));
  const account = () => description.length > 0 && h("div.account", {}, paragraphs());
  const parts = [...order.map((at) => [at, frame]), [description, account]];
  const sections = redrawParts(byId("seats"), parts);
  order.forEach((at, place) => drawSeat(sections[place], table, at));
}

function drawSeat(section, table, at) {
  const { name, bot, score, winner, character, glance, counters: variables } = table.seats[at];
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
  const [figure, words] = section.firstChild.children;
  section.classList.toggle("deciding", decides);
  section.dataset.seat = seatColour(at);
  section.setAttribute("aria-label", name);
  const card = character && { ...character, notes: [] };
  redraw(figure, [card, card && choicesAbout(card)], () => card && cardOnTable(card));
  redraw(words, [name, about, table.has_glance ? glance : variables], () => [
    h("h2", {}, character?.title || name),
    h("p.qd-muted", {}, about.filter(Boolean).join(" · ")),
    table.has_glance ? facts(glance) : counters(variables),
  ]);
  const zones = table.zones.filter((zone) => zone.seat === at);
  drawZones(section.lastChild, zones, (zone) => (isOwn(zone) ? spoken(zone.name) : zoneName(zone)));
}
