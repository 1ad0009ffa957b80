// Runs what books/script.py writes. It must play as the interpreter does, with the same dice for a seed.
"use strict";

function questdeckLuck(seed) {
  const cut = (bits) => BigInt.asUintN(64, bits);
  function mixed(bits) {
    bits = cut(bits + 0x9e3779b97f4a7c15n);
    bits = cut((bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n);
    bits = cut((bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
    return bits ^ (bits >> 31n);
  }
  let [dice, wording] = [mixed(BigInt(seed)), BigInt(seed) + 1n];
  const below = (bits, limit) => Number((bits * BigInt(limit)) >> 64n);
  return {
    roll: (sides) => below((dice = cut(dice * 6364136223846793005n + 1442695040888963407n)), sides) + 1,
    wording: (count) => below((wording = mixed(wording)), count),
  };
}

// Plays from the start. An answer is the index of a button, or the label of a chapter to turn to.
// Returns what has been read, and the question that is open. Words are lists of strings and nodes.
function questdeckPlay(script, luck, answers) {
  const MOST_STEPS = 50000; // between two answers; more is a loop with no way out
  const chapters = new Map(script.chapters.map(([label, ...rest]) => [label, rest]));
  const spoken = new Map(script.spoken);
  const [values, bounds, log, phases] = [new Map(), new Map(), [], []];
  let [used, steps] = [0, 0];

  // Play leaves a block early by throwing one of these.
  class Exit {
    constructor(sort, detail) {
      Object.assign(this, { sort, detail });
    }
  }

  function ask(sort, buttons, words = []) {
    const answer = answers[used];
    if (!chapters.has(answer) && !(Number.isInteger(answer) && buttons[answer])) {
      throw new Exit("wait", { sort, buttons, words });
    }
    [used, steps] = [used + 1, 0];
    if (chapters.has(answer)) throw new Exit("goto", answer);
    return answer;
  }

  const record = (sort, words, more) => log.push({ sort, words, answers: used, ...more });
  const fixed = (name) => [{ fixed: name }];

  function said([html, named]) {
    const notes = named.filter(([key]) => values.has(key)).map(([key, name]) => {
      const value = values.get(key);
      return [`${name}: `, ...(typeof value === "boolean" ? fixed(value ? "yes" : "no") : shown(value))];
    });
    const listed = notes.flatMap((note, at) => [at ? ", " : " (", ...note]);
    return html ? [{ html }, ...listed, ...(notes.length ? [")"] : [])] : [];
  }

  function question(words, names) {
    const answer = ask("question", names.map((name) => ({ words: fixed(name) })), words);
    record("answer", [...words, " ", { style: "bold", words: fixed(names[answer]) }]);
    return answer === 0;
  }

  const floored = (a, b) => a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
  const same = (a, b) => a === b || (Array.isArray(a) && JSON.stringify(a) === JSON.stringify(b));
  const OPERATORS = {
    "not": (a) => !a,
    "negative": (a) => -a,
    "==": same,
    "!=": (a, b) => !same(a, b),
    "<": (a, b) => a < b,
    "<=": (a, b) => a <= b,
    ">": (a, b) => a > b,
    ">=": (a, b) => a >= b,
    "+": (a, b) => a + b,
    "-": (a, b) => a - b,
    "*": (a, b) => a * b,
    "divide-down": floored,
    "divide-up": (a, b) => -floored(-a, b),
    "remainder": (a, b) => a - b * floored(a, b),
    "in-words": (a) => (typeof a === "string" ? a.replaceAll("-", " ") : a),
  };
  const EXPRESSIONS = {
    "constant": (constant) => constant,
    "number": BigInt,
    "variable": (key) => values.get(key),
    "and": (a, b) => value(a) && value(b),
    "or": (a, b) => value(a) || value(b),
    "either": (test, a, b) => value(value(test) ? a : b),
    "text": (parts) => text(parts),
    "trimmed": (parts) => trimmed(text(parts)),
    "ask": (words) => question([...fixed("whether"), " ", ...said(words), "."], ["yes", "no"]),
    dice(count, sides) {
      const faces = Array.from({ length: count }, () => luck.roll(sides));
      const total = faces.reduce((a, b) => a + b);
      record("roll", [count > 1 ? `${count}d${sides}: ${faces.join(" + ")} = ${total}` : `d${sides}: ${total}`]);
      return BigInt(total);
    },
  };
  const value = ([name, ...rest]) => (EXPRESSIONS[name] ? EXPRESSIONS[name](...rest) : OPERATORS[name](...rest.map(value)));

  // Like `value`, but null where only the reader could say.
  function guess(node) {
    const [name, ...rest] = node;
    if (name === "ask") return null;
    if (!["not", "and", "or"].includes(name)) return value(node);
    const first = guess(rest[0]);
    if (name === "not") return first === null ? null : !first;
    const decisive = name === "or";
    const second = first === decisive ? first : guess(rest[1]);
    return second === decisive || first !== null ? second : null;
  }

  const shown = (any) => (Array.isArray(any) ? any : any === null ? fixed("nothing") : [spoken.get(any) ?? String(any)]);
  const PARTS = {
    "html": (html) => [{ html }],
    "line-break": () => [{ style: "line-break", words: [] }],
    "shown": (node) => shown(value(node)),
    "styled": (style, parts) => [{ style, words: [...text(parts), style === "speaker" ? ":" : ""] }],
    plural(node, forms, picks) {
      const count = value(node);
      if (!picks.length) return [count === 1n ? forms[0] : forms.at(-1)];
      const size = count < 0n ? -count : count;
      const index = Number(size < 200n ? size : 100n + (size % 100n));
      return [forms[picks[index % picks.length]] ?? forms.at(-1)];
    },
    alternatives(manner, selector, forms) {
      const showing = Number(value(selector));
      const index = {
        if: () => 1 - showing,
        sequence: () => Math.max(Math.min(showing, forms.length), 1) - 1,
        once: () => Math.max(showing, 1) - 1,
        cycle: () => (showing - 1 + forms.length) % forms.length,
        random: () => luck.wording(forms.length),
      }[manner]();
      return text(forms[index] ?? []);
    },
  };
  const text = (parts) => parts.flatMap((part) => (typeof part === "string" ? [part] : PARTS[part[0]](...part.slice(1))));

  function trimmed(words) {
    const last = words.findLastIndex((each) => typeof each !== "string" || /[^ ]/.test(each));
    return words.slice(0, last + 1).map((each, at) => (at === last && typeof each === "string" ? each.replace(/ +$/, "") : each));
  }

  // Whether the block ran to its end.
  function until(sort, detail, run) {
    try {
      run();
      return true;
    } catch (exit) {
      if (exit.sort === sort && exit.detail === detail) return false;
      throw exit;
    }
  }

  function loop(goesOn, body) {
    until("break", undefined, () => {
      while (goesOn()) block(body);
    });
  }

  const leave = (sort, detail) => {
    throw new Exit(sort, detail);
  };
  const STATEMENTS = {
    goto: (label) => leave("goto", label),
    stop: () => leave("stop"),
    break: () => leave("break"),
    tell: (words) => record("effect", said(words)),
    end: (ending, words) => record("end", said(words), { ending }),
    if: (ways) => block(ways.find(([test]) => value(test))?.[1] ?? []),
    while: (test, body) => loop(() => value(test), body),
    rounds: (words, body) => loop(() => question(said(words), ["again", "done"]), body),
    times(amount, body) {
      let left = value(amount);
      loop(() => left-- > 0n, body);
    },
    phase(name, body) {
      const depth = phases.push(name) - 1;
      until("leave", name, () => block(body));
      phases.length = depth;
    },
    leave(name, words) {
      if (phases.includes(name)) leave("leave", name);
      record("effect", said(words));
      leave("stop");
    },
    turn(label, words) {
      ask("turn", [{ words: [words] }]);
      leave("goto", label);
    },
    prose(node, joins, runOn = null, endsRunOn = false) {
      const words = value(node);
      const latest = () => log.findLast(({ sort, hasTitle }) => hasTitle || ["prose", "choice"].includes(sort));
      let last = latest();
      const hasWords = trimmed(words).length > 0;
      if (last?.sort === "prose" && (joins || last.runOn != null)) {
        const gap = hasWords && last.runOn && !/^ /.test(words.find((each) => each !== "")) ? [last.runOn] : [];
        last.words = [...last.words, ...gap, ...words];
        if (hasWords || endsRunOn) last.runOn = null;
      } else if (hasWords) record("prose", words);
      if (runOn !== null && (last = latest())) last.runOn = last.runOn || runOn;
    },
    assign(key, operator, node) {
      let result = value(node);
      if (operator !== "=") result = OPERATORS[operator[0]](values.get(key), result);
      const [low, high] = bounds.get(key) ?? [];
      if (low && result < BigInt(low)) result = BigInt(low);
      if (high && result > BigInt(high)) result = BigInt(high);
      values.set(key, result);
    },
    check(words, test, success, failure) {
      if (!test) return block(question(said(words), ["success", "failure"]) ? success : failure);
      ask("roll", [{ words: fixed("roll") }], said(words));
      record("effect", said(words));
      const outcome = value(test) ? "success" : "failure";
      record("outcome", fixed(outcome), { ending: outcome });
      block(outcome === "success" ? success : failure);
    },
    choice(prompt, who, options) {
      const offered = options
        .filter(([, test]) => guess(test) !== false)
        .map(([letter, , words, note, body]) => ({ letter, words: value(words), note: said(note), body }));
      if (!offered.length) leave("stuck");
      const chosen = offered[ask("choice", offered, trimmed([...value(prompt), " ", ...said(who)]))];
      record("choice", chosen.words, { letter: chosen.letter });
      block(chosen.body);
    },
  };

  function block(body) {
    if (++steps > MOST_STEPS) leave("stuck");
    for (const [name, ...rest] of body) STATEMENTS[name](...rest);
  }

  for (const [key, start, ...range] of script.variables) {
    values.set(key, value(start));
    bounds.set(key, range);
  }
  let next = new Exit("goto", script.chapters[0][0]);
  while (next.sort !== "wait") {
    const { sort, detail } = next;
    try {
      if (sort !== "goto") ask(sort, []);
      const [title, body, hasTitle] = chapters.get(detail);
      record("chapter", [title], { label: detail, hasTitle });
      phases.length = 0;
      block(body);
      leave("stuck");
    } catch (exit) {
      // A story in a game may divide by nothing.
      if (!(exit instanceof Exit || exit instanceof RangeError)) throw exit;
      next = exit instanceof Exit ? exit : new Exit("stuck");
    }
  }
  return { log, question: next.detail, used };
}
