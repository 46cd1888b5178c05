"""A form's sections: which ones a name means, the shape that each is given, and the content's bars that feed it."""

import numpy as np

from melograft.engine.errors import InvalidInput
from melograft.engine.generation.plan.outline import phrase_numbers
from melograft.engine.generation.plan.plan import NONE
from melograft.engine.music.form import Form, Phrase, Role
from melograft.engine.music.notes import Flags, Floats, Ints
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief

_SHORT_BARS = 16  # content this short is used in its own order, since its phrases are not sure


def named(form: Form, name: str) -> list[Phrase]:
    """The sung phrases with that letter or role."""
    wanted = name.strip().lower().replace(" ", "-")
    sung = [phrase for phrase in form.phrases if phrase.sung]
    if found := [phrase for phrase in sung if wanted in (phrase.letter.lower(), phrase.label.lower(), phrase.role)]:
        return found
    names = ", ".join(dict.fromkeys(phrase.role or phrase.letter for phrase in sung))
    raise InvalidInput(f"The form has no section {name[:40]!r}. It has: {names}.")


def shapes_of(form: Form, brief: Brief) -> Floats:
    """A `Shape` for each bar."""
    shapes = np.tile(np.array(brief.shape, float), (form.bar_count, 1))
    for name, shape in brief.section_shapes:
        shapes[[bar for phrase in named(form, name) for bar in phrase.span]] += shape
    return shapes.clip(-1, 1)


def other_roles(form: Form, content: Form) -> Flags:
    """For each bar of the form and each of the content, whether the content has bars of a more fitting role."""
    ours, theirs = (np.array([p.role or "" for p in each.phrases])[phrase_numbers(each)] for each in (form, content))
    return np.asarray((ours[:, None] != theirs) & (np.isin(ours, theirs) & (ours != ""))[:, None])


def fed_sections(content: Sheet, form: Form, hook: Phrase | None) -> dict[Phrase, range]:
    """For the first phrase of each letter of a typed form, the content's bars that it is made from, if any.

    A verse takes the content's verse and a chorus its chorus. Sections with no role take what is left, in order.
    `hook` is the phrase that must have the content's opening.
    """
    theirs = [phrase for phrase in content.form.phrases if phrase.sung and phrase.span.stop > content.opening]
    last = int(content.song.bar_of(content.tune)[-1])
    # A rest that completes a pair of bars belongs to the hook.
    stop = min(last + 1 + (last + 1 - content.opening) % 2, content.song.bar_count)
    short = stop - content.opening <= _SHORT_BARS
    has_roles = not short and {Role.VERSE, Role.CHORUS} <= {phrase.role for phrase in theirs}
    firsts: dict[str, Phrase] = {}
    for phrase in (phrase for phrase in form.phrases if phrase.sung):
        firsts.setdefault(phrase.letter, phrase)
    order = [phrase for phrase in firsts.values() if not hook or phrase.letter != hook.letter]

    fed = {hook: range(content.opening, stop)[: hook.bars]} if hook else {}
    for phrase in order:
        used = {bar for bars in fed.values() for bar in bars}
        letters = {other.letter for other in theirs if other.first_bar in used}
        unused = [other for other in theirs if other.first_bar not in used and other.letter not in letters]
        if has_roles and phrase.role:
            start = next((other.first_bar for other in theirs if other.role == phrase.role), stop)
            end = next(
                (p.first_bar for p in content.form.phrases if p.first_bar > start and p.role != phrase.role), stop
            )
        elif short:
            start, end = max(used, default=content.opening - 1) + 1, stop
        else:
            start, end = next((other.first_bar for other in unused if other.role != Role.INTRO), stop), stop
        if (bars := range(max(start, content.opening), min(end, stop))[: phrase.bars]) and bars.start not in used:
            fed[phrase] = bars
    return fed or {order[0]: range(content.opening, stop)[: order[0].bars]}


def sources_of(form: Form, fed: dict[Phrase, range]) -> Ints:
    """The content's bar for each bar of the form. One that echoes another follows that instead."""
    sources = np.full(form.bar_count, NONE)
    for phrase, bars in fed.items():
        sources[phrase.span[: len(bars)]] = bars
    sources[[echo.bar for echo in form.echoes]] = NONE
    return sources
