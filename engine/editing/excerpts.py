"""Cutting a graft's sources by phrase: a pickup belongs to the phrase it leads into, and needs a bar to stand in."""

from dataclasses import replace

from melograft.engine.editing.document import ids_of
from melograft.engine.editing.notes import sung_ticks
from melograft.engine.editing.timing import slid
from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.sheet import Sheet

_LEAD_IN = Phrase(0, 1, "i")


def excerpt_of(sheet: Sheet, bars: range | None) -> tuple[Sheet, int]:
    """Those bars with the pickup into them, but not the one out of them; and how many lead-in bars that took."""
    if not bars:
        return sheet, 0
    plain = sheet.of_bars(bars)
    start, end = sung_ticks(sheet, bars)
    lead_in = int(start < sheet.song.bar_lines[bars.start])
    early = sheet.song.ticks_per_quarter // 16
    melody = replace(sheet.melody, note_ids=ids_of(sheet.tune.starting_in(start - early, end - early)))
    cut = replace(sheet, melody=melody).of_bars(range(bars.start - lead_in, bars.stop))
    if lead_in:
        cut = replace(cut, form=Form((_LEAD_IN, *cut.form.phrases[1:]), _later(plain.form).echoes))
    return cut, lead_in


def opens_with_pickup(sheet: Sheet) -> bool:
    return next((phrase.pickup_ticks > 0 for phrase in sheet.form.phrases if phrase.sung), False)


def has_room_for_pickup(model: Sheet | Form) -> bool:
    if isinstance(model, Form):
        return not model.phrases[0].sung
    return not len(model.tune.starting_in(0, int(model.song.bar_lines[1]) // 2))


def with_lead_in(model: Sheet | Form) -> Sheet | Form:
    """A silent bar before the first."""
    if isinstance(model, Form):
        return _later(model)
    song, harmony = slid(model, model.song.timeline.metre_at(0).bar_ticks(model.song.ticks_per_quarter))
    return replace(model, song=song, harmony=harmony, form=_later(model.form))


def _later(form: Form) -> Form:
    phrases = (replace(phrase, first_bar=phrase.first_bar + 1) for phrase in form.phrases)
    echoes = (replace(echo, bar=echo.bar + 1, source=echo.source + 1) for echo in form.echoes)
    return Form((_LEAD_IN, *phrases), tuple(echoes))
