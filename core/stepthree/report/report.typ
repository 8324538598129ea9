// The layout of the report. Every word of a case arrives as a JSON string, which Typst never reads as markup.
#let report = json(bytes(sys.inputs.text))
#let filing = report.filing
#let (year, month, day) = report.created
#let rule = 0.5pt + black
#let blank(width) = box(width: width, height: 0.9em, stroke: (bottom: rule))

// A long name without spaces may break, or it would run over its neighbors. An empty box allows that and
// adds no character to what a reader copies. A show rule would fail at 512 names in one paragraph.
#let long-name = regex("[!-~\p{Latin}\p{Greek}\p{Cyrillic}\p{M}]{26,}")
#let words(value) = {
  let end = 0
  for found in value.matches(long-name) {
    value.slice(end, found.start) + found.text.clusters().chunks(4).map(array.join).join(box())
    end = found.end
  }
  value.slice(end)
}
#let or-blank(value, width) = if value == "" { blank(width) } else { words(value) }
#let paragraphs(value) = for part in value.split(regex("\n\s*\n")) { par(words(part)) }
// What may not break over pages must be sure to fit on one.
#let is-long(value) = value.len() > 400 or value.matches("\n").len() > 8

#let bates(sheet) = if report.bates_start != none {
  let number = str(report.bates_start + sheet - 1)
  filing.bates_prefix + "0" * calc.max(6 - number.len(), 0) + number
}

#set document(title: report.title, date: datetime(year: year, month: month, day: day))
#set text(font: "Libertinus Serif", size: 11pt, lang: "en", region: "us", hyphenate: false)
#set par(leading: 0.62em, spacing: 0.95em)
#set list(indent: 0.4em, spacing: 0.75em)
#set page(
  paper: "us-letter",
  margin: (x: 1in, top: 1.05in, bottom: 1in),
  header: align(center, text(size: 8.5pt, weight: "bold", report.legends.map(words).join(linebreak()))),
  footer: context {
    set text(size: 9pt)
    let sheet = counter(page).get().first()
    grid(
      columns: (1fr, auto, 1fr),
      column-gutter: 1em,
      align: (left, center, right),
      words(report.running_title), [Page #sheet of #counter(page).final().first()], bates(sheet),
    )
  },
)

#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): set text(size: 13.5pt)
#show heading.where(level: 2): set text(size: 11pt)
#show figure: set block(breakable: true, above: 1.4em, below: 1.4em)
#show figure: set align(left)
#set figure(kind: "exhibit", supplement: [Exhibit], gap: 0.6em)
#set figure.caption(position: top, separator: [. ])
#show figure.caption: it => block(sticky: true, width: 100%, align(left, text(size: 10pt, weight: "bold", it)))

#let exhibit(item, body, whole: true) = block(breakable: not whole, above: 1.4em, below: 1.4em, figure(
  caption: words(item.caption),
  {
    block(below: 0pt, body)
    if item.note != "" { block(above: 0.7em, text(size: 9pt, words(item.note))) }
  },
))

#let ruled(item) = {
  set text(size: if item.header.len() > 6 { 8.5pt } else { 9.5pt }, number-width: "tabular")
  set par(leading: 0.45em)
  show table.cell.where(y: 0): set text(weight: "bold")
  table(
    // Across a whole page, the eye would lose its way from a label to its one figure.
    columns: if item.numeric == (false, true) { (60%, 20%) } else { item.widths.map(width => width * 1fr) },
    align: (x, y) => (if item.numeric.at(x) { right } else { left }) + (if y == 0 { bottom } else { top }),
    inset: (x, y) => (y: 4pt, right: 3pt, left: if x == 0 { 3pt } else if item.numeric.at(x) { 5pt } else { 8pt }),
    stroke: (x, y) => (top: if y <= 1 { rule } else { 0.25pt + luma(170) }, bottom: rule),
    table.header(..item.header.map(words)),
    ..item.rows.flatten().map(cell => table.cell(breakable: is-long(cell), words(cell))),
  )
}

#let entry(item) = block(
  width: 100%,
  breakable: is-long(item.text),
  stroke: (left: 1.5pt + luma(90)),
  inset: (left: 10pt, y: 3pt),
  {
    block(sticky: true, below: 0.7em, text(size: 9.5pt, weight: "bold", item.label))
    if item.text == "" [#text(size: 9.5pt, style: "italic")[Left blank.] #blank(1fr)] else {
      paragraphs(item.text)
    }
  },
)

#let signature(item) = block(breakable: false, above: 3em, grid(
  columns: (1fr, 1fr),
  column-gutter: 2em,
  row-gutter: 2.6em,
  ..item.labels.map(label => block(width: 100%, stroke: (top: rule), inset: (top: 4pt), text(size: 9.5pt, words(label)))),
))

#let layouts = (
  paragraph: item => block(sticky: item.text.ends-with(":"), par(words(item.text))),
  heading: item => heading(level: 2, numbering: none, words(item.text)),
  bullets: item => list(..item.items.map(words)),
  definitions: item => {
    set text(size: 10pt) if item.items.len() > 5
    for (term, meaning) in item.items { par(hanging-indent: 1.2em, spacing: 0.75em)[#strong(words(term + ".")) #words(meaning)] }
  },
  facts: item => {
    heading(level: 2, numbering: none, words(item.title))
    set text(size: 0.95em)
    set par(leading: 0.5em)
    table(
      columns: (1fr, 3.9fr),
      inset: (x, y) => (y: 0.32em, left: 0pt, right: if x == 0 { 8pt } else { 0pt }),
      stroke: (x, y) => (top: 0.25pt + luma(170)),
      ..item.items.flatten().map(words),
    )
  },
  table: item => exhibit(item, ruled(item), whole: item.short),
  chart: item => exhibit(item, image(bytes(item.svg), format: "svg", width: 100%, alt: item.note)),
  command: item => block(width: 100%, breakable: item.text.matches("\n").len() > 40, fill: luma(242), inset: 7pt, text(font: "DejaVu Sans Mono", size: 8pt, words(item.text))),
  formula: item => math.equation(block: true, alt: item.text, $
    C_1 + C_2 / N^(C_3) + C_2 / D^(C_4) + C_5 C_6 (v / (2 u) - ln u) + C_5 (1 - C_6) (u / (2 v) - ln v), \
    "where" u = 1 - C_7 + Delta "and" v = C_7 - Delta.
  $.body),
  entry: entry,
  signature: signature,
)
#let lay-out(blocks) = for item in blocks { layouts.at(item.kind)(item) }

// The cover
#align(center, text(size: 13pt, weight: "bold", if filing.court == "" [Court: #blank(4in)] else { words(filing.court) }))
#v(1.2em)
#grid(
  columns: (1fr, 1fr),
  stroke: (x, y) => if x == 0 { (right: rule, y: rule) },
  inset: (x, y) => (y: 12pt, right: 12pt, left: if x == 0 { 0pt } else { 16pt }),
  [
    #or-blank(filing.plaintiff, 2.6in),
    #pad(left: 1.4in)[_Plaintiff_,]
    #pad(left: 0.5in)[v.]
    #or-blank(filing.defendant, 2.6in),
    #pad(left: 1.4in)[_Defendant_.]
  ],
  align(horizon)[
    Case No. #or-blank(filing.case_number, 2in)

    Expert: #or-blank(filing.expert, 2.1in)

    Date: #or-blank(report.date, 2.2in)

    #if filing.report_number != none [Report No. #filing.report_number]
  ],
)
#v(1em)
#align(center)[
  #text(size: 15pt, weight: "bold", report.heading)

  #text(size: 12.5pt, words(report.title))

  #block(width: 75%, text(size: 9.5pt, style: "italic", report.provenance))
]
#show outline: set heading(bookmarked: true)
#outline(title: [Contents], depth: 1, indent: 0pt)

// The summary keeps to one page, in smaller type if long names make it run over.
#pagebreak()
#let summary = {
  heading(numbering: none)[Summary]
  block(width: 100%, stroke: 0.8pt, inset: 9pt, {
    if report.lead != "" { par(text(size: 1.15em, weight: "bold", words(report.lead))) }
    par(text(weight: if report.lead == "" { "bold" } else { "regular" }, size: 1.05em, words(report.finding)) + " " + words(report.qualifiers))
  })
  lay-out(report.summary)
}
#layout(room => {
  let sized(size) = {
    set text(size: size)
    show heading.where(level: 2): set block(above: 1.1em, below: 0.55em)
    show heading.where(level: 2): set text(size: size)
    set par(leading: 0.52em, spacing: 0.8em)
    set list(spacing: 0.55em)
    summary
  }
  let fits(size) = measure(sized(size), width: room.width).height <= room.height
  let size = (11pt, 10.5pt, 10pt, 9.5pt).find(fits)
  sized(if size == none { 9pt } else { size })
})
#pagebreak(weak: true)

#for section in report.sections {
  if section.new_page { pagebreak(weak: true) }
  heading(numbering: none, section.title)
  lay-out(section.blocks)
}
#pagebreak(weak: true)
#heading(numbering: none)[List of exhibits]
#text(size: 10pt, outline(title: none, target: figure.where(kind: "exhibit")))
