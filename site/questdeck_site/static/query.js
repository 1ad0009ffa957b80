// The search language. query.py is its twin, and the tests hold the two equal.
"use strict";

class QuestdeckQueryError extends Error {
  constructor(problem, part) {
    super(problem);
    this.part = part;
  }
}

// `index` comes from gallery.py: the fields, and the tables and limits that Python itself uses.
function questdeckSearch(index) {
  const TOKEN = new RegExp(
    '[()-]|(?:(?<exact>!)(?!=)|(?<field>[^\\x00-\\x20()"“”„:<>=!]*)(?<sign>[:<>=]+|!=))?' +
      '(?:["“”„](?<quoted>(?:\\\\"|[^"“”„])*(?=["“”„])|[^"“”„]*)(?<closed>["“”„])?' +
      '|(?<bare>[^\\x00-\\x20()"“”„]*))',
    "gu",
  );
  const WHOLE = /^[-+]?[0-9]+$/;
  const SIGNS = {
    ":": (a, b) => a === b,
    "=": (a, b) => a === b,
    "!=": (a, b) => a !== b,
    "<": (a, b) => a < b,
    "<=": (a, b) => a <= b,
    ">": (a, b) => a > b,
    ">=": (a, b) => a >= b,
  };
  const aliases = new Map(Object.entries(index.aliases));
  const special = new RegExp(`[${Object.keys(index.letters).join("")}\\u0300-\\u036f]`, "g");
  const fields = new Map(index.fields.map((field) => [field.name, field]));
  const isNumber = (item) => typeof item === "number";

  const fold = (text) =>
    text
      .normalize("NFKD")
      .toLowerCase()
      .replace(special, (letter) => index.letters[letter] ?? "")
      .replace(/(?:[\x00- ]|(?<=[^\x00- ])-)+/g, " ")
      .replace(/^ | $/g, "");
  const fieldName = (text) => fold(text).replaceAll(" ", "-");

  // A field lists each of its values once, and a cell holds places in that list.
  const folded = (field) => (field.folded ??= field.values.map((item) => fold(String(item))));
  const cell = (field, row) => field.cells[row]?.map((place) => field.values[place]) ?? [];

  const meant = (field, word) => (Object.hasOwn(field.synonyms, word) ? field.synonyms[word] : word);

  const worded = (code, ...words) => index.faults[code].replace(/\{(\d)\}/g, (_, n) => words[n]);
  const fault = (code, part, words = [], hint = "") =>
    new QuestdeckQueryError(worded(code, ...words) + hint, part);

  function tokens(query) {
    if ([...query].length > index.longest) throw fault("long", "");
    const spaced = query.replace(/[\xa0\u3000]/g, " ");
    const found = [...spaced.matchAll(TOKEN)];
    return found.filter(([text]) => text).map(({ 0: text, index: start, groups }) => {
      if (groups.quoted !== undefined && !groups.closed) throw fault("quote", text);
      if (text === "-" && spaced[start + 1] === " ") throw fault("no-value", text, [text]);
      const word = text === "-" ? "not" : text.toLowerCase();
      return {
        text,
        start,
        mark: ["(", ")", "not", "and", "or"].includes(word) ? word : "",
        field: groups.exact ? "name" : groups.field ?? "",
        sign: groups.exact ? "=" : groups.sign ?? "",
        value: groups.quoted?.replaceAll('\\"', '"') ?? groups.bare ?? "",
      };
    });
  }

  function distance(from, to) {
    let above = Array.from({ length: to.length + 1 }, (_, at) => at);
    from.forEach((letter, line) => {
      const row = [line + 1];
      to.forEach((other, at) => {
        row.push(Math.min(row[at] + 1, above[at + 1] + 1, above[at] + (letter !== other)));
      });
      above = row;
    });
    return above.at(-1);
  }

  function hint(wanted, known) {
    const names = [...known].sort();
    const begun = names.filter((name) => name.startsWith(wanted));
    const letters = [...wanted];
    const distances = names.map((name) => distance(letters, [...name]));
    const least = Math.min(...distances);
    if (!begun.length && least <= Math.min(2, letters.length >> 1)) {
      return worded("near", names[distances.indexOf(least)]);
    }
    const listed = begun.length ? begun : names;
    const more = listed.length > 40 ? ", …" : "";
    return listed.length ? worded("choices", listed.slice(0, 40).join(", ") + more) : "";
  }

  function completed(wanted, known) {
    const begun = known.filter((name) => name.startsWith(wanted));
    return known.includes(wanted) ? wanted : begun.length === 1 ? begun[0] : null;
  }

  function fieldCalled(written, token) {
    const name = aliases.get(fieldName(written)) ?? fieldName(written);
    const found = completed(name, [...fields.keys()]);
    if (!found) throw fault("field", token.text, [written], hint(name, fields.keys()));
    return fields.get(found);
  }

  // From here on, each part of a query becomes a test of one row.
  const anyOf = (tests) => tests.reduce((a, b) => (row) => a(row) || b(row), () => false);
  const allOf = (tests) => tests.reduce((a, b) => (row) => a(row) && b(row));

  // Null when no value fits, so that such a field costs nothing for each row.
  function where(field, fits) {
    const fitting = folded(field).map((plain, place) => fits(plain, field.values[place]));
    if (!fitting.includes(true)) return null;
    const isFitting = (place) => fitting[place];
    return (row) => field.cells[row]?.some(isFitting) ?? false;
  }

  function containing(names, wanted) {
    const tests = names.map((name) => where(fields.get(name), (plain) => plain.includes(wanted)));
    return anyOf(tests.filter(Boolean));
  }

  function compared(field, { text, sign, value }) {
    if (!field.hasNumbers) throw fault("order", text, [field.name, sign]);
    const other = fields.get(fieldName(value));
    const fixed = WHOLE.test(value) && [Number(value)];
    if (!fixed && !other?.hasNumbers) throw fault("number", text, [field.name, value]);
    const holds = (a, b) => isNumber(a) && isNumber(b) && SIGNS[sign](a, b);
    const enough = sign === "!=" ? "every" : "some";
    return (row) => {
      if (!field.cells[row] || !(fixed || other.cells[row])) return false;
      const against = fixed || cell(other, row);
      return field.cells[row][enough]((at) => against[enough]((b) => holds(field.values[at], b)));
    };
  }

  function matched(field, { text, sign, value }) {
    let wanted = fold(value);
    let whole = sign !== ":";
    if (["word", "flag", "number"].includes(field.sort)) {
      wanted = meant(field, wanted);
      const word = completed(wanted, field.words);
      if (!word) throw fault("word", text, [field.name, value], hint(wanted, field.words));
      [wanted, whole] = [word, true];
    }
    const number = WHOLE.test(value) ? Number(value) : null;
    const fits = (plain, item) =>
      isNumber(item) ? item === number : whole ? plain === wanted : plain.includes(wanted);
    const test = where(field, fits) ?? (() => false);
    return sign === "!=" ? (row) => Boolean(field.cells[row]) && !test(row) : test;
  }

  function term(token) {
    const { text, sign, value } = token;
    if (!sign) return containing(["name", "id"], fold(value));
    if (!SIGNS[sign]) throw fault("sign", text, [sign]);
    if (!token.field) throw fault("no-field", text, [sign]);
    if (!fold(value)) throw fault("no-value", text, [text]);
    const name = fieldName(token.field);
    if (name === "has" && sign === ":" && !fields.has(name)) {
      const { cells } = fieldCalled(value, token);
      return (row) => Boolean(cells[row]);
    }
    if (name === "any" && sign === ":" && !fields.has(name)) {
      return containing([...fields.keys()], fold(value));
    }
    const field = fieldCalled(name, token);
    return /[<>]/.test(sign) || (field.sort === "number" && !field.words.includes(fold(value)))
      ? compared(field, token)
      : matched(field, token);
  }

  function parse(all) {
    let at = 0;
    const ahead = () => all[at]?.mark ?? "end";
    const take = (mark) => ahead() === mark && ++at;

    function either(depth) {
      const tests = [both(depth)];
      while (take("or")) tests.push(both(depth));
      return anyOf(tests);
    }

    function both(depth) {
      const tests = [single(depth)];
      while (!["or", ")", "end"].includes(ahead())) {
        take("and");
        tests.push(single(depth));
      }
      return allOf(tests);
    }

    function single(depth) {
      let negated = false;
      let test;
      while (take("not")) negated = !negated;
      if (take("(")) {
        if (depth === index.deepest) throw fault("deep", "(");
        test = either(depth + 1);
        if (!take(")")) throw fault("open", "(");
      } else if (take("")) {
        test = term(all[at - 1]);
      } else {
        const { text } = all[Math.max(at - 1, 0)];
        throw fault(at ? "after" : text === ")" ? "close" : "before", text, [text]);
      }
      return negated ? (row) => !test(row) : test;
    }

    const test = all.length ? either(0) : () => true;
    if (take(")")) throw fault("close", ")");
    return test;
  }

  // A value as a query must have it. A backslash at its end would hide the closing mark.
  function quoted(value) {
    if (!/[\s()"“”„]|^[:<>=]/.test(value)) return value;
    return `"${value.replace(/["“”„]/g, '\\"').replace(/\\$/, "\\ ")}"`;
  }

  // The cards whose title is this text, but for its punctuation.
  const letters = (plain) => plain.replace(/[^\p{L}\p{N}]+/gu, " ").trim() || plain;
  function titled(text) {
    const [name, wanted] = [fields.get("name"), letters(fold(text))];
    const fits = (name.letters ??= folded(name).map(letters)).map((each) => each === wanted);
    return everything.filter((row) => name.cells[row]?.some((place) => fits[place]));
  }

  const everything = index.paths.map((_, row) => row);
  const select = (query, rows = everything) => rows.filter(parse(tokens(query)));
  return { fields, everything, fold, fieldName, folded, cell, meant, tokens, quoted, titled, select };
}
