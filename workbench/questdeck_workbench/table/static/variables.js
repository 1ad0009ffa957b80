// Every variable that the viewer may see, to read and to set.

import { byId, grouped, h, options, redraw } from "./dom.js";
import { repaint, seatAsked, setVariable } from "./game.js";
import { ask } from "./server.js";
import { isShown } from "./tabs.js";
import { spoken } from "./words.js";

const MOST_LISTED = 300;
const filter = byId("filter");
let readBy;
let loaded;
let variables = [];
let refusals = 0;

filter.addEventListener("input", repaint);

export async function drawVariables({ table, edition }) {
  const seenBy = table.sees_all ? "all" : table.viewer;
  if (seenBy !== readBy) {
    // One seat's secrets must be gone before the next seat's values have come.
    [readBy, loaded, variables] = [seenBy, null, []];
    redraw(byId("values"), null, () => null);
  }
  if (!isShown("variables")) return;
  const wanted = JSON.stringify([table.pulse, seenBy, edition]);
  if (loaded !== wanted) {
    loaded = wanted;
    const found = table.status === "none" ? [] : await ask("variables", { seat: seatAsked() });
    if (loaded !== wanted) return;
    variables = found;
  }
  const words = filter.value.toLowerCase().split(/[\s-]+/);
  const matching = variables.filter(({ owner, name }) =>
    words.every((word) => `${owner} ${name}`.toLowerCase().includes(word)),
  );
  const listed = matching.slice(0, MOST_LISTED);
  redraw(byId("values"), [listed, matching.length, refusals], () => [
    matching.length === 0 &&
      h(
        "p.qd-muted",
        {},
        variables.length ? "No variable has such a name." : "There are no variables.",
      ),
    matching.length > listed.length &&
      h(
        "p.qd-muted",
        {},
        `The first ${listed.length} of ${matching.length}. Type a name to find the others.`,
      ),
    h(
      "div.owners",
      {},
      [...grouped(listed, (each) => each.owner)].map(([owner, own]) =>
        h("fieldset", {}, h("legend", {}, owner || "The table"), own.map(row)),
      ),
    ),
  ]);
}

function row(variable) {
  if (!variable.settable)
    return h(
      "p.field",
      {},
      h("span", {}, spoken(variable.name)),
      h("span.qd-muted", {}, variable.text),
    );
  const input = control(variable);
  input.dataset.focus = variable.key;
  input.addEventListener("change", async () => {
    if (!input.reportValidity()) return;
    try {
      await setVariable(variable.key, valueOf(input, variable));
    } catch (error) {
      refusals += 1; // puts the true value back
      repaint();
      throw error;
    }
  });
  return field(variable, input);
}

export function field({ name, low, high }, input) {
  const range = low !== null && high !== null && h("small.qd-muted", {}, ` ${low} to ${high}`);
  return h("label.field", {}, h("span", {}, spoken(name), range), input);
}

export function control({ type, value, low, high, options: named }) {
  if (type === "flag") return h("input", { type: "checkbox", checked: value === true });
  if (type === "number")
    return h("input", {
      type: "number",
      value: String(value ?? ""),
      min: low,
      max: high,
      required: true,
    });
  if (!named.length) return h("input", { type: "text", value });
  const nothing = type === "thing" || value === null ? [{ id: "", title: "nothing" }] : [];
  return h("select", {}, options([...nothing, ...named], value ?? ""));
}

export function valueOf(input, { type }) {
  if (type === "flag") return input.checked;
  if (type === "number") return input.valueAsNumber;
  return type === "text" ? input.value : input.value || null;
}
