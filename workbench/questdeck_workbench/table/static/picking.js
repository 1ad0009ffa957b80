// A list of choices in which several cards can be ticked, and then taken in one go.

import { choiceList } from "./choices.js";
import { button, fill, h, options, singly } from "./dom.js";
import { choose } from "./game.js";
import { _ } from "./words.js";

export function pickList({ choices, most_picks: most, finish }) {
  const ticked = []; // in the order of ticking, which is the order of play
  const boxes = [];
  const hint = h("p.qd-muted.hint", {}, _("Tick several to take them in one go."));
  const foot = h("div", {}, hint);

  function take() {
    const picks = ticked.map(({ choice, then }) => ({
      index: choice.index,
      then: then?.selectedIndex ?? null,
    }));
    if (finish !== null) return choose(choices[finish], { before: picks });
    return choose(ticked.at(-1).choice, { before: picks.slice(0, -1), then: picks.at(-1).then });
  }

  function update() {
    for (const box of boxes) box.disabled = !box.checked && ticked.length >= most;
    const count = ticked.length;
    const tally = { count: most < boxes.length ? `${count}/${most}` : count };
    const last = choices[finish]?.text;
    const words = last
      ? _("Take the ticked choices ({count}), then: {last}", { ...tally, last })
      : _("Take the ticked choices ({count})", tally);
    foot.classList.toggle("take", count > 0);
    fill(foot, count ? button(".primary", { onclick: singly(take) }, words) : hint);
  }

  function tick(choice, row) {
    const label = { "aria-label": choice.text };
    const answers = choice.then.map((title) => ({ id: title, title }));
    const pick = { choice, then: answers.length ? h("select", label, options(answers)) : null };
    function onchange({ target: { checked } }) {
      if (checked) ticked.push(pick);
      else ticked.splice(ticked.indexOf(pick), 1);
      if (pick.then) checked ? row.append(pick.then) : pick.then.remove();
      update();
    }
    boxes.push(h("input", { type: "checkbox", ...label, onchange }));
    return h("label.tick", {}, boxes.at(-1));
  }

  const list = choiceList(choices);
  list.classList.add("ticking");
  for (const choice of choices) {
    const row = list.children[choice.index];
    row.append(...Array.from({ length: Math.min(choice.copies, most) }, () => tick(choice, row)));
  }
  return [list, foot];
}
