// A card's picture, small in its place or large beside the pointer.

import { byId, fill, h } from "./dom.js";
import { frontOf } from "./faces.js";

const preview = byId("preview");
const PREVIEW_GAP = 12; // px

/** Plain words stand in until the drawing comes, and for a card that has none. */
export function picture(words, printed) {
  const frame = h("span.face", { "aria-hidden": "true" }, h("span.blank", {}, words));
  printed?.then((face) => face && fill(frame, face.svg.cloneNode(true)));
  return frame;
}

export const thumbnail = (id) => picture("", frontOf(id));

export function hidePreview() {
  preview.hidden = true;
  fill(preview);
}

/** Shows the card large beside `element`, while a mouse is over it. */
export function previews(element, id) {
  if (!id) return element;
  element.addEventListener("pointerleave", hidePreview);
  element.addEventListener("pointermove", ({ pointerType }) => {
    if (pointerType !== "mouse" || !preview.hidden || element.closest("dialog")) return;
    fill(preview, thumbnail(id));
    preview.hidden = false;
    const { left, right, top, height } = element.getBoundingClientRect();
    const { offsetWidth: across, offsetHeight: down } = preview;
    const x =
      right + across + 2 * PREVIEW_GAP < innerWidth
        ? right + PREVIEW_GAP
        : left - across - PREVIEW_GAP;
    const y = Math.min(top + (height - down) / 2, innerHeight - down - PREVIEW_GAP);
    preview.hidden = x < 0;
    preview.style.translate = `${x}px ${Math.max(PREVIEW_GAP, y)}px`;
  });
  return element;
}
