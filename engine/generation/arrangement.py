"""Put a take together: its tune, chords and band as a sheet, with where each bar came from."""

from dataclasses import replace

import numpy as np

from melograft.engine.analysis.echoes import find_echoes
from melograft.engine.analysis.pickups import pickup_ticks
from melograft.engine.generation import bars as tokens
from melograft.engine.generation.accompaniment import accompaniment
from melograft.engine.generation.backing import band_of, rearranged
from melograft.engine.generation.draft import INVENTED
from melograft.engine.generation.outline import Outline
from melograft.engine.generation.performance import NEW
from melograft.engine.generation.staging import Staging
from melograft.engine.music.controls import BANK, BANK_FINE, CONTROLLER, PAN, VOLUME, Control, Controls
from melograft.engine.music.form import Form
from melograft.engine.music.notes import Notes
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import MELODY_NAME, Part, Song, Text
from melograft.engine.music.take import Making, Origin, Pattern
from melograft.engine.music.voicing import chords_part

_SLOW_STRINGS, _PAD_VOLUME = 49, 45


def arranged(title: str, staging: Staging, tune: Notes, form: Form, pattern: Pattern, new_chords: bool) -> Sheet:
    """Under `new_chords` the band cannot play what it did, so only its drums stay."""
    content = staging.content.sheet
    band = rearranged([part for part in band_of(content) if part.drums or not new_chords], staging)
    if all(part.drums for part in band):
        band = [*accompaniment(staging, pattern), *band]
    chords = chords_part(staging.harmony)
    if not all(part.drums for part in band):  # a quiet pad, under those who play the chords in earnest
        chords = replace(
            chords, program=_SLOW_STRINGS, controls=Controls([Control(0, CONTROLLER, VOLUME, _PAD_VOLUME)])
        )

    lines = np.maximum(staging.lines, 0).tolist()
    first_id = content.song.next_id
    tune = tune.replaced(id=np.where(tune.id == NEW, first_id + np.arange(len(tune)), tune.id))
    parts, first_id = [_melody_part(content, tune)], first_id + len(tune)
    for part in (chords, *band):
        if len(part.notes):
            parts.append(replace(part, notes=part.notes.numbered(first_id), track=len(parts) + 1))
            first_id += len(part.notes)
    song = Song(
        title,
        tuple(parts),
        staging.timeline,
        markers=tuple(Text(lines[phrase.first_bar], phrase.label) for phrase in form.phrases),
        key_signature=staging.harmony.keys[0].key,
        least_ticks=lines[-1],
    )
    phrases = (replace(p, pickup_ticks=pickup_ticks(song, tune, p.first_bar) * p.sung) for p in form.phrases)
    melody = Melody(frozenset(tune.id.tolist()), 0, (1.0, *[0.0] * (len(parts) - 1)))
    return Sheet(song, melody, staging.harmony, Form(tuple(phrases), find_echoes(song, tune)))


def origins(staging: Staging, outline: Outline) -> tuple[Origin, ...]:
    def origin(bar: int) -> Origin:
        written, donor = staging.bars[bar], int(staging.donors[bar])
        if not outline.sung[bar]:
            return Origin(Making.REST)
        if outline.repeats[bar] < bar:
            return Origin(Making.REPEATED, int(outline.repeats[bar]))
        if tokens.same_notes(written, staging.content.bars[donor]):
            return Origin(Making.COPIED, donor)
        if written["source"] == INVENTED:
            return Origin(Making.INVENTED)
        return Origin(Making.VARIED if written["inherited"] else Making.RESHAPED, int(written["source"]))

    return tuple(map(origin, range(len(staging.bars))))


def _melody_part(content: Sheet, tune: Notes) -> Part:
    """With the sound that the content's tune had, but none of its bends or swells, which belonged to other notes."""
    singer = max(content.song.parts, key=lambda part: np.isin(part.notes.id, content.tune.id).sum())
    settings = singer.controls.state_at(int(content.tune.onset[len(content.tune) // 3]))
    kept = [c._replace(tick=0) for c in settings if c.kind == CONTROLLER and c.first in (BANK, BANK_FINE, PAN)]
    return Part(MELODY_NAME, tune, singer.program, controls=Controls(kept), track=1)
