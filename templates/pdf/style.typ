// What every part of a PDF shares. Text comes only as JSON, and is shown but never evaluated.

#let data = json(bytes(sys.inputs.document))

#let serif = ("Libertinus Serif", "DejaVu Sans")
#let sans = ("DejaVu Sans", "Libertinus Serif")
#let accent = rgb(data.accent)
#let ink = if data.accent_is_pale { accent.darken(60%) } else { accent }
#let grey = luma(85)
#let hairline = 0.4pt + luma(200)
#let small = data.table_size * 1pt

#let fine(body) = text(font: sans, size: 6.3pt, fill: grey, body)

// Each basis has a sign as well as a type, so that it survives a black-and-white printer.
#let marked(body, basis) = {
  if basis == "inferred" { emph("~" + body) }
  else if basis == "predicted" { emph(body) + super(typographic: false, size: 0.75em, "p") }
  else if basis == "recorded" { underline(body) + super(typographic: false, size: 0.75em, "r") }
  else if basis == "withheld" { text(fill: grey, emph(body)) }
  else { body }
}

#let corners = (
  up: ((0, -1.2), (1.15, 0.85), (-1.15, 0.85)),
  down: ((0, 1.2), (1.15, -0.85), (-1.15, -0.85)),
  square: ((-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)),
  diamond: ((0, -1.2), (1.1, 0), (0, 1.2), (-1.1, 0)),
)
#let arms = (
  cross: (((-0.7, -0.7), (0.7, 0.7)), ((-0.7, 0.7), (0.7, -0.7))),
  plus: (((-1, 0), (1, 0)), ((0, -1), (0, 1))),
)

// A symbol, centred on the top left corner of whatever holds it.
#let centred(symbol, radius) = {
  let scaled(point) = point.map(each => each * radius)
  let disc(radius, ..style) = place(dx: -radius, dy: -radius, circle(radius: radius, ..style))
  let (fill, edge) = (rgb(symbol.colour), calc.min(0.5pt, radius / 6) + luma(30))
  if symbol.shape in corners {
    place(polygon(fill: fill, stroke: edge, ..corners.at(symbol.shape).map(scaled)))
  } else if symbol.shape in arms {
    for (start, end) in arms.at(symbol.shape) {
      place(line(start: scaled(start), end: scaled(end), stroke: radius / 3 + fill))
    }
  } else if symbol.shape == "ring" {
    disc(radius, stroke: (paint: fill, thickness: 0.6pt, dash: (1.2pt, 1pt)))
  } else if symbol.shape == "halo" {
    disc(radius, stroke: 1.2pt + ink)
  } else {
    disc(if symbol.shape == "dot" { 0.6 * radius } else { radius }, fill: fill, stroke: edge)
  }
}

#let with-symbol(symbol, body) = {
  if symbol == none { return body }
  block(inset: (left: 10pt), place(dx: -6.6pt, dy: 2.5pt, centred(symbol, 2.9pt)) + body)
}
