"""Tunes to put words on."""

from dataclasses import replace

from melograft.engine.editing.document import ids_of
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.project import Piece
from melograft.engine.music.sheet import Melody
from melograft.engine.music.song import Part, Song
from melograft.engine.words.lines import NO_NOTE, Words
from melograft.engine.words.verse import Verse

BEAT = 480


def sheet_of(song, part=0, lyrics=()):
    sheet = Piece.unread(1, replace(song, lyrics=lyrics)).sheet
    return replace(sheet, melody=Melody(ids_of(song.parts[part].notes), part))


def tune(*beats):
    """A scale in those lengths. One below zero is a rest."""
    notes, tick = [], 0
    for length in beats:
        notes += [Note(tick, int(length * BEAT), 60 + 2 * (len(notes) % 6))] * (length > 0)
        tick += int(abs(length) * BEAT)
    return sheet_of(Song("Tune", (Part("Voice", Notes(notes)),), least_ticks=tick).numbered())


def whole(sheet):
    return Verse(sheet, range(sheet.song.bar_count))


def typed(sheet, text):
    return whole(sheet).retyped(text).sheet


def beats_of(sheet):
    """Each syllable with the beat of its note, or None."""
    words = Words(sheet)
    return [
        (each.text, None if place == NO_NOTE else words.notes.onset[place] / BEAT)
        for each, place in zip(words.syllables, words.places, strict=True)
    ]
