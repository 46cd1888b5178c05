"""Opening MusicXML. A file is unpacked and tidied, Verovio reads its bars, and those are laid out as played."""
