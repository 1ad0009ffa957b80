// Zooms a drawing by buttons, by + - and 0, or by Ctrl and the wheel; a mouse drags it about.
(() => {
  "use strict";
  const STEP = 1.3;
  const LARGEST = 4;
  const READABLE = 0.6; // a drawing opens no smaller, even if it must then scroll
  const KEYS = { "+": "in", "=": "in", "-": "out", 0: "fit" };

  for (const frame of document.querySelectorAll(".qd-zoom")) {
    const view = frame.querySelector(".qd-zoom-view");
    const tools = frame.querySelector(".qd-zoom-tools");
    const drawing = view.querySelector("svg");
    const { width, height } = drawing.viewBox.baseVal;
    let scale = 1;

    const fitting = () =>
      Math.min(1, (view.offsetWidth - 4) / width, (innerHeight * 0.8 - 4) / height);

    // The point at (x, y) in the view stays where it is.
    function zoom(wanted, x = view.clientWidth / 2, y = view.clientHeight / 2) {
      const next = Math.min(LARGEST, Math.max(fitting(), wanted));
      const margin = Math.max(0, (view.clientWidth - width * scale) / 2);
      const left = ((view.scrollLeft + x - margin) * next) / scale - x;
      const top = ((view.scrollTop + y) * next) / scale - y;
      scale = next;
      drawing.style.width = `${width * scale}px`;
      view.scrollTo(left, top);
    }

    const act = (how) => zoom({ in: scale * STEP, out: scale / STEP, fit: 0 }[how]);

    // A folded drawing has no size until it is opened.
    const watcher = new ResizeObserver(() => {
      if (!view.offsetWidth || view.closest("details:not([open])")) return;
      watcher.disconnect();
      // Whoever sets a game up needs the whole board before its details.
      zoom(frame.closest(".qd-setup") ? 0 : Math.max(READABLE, fitting()));
      const start = drawing.querySelector(".chapter");
      const middle = start ? start.getBoundingClientRect() : drawing.getBoundingClientRect();
      const across = middle.left + middle.width / 2 - view.getBoundingClientRect().left;
      view.scrollTo(view.scrollLeft + across - view.clientWidth / 2, 0);
    });
    watcher.observe(view);
    view.closest("details")?.addEventListener("toggle", () => {
      if (!drawing.style.width) (watcher.disconnect(), watcher.observe(view));
    });

    tools.hidden = false;
    tools.addEventListener("click", ({ target }) => target.dataset.zoom && act(target.dataset.zoom));
    frame.addEventListener("keydown", (event) => {
      if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      act(KEYS[event.key]);
    });
    view.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { left, top } = view.getBoundingClientRect();
      const factor = Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 120);
      zoom(scale * factor, event.clientX - left, event.clientY - top);
    }, { passive: false });

    let dragged = 0;
    drawing.addEventListener("dragstart", (event) => event.preventDefault());
    drawing.addEventListener("pointerdown", () => (dragged = 0));
    drawing.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "mouse" || event.buttons !== 1) return;
      dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      view.scrollBy(-event.movementX, -event.movementY);
    });
    // A drag that ends on a link does not follow it.
    drawing.addEventListener("click", (event) => {
      if (event.detail && dragged > 5) event.preventDefault();
    });
  }
})();
