"""A lead sheet ready for the engraver, and its lines laid on the pages of a PDF by Typst."""

import json
from dataclasses import replace
from typing import NamedTuple

lazy import typst

from melograft.engine.files.text import printable
from melograft.engine.music.sheet import Sheet
from melograft.engine.notation.engraving import TYPEFACE, engraved
from melograft.engine.notation.musicxml import metronome_mark, musicxml_of
from melograft.engine.notation.notating import notate
from melograft.engine.notation.paper import Paper
from melograft.resources import RESOURCES

_MARGIN = 130  # tenths of a millimetre, as the engraver counts


class Copy(NamedTuple):
    """The opening tempo goes with the title: over the staff it would push the first line's chords away."""

    title: str
    tempo: str
    musicxml: str
    width: int  # of its lines


def line_width(paper: Paper) -> int:
    return paper.size[0] - 2 * _MARGIN


def copy_of(sheet: Sheet, width: int) -> Copy:
    notation = notate(sheet)
    first, *others = notation.bars
    dotted, per_minute = metronome_mark(first.metre, first.bpm or sheet.song.bpm)
    tempo = f"{notation.swing or ''}  ♩{'.' * dotted} = {per_minute}".strip()
    music = musicxml_of(replace(notation, bars=[replace(first, bpm=None), *others]), width)
    return Copy(printable(notation.title), tempo, music, width)


def pdf_of(copy: Copy, paper: Paper) -> bytes:
    width, height = paper.size
    lines = [line.svg for line in engraved(copy.musicxml, copy.width)]
    # The song's text goes in as data, so that none of it is taken for markup.
    song = {"title": copy.title, "tempo": copy.tempo, "lines": lines, "typeface": TYPEFACE}
    page = {"width": width, "height": height, "margin": _MARGIN}
    layout = (RESOURCES / "lead_sheet.typ").read_bytes()
    fonts = typst.Fonts(font_paths=[str(RESOURCES / "fonts")])
    return typst.compile(layout, font_paths=fonts, sys_inputs={"song": json.dumps(song | page)})
