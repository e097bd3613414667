// Lays out the blocks of document.py. All text arrives as JSON data, and so is never markup.
#let doc = json(bytes(sys.inputs.document))
#let (ink, muted, faint) = (rgb("#1F3A5F"), rgb("#5F6B7A"), rgb("#C9CFD8"))

#set document(title: doc.title)
#set page(paper: "a4", margin: (x: 20mm, top: 18mm, bottom: 20mm), footer: context {
  set text(8pt, fill: muted)
  doc.footer
  h(1fr)
  if doc.numbered { counter(page).display("1 of 1", both: true) }
})
#set text(if doc.compact { 8.5pt } else { 10.5pt }, lang: "en", hyphenate: false, ligatures: false, number-width: "tabular")
#set par(leading: 0.6em)
#show heading: set text(fill: ink)
#show heading.where(level: 1): set text(19pt)
#show heading.where(level: 2): set text(13pt)
#show heading.where(level: 2): set block(above: 1.5em, below: 0.7em)

#let grid-table(b) = {
  set text(if doc.compact { 7pt } else { 9pt })
  table(
    columns: b.widths.map(w => w * 1fr),
    align: (x, _) => if b.right.at(x) { right } else { left },
    inset: (x: 4pt, y: if doc.compact { 1.6pt } else { 3.5pt }),
    stroke: (_, y) => (bottom: if y == 0 and b.header != none { 0.7pt + ink } else { 0.3pt + faint }),
    ..if b.header != none { (table.header(..b.header.map(c => text(fill: ink, strong(c)))),) },
    ..b.rows.flatten(),
  )
}

// Positions are shares of the plot's width and height, worked out by charts.py.
#let chart(b) = block(breakable: false, width: 100%, {
  set text(8pt)
  let height = b.height * 1mm
  if b.legend.len() > 0 {
    for (name, colour) in b.legend {
      box(rect(width: 7pt, height: 7pt, fill: rgb(colour)), baseline: 0.5pt)
      h(3pt) + name + h(10pt)
    }
  }
  pad(left: b.margin * 1mm, right: 5mm, bottom: 8mm, box(width: 100%, height: height, {
    for (x, label) in b.ticks {
      place(dx: x * 100%, line(angle: 90deg, length: height, stroke: 0.3pt + faint))
      place(dx: x * 100% - 10mm, dy: height + 3pt, box(width: 20mm, align(center, label)))
    }
    for (x, y, width, tall, colour) in b.boxes {
      place(dx: x * 100%, dy: y * height, rect(width: width * 100%, height: tall * height, fill: rgb(colour)))
    }
    for (x, y, size, colour) in b.dots {
      place(dx: x * 100% - size * 1pt, dy: y * height - size * 1pt, circle(radius: size * 1pt, fill: rgb(colour)))
    }
    for (y, label) in b.labels {
      place(dx: -b.margin * 1mm, dy: y * height - 3pt, box(width: (b.margin - 2) * 1mm, align(right, label)))
    }
    place(dy: height + 5mm, box(width: 100%, align(center, text(fill: muted, b.axis))))
  }))
})

#for b in doc.blocks {
  if b.kind == "title" { heading(level: 1, b.text) }
  else if b.kind == "heading" { heading(level: 2, b.text) }
  else if b.kind == "paragraph" { par(b.text) }
  else if b.kind == "caption" { block(sticky: true, above: 1.4em, below: 0.6em, b.text) }
  else if b.kind == "small" { par(text(9pt, fill: muted, b.text)) }
  else if b.kind == "callout" {
    block(width: 100%, inset: 10pt, fill: rgb("#EEF2F8"), stroke: (left: 3pt + ink), breakable: false, {
      text(13pt, fill: ink, strong(b.title))
      parbreak()
      text(11.5pt, b.text)
    })
  }
  else if b.kind == "table" { grid-table(b) }
  else if b.kind == "chart" { chart(b) }
}
