// Tables, and the other figures that are set in rows.

#import "style.typ": *

// A body that is set alone is only being measured, if it refers to other pages.
#let page-of(anchor) = if data.body_width != none { "000" } else {
  context link(label(anchor), str(locate(label(anchor)).page()))
}

// Each column has at least its longest word, and what is left goes to those that would wrap most.
#let column-widths(columns, room) = {
  let least = columns.map(each => each.least).sum()
  let most = columns.map(each => each.most).sum()
  columns.map(each => 1pt * {
    if room >= most { each.most * room / most }
    else if room <= least { each.least * room / least }
    else { each.least + (each.most - each.least) * (room - least) / (most - least) }
  })
}

#let table-cell(cell) = {
  if type(cell) == str { return cell }
  if "anchor" in cell { return page-of(cell.anchor) }
  let body = with-symbol(cell.symbol, marked(cell.text, cell.basis))
  if cell.beneath != "" { body = stack(spacing: 3.2pt, body, fine(cell.beneath)) }
  if cell.shaded { table.cell(fill: rgb("#F4B183"), strong(body)) } else { body }
}

#let result-table(it, width) = {
  // Figures keep their distance from the words that follow them.
  let after = it.columns.map(each => if each.is_number { 9pt } else { 3.5pt }).slice(0, -1) + (3.5pt,)
  let room = (width - after.sum() - it.columns.len() * 3.5pt).pt()
  set text(font: sans, size: small * calc.min(1, room / it.columns.map(each => each.least).sum()))
  set par(leading: 0.45em)
  set table.cell(breakable: false)
  let marks = it.key.map(((basis, meaning)) => marked("", basis) + " " + meaning)
  let key = (it.note, ..marks).filter(each => each != "").join(h(1.2em, weak: true) + " ")
  block(above: 6pt, below: 7pt, breakable: it.rows.len() > 5, table(
    columns: column-widths(it.columns, room).zip(after).map(each => each.sum() + 3.5pt),
    align: it.columns.map(each => if each.is_number { right } else { left }),
    inset: (column, _) => (right: after.at(column), rest: 3.5pt),
    stroke: (_, row) => (bottom: if row == 0 { 0.7pt + accent } else if row <= it.rows.len() { hairline }),
    table.header(..it.columns.map(each => table.cell(
      align: bottom + if each.is_number { right } else { left },
      text(fill: ink, weight: "bold", size: 0.92em, marked(each.heading, each.basis)),
    ))),
    ..it.rows.flatten().map(table-cell),
    ..if key != none { (table.footer(table.cell(colspan: it.columns.len(), align: left, fine(key))),) },
  ))
}

#let facts(it) = {
  set text(font: sans, size: small)
  set par(leading: 0.45em)
  block(above: 6pt, below: 7pt, grid(
    columns: if it.abreast == 1 { (auto, auto) } else { (1.5fr, 1fr) * it.abreast },
    inset: (y: 3.2pt, right: 8pt),
    stroke: (bottom: hairline),
    ..it.facts.map(fact => (text(fill: grey, fact.name), marked(fact.text, fact.basis))).flatten(),
  ))
}

#let bars(it) = {
  set text(font: sans, size: small)
  set par(leading: 0.4em)
  block(above: 7pt, below: 7pt, grid(
    columns: (1.5fr, 1fr, auto),
    gutter: 4.5pt,
    align: (left + horizon, left + horizon, right + horizon),
    ..it.bars.map(bar => (
      bar.name, rect(width: bar.share * 100%, height: 6pt, fill: ink.lighten(25%)), marked(bar.text, bar.basis),
    )).flatten(),
  ))
}

#let tiles(it) = {
  set text(font: sans, size: small)
  set par(leading: 0.4em, spacing: 5pt)
  block(above: 7pt, below: 7pt, grid(
    columns: (1fr,) * it.tiles.len(),
    column-gutter: 5pt,
    inset: 6pt,
    fill: luma(244),
    ..it.tiles.map(tile => {
      let (size, weight) = if tile.basis == "withheld" { (13pt, "regular") } else { (21pt, "semibold") }
      // Its remark gives its basis in words.
      let value = if tile.basis in ("inferred", "withheld") { marked(tile.value, tile.basis) } else { tile.value }
      par(text(font: serif, size: size, weight: weight, value) + h(4pt) + strong(tile.name))
      par(fine(tile.title))
      if tile.grade != "" { block(spacing: 5pt, with-symbol(tile.symbol, tile.grade)) }
      if tile.remark != "" { par(fine(tile.remark)) }
    }),
  ))
}

#let strip(it) = {
  set text(font: serif, size: 7.3pt)
  set par(leading: 0.3em)
  let stretch(each) = grid.cell(
    colspan: each.length,
    fill: rgb(each.colour),
    text(fill: rgb(each.text_colour), marked(each.text, each.basis)),
  )
  block(above: 5pt, below: 6pt, grid(
    columns: (auto, ..(1fr,) * it.headings.len()),
    align: (column, _) => horizon + if column == 0 { left } else { center },
    inset: (x: 1pt, y: 2.8pt),
    stroke: 0.8pt + white,
    none, ..it.headings.map(fine),
    ..it.rows.map(row => (pad(right: 4pt, fine(row.name)), ..row.stretches.map(stretch))).flatten(),
  ))
}

#let legend(it) = {
  set text(font: sans, size: 6.3pt)
  set par(leading: 3.5pt)
  block(above: 5pt, below: 5pt, sticky: it.leads, {
    if it.title != "" { box(strong(it.title)) + h(6pt) }
    it.entries.map(((symbol, name)) => box(with-symbol(symbol, name))).join(h(6pt, weak: true) + " ")
  })
}
