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

export const fill = (element, ...children) => element.replaceChildren(...present(children));

/** The element for an `svg` field of the server's. */
export function drawing(svg) {
  const template = document.createElement("template");
  template.innerHTML = svg;
  return template.content.querySelector("svg");
}

let drawnFrom = new WeakMap();

export const forgetDrawn = () => (drawnFrom = new WeakMap());

/** Fills `element` anew if `facts` have changed. The focus stays with its `data-focus` name. */
export function redraw(element, facts, build) {
  const summary = JSON.stringify(facts);
  if (drawnFrom.get(element) === summary) return false;
  drawnFrom.set(element, summary);
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.focus;
  fill(element, build());
  const again = focused && element.querySelector(`[data-focus="${CSS.escape(focused)}"]`);
  if (again) again.focus({ preventScroll: true });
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
