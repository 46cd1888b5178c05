"""The copy of a score that Verovio is given: only what bears on the music, with every value checked.

Verovio is compiled code that trusts its input, so a fault that reached it could end the whole program.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from melograft.engine.errors import UnreadableScore
from melograft.engine.files.text import printable

MOST_PARTS, MOST_TEXT = 128, 200
_CHILDREN = {
    "measure": "attributes note backup forward harmony direction sound",
    "attributes": "divisions key time",
    "key": "fifths mode",
    "time": "beats beat-type",
    "note": "chord pitch unpitched rest duration voice type dot time-modification staff lyric",
    "pitch": "step alter octave",
    "time-modification": "actual-notes normal-notes",
    "lyric": "syllabic text elision",
    "backup": "duration",
    "forward": "duration voice staff",
    "harmony": "root kind bass degree offset",
    "root": "root-step root-alter",
    "bass": "bass-step bass-alter",
    "degree": "degree-value degree-alter degree-type",
    "direction": "direction-type sound",
    "direction-type": "metronome",
    "metronome": "beat-unit beat-unit-dot per-minute",
}
_KEPT = {tag: frozenset(children.split()) for tag, children in _CHILDREN.items()}
_COUNT, _NUMBER = r"[1-9]\d{0,2}", r"[-+]?(\d{1,8}(\.\d*)?|\.\d+)"
_PATTERNS = {
    "divisions": r"[1-9]\d{0,5}(\.0*)?",
    "duration": r"\d{1,8}(\.\d*)?",
    "offset alter root-alter bass-alter degree-alter": _NUMBER,
    "fifths": r"[-+]?\d\d?",
    "beats": rf"{_COUNT}( ?\+ ?{_COUNT}){{0,20}}",
    "beat-type actual-notes normal-notes degree-value": _COUNT,
    "step root-step bass-step": "[A-G]",
    "octave": r"\d",
    "staff": "[1-9]",
    "type beat-unit": "maxima|long|breve|whole|half|quarter|eighth|32nd|(16|64|128|256|512|1024)th",
}
_VALUES = {tag: re.compile(pattern, re.ASCII) for tags, pattern in _PATTERNS.items() for tag in tags.split()}
_NEEDS = {
    "pitch": ("step", "octave"),
    "time-modification": ("actual-notes", "normal-notes"),
    "degree": ("degree-value", "degree-type"),
    "backup": ("duration",),
    "forward": ("duration",),
    "note": ("duration",),
}
# What is left out unless it has these: a mark that says nothing in our terms, such as a chord given by its function.
_USELESS_WITHOUT = {
    "harmony": ("root/root-step", "kind"),
    "key": ("fifths",),
    "time": ("beats", "beat-type"),
    "metronome": ("beat-unit", "per-minute"),
    "direction-type": ("metronome",),
    "lyric": ("text",),
}
# Kinds that Verovio would show as a bare root. Some are not MusicXML's, but programs write them.
_KIND_SYMBOLS = {
    "augmented-ninth": "9#5", "minor-major": "m(maj7)", "dominant-seventh": "7", "Italian": "7(no5)", "French": "7b5",
    "German": "7", "Tristan": "m7b5", "none": " N.C.",
}  # fmt: skip


def parts_of(score: Element) -> list[Element]:
    """Each with its bars, whichever way round the file has them."""
    if score.tag == "score-timewise":
        parts: dict[str, Element] = {}
        for measure in score.iterfind("measure"):
            for part in measure.iterfind("part"):
                whole = parts.setdefault(part.get("id", ""), Element("part", part.attrib))
                SubElement(whole, "measure", measure.attrib).extend(part)
        found = list(parts.values())
    elif score.tag == "score-partwise":
        found = score.findall("part")
    else:
        raise UnreadableScore("it is XML but not a MusicXML score")
    if len(found) > MOST_PARTS:
        raise UnreadableScore(f"it has more than {MOST_PARTS} parts")
    return [part for part in found if part.find("measure") is not None]


def tidied(part: Element) -> tuple[Element, list[Element]]:
    """A score of that part alone, and the file's own element for each note. A note's id is its place in that list."""
    score = Element("score-partwise")
    SubElement(SubElement(SubElement(score, "part-list"), "score-part", id="P"), "part-name")
    copy = SubElement(score, "part", id="P")
    notes: list[Element] = []
    for number, measure in enumerate(part.iterfind("measure"), 1):
        try:
            SubElement(copy, "measure", number=str(number)).extend(list(_copies(measure, notes)))
        except ValueError as error:
            raise UnreadableScore(f"bar {number} has a damaged {error}") from error
    voices: dict[str | None, int] = {}
    for voice in copy.iter("voice"):
        voice.text = str(voices.setdefault(voice.text, len(voices) + 1))
    # Verovio takes the number of staves from the first thing in the part.
    if not len(copy[0]) or copy[0][0].tag != "attributes":
        copy[0].insert(0, Element("attributes"))
    opening = copy[0][0]
    SubElement(opening, "staves").text = max((staff.text or "1" for staff in copy.iter("staff")), default="1")
    if opening.find("divisions") is None:
        SubElement(opening, "divisions").text = copy.findtext(".//divisions", "1")
    return score, notes


def _copies(parent: Element, notes: list[Element]) -> Iterator[Element]:
    kept = _KEPT[parent.tag]
    for element in parent:
        tag = element.tag
        if tag not in kept or tag == "note" and element.find("grace") is not None:
            continue
        copy = Element(tag)
        if tag in _KEPT:
            copy.extend(list(_copies(element, notes)))
            if any(copy.find(child) is None for child in _NEEDS.get(tag, ())):
                raise ValueError(tag)
            if not len(copy) or any(copy.find(child) is None for child in _USELESS_WITHOUT.get(tag, ())):
                continue
        else:
            copy.text = printable((element.text or "")[:MOST_TEXT])
            if tag in _VALUES and not _VALUES[tag].fullmatch(copy.text):
                raise ValueError(tag)
        if tag == "note":
            _finish_note(copy, element, len(notes))
            notes.append(element)
        elif tag == "kind":
            _finish_kind(copy, element)
        elif tag == "lyric":
            verse = re.search(r"(\d{1,2})$", element.get("number", ""), re.ASCII)
            copy.set("number", verse[1] if verse else "1")
        elif tag == "alter":
            copy.text = str(max(-2, min(round(float(copy.text or 0)), 2)))
        elif tag == "sound":
            if not re.fullmatch(_NUMBER, tempo := element.get("tempo", ""), re.ASCII):
                continue
            copy.set("tempo", tempo)
        yield copy


def _finish_note(copy: Element, note: Element, index: int) -> None:
    copy.set("id", f"n{index}")
    if all(copy.find(kind) is None for kind in ("pitch", "unpitched", "rest")):
        raise ValueError("note")
    # Verovio times a tuplet by its bracket, which files nest, leave open or leave out. So each note gets its own.
    if copy.find("time-modification") is not None and copy.find("chord") is None:
        notations = SubElement(copy, "notations")
        notations.extend([Element("tuplet", type="start"), Element("tuplet", type="stop")])


def _finish_kind(copy: Element, kind: Element) -> None:
    """A kind's own text is only how it was printed, except where nothing else tells the chord."""
    if copy.text in ("", "other"):
        copy.set("text", printable(kind.get("text", "")[:MOST_TEXT]))
    elif copy.text in _KIND_SYMBOLS:
        copy.set("text", _KIND_SYMBOLS[copy.text])
        copy.text = "other"
