// The story so far, with the rule behind each step and a way back to it.

import { openDialog } from "./dialog.js";
import { button, byId, counted, fill, grouped, h, redraw, seatColour } from "./dom.js";
import { act, showEarlier } from "./game.js";
import { marked } from "./markup.js";

const log = byId("log");
let shownStep;
let following = true;
let followedAt;

// The end of the log, or the start of the last step if that is too long to see at once.
const newest = () => Math.min(log.scrollHeight - log.clientHeight, log.lastChild?.offsetTop ?? 0);
const size = () => `${log.clientHeight} ${log.scrollHeight}`;

function follow() {
  followedAt = size();
  if (following) log.scrollTo(0, newest());
}

// The choices below take more or less room at each step.
new ResizeObserver(follow).observe(log);
document.fonts.addEventListener("loadingdone", follow);
log.addEventListener("scroll", () => {
  // Resizing also fires a scroll event; only the reader's own scrolling counts.
  if (size() === followedAt) following = Math.abs(log.scrollTop - newest()) < 40;
  else follow();
});

export function drawLog({ table, project, edition }) {
  const fromEnd = log.scrollHeight - log.scrollTop;
  const drawn = redraw(log, [table.log, table.earlier, edition], () => {
    const rules = new Map(project.rules.map((rule) => [rule.id, rule]));
    const stories = new Set(project.stories.map((story) => story.title || story.id));
    const steps = [...grouped(table.log, (line) => line.step).values()];
    return [
      table.earlier > 0 &&
        button(
          ".earlier",
          { onclick: showEarlier },
          `Show more of the ${counted(table.earlier, "earlier line")}`,
        ),
      steps.map((lines) =>
        h(
          "div.step",
          {},
          lines.map((_, at) => lineOf(lines, at, { rules, stories }, table)),
        ),
      ),
    ];
  });
  if (!drawn) return;
  const news = table.log.filter((line) => line.step > shownStep);
  fill(
    byId("news"),
    news.map((line) => h("p", {}, line.text)),
  );
  if (table.step === shownStep) log.scrollTo(0, log.scrollHeight - fromEnd);
  // A bot's move does not scroll the log while someone is reading earlier lines.
  else following ||= table.bots !== "playing";
  shownStep = table.step;
  follow();
}

function lineOf(lines, at, { rules, stories }, table) {
  const { kind, text, cause, seat, step, runs, picture } = lines[at];
  if (kind === "choice" || kind === "designer") {
    const rewind = {
      "aria-label": `Rewind to before step ${step}: ${text}`,
      title: `Rewind to before step ${step}`,
      onclick: () => act("rewind", { step: step - 1 }),
    };
    const sitter = table.seats[seat];
    const who =
      kind === "designer"
        ? "Designer"
        : table.seats.length > 1 && (sitter?.character?.title || sitter?.name);
    return h(
      `div.line.${kind}`,
      { "data-seat": table.seats.length > 1 && seatColour(seat) },
      h("span", {}, who && h("span.who", {}, who), " ", marked(text, runs)),
      step > 0 && button(".quiet.rewind", rewind, "↶"),
    );
  }
  const rule = rules.get(cause);
  const repeated = !rule && lines[at - 1]?.kind === kind && cause === lines[at - 1].cause;
  const readsAlone = document.body.classList.contains("reading");
  const source = rule
    ? ruleButton(rule)
    : cause && kind !== "chapter" && !repeated && !readsAlone && h("span.cause", {}, cause);
  const tag = kind === "chapter" ? "h2" : "p";
  const isMechanical = kind === "prose" && !readsAlone && !stories.has(cause);
  return [
    h(`${tag}.line.${kind}${isMechanical ? ".ruled" : ""}`, {}, marked(text, runs), " ", source),
    picture && h("img.qd-chapter-picture", { src: picture, alt: "", onload: follow }),
  ];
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
