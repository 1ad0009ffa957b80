// The page's one dialog.

import { button, byId, fill, h, quoted } from "./dom.js";
import { Refusal } from "./server.js";

const dialog = byId("dialog");
let showsTable = false;

export const closeDialog = () => dialog.close();
export const isDialogOpen = () => dialog.open;

/** Closes a dialog that shows cards, once the position or the viewer has changed. */
export const closeStaleDialog = () => showsTable && dialog.close();

dialog.addEventListener("close", () => dialog.open || fill(dialog));
dialog.addEventListener("mousedown", ({ target }) => target === dialog && dialog.close());

export function openDialog(title, content, { ofTable = false } = {}) {
  showsTable = ofTable;
  const close = button(".quiet.close", { "aria-label": "Close", onclick: closeDialog }, "×");
  fill(dialog, h("div.sheet", {}, h("h2", { id: "dialog-title" }, title), content, close));
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input, select, button").focus({ preventScroll: true });
}

/** The form stays open, and says why, if `submit` is refused. */
export function openForm(title, verb, fields, submit) {
  const refusal = h("p.refusal", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    try {
      await submit();
      closeDialog();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(refusal, quoted(error.message));
    }
  }
  const buttons = [button("", { onclick: closeDialog }, "Cancel"), h("button.primary", {}, verb)];
  openDialog(title, h("form", { onsubmit }, fields, refusal, h("div.buttons", {}, buttons)));
}
