"""Which syllable stands under which note."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from melograft.engine.music.song import Song
from melograft.engine.music.words import Syllable, syllables_of
from melograft.engine.notation.quantising import WrittenNote

_LONGEST_HOLD = 12  # notes; after a longer run without words, an instrument has taken the tune
_WORDS_OF_A_LINE = 4


class Sung(NamedTuple):
    syllable: Syllable
    last: int  # the last note that it is held over
    continues: bool  # a word that an earlier note began


def underlaid(song: Song, notes: list[WrittenNote]) -> dict[int, Sung]:
    """By each note's place in `notes`. Words that no note comes near, such as a file's credits, are left out."""
    placed: dict[int, Syllable] = {}
    for index, syllable in _matched(song, notes):
        if earlier := placed.get(index):
            syllable = syllable._replace(text=earlier.text + " " * (not earlier.joined) + syllable.text)
        placed[index] = syllable
    for index, syllable in list(placed.items()):
        # Some files hold a whole line as one event.
        words = syllable.text.split()
        room = range(index + 1, index + len(words))
        if len(words) >= _WORDS_OF_A_LINE and room.stop <= len(notes) and placed.keys().isdisjoint(room):
            placed |= {place: Syllable(syllable.tick, word) for place, word in enumerate(words, index)}

    sung, continues = {}, False
    for index in sorted(placed):
        last = index
        while last + 1 < len(notes) and last + 1 not in placed and notes[last].end == notes[last + 1].start:
            last += 1
        sung[index] = Sung(placed[index], last if last - index <= _LONGEST_HOLD else index, continues)
        continues = placed[index].joined
    return sung


def _matched(song: Song, notes: list[WrittenNote]) -> Iterator[tuple[int, Syllable]]:
    if not notes:
        return
    quarter, onsets, syllables = song.ticks_per_quarter, [note.played for note in notes], syllables_of(song.lyrics)

    def nearest(tick: int) -> int:
        after = bisect_left(onsets, tick)
        return min(max(after - 1, 0), min(after, len(onsets) - 1), key=lambda index: abs(onsets[index] - tick))

    wanted = [nearest(syllable.tick) for syllable in syllables]
    last = -1
    for syllable, index, next_wanted in zip(syllables, wanted, [*wanted[1:], len(notes)], strict=False):
        if index <= last:
            free = last + 1 < next_wanted and abs(onsets[last + 1] - syllable.tick) <= quarter
            index = last + free
        if abs(onsets[index] - syllable.tick) > quarter * 2 // 3 and index != last + 1 > 0:
            index = last
        if index >= 0 and -quarter <= syllable.tick - onsets[index] <= 4 * quarter:
            last = index
            yield index, syllable
