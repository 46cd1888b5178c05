"""A plain chord chart: chords over the words, and bars of chords where nothing is sung."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import batched, pairwise
from typing import NamedTuple

from rich.cells import cell_len

from melograft.engine.files.text import printable
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.words import Syllable
from melograft.engine.notation.barring import QUARTER
from melograft.engine.notation.musicxml import NO_CHORD
from melograft.engine.notation.notating import Bar, Notation, notate

_WIDEST, _BARS_TO_A_ROW = 56, 4
_LONGEST_BREATH = 12 * QUARTER


class _Symbol(NamedTuple):
    place: int
    text: str


def chord_chart_of(sheet: Sheet) -> str:
    notation = notate(sheet)
    song, key = sheet.song, notation.bars[0].key
    facts = [f"Key: {key}", str(song.metre), f"{song.bpm:.0f} bpm", *([notation.swing] if notation.swing else [])]
    rows = [song.title, "   ".join(facts)]
    for bar, block in _blocks(notation):
        if bar and bar.section:
            rows += ["", f"[{bar.section}]"]
        elif len(rows) == 2:
            rows.append("")
        if bar and bar.key != key:
            rows.append(f"Key: {(key := bar.key)}")
        rows += block
    return "".join(f"{' ' * (len(row) - len(row.lstrip(' ')))}{printable(row)}\n" for row in rows)


def _blocks(notation: Notation) -> Iterator[tuple[Bar | None, list[str]]]:
    """Rows of text in order, and between them each bar that may start a section or a key."""
    bars = notation.bars
    lines = [bar.line for bar in bars]
    symbols = [_Symbol(bar.line + place, text) for bar in bars for place, text in _symbols(bar).items()]
    places = [symbol.place for symbol in symbols]
    # A syllable's tick is its written position from here on.
    syllables = [sung.syllable._replace(tick=notation.notes[i].start) for i, sung in notation.words.items()]
    openings = [bar.line for bar in bars if bar.section]
    verses = [line for run in _runs(syllables, openings) for line in _broken(run)]

    def bar_of(place: int) -> int:
        return bisect_right(lines, place) - 1

    def first_bar(verse: list[Syllable]) -> int:
        """A line that starts late in a bar leads into the next."""
        bar = bar_of(verse[0].tick)
        return bar + (2 * (verse[0].tick - lines[bar]) >= bars[bar].metre.bar_ticks(QUARTER))

    def wordless(start: int, stop: int) -> Iterator[tuple[Bar | None, list[str]]]:
        cuts = [bar for bar in range(start + 1, stop) if bars[bar].section or bars[bar].key != bars[bar - 1].key]
        for a, b in pairwise([start, *cuts, stop] if start < stop else []):
            cells = [_cell(bar, symbols, places) for bar in bars[a:b] if not bar.start or bar.chords]
            yield bars[a], [f"| {' | '.join(row)} |" for row in batched(cells, _BARS_TO_A_ROW, strict=False)]

    done, taken = 0, 0  # the bars and the symbols that have been written
    for verse, following in zip(verses, [*verses[1:], None], strict=False):
        first = min(first_bar(verse), len(bars) - 1)
        if first > done and not (first == 1 and bars[0].start):
            yield from wordless(done, first)
            done, taken = first, bisect_left(places, lines[first])
        stop, next_first = bar_of(verse[-1].tick) + 1, first_bar(following) if following else len(bars)
        stop = next_first if next_first - stop < 2 else stop
        end = lines[stop] if stop < len(bars) else 2**62
        if following and stop == next_first:
            end = max(min(end, following[0].tick), verse[-1].tick + 1)
        yield from ((bar, []) for bar in bars[done : first + 1])
        yield None, _over_words(symbols[taken : (taken := bisect_left(places, end))], verse)
        yield from ((bar, []) for bar in bars[max(first + 1, done) : stop])
        done = max(stop, first + 1, done)
    yield from wordless(done, len(bars))


def _symbols(bar: Bar) -> dict[int, str]:
    return {place: chord.symbol(bar.key) if chord else NO_CHORD for place, chord in bar.chords.items()}


def _cell(bar: Bar, symbols: list[_Symbol], places: list[int]) -> str:
    """A bar's chords. Where they do not share it equally, a dot stands for each further beat."""
    held = bisect_right(places, bar.line + bar.start)
    chords = {bar.start: symbols[held - 1].text if held else NO_CHORD} | _symbols(bar)
    length = bar.metre.bar_ticks(QUARTER)
    if len({b - a for a, b in pairwise([*chords, length])}) == 1:
        return " ".join(chords.values())
    beat = bar.metre.beat_ticks(QUARTER)
    step = beat if all(place % beat == 0 for place in chords) else QUARTER // 2
    return " ".join(chords.get(place, ".") for place in sorted({*range(bar.start, length, step), *chords}))


def _runs(syllables: list[Syllable], openings: list[int]) -> Iterator[list[Syllable]]:
    """Cut where the file ends a line, at a long silence, and at the breath before each section."""
    ticks = [syllable.tick for syllable in syllables]
    cuts = {i + 1 for i, (a, b) in enumerate(pairwise(syllables)) if a.ends_line or b.tick - a.tick > _LONGEST_BREATH}
    cuts |= {0, len(syllables)}
    for opening in openings:
        near = range(bisect_left(ticks, opening - 3 * QUARTER), bisect_left(ticks, opening) + 1)
        if cuts.isdisjoint(near) and _breath(syllables, cut := max(near, key=lambda cut: _breath(syllables, cut))):
            cuts.add(cut)
    for start, stop in pairwise(sorted(cuts)):
        yield syllables[start:stop]


def _broken(run: list[Syllable]) -> Iterator[list[Syllable]]:
    if len(run) < 2 or sum(cell_len(syllable.text) + (not syllable.joined) for syllable in run) <= _WIDEST:
        yield run
        return
    margin = max(len(run) // 5, 1)
    cut = max(range(margin, len(run) - margin + 1), key=lambda cut: _breath(run, cut))
    yield from _broken(run[:cut])
    yield from _broken(run[cut:])


def _breath(syllables: list[Syllable], cut: int) -> float:
    """How well a line would end before that syllable."""
    before, after = syllables[cut - 1 : cut + 1]
    signs = 1 + (before.text[-1] in ",.;:!?") + after.text[0].isupper()
    return 0 if before.joined else (after.tick - before.tick) * signs


def _over_words(symbols: list[_Symbol], verse: list[Syllable]) -> list[str]:
    """Each chord stands over the syllable that it comes with, or over a gap between two."""
    above = words = ""
    waiting = symbols[::-1]
    joined = False
    for syllable, following in zip([*verse, None], [*verse[1:], None, None], strict=True):
        while waiting and (not syllable or waiting[-1].place <= syllable.tick + QUARTER // 2):
            if following and waiting[-1].place >= following.tick:
                break
            words += ("-" if joined else " ") * (len(above) - cell_len(words))
            symbol = waiting.pop()
            above = f"{above.ljust(cell_len(words))}{symbol.text} "
            if syllable and symbol.place >= syllable.tick - QUARTER // 2:
                break
            words += ("-" if joined else " ") * (len(above) - cell_len(words))
        if syllable:
            joined = syllable.joined
            words += syllable.text + " " * (not joined and cell_len(syllable.text) == len(syllable.text))
    return [row.rstrip() for row in (above, words) if row]
