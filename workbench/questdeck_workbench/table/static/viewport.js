// A frame for a drawing that is replaced now and then. It keeps its zoom and its place.

import { button, fill, h } from "./dom.js";

const STEP = 1.3;
const LARGEST = 3;

/** A drawing opens as large as fits, but at no less than `readable` of its own size. */
export function viewport(frame, name, readable) {
  const view = h("div.view", { tabindex: 0, role: "region", "aria-label": name });
  let chosen = null;
  let scale = 1;

  function fitting() {
    const { width, height } = view.firstChild.viewBox.baseVal;
    const room = parseFloat(getComputedStyle(view).maxHeight) || view.offsetHeight;
    return Math.min(1.1, (view.offsetWidth - 2) / width, (room - 2) / height);
  }

  function size() {
    if (!view.firstChild || !view.offsetWidth) return;
    scale = Math.max(fitting(), chosen ?? readable);
    view.firstChild.style.width = `${Math.floor(view.firstChild.viewBox.baseVal.width * scale)}px`;
  }

  function zoom(factor) {
    const before = scale;
    const [x, y] = [view.clientWidth / 2, view.clientHeight / 2];
    const [left, top] = [view.scrollLeft + x, view.scrollTop + y];
    chosen = Math.min(LARGEST, scale * factor);
    size();
    view.scrollTo((left * scale) / before - x, (top * scale) / before - y);
  }

  const tool = (label, sign, factor) =>
    button(".small", { "aria-label": label, onclick: () => zoom(factor) }, sign);
  const tools = [tool("Zoom out", "−", 1 / STEP), tool("Zoom in", "+", STEP), tool(null, "Fit", 0)];
  frame.classList.add("viewport");
  fill(frame, view, h("div.zoom", {}, tools));
  new ResizeObserver(() => requestAnimationFrame(size)).observe(frame);
  view.addEventListener("pointermove", ({ pointerType, buttons, movementX, movementY }) => {
    if (pointerType === "mouse" && buttons === 1) view.scrollBy(-movementX, -movementY);
  });

  return {
    show(svg) {
      const { scrollLeft, scrollTop } = view;
      frame.hidden = !svg;
      fill(view, svg);
      size();
      view.scrollTo(scrollLeft, scrollTop);
    },
    // Not `scrollIntoView`, which would move the whole page too.
    centre(part) {
      const [inner, outer] = [part, view].map((each) => each.getBoundingClientRect());
      view.scrollBy(
        inner.x + inner.width / 2 - outer.x - outer.width / 2,
        inner.y + inner.height / 2 - outer.y - outer.height / 2,
      );
    },
  };
}
