"""Put a take together: its tune, chords and band as a sheet."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from melograft.engine.analysis.echoes import find_echoes
from melograft.engine.analysis.pickups import pickup_ticks
from melograft.engine.arranging.backing import backing
from melograft.engine.arranging.band import as_backing, band_of, check_band, is_block_chords
from melograft.engine.arranging.lead_sheet import NEW, LeadSheet
from melograft.engine.arranging.styles import fitting_pattern, style_sheet
from melograft.engine.music.controls import CONTROLLER, VOLUME, Control, Controls
from melograft.engine.music.form import Form
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.joining.expression import tune_controls
from melograft.engine.music.melody_alone import melody_part
from melograft.engine.music.sections import marked
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import CHORDS_NAME, MELODY_NAME, Part, Song
from melograft.engine.music.take import Brief, ChordSource, Pattern
from melograft.engine.music.voicing import chords_part

_SLOW_STRINGS, _PAD_VOLUME = 49, 45


def arranged(title: str, lead: LeadSheet, content: Sheet, brief: Brief) -> Sheet:
    tune, form, harmony = lead.tune, lead.form, lead.harmony
    if isinstance(brief.chords, ChordSource):  # only a typed N.C. stops the band
        lead = replace(lead, harmony=_without_gaps(harmony))
    band = [] if replaces_band(brief) else backing(band_of(content), lead, own=True)
    band = _filled_out(band, lead, brief)
    lines = np.maximum(lead.grid.lines, 0).tolist()
    bar = np.searchsorted(lines, tune.onset + lead.timeline.early_ticks, "right")
    singer = _singer(content)
    controls = tune_controls(singer, tune, ~np.isin(bar, bar[tune.id == NEW]))
    parts = replace(singer, name=MELODY_NAME, notes=tune, controls=controls), _chords(harmony, band), *band
    song = Song(
        title,
        _on_tracks(parts),
        lead.timeline,
        key_signature=lead.harmony.keys[0].key,
        least_ticks=lines[-1],
    ).numbered()
    tune = song.parts[0].notes
    phrases = (replace(p, pickup_ticks=pickup_ticks(song, tune, p.first_bar) * p.sung) for p in form.phrases)
    return marked(Sheet(song, _first_part(song), harmony, Form(tuple(phrases), find_echoes(song, tune))))


def completed(sheet: Sheet, lead: LeadSheet, brief: Brief) -> Sheet:
    """A varied song with a take's parts: the tune on its own, block chords, and a band if it has none."""
    song = sheet.song
    melody = replace(melody_part(song, sheet.melody), notes=sheet.tune)
    others = [replace(part, notes=part.notes[~np.isin(part.notes.id, sheet.tune.id)]) for part in song.parts]
    blocks = [replace(part, name=CHORDS_NAME) for part in others if is_block_chords(part, sheet)][:1]
    own = [as_backing(part) for part in others if len(part.notes) and not is_block_chords(part, sheet)]
    band = _filled_out([] if replaces_band(brief) else own, lead, brief)
    parts, next_id = [melody, *(blocks or [_chords(lead.harmony, band)]), *band], song.next_id
    for index, part in enumerate(parts):
        if not any(part is kept for kept in (melody, *blocks, *own)):
            parts[index], next_id = part.numbered(next_id), next_id + len(part.notes)
    song = replace(song, parts=_on_tracks(tuple(parts)), notices=())
    sheet = replace(sheet, song=song, melody=_first_part(song))
    return sheet if len(song.markers) > song.lead_in else marked(sheet)


def replaces_band(brief: Brief) -> bool:
    return brief.band is not None or brief.pattern != Pattern.AUTO


def _filled_out(band: list[Part], lead: LeadSheet, brief: Brief) -> list[Part]:
    """Where nobody plays the chords, the borrowed or a built-in band does. Drums that are there stay."""
    if brief.pattern == Pattern.NONE or not all(part.drums for part in band):
        return band
    if brief.band:
        check_band(brief.band)
    pattern = fitting_pattern(lead) if brief.pattern == Pattern.AUTO else brief.pattern
    others = backing(band_of(brief.band or style_sheet(pattern)), lead)
    return [*(part for part in others if not (band and part.drums)), *band]


def _without_gaps(harmony: Harmony) -> Harmony:
    chords = (span._replace(end=following.start) for span, following in pairwise(harmony.chords))
    return replace(harmony, chords=(*chords, *harmony.chords[-1:]))


def _singer(sheet: Sheet) -> Part:
    return max(sheet.song.parts, key=lambda part: np.isin(part.notes.id, sheet.tune.id).sum())


def _chords(harmony: Harmony, band: list[Part]) -> Part:
    """A quiet pad, where others play the chords in earnest."""
    chords = chords_part(harmony)
    if all(part.drums for part in band):
        return chords
    return replace(chords, program=_SLOW_STRINGS, controls=Controls([Control(0, CONTROLLER, VOLUME, _PAD_VOLUME)]))


def _on_tracks(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    return tuple(replace(part, track=track) for track, part in enumerate((p for p in parts if len(p.notes)), 1))


def _first_part(song: Song) -> Melody:
    return Melody(frozenset(song.parts[0].notes.id.tolist()), 0, (1.0, *[0.0] * (len(song.parts) - 1)))
