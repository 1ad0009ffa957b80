// Notices of reloads and refused requests, and the banner for errors in the files.

import { button, byId, counted, fill, h, quoted, redraw } from "./dom.js";
import { isGuest } from "./game.js";
import { Refusal } from "./server.js";
import { showTab } from "./tabs.js";
import { _ } from "./words.js";

let heard;
let step;
let before = {};

export function notify(level, text) {
  const dismiss = () => fill(byId("notice"));
  const close = button(".quiet", { "aria-label": _("Close"), onclick: dismiss }, "×");
  fill(byId("notice"), h(`div.banner.${level}`, {}, h("span", {}, quoted(text)), close));
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  notify("error", event.reason.message);
});

export function drawNotices({ table, offline }) {
  const lost = isGuest(table)
    ? _("The table does not answer. This page goes on by itself when it is back.")
    : "The server does not answer. Run `questdeck serve` again, and this page will find it.";
  fill(byId("offline"), offline && quoted(lost));
  byId("offline").hidden = !offline;
  const notice = JSON.stringify(table.notice);
  if (table.notice && notice !== heard) notify(table.notice.level, table.notice.text);
  else if (!table.notice && (notice !== heard || table.step !== step)) fill(byId("notice"));
  // What could not be sent is no news once the server is back.
  else if (before.offline && !offline) fill(byId("notice"));
  const isSameRun = table.game === before.game && !before.offline;
  const isChanged = table.step < step || table.pulse.content !== before.content;
  if (isGuest(table) && isSameRun && isChanged)
    notify("info", _("The designer has changed the game, or taken it back."));
  before = { offline, game: table.game, content: table.pulse.content };
  [heard, step] = [notice, table.step];
  redraw(byId("broken"), table.errors, () => table.errors.length > 0 && broken(table.errors));
}

function broken(errors) {
  const [{ file, line, message }] = errors;
  const count = h("strong", {}, `${counted(errors.length, "error")} in the files.`);
  return h(
    "div.banner.error",
    {},
    h("span", {}, count, ` ${file}:${line}: `, quoted(message)),
    button("", { onclick: () => showTab("problems") }, "Show problems"),
  );
}
