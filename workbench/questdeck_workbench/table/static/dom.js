// Builds elements. Words always go in as text; only `drawing` reads markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** `h("p.small", {title: "…"}, "words", child)`. Children that are empty or false are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = filled(document.createElement(tag), attributes, children);
  element.classList.add(...classes);
  return element;
}

export const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (classes, attributes, ...children) =>
  h(`button${classes}`, { type: "button", ...attributes }, children);

/** Ignores the second click of a double click, which would hit the button drawn next. */
export const singly = (run) => (event) => event.detail < 2 && run();

export const labelled = (name, control) => h("label.field", {}, h("span", {}, name), control);

/** `named` is a list of `{id, title}`. */
export const options = (named, chosen) =>
  named.map(({ id, title }) => h("option", { value: id, selected: id === chosen }, title || id));

/** A message, with what stands between its backticks as code. */
export const quoted = (text) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));

/** A child that is in its place already is left alone, so that it is not laid out again. */
export function fill(element, ...children) {
  const wanted = present(children).map((each) => (each instanceof Node ? each : new Text(each)));
  const staying = new Set(wanted);
  for (const child of [...element.childNodes]) if (!staying.has(child)) child.remove();
  let next = element.firstChild;
  for (const child of wanted)
    if (child === next) next = next.nextSibling;
    else element.insertBefore(child, next);
}

/** The element for an `svg` field of the server's. */
export function drawing(svg) {
  const template = document.createElement("template");
  template.innerHTML = svg;
  return template.content.querySelector("svg");
}

let drawnFrom = new WeakMap();

let partsOf = new WeakMap();

export function forgetDrawn() {
  [drawnFrom, partsOf] = [new WeakMap(), new WeakMap()];
}

/** Fills `element` with a part for each `[facts, build]`. A part whose facts are the same stays. */
export function redrawParts(element, wanted) {
  const [before, parts] = [partsOf.get(element), new Map()];
  for (const [facts, build] of wanted) {
    const summary = JSON.stringify(facts);
    parts.set(summary, before?.get(summary) ?? build());
  }
  partsOf.set(element, parts);
  keepingFocus(element, () => fill(element, [...parts.values()]));
  return [...parts.values()];
}

/** The focus stays with its `data-focus` name. */
function keepingFocus(element, change) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.focus;
  change();
  const again = focused && element.querySelector(`[data-focus="${CSS.escape(focused)}"]`);
  if (again) again.focus({ preventScroll: true });
}

/** Fills `element` anew if `facts` have changed. */
export function redraw(element, facts, build) {
  const summary = JSON.stringify(facts);
  if (drawnFrom.get(element) === summary) return false;
  drawnFrom.set(element, summary);
  keepingFocus(element, () => fill(element, build()));
  return true;
}

export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
