"""What musicians call the sections of a song."""

import re
from typing import NamedTuple

from melograft.engine.music.form import Role


class Kind(NamedTuple):
    """Sections of one kind share a letter."""

    name: str
    role: Role | None
    silent_letter: str = ""  # for a section with no tune


_SPELLINGS = {
    Kind("intro", Role.INTRO, "i"): "intro introduction",
    Kind("verse", Role.VERSE): "verse vs vrs strophe couplet",
    Kind("pre-chorus", Role.PRE_CHORUS): "prechorus prehook prerefrain pre pc lift climb build buildup",
    Kind("chorus", Role.CHORUS): "chorus ch cho chor",
    Kind("refrain", Role.CHORUS): "refrain ref",
    Kind("hook", Role.CHORUS): "hook",
    Kind("drop", Role.CHORUS): "drop",
    Kind("post-chorus", None): "postchorus post",
    Kind("bridge", Role.BRIDGE): "bridge br middleeight",
    Kind("coda", Role.OUTRO): "coda",
    Kind("tag", Role.OUTRO): "tag",
    Kind(
        "instrumental", Role.INSTRUMENTAL, "x"
    ): "instrumental inst instr interlude break breakdown solo turnaround vamp",
    Kind("outro", Role.OUTRO, "o"): "outro out ending end fade fadeout",
}
KINDS = {word: kind for kind, words in _SPELLINGS.items() for word in words.split()}
INITIALS = {
    word[0]: KINDS[word]
    for word in ("intro", "verse", "prechorus", "chorus", "refrain", "bridge", "solo", "tag", "outro")
}
# In order, the names of several words and the single word for each.
_JOINED_NAMES = (
    (r"(?i)\b(pre|post)[ -]?(chorus|hook|refrain)", r"\1\2"),
    (r"(?i)\b(?:middle[ -]?(?:eight|8)|m8)\b", "middleeight"),
    (r"(?i)\b(build|fade|turn)[ -](up|out|around)\b", r"\1\2"),
    (r"(?i)\b(?:guitar|piano|keyboard|sax|drum|bass|instrumental) (solo|break|intro|outro|interlude)", r"\1"),
    (r"(?i)\b(?:first|second|third|fourth|last|final|[1-9](?:st|nd|rd|th)) (?=[a-z]{2})", ""),
    (r"(?i)\b(verse|chorus) (?:one|two|three|four|five|#[1-9]|(?-i:I{2,3}|IV))\b", r"\1"),
    (r"\b((?i:verse|chorus)) I\b", r"\1"),
)


def kind_named(text: str) -> Kind | None:
    """What one section's name, such as `Verse 2` or `[Middle Eight]`, calls it."""
    word = re.fullmatch(r"\W*([a-z]+)[\W\d_]*", with_joined_names(text[:80]).lower())
    return KINDS.get(word[1]) if word else None


def with_joined_names(line: str) -> str:
    """Each section's name as one word of `KINDS`, without the words that only count it."""
    for name, word in _JOINED_NAMES:
        line = re.sub(name, word, line)
    return line
