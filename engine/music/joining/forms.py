"""The phrases and echoes of bars that have been put in another order. A negative entry is an empty bar."""

from collections.abc import Iterator
from dataclasses import replace

from melograft.engine.music.form import Echo, Form, Phrase, Relation


def laid_form(form: Form, order: list[int], pickups: dict[int, int]) -> Form:
    """`pickups` has the ticks of those that were moved, by their new bar. Empty bars join the phrase before them."""
    owners = [phrase for phrase in form.phrases for _ in phrase.span]
    starts: dict[int, Phrase] = {} if order[0] >= 0 else {0: Phrase(0, 1, "i")}
    latest = None
    for place, bar in enumerate(order):
        if bar >= 0:
            own = owners[bar]
            if latest is None or owners[latest] is not own or (latest, bar) == (own.span[-1], own.first_bar):
                starts[place] = own
            latest = bar
    phrases = []
    for (first, own), stop in zip(starts.items(), [*list(starts)[1:], len(order)], strict=True):
        in_step = all(new == old for new, old in zip(order[first:stop], own.span, strict=False))
        pickup = pickups.get(first, own.pickup_ticks if order[first] == own.first_bar else 0)
        phrases.append(replace(own, first_bar=first, bars=stop - first, pickup_ticks=pickup, link=own.link * in_step))
    echoes = {echo.bar: echo for echo in _echoes(form, order, owners)}
    return Form(tuple(phrases), tuple(echoes[bar] for bar in sorted(echoes)))


def _echoes(form: Form, order: list[int], owners: list[Phrase]) -> Iterator[Echo]:
    """A bar that now comes before the one that it echoed is echoed by it. Later ones outrank earlier ones."""
    first_use: dict[int, int] = {}
    for place, bar in enumerate(order):
        if bar >= 0 and first_use.setdefault(bar, place) != place and owners[bar].sung:
            yield Echo(place, first_use[bar], Relation.REPEAT)
    for echo in sorted(form.echoes, key=lambda echo: echo.corrected):
        if echo.bar in first_use and echo.source in first_use:
            source, bar = sorted((first_use[echo.bar], first_use[echo.source]))
            yield replace(echo, bar=bar, source=source)
