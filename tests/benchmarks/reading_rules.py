"""How often the reader's rules for DAW files fire on General MIDI songs, which mostly have no need of them.

python -m tests.benchmarks.reading_rules DATA
"""

import random
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from melograft.engine.files.midi_drums import DRUM_CHANNEL, are_drums
from melograft.engine.files.midi_events import parse_events
from melograft.engine.files.midi_in import in_song_ticks, read_midi
from melograft.engine.files.midi_set_up import SetUp
from melograft.engine.files.midi_voices import Voices
from melograft.engine.music import keyswitches
from melograft.engine.music.controls import is_bank
from melograft.engine.music.notes import Notes
from melograft.engine.music.song import MELODY_NAME

SONGS = slice(1000, 1500)  # the rules were tuned on those before


def described(part):
    commonest = " ".join(f"{key}x{count}" for key, count in Counter(part.notes.pitch.tolist()).most_common(4))
    return f"{part.name!r}, track {part.track}, channel {part.channel + 1}, program {part.program}: {commonest}"


def firings(path, song, counts):
    events = in_song_ticks(parse_events(path.read_bytes()))
    voices = Voices(events, {})
    set_up, plain = SetUp.of(events.metas, voices.first_onset), list(voices.parts())
    counts["songs"] += 1
    counts["parts"] += len(song.parts)
    if song.least_ticks:
        yield "silent bars kept", ""
    for part in song.parts:
        sources = [voice for voice in plain if np.isin(voice.notes.id[:8], part.notes.id).any()]
        if len(sources) > 1:
            where = "channels of a track" if sources[0].track == sources[-1].track else "tracks"
            yield f"joined {'two' if len(sources) == 2 else 'more'} {where}", described(part)
        banks = sources[0].controls.table[is_bank(sources[0].controls.table), 3].tolist() if sources else []
        declared = any(set_up.says_drums(part.channel, bank) for bank in (None, *banks))
        if part.drums != (part.channel == DRUM_CHANNEL) and not (declared and part.drums):
            yield "drums off channel 10" if part.drums else "pitches on channel 10", described(part)
        if len(switches := keyswitches.apart(part.controls)[0]):
            on_a_piano = switches.pitch.max() > 20 and switches.pitch.min() < 109
            yield f"keyswitches {'on' if on_a_piano else 'off'} a piano's keys", f"{set(switches.pitch.tolist())}"


def count_retuned(song, counts):
    """A note fits if another part sounds its pitch class in the middle of it."""
    pitched = [part for part in song.parts if not part.drums]
    for part in pitched:
        heard, struck = (notes.table[np.argsort(notes.id)] for notes in (part.notes, part.struck))
        others = Notes.joined(other.notes for other in pitched if other is not part)
        counts["pitched notes"] += len(heard)
        for (onset, duration, pitch, *_), key in zip(heard.tolist(), struck[:, 2].tolist(), strict=True):
            if (pitch - key) % 12:
                middle = onset + duration // 2
                around = others.pitch[(others.onset <= middle) & (others.end > middle)] % 12
                counts.update(
                    {"retuned notes": 1, "fit as heard": pitch % 12 in around, "fit as struck": key % 12 in around}
                )


def count_found(song, counts):
    """With no name or program: the main kit moved to channel 1, and the tune to channel 10."""

    def taken_for_drums(part, channel):
        return are_drums([replace(part, name="", program=0, channel=channel)], song.ticks_per_quarter)[0]

    kits = [part for part in song.parts if part.drums and len(np.unique(part.notes.pitch)) >= 3]
    if kit := max(kits, key=lambda part: len(part.notes), default=None):
        counts.update({"kits": 1, "kits found on channel 1": taken_for_drums(kit, 0)})
    if tune := next((part for part in song.parts if part.name == MELODY_NAME and not part.drums), None):
        counts.update({"tunes": 1, "tunes found on channel 10": not taken_for_drums(tune, DRUM_CHANNEL)})
    for part in (part for part in song.parts if not part.drums):
        counts.update({"pitched parts": 1, "pitched parts taken for drums on channel 1": taken_for_drums(part, 0)})


def main(data):
    paths = sorted((data / "melody-tracks" / "train").glob("*.mid"))
    random.Random(0).shuffle(paths)
    counts = Counter()
    for path in paths[SONGS]:
        song = read_midi(path)
        for rule, detail in firings(path, song, counts):
            counts[rule] += 1
            print(f"{rule}: {path.name} {detail}")
        count_retuned(song, counts)
        count_found(song, counts)
    print(*(f"{int(count):9,}  {name}" for name, count in counts.items()), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
