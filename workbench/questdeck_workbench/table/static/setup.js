// The form for a new game: what to play, and who sits where.

import { openForm } from "./dialog.js";
import { fill, h, labelled, options, spoken } from "./dom.js";
import { begin, game } from "./game.js";
import { control, field, valueOf } from "./variables.js";

export function openSetup() {
  const { project } = game;
  const last = game.table.setup ?? { seats: [], settings: {}, mission: project.default_mission };
  const playable = [
    ...(project.has_rules ? project.missions : []).map((mission) => ({
      title: mission.title || project.title,
      mission,
      setup: { story: "", mission: mission.id },
    })),
    ...project.stories.map((story) => ({
      title: story.title || story.id,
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
  let table;
  const redo = () => {
    const { mission } = playable[what.value] ?? {};
    table = mission && tableFields(mission, last, project.bots);
    fill(details, table?.fields);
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
  openForm(
    "New game",
    "Start",
    [labelled("Play", what), details, labelled("Seed", seed), hint],
    () =>
      begin("new", {
        ...playable[what.value]?.setup,
        ...table?.read(),
        seed: seed.value ? seed.valueAsNumber : null,
      }),
  );
}

function tableFields({ fewest, most, settings }, last, bots) {
  const sitters = [
    { id: "person", title: "A person" },
    ...bots.map((id) => ({ id, title: `${spoken(id)} bot` })),
  ];
  const seats = Array.from({ length: most }, (_, at) =>
    h("select", {}, options(sitters, last.seats[at] ?? "person")),
  );
  const rows = seats.map((select, at) => labelled(`Player ${at + 1}`, select));
  const counts = Array.from({ length: most - fewest + 1 }, (_, at) => ({
    id: String(fewest + at),
  }));
  const seat = () => rows.forEach((row, at) => (row.hidden = at >= Number(players.value)));
  const players = h(
    "select",
    { onchange: seat },
    options(counts, String(Math.min(most, last.seats.length))),
  );
  seat();
  const inputs = settings.map((setting) =>
    control({ ...setting, value: last.settings[setting.key] ?? setting.value }),
  );
  return {
    fields: [
      labelled("Players", players),
      rows,
      settings.map((setting, at) => field(setting, inputs[at])),
    ],
    read: () => ({
      seats: seats.slice(0, Number(players.value)).map((select) => select.value),
      settings: Object.fromEntries(
        settings
          .map((setting, at) => [setting.key, valueOf(inputs[at], setting)])
          .filter(([, value], at) => value !== settings[at].value),
      ),
    }),
  };
}
