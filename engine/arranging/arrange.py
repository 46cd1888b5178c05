"""Put a take together: its tune, chords and band as a sheet."""

from dataclasses import replace

import numpy as np

from melograft.engine.analysis.echoes import find_echoes
from melograft.engine.analysis.pickups import pickup_ticks
from melograft.engine.arranging.accompaniment import accompaniment, written_accompaniment
from melograft.engine.arranging.backing import as_backing, band_of, is_block_chords, rearranged
from melograft.engine.arranging.expression import tune_controls
from melograft.engine.arranging.lead_sheet import NEW, LeadSheet
from melograft.engine.music.controls import CONTROLLER, VOLUME, Control, Controls
from melograft.engine.music.form import Form
from melograft.engine.music.melody_alone import melody_alone
from melograft.engine.music.notes import Notes
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import CHORDS_NAME, MELODY_NAME, Part, Song, Text
from melograft.engine.music.take import Brief, ChordSource, Pattern
from melograft.engine.music.voicing import chords_part

_SLOW_STRINGS, _PAD_VOLUME = 49, 45


def arranged(title: str, lead: LeadSheet, content: Sheet, brief: Brief) -> Sheet:
    """Under `new_chords` the band cannot play what it did, so only its drums stay."""
    tune, form, pattern = lead.tune, lead.form, brief.pattern
    new_chords = brief.chords not in (ChordSource.FOLLOW, ChordSource.CONTENT)
    band = rearranged([part for part in band_of(content) if part.drums or not new_chords], content, lead)
    if all(part.drums for part in band):
        band = [*accompaniment(lead, pattern), *band]
    lines = np.maximum(lead.grid.lines, 0).tolist()
    bar = np.searchsorted(lines, tune.onset + lead.timeline.ticks_per_quarter // 8, "right")
    singer = _singer(content)
    controls = tune_controls(singer, tune, ~np.isin(bar, bar[tune.id == NEW]))
    parts = Part(MELODY_NAME, tune, singer.program, controls=controls), _chords(lead, band), *band
    song = Song(
        title,
        _on_tracks(parts),
        lead.timeline,
        markers=tuple(Text(lines[phrase.first_bar], phrase.label) for phrase in form.phrases),
        key_signature=lead.harmony.keys[0].key,
        least_ticks=lines[-1],
    ).numbered()
    tune = song.parts[0].notes
    phrases = (replace(p, pickup_ticks=pickup_ticks(song, tune, p.first_bar) * p.sung) for p in form.phrases)
    return Sheet(song, _first_part(song), lead.harmony, Form(tuple(phrases), find_echoes(song, tune)))


def completed(sheet: Sheet, lead: LeadSheet, before: Sheet, pattern: Pattern, new_chords: bool) -> Sheet:
    """A varied song with a take's parts: the tune on its own, block chords, and an accompaniment if it has no band."""
    song = sheet.song
    melody = replace(melody_alone(song, sheet.melody).parts[0], notes=sheet.tune)
    others = [replace(part, notes=part.notes[~np.isin(part.notes.id, sheet.tune.id)]) for part in song.parts]
    others = [part for part in others if len(part.notes) and (part.drums or not new_chords)]
    blocks = [part for part in others if is_block_chords(part, before)][:1]
    written, fresh = written_accompaniment(song), accompaniment(lead, pattern)
    # An accompaniment in this pattern already may have been edited since.
    stale = [] if written and fresh and _same_rhythm(written[0].notes, fresh[0].notes) else written
    band = [as_backing(part) for part in others if part not in (*blocks, *stale)]
    if all(part.drums for part in band):
        band = [*_numbered(fresh, song.next_id), *band]
    first_id = song.next_id + sum(len(part.notes) for part in fresh)
    chords = [replace(part, name=CHORDS_NAME) for part in blocks] or _numbered([_chords(lead, band)], first_id)
    labels = (Text(int(song.bar_lines[phrase.first_bar]), phrase.label) for phrase in sheet.form.phrases)
    markers = song.markers if len(song.markers) > song.lead_in else (*song.markers, *tuple(labels)[song.lead_in :])
    song = replace(song, parts=_on_tracks((melody, *chords, *band)), markers=markers, notices=())
    return replace(sheet, song=song, melody=_first_part(song))


def _singer(sheet: Sheet) -> Part:
    return max(sheet.song.parts, key=lambda part: np.isin(part.notes.id, sheet.tune.id).sum())


def _chords(lead: LeadSheet, band: list[Part]) -> Part:
    """A quiet pad, where others play the chords in earnest."""
    chords = chords_part(lead.harmony)
    if all(part.drums for part in band):
        return chords
    return replace(chords, program=_SLOW_STRINGS, controls=Controls([Control(0, CONTROLLER, VOLUME, _PAD_VOLUME)]))


def _same_rhythm(these: Notes, those: Notes) -> bool:
    return len(np.intersect1d(these.onset, those.onset)) > 0.8 * len(np.union1d(these.onset, those.onset))


def _numbered(parts: list[Part], first_id: int) -> list[Part]:
    return list(Song("", tuple(parts)).numbered(first_id).parts)


def _on_tracks(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    return tuple(replace(part, track=track) for track, part in enumerate((p for p in parts if len(p.notes)), 1))


def _first_part(song: Song) -> Melody:
    return Melody(frozenset(song.parts[0].notes.id.tolist()), 0, (1.0, *[0.0] * (len(song.parts) - 1)))
