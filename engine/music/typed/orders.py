"""A typed order of a song's own sections: `A B A B B`, or `intro, verse 1, chorus x2`."""

import re
from collections import Counter, defaultdict

from melograft.engine.errors import InvalidInput
from melograft.engine.music.form import Form
from melograft.engine.music.sections import sections
from melograft.engine.music.typed.text import TIMES, check_length, quoted, tidied, times_in

_GAP = r"[\s,;|>.-]*"
_LETTER = r"[A-Z]'*(?![a-z]{2})|[a-z]'*(?![a-z])"


def parse_order(text: str, form: Form) -> list[range]:
    """The bars of each section that is named.

    A name or letter that the song has several times stands for each in turn, and then for the last again.
    """
    names, letters = _by_name(form), _by_letter(form)
    words = "".join(rf"(?i:{re.escape(name)})(?![^\W_xX])|" for name in sorted(names, key=len, reverse=True))
    item = re.compile(rf"({words}{_LETTER})(?: ?\(?({TIMES})\)?)?{_GAP}")
    rest = re.sub(f"^{_GAP}", "", tidied(text))
    order: list[range] = []
    turns: Counter[range] = Counter()
    while rest or not order:
        found = item.match(rest)
        choices = found and (letters.get(found[1]) or names.get(found[1].lower()) or letters.get(found[1].upper()))
        if not (found and choices):
            unknown = found[1] if found else re.split("[ ,;|]", rest)[0]
            raise InvalidInput(f"The song has no section {quoted(unknown)}. It has {_listed(form)}.")
        for _ in range(times_in(found[2]) if found[2] else 1):
            order.append(choices[min(turns[choices[0]], len(choices) - 1)])
            turns[choices[0]] += 1
        check_length(sum(map(len, order)) - form.bar_count)
        rest = rest[found.end() :]
    return order


def _by_name(form: Form) -> dict[str, list[range]]:
    """Under its name, its role, and either with a number: `chorus 2`."""
    found = defaultdict(list)
    for section in sections(form):
        first = section.phrases[0]
        for name in {tidied(section.name).lower(), first.role or ""} - {first.label.lower(), ""}:
            found[name].append(section.bars)
    numbered = {f"{name} {n}": [bars] for name, spans in found.items() for n, bars in enumerate(spans, 1)}
    return numbered | found


def _by_letter(form: Form) -> dict[str, list[range]]:
    """A stands for A' too, where the song has no plain A."""
    labels, letters = defaultdict(list), defaultdict(list)
    for phrase in form.phrases:
        labels[phrase.label].append(phrase.span)
        letters[phrase.letter].append(phrase.span)
    return {**letters, **labels}


def _listed(form: Form) -> str:
    def described(name: str, labels: str) -> str:
        return name if name == labels else f"{name} ({labels})"

    each = (described(x.name, " ".join(phrase.label for phrase in x.phrases)) for x in sections(form))
    return ", ".join(dict.fromkeys(each))
