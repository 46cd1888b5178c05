"""The built-in bands, each read from resources/styles.toml as a short song with a verse and two choruses."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from melograft.engine.arranging.lead_sheet import LeadSheet
from melograft.engine.music.controls import CONTROLLER, PAN, Control, Controls
from melograft.engine.music.form import Form, Phrase, Role
from melograft.engine.music.grid import BEAT
from melograft.engine.music.harmony import Chord, ChordSpan, Harmony, Key, KeySpan
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import Part, Song
from melograft.engine.music.take import Pattern
from melograft.engine.music.time import Metre, MetreChange, Timeline
from melograft.engine.music.typed import parse_pitch
from melograft.resources import RESOURCES

_QUARTER, _SECTION_BARS = 480, 8
_SECTIONS = {"light": ("A", Role.VERSE), "full": ("B", Role.CHORUS), "fullest": ("B'", Role.CHORUS)}
_SLOW, _FAST = 88, 132


def fitting_pattern(lead: LeadSheet) -> Pattern:
    """By the metre, then the feel, the tempo, and whether the tune leans across the beat."""
    beats, bpm = np.median(lead.grid.steps) / BEAT, lead.timeline.main_bpm(int(lead.grid.lines[-1]))
    if lead.grid.compound.mean() > 0.5:
        return Pattern.SIX_EIGHT
    if beats == 3:
        return Pattern.WALTZ
    if lead.feel.swung:
        return Pattern.SWING
    if bpm < _SLOW:
        return Pattern.BALLAD
    quarter = lead.timeline.ticks_per_quarter
    phase = (lead.tune.onset + lead.timeline.early_ticks) % quarter
    pushed = (phase > quarter // 4) & (np.diff(lead.tune.onset, append=0) + phase > 1.25 * quarter)
    if pushed.mean() < 0.03:
        return Pattern.FOLK
    return Pattern.ROCK if bpm >= _FAST else Pattern.POP


@cache
def style_sheet(pattern: Pattern) -> Sheet:
    style = _book()["styles"][pattern]
    metre = Metre(*map(int, style["metre"].split("/")))
    end = len(_SECTIONS) * _SECTION_BARS * metre.bar_ticks(_QUARTER)
    parts = tuple(_part(part, metre) for part in style["parts"])
    song = Song(pattern, parts, Timeline(_QUARTER, (MetreChange(0, metre),)), least_ticks=end).numbered()
    phrases = (
        Phrase(index * _SECTION_BARS, _SECTION_BARS, label, role=role)
        for index, (label, role) in enumerate(_SECTIONS.values())
    )
    harmony = Harmony((KeySpan(0, end, Key()),), (ChordSpan(0, end, Chord(0)),))
    return Sheet(song, Melody(), harmony, Form(tuple(phrases)))


@cache
def _book() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "styles.toml").read_text(encoding="utf-8"))


def _part(written: dict[str, Any], metre: Metre) -> Part:
    written = {"fullest": written.get("full", ())} | written
    drums, bar_ticks, beat_ticks = "program" not in written, metre.bar_ticks(_QUARTER), metre.beat_ticks(_QUARTER)
    notes = []
    for index, level in enumerate(_SECTIONS):
        for bar in range(_SECTION_BARS):
            rows = written["fill"] if drums and bar == _SECTION_BARS - 1 else written.get(level, ())
            start = (index * _SECTION_BARS + bar) * bar_ticks
            for sign, tick, length in (stroke for row in rows for stroke in _strokes(row, bar, bar_ticks)):
                touch = written["velocity"] + 5 * index + 4 * (tick == 0) - 7 * (tick % beat_ticks > 0)
                notes += [
                    Note(start + tick, length, pitch, round(touch * share)) for pitch, share in _keys(sign, drums)
                ]
    controls = Controls([Control(0, CONTROLLER, PAN, written["pan"])] if "pan" in written else [])
    return Part(written["name"], Notes(notes), written.get("program", 0), drums, controls)


def _strokes(row: str, bar: int, bar_ticks: int) -> Iterator[tuple[str, int, int]]:
    bars = row.split("|")
    signs = bars[bar % len(bars)].strip()
    step = bar_ticks // len(signs)
    return ((match[1], match.start() * step, len(match[0]) * step) for match in re.finditer(r"(\w)-*", signs))


@cache
def _keys(sign: str, drums: bool) -> list[tuple[int, float]]:
    return [_book()["drums"][sign]] if drums else [(parse_pitch(name), 1) for name in _book()["notes"][sign].split()]
