#let data = json("content.json")
#let navy = rgb("#0b3c5d")
#let tint = rgb("#eef5fa")
#let muted = rgb("#444444")

#set document(title: data.title, date: if data.dated { auto } else { none })
#set text(font: "DejaVu Sans", size: 8.8pt, lang: "en", hyphenate: false, ligatures: false)
#set par(leading: 0.58em, spacing: 0.95em)
#set page(
  paper: data.paper,
  margin: (x: data.margin * 1pt, top: 46pt, bottom: 52pt),
  footer: context text(size: 7pt, fill: muted)[
    #data.footer #h(1fr) Page #counter(page).display() of #counter(page).final().first()
  ],
)
#show heading: set text(fill: navy)
#show heading.where(level: 1): set text(size: 11.5pt)
#show heading.where(level: 2): set text(size: 9.5pt)
#show heading: set block(above: 1.3em, below: 0.75em)
#set figure.caption(separator: [. ])
#show figure.caption: it => block(sticky: it.kind == table, width: 100%, align(left, text(size: 7.8pt, fill: muted, it)))
#show figure.where(kind: table): set figure.caption(position: top)
#show figure: set block(above: 1.2em, below: 1.2em)

// Paths and system names have no spaces to break at. An empty box allows a break and adds no character.
#let wrapping(value, longest) = {
  if value.len() <= longest { return value }
  value.split(" ").map(word => {
    if word.len() <= longest { return word }
    word.matches(regex("[^_/.-]{1,16}[_/.-]?|[_/.-]")).map(part => part.text).join(box())
  }).join(" ")
}

#let grid-of(spec) = {
  show figure: set block(breakable: spec.rows.len() > 18)
  figure(caption: spec.caption, {
    set text(size: spec.size * 1pt)
    set par(leading: 0.45em)
    show table.cell.where(y: 0): set text(weight: "bold")
    set table.cell(breakable: false)
    table(
      columns: spec.widths.map(width => width * 1fr),
      // Text that follows a number needs more of a gap than the two paddings.
      inset: (x, y) => (
        left: data.padding * (if x > 0 and spec.kinds.at(x) != "number" { 2pt } else { 1pt }),
        right: data.padding * 1pt,
        y: 3.2pt,
      ),
      align: (x, y) => (if spec.kinds.at(x) == "number" { right } else { left }) + (if y == 0 { bottom } else { top }),
      stroke: (x, y) => (bottom: if y == 0 { 0.8pt + muted } else { 0.3pt + luma(205) }),
      fill: (x, y) => if y > 0 and spec.marked.at(y - 1) { tint },
      table.header(..spec.titles.map(title => wrapping(title, 16))),
      ..spec.rows.zip(spec.marked).map(((row, marked)) => row.zip(spec.kinds).map(((value, kind)) => {
        let shown = if kind == "text" { wrapping(value, 14) } else { value }
        if marked { strong(shown) } else { shown }
      })).flatten(),
    )
  })
}

#block(below: 0.8em, text(size: 16pt, weight: "bold", fill: navy, wrapping(data.title, 40)))
#text(size: 8pt, fill: muted, wrapping(data.subtitle, 70))

#for (index, item) in data.blocks.enumerate() {
  let words = wrapping(item.at("text", default: ""), 70)
  if item.kind == "heading" {
    heading(level: item.level, words)
  } else if item.kind == "lead" {
    block(fill: tint, stroke: (left: 2.5pt + rgb("#0072b2")), inset: 8pt, width: 100%, text(size: 10pt, weight: "bold", words))
  } else if item.kind == "bullet" {
    list.item(words)
  } else if item.kind == "note" {
    par(text(size: 7.4pt, fill: muted, words))
  } else if item.kind == "body" {
    // A section's opening words stay with what they introduce.
    block(sticky: index > 0 and data.blocks.at(index - 1).kind == "heading", par(words))
  } else if item.kind == "table" {
    grid-of(item)
  } else if item.kind == "chart" {
    figure(image(item.file, width: 94%, alt: item.alt), caption: item.caption, gap: 0.3em)
  } else {
    pagebreak(weak: true)
  }
}
