"""A variation goes into the song that it was made from, and all that it does not touch stays as it was."""

from dataclasses import replace

import numpy as np

from melograft.engine.analysis.echoes import find_echoes
from melograft.engine.analysis.pickups import pickup_ticks
from melograft.engine.arranging.arrange import completed
from melograft.engine.arranging.band import is_block_chords
from melograft.engine.arranging.doubling import doubling
from melograft.engine.arranging.lead_sheet import NEW, LeadSheet
from melograft.engine.arranging.rechording import played_over
from melograft.engine.music.chart import stretches
from melograft.engine.music.form import Form
from melograft.engine.music.joining.expression import without_bends
from melograft.engine.music.notes import Flags, Notes
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import MELODY_NAME, Part, Song
from melograft.engine.music.take import Brief
from melograft.engine.words.following import followed


def revised(lead: LeadSheet, before: Sheet, brief: Brief, selection: Flags | None) -> Sheet:
    sheet = played_over(followed(before, _with_tune(lead, before, whole=selection is None)), lead.harmony)
    return completed(sheet, lead, brief) if selection is None else sheet


def _with_tune(lead: LeadSheet, sheet: Sheet, whole: bool) -> Sheet:
    """Each new note is played by the part that had the tune there.

    A second voice rests where a `whole` song is varied. In a few bars, that would leave a hole in the band.
    """
    song, old, tune = sheet.song, sheet.tune, lead.tune
    is_new = tune.id == NEW
    tune = tune.replaced(id=np.where(is_new, song.next_id + np.cumsum(is_new) - 1, tune.id))
    nearest = old.id[np.searchsorted((old.onset[1:] + old.onset[:-1]) / 2, tune.onset)]
    owners = np.where(is_new, nearest, tune.id)
    starts = np.append(tune.onset, max(song.end, int(tune.end.max())))
    rewritten = [(int(starts[run.start]), int(starts[run.stop])) for new, run in stretches(is_new) if new]
    changed = ~lead.same_tune

    def retuned(part: Part) -> Part:
        if part.drums or is_block_chords(part, sheet):
            return part
        band = part.notes[~np.isin(part.notes.id, old.id)]
        band = band[~(doubling(band, sheet, in_harmony=whole) & changed[song.bar_of(band)])] if len(band) else band
        sung = np.isin(owners, part.notes.id)
        controls = without_bends(part, rewritten) if (sung & is_new).any() else part.controls
        name = MELODY_NAME if sung.all() and not len(band) else part.name  # so that its file reads back the same
        return replace(part, name=name, notes=Notes.joined([band, tune[sung]]), controls=controls)

    varied = replace(song, parts=tuple(map(retuned, song.parts)), least_ticks=song.end)
    melody = replace(sheet.melody, note_ids=frozenset(tune.id.tolist()))
    return Sheet(varied, melody, sheet.harmony, _form(sheet.form, varied, tune, changed), sheet.remarks)


def _form(form: Form, song: Song, tune: Notes, changed: Flags) -> Form:
    """Pickups and echoes are found again only where the tune is new, so the composer's corrections hold."""
    phrases = (
        replace(phrase, pickup_ticks=pickup_ticks(song, tune, phrase.first_bar))
        if phrase.sung and phrase.first_bar and changed[phrase.first_bar - 1]
        else phrase
        for phrase in form.phrases
    )
    echoes = {echo.bar: echo for echo in find_echoes(song, tune)}
    echoes |= {echo.bar: echo for echo in form.echoes if not (changed[echo.bar] or changed[echo.source])}
    return Form(tuple(phrases), tuple(echoes[bar] for bar in sorted(echoes)))
