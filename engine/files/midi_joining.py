"""Several voices made into one part, with nothing lost of how they were played."""

from dataclasses import replace

import numpy as np

from melograft.engine.files import midi_names
from melograft.engine.music.controls import (
    KEY_PRESSURE,
    Controls,
    is_parameter,
    setting_of,
)
from melograft.engine.music.note_controls import AT_REST, STRING, NoteControls
from melograft.engine.music.notes import Ints, Notes
from melograft.engine.music.song import Part


def joined(voices: list[Part], name: str) -> Part:
    """For voices whose controls are meant for all of their notes."""
    notes = Notes.joined(voice.notes for voice in voices)
    return replace(voices[0], name=name, notes=notes, controls=_once_each([voice.controls.table for voice in voices]))


def joined_channels(voices: list[Part], *, strings: bool = False, master: tuple[int, Controls] | None = None) -> Part:
    """For voices whose bends, pressure and timbre are each note's own. `master` is MPE's channel for all the notes."""
    shared, own = [], []
    for voice in voices:
        if master and voice.channel == master[0]:
            continue
        table = voice.controls.table
        is_own = np.isin(setting_of(table), list(AT_REST)) | (table[:, 1] == KEY_PRESSURE)
        shared.append(table[~is_own & ~(is_parameter(table) & bool(master))])
        own.append(_by_note(voice.notes, table[is_own]))
        if strings:
            own.append(NoteControls(np.column_stack(np.broadcast_arrays(voice.notes.id, 0, STRING, voice.channel, 0))))
    if master:
        shared.insert(0, master[1].table)
    first = voices[0]
    name = first.name if first.track == voices[-1].track else midi_names.without_place(first.name)
    return replace(joined(voices, name), controls=_once_each(shared), note_controls=NoteControls.joined(own))


def _once_each(tables: list[Ints]) -> Controls:
    """What several voices repeat is kept once. Parameters act in sequence, so they come from one voice alone."""
    richest = max(tables, key=lambda table: is_parameter(table).sum())
    rows = np.concatenate([richest, *(table[~is_parameter(table)] for table in tables if table is not richest)])
    kept = np.arange(len(rows)) < len(richest)
    kept[np.unique(rows, axis=0, return_index=True)[1]] = True
    return Controls(rows[kept])


def _by_note(notes: Notes, table: Ints) -> NoteControls:
    """Between two notes, a control is the release of one or prepares the next, whichever is nearer."""
    if not len(table):
        return NoteControls()
    border = np.minimum((notes.end[:-1] + notes.onset[1:] + 1) // 2, notes.onset[1:])
    owner = np.searchsorted(border, table[:, 0], "right")
    rows = [np.column_stack([notes.id[owner], table[:, 0] - notes.onset[owner], table[:, 1:]])]
    # A note that found the channel as an earlier one left it must start so wherever it goes.
    setting = setting_of(table)
    for code in np.intersect1d(setting, list(AT_REST)).tolist():
        mine = np.flatnonzero(setting == code)
        last = np.searchsorted(table[mine, 0], notes.onset, "right") - 1
        heirs = np.flatnonzero((last >= 0) & (owner[mine[last]] != np.arange(len(notes))))
        heirs = heirs[(table[mine[last[heirs]], 1:] != AT_REST[code]).any(1)]
        rows.append(np.column_stack([notes.id[heirs], np.zeros_like(heirs), table[mine[last[heirs]], 1:]]))
    return NoteControls(np.concatenate(rows))
