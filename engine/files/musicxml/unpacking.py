"""From a file's bytes to its XML tree. No entity is expanded and nothing is fetched."""

import io
import zipfile
import zlib
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from melograft.engine.errors import UnreadableScore

MOST_BYTES, MOST_ELEMENTS = 16 * 2**20, 600_000
_CONTAINER = "META-INF/container.xml"


def tree_of(data: bytes) -> Element:
    """Zipped or not, whatever the suffix said."""
    if data.startswith(b"PK") and len(data) <= MOST_BYTES:
        data = _unzipped(data)
    if len(data) > MOST_BYTES or data.count(b"<") - data.count(b"</") > MOST_ELEMENTS:
        raise UnreadableScore(f"it is larger than {MOST_BYTES >> 20} MB or {MOST_ELEMENTS:,} elements")
    return _parsed(data)


def _unzipped(data: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:

            def read(name: str) -> bytes:
                # Other methods unpack without bound, however little is asked for.
                if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise UnreadableScore("it is zipped in a way that MusicXML does not allow")
                with archive.open(name) as file:
                    return file.read(MOST_BYTES + 1)

            names = archive.namelist()
            scores = [name for name in names if name.lower().endswith((".xml", ".musicxml")) and name != _CONTAINER]
            if not scores:
                raise UnreadableScore("it is an archive with no score in it")
            # The list of contents is searched as text: a quote in a title often breaks its XML.
            listed = read(_CONTAINER)[:4096] if _CONTAINER in names else b""
            return read(min(scores, key=lambda name: (listed + name.encode()).find(name.encode())))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        raise UnreadableScore("its archive is damaged or locked") from error


def _parsed(data: bytes) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise UnreadableScore(f"it is not XML, or is damaged at line {error.lineno}") from error
    except (ValueError, LookupError) as error:
        raise UnreadableScore("its text encoding is unknown") from error
    return builder.close()


def _refuse_declaration(*_: object) -> NoReturn:
    raise UnreadableScore("it declares entities or attributes of its own, which no score needs")
