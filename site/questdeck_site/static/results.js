// Results as card faces or as a table. Designers' words only ever become text nodes.
"use strict";

function questdeckResults(index, search, words) {
  const MOST_COLUMNS = 7;
  const [name, kind, text] = ["name", "kind", "text"].map((each) => search.fields.get(each));
  const title = (row) => search.cell(name, row).join(", ");
  const shown = (field, row) => search.cell(field, row).slice(field === kind ? -1 : 0);

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  const missionOf = (row) =>
    row in index.missions ? element("span", { className: "qd-chip" }, index.missions[row]) : "";

  // Faces come in small script files, since a page opened from disk may not fetch.
  const faces = new Map();
  const requested = new Set();
  const waiting = new Map();

  function draw(row, frame) {
    if (faces.has(row)) {
      frame.innerHTML = faces.get(row);
      return;
    }
    waiting.set(row, frame);
    const [, batch, edition] = index.batches.findLast(([first]) => first <= row);
    if (requested.has(batch)) return;
    requested.add(batch);
    const script = element("script", { src: `${batch}?${edition}` });
    script.onerror = () => requested.delete(batch);
    document.head.append(script);
  }

  window.questdeckFaces = (batch, drawings) => {
    const [first] = index.batches.find(([, path]) => path === batch);
    drawings.forEach((svg, at) => {
      faces.set(first + at, svg);
      if (waiting.get(first + at)?.isConnected) draw(first + at, waiting.get(first + at));
    });
  };

  const nearby = new IntersectionObserver(
    (seen) => {
      for (const { target } of seen.filter((each) => each.isIntersecting)) {
        nearby.unobserve(target);
        draw(Number(target.dataset.row), target.querySelector(".qd-face"));
      }
    },
    { rootMargin: "300px" },
  );

  function tile(row) {
    const blank = element("span", { className: "qd-blank" }, title(row));
    const face = element("span", { className: "qd-face", ariaHidden: "true" }, blank);
    const label = element("span", { className: "qd-tile-name" }, title(row), " ", missionOf(row));
    const made = element("li", {}, element("a", { href: index.paths[row] }, face, label));
    made.dataset.row = row;
    return made;
  }

  // A card that stays among the results keeps its tile, so typing redraws few faces.
  const list = element("ul", { className: "qd-tiles" });
  function gallery(rows) {
    const kept = new Map();
    for (const each of [...list.children]) {
      const row = Number(each.dataset.row);
      if (rows.includes(row)) kept.set(row, each);
      else nearby.unobserve(list.removeChild(each));
    }
    rows.forEach((row, at) => {
      const made = kept.get(row) ?? tile(row);
      if (list.children[at] !== made) list.insertBefore(made, list.children[at] ?? null);
      if (!kept.has(row)) nearby.observe(made);
    });
    return list;
  }

  // The fields that most results have, so that narrowing to a kind shows that kind's own.
  function columns(all, sorted) {
    const counted = index.fields
      .filter((field) => field.isOwn)
      .map((field) => [field, all.reduce((sum, row) => sum + Boolean(field.cells[row]), 0)])
      .filter(([, count]) => count * 10 > all.length)
      .sort((a, b) => b[1] - a[1]);
    const own = counted.slice(0, MOST_COLUMNS).map(([field]) => field);
    const last = all.some((row) => text.cells[row]) ? [text] : [];
    return [...new Set([name, kind, ...own, ...(sorted === text ? [] : [sorted]), ...last])];
  }

  function table(rows, all, sorted, descending) {
    const fields = columns(all, sorted);
    const classOf = (field) => (field === text ? "qd-rules-cell" : `qd-${field.sort}-cell`);
    const heads = fields.map((field) => {
      const button = element("button", { type: "button", value: field.name }, field.label);
      const head = element("th", { scope: "col", className: classOf(field) }, button);
      if (field === sorted) head.setAttribute("aria-sort", descending ? "descending" : "ascending");
      return head;
    });
    const lines = rows.map((row) => {
      const link = element("a", { href: index.paths[row] }, title(row));
      const cells = fields.slice(1).map((field) =>
        element("td", { className: classOf(field) }, shown(field, row).join(", ")),
      );
      return element("tr", {}, element("th", { scope: "row" }, link, " ", missionOf(row)), ...cells);
    });
    const head = element("thead", {}, element("tr", {}, ...heads));
    const made = element("table", { ariaLabel: words.table }, head, element("tbody", {}, ...lines));
    return element("div", { className: "qd-scroll qd-card-table" }, made);
  }

  // All rows by a field, then by name. Cards without the field come last in either direction.
  const collator = new Intl.Collator(index.language, { numeric: true });
  const orders = new Map();
  function order(field, descending) {
    const key = `${descending} ${field.name}`;
    if (!orders.has(key)) {
      const start = field === name ? search.everything : order(name, false);
      const values = search.everything.map((row) => shown(field, row)[0]);
      const has = start.filter((row) => field.cells[row]);
      has.sort((a, b) => (descending ? -1 : 1) * compare(values[a], values[b]));
      orders.set(key, [...has, ...start.filter((row) => !field.cells[row])]);
    }
    return orders.get(key);
  }

  function compare(a, b) {
    if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
    return a === b ? 0 : typeof a === "number" ? a - b : collator.compare(a, b);
  }

  return { element, gallery, table, order };
}
