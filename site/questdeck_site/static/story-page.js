// Shows a play of the story. Its seed and answers are all that is kept, so going back is a replay.
(() => {
  "use strict";

  const panel = document.getElementById("story-play");
  if (!panel) return;
  const script = JSON.parse(document.getElementById("story-script").textContent);
  const part = (name) => panel.querySelector(`.qd-${name}`);
  const MOST_SHOWN = 500; // paragraphs
  const store = `questdeck-story ${location.pathname}`;
  const asked = new URLSearchParams(location.search).get("seed")?.match(/^[0-9]{1,30}$/)?.[0];
  const fresh = () => ({ edition: panel.dataset.edition, seed: asked ?? String(Math.floor(Math.random() * 1e9)), answers: [] });
  let game = saved() ?? fresh();

  // A browser may refuse storage, and a save fits only the story that it was made on.
  function saved() {
    try {
      const { edition, seed, answers } = JSON.parse(localStorage.getItem(store));
      const fits = edition === panel.dataset.edition && /^[0-9]+$/.test(seed) && seed === (asked ?? seed);
      return fits ? { edition, seed, answers: [...answers] } : null;
    } catch {
      return null;
    }
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  const TAGS = { italic: "em", bold: "strong", speaker: "b", "line-break": "br" };
  function nodes(words) {
    return words.map((each) => {
      if (typeof each === "string") return each;
      if (each.fixed) return panel.dataset[each.fixed];
      // The site has escaped it.
      if (each.html !== undefined) return element("span", { innerHTML: each.html });
      return element(TAGS[each.style], { className: each.style === "speaker" ? "qd-speaker" : "" }, ...nodes(each.words));
    });
  }

  const badge = (letter) => (letter ? [element("span", { className: "qd-letter" }, letter)] : []);
  const CLASSES = { prose: "", choice: "qd-taken", end: "qd-effect qd-ending", outcome: "qd-effect qd-ending" };
  function paragraph({ sort, words, letter, label, ending, answers }) {
    const className = `${CLASSES[sort] ?? "qd-effect"} ${ending ? `qd-${ending}` : ""}`;
    const inside = [...badge(letter), element("span", {}, ...nodes(words))];
    const made = sort === "chapter" ? element("h2", {}, ...inside) : element("p", { className }, ...inside);
    Object.assign(made.dataset, { sort, answers });
    const chapter = [...(label ? document.querySelectorAll(".qd-chapter") : [])].find((each) => each.dataset.label === label);
    return [made, ...[...(chapter?.querySelectorAll(".qd-chapter-picture") ?? [])].map((each) => each.cloneNode(true))];
  }

  function button({ letter, words, note = [] }, index) {
    const small = note.length ? [" ", element("small", {}, ...nodes(note))] : [];
    const made = element("button", { type: "button" }, ...badge(letter), " ", element("span", {}, ...nodes(words), ...small));
    for (const link of made.querySelectorAll("a")) link.replaceWith(...link.childNodes);
    made.addEventListener("click", () => go([...game.answers, index]));
    return made;
  }

  function show() {
    const { log, question, used } = questdeckPlay(script, questdeckLuck(game.seed), game.answers);
    game.answers.length = used;
    part("read").replaceChildren(...log.slice(-MOST_SHOWN).flatMap(paragraph));
    const words = question.sort === "stuck" ? [{ fixed: "stuck" }] : question.words;
    const asks = words.length ? [element("p", { className: "qd-asked" }, ...nodes(words))] : [];
    part("question").replaceChildren(...asks, ...question.buttons.map(button));
    part("question").dataset.sort = question.sort;
    part("back").disabled = part("restart").disabled = !used;
  }

  function go(answers) {
    game.answers = answers;
    show();
    try {
      localStorage.setItem(store, JSON.stringify(game));
    } catch {
      // The story can still be played, until the page is closed.
    }
    const first = panel.querySelector(`[data-answers="${answers.length}"]`) ?? part("question");
    first.tabIndex = -1;
    first.focus({ preventScroll: true });
    part("play-tools").scrollIntoView({ block: "nearest" });
    first.scrollIntoView({ block: "nearest" });
  }

  part("back").addEventListener("click", () => go(game.answers.slice(0, -1)));
  part("restart").addEventListener("click", () => go((game = fresh()).answers));
  // What holds at any time may send the reader to a chapter.
  panel.addEventListener("click", (event) => {
    const link = event.target.closest("a.qd-turn");
    if (!link) return;
    event.preventDefault();
    go([...game.answers, link.dataset.label]);
  });
  show();
})();
