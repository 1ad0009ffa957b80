// The board, with what stands and lies on each place.

import { cardOnTable, choicesAbout, letters, nameOf, offering, openCard } from "./cards.js";
import { choiceList } from "./choices.js";
import { openDialog } from "./dialog.js";
import { button, byId, counted, drawing, h, redraw, seatColour, shape } from "./dom.js";
import { game } from "./game.js";
import { previews } from "./pictures.js";
import { ask } from "./server.js";
import { viewport } from "./viewport.js";
import { zonesOf } from "./zones.js";

const RIM = 46; // from a place's centre
const MOST_TOKENS = 6;
const frame = viewport(byId("board"), "Board", 0.55);
let loaded;
let board = null;
let centred;

export async function drawBoard({ table, edition }) {
  const wanted = table.has_board && edition;
  if (loaded !== wanted) {
    loaded = wanted;
    const { svg } = wanted ? await ask("board") : { svg: "" };
    if (loaded !== wanted) return;
    board = drawing(svg);
    for (const place of places()) place.append(shape("g", { class: "marks" }));
    frame.show(board);
  }
  for (const place of places()) mark(place, game.table);
  drawLegend(game.table);
  // Scroll a board that is larger than its frame to where the play is.
  const offered = board?.querySelector(".target[data-choices]");
  if (offered && offered !== centred) frame.centre((centred = offered));
}

const places = () => [...(board?.querySelectorAll(".qd-place") ?? [])];
const titleOf = (place) => place.querySelector("title").textContent;

function initials(title) {
  const words = title.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}'’]*/gu) ?? ["?"];
  const [first, last] = [[...words[0]], [...words.at(-1)]];
  return words.length > 1 ? first[0] + last[0] : first.slice(0, 2).join("");
}

function mark(place, table) {
  const key = place.dataset.key;
  const pieces = table.pieces.filter((piece) => piece.place === key);
  const zones = table.zones.filter((zone) => zone.place === key && zone.cards.length);
  const choices = table.choices.filter((choice) => choice.place === key);
  redraw(place.querySelector(".marks"), [pieces, zones, choices], () => {
    const title = titleOf(place);
    const contents = [
      ...pieces.map((piece) => piece.title),
      ...zones.map((zone) => `${zone.name}, ${counted(zone.cards.length, "card")}`),
    ];
    const name = contents.length ? `${title} (${contents.join("; ")})` : title;
    const look = () => openPlace(title, pieces, zones, choices);
    const onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      event.target.dispatchEvent(new MouseEvent("click"));
    };
    const target = {
      class: "target",
      x: -RIM,
      y: -RIM,
      width: 2 * RIM,
      height: 2 * RIM,
      rx: RIM,
      role: "button",
      tabindex: 0,
    };
    return [
      contents.length + choices.length > 0 &&
        shape("rect", {
          ...target,
          ...offering(name, choices, look),
          onkeydown,
          "data-focus": key,
        }),
      shape(
        "g",
        { class: "tokens", "aria-hidden": "true" },
        tokens(pieces),
        zones
          .slice(0, 3)
          .map((zone, at) =>
            badge(
              zone.cards[0].key ? "stack up" : "stack",
              String(zone.cards.length),
              135 - at * 34,
              20,
              27,
              3,
            ),
          ),
        choices.length > 0 &&
          badge("letter", letters(choices), 45, 14 + 8 * letters(choices).length, 22, 5),
      ),
    ];
  });
}

function tokens(pieces) {
  const ordered = pieces
    .toSorted((a, b) => (a.seat ?? Infinity) - (b.seat ?? Infinity) || 0)
    .slice(0, MOST_TOKENS);
  return ordered.map((piece, at) => {
    const more = at === MOST_TOKENS - 1 && pieces.length > MOST_TOKENS;
    const angle = -90 + (at - (ordered.length - 1) / 2) * 42;
    const [size, corner] = piece.seat === null ? [27, 7] : [36, 18];
    const token = badge(
      "token",
      more ? `+${pieces.length - at}` : initials(piece.title),
      angle,
      size,
      size,
      corner,
    );
    if (piece.seat !== null) token.dataset.seat = seatColour(piece.seat);
    return token;
  });
}

/** A label on the rim, `degrees` clockwise from the right. */
function badge(classes, text, degrees, width, height, rx) {
  const [x, y] = [Math.cos, Math.sin].map((part) =>
    (RIM * part((degrees * Math.PI) / 180)).toFixed(1),
  );
  return shape(
    "g",
    { class: classes, transform: `translate(${x} ${y})` },
    shape("rect", { x: -width / 2, y: -height / 2, width, height, rx }),
    shape("text", { y: 4.5 }, text),
  );
}

function openPlace(title, pieces, zones, choices) {
  const cards = pieces.filter((piece) => piece.card).map((piece) => cardOnTable(piece.card));
  const content = [
    choices.length > 0 && choiceList(choices),
    pieces.length > 0 && h("p", {}, `Here: ${pieces.map((piece) => piece.title).join(", ")}.`),
    cards.length > 0 && h("div.cards", {}, cards),
    zonesOf(zones),
  ];
  openDialog(title, content, { ofTable: true });
}

// The legend of the tokens. A board that is too large to draw shows only this.
function drawLegend({ pieces, choices }) {
  redraw(byId("pieces"), [pieces, choices, loaded, Boolean(board)], () => {
    const titles = new Map(places().map((place) => [place.dataset.key, titleOf(place)]));
    const entry = ({ title, place, seat, card }) => {
      const token = h(
        "span.token",
        { "data-seat": seatColour(seat), "aria-hidden": "true" },
        initials(title),
      );
      const words = [
        token,
        title || nameOf(card),
        " ",
        h("span.qd-muted", {}, titles.get(place) ?? place),
      ];
      if (!card) return h("li", {}, h("span.piece", {}, words));
      const { "data-choices": marked } = offering(title, choicesAbout(card));
      return h(
        "li",
        {},
        previews(
          button(".bare.piece", { "data-choices": marked, onclick: () => openCard(card) }, words),
          card.id,
        ),
      );
    };
    return pieces.length > 0 && h("ul", { "aria-label": "Pieces on the board" }, pieces.map(entry));
  });
}
