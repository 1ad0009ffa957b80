// The commands in the bar, and their keys.

import { isDialogOpen, openForm } from "./dialog.js";
import { byId, fill, h, labelled, options, redraw } from "./dom.js";
import { act, begin, choose, game, people, seeAs } from "./game.js";
import { Refusal, request } from "./server.js";
import { openSetup } from "./setup.js";

function openRoll() {
  const input = h("input", {
    type: "text",
    value: game.table.rolls.join(" "),
    placeholder: "6 6 1",
    autocomplete: "off",
  });
  const hint = h(
    "p.qd-muted",
    {},
    "One number for each die, in the order that they will be rolled.",
  );
  openForm("Force a roll", "Force", [labelled("The next dice show", input), hint], () => {
    const rolls = input.value.split(/[\s,]+/).filter(Boolean);
    const odd = rolls.find((roll) => !/^[1-9]\d{0,8}$/.test(roll));
    if (odd) throw new Refusal(`A die cannot show “${odd}”. Write whole numbers from 1 up.`);
    return act("roll", { rolls: rolls.map(Number) });
  });
}

export function openJump(storyId, label) {
  const { stories } = game.project;
  const chapter = h("select");
  const list = () => {
    const { chapters } = stories[story.selectedIndex];
    fill(
      chapter,
      options(
        chapters.map(({ id, title }) => ({
          id,
          title: title && title !== id ? `${id}: ${title}` : id,
        })),
        label,
      ),
    );
  };
  const story = h("select", { onchange: list }, options(stories, storyId));
  list();
  const hint = h("p.qd-muted", {}, "Variables keep their values. Undo takes the jump back.");
  const fields = [
    stories.length > 1 && labelled("Story", story),
    labelled("Chapter", chapter),
    hint,
  ];
  openForm("Jump to a chapter", "Jump", fields, () =>
    act("jump", { story: story.value, chapter: chapter.value }),
  );
}

async function save() {
  const response = await request("save");
  const [, name] = /filename="([^"]+)"/.exec(response.headers.get("Content-Disposition")) ?? [];
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name ?? "game.json" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const playing = ({ table }) => table.status !== "none";
const COMMANDS = {
  new: [openSetup, ({ project }) => project.has_rules || project.stories.length > 0],
  undo: [() => act("undo"), ({ table }) => table.can_undo],
  redo: [() => act("rewind", { step: game.table.step + 1 }), ({ table }) => table.ahead > 0],
  roll: [openRoll, playing],
  jump: [
    () => openJump(game.table.story, game.table.chapter),
    () => playing(game) && game.project.stories.length > 0,
  ],
  save: [save, playing],
  load: [() => byId("file").click(), () => true],
};

function command(name) {
  const [run, isPossible] = COMMANDS[name];
  if (game.table && isPossible(game)) run();
}

for (const name of Object.keys(COMMANDS)) byId(name).addEventListener("click", () => command(name));
byId("viewer").addEventListener("change", ({ target }) => seeAs(target.value));
byId("file").addEventListener("change", ({ target }) => {
  if (target.files.length) begin("load", target.files[0]).finally(() => (target.value = ""));
});

document.addEventListener("keydown", (event) => {
  if (!game.table || isDialogOpen() || event.altKey || event.target.closest("input, select"))
    return;
  const key = event.key.toUpperCase();
  if (event.ctrlKey || event.metaKey) {
    if (key !== "Z") return;
    event.preventDefault();
    command(event.shiftKey ? "redo" : "undo");
  } else if (key.length === 1 && !event.repeat) {
    const choice = game.table.choices.find((each) => each.letter === key);
    if (choice) choose(choice);
  }
});

export function drawTools({ table, project, seenBy }) {
  byId("title").textContent = project.title || "Playtest table";
  document.title = [project.title, "Playtest table"].filter(Boolean).join(" · ");
  // Not `disabled`, which would drop the focus of whoever has just undone the first step.
  for (const [name, [, isPossible]] of Object.entries(COMMANDS))
    byId(name).setAttribute("aria-disabled", !isPossible(game));
  byId("seen-by").hidden = document.body.classList.contains("reading");
  const viewers = [
    {
      id: "turns",
      title:
        people(table) > 1 ? "Each player in turn" : people(table) ? "The player" : "The audience",
    },
    { id: "decider", title: "Whoever decides" },
    ...table.seats.map((seat, at) => ({ id: String(at), title: seat.name })),
    { id: "none", title: "An onlooker" },
    { id: "all", title: "The designer: all cards" },
  ];
  redraw(byId("viewer"), [viewers, seenBy], () => options(viewers, seenBy));
}
