"""Open a MIDI file as a song, repairing what can be repaired and saying so."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
lazy import chardet  # slow to load, and most files are plain ASCII

from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_events import END_OF_TRACK, Events, Meta, parse_events
from melograft.engine.files.midi_parts import read_parts
from melograft.engine.files.midi_words import words_in
from melograft.engine.files.text import printable
from melograft.engine.music.harmony import Key
from melograft.engine.music.notes import Ints
from melograft.engine.music.song import Song, Text
from melograft.engine.music.time import Metre, MetreChange, TempoChange, Timeline

MIDI_SUFFIXES = (".mid", ".midi", ".kar", ".rmi")
MOST_BYTES, MOST_BARS, MOST_TEXT_BYTES = 16 * 2**20, 20_000, 1_000
TEXT, TRACK_NAME, INSTRUMENT_NAME, LYRIC, MARKER, TEMPO, METRE, KEY = 0x01, 0x03, 0x04, 0x05, 0x06, 0x51, 0x58, 0x59
# Names are too short to tell among every encoding there is; these are the ones that sequencers have used.
_ENCODINGS = ("utf-8", "cp1252", "cp1251", "cp932", "cp949", "gb18030", "big5hkscs")
_LONGEST_LOOP = 64  # bars
_FARTHEST_TICK = 2**40  # beyond any song, and small enough to scale without overflow


def read_midi(path: str | Path) -> Song:
    path = Path(path)
    name = printable(path.name or str(path))
    try:
        with path.open("rb") as file:
            return song_from_bytes(file.read(MOST_BYTES + 1), printable(path.stem))
    except OSError as error:
        raise UnreadableMidi(f"Cannot open {name}: {error.strerror}.") from error
    except UnreadableMidi as error:
        raise UnreadableMidi(f"Cannot open {name}: {error}.") from error


def song_from_bytes(data: bytes, title: str) -> Song:
    if len(data) > MOST_BYTES:
        raise UnreadableMidi(f"it is larger than {MOST_BYTES >> 20} MB")
    events = in_song_ticks(parse_events(data))
    texts = _decoded(events.metas)
    names = {meta.track: text for kind in (INSTRUMENT_NAME, TRACK_NAME) for meta, text in texts[kind][::-1] if text}
    parts, part_notices = read_parts(events, names)
    timeline, time_notices = _timeline(events.metas, events.division)
    song = Song(
        title,
        parts,
        timeline,
        lyrics=words_in(_timed(texts[LYRIC]), _timed(texts[TEXT])),
        markers=tuple(_timed(texts[MARKER])),
        key_signature=key_signature(events.metas),
        notices=(*events.notices, *part_notices, *time_notices),
    )
    if timeline.bar_count(song.end) > MOST_BARS:
        raise UnreadableMidi(f"it is longer than {MOST_BARS:,} bars")
    return replace(song, least_ticks=end) if (end := _loop_end(song, events.metas)) else song


def _loop_end(song: Song, metas: list[Meta]) -> int:
    """Where a short file says that it ends, if that is on a bar line after a silent bar or a few."""
    timeline, slack = song.timeline, song.ticks_per_quarter // 24
    if (bars := timeline.bar_count(song.end)) >= _LONGEST_LOOP:
        return 0
    for end in sorted({meta.tick for meta in metas if meta.kind == END_OF_TRACK}, reverse=True):
        if bars < timeline.bar_count(end - slack) <= min(max(4 * bars, 4), bars + 4, _LONGEST_LOOP):
            line = int(timeline.bar_lines(end - slack)[-1])
            if abs(line - end) <= slack:
                return line
    return 0


def in_song_ticks(events: Events) -> Events:
    """The same events on one timeline, whose resolution holds triplets and can be written back."""
    if not events.division & 0x7FFF or events.division & 0x8000 and not events.division & 0xFF:
        raise UnreadableMidi("its header gives no time resolution")
    track = np.append(events.track, [meta.track for meta in events.metas]).astype(np.int64)
    tick = np.append(events.tick, [meta.tick for meta in events.metas]).astype(np.int64)
    notices = events.notices
    if events.format == 2 and track.any():
        lengths = np.zeros(track.max() + 1, np.int64)
        np.maximum.at(lengths, track, tick)
        tick += (np.cumsum(lengths) - lengths)[track]
        notices = [*notices, "The file holds separate patterns (type 2), which were laid end to end."]
    tick = np.minimum(tick, _FARTHEST_TICK)
    if events.division & 0x8000:
        resolution, tick = 960, _from_frames(tick, events, 960)
    else:
        whole = math.lcm(events.division, 24)
        resolution = whole * math.ceil(480 / whole) if whole < 0x8000 else 15360
        tick = tick * resolution // events.division
    meta_ticks = tick[len(events.tick) :].tolist()
    metas = [Meta(meta.track, at, meta.kind, meta.payload) for meta, at in zip(events.metas, meta_ticks, strict=True)]
    return replace(events, division=resolution, tick=tick[: len(events.tick)], metas=metas, notices=notices)


def _from_frames(tick: Ints, events: Events, resolution: int) -> Ints:
    """SMPTE ticks count time, so the beats follow from the tempo."""
    frame_rate = 256 - (events.division >> 8)
    per_second = (29.97 if frame_rate == 29 else frame_rate) * (events.division & 0xFF)
    timed, _ = _timeline(events.metas, resolution)
    starts, bpms = np.array(timed.tempos).T
    starts = np.append(starts, max(starts[-1], tick.max(initial=0)) + 1)
    quarters = np.append(0, np.cumsum(np.diff(starts) / per_second * bpms / 60))
    exact = np.interp(tick, starts, quarters) * resolution
    return np.asarray(np.rint(exact), np.int64)


def _timeline(metas: list[Meta], resolution: int) -> tuple[Timeline, list[str]]:
    tempos, metres = {0: 120.0}, {0: Metre()}
    notices = {}
    for _, tick, kind, payload in metas:
        if kind == TEMPO:
            if len(payload) >= 3 and (microseconds := int.from_bytes(payload[:3])) >= 30_000:
                tempos[tick] = 60e6 / microseconds
            else:
                notices[kind] = "An impossible tempo was ignored."
        elif kind == METRE:
            if len(payload) >= 2 and 1 <= payload[0] <= 64 and payload[1] <= 5:
                metres[tick] = Metre(payload[0], 2 ** payload[1])
            else:
                notices[kind] = "An impossible metre was ignored."
    changes: list[MetreChange] = []
    for tick, metre in sorted(metres.items()):
        # Sequencers restate the metre at odd places, which must not start a bar.
        if not changes or metre != changes[-1].metre:
            changes.append(MetreChange(tick, metre))
    tempo_changes = tuple(TempoChange(*change) for change in sorted(tempos.items()))
    return Timeline(resolution, tuple(changes), tempo_changes), list(notices.values())


def _decoded(metas: list[Meta]) -> dict[int, list[tuple[Meta, str]]]:
    """Text events by kind. Their encoding is told from all of them together, since each is so short."""
    texts: dict[int, list[tuple[Meta, str]]] = {kind: [] for kind in (TEXT, TRACK_NAME, INSTRUMENT_NAME, LYRIC, MARKER)}
    worded = [meta for meta in metas if meta.kind in texts]
    sample = b" ".join(meta.payload for meta in worded if not meta.payload.isascii()).translate(None, bytes(range(32)))
    encoding = None
    if sample:
        encoding = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    for meta in worded:
        text = meta.payload[:MOST_TEXT_BYTES].decode(encoding or "latin-1", "replace")
        texts[meta.kind].append((meta, text if meta.kind in (TEXT, LYRIC) else printable(text)))
    return texts


def _timed(texts: list[tuple[Meta, str]]) -> list[Text]:
    return sorted((Text(meta.tick, text) for meta, text in texts if text), key=lambda text: text.tick)


def key_signature(metas: list[Meta]) -> Key | None:
    for _, _, kind, payload in metas:
        if kind == KEY and len(payload) == 2 and payload[1] <= 1:
            sharps, minor = int.from_bytes(payload[:1], signed=True), payload[1]
            if abs(sharps) <= 7:
                return Key.of_signature(sharps, bool(minor))
    return None
