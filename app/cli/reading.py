"""`find` and `analyse`: what is in a song."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

import melograft
from melograft.cli.bars import file_phrases, file_tick
from melograft.cli.terminal import DrumsOption, PartOption, PitchedOption, follow, opened, say
from melograft.collection import Candidate, Outcome
from melograft.engine.music.instruments import part_name
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
lazy from melograft.engine.analysis.barring import heard_bar_seconds

_CHART_WIDTH = 4  # bars to a line, as on a lead sheet


def find(
    paths: Annotated[list[Path], typer.Argument(help="MIDI, MusicXML or project files, or folders of songs.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each file.")] = False,
) -> None:
    """Name the melody part of each file."""
    follow(melograft.find_all(*paths), "Finding melodies", _say_found_as_json if as_json else _say_found)


def analyse(
    file: Annotated[Path, typer.Argument(help="A MIDI, MusicXML or project file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    part: PartOption = None,
    drums: DrumsOption = None,
    pitched: PitchedOption = None,
) -> None:
    """Show a song's parts, key, chords, phrases and their roles."""
    source = opened(file, part, drums, pitched)
    song, sheet = source.song, source.sheet
    if as_json:
        say(json.dumps(_as_object(song, sheet)))
    else:
        say(*_as_text(song, sheet))


def _say_found(outcome: Outcome[tuple[Candidate, ...]]) -> None:
    def described(part: Candidate) -> str:
        return f"track {part.track}, channel {part.channel}{part.name and f' ({part.name})'}, {part.confidence:.0%}"

    if outcome.result is not None:
        likely = [*outcome.result[:1], *(other for other in outcome.result[1:] if other.confidence >= 0.1)]
        say(f"{outcome.path}: {'; or '.join(map(described, likely)) or 'no tune'}")


def _say_found_as_json(outcome: Outcome[tuple[Candidate, ...]]) -> None:
    def described(part: Candidate) -> dict[str, Any]:
        return {"track": part.track, "channel": part.channel, "confidence": round(part.confidence, 3)}

    found: dict[str, Any] = {"track": None, "channel": None, "confidence": None, "name": None, "runner_up": None}
    if outcome.error:
        found = {"error": outcome.error}
    elif outcome.result:
        best, *others = outcome.result
        found |= {**described(best), "name": best.name, "runner_up": described(others[0]) if others else None}
    say(json.dumps({"file": str(outcome.path), **found}))


def _as_object(song: Song, sheet: Sheet) -> dict[str, Any]:
    harmony, melody = sheet.harmony, sheet.melody

    def span(start: int, end: int, label: str) -> dict[str, Any]:
        first, last = (file_tick(tick, song, sheet) / song.ticks_per_quarter for tick in (start, end))
        return {"start": first, "end": last, "label": label}

    chords, reached = [], 0
    for start, end, chord in harmony.chords:
        if start > reached:
            chords.append(span(reached, start, "N"))
        chords.append(span(start, end, chord.harte(harmony.key_at(start))))
        reached = end
    if reached < sheet.song.end:
        chords.append(span(reached, sheet.song.end, "N"))
    return {
        "key": harmony.key.harte,
        "metre": str(song.metre),
        "bpm": round(song.bpm, 2),
        "bars": song.bar_count,
        "bar_seconds": heard_bar_seconds(sheet).round(3).tolist(),
        "notices": song.notices,
        "remarks": sheet.remarks,
        "parts": [
            {"track": p.track, "channel": p.channel, "name": p.name, "notes": len(p.notes), "drums": p.drums}
            | {"melody": index == melody.part}
            for index, p in enumerate(song.parts)
        ],
        "keys": [span(start, end, key.harte) for start, end, key in harmony.keys],
        "chords": chords,
        "chords_proposed": harmony.proposed,
        "phrases": [
            {"first_bar": p.first_bar + 1, "bars": p.bars, "label": p.label, "role": p.role}
            for p in file_phrases(song, sheet)
        ],
    }


def _as_text(song: Song, sheet: Sheet) -> Iterator[str]:
    def file_bar(tick: int) -> int:
        return int(song.bar_at(file_tick(tick, song, sheet))) + 1

    harmony, melody = sheet.harmony, sheet.melody
    yield f"{song.title}: {harmony.key}, {song.metre}, {song.bpm:.0f} bpm, {song.bar_count} bars"
    if len(harmony.keys) > 1:
        yield "Keys: " + ", ".join(f"{key} from bar {file_bar(start)}" for start, _, key in harmony.keys)
    yield from sheet.remarks
    if melody.part is None:
        yield "No part plays a tune." if len(song.pitched_notes) else "It has no melody: it holds only drums."
    yield from ("", "Part  Track  Channel  Notes  Melody  Name")
    for index, part in enumerate(song.parts):
        chance = melody.confidences[index] if melody.confidences else 0
        verdict = "drums" if part.drums else f"{chance:.0%}" if chance >= 0.005 else ""
        yield f"{index + 1:4}  {part.track:5}  {part.channel:7}  {len(part.notes):5}  {verdict:>6}  {part_name(part)}"
    names = [f"{phrase.label:3} {phrase.role or ''}".rstrip() for phrase in sheet.form.phrases]
    width = max(map(len, ["Phrase", *names]))
    yield from ("", f"{'Phrase':{width}}  Bar  " + ("Chords that would suit it" if harmony.proposed else "Chords"))
    for phrase, name in zip(sheet.form.phrases, names, strict=True):
        for first in phrase.span[::_CHART_WIDTH]:
            bars = range(first, min(first + _CHART_WIDTH, phrase.span.stop))
            label = name if first == phrase.first_bar else ""
            chart = " | ".join(f"{_symbols(sheet, bar):11}" for bar in bars)
            yield f"{label:{width}} {file_bar(sheet.song.bar_lines[first]):4}  | {chart} |"


def _symbols(sheet: Sheet, bar: int) -> str:
    harmony = sheet.harmony.between(*sheet.song.bar_lines[bar : bar + 2].tolist())
    return " ".join(chord.symbol(harmony.key) for chord, _ in groupby(span.chord for span in harmony.chords)) or "N.C."
