"""MusicXML engraved by Verovio, a line of music at a time, as SVG that is plain enough for Qt to draw."""

import re
import unicodedata
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from melograft.engine.files.musicxml.toolkit import loaded

TYPEFACE = "Inter"
MARGIN = 30
SPACING, SPACING_POWER = 0.26, 0.6  # how a note's room grows with its length
_OPTIONS = {
    "adjustPageHeight": True, "systemMaxPerPage": 1, "breaks": "smart", "breaksSmartSb": 0.0, "header": "none",
    "footer": "none", "pageMarginLeft": MARGIN, "pageMarginRight": MARGIN, "pageMarginTop": 12,
    "pageMarginBottom": 12,
    "spacingStaff": 4, "minLastJustification": 0.4, "smuflTextFont": "none",
    "svgFormatRaw": True, "lyricSize": 4.3,
    "lyricTopMinMargin": 3.0, "lyricWordSpace": 1.8, "spacingLinear": SPACING, "spacingNonLinear": SPACING_POWER,
    "xmlIdSeed": 1, "svgRemoveXlink": True, "unit": 9.5,
}  # fmt: skip
# Verovio leaves room for Times, which is narrower than our typeface by this much.
_TEXT_SCALE = 0.84
# It knows no Chinese or Japanese, and leaves a letter's room for a character that is twice as wide.
_FILLER = "\u2007"
_SIGNS = str.maketrans(
    {"\uea64": "♭", "\uea65": "♮", "\uea66": "♯", "\ue260": "♭", "\ue261": "♮", "\ue262": "♯", "\ueca5": "♩",
     "\uecb7": ".", _FILLER: ""}
)  # fmt: skip
_CHORD_HEIGHT = 340
_SHAPES = ("path", "rect", "ellipse", "polygon", "polyline")


class BarBox(NamedTuple):
    bar: int  # in the song
    left: float
    right: float
    notes: list[tuple[int, float]]  # the tick and x of each note and rest


class Line(NamedTuple):
    """Lengths are in tenths of a millimetre."""

    svg: str
    width: float
    height: float
    bars: list[BarBox]


def engraved(musicxml: str, width: int, most_lines: int | None = None) -> list[Line]:
    """`musicxml` is our own, whose ids tell the bars and ticks."""
    musicxml = re.sub(r"(?<=<text>)[^<]*", lambda text: text[0] + _FILLER * _wide_characters(text[0]), musicxml)
    musicxml = re.sub("<degree .*?</degree>", "", musicxml)  # Verovio would print them again after the symbol
    toolkit = loaded(musicxml, pageWidth=width, **_OPTIONS)
    assert toolkit
    return [_line(toolkit.renderToSVG(page + 1)) for page in range(toolkit.getPageCount())[:most_lines]]


def _wide_characters(text: str) -> int:
    return sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def _line(svg: str) -> Line:
    svg = re.sub(r' xmlns="[^"]*"', "", svg, count=1)
    root = ElementTree.fromstring(svg)
    page, shapes = root.find("svg"), root.find("defs")
    assert page is not None
    _, _, width, height = map(float, page.attrib["viewBox"].split())
    margin = _left_of(page[0])
    top = _move_section_names(page, width - 2 * margin)
    height -= top
    flat = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 {top} {width} {height}")
    flat.attrib |= {"width": f"{width / 10}", "height": f"{height / 10}", "font-family": TYPEFACE}
    flat.extend([*([] if shapes is None else [shapes]), *page])
    bars = [_box(group, margin) for group in page.iter("g") if group.get("class") == "measure"]
    for group in flat.iter("g"):
        kind = group.get("class", "")
        if "placeholder" in kind:
            group.clear()
        for element in group:
            if element.tag == "text":
                _flatten(element, kind)
            elif element.tag in _SHAPES and "stroke-width" in element.attrib:
                element.set("stroke", "black")
    return Line(ElementTree.tostring(flat, "unicode"), width / 10, height / 10, bars)


def _move_section_names(page: Element, width: float) -> float:
    """Verovio centres a name on its bar line, even off the page. It goes inside, over the chords. Gives the top."""
    chords = [float(text.attrib["y"]) - _CHORD_HEIGHT for text in page.iterfind(".//g[@class='harm']/text")]
    top = 0.0
    for name in page.iterfind(".//g[@class='reh'][rect]"):
        box = {side: float(length) for side, length in name.findall("rect")[0].items()}
        across = max(min(box["x"], width - box["width"]), 0) - box["x"]
        up = min([0, *(y - box["y"] - box["height"] for y in chords)]) if across else 0
        name.set("transform", f"translate({across}, {up})")
        top = min(top, box["y"] + up)
    return top


def _flatten(text: Element, kind: str) -> None:
    """One run of one size, with the music font's signs as ordinary characters."""
    sizes = [float(span.attrib["font-size"].removesuffix("px")) for span in text.iterfind(".//*[@font-size]")]
    words = "".join(text.itertext()).translate(_SIGNS)
    if kind == "harm":
        words = re.sub(r"b(?=\d)", "♭", words).replace("#", "♯")
    del text[:]
    text.text = words
    text.set("font-size", f"{min(sizes, default=1) * _TEXT_SCALE:.0f}")
    text.set("font-family", TYPEFACE)
    if kind in ("harm", "reh", "tempo"):
        text.set("font-weight", "600")


def _box(measure: Element, margin: float) -> BarBox:
    staff_line = measure.find("g[@class='staff']/path")
    assert staff_line is not None
    left, _, right, _ = map(float, re.findall(r"-?[\d.]+", staff_line.attrib["d"]))
    notes = [
        (int(tick[1]), (margin + _left_of(sign)) / 10)
        for group in measure.iter("g")
        if (tick := re.match(r"tick(-?\d+)", group.get("id", ""))) and group.get("class") != "mRest"
        if (sign := group.find(".//use")) is not None
    ]
    return BarBox(int(measure.attrib["id"].removeprefix("bar")), (margin + left) / 10, (margin + right) / 10, notes)


def _left_of(element: Element) -> float:
    return float(re.findall(r"-?[\d.]+", element.attrib["transform"])[0])
