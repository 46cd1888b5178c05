"""A word's syllables.

Hyphenation patterns leave many sung syllables unmarked ("a-way", "ver-y"). So in English the sounded vowels say how
many there are, and the patterns say where to cut between them.
"""

import re
from functools import cache
from itertools import pairwise

lazy import pyphen

_HAN_AND_KANA = "\u3005-\u3007\u3041-\u30fa\u3400-\u9fff\uf900-\ufaff\uff66-\uff9d\U00020000-\U0003134f"
_SMALL_KANA = "ぁぃぅぇぉゃゅょゎァィゥェォャュョヮ"  # each is sung with the character before it
_OPENING = "「『（“‘(《〈【\"'"
_CHARACTER = re.compile(rf"[{_OPENING}]*(?![{_SMALL_KANA}])[{_HAN_AND_KANA}가-힣][{_SMALL_KANA}ー\uff9e\uff9f]*")
_UNSPACED = re.compile(rf"[{_HAN_AND_KANA}]")
_ENGLISH = re.compile(r"\W*([A-Za-z][A-Za-z'’]*)\W*")

_CONSONANT = "[b-df-hj-np-tv-xz]"
_ENDINGS = "ly|ful|less|ness|ment|ty|some|thing|time|where|one|body|how|what|day|land|light|town|way|ward|fore|by|man"
_SILENT = re.compile(
    rf"""
    (?<=q)u | (?<=g)u(?=[aeiy]) | (?<=[gq]u)e(?=[sd]?$)
    | (?<={_CONSONANT})(?<![b-df-hjkmnpstvxz]l)(?<![bct]r)(?<!^mayb)(?<!^nak)(?<!^wick)
      (?: e(?='(?!er)|$|(?:{_ENDINGS})(?:s|'s|ly|ness)?$) | (?<![cgsxz])(?<![cs]h)e(?=s$) | (?<![td])(?<!dr)e(?=d$) )
    | (?<=^ev)e(?=ry|ning) | (?<=^som|^hom|^lif|^lov|^fir)e(?=[bcfhmptw]|s[^t]) | (?<=^far|^bar)e(?=[fw])
    | (?<=isl)e(?=s?$) | (?<=')e(?=r) | (?<=^pray)e(?=rs?$)
    """,
    re.VERBOSE,
)
_VOWELS = re.compile(
    r"(?:[aeiou]|(?<=[^aeiou])y(?![aou]))(?:[aeiou]|y(?![aiou]))*y?|(?<=[dstl])n(?='t)|(?<=th)m(?=s?$)"
)
# Between two vowels that are sounded apart.
_HIATUS = re.compile(
    r"""
    (?<=[aeiouy])(?=ing|in'(?!t)) | (?<=[aeiou]y)(?=[aiou]|er|est) | (?<=[^aeiou]y)(?=[ao]|er|est)
    | (?<=i)(?<![cghstvxn]i)(?<!lli)(?=[aou](?!ge)) | (?<=i)(?<!ldi)(?=et|ers?$|est$|enc)
    | (?<=[^pg]e)(?=o) | (?<=u)(?=a|el|in|ous|id) | (?<=po)(?=e) | (?<=ide)(?=a)
    """,
    re.VERBOSE,
)
_ONSET = re.compile(r"(?:'.|[bcdfgkpt]l|[bcdfgpt]r|[cpstw]h|[gq]_|(?<!c)k|[^kx_])$|$")


def is_unspaced(text: str) -> bool:
    """Whether it is in a script that puts no spaces between words."""
    return bool(_UNSPACED.search(text))


def by_character(word: str) -> list[str]:
    """Chinese, Japanese and Korean. Punctuation stays with its character, and a word in another script stays whole."""
    cuts = set()
    for character in _CHARACTER.finditer(word):
        following = re.compile(r"\W*(?=[A-Za-z])").match(word, character.end())
        cuts |= {character.start(), following.end() if following else 0}
    return _cut(word, sorted(cut for cut in cuts if any(map(str.isalnum, word[:cut]))))


def english_syllables(word: str) -> list[str]:
    """A word with other letters than English has is left whole."""
    if not (found := _ENGLISH.fullmatch(word)):
        return [word]
    letters = found[1].lower().replace("’", "'")
    spoken = _spoken(letters)
    vowels = _vowels(spoken)
    breaks = _patterns().positions(re.sub("in'$", "ing", letters)) if len(vowels) > 1 else []
    cuts = []
    for (_, start), (stop, _) in pairwise(vowels):
        usual = _ONSET.search(spoken, start, stop)
        assert usual
        cuts.append(
            next(
                (int(cut) for cut in reversed(breaks) if start <= cut <= stop and letters[cut - 1] != "'"),
                usual.start(),
            )
        )
    return _cut(word, [found.start(1) + cut for cut in cuts])


def _spoken(letters: str) -> str:
    """With `_` for each silent vowel. The first vowel of a word is never a silent e."""
    first = re.search("[aeiouy]", letters)
    return _SILENT.sub(
        lambda vowel: "e" if first and first.span() == vowel.span() and vowel[0] == "e" else "_", letters
    )


def _vowels(spoken: str) -> list[tuple[int, int]]:
    edges = [0, *(gap.start() for gap in _HIATUS.finditer(spoken)), len(spoken)]
    return [vowel.span() for start, stop in pairwise(edges) for vowel in _VOWELS.finditer(spoken, start, stop)]


@cache
def _patterns() -> pyphen.Pyphen:
    return pyphen.Pyphen(lang="en_US", left=1, right=1)


def _cut(word: str, cuts: list[int]) -> list[str]:
    return [word[start:stop] for start, stop in pairwise([0, *cuts, len(word)])]
