// A list of choices, as buttons.

import { closeTableDialog } from "./dialog.js";
import { button, h, singly } from "./dom.js";
import { choose } from "./game.js";
import { marked } from "./markup.js";
import { previews, thumbnail } from "./pictures.js";

// So many choices of so few letters, such as bids, stand side by side.
const [MANY, SHORT] = [6, 8];

/** A closer look at a card or a place ends with a choice about it. */
export function chooseAndClose(choice) {
  closeTableDialog();
  return choose(choice);
}

export function choiceList(choices, { pictures = true } = {}) {
  const isShort = ({ text, face }) => text.length <= SHORT && !face;
  return h(
    choices.length >= MANY && choices.every(isShort) ? "ol.choices.short" : "ol.choices",
    {},
    choices.map((choice) =>
      h("li", {}, choiceButton(choice, pictures && !choice.place && choice.face)),
    ),
  );
}

/** A finger cannot point at a small picture to enlarge it, so a tap on it is no choice. */
function picture(choice) {
  const small = thumbnail(choice.face);
  let isTouched = false;
  small.addEventListener("pointerdown", ({ pointerType }) => (isTouched = pointerType === "touch"));
  small.addEventListener("click", (event) => {
    if (!isTouched) return;
    event.stopPropagation();
    dispatchEvent(new CustomEvent("look-at-choice", { detail: choice }));
  });
  return small;
}

function choiceButton(choice, face) {
  // Points out, on the table, the card or place that the choice is about.
  const point = (on) => () => {
    for (const each of document.querySelectorAll(`[data-choices~="${choice.index}"]`))
      each.classList.toggle("pointed", on);
  };
  const element = button(
    ".offer",
    {
      "aria-keyshortcuts": choice.letter.length === 1 && choice.letter,
      onclick: singly(() => chooseAndClose(choice)),
      onpointerenter: point(true),
      onpointerleave: point(false),
      onfocus: point(true),
      onblur: point(false),
    },
    h("kbd", { "aria-hidden": "true" }, choice.letter),
    h("span", {}, marked(choice.text, choice.runs)),
    face && picture(choice),
  );
  return face ? previews(element, face) : element;
}
