// The commands in the bar, and their keys.

import { isDialogOpen, mayReplaceGame, openDialog, openForm } from "./dialog.js";
import { byId, fill, h, labelled, options, redraw } from "./dom.js";
import { act, begin, choose, game, isGuest, people, readIn, seeAs } from "./game.js";
import { openNote } from "./notes.js";
import { ask, Refusal, request } from "./server.js";
import { openSetup } from "./setup.js";
import { _ } from "./words.js";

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

async function openLinks() {
  const row = ({ title, path }) => {
    const onfocus = ({ target }) => target.select();
    const value = location.origin + path;
    return labelled(title, h("input", { type: "text", readonly: true, value, onfocus }));
  };
  const hint = "Send each player their own link. It works on any device, and for later games too.";
  const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  const where = "For another machine, serve with --host, and put this machine's address in the link.";
  openDialog("Links", [
    h("div.links", {}, (await ask("links")).map(row)),
    h("p.qd-muted", {}, hint, isLocal && ` ${where}`),
  ]);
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
  links: [openLinks, () => true],
};

function command(name) {
  const [run, isPossible] = COMMANDS[name];
  if (game.table && !isGuest(game.table) && isPossible(game)) run();
}

for (const name of Object.keys(COMMANDS)) byId(name).addEventListener("click", () => command(name));
byId("viewer").addEventListener("change", ({ target }) => seeAs(target.value));
byId("language").addEventListener("change", ({ target }) => readIn(target.value));
byId("note").addEventListener("click", () => openNote());
byId("file").addEventListener("change", async ({ target }) => {
  try {
    if (target.files.length && (await mayReplaceGame())) await begin("load", target.files[0]);
  } finally {
    target.value = "";
  }
});

document.addEventListener("keydown", (event) => {
  if (!game.table || isDialogOpen() || event.altKey || event.target.closest("input, select, textarea"))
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

/** Each language goes by its own name for itself. */
function language(id) {
  try {
    return { id, title: new Intl.DisplayNames([id], { type: "language" }).of(id) };
  } catch {
    return { id };
  }
}

export function drawTools({ table, project, seenBy }) {
  byId("title").textContent = project.title || "Playtest table";
  const call = table.role === "seat" && table.choices.length > 0 && _("You decide");
  document.title = [call, project.title, "Playtest table"].filter(Boolean).join(" · ");
  // Setting it, even to what it is, has the browser style the whole page again.
  const tongue = project.language || "en";
  if (document.documentElement.lang !== tongue) document.documentElement.lang = tongue;
  byId("commands").hidden = isGuest(table);
  byId("links").hidden = table.role !== "designer";
  byId("note").hidden = !playing(game);
  redraw(byId("note"), null, () => _("Leave a note"));
  byId("language").hidden = !project.languages.length;
  redraw(byId("language"), null, () =>
    options([{ id: "", title: "Original" }, ...project.languages.map(language)], project.language),
  );
  // Not `disabled`, which would drop the focus of whoever has just undone the first step.
  for (const [name, [, isPossible]] of Object.entries(COMMANDS))
    byId(name).setAttribute("aria-disabled", !isPossible(game));
  byId("seen-by").hidden = isGuest(table) || document.body.classList.contains("reading");
  const several = table.role === "open" ? "Each player in turn" : "The usual view";
  const viewers = [
    { id: "turns", title: ["The usual view", "The player"][people(table)] ?? several },
    { id: "decider", title: "Whoever decides" },
    ...table.seats.map((seat, at) => ({ id: String(at), title: seat.name })),
    { id: "none", title: "An onlooker" },
    { id: "all", title: "The designer: all cards" },
  ];
  redraw(byId("viewer"), [viewers, seenBy], () => options(viewers, seenBy));
}
