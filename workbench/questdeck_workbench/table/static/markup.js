// A text with its emphasis, icons and line breaks.

import { h, shape } from "./dom.js";

const TAGS = { bold: "strong", italic: "em", speaker: "span.qd-speaker" };

/** `runs` is the text again, or empty if it has no markup. */
export const marked = (text, runs) => (runs?.length ? runs.map(run) : text);

function run({ text, styles, icon }) {
  const inner = icon ? iconOf(icon) : text === "\n" ? h("br") : text;
  return styles.reduceRight((child, style) => h(TAGS[style], {}, child), inner);
}

function iconOf({ label, path, address }) {
  if (address) return h("img.qd-icon", { src: address, alt: label, title: label });
  if (!path) return h("span.qd-icon-badge", {}, label);
  return shape(
    "svg",
    { class: "qd-icon", viewBox: "0 0 24 24", role: "img" },
    shape("title", {}, label),
    shape("path", { d: path }),
  );
}
