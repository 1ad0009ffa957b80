// The filters keep no state of their own: each reads and rewrites its own clauses of the query.
"use strict";

function questdeckFilters(panel, search, element, currentQuery, onChange) {
  const controls = [...panel.querySelectorAll("[data-sign]")];
  const words = panel.dataset;

  // What every result must meet: terms and groups, each with any `not` before it.
  // With an `or` outside brackets there is nothing.
  function required(query) {
    const clauses = [];
    let [depth, open] = [0, null];
    for (const token of search.tokens(query)) {
      if (!depth && token.mark === "or") return null;
      if (!depth && token.mark === "and") continue;
      open ??= { start: token.start, negated: false, inside: [] };
      if (!depth && token.mark === "not") {
        open.negated = !open.negated;
        continue;
      }
      depth += (token.mark === "(") - (token.mark === ")");
      open.inside.push(token);
      if (depth) continue;
      clauses.push({ ...open, end: token.start + token.text.length });
      open = null;
    }
    return clauses;
  }

  // The values of a clause that is one term of this control, or several with `or` between them.
  function valuesOf(control, { inside }) {
    const { field, sign } = control.dataset;
    const tokens = inside.length > 1 ? inside.slice(1, -1) : inside;
    const fits = (token, at) =>
      at % 2 ? token.mark === "or" : token.sign === sign && search.fieldName(token.field) === field;
    return tokens.every(fits) ? tokens.filter((token) => !token.mark).map((each) => each.value) : [];
  }

  // A list has the first clause that asks for some of its values, and all that leave some out.
  function stateOf(control, clauses) {
    const state = { clauses: [], wanted: [], unwanted: [] };
    for (const clause of clauses ?? []) {
      const values = valuesOf(control, clause);
      const isSimple = values.length === 1 && !clause.negated;
      if (!values.length || !(control.options || isSimple)) continue;
      if (!clause.negated && state.wanted.length) continue;
      state.clauses.push(clause);
      state[clause.negated ? "unwanted" : "wanted"].push(...values);
    }
    return state;
  }

  function written(control, { wanted, unwanted }) {
    const term = (value) => control.dataset.field + control.dataset.sign + search.quoted(value);
    const any = wanted.map(term).join(" or ");
    return [wanted.length > 1 ? `(${any})` : any, ...unwanted.map((value) => `-${term(value)}`)]
      .filter(Boolean)
      .join(" ");
  }

  function replaced(query, { start, end }, text) {
    let [before, after] = [query.slice(0, start).trim(), query.slice(end).trim()];
    if (!text && /(^|[\s)])and$/i.test(before)) before = before.slice(0, -3).trim();
    else if (!text) after = after.replace(/^and(?=[\s(])\s*/i, "");
    return [before, text, after].filter(Boolean).join(" ");
  }

  function change(control, changed) {
    const query = currentQuery();
    const clauses = required(query);
    const state = stateOf(control, clauses);
    const text = written(control, changed(state));
    const rewritten = state.clauses.length
      ? state.clauses.reduceRight((all, each, at) => replaced(all, each, at ? "" : text), query)
      : `${clauses || !text ? query : `(${query})`} ${text}`.trim();
    onChange(rewritten, control);
  }

  // The value of a list that a word of the query stands for.
  function optionFor(control, value) {
    const meant = search.meant(search.fields.get(control.dataset.field), search.fold(value));
    const options = [...control.querySelector("optgroup").children];
    const begun = options.filter((option) => option.value.startsWith(meant));
    return options.find((option) => option.value === meant) ?? (begun.length === 1 ? begun[0] : null);
  }

  function without(control, state, value) {
    const keyOf = (each) => optionFor(control, each)?.value ?? each;
    const others = (values) => values.filter((each) => keyOf(each) !== keyOf(value));
    return { wanted: others(state.wanted), unwanted: others(state.unwanted) };
  }

  panel.addEventListener("input", ({ target }) => {
    if (!target.checkValidity()) return;
    const picked = target.selectedOptions?.[0];
    change(target, (state) => {
      if (!picked) return { wanted: [target.value.trim()].filter(search.fold), unwanted: [] };
      const value = picked.dataset.without ?? picked.value;
      const changed = without(target, state, value);
      if (value) changed[picked.dataset.without ? "unwanted" : "wanted"].push(value);
      return changed;
    });
  });

  function chip(control, value, isWanted) {
    const name = optionFor(control, value)?.text ?? value;
    const text = isWanted ? name : words.without.replace("{0}", () => name);
    const ariaLabel = words.remove.replace("{0}", () => text);
    const className = isWanted ? "qd-wanted" : "qd-unwanted";
    const button = element("button", { type: "button", className, ariaLabel }, text);
    button.addEventListener("click", () => {
      control.focus();
      change(control, (state) => without(control, state, value));
    });
    return button;
  }

  // Shows what the query asks for, and only the filters that apply to some result.
  return function show(query, rows) {
    const clauses = required(query);
    const used = new Set();
    for (const control of controls) {
      const state = stateOf(control, clauses);
      if (state.clauses.length) used.add(control.dataset.field);
      if (control.options) {
        control.selectedIndex = 0;
        control.options[0].text = state.clauses.length ? words.more : words.any;
        control.nextElementSibling.replaceChildren(
          ...state.wanted.map((value) => chip(control, value, true)),
          ...state.unwanted.map((value) => chip(control, value, false)),
        );
      } else if (control !== document.activeElement) {
        const [value = ""] = state.wanted;
        control.value = control.type !== "number" || /^-?[0-9]+$/.test(value) ? value : "";
      }
    }
    for (const group of panel.querySelectorAll("[data-filter]")) {
      const { name, cells } = search.fields.get(group.dataset.filter);
      const inUse = used.has(name) || group.contains(document.activeElement);
      group.hidden = !inUse && rows.length > 0 && !rows.some((row) => cells[row]);
    }
  };
}
