// The diagnostics, beside the map of a story.

import { mayReplaceGame } from "./dialog.js";
import { button, byId, counted, drawing, h, options, quoted, redraw } from "./dom.js";
import { begin, game, repaint } from "./game.js";
import { ask } from "./server.js";
import { isShown } from "./tabs.js";
import { openJump } from "./tools.js";
import { viewport } from "./viewport.js";

const MOST_LISTED = 200;
const frame = viewport(byId("map"), "Story map", 0.8);
const picker = byId("map-story");
let read; // the story that play was last in
let picked = null; // a story and perhaps a chapter, until play moves to another story
let loaded;
let map = null;
let centred;

picker.addEventListener("change", () => pick({ story: picker.value }));

function pick(where) {
  picked = where;
  repaint();
}

export async function drawProblems({ table, report, project, edition }) {
  if (!report) return;
  const count = byId("count");
  count.hidden = !report.findings.length;
  count.textContent = report.findings.length;
  count.classList.toggle(
    "error",
    report.findings.some(({ diagnostic }) => diagnostic.severity === "error"),
  );
  if (table.story && table.story !== read) [read, picked] = [table.story, null];
  if (!isShown("problems")) return;
  redraw(byId("findings"), report, () => findings(report));

  const { stories } = project;
  const story = [picked?.story, read, stories[0]?.id].find((id) =>
    stories.some((each) => each.id === id),
  );
  byId("atlas").hidden = !story;
  byId("mapped").hidden = stories.length < 2;
  redraw(picker, [edition, story], () => options(stories, story));
  const wanted = JSON.stringify([story, edition, report.number, report.checking]);
  if (story && loaded !== wanted) {
    loaded = wanted;
    const { svg, is_old: isOld } = await ask("map", { story });
    if (loaded !== wanted) return;
    byId("old-map").hidden = !isOld;
    map = drawing(svg);
    map?.addEventListener("click", (event) => onMapClick(event, story));
    frame.show(map);
  }
  markChapters(story);
}

const chapterOf = (link) => decodeURIComponent(link.getAttribute("href").replace("#chapter=", ""));

function onMapClick(event, story) {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  openJump(story, chapterOf(link));
}

function markChapters(story) {
  const here = game.table.story === story && game.table.chapter;
  const links = [...(map?.querySelectorAll("a") ?? [])];
  for (const link of links) {
    link.setAttribute("aria-current", chapterOf(link) === here && "step");
    link.classList.toggle("picked", chapterOf(link) === picked?.chapter);
  }
  const target = links.find((link) => chapterOf(link) === (picked?.chapter || here)) ?? links[0];
  if (target && target !== centred) frame.centre((centred = target));
}

function findings({ findings: all, checking, number }) {
  const summary = all.length
    ? counted(all.length, "problem")
    : checking
      ? "No errors so far"
      : "No problems found";
  return [
    h("h2", {}, summary),
    checking && h("p.qd-muted", {}, "Still following every way to play…"),
    h(
      "ul",
      {},
      all.slice(0, MOST_LISTED).map((each) => finding(each, number)),
    ),
    all.length > MOST_LISTED &&
      h("p.qd-muted", {}, `These are the first ${MOST_LISTED}. questdeck check lists them all.`),
  ];
}

function finding({ index, diagnostic, story, chapter }, report) {
  const { severity, code, message, file, line, suggestion, witness } = diagnostic;
  async function play() {
    if (!(await mayReplaceGame())) return;
    await begin("witness", { index, report });
    pick(story ? { story } : null);
  }
  const [verb, onclick] = witness
    ? ["Play the witness", play]
    : story
      ? ["Show on the map", () => pick({ story, chapter })]
      : [];
  return h(
    `li.finding.${severity}`,
    {},
    h("p.code", {}, h("b", {}, severity), " ", code),
    h("p", {}, quoted(message)),
    h("p.qd-muted", {}, `${file}:${line}`),
    excerpt(diagnostic),
    suggestion && h("p", {}, quoted(suggestion)),
    witness?.assumes?.length > 0 &&
      h("p.qd-muted", {}, quoted(`This assumes: ${witness.assumes.join("; ")}`)),
    verb && button(".small", { onclick, "data-focus": `finding-${index}` }, verb),
  );
}

function excerpt({ source_line: source, column, end_column: end }) {
  if (!source) return null;
  const characters = [...source]; // columns do not count UTF-16 units
  const part = (from, to) => characters.slice(from, to).join("");
  return h(
    "pre",
    {},
    part(0, column - 1).trimStart(),
    h("mark", {}, part(column - 1, end - 1)),
    part(end - 1),
  );
}
