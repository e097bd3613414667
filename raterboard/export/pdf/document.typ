// Lays out the blocks of outline.py. All text arrives as JSON data, and so is never markup.
#let doc = json(bytes(sys.inputs.document))
#let compact = doc.at("compact", default: false)
#let (ink, muted, faint) = (rgb("#1F3A5F"), rgb("#5F6B7A"), rgb("#C9CFD8"))

#set text(if compact { 8.5pt } else { 10.5pt }, lang: "en", hyphenate: false, ligatures: false, number-width: "tabular")
#set par(leading: 0.6em, spacing: 1.1em)
#show heading: set text(fill: ink)
#show heading.where(level: 1): set text(20pt)
#show heading.where(level: 1): set block(above: 0.5em, below: 0.6em)
#show heading.where(level: 2): set text(13pt)
#show heading.where(level: 2): set block(above: 1.4em, below: 0.7em)

#let appendix(title) = block(sticky: true, above: 2.4em, below: 1em, width: 100%, inset: (top: 8pt), stroke: (top: 1pt + ink), {
  show heading: set text(15pt)
  heading(level: 2, title)
})

#let grid-table(b) = {
  set text(if compact { 7pt } else { b.points * 1pt })
  let head(title) = text(fill: ink, strong(title))
  let spans = b.spans.map(((title, columns)) => table.cell(colspan: columns, align: right, stroke: (bottom: none), {
    if title != "" { pad(left: 8pt, block(width: 100%, outset: (bottom: 3pt), stroke: (bottom: 0.3pt + ink), align(center, head(title)))) }
  }))
  let last-header = if b.header == none { -1 } else { calc.min(spans.len(), 1) }
  table(
    columns: b.widths.map(w => w * 1fr),
    align: (x, y) => (if b.right.at(x) { right } else { left }) + (if y <= last-header { bottom } else { top }),
    // A column of words stands clear of the figures before it.
    inset: (x, _) => (
      left: if x > 0 and b.right.at(x - 1) and not b.right.at(x) { 9pt } else { 4pt },
      right: 4pt,
      y: if compact { 1.6pt } else if b.titled { 5pt } else { 3.5pt },
    ),
    stroke: (_, y) => (bottom: if y == last-header { 0.7pt + ink } else { 0.3pt + faint }),
    ..if b.header != none { (table.header(..spans, ..b.header.map(head)),) },
    ..b.rows.map(row => if b.titled { (head(row.first()), ..row.slice(1)) } else { row }).flatten(),
  )
}

// Positions are shares of the plot's width and height, worked out in Python.
#let chart(b) = block(breakable: false, width: 100%, {
  set text(8pt)
  let height = b.height * 1mm
  if b.legend.len() > 0 {
    for (name, colour) in b.legend {
      box(rect(width: 7pt, height: 7pt, fill: rgb(colour)), baseline: 0.5pt)
      h(3pt) + name + h(10pt)
    }
  }
  let (beside, below) = if b.axis == "" { (0mm, 0mm) } else { (5mm, 8mm) }
  pad(left: b.margin * 1mm, right: beside, bottom: below, box(width: 100%, height: height, {
    for (x, label) in b.ticks {
      place(dx: x * 100%, line(angle: 90deg, length: height, stroke: 0.3pt + faint.lighten(40%)))
      place(dx: x * 100% - 10mm, dy: height + 3pt, box(width: 20mm, align(center, label)))
    }
    for (x, y, width, tall, colour) in b.boxes {
      place(dx: x * 100%, dy: y * height, rect(width: width * 100%, height: tall * height, fill: rgb(colour)))
    }
    for (x1, y1, x2, y2, thick, colour) in b.lines {
      place(line(start: (x1 * 100%, y1 * height), end: (x2 * 100%, y2 * height), stroke: thick * 1pt + rgb(colour)))
    }
    for (x, y, size, colour) in b.dots {
      place(dx: x * 100% - size * 1pt, dy: y * height - size * 1pt, circle(radius: size * 1pt, fill: rgb(colour)))
    }
    for (y, label) in b.labels {
      place(dx: -b.margin * 1mm, dy: y * height - 3pt, box(width: (b.margin - 2) * 1mm, align(right, label)))
    }
    // Each note runs from its point, turned by so many degrees, and never stands on its head.
    for (x, y, turn, label) in b.notes {
      let leftwards = calc.abs(turn) > 90
      let words = box(width: 60mm, height: 8pt, align(horizon + if leftwards { right } else { left }, label))
      place(dx: x * 100%, dy: y * height - 4pt, rotate(turn * 1deg, origin: left + horizon, {
        if leftwards { rotate(180deg, words) } else { words }
      }))
    }
    place(dy: height + 5mm, box(width: 100%, align(center, text(fill: muted, b.axis))))
  }))
})

#let content(b) = {
  if b.kind == "paragraph" or b.kind == "caption" { par(b.text) }
  else if b.kind == "small" { par(text(0.86em, fill: muted, b.text)) }
  else if b.kind == "subtitle" { par(text(fill: muted, b.text)) }
  else if b.kind == "quote" { pad(x: 6mm, emph(b.text)) }
  else if b.kind == "draft" { block(width: 100%, inset: 7pt, fill: rgb("#FFF4DC"), strong(b.text)) }
  else if b.kind == "callout" {
    block(width: 100%, inset: 10pt, fill: rgb("#EEF2F8"), stroke: (left: 3pt + ink), breakable: false, {
      block(below: 0.9em, text(13pt, fill: ink, strong(b.title)))
      b.text
    })
  }
  else if b.kind == "table" { grid-table(b) }
  else if b.kind == "chart" { chart(b) }
}

#let laid-out(blocks) = for b in blocks {
  if b.kind == "title" { heading(level: 1, b.text) }
  else if b.kind == "heading" { heading(level: 2, b.text) }
  else if b.kind == "appendix" { appendix(b.text) }
  else {
    let space = if b.kind == "caption" { (above: 1.4em, below: 0.7em) } else { (:) }
    block(width: 100%, sticky: b.keep, breakable: not b.at("whole", default: false), ..space, content(b))
  }
}

// Python fits these pages by estimate. Unusual fonts can prove it wrong, and then the page shrinks.
#let one-page(blocks) = layout(room => {
  let body = block(width: room.width, laid-out(blocks))
  let fit = room.height / (measure(body).height + 1pt)
  if fit < 1 { scale(fit * 100%, origin: top + left, reflow: true, body) } else { body }
})

#if "pictures" in doc {
  for b in doc.pictures { page(width: 170mm, height: auto, margin: (x: 0mm, y: 1mm), chart(b)) }
} else {
  set document(title: doc.title)
  set page(paper: "a4", margin: (x: 20mm, top: 18mm, bottom: 20mm), footer: context {
    set text(8pt, fill: muted)
    doc.footer
    h(1fr)
    if doc.numbered { counter(page).display((n, all) => [Page #n of #all], both: true) }
  })
  for blocks in doc.pages { one-page(blocks) + pagebreak(weak: true) }
  laid-out(doc.blocks)
}
