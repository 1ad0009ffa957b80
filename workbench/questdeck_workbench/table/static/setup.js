// The form for a new game: what to play, and who sits where.

import { mayReplaceGame, openForm } from "./dialog.js";
import { fill, h, labelled, options } from "./dom.js";
import { begin, game } from "./game.js";
import { control, field, valueOf } from "./variables.js";
import { spoken } from "./words.js";

export function openSetup() {
  const { project } = game;
  const last = game.table.setup ?? { seats: [], settings: {}, mission: project.default_mission };
  const playable = [
    ...(project.has_rules ? project.missions : []).map((mission) => ({
      title: mission.title || project.title,
      mission,
      settings: mission.settings,
      setup: { story: "", mission: mission.id },
    })),
    ...project.stories.map((story) => ({
      title: story.title || story.id,
      settings: story.settings,
      setup: { story: story.id, mission: story.mission || null },
    })),
  ];
  const isLast = ({ setup }) =>
    last.story
      ? setup.story === last.story
      : !setup.story && setup.mission === (last.mission ?? "");
  const group = (label, ofGames) => {
    const entries = playable.flatMap((each, at) =>
      Boolean(each.mission) === ofGames
        ? h("option", { value: at, selected: isLast(each) }, each.title)
        : [],
    );
    return entries.length > 0 && h("optgroup", { label }, entries);
  };

  const details = h("div");
  const seating = seatFields(project, last.seats);
  const values = { ...last.settings }; // They outlast a change of what is played, as the seats do.
  const redo = () => {
    const { mission, settings = [] } = playable[what.value] ?? {};
    const fields = settings.map((setting) => {
      const input = control({ ...setting, value: values[setting.key] ?? setting.value });
      input.addEventListener("change", () => (values[setting.key] = valueOf(input, setting)));
      return field(setting, input);
    });
    fill(details, mission && seating.fields(mission), fields);
  };
  const what = h(
    "select",
    { onchange: redo },
    group("The whole game", true),
    group("One story", false),
  );
  const seed = h("input", {
    type: "number",
    min: 0,
    max: Number.MAX_SAFE_INTEGER,
    placeholder: "any",
  });
  redo();
  const hint =
    last.seed != null &&
    h(
      "p.qd-muted",
      {},
      `The same seed gives the same shuffles and dice. This game's is ${last.seed}.`,
    );
  async function start() {
    const { setup, mission, settings = [] } = playable[what.value] ?? {};
    const changed = settings.filter(({ key, value }) => (values[key] ?? value) !== value);
    if (!(await mayReplaceGame())) return;
    await begin("new", {
      ...setup,
      seats: mission ? seating.read() : [],
      settings: Object.fromEntries(changed.map(({ key }) => [key, values[key]])),
      seed: seed.value ? seed.valueAsNumber : null,
    });
  }
  const fields = [labelled("Play", what), details, labelled("Seed", seed), hint];
  openForm("New game", "Start", fields, start);
}

function seatFields({ bots, missions }, last) {
  const sitters = [
    { id: "person", title: "A person" },
    ...bots.map((id) => ({ id, title: `${spoken(id)} bot` })),
  ];
  const seats = Array.from({ length: Math.max(...missions.map(({ most }) => most)) }, (_, at) =>
    h("select", {}, options(sitters, last[at] ?? "person")),
  );
  const rows = seats.map((select, at) => labelled(`Player ${at + 1}`, select));
  let wanted = last.length;
  const seat = () => rows.forEach((row, at) => (row.hidden = at >= Number(players.value)));
  const players = h("select", { onchange: seat });
  players.addEventListener("change", () => (wanted = Number(players.value)));
  return {
    fields({ fewest, most }) {
      const counts = Array.from({ length: most - fewest + 1 }, (_, at) => `${fewest + at}`);
      const chosen = `${Math.max(fewest, Math.min(most, wanted))}`;
      fill(
        players,
        options(
          counts.map((id) => ({ id })),
          chosen,
        ),
      );
      seat();
      return [labelled("Players", players), rows];
    },
    read: () => seats.slice(0, Number(players.value)).map((select) => select.value),
  };
}
