// Leaving a note for the designer, and the designer's list of notes and of games put aside.

import { mayReplaceGame, openForm } from "./dialog.js";
import { button, byId, h, redraw } from "./dom.js";
import { act, begin, game } from "./game.js";
import { notify } from "./notices.js";
import { _ } from "./words.js";

/** `about` names a card or a chapter, and perhaps a step. Play may go on while it is written. */
export function openNote(title, about = {}) {
  const moment = { game: game.table.game, step: game.table.step };
  const label = _("Only the designer reads it.");
  const text = h("textarea", { rows: 4, maxlength: 2000, required: true });
  const heading = title ? _("A note on {title}", { title }) : _("A note on this moment");
  openForm(heading, _("Send"), h("label.written", {}, h("span.qd-muted", {}, label), text), () => {
    const step = Math.min(about.step ?? moment.step, game.table.step); // It may have been undone.
    return act("note", { ...moment, ...about, step, text: text.value }).then(() =>
      notify("info", _("Your note was sent.")),
    );
  });
}

export function drawNotes({ notes: lists }) {
  if (!lists) return;
  const { notes, games } = lists;
  Object.assign(byId("noted"), { hidden: !notes.length, textContent: notes.length });
  redraw(byId("notes"), lists, () => [
    h("h2", {}, "Notes from the players"),
    notes.length ? h("ul", {}, notes.map(note)) : h("p.qd-muted", {}, "There are none yet."),
    games.length > 0 && [
      h("h2", {}, "Games put aside"),
      h(
        "ul",
        {},
        games.map((each) => h("li.note", {}, h("p", {}, each.game), buttons(each))),
      ),
    ],
  ]);
}

function note(each) {
  const { author, text, about, title, file, line } = each;
  const subject = about === "moment" ? `a moment${title && `: ${title}`}` : `the ${about} ${title}`;
  return h(
    "li.note",
    {},
    h("p", {}, h("b", {}, author), ` on ${subject}`),
    h("blockquote", {}, text),
    h("p.qd-muted", {}, `${file}:${line} · ${each.game}`),
    buttons(each),
  );
}

function buttons({ number, step }) {
  const open = async () => (await mayReplaceGame()) && begin("open", { number });
  return h(
    "div.buttons",
    {},
    button(".small", { onclick: open }, `Open at step ${step}`),
    button(".small", { onclick: () => act("remove", { number }) }, "Remove"),
  );
}
