"""A part's bars as they are written, from Verovio's reading: its MEI for what is there, and its time map for when."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from melograft.engine.errors import InvalidInput, UnreadableScore
from melograft.engine.files.musicxml.tidying import tidied
from melograft.engine.files.musicxml.toolkit import loaded
from melograft.engine.music.harmony import Chord
from melograft.engine.music.time import Metre
from melograft.engine.music.typed import parse_chord
from melograft.engine.music.words import Syllable

QUARTER = 960  # ticks
_UNMARKED_BPM = 120
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_STEPS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_ACCIDENTALS = {"ff": -2, "f": -1, "s": 1, "ss": 2, "x": 2}


class WrittenNote(NamedTuple):
    onset: int
    end: int
    pitch: int | None  # as written; a drum has none
    staff: int
    leading: bool  # in its staff's first voice
    verses: dict[int, Syllable]
    source: Element  # the file's own, for what Verovio does not pass on


class Signature(NamedTuple):
    sharps: int
    mode: str | None


@dataclass
class Bar:
    """Ticks count from its start."""

    ticks: int
    metre: Metre | None
    signature: Signature | None
    chords: dict[int, Chord | None]
    bpm: float | None  # where the tempo changes
    notes: list[WrittenNote] = field(default_factory=list)


def bars_of(part: Element) -> list[Bar]:
    score, sources = tidied(part)
    if not (toolkit := loaded(ElementTree.tostring(score, "unicode"), breaks="none", expandNever=True)):
        raise UnreadableScore("its notation is damaged")
    starts, ends, tempos = dict[str | None, int](), dict[str | None, int](), dict[int, float]()
    for moment in toolkit.renderToTimemap({"includeMeasures": True, "includeRests": True}):
        tick = round(moment["qstamp"] * QUARTER)
        starts |= dict.fromkeys([*moment.get("on", ()), moment.get("measureOn")], tick)
        ends |= dict.fromkeys([*moment.get("off", ()), *moment.get("restsOff", ())], tick)
        if "tempo" in moment and (tick or moment["tempo"] != _UNMARKED_BPM):
            tempos[tick] = float(moment["tempo"])
    music = ElementTree.fromstring(toolkit.getMEI().replace(' xmlns="http://www.music-encoding.org/ns/mei"', "", 1))

    # An empty bar takes no time, so the time map has only the bar that shares its start.
    lines = [max([0, *starts.values(), *ends.values()])]
    for measure in reversed(list(music.iter("measure"))):
        lines.append(starts.get(measure.get(_ID), lines[-1]))
    lines.reverse()

    bars: list[Bar] = []
    metre = signature = None
    for element in music.iter():
        if element.tag == "meterSig":
            metre = _metre(element)
        elif element.tag == "keySig":
            signature = _signature(element)
        elif element.tag == "measure":
            line, end = lines[len(bars) : len(bars) + 2]
            bar = Bar(end - line, metre, signature, _chords(element, metre), tempos.get(line))
            for staff in element.iterfind("staff"):
                voices = [notes for layer in staff.iterfind("layer") if (notes := list(layer.iter("note")))]
                bar.notes += [
                    WrittenNote(
                        starts[name] - line,
                        ends[name] - line,
                        _pitch(note),
                        int(staff.get("n", 1)),
                        voice is voices[0],
                        _verses(note),
                        sources[int(name[1:])],
                    )
                    for voice in voices
                    for note in voice
                    if (name := note.get(_ID, "")) in starts and name in ends
                ]
            bars.append(bar)
    return bars


def _metre(sign: Element) -> Metre | None:
    beats, unit = sum(map(int, re.findall(r"\d+", sign.get("count", "")))), int(sign.get("unit", 0))
    return Metre(beats, unit) if 1 <= beats <= 64 and unit in (1, 2, 4, 8, 16, 32) else None


def _signature(sign: Element) -> Signature | None:
    if not (written := re.fullmatch(r"(\d+)([sf]?)", sign.get("sig", ""))):
        return None
    return Signature(int(written[1]) * (-1 if written[2] == "f" else 1), sign.get("mode"))


def _pitch(note: Element) -> int | None:
    if (step := note.get("pname")) is None:
        return None
    accidental = next((sign.get("accid.ges", "") for sign in note.iter() if "accid.ges" in sign.attrib), "")
    return 12 * (int(note.get("oct", 4)) + 1) + _STEPS[step] + _ACCIDENTALS.get(accidental, 0)


def _verses(note: Element) -> dict[int, Syllable]:
    verses: dict[int, Syllable] = {}
    for verse in note.iterfind("verse"):
        syllables = verse.findall("syl")
        if text := " ".join(syllable.text or "" for syllable in syllables).strip():
            joined = syllables[-1].get("wordpos") in ("i", "m")
            verses.setdefault(int(verse.get("n", 1)), Syllable(0, text, joined))
    return verses


def _chords(measure: Element, metre: Metre | None) -> dict[int, Chord | None]:
    """Of several at one place, the first: the others are alternatives."""
    beat = 4 * QUARTER / (metre or Metre()).denominator
    chords: dict[int, Chord | None] = {}
    for symbol in measure.iterfind("harm"):
        chords.setdefault(round((float(symbol.get("tstamp", 1)) - 1) * beat), _chord("".join(symbol.itertext())))
    return chords


def _chord(symbol: str) -> Chord | None:
    """What cannot be understood after the chord's start is let go."""
    if "N.C" in symbol:
        return None
    for plainer in (symbol, re.sub(r"\(.*\)", "", symbol), symbol[:2], symbol[:1]):
        try:
            return parse_chord(plainer)
        except InvalidInput:
            continue
    return None
