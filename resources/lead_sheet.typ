// The pages of a lead sheet. Its lines of music come engraved, and its lengths are in tenths of a millimetre.
#let song = json(bytes(sys.inputs.song))
#let tenth = 0.1mm

#set document(title: song.title, date: none)
#set text(font: song.typeface, size: 10pt)
#set page(
  width: song.width * tenth,
  height: song.height * tenth,
  margin: (x: song.margin * tenth, top: 14mm, bottom: 18mm),
  footer: context {
    let pages = counter(page).final().first()
    if pages > 1 { pad(x: 3mm, text(size: 8pt)[#song.title #h(1fr) #here().page() / #pages]) }
  },
)

#align(center, text(size: 18pt, weight: 600, song.title))
#block(inset: (x: 3mm), below: 1mm, text(weight: 600, song.tempo))
#for line in song.lines {
  block(above: 2mm, below: 2mm, image(bytes(line), format: "svg", width: 100%))
}
