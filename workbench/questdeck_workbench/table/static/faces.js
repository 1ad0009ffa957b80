// The printed faces and backs of cards, fetched in batches and kept until the content changes.

import { drawing } from "./dom.js";
import { game, isGuest, reader } from "./game.js";
import { ask } from "./server.js";

const BATCH = 24;
let edition;
let known;
let wanted = [];

/** Each gives a promise of `{svg, text}`, or of null if nothing is printed. */
export const frontOf = (id) => fetched("id", id);
export const backOf = (kind) => fetched("back", kind);

function fetched(side, name) {
  if (edition !== game.edition) [edition, known] = [game.edition, new Map()];
  const key = `${side}:${name}:${side === "id" && game.table.covered.includes(name)}`;
  if (!known.has(key)) {
    if (!wanted.length) queueMicrotask(send);
    known.set(key, new Promise((resolve) => wanted.push({ side, name, key, resolve })));
  }
  return known.get(key);
}

function send() {
  while (wanted.length) sendBatch(wanted.splice(0, BATCH));
}

async function sendBatch(batch) {
  const names = (side) => batch.filter((each) => each.side === side).map((each) => each.name);
  try {
    const { cards, backs } = await ask("cards", {
      ...reader(),
      id: names("id"),
      back: names("back"),
    });
    for (const { side, name, key, resolve } of batch) {
      const face = side === "id" ? cards[name] : { svg: backs[name] };
      // It may have left this seat's sight since, and come back later.
      if (!face && isGuest(game.table)) known.delete(key);
      resolve(face?.svg ? { svg: drawing(face.svg), text: face.text } : null);
    }
  } catch (error) {
    for (const { key } of batch) known.delete(key);
    throw error;
  }
}
