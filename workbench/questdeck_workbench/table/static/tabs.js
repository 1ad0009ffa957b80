// The views beside the play. One is open at a time.

import { byId } from "./dom.js";
import { isGuest, repaint } from "./game.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
const viewOf = (tab) => tab.getAttribute("aria-controls");
let wanted = "table";

export const isShown = (view) => !byId(view).hidden;

export function showTab(view) {
  wanted = view;
  repaint();
}

export function drawTabs({ table }) {
  const hasTable = table.has_board || table.zones.length > 0 || table.has_glance || table.seats.length > 1;
  byId("tab-table").hidden = !hasTable;
  document.body.classList.toggle("reading", !hasTable);
  document.body.classList.toggle("guest", isGuest(table));
  byId("table").classList.toggle("boardless", !table.has_board);
  byId("tabs").hidden = isGuest(table);
  byId("stage").hidden = isGuest(table) && !hasTable;
  const open = wanted === "table" && !hasTable && !isGuest(table) ? "problems" : wanted;
  for (const tab of tabs) {
    const selected = viewOf(tab) === open;
    tab.setAttribute("aria-selected", selected);
    tab.tabIndex = selected ? 0 : -1;
    byId(viewOf(tab)).hidden = !selected;
  }
}

for (const tab of tabs) {
  tab.addEventListener("click", () => showTab(viewOf(tab)));
  tab.addEventListener("keydown", (event) => {
    const shown = tabs.filter((each) => !each.hidden);
    const at = shown.indexOf(tab);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % shown.length, Home: 0, End: -1 }[
      event.key
    ];
    if (to === undefined) return;
    event.preventDefault();
    shown.at(to).focus();
    shown.at(to).click();
  });
}
