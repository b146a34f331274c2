// Lays out the blocks of writers/blocks.py. No Typst package may be imported, since those are downloaded.

#import "style.typ": *
#import "tables.typ": bars, facts, legend, result-table, strip, tiles
#import "pictures.typ": drawing, gallery, picture

#let (text-width, text-height) = (data.text_width * 1pt, data.text_height * 1pt)
#let (paper-width, paper-height) = data.paper.map(each => each * 1pt)

#let bleed = 6pt // round the body of a page, for the tops and tails of letters

#set document(title: data.title)
#set text(font: serif, size: 10pt, lang: "en", hyphenate: false)
#set par(leading: 0.52em, spacing: 0.8em)

// A word too long for its column may break anywhere.
#show regex("\\S{" + str(data.longest_word + 1) + ",}"): word => word.text.clusters().map(box).join()

#show heading: it => it.body

#let heading-block(it) = {
  let title(size, level) = text(size: size, weight: "semibold", fill: ink, if level == none { it.text } else {
    box(heading(level: level, text(size: size, weight: "semibold", it.text)))
  })
  set par(leading: 0.35em)
  let beside = if it.aside != "" { h(7pt, weak: true) + " " + fine(it.aside) }
  if it.level == 1 {
    block(above: 22pt, below: 10pt, sticky: true, width: 100%, stroke: (bottom: 0.8pt + accent), inset: (bottom: 6pt), {
      title(17pt, 1) + beside
    })
  } else if it.level == 2 {
    block(above: 14pt, below: 7pt, sticky: true, title(12.5pt, none) + beside)
  } else {
    block(above: 11pt, below: 6pt, sticky: true, title(10.5pt, none) + beside)
  }
}

#let masthead(it) = block(below: 12pt, stroke: (bottom: 1.6pt + accent), inset: (bottom: 9pt), {
  set par(leading: 0.4em, spacing: 8pt)
  let size = if it.title.clusters().len() > 60 { 15pt } else { it.size * 1pt }
  let logo = if it.logo != none {
    let natural = measure(image(it.logo, height: 48pt)).width
    pad(left: 14pt, image(it.logo, width: calc.min(natural, 130pt)))
  }
  grid(columns: (1fr, auto), align: (left + bottom, right + top), {
    par(text(size: size, weight: "semibold", fill: ink, it.title))
    if it.subtitle != "" { par(text(size: 13pt, it.subtitle)) }
    if it.remark != "" { par(text(font: sans, size: small, fill: grey, it.remark)) }
  }, logo)
})

#let line-block(it) = {
  if it.style == "dim" { block(above: 5pt, below: 6pt, par(leading: 0.45em, fine(it.text))) }
  else if it.style == "" { par(it.text) }
  else { par(strong(it.text)) }
}

#let contents() = context {
  let entries = query(heading.where(level: 1)).map(each => box(link(each.location(), {
    show text: set text(font: sans, size: 6.3pt, weight: "regular")
    each.body + h(3pt) + strong(str(each.location().page()))
  })))
  if entries.len() > 0 { fine("Further on:") + h(8pt) + entries.join(h(10pt, weak: true) + " ") }
}

#let render(blocks, width) = for it in blocks {
  if it.kind == "Line" { line-block(it) }
  else if it.kind == "Prose" {
    block(above: 6pt, below: 7pt, sticky: it.leads, text(size: it.size * 1pt, par(it.text)))
  }
  else if it.kind == "Bullets" {
    set text(size: it.size * 1pt)
    set par(leading: 0.45em)
    block(above: 7pt, below: 8pt, list(spacing: 0.7em, marker: text(fill: ink, "•"), ..it.items))
  }
  else if it.kind == "Heading" { heading-block(it) }
  else if it.kind == "Masthead" { context masthead(it) }
  else if it.kind == "Table" { result-table(it, width) }
  else if it.kind == "Facts" { facts(it) }
  else if it.kind == "Bars" { bars(it) }
  else if it.kind == "Tiles" { tiles(it) }
  else if it.kind == "Strip" { strip(it) }
  else if it.kind == "Legend" { legend(it) }
  else if it.kind == "Drawing" { block(above: 7pt, below: 5pt, width: 100%, align(center, drawing(it))) }
  else if it.kind == "Gallery" { context gallery(it.photos, width, it.height * 1pt) }
  else if it.kind == "Picture" { context picture(it, width) }
  else if it.kind == "Together" {
    let body = block(above: 12pt, width: width, breakable: false, render(it.blocks, width))
    if it.floats { place(bottom, float: true, body) } else { body }
  } else if it.kind == "Columns" {
    let count = it.columns.len()
    let room = width - (count - 1) * data.gutter * 1pt
    let last = if it.last_width == none { room / count } else { it.last_width * 1pt }
    let widths = (..range(count - 1).map(_ => (room - last) / (count - 1)), last)
    block(above: 12pt, breakable: false, grid(
      columns: widths,
      column-gutter: data.gutter * 1pt,
      ..it.columns.zip(widths).map(((blocks, width)) => render(blocks, width)),
    ))
  } else { panic("no such block: " + it.kind) }
}

// Exactly one page. Its body was set to a width at which it fits, once it is shrunk by `factor`.
#let one-page(it) = page({
  let (width, height) = (it.width * 1pt, it.height * 1pt)
  if it.bookmark != none {
    if it.bookmark.section != "" { place(hide(heading(level: 1, it.bookmark.section))) }
    place([#hide(heading(level: 2, it.bookmark.title))#label(it.bookmark.anchor)])
  }
  let placed(pdf, width) = move(dx: -bleed, dy: -bleed, box(width: width + 2 * bleed, image(pdf, width: 100%)))
  let body = if it.pdf == none { render(it.blocks, width) } else { placed(it.pdf, width) }
  let whole = box(width: width, height: height + 4 * bleed, body)
  place(scale(it.factor * 100%, origin: top + left, reflow: true, whole))
  if it.photos != none { place(dy: height * it.factor + data.above_photos * 1pt, placed(it.photos, text-width)) }
  if it.contents { place(bottom, contents()) }
})

#if data.body_width != none {
  // Only the body of one page, however tall it comes out.
  set page(width: data.body_width * 1pt + 2 * bleed, height: auto, margin: bleed)
  render(data.blocks, data.body_width * 1pt)
  context [#metadata((here().position().y - bleed).pt())<height>]
} else {
  set page(
    width: paper-width,
    height: paper-height,
    margin: (x: (paper-width - text-width) / 2, top: 44pt, bottom: paper-height - text-height - 44pt),
    footer: context block(stroke: (top: hairline), inset: (top: 5pt), grid(
      columns: (1fr, auto, auto),
      column-gutter: 14pt,
      fine(data.running_title), fine(data.footer), fine(counter(page).display("1 / 1", both: true)),
    )),
  )
  for it in data.blocks {
    if it.kind == "Fitted" { one-page(it) } else { render((it,), text-width) }
  }
}
