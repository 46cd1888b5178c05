"""Handing music on: which parts go into the file, in which key, and what it is called."""

import re
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from melograft.engine.errors import InvalidInput, NoMelody
from melograft.engine.files.midi_out import export_notices, write_midi
from melograft.engine.files.text import printable
from melograft.engine.music.harmony import Key
from melograft.engine.music.melody_alone import melody_part
from melograft.engine.music.rekey import nearest_interval
from melograft.engine.music.sections import marked
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import CHORDS_NAME, Part, Song
from melograft.engine.music.voicing import chords_part

_MOST_TITLE_BYTES = 120
_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\s]+')


class Export(StrEnum):
    ARRANGEMENT = "whole arrangement"
    MELODY = "melody"
    MELODY_AND_CHORDS = "melody and chords"
    NOTES_ONLY = "notes only"  # every part, with no tempo, programs or controllers


def export_midi(sheet: Sheet, path: Path, kind: Export = Export.ARRANGEMENT) -> list[str]:
    """Returns what the user should know of the file."""
    song, notes_only = exported_song(sheet, kind), kind == Export.NOTES_ONLY
    write_midi(song, path, notes_only=notes_only)
    return export_notices(song, notes_only=notes_only)


def exported_song(sheet: Sheet, kind: Export = Export.ARRANGEMENT) -> Song:
    """Only parts that sound, under the sheet's key, and with markers that name its sections."""
    song = sheet.song
    lines = song.bar_lines.tolist()
    parts = tuple(part for part in _parts(sheet, kind) if len(part.notes))
    if not parts:
        raise NoMelody(f"There is nothing to export: no part of {song.title} is heard there.")
    markers = (marked(sheet) if any(phrase.sung for phrase in sheet.form.phrases) else sheet).song.markers
    return replace(song, parts=parts, markers=markers, key_signature=sheet.harmony.key, least_ticks=lines[-1])


def transposed_to(sheet: Sheet, key: Key) -> Sheet:
    """Moved the nearer way, so that its main key is `key`. Another mode would be another song, and is refused."""
    own = sheet.harmony.key
    if key.minor != own.minor:
        same_mode = replace(key, minor=own.minor)
        raise InvalidInput(f"{sheet.song.title} is in {own}, so it cannot be moved to {key}. Try {same_mode}.")
    sheet = sheet.transposed(nearest_interval(key.tonic - own.tonic))
    keys = tuple(span._replace(key=span.key.spelled_like(key)) for span in sheet.harmony.keys)
    return replace(sheet, harmony=replace(sheet.harmony, keys=keys))


def file_name(sheet: Sheet, suffix: str, kind: Export = Export.ARRANGEMENT) -> str:
    """Such as "Hook - melody - F# minor - 96 bpm.mid", and safe on every system whatever the title holds."""
    title = _NOT_IN_FILE_NAMES.sub(" ", printable(sheet.song.title))
    title = title.encode()[:_MOST_TITLE_BYTES].decode(errors="ignore").strip(" .-") or "Untitled"
    words = [title, *([] if kind == Export.ARRANGEMENT else [kind]), str(sheet.harmony.key)]
    return f"{' - '.join(words)} - {round(sheet.song.bpm, 1):g} bpm{suffix}"


def _parts(sheet: Sheet, kind: Export) -> tuple[Part, ...]:
    if kind in (Export.ARRANGEMENT, Export.NOTES_ONLY):
        return sheet.song.parts
    if not len(sheet.tune):
        raise NoMelody(f"There is no melody to export: none of {sheet.song.title} is heard there.")
    melody = (melody_part(sheet.song, sheet.melody),)
    if kind == Export.MELODY:
        return melody
    written = (part for part in sheet.song.parts if part.name == CHORDS_NAME and len(part.notes))
    return (*melody, next(written, None) or chords_part(sheet.harmony))
