// The search page. All of its state is in the address: query, view, sort, dir and page.
// The first is not `q`, because the search of MkDocs reads that too and fails on a colon.
"use strict";

(() => {
  const PER_PAGE = 60;
  const FIRST_SCREEN = 20; // results that a key press shows before the rest of the page
  const DEFAULTS = { query: "", view: "gallery", sort: "name", dir: "asc", page: "1" };

  const root = document.querySelector(".qd-gallery");
  const part = (name) => root.querySelector(`#qd-${name}`);
  const [box, output, words] = [part("query"), part("results"), root.dataset];
  const search = questdeckSearch(questdeckIndex);
  const { element, gallery, table, order } = questdeckResults(questdeckIndex, search, words);
  const filled = (text, ...values) => text.replace(/\{(\d)\}/g, (_, at) => values[at]);

  let state;
  let showings = 0;
  let lastGood; // the last query that could be read
  let lastChanged; // a run of changes in one box is one step of the history

  const showFilters = questdeckFilters(
    part("filters"),
    search,
    element,
    () => lastGood ?? "",
    (query, control) => go({ query }, control.options ? null : control),
  );

  function address(changes) {
    const stated = Object.entries({ ...state, page: "1", ...changes });
    const query = String(new URLSearchParams(stated.filter(([k, v]) => v !== DEFAULTS[k])));
    return location.pathname + (query && `?${query.replaceAll("%3A", ":")}`);
  }

  function go(changes, source = null) {
    const url = address(changes);
    state = { ...state, page: "1", ...changes };
    try {
      history[source && source === lastChanged ? "replaceState" : "pushState"](null, "", url);
    } catch {
      // Some browsers ration changes of address. The results matter more.
    }
    lastChanged = source;
    show(source === box ? FIRST_SCREEN : PER_PAGE);
  }

  function arrive() {
    const stated = new URLSearchParams(location.search);
    state = Object.fromEntries(Object.entries(DEFAULTS).map(([k, v]) => [k, stated.get(k) ?? v]));
    if (!search.fields.has(state.sort)) state.sort = DEFAULTS.sort;
    if (state.view !== "table") state.view = DEFAULTS.view;
    lastChanged = lastGood = null;
    show();
  }

  function showProblem(error) {
    box.setAttribute("aria-invalid", Boolean(error));
    const text = !error ? "" : (error.part && `\`${error.part}\` — `) + error.message;
    const pieces = text.split("`").map((each, at) => (at % 2 ? element("code", {}, each) : each));
    part("problem").replaceChildren(...pieces);
  }

  function show(atOnce = PER_PAGE) {
    if (box.value !== state.query) box.value = state.query;
    const [sorted, descending] = [search.fields.get(state.sort), state.dir === "desc"];
    let rows;
    try {
      rows = search.select(state.query, order(sorted, descending));
      lastGood = state.query;
      showProblem(null);
    } catch (error) {
      if (!(error instanceof QuestdeckQueryError)) throw error;
      // A half-typed query is often bad for a moment, so the last results stay.
      rows = lastGood === null ? [] : search.select(lastGood, order(sorted, descending));
      showProblem(error);
    }
    const pages = Math.max(1, Math.ceil(rows.length / PER_PAGE));
    const page = Math.min(Math.max(parseInt(state.page, 10) || 1, 1), pages);
    const some = rows.slice((page - 1) * PER_PAGE, page * PER_PAGE);
    const view = state.view === "table" ? (few) => table(few, rows, sorted, descending) : gallery;
    const showing = ++showings;
    function fill(count) {
      if (showing !== showings) return;
      const made = some.length ? view(some.slice(0, count)) : nothing();
      if (output.firstChild !== made) output.replaceChildren(made);
      output.ariaBusy = count < some.length;
      if (count < some.length) requestAnimationFrame(() => setTimeout(fill, 30, PER_PAGE));
    }
    fill(atOnce);

    part("count").textContent = filled(words.count, rows.length, search.everything.length);
    part("sort").value = state.sort;
    part("reverse").setAttribute("aria-pressed", descending);
    part("clear").hidden = !state.query;
    for (const button of part("views").children) {
      button.setAttribute("aria-pressed", button.value === state.view);
    }
    offerTitle(lastGood === state.query ? some : []);
    showPages(page, pages);
    showFilters(lastGood ?? "", rows);
  }

  const link = (changes, text) =>
    Object.assign(element("a", { href: address(changes) }, text), { changes });

  // A title such as "Not Today" or "Fight: Round 2" means something else as a query.
  function offerTitle(shown) {
    const rows = search.titled(state.query);
    const offer = part("title");
    offer.hidden = rows.every((row) => shown.includes(row));
    if (offer.hidden) return;
    const titles = new Set(rows.flatMap((row) => search.cell(search.fields.get("name"), row)));
    const query = [...titles].map((title) => `!${search.quoted(title)}`).join(" or ");
    offer.replaceChildren(link({ query }, filled(words.titled, [...titles][0])));
  }

  // Plain words look only at names, so say when they are found elsewhere.
  function nothing() {
    const made = element("div", { className: "qd-panel" }, element("p", {}, words.nothing));
    if (!lastGood) return made;
    const plain = (token) => !token.mark && !token.sign && search.fold(token.value);
    const query = search.tokens(lastGood).reduceRight(
      (text, token) => plain(token) ? `${text.slice(0, token.start)}any:${search.quoted(token.value)}` +
        text.slice(token.start + token.text.length) : text,
      lastGood,
    );
    const count = query.length > questdeckIndex.longest ? 0 : search.select(query).length;
    if (count) made.append(element("p", {}, link({ query }, filled(words.elsewhere, count))));
    return made;
  }

  function showPages(page, pages) {
    part("pages").hidden = pages === 1;
    part("pages").replaceChildren(
      page > 1 ? link({ page: String(page - 1) }, words.previous) : "",
      element("span", {}, filled(words.page, page, pages)),
      page < pages ? link({ page: String(page + 1) }, words.next) : "",
    );
  }

  box.addEventListener("input", () => go({ query: box.value }, box));
  box.form.addEventListener("submit", (event) => {
    event.preventDefault();
    lastChanged = null;
    part("count").focus(); // also puts a phone's keyboard away
  });
  part("sort").addEventListener("change", ({ target }) => go({ sort: target.value }));
  part("reverse").addEventListener("click", () => go({ dir: state.dir === "desc" ? "asc" : "desc" }));
  part("clear").addEventListener("click", () => {
    go({ query: "" });
    box.focus();
  });
  for (const button of part("views").children) {
    button.addEventListener("click", () => go({ view: button.value }));
  }
  root.addEventListener("click", (event) => {
    const { changes } = event.target;
    const sort = event.target.closest("th button")?.value;
    if (sort) {
      const { scrollLeft } = output.firstChild;
      go({ sort, dir: sort === state.sort && state.dir !== "desc" ? "desc" : "asc" });
      output.firstChild.scrollLeft = scrollLeft;
      [...output.querySelectorAll("th button")].find((each) => each.value === sort)?.focus();
    } else if (changes && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      go(changes);
      part("count").focus({ preventScroll: true });
      scrollTo(0, 0);
    }
  });
  addEventListener("popstate", arrive);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, select, textarea")) return;
    event.preventDefault();
    box.focus();
  });

  part("filters").open = matchMedia("(min-width: 60rem)").matches;
  part("browse").hidden = false;
  arrive();

  // Fold each field while the page is idle, so that the first search is as quick as the rest.
  const idle = window.requestIdleCallback ?? setTimeout;
  for (const field of search.fields.values()) idle(() => search.folded(field));
})();
