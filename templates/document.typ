// Lays out the blocks that writers/pdf.py passes as JSON. Text from there is only ever shown, never evaluated.
#let data = json(bytes(sys.inputs.document))
#set page(paper: data.paper)
#text(size: 20pt, data.title)
#for block in data.blocks {
  if block.kind == "line" { par(block.text) } else {
    table(columns: block.headings.len(), table.header(..block.headings), ..block.rows.flatten())
  }
}
