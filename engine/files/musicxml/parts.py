"""A score's part as it sounds: at concert pitch, with ties joined, and with one verse each time through."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from melograft.engine.files.midi_drums import DRUM_CHANNEL
from melograft.engine.files.musicxml.bars import Bar, WrittenNote
from melograft.engine.files.musicxml.route import Played
from melograft.engine.files.musicxml.tidying import MOST_TEXT
from melograft.engine.files.text import printable
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part
from melograft.engine.music.words import Syllable

_SNARE = 38


@dataclass(frozen=True)
class ScorePart:
    element: Element
    entry: Element | None  # in the list of parts
    bars: list[Bar]

    @cached_property
    def transpositions(self) -> list[int]:
        """For each bar, the semitones from what is written to what sounds."""
        semitones = [0]
        for measure in self.element.iterfind("measure"):
            change = measure.find("attributes/transpose")
            steps = change is not None and _whole(change, "chromatic") + 12 * _whole(change, "octave-change")
            semitones.append(semitones[-1] if change is None else steps)
        return semitones[1:]


class Heard(NamedTuple):
    part: Part
    staves: int
    line: frozenset[int]  # the top notes of the first voice, on the staff with the words or else the first
    syllables: list[Syllable]
    unsung_verses: list[int]


def played_part(part: ScorePart, played: list[Played], track: int, first_id: int) -> Heard | None:
    entry = Element("score-part") if part.entry is None else part.entry
    drum_keys = {sound.get("id"): _whole(sound, "midi-unpitched") - 1 for sound in entry.iterfind("midi-instrument")}
    written = [note for bar in part.bars for note in bar.notes]
    drums = 2 * sum(note.pitch is None for note in written) > len(written)
    staff = min((note.staff for note in written if note.verses), default=1)
    verses = sorted({verse for note in written for verse in note.verses})

    def key_of(note: WrittenNote, bar: int) -> int:
        if note.pitch is not None:
            return note.pitch + part.transpositions[bar]
        key = next((drum_keys.get(sound.get("id"), -1) for sound in note.source.iterfind("instrument")), -1)
        return -1 if not drums else key if key >= 0 else _SNARE

    notes: list[Note] = []
    line: list[int] = []
    tied: dict[tuple[int, int], int] = {}  # by pitch and end, the notes that wait to be carried on
    syllables: dict[int, Syllable] = {}
    sung = set()
    for bar, time, start, _ in (visit for visit in played if visit.bar < len(part.bars)):
        sounded = [note for note in part.bars[bar].notes if note.source.find("cue") is None]
        # Where the verses share their words, as in a chorus, those are written once.
        present = sorted({verse for note in sounded for verse in note.verses})
        wanted = verses[(time - 1) % len(verses)] if verses else 0
        verse = wanted if wanted in present or not present else present[0]
        sung.add(verse)
        for note in sorted(sounded, key=lambda note: note.onset):
            onset, end, pitch = start + note.onset, start + note.end, key_of(note, bar)
            if verse in note.verses and note.staff == staff:
                syllables.setdefault(onset, note.verses[verse]._replace(tick=onset))
            if not 0 <= pitch < 128 or end <= onset:
                continue
            if (index := tied.pop((pitch, onset), None)) is not None:
                notes[index] = notes[index]._replace(duration=end - notes[index].onset)
            else:
                index = len(notes)
                notes.append(Note(onset, end - onset, pitch, id=first_id + index))
                if note.leading and note.staff == staff:
                    line.append(first_id + index)
            if any(tie.get("type") == "start" for tag in ("tie", "tied") for tie in note.source.iter(tag)):
                tied[pitch, end] = index
    if not notes:
        return None
    name = printable(entry.findtext("part-name", "")[:MOST_TEXT]) or f"Part {track + 1}"
    program = min(max(_whole(entry, "midi-instrument/midi-program") - 1, 0), 127)
    heard = Part(name, Notes(notes), program, drums, track=track, channel=DRUM_CHANNEL * drums)
    return Heard(
        heard,
        len({note.staff for note in written}),
        frozenset(heard.notes.with_ids(line).as_line().id.tolist()),
        sorted(syllables.values()),
        [verse for verse in verses if verse not in sung],
    )


def _whole(parent: Element, path: str) -> int:
    number = re.match(r"\s*(-?[0-9]{1,3})\b", parent.findtext(path, ""))
    return int(number[1]) if number else 0
