"""Saving a sheet for players: as MusicXML, a PDF or a chord chart, in any key."""

import io
import zipfile
from collections.abc import Callable
from operator import call
from pathlib import Path

from melograft.engine.files.atomic import replacing
from melograft.engine.files.formats import Format
from melograft.engine.music.sheet import Sheet
from melograft.engine.notation.musicxml import musicxml_of
from melograft.engine.notation.notating import notate
from melograft.engine.notation.pages import copy_of, line_width, pdf_of
from melograft.engine.notation.paper import Paper
lazy from melograft.engine.notation.chord_chart import chord_chart_of

_CONTAINER = '<container><rootfiles><rootfile full-path="score.musicxml"/></rootfiles></container>'


def write_notation(sheet: Sheet, path: Path, paper: Paper | None = None, run: Callable[..., bytes] = call) -> None:
    """The suffix chooses among the formats that are `notated`. `run` may have a PDF typeset in another process."""
    match Format.of(path):
        case Format.PDF:
            paper = paper or Paper.usual()
            data = run(pdf_of, copy_of(sheet, line_width(paper)), paper)
        case Format.CHART:
            data = chord_chart_of(sheet).encode()
        case _:
            Format.MUSICXML.require(path)
            data = musicxml_of(notate(sheet)).encode()
    with replacing(path) as file:
        file.write(_zipped(data) if path.suffix.lower() == ".mxl" else data)


def _zipped(musicxml: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), "application/vnd.recordare.musicxml")
        archive.writestr(zipfile.ZipInfo("META-INF/container.xml"), _CONTAINER, zipfile.ZIP_DEFLATED)
        archive.writestr(zipfile.ZipInfo("score.musicxml"), musicxml, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
