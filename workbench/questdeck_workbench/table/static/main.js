// Draws every part of the page whenever the game changes.

import { drawBoard } from "./board.js";
import { drawDecision, drawProgress } from "./decision.js";
import { closeTableDialog, drawDialog } from "./dialog.js";
import { forgetDrawn } from "./dom.js";
import { connect, watch } from "./game.js";
import { drawLog } from "./log.js";
import { drawNotes } from "./notes.js";
import { drawNotices } from "./notices.js";
import { hidePreview } from "./pictures.js";
import { drawProblems } from "./problems.js";
import { drawSeats } from "./seats.js";
import { drawTabs } from "./tabs.js";
import { drawTools } from "./tools.js";
import { drawVariables } from "./variables.js";

let shown = {};

function clearWhatIsStale({ table, edition }) {
  const reader = [table.game, table.viewer, table.sees_all].join();
  if (edition !== shown.edition) forgetDrawn();
  if (reader !== shown.reader) closeTableDialog();
  if (reader !== shown.reader || table.since !== shown.since) hidePreview();
  shown = { reader, edition, since: table.since };
}

// The tabs settle what is in sight, so they come first. The log measures the page, so it is last.
[drawTabs, clearWhatIsStale, drawTools, drawNotices, drawProgress, drawDecision].forEach(watch);
[drawBoard, drawSeats, drawProblems, drawVariables, drawNotes, drawDialog, drawLog].forEach(watch);
connect();
