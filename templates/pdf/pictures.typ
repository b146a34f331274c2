// Drawings, whose shapes writers/drawing.py describes in points from the top left; and pictures.

#import "style.typ": *

#let drawing(it) = {
  let at(shape, body) = place(dx: shape.x * 1pt, dy: shape.y * 1pt, body)
  let frame = if it.framed { 0.5pt + luma(130) }
  box(width: it.width * 1pt, height: it.height * 1pt, clip: it.framed, stroke: frame, {
    set align(left + top)
    for shape in it.shapes {
      if shape.kind == "Marker" {
        at(shape, centred(shape.symbol, shape.radius * 1pt))
      } else if shape.kind == "Stroke" {
        let (first, ..rest) = shape.points.map(point => point.map(each => each * 1pt))
        place(curve(stroke: shape.thickness * 1pt + rgb(shape.colour), curve.move(first), ..rest.map(curve.line)))
      } else if shape.kind == "Label" {
        let weight = if shape.bold { "bold" } else { "regular" }
        let words = text(font: sans, size: shape.size * 1pt, weight: weight, fill: rgb(shape.colour), shape.text)
        let backing = if shape.backed { white.transparentize(25%) }
        let backed = box(fill: backing, outset: (x: 1pt, y: 1.3pt), words)
        let side = (start: left, middle: center, end: right).at(shape.anchor)
        // The box is wider than any label, so that none wraps.
        let shift = (start: 0pt, middle: -500pt, end: -1000pt).at(shape.anchor)
        let wide = box(width: 1000pt, height: 20pt, align(side + horizon, backed))
        place(dx: shape.x * 1pt + shift, dy: shape.y * 1pt - 10pt, wide)
      } else if shape.kind == "Backdrop" {
        place(image(shape.picture, width: 100%, height: 100%, fit: "stretch"))
      } else {
        at(shape, drawing(shape))
      }
    }
  })
}

#let picture(it, width) = {
  let natural = measure(image(it.picture, width: width)).height
  block(width: 100%, align(center, image(it.picture, height: calc.min(natural, it.most_height * 1pt))))
}

// Photos, whole, in the number of columns that shows them largest in this room.
#let gallery(photos, width, height) = {
  set par(leading: 0.4em)
  let gap = 7pt
  let arranged(columns, widest: width) = {
    let rows = calc.ceil(photos.len() / columns)
    let across = calc.min((width - gap * (columns - 1)) / columns, widest)
    let caption = calc.max(..photos.map(each => measure(fine(each.caption), width: across).height)) + 4pt
    let down = calc.min((height - gap * (rows - 1)) / rows - caption, 0.75 * across, 230pt)
    (columns: columns, across: across, down: calc.max(down, 10pt))
  }
  let best = range(1, photos.len() + 1).map(arranged).sorted(key: each => -each.down).first()
  best = arranged(best.columns, widest: calc.max(best.down * 4 / 3, 150pt))
  grid(columns: (best.across,) * best.columns, gutter: gap, ..photos.map(each => stack(
    spacing: 4pt,
    box(height: best.down, align(bottom, image(each.picture, width: calc.min(best.across, best.down * each.aspect)))),
    fine(each.caption),
  )))
}
