"""Everything that can be told of a song: its melody, keys, chords and form, and what is odd about its timing."""

from collections.abc import Iterator

from melograft.engine.analysis.barring import has_usable_bars, in_metre, misplaced_downbeat, with_bars_by_ear
from melograft.engine.analysis.form.roles import with_roles
from melograft.engine.analysis.harmony import find_harmony
from melograft.engine.analysis.phrases import find_form
from melograft.engine.analysis.timing.feel import find_feel
from melograft.engine.analysis.timing.no_click import with_its_own_beats
from melograft.engine.melody.find import find_melody
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Notes
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import Song
from melograft.engine.music.time import Metre


def analyse(song: Song, melody: Melody | None = None, keep_beats: bool = False) -> Sheet:
    """The song's lead sheet, around `melody` if that is known.

    Bars of one beat give way to bars found by ear. So do beats that the notes ignore, unless they are to be kept.
    """
    remarks = []
    if not keep_beats and (retimed := with_its_own_beats(song)):
        song, found = retimed, f"{retimed.metre} at about {retimed.bpm:.0f} bpm"
        remarks.append(f"The notes do not follow the file's tempo, so beats and bars were found by ear: {found}.")
    elif not has_usable_bars(song):
        declared, song = song.metre, in_metre(song, Metre())
        song = with_bars_by_ear(song, find_harmony(song))
        remarks.append(f"The file's metre is {declared}, so bars of {song.metre} were found by ear.")
    melody = melody or find_melody(song)
    tune = song.pedalled.pitched_notes.with_ids(melody.note_ids)
    harmony = find_harmony(song)
    remarks += _timing_remarks(song, tune, harmony)
    form = with_roles(song, tune, harmony, find_form(song, tune, harmony))
    return Sheet(song, melody, harmony, form, tuple(remarks))


def _timing_remarks(song: Song, tune: Notes, harmony: Harmony) -> Iterator[str]:
    if (tick := misplaced_downbeat(song, harmony)) is not None:
        beat = 1 + (tick - song.bar_lines[song.bar_at(tick)]) // song.metre.beat_ticks(song.ticks_per_quarter)
        yield f"The bar lines seem misplaced: the chords change on beat {beat} of the file's bars."
    feel = find_feel(song, tune)
    if feel.swung:
        yield f"The melody swings ({feel.swing:.0%})."
    if feel.loose:
        yield "The melody is played loosely, off the grid."
