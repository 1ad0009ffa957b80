// The story so far, with the rule behind each step and a way back to it.

import { openDialog } from "./dialog.js";
import { button, byId, fill, grouped, h, redraw, redrawParts } from "./dom.js";
import { act, isGuest, seatColour, showEarlier } from "./game.js";
import { marked } from "./markup.js";
import { openNote } from "./notes.js";
import { _ } from "./words.js";

const READING_TIME = 5000; // ms without a move, after which what was shown counts as read
const NEAR = 40; // px
const log = byId("log");
let shown = {};
let firstUnread = 0; // the step that is kept in sight
let following = true;
let followedAt;

const end = () => log.scrollHeight - log.clientHeight;
const size = () => `${log.clientHeight} ${log.scrollHeight}`;
const steps = () => [...log.querySelectorAll(".step")];
const startOf = (step) =>
  Math.min(end(), steps().find((each) => each.dataset.step >= step)?.offsetTop ?? end());

function follow() {
  followedAt = size();
  if (following) log.scrollTo(0, startOf(firstUnread));
  showWays();
}

function showWays() {
  byId("newer").hidden = end() - log.scrollTop < NEAR;
  const skipped = shown.since != null && firstUnread > shown.since;
  byId("unread").hidden = !skipped || log.scrollTop - startOf(shown.since) < NEAR;
}

function moveTo(step) {
  [firstUnread, following] = [step, true];
  follow();
}

// The choices below take more or less room at each step.
new ResizeObserver(follow).observe(log);
document.fonts.addEventListener("loadingdone", follow);
log.addEventListener("scroll", () => {
  // Resizing also fires a scroll event; only the reader's own scrolling counts.
  if (size() !== followedAt) return follow();
  if (Math.abs(log.scrollTop - startOf(firstUnread)) < 2) following = true;
  else if ((following = end() - log.scrollTop < 2)) firstUnread = shown.step + 1;
  showWays();
});
byId("newer").addEventListener("click", () => moveTo(shown.step + 1));
byId("unread").addEventListener("click", () => moveTo(shown.since));

export function drawLog({ table, project }) {
  // Lines fall off the top, which must not move those that someone has scrolled back to.
  const isInSight = (each) => each.offsetTop + each.offsetHeight > log.scrollTop;
  const top = following ? null : steps().find(isInSight);
  const place = top && log.scrollTop - top.offsetTop;
  drawLines(table, project);
  redraw(byId("newer"), null, () => `↓ ${_("What came next")}`);
  redraw(byId("unread"), null, () => `↑ ${_("Since you last decided")}`);
  const news = table.log.filter((line) => line.step > shown.step);
  const paragraphs = news.map((line) => h("p", {}, line.text));
  if (news.length) fill(byId("news"), paragraphs);
  const kept = steps().find((each) => each.dataset.step === top?.dataset.step);
  if (kept) log.scrollTo(0, kept.offsetTop + place);
  settleUnread(table);
  follow();
}

/** The log stays at a seat's last decision, however many moves the bots make after it. */
function settleUnread({ game, viewer, since, step, choices, log: all }) {
  const reader = `${game} ${viewer} ${since}`;
  if (reader !== shown.reader || step < shown.step) [firstUnread, following] = [since ?? step, true];
  else if (step === shown.step) return;
  else if (since === null) firstUnread = step;
  else if (Date.now() - shown.at > READING_TIME) firstUnread = shown.step + 1;
  // The options of a chapter mean nothing without it.
  const opens = all.some((line) => line.step === step && line.kind === "chapter");
  if (opens && choices.length) [firstUnread, following] = [step, true];
  shown = { reader, since, step, at: Date.now() };
}

function drawLines(table, project) {
  const rules = new Map(project.rules.map((rule) => [rule.id, rule]));
  const seats = JSON.stringify(table.seats.map(({ name, colour }) => [name, colour]));
  const part = ([step, own]) => {
    const drawn = () => own.map((line, at) => lineOf(line, own[at - 1], rules, table));
    return [[own, seats], () => h("div.step", { "data-step": step }, drawn())];
  };
  const hasEarlier = table.earlier > 0;
  const earlier = () =>
    hasEarlier && button(".earlier", { onclick: showEarlier }, _("Show earlier lines"));
  const parts = [...grouped(table.log, (line) => line.step)].map(part);
  redrawParts(log, [[hasEarlier, earlier], ...parts]);
  for (const each of steps())
    each.classList.toggle("read", each.dataset.step < (table.since ?? table.step));
}

function noteButton(title, about) {
  const label = _("A note on {title}", { title });
  const onclick = () => openNote(title, about);
  return button(".quiet.noting", { "aria-label": label, title: label, onclick }, "✎");
}

function choiceLine({ kind, text, seat, step, runs, question }, table) {
  const rewind = {
    "aria-label": `Rewind to before step ${step}: ${text}`,
    title: `Rewind to before step ${step}`,
    onclick: () => act("rewind", { step: step - 1 }),
  };
  const sitter = table.seats[seat];
  const who =
    kind === "designer"
      ? !isGuest(table) && "Designer"
      : table.seats.length > 1 && (sitter?.character?.title || sitter?.name);
  // The question names the seat more often than not.
  const asked = question.replace(/\?\s.*/s, "?");
  const lead = [who && !asked.includes(who) && `${who}:`, asked].filter(Boolean).join(" ");
  return h(
    `div.line.${kind}`,
    { "data-seat": table.seats.length > 1 && seatColour(seat) },
    h("span", {}, lead && h("span.who", {}, lead), " ", marked(text, runs)),
    step > 0 &&
      (isGuest(table)
        ? noteButton(text, { step: step - 1 })
        : button(".quiet.rewind", rewind, "↶")),
  );
}

function lineOf(line, last, rules, table) {
  const { kind, text, cause, step, runs, picture } = line;
  if (kind === "choice" || kind === "designer") return choiceLine(line, table);
  if (kind === "chapter")
    return [
      h(
        "div.heading",
        {},
        h("h2.line.chapter", {}, marked(text, runs)),
        noteButton(text, { chapter: text, story: cause, step }),
      ),
      picture && h("img.qd-chapter-picture", { src: picture, alt: "", onload: follow }),
    ];
  const rule = rules.get(cause);
  const repeated = !rule && last?.kind === kind && cause === last.cause;
  const readsAlone = document.body.classList.contains("reading");
  const source = rule
    ? ruleButton(rule)
    : cause && !repeated && !readsAlone && h("span.cause", {}, cause);
  const isMechanical = kind === "prose" && !readsAlone && !line.is_story;
  return h(`p.line.${kind}${isMechanical ? ".ruled" : ""}`, {}, marked(text, runs), " ", source);
}

function ruleButton({ id, title, text, runs }) {
  const onclick = () =>
    openDialog(
      title ? `${id}: ${title}` : id,
      h(
        "div.rule",
        {},
        text.map((each, at) => h("p", {}, marked(each, runs[at]))),
      ),
    );
  return button(".cause", { title, onclick }, id);
}
