// What the templates of running text share. prose.py supplies the data that it reads.
#let data = json("data.json")
#let accent = if data.saves_ink { black } else { rgb("#7a2e1d") }
#let faint = luma(90)
#let display = text.with(font: data.title_fonts, weight: "bold")

#let plain-text(body) = {
  set document(date: none)
  set text(font: data.text_fonts, size: 10.5pt, lang: data.language)
  set par(leading: 0.55em, spacing: 0.8em)
  // A word wider than a column breaks, instead of running off the page.
  show regex("\S{24,}"): word => word.text.clusters().map(box).join()
  body
}

#let icon(name) = {
  let (label, path, address, aspect) = data.icons.at(name)
  let drawn(..source) = box(baseline: 0.14em, inset: (x: 0.06em), image(
    ..source,
    width: calc.min(aspect, 4) * 0.92em,
    height: 0.92em,
    fit: "contain",
    alt: label,
  ))
  if address != "" { drawn(address) } else if path != "" {
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'>"
    drawn(bytes(svg + "<path fill-rule='evenodd' d='" + path + "'/></svg>"), format: "svg")
  } else {
    let name = text(0.78em, weight: "bold", style: "normal", label)
    box(inset: (x: 0.3em), outset: (x: -0.06em, y: 0.2em), radius: 0.25em, stroke: 0.5pt, name)
  }
}

// An icon stays on the line of the words that it touches.
#let marked(runs) = for (at, run) in runs.enumerate() {
  let body = if run.text == "\n" { linebreak() } else if run.icon == "" { run.text } else {
    if at > 0 and not runs.at(at - 1).text.ends-with(regex("[\s\]]")) { sym.wj }
    icon(run.icon)
  }
  if "italic" in run.styles { body = emph(body) }
  if "bold" in run.styles { body = strong(body) }
  if "speaker" in run.styles { body = text(accent, weight: "bold", body) }
  body
}
