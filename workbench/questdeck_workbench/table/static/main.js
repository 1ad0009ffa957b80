// Draws every part of the page whenever the game changes.

import { drawBoard } from "./board.js";
import { drawDecision, drawProgress } from "./decision.js";
import { closeStaleDialog } from "./dialog.js";
import { connect, watch } from "./game.js";
import { drawLog } from "./log.js";
import { drawNotices } from "./notices.js";
import { hidePreview } from "./pictures.js";
import { drawProblems } from "./problems.js";
import { drawSeats } from "./seats.js";
import { drawTabs } from "./tabs.js";
import { drawTools } from "./tools.js";
import { drawVariables } from "./variables.js";

let shown;

function clearCloseUps({ table, edition }) {
  const position = [table.pulse.table, table.viewer, table.sees_all, edition].join();
  if (position === shown) return;
  shown = position;
  hidePreview();
  closeStaleDialog();
}

// The tabs come first, because they settle what is in sight.
[drawTabs, clearCloseUps, drawTools, drawNotices, drawProgress, drawDecision, drawLog].forEach(
  watch,
);
[drawBoard, drawSeats, drawProblems, drawVariables].forEach(watch);
connect();
