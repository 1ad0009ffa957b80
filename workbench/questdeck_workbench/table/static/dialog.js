// The page's dialog, and the question that is asked before a game is replaced.

import { button, byId, counted, fill, h, quoted, redraw } from "./dom.js";
import { game } from "./game.js";
import { Refusal } from "./server.js";
import { _ } from "./words.js";

const dialog = byId("dialog");
let drawLive = null;

export const closeDialog = () => dialog.close();
export const isDialogOpen = () => Boolean(document.querySelector("dialog[open]"));
export const closeTableDialog = () => drawLive && dialog.close();
export const drawDialog = () => dialog.open && drawLive?.();

dialog.addEventListener("close", () => dialog.open || fill(dialog));
dialog.addEventListener("mousedown", ({ target }) => target === dialog && dialog.close());

export function openDialog(title, content) {
  drawLive = null;
  const close = button(".quiet.close", { "aria-label": _("Close"), onclick: closeDialog }, "×");
  fill(dialog, h("div.sheet", {}, h("h2", { id: "dialog-title" }, title), content, close));
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input, select, textarea, button").focus({ preventScroll: true });
}

/** Shows a part of the table. It stays open while others move, and follows `facts()`. */
export function openPartOfTable(title, facts, build) {
  const part = h("div.part");
  const draw = () => redraw(part, [facts(), game.table.choices], () => build(facts()));
  draw();
  openDialog(title, part);
  drawLive = draw;
}

/** Promises whether the game at the table may be replaced. One that is under way is asked about. */
export function mayReplaceGame() {
  const { status, step, ahead } = game.table;
  if (status !== "waiting" || step + ahead === 0) return Promise.resolve(true);
  const asker = byId("confirm");
  const answer = (value) => ({ onclick: () => asker.close(value) });
  const played = `It has had ${counted(step + ahead, "step")}, and will close in every window.`;
  fill(
    asker,
    h(
      "div.sheet",
      {},
      h("h2", { id: "confirm-title" }, "Leave the game in progress?"),
      h("p", {}, played, " You can open it again under Notes."),
      h(
        "div.buttons",
        {},
        button("", answer(""), "Keep playing"),
        button(".primary", answer("leave"), "Leave it"),
      ),
    ),
  );
  asker.returnValue = "";
  asker.showModal();
  return new Promise((resolve) =>
    asker.addEventListener("close", () => resolve(asker.returnValue === "leave"), { once: true }),
  );
}

/** The form stays open, and says why, if `submit` is refused. */
export function openForm(title, verb, fields, submit) {
  const refusal = h("p.refusal", { role: "alert" });
  let isSent = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (isSent) return;
    isSent = true;
    try {
      await submit();
      closeDialog();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(refusal, quoted(error.message));
    } finally {
      isSent = false;
    }
  }
  const buttons = [button("", { onclick: closeDialog }, _("Cancel")), h("button.primary", {}, verb)];
  openDialog(title, h("form", { onsubmit }, fields, refusal, h("div.buttons", {}, buttons)));
}
