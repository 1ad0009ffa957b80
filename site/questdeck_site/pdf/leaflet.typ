// Rules and instructions, as box/leaflets.py describes them. Strings are shown, never evaluated.
#import "markup.typ": accent, data, display, faint, marked, plain-text
#show: plain-text
#let is-book = data.form == "book"
#let (across, down) = data.page.map(length => length * 1mm)
#let (margin, gutter) = (if is-book { 16mm } else { 13mm }, 8mm)
#let column-count = if data.form == "cover" { 1 } else { 2 }

#set columns(gutter: gutter)
#set page(
  width: across,
  height: down,
  margin: (x: margin, top: margin, bottom: margin + 3mm),
  columns: if is-book { 2 } else { 1 },
  footer: if is-book {
    context text(8.5pt, faint, grid(
      columns: (1fr, auto),
      gutter: 1em,
      if data.title.len() < 150 { data.title },
      counter(page).display(),
    ))
  },
)
#show heading: it => block(
  width: 100%,
  above: 1.5em,
  below: 0.8em,
  inset: (bottom: 0.4em),
  stroke: (bottom: 0.6pt + accent),
  sticky: true,
  display(1.1em, accent, it.body),
)

#let paragraphs(item, lead: none) = for (at, each) in item.paragraphs.enumerate() {
  par(if at == 0 { lead } + marked(each))
}

#let listing(item) = {
  let is-short = item.rows.first().len() == 3
  let cells = if is-short {
    item.rows.map(((count, name, note)) => (
      strong(count),
      name + if note != "" { linebreak() + text(0.85em, faint, note) },
    ))
  } else {
    item.rows.enumerate().map(((at, row)) => row.enumerate().map(((column, cell)) => {
      if at == 0 or column == 0 { strong(cell) } else { cell }
    }))
  }
  if item.title != "" { block(sticky: true, below: 0.4em, strong(item.title)) }
  table(
    columns: if is-short { (2.6em, 1fr) } else { (8.5em, auto, auto, 7em, 1fr) },
    align: if is-short { (right, left) } else { left },
    inset: (x: 0.4em, y: if is-short { 0.35em } else { 0.55em }),
    stroke: (x: none, y: 0.3pt + luma(190)),
    ..cells.flatten().map(table.cell.with(breakable: false)),
  )
}

#let shown(item) = if item.sort == "heading" {
  heading(item.title)
} else if item.sort == "text" {
  paragraphs(item)
} else if item.sort == "step" {
  grid(
    columns: (1.7em, 1fr),
    display(1.1em, accent, item.mark),
    {
      if item.title != "" { block(sticky: true, below: 0.5em, strong(item.title)) }
      paragraphs(item)
    },
  )
} else if item.sort == "entry" {
  let stop = if item.title.ends-with(regex("[.!?:]")) { " " } else { ". " }
  let lead = if item.mark != "" { text(0.8em, faint, item.mark) + " " }
  if item.title != "" { lead += strong(item.title + stop) }
  if item.paragraphs.len() == 0 { par(lead) } else { paragraphs(item, lead: lead) }
} else if item.sort == "table" {
  listing(item)
} else if item.sort == "map" {
  context {
    let wide = image("map.svg", width: across - 2 * margin)
    let picture = if measure(wide).height > 140mm { image("map.svg", height: 140mm) } else { wide }
    place(auto, float: true, scope: "parent", align(center, picture))
  }
} else if item.sort == "ruler" {
  block(breakable: false, above: 1.4em, {
    box(width: 100mm, height: 4mm, stroke: (bottom: 0.5pt), for at in range(11) {
      place(bottom, dx: at * 10mm, line(angle: 90deg, length: 4mm, stroke: 0.5pt))
    })
    linebreak()
    text(0.9em, item.title)
  })
}

#let masthead = block(width: 100%, inset: (bottom: 4mm), stroke: (bottom: 1.2pt + accent), {
  block(below: 3.5mm, text(10pt, accent, weight: "bold", data.subtitle))
  let size = if data.title.len() > 120 { 12pt } else if is-book { 26pt } else { 20pt }
  display(size, data.title)
})

#if is-book {
  set text(10pt)
  place(top, float: true, scope: "parent", clearance: 7mm, masthead)
  shown(data.blocks.first())
  outline(title: data.contents)
  for item in data.blocks.slice(1) { shown(item) }
} else {
  // The largest type that keeps it on one page. If none does, it runs on.
  context {
    let width = across - 2 * margin
    let room = down - 2 * margin - 9mm - measure(masthead, width: width).height
    let column = (width - (column-count - 1) * gutter) / column-count
    let body(size) = text(size, for item in data.blocks { shown(item) })
    let height(size) = measure(body(size), width: column).height / column-count
    let sizes = (12, 11, 10.5, 10, 9.5, 9, 8.5, 8, 7.5) + if data.form != "sheet" { (7, 6.5, 6, 5) }
    let fits(size) = height(size * 1pt) + (column-count - 1) * size * 4pt <= room
    let size = sizes.slice(if data.form == "cover" { 2 } else { 0 }).find(fits)
    masthead
    if size == none { columns(column-count, body(9.5pt)) } else {
      // Columns of about the same length.
      let tall = calc.min(room, height(size * 1pt) + size * 7pt)
      block(height: tall, above: 5mm, columns(column-count, body(size * 1pt)))
    }
  }
}
