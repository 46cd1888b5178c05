"""A song: its parts on one timeline."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from melograft.engine.music.controls import Controls, is_bank
from melograft.engine.music.harmony import Key
from melograft.engine.music.keyswitches import following
from melograft.engine.music.note_controls import NoteControls
from melograft.engine.music.notes import Ints, Notes
from melograft.engine.music.pedal import pedalled
from melograft.engine.music.time import Metre, Timeline
from melograft.engine.music.tuning import semitones_off

# Parts with these names are taken at their word, which is how the app reads back what it wrote.
MELODY_NAME, CHORDS_NAME = "Melody", "Chords"
LEAD_IN_MARKER = "Lead-in"  # on a bar that stands before bar 1 to hold a pickup


class Text(NamedTuple):
    tick: int
    text: str


@dataclass(frozen=True)
class Part:
    name: str
    notes: Notes  # at the pitches that are heard; `struck` has the keys
    program: int = 0  # at the first note; later changes are among the controls
    drums: bool = False
    controls: Controls = Controls()
    track: int = 0  # where the file had it, both counted from 0
    channel: int = 0
    note_controls: NoteControls = NoteControls()
    mpe_range: int = 0  # how far a note's own bend reaches in an MPE part; 0 in any other

    @property
    def struck(self) -> Notes:
        """The keys that sound these notes under the part's tuning and bends."""
        return self._retuned(-1)

    def as_heard(self) -> Part:
        """For a part whose notes are still the keys that were struck."""
        notes = self._retuned(1)
        return self if notes is self.notes else replace(self, notes=notes)

    def switched(self, drums: bool) -> Part:
        """The same keys, taken for drums or for pitches. A bank would contradict that, and is dropped."""
        if drums == self.drums:
            return self
        controls = Controls(self.controls.table[~is_bank(self.controls.table)])
        plain = replace(self, notes=self.struck, controls=controls, note_controls=NoteControls(), mpe_range=0)
        return replace(plain, drums=drums).as_heard()

    def numbered(self, first_id: int = 0) -> Part:
        notes = self.notes.numbered(first_id)
        return replace(self, notes=notes, note_controls=self.note_controls.renumbered(self.notes.id, notes.id))

    def edited(self, notes: Notes) -> Part:
        """With its notes moved, changed or erased. Their keyswitches go with them."""
        own = self.note_controls.renumbered(notes.id, notes.id)  # or a new note could inherit them with a spare id
        return replace(self, notes=notes, controls=following(self.controls, self.notes, notes), note_controls=own)

    def _retuned(self, direction: int) -> Notes:
        if self.drums:
            return self.notes
        if not (off := semitones_off(self.notes, self.controls, self.note_controls, self.mpe_range)).any():
            return self.notes
        # Wrapping round, unlike folding, loses no key at the far ends of the keyboard.
        return self.notes.replaced(pitch=(self.notes.pitch + direction * off) % 128)


@dataclass(frozen=True)
class Song:
    title: str
    parts: tuple[Part, ...]
    timeline: Timeline = Timeline()
    lyrics: tuple[Text, ...] = ()  # a syllable each, marked as words.py says
    markers: tuple[Text, ...] = ()
    key_signature: Key | None = None  # as written in the file, where it is often wrong
    notices: tuple[str, ...] = ()  # what had to be repaired to open it
    least_ticks: int = 0  # keeps silent bars at the end of a take or an excerpt

    @property
    def ticks_per_quarter(self) -> int:
        return self.timeline.ticks_per_quarter

    @cached_property
    def end(self) -> int:
        return max([self.least_ticks, *(int(part.notes.end.max()) for part in self.parts if len(part.notes))])

    @cached_property
    def bar_lines(self) -> Ints:
        """One more than there are bars."""
        return self.timeline.bar_lines(self.end)

    @property
    def bar_count(self) -> int:
        return len(self.bar_lines) - 1

    @property
    def lead_in(self) -> int:
        """How many bars are marked as coming before bar 1."""
        return int(Text(0, LEAD_IN_MARKER) in self.markers)

    @property
    def metre(self) -> Metre:
        return self.timeline.main_metre(self.end)

    @property
    def bpm(self) -> float:
        return self.timeline.main_bpm(self.end)

    @cached_property
    def pitched_notes(self) -> Notes:
        return Notes.joined(part.notes for part in self.parts if not part.drums)

    @cached_property
    def pedalled(self) -> Song:
        """For listening to, not for writing: notes last through the rests that the pedal fills."""
        quarter = self.ticks_per_quarter
        held = (x.notes if x.drums else pedalled(x.notes, x.controls, quarter, self.end) for x in self.parts)
        parts = (x if notes is x.notes else replace(x, notes=notes) for x, notes in zip(self.parts, held, strict=True))
        return replace(self, parts=tuple(parts))

    @property
    def next_id(self) -> int:
        return max((int(part.notes.id.max()) + 1 for part in self.parts if len(part.notes)), default=0)

    def bar_at(self, tick: ArrayLike) -> Ints:
        return np.asarray(np.clip(np.searchsorted(self.bar_lines, tick, "right") - 1, 0, self.bar_count - 1))

    def bar_of(self, notes: Notes) -> Ints:
        """Each note's bar. One that is played a hair early belongs to the bar that it anticipates."""
        return self.bar_at(notes.onset + self.timeline.early_ticks)

    def numbered(self, first_id: int = 0) -> Song:
        """The same song with fresh ids that count through its parts in order."""
        firsts = np.cumsum([first_id, *(len(part.notes) for part in self.parts)])
        parts = (part.numbered(int(firsts[i])) for i, part in enumerate(self.parts))
        return replace(self, parts=tuple(parts))

    def marked_lead_in(self) -> Song:
        return replace(self, markers=(Text(0, LEAD_IN_MARKER), *(marker for marker in self.markers if marker.tick)))

    def transposed(self, semitones: int) -> Song:
        parts = (part if part.drums else replace(part, notes=part.notes.transposed(semitones)) for part in self.parts)
        signature = self.key_signature and self.key_signature.transposed(semitones)
        return replace(self, parts=tuple(parts), key_signature=signature)

    def between(self, start: int, end: int) -> Song:
        """That stretch as a song of its own. Parts keep their places and notes their ids."""

        def cut(part: Part) -> Part:
            early = self.timeline.early_ticks
            notes = part.notes.starting_in(start - early, end if end >= self.end else end - early)
            onset = np.maximum(notes.onset, start)
            notes = notes.replaced(onset=onset - start, duration=np.maximum(np.minimum(notes.end, end) - onset, 1))
            return replace(part, notes=notes, controls=part.controls.between(start, end))

        def moved(texts: tuple[Text, ...]) -> tuple[Text, ...]:
            return tuple(Text(tick - start, text) for tick, text in texts if start <= tick < end)

        return replace(
            self,
            parts=tuple(map(cut, self.parts)),
            timeline=self.timeline.between(start, end),
            lyrics=moved(self.lyrics),
            markers=moved(self.markers),
            least_ticks=end - start,
        )
