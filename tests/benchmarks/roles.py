"""Roles against those that the lyrics' repeats give: `python -m tests.benchmarks.roles DATA [--validation]`.

Each song is analysed from scratch with no names, markers or lyrics, as a band and as its melody alone.
"""

import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
import typer

from melograft.engine.analysis.form.roles import with_roles
from melograft.engine.analysis.sheet import analyse
from melograft.engine.files.midi_in import read_midi
from melograft.engine.music.form import Role
from melograft.engine.training.data.known_melody import known_melody, source_of
from melograft.engine.training.data.lyric_roles import lyric_roles
from melograft.engine.training.data.split import song_files

SUNG_ROLES = (Role.VERSE, Role.PRE_CHORUS, Role.CHORUS, Role.BRIDGE)


def sung_songs(data, validation):
    """One version of each song whose lyrics line up with a part."""
    taken = set()
    for file in song_files(data, "melody-tracks", "train" if validation else "test"):
        if file.song not in taken and (file.held_out or not validation):
            song = read_midi(file.path)
            if (known := known_melody(song, source_of(file.path))) and known.sung:
                taken.add(file.song)
                yield known, song.lyrics


def one_chorus(phrases, merit):
    """The best of the letters that come back is the chorus, and all else is verse."""
    counts = Counter(phrase.letter for phrase in phrases)
    chorus = max(counts, key=lambda letter: (counts[letter] > 1, merit(letter)))
    return [Role.CHORUS if phrase.letter == chorus else Role.VERSE for phrase in phrases]


def most_repeated(sheet, phrases):
    return one_chorus(phrases, lambda letter: sum(phrase.letter == letter for phrase in phrases))


def highest(sheet, phrases):
    bars = sheet.song.bar_at(sheet.tune.onset)

    def height(letter):
        own = [bar for phrase in phrases if phrase.letter == letter for bar in phrase.span]
        pitches = sheet.tune.pitch[np.isin(bars, own)]
        return pitches.sum() / max(len(pitches), 1)

    return one_chorus(phrases, height)


def by_order(sheet, phrases):
    """The first letter that comes back is the verse, the others are choruses, and one that does not is a bridge."""
    turns = Counter(
        now.letter
        for now, last in zip(phrases, [None, *phrases], strict=False)
        if not last or now.letter != last.letter
    )
    verse = max(turns, key=lambda letter: turns[letter] > 1)
    return [Role.VERSE if x.letter == verse else Role.CHORUS if turns[x.letter] > 1 else Role.BRIDGE for x in phrases]


METHODS = {
    "The most repeated letter is the chorus": most_repeated,
    "The highest is": highest,
    "By the order of the letters": by_order,
    "Melograft": lambda sheet, phrases: [phrase.role for phrase in phrases],
}


def row(bars):
    """`bars` counts each pair of the role wanted and the role found."""
    f1s = [
        2 * bars[role, role] / max(1, sum(count * pair.count(role) for pair, count in bars.items()))
        for role in SUNG_ROLES
    ]
    return " | ".join(f"{x:.2f}" for x in (sum(bars[role, role] for role in SUNG_ROLES) / bars.total(), *f1s))


def readings(known, lyrics, seconds):
    """Each kind of input, its sheet, and the roles that the whole song's words give its phrases."""
    alone = replace(known.song, parts=(known.song.parts[known.part],))
    for kind, song in (("Band", known.song), ("Melody alone", alone)):
        start = time.process_time()
        sheet = analyse(song)
        middle = time.process_time()
        with_roles(sheet.song, sheet.tune, sheet.harmony, sheet.form)
        seconds += [(middle - start, time.process_time() - middle)] * (song is known.song)
        roles = lyric_roles(replace(sheet, song=replace(sheet.song, lyrics=lyrics)))
        if {Role.VERSE, Role.CHORUS} <= set(roles):
            yield kind, sheet, roles
            if song is alone:
                sung = [bar for phrase in sheet.form.phrases if phrase.sung for bar in phrase.span]
                clip = sheet.of_bars(range(sung[:32][-1] + 1))
                form = with_roles(clip.song, clip.tune, clip.harmony, clip.form)
                yield "Its first 32 sung bars", replace(clip, form=form), roles[: len(form.phrases)]


def main(data: Path, validation: bool = False):
    tallies, songs, shares, seconds = defaultdict(Counter), Counter(), Counter(), []
    for known, lyrics in sung_songs(data, validation):
        for kind, sheet, roles in readings(known, lyrics, seconds):
            songs[kind] += 1
            sung = [phrase for phrase in sheet.form.phrases if phrase.sung]
            wanted = [role for phrase, role in zip(sheet.form.phrases, roles, strict=True) if phrase.sung]
            for phrase, role in zip(sung, wanted, strict=True):
                shares[kind, bool(role)] += phrase.bars
            for name, method in METHODS.items():
                for phrase, role, found in zip(sung, wanted, method(sheet, sung), strict=True):
                    tallies[kind, name][role, found] += phrase.bars * bool(role)
    for kind, count in songs.items():
        labelled = shares[kind, True] / (shares[kind, True] + shares[kind, False])
        print(f"{kind}: {count} songs with a verse and a chorus, {labelled:.0%} of whose sung bars have a label")
    print("| Input | Method | Bars right | Verse F1 | Pre-chorus F1 | Chorus F1 | Bridge F1 |")
    for (kind, name), bars in tallies.items():
        print(f"| {kind} | {name} | {row(bars)} |")
    whole, roles = (1000 * median(column) for column in zip(*seconds, strict=True))
    print(f"Roles take {roles:.1f} ms of a band's {whole:.0f} ms of analysis")


if __name__ == "__main__":
    typer.run(main)
