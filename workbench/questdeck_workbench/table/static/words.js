// The page's own words, in the language of the project's translation that is being read.

let words = new Map();
let names = new Map();

export function setWords(project) {
  [words, names] = [project.words, project.names].map((each) => new Map(Object.entries(each)));
}

/** `export --to po` lists each text that is written straight into a call of this. */
export const _ = (text, values = {}) =>
  (words.get(text) ?? text).replace(/\{(\w+)\}/g, (hole, name) => values[name] ?? hole);

/** A kind, variable or zone: `quest-deck` as "Quest deck". */
export function spoken(name) {
  const plain = name.replaceAll("-", " ");
  return (names.get(plain) ?? plain).replace(/^./u, (first) => first.toUpperCase());
}
