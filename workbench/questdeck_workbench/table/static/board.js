// The board, with what stands and lies on each place.

import { cardOnTable, choicesAbout, letters, nameOf, offering, openCard } from "./cards.js";
import { choiceList } from "./choices.js";
import { openPartOfTable } from "./dialog.js";
import { button, byId, counted, drawing, grouped, h, redraw, shape } from "./dom.js";
import { game, reader, seatColour } from "./game.js";
import { previews } from "./pictures.js";
import { ask } from "./server.js";
import { viewport } from "./viewport.js";
import { drawZones } from "./zones.js";

const RIM = 46; // from a place's centre
const MOST_TOKENS = 6;
const frame = viewport(byId("board"), "Board", 0.55);
const inOrder = new Intl.Collator([], { numeric: true }).compare;
let loaded;
let board = null;
let centred;

export async function drawBoard({ table, edition }) {
  const wanted = table.has_board && edition;
  if (loaded !== wanted) {
    loaded = wanted;
    const { svg } = wanted ? await ask("board", reader()) : { svg: "" };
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

function contentsOf(key, table = game.table) {
  return [
    table.pieces.filter((piece) => piece.place === key),
    table.zones.filter((zone) => zone.place === key && zone.cards.length),
    table.choices.filter((choice) => choice.place === key),
  ];
}

function mark(place, table) {
  const key = place.dataset.key;
  const [pieces, zones, choices] = contentsOf(key, table);
  const colours = pieces.map(({ owner }) => seatColour(owner));
  redraw(place.querySelector(".marks"), [pieces, zones, choices, colours], () => {
    const title = titleOf(place);
    const contents = [
      ...pieces.map((piece) => piece.title),
      ...zones.map(({ name, cards }) =>
        cards.length === 1 && cards[0].title
          ? cards[0].title
          : `${name}, ${counted(cards.length, "card")}`,
      ),
    ];
    const name = contents.length ? `${title} (${contents.join("; ")})` : title;
    const look = () => openPartOfTable(title, () => contentsOf(key), placeInFull);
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
        zones.slice(0, 3).map(stack),
        choices.length > 0 &&
          badge("letter", letters(choices), 45, 14 + 8 * letters(choices).length, 22, 5),
      ),
    ];
  });
}

/** A face-down pile shows how many cards it has, and a face-up one what is on top. */
function stack({ label, cards }, at) {
  const text = label ? label + (cards.length > 1 ? `+${cards.length - 1}` : "") : `${cards.length}`;
  const width = Math.max(20, 8 + 8.5 * text.length);
  return badge(label ? "stack up" : "stack", text, 145 - at * 58, width, 27, 3);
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
      piece.seat === null ? "token" : "token figure",
      more ? `+${pieces.length - at}` : piece.label,
      angle,
      size,
      size,
      corner,
    );
    if (piece.owner !== null) token.dataset.seat = seatColour(piece.owner);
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

function placeInFull([pieces, zones, choices]) {
  const cards = pieces.filter((piece) => piece.card).map((piece) => cardOnTable(piece.card));
  return [
    choices.length > 0 && choiceList(choices),
    pieces.length > 0 && h("p", {}, pieces.map((piece) => piece.title).join(", ")),
    cards.length > 0 && h("div.cards", {}, cards),
    drawZones(h("div.zones"), zones),
  ];
}

// The legend of the tokens. A board that is too large to draw shows only this.
function drawLegend({ pieces: standing, zones, choices, seats }) {
  const lying = zones
    .filter(({ label }) => label)
    .map(({ label, place, cards: [card] }) => ({ label, place, card, title: card.title, up: true }));
  const pieces = [...standing, ...lying];
  const colours = seats.map(({ colour }) => colour);
  redraw(byId("pieces"), [pieces, choices, colours, loaded, Boolean(board)], () => {
    const titles = new Map(places().map((place) => [place.dataset.key, titleOf(place)]));
    const entry = (alike) => {
      const [{ title, seat, card, label, owner, up }] = alike;
      const where = alike.map(({ place }) => titles.get(place) ?? place).sort(inOrder);
      const token = h(
        `span.token${up ? ".up" : seat === null ? "" : ".figure"}`,
        { "data-seat": seatColour(owner), "aria-hidden": "true" },
        label,
      );
      const words = [
        token,
        title || nameOf(card),
        " ",
        h("span.qd-muted", {}, where.join(", ")),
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
    const rank = ({ seat, owner }) => seat ?? 100 + (owner ?? 100);
    const ordered = pieces.toSorted((a, b) => rank(a) - rank(b));
    const entries = [...grouped(ordered, ({ label, owner }) => `${label} ${owner}`).values()];
    return pieces.length > 0 && h("ul", { "aria-label": "Pieces on the board" }, entries.map(entry));
  });
}
