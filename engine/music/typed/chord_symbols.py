"""What follows a chord's root, read part by part: the triad, the stack of thirds on it, then each change."""

import re

from melograft.engine.music.qualities import natural, quality_of, semitones_of, stacked

# In order, each sign and the plain word for it. Case matters only until M is read.
_SIGNS = (
    (r" ", ""),
    (r"(?i:omit)", "no"),
    (r"(?<=[35])(?i:rd|th)", ""),
    (r"(?i:half-?dim(?:inished)?|hdim)7?|ø7?(?=[0-9])|ø7?", "ø"),
    (r"(?i:diminished|dim)|°|^[o0]", "dim"),
    (r"(?i:dominant|dom)(?![a-z0-9])", "7"),
    (r"(?i:dominant|dom|dur)", ""),
    (r"(?i:minor|min|moll|mi)|^-(?!5)", "m"),
    (r"(?<![0-9])7(?:M|maj)(?![a-z0-9])|Δ(?![0-9])|(?<=m)[#+]7|(?<=m\()[#+]7", "maj7"),
    (r"(?i:major|maj|ma(?=[0-9]))|Δ|M|(?<!ma)j(?=[0-9])", "maj"),
    (r"(?i:augmented)|^\+5?|\+(?![0-9])", "aug"),
    (r"(?<=[0-9][(/,])(5|9|11|13)(?:aug)", r"#\1"),
    (r"(?<=[0-9][(/,])(5|9|13)-(?![0-9])", r"b\1"),
    (r"-(?=[0-9])", "b"),
    (r"\+(?=[0-9])", "#"),
    (r"6[/,]?9", "6/9"),
)
_NUMBER = "13|11|[24-79]"
_START = re.compile(r"(?P<triad>m(?!aj)|dim|aug|ø)?(?:[(/]?(?P<major>maj))?(?P<number>6/9|13|11|[5679])?")
_CHANGE = re.compile(
    rf"[(),/]|sus(?P<suspended>24|42|[24]|(?![0-9]))|sus(?P<stack>7|9|13)|no(?P<omitted>[359]|11)"
    rf"|(?P<add>add)?(?P<degree>[b#]?(?:{_NUMBER}))|(?:add)?(?P<word>maj7|aug|alt)"
)


def typed_quality(suffix: str) -> str | None:
    """The quality of `m7b5`, `7(#9,b13)` or `Δ`; None if that is no chord."""
    if len(suffix) > 40 or suffix.count("(") != suffix.count(")") or suffix.endswith(("/", ",")):
        return None
    for sign, plain in _SIGNS:
        suffix = re.sub(sign, plain, suffix)
    suffix = {"4": "sus4", "alt": "7alt", "4/7": "7sus4", "7/4": "7sus4"}.get(suffix, suffix.lower())
    start = _START.match(suffix)
    assert start
    triad, number = start["triad"] or "", start["number"] or ""
    if triad == "ø":
        stack = set(stacked("m", number or "7")) - {"5"} | {"b5"}
    else:
        stack = set(stacked(triad, number, bool(start["major"])))
    if start["major"] and triad and not number or number == "5" and (triad or start["major"]):
        return None
    added: set[str] = set()
    position = start.end()
    while position < len(suffix):
        if not (change := _CHANGE.match(suffix, position)):
            return None
        _apply(change, stack, added)
        position = change.end()
    intervals = set(map(semitones_of, stack | added))
    return quality_of(intervals) if len(intervals) > 1 else None


def _apply(change: re.Match[str], stack: set[str], added: set[str]) -> None:
    """An alteration takes the place of the stack's own degree, but never of one that was asked for."""
    if change["suspended"] is not None or change["stack"]:
        stack |= stacked("", change["stack"] or "") - {"5"}
        stack -= {"3", "b3"}
        added.update(change["suspended"] or "4")
    elif change["omitted"]:
        stack -= {degree for degree in stack if natural(degree) == change["omitted"]}
    elif change["word"] == "maj7":
        stack -= {"b7", "bb7"}
        added.add("7")
    elif change["word"] or change["degree"]:
        # A bare 7 is a flat seventh on any lead sheet.
        named = {"aug": "#5", "alt": "b7 #5 #9", "7": "b7", "#7": "7"}.get(change["word"] or change["degree"])
        degrees = (named or change["degree"]).split()
        added.update(degrees)
        if not change["add"]:
            stack -= set(map(natural, degrees))
