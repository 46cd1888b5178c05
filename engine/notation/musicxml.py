"""Written bars as MusicXML. A note's id holds its tick and a bar's its number in the song, for following a page."""

from collections.abc import Mapping
from itertools import count
from xml.etree.ElementTree import Element, SubElement, tostring

from melograft.engine.files.text import printable
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.qualities import symbol_of
from melograft.engine.music.song import MELODY_NAME
from melograft.engine.music.time import Metre
from melograft.engine.notation.barring import QUARTER
from melograft.engine.notation.chord_kinds import kind_of
from melograft.engine.notation.line_breaks import line_breaks, section_breaks
from melograft.engine.notation.notating import Bar, Notation
from melograft.engine.notation.rhythm import Value
from melograft.engine.notation.spelling import Name, chord_names, signature_of

NO_CHORD = "N.C."
_HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE score-partwise PUBLIC '
    '"-//Recordare//DTD MusicXML 4.0 Partwise//EN" "http://www.musicxml.org/dtds/partwise.dtd">\n'
)
_ACCIDENTALS = {-1: "flat", 0: "natural", 1: "sharp"}
_SYLLABIC = {(False, False): "single", (False, True): "begin", (True, True): "middle", (True, False): "end"}


def musicxml_of(notation: Notation, width: int | None = None) -> str:
    """Each section starts a line. Given the `width` of the lines, it says where all of them start."""
    score = Element("score-partwise", version="4.0")
    _add(SubElement(score, "work"), "work-title", printable(notation.title))
    _add(SubElement(SubElement(score, "identification"), "encoding"), "software", "Melograft")
    entry = SubElement(SubElement(score, "part-list"), "score-part", id="P1")
    _add(entry, "part-name", MELODY_NAME).set("print-object", "no")
    part, bars, writer = SubElement(score, "part", id="P1"), notation.bars, _NoteWriter(notation)
    breaks = set(line_breaks(notation, width) if width else section_breaks(bars))
    for index, (number, bar) in enumerate(zip(count(0 if bars[0].start else 1), bars, strict=False)):
        measure = SubElement(part, "measure", number=str(number), id=f"bar{bar.index}")
        if bar.start:
            measure.set("implicit", "yes")
        if index in breaks:
            SubElement(measure, "print", {"new-system": "yes"})
        _add_attributes(measure, notation, bar, bars[index - 1] if index else None)
        if bar.bpm:
            _add_tempo(measure, bar, bar.bpm, None if index else notation.swing)
        if bar.section:
            _add(_direction(measure)[0], "rehearsal", printable(bar.section))
        writer.add_bar(measure, bar)
        if bar is bars[-1] or bars[index + 1].section and not bar.start:
            style = "light-heavy" if bar is bars[-1] else "light-light"
            _add(SubElement(measure, "barline", location="right"), "bar-style", style)
    for measure in part:
        measure.tail = "\n"
    return _HEAD + tostring(score, "unicode") + "\n"


def metronome_mark(metre: Metre, bpm: float) -> tuple[bool, int]:
    """Whether the beat is a dotted quarter, and how many there are in a minute."""
    dotted = metre.compound and metre.denominator == 8
    return dotted, max(round(bpm / 1.5 if dotted else bpm), 1)


def _add(parent: Element, tag: str, text: object, /, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    element.text = str(text)
    return element


def _add_each(parent: Element, tag: str, children: Mapping[str, object]) -> Element:
    element = SubElement(parent, tag)
    for name, text in children.items():
        if text is not None:
            _add(element, name, text)
    return element


def _add_attributes(measure: Element, notation: Notation, bar: Bar, before: Bar | None) -> None:
    attributes = Element("attributes")
    if not before:
        _add(attributes, "divisions", QUARTER)
    if not before or before.key != bar.key:
        _add_each(attributes, "key", {"fifths": bar.key.sharps, "mode": "minor" if bar.key.minor else "major"})
    if not before or before.metre != bar.metre:
        _add_each(attributes, "time", {"beats": bar.metre.numerator, "beat-type": bar.metre.denominator})
    if not before:
        sign, line, octaves = notation.clef
        _add_each(attributes, "clef", {"sign": sign, "line": line, "clef-octave-change": octaves or None})
    if len(attributes):
        measure.append(attributes)


def _direction(measure: Element) -> Element:
    direction = SubElement(measure, "direction", placement="above")
    SubElement(direction, "direction-type")
    return direction


def _add_tempo(measure: Element, bar: Bar, bpm: float, feel: str | None) -> None:
    direction = _direction(measure)
    if feel:
        _add(direction[0], "words", f"{feel} ", **{"font-weight": "bold"})
        SubElement(direction, "direction-type")
    dotted, per_minute = metronome_mark(bar.metre, bpm)
    marking = {"beat-unit": "quarter", "beat-unit-dot": "" if dotted else None, "per-minute": per_minute}
    _add_each(direction[-1], "metronome", marking)
    SubElement(direction, "sound", tempo=f"{bpm:.2f}")


def _add_chord(measure: Element, chord: Chord | None, key: Key, offset: int) -> None:
    harmony = SubElement(measure, "harmony")
    if chord is None:
        _add(SubElement(harmony, "root"), "root-step", "C", text="")
        _add(harmony, "kind", "none", text=NO_CHORD)
    else:
        (root, bass), (kind, degrees) = chord_names(chord, key), kind_of(chord.quality)
        _add_each(harmony, "root", {"root-step": root.letter, "root-alter": root.alter or None})
        _add(harmony, "kind", kind, text=symbol_of(chord.quality))
        if bass:
            _add_each(harmony, "bass", {"bass-step": bass.letter, "bass-alter": bass.alter or None})
        for degree in degrees:
            fields = {f"degree-{name}": value for name, value in degree._asdict().items()}
            _add_each(harmony, "degree", fields).set("print-object", "no")  # the kind's text has it
    if offset:
        _add(harmony, "offset", offset)


class _NoteWriter:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.slur_ends = {sung.last for first, sung in notation.words.items() if sung.last > first}
        self.altered: dict[tuple[str, int], int | None] = {}  # by letter and octave, what this bar has marked

    def add_bar(self, measure: Element, bar: Bar) -> None:
        signature = signature_of(bar.key)
        # What the last bar left altered gets a reminder.
        self.altered = {x: None for x, alter in self.altered.items() if alter not in (None, signature[x[0]])}
        values = bar.values or [Value(0, bar.metre.bar_ticks(QUARTER), None)]
        ticks = self.notation.barring.tick([bar.line + value.start for value in values])
        for value, tick in zip(values, ticks, strict=True):
            for place, chord in bar.chords.items():
                if value.start <= place < value.end:
                    _add_chord(measure, chord, bar.key, place - value.start)
            note = SubElement(measure, "note", id=f"tick{tick}-{bar.line + value.start}")
            if value.note is None:
                SubElement(note, "rest", {} if bar.values else {"measure": "yes"})
                _add(note, "duration", value.end - value.start)
                if bar.values:
                    self._add_value(note, value, None, [])
            else:
                self._add_note(note, value, value.note, bar, signature)

    def _add_note(self, note: Element, value: Value, index: int, bar: Bar, signature: dict[str, int]) -> None:
        written, name, sung = self.notation.notes[index], self.notation.names[index], self.notation.words.get(index)
        octave = max((written.pitch - name.alter) // 12 - 1, 0)
        struck, ends = bar.line + value.start == written.start, bar.line + value.end == written.end
        _add_each(note, "pitch", {"step": name.letter, "alter": name.alter or None, "octave": octave})
        _add(note, "duration", value.end - value.start)
        ties = ["stop"] * (not struck) + ["start"] * (not ends)
        note.extend([Element("tie", type=tie) for tie in ties])
        marks = [Element("tied", type=tie) for tie in ties]
        if struck and index in self.slur_ends:
            marks.append(Element("slur", type="stop"))
        if struck and sung and sung.last > index:
            marks.append(Element("slur", type="start"))
        self._add_value(note, value, self._accidental(name, octave, signature) if struck else None, marks)
        if struck and sung:
            syllable = sung.syllable
            lyric = SubElement(note, "lyric", number="1")
            _add(lyric, "syllabic", _SYLLABIC[sung.continues, syllable.joined])
            _add(lyric, "text", printable(syllable.text))
            if not syllable.joined and sung.last > index:
                SubElement(lyric, "extend", type="start")
        elif struck and index in self.slur_ends and not self._held_into_a_word(index):
            SubElement(SubElement(note, "lyric", number="1"), "extend", type="stop")

    def _held_into_a_word(self, last: int) -> bool:
        words = self.notation.words
        return next(words[index] for index in range(last, -1, -1) if index in words).syllable.joined

    def _accidental(self, name: Name, octave: int, signature: dict[str, int]) -> str | None:
        in_force = self.altered.get((name.letter, octave), signature[name.letter])
        self.altered[name.letter, octave] = name.alter
        return None if in_force == name.alter else _ACCIDENTALS[name.alter]

    def _add_value(self, note: Element, value: Value, accidental: str | None, marks: list[Element]) -> None:
        _add(note, "voice", 1)
        _add(note, "type", value.type)
        if value.dotted:
            SubElement(note, "dot")
        if accidental:
            _add(note, "accidental", accidental)
        if value.triplet:
            start, end = value.triplet
            third = Value(0, (end - start) // 3, None, value.triplet)
            _add_each(note, "time-modification", {"actual-notes": 3, "normal-notes": 2, "normal-type": third.type})
            edges = ["start"] * (value.start == start) + ["stop"] * (value.end == end)
            marks += [Element("tuplet", type=edge) for edge in edges]
        for level, beam in enumerate(value.beams, 1):
            _add(note, "beam", beam, number=str(level))
        if marks:
            SubElement(note, "notations").extend(marks)
