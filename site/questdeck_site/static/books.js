// Shows either the play or the whole text. Unfolds a chapter when a link leads to it, and all on request.
(() => {
  "use strict";

  const modes = [...document.querySelectorAll(".qd-mode")].map((link) => [link, document.querySelector(link.hash)]);
  function showOnly(inside) {
    if (!modes.some(([, panel]) => panel.contains(inside))) return;
    for (const [link, panel] of modes) {
      link.hidden = false;
      link.ariaCurrent = panel.contains(inside);
      panel.hidden = !panel.contains(inside);
    }
  }

  function unfold(hash) {
    const fold = document.getElementById(hash.slice(1)) || document.getElementById(decoded(hash));
    showOnly(fold);
    if (!fold || !fold.matches("details.qd-fold")) return;
    fold.open = true;
    // After the browser's own jump, which would take the focus away again.
    requestAnimationFrame(() => {
      fold.querySelector("summary").focus({ preventScroll: true });
      fold.scrollIntoView();
    });
  }

  function decoded(hash) {
    try {
      return decodeURIComponent(hash.slice(1));
    } catch {
      return "";
    }
  }

  addEventListener("hashchange", () => unfold(location.hash));
  // A link to where the reader already is changes no hash.
  document.addEventListener("click", (event) => {
    const link = event.target.closest('.qd-page a[href^="#"]');
    if (link && !event.defaultPrevented) unfold(link.getAttribute("href"));
  });
  showOnly(document.getElementById("story-play"));
  unfold(location.hash);

  const button = document.querySelector(".qd-unfold");
  if (!button) return;
  button.hidden = false;
  button.addEventListener("click", () => {
    const open = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", open);
    for (const fold of document.querySelectorAll("#story-text details, .qd-appendix")) fold.open = open;
    const first = document.querySelector(".qd-chapter");
    if (first) first.open = true;
  });
})();
