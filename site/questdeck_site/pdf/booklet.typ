// One story, as booklets.py describes it. Strings from the data are shown, never evaluated.
#import "markup.typ": accent, data, display, faint, marked, plain-text
#show: plain-text
#let hang = 1.35em
#let chapter-label(index) = label("chapter-" + str(index))

#set columns(gutter: 9mm)
#set page(
  width: data.page.at(0) * 1mm,
  height: data.page.at(1) * 1mm,
  margin: (x: 16mm, top: 16mm, bottom: 21mm),
  columns: data.columns,
  footer: context text(8.5pt, faint, grid(
    columns: (1fr, auto),
    gutter: 1em,
    if here().page() > 1 and data.title.len() < 150 { data.title },
    counter(page).display(),
  )),
)

#let row(step) = {
  let words = marked(step.text)
  let body = if step.sort == "prose" {
    words
  } else if step.sort == "option" {
    let letter = box(width: hang, text(accent, weight: "bold", step.mark))
    par(hanging-indent: hang, {
      letter + strong(words)
      if step.note != "" { text(faint, emph(" (" + step.note + ")")) }
    })
  } else if step.target != none {
    let there = chapter-label(step.target)
    let pointer = link(there, text(accent, strong(words))) + emph(" " + step.note)
    let number = context text(8.5pt, faint, data.page_mark + "\u{a0}" + str(locate(there).page()))
    // The width is fixed, so that a page's number cannot move the chapter to another page.
    grid(columns: (1fr, 2.4em), align: (left, right + bottom), pointer, number)
  } else if step.sort == "end" {
    text(accent, strong(words))
  } else if step.sort == "check" {
    text(accent, emph(words))
  } else if step.sort == "outcome" {
    text(8.5pt, faint, tracking: 0.06em, strong(upper(words)))
  } else {
    emph(words)
  }
  block(
    inset: (left: step.depth * hang),
    above: if step.depth > 0 and step.sort != "option" { 0.6em } else { 0.9em },
    below: 0.6em,
    sticky: step.heads,
    body,
  )
}

#place(top, float: true, scope: "parent", clearance: 7mm, block(
  width: 100%,
  inset: (bottom: 4mm),
  stroke: (bottom: 1.2pt + accent),
  {
    if data.game != data.title {
      block(below: 3.5mm, text(10pt, accent, weight: "bold", data.game))
    }
    display(if data.title.len() < 150 { 25pt } else { 12pt }, data.title)
  },
))
#for paragraph in data.description { par(emph(marked(paragraph))) }
#if data.facts.len() + data.notes.len() + data.standing.len() > 0 {
  block(width: 100%, inset: 3mm, radius: 1.5mm, stroke: 0.5pt + luma(160), {
    set text(9.5pt)
    for (name, value) in data.facts { par(strong(name + ": ") + value) }
    for note in data.notes { par(note) }
    for step in data.standing { row(step) }
  })
}

#for (index, chapter) in data.chapters.enumerate() {
  let number = box(
    fill: if not data.saves_ink { accent },
    stroke: if data.saves_ink { 0.6pt },
    radius: 1mm,
    inset: (x: 2mm, y: 1.4mm),
    display(12pt, if data.saves_ink { black } else { white }, chapter.number),
  )
  let title = grid(
    columns: (auto, 1fr),
    gutter: 2.5mm,
    align: horizon,
    number,
    if chapter.title == "" { line(length: 100%, stroke: 0.5pt + luma(160)) } else {
      display(13pt, chapter.title)
    },
  )
  [#block(above: 1.9em, below: 0.8em, sticky: true, title)#chapter-label(index)]
  if data.pictures.at(index) != "" and not data.saves_ink {
    block(width: 100%, sticky: true, layout(room => {
      let picture(..size) = image(data.pictures.at(index), ..size)
      let is-tall = measure(picture(width: room.width)).height > 60mm
      align(center, if is-tall { picture(height: 60mm) } else { picture(width: room.width) })
    }))
  }
  for step in chapter.rows { row(step) }
}
