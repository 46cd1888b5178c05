"""Words as MIDI files hold them: a space between words, and a return or a slash between lines."""

import re
from collections.abc import Iterable

from melograft.engine.files.text import printable
from melograft.engine.music.song import Text
from melograft.engine.music.words import Syllable, lyrics_of, syllables_of

_LEAST_SPACED = 0.2  # of the syllables; a file with fewer does not mark its words by spaces
_FEWEST_WITHOUT_A_HEADER = 24
_SYLLABLE = re.compile(r"(?P<before>[\s\\/]*+)(?P<text>.*?)(?P<hyphen>-?)(?P<after>\s*)", re.DOTALL)
_LINE_BREAK = re.compile(r"[\r\n\\/]")
_FIRST_IDEOGRAPH, _FIRST_HANGUL = "\u2e80", "\uac00"


def words_in(lyrics: list[Text], texts: list[Text]) -> tuple[Text, ...]:
    """From a file's lyric events, or failing those its text events."""
    return _marked(lyrics) or _karaoke_words(texts)


def lyric_events(lyrics: Iterable[Text]) -> list[Text]:
    return [
        Text(tick, text + " " * (not joined) + "\r" * ends_line)
        for tick, text, joined, ends_line in syllables_of(lyrics)
    ]


def _karaoke_words(texts: list[Text]) -> tuple[Text, ...]:
    """Karaoke files keep their syllables in plain text events, after header lines that start with @."""
    words = _marked([text for text in texts if not text.text.lstrip().startswith(("@", "%"))])
    has_header = any(text.startswith("@") for _, text in texts)
    return words if has_header or len({word.tick for word in words}) >= _FEWEST_WITHOUT_A_HEADER else ()


def _marked(events: list[Text]) -> tuple[Text, ...]:
    syllables: list[Syllable] = []
    gaps = [""]  # what stands before the first syllable, and after each
    for tick, event in sorted(events, key=lambda event: event.tick):
        parts = _SYLLABLE.fullmatch(event.rstrip("\0"))
        assert parts
        gaps[-1] += parts["before"]
        if text := printable(parts["text"]):
            syllables.append(Syllable(tick, text, bool(parts["hyphen"])))
            gaps.append(parts["after"])
    spaced = sum(" " in gap for gap in gaps) >= _LEAST_SPACED * len(syllables)
    gaps[-1] += " "

    def marked(syllable: Syllable, gap: str) -> Syllable:
        # Chinese and Japanese have no spaces to leave out.
        runs_on = spaced and not gap and not _FIRST_IDEOGRAPH <= syllable.text[-1] < _FIRST_HANGUL
        return syllable._replace(joined=syllable.joined or runs_on, ends_line=bool(_LINE_BREAK.search(gap)))

    return lyrics_of(map(marked, syllables, gaps[1:], strict=True))
