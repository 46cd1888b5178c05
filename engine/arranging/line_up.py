"""Which of a band's bars are played in each section of a take, and how hard."""

from dataclasses import dataclass

import numpy as np

from melograft.engine.arranging.band import Band, Section
from melograft.engine.arranging.lead_sheet import LeadSheet
from melograft.engine.music.form import Phrase, Role
from melograft.engine.music.notes import Flags, Ints

# How full the band should be, from the lightest that it plays (0) to the fullest (1).
_FULLNESS = {
    Role.INTRO: 0.2,
    Role.VERSE: 0.1,
    Role.PRE_CHORUS: 0.45,
    Role.CHORUS: 0.6,
    Role.BRIDGE: 0.3,
    Role.INSTRUMENTAL: 0.6,
    Role.OUTRO: 0.5,
}
_GROWTH, _AT_THE_END = 0.2, 0.9  # the growth is from the first section to the last
_OTHER_KIND, _OTHER_ROLE, _OWN_TUNE, _UNSTEADY, _DRUMS_LEAVE, _NO_CONTRAST = 1.0, 0.2, 0.5, 0.3, 0.5, 0.1
_SHORTEST, _USUAL_BARS, _EVEN = 4, 8, 0.15
SILENT = -1


@dataclass(frozen=True)
class Turn:
    """The band's playing in one section of a take."""

    span: range
    bars: Ints  # the band's bar for each, or SILENT
    drum_bars: Ints
    players: Flags  # by part
    lift: float = 0  # how much fuller the section should be than those bars are, from -1 to 1
    own_tune: bool = False  # the tune is the one that the band had there
    wants_hook: bool = False  # nobody sings, and the band has no riff to play instead


def turns_for(band: Band, lead: LeadSheet, own: bool) -> list[Turn]:
    """`own` is for the band of the song that the lead sheet's bars were taken from."""
    copied = np.where(lead.same_tune & own, lead.backing_bars, SILENT)
    phrases, turns = list(lead.form.phrases), list[Turn]()
    if len(phrases) > 1 and phrases[0].bars == 1 and not phrases[0].sung:  # a lead-in
        phrases.pop(0)
    groups = _grouped(phrases)
    roles = _roles(groups, lead)
    fullness = _fullness(band.sections)
    last_sung = next((group for group in reversed(groups) if group[0].sung), None)
    before: Section | None = None
    has_drums = False
    for index, (group, role) in enumerate(zip(groups, roles, strict=True)):
        span, sung = range(group[0].first_bar, group[-1].span.stop), group[0].sung
        is_last_chorus = role == Role.CHORUS and role not in roles[index + 1 :]
        wanted = 1 if is_last_chorus else _FULLNESS[role] + _GROWTH * index / len(groups)
        if sung and index and group is last_sung:  # a song that ends on a verse, as AABA does, still ends full
            wanted = max(wanted, _AT_THE_END)
        options = [_looped(section.bars, len(span)) for section in band.sections]
        costs = [
            abs(full - wanted)
            + _OTHER_KIND * (section.sung != sung)
            + _OTHER_ROLE * (section.role not in (role, None))
            + _UNSTEADY * (1 - section.steady)
            + _DRUMS_LEAVE * (has_drums and not section.drums)
            + _NO_CONTRAST * (section is before and role != roles[index - 1])
            - _OWN_TUNE * float(np.mean(bars == copied[span])) * sung
            for section, full, bars in zip(band.sections, fullness, options, strict=True)
        ]
        best = int(np.argmin(costs))
        before, bars = band.sections[best], options[best]
        has_drums |= before.drums
        drum_bars = _with_fill(band, bars) if before.drums and index < len(groups) - 1 else bars
        lift = wanted - fullness[best] if len(set(roles)) > 1 else 0
        wants_hook = not sung and before.sung and len(span) >= _SHORTEST
        turns.append(Turn(span, bars, drum_bars, before.players, lift, bool((bars == copied[span]).all()), wants_hook))
    if turns[0].span.start:
        turns.insert(0, Turn(range(1), copied[:1], copied[:1], turns[0].players, own_tune=True))
    return turns


def _grouped(phrases: list[Phrase]) -> list[list[Phrase]]:
    """The band plays on through a short phrase, and through one that answers the last."""
    groups = [phrases[:1]]
    for phrase in phrases[1:]:
        first, bars = groups[-1][0], sum(each.bars for each in groups[-1])
        alike = phrase.letter == first.letter or phrase.role and phrase.role == first.role
        short = phrase.bars < _SHORTEST or bars < _SHORTEST and phrase.sung == first.sung
        if short and (first.sung or not phrase.sung) or alike and bars + phrase.bars <= _USUAL_BARS:
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return groups


def _roles(groups: list[list[Phrase]], lead: LeadSheet) -> list[Role]:
    """Where the form names none, its first letter is the verse, and the highest of the others the chorus."""
    pitches: dict[str, list[int]] = {}
    for phrase in (group[0] for group in groups if group[0].sung):
        ticks = lead.grid.lines[[phrase.first_bar, phrase.span.stop]]
        pitches.setdefault(phrase.letter, []).extend(lead.tune.starting_in(*ticks).pitch.tolist())
    verse, *others = pitches or [""]
    chorus = max(others, key=lambda letter: np.mean(pitches[letter] or [0]), default=None)

    def guessed(index: int, phrase: Phrase) -> Role:
        if phrase.sung:
            return {verse: Role.VERSE, chorus: Role.CHORUS}.get(phrase.letter, Role.PRE_CHORUS)
        return {0: Role.INTRO, len(groups) - 1: Role.OUTRO}.get(index, Role.INSTRUMENTAL)

    return [group[0].role or guessed(index, group[0]) for index, group in enumerate(groups)]


def _fullness(sections: tuple[Section, ...]) -> list[float]:
    """Each section's place between the lightest and the fullest that are sung. A band that never varies is midway."""
    weights = [section.weight for section in sections if section.sung] or [section.weight for section in sections]
    spread = max(max(weights) - min(weights), _EVEN * max(weights), 1e-9)
    return [0.5 + (section.weight - (max(weights) + min(weights)) / 2) / spread for section in sections]


def _looped(bars: Ints, count: int) -> Ints:
    """The section cut or repeated to that length. It keeps its own last bar, which leads on."""
    if count < _SHORTEST or len(bars) < _SHORTEST:
        return np.resize(bars, count)
    return np.append(np.resize(bars[: len(bars) // 2 * 2], count - 1), bars[-1])


def _with_fill(band: Band, bars: Ints) -> Ints:
    if bars[-1] in band.fills or not len(band.fills) or len(bars) < _SHORTEST:
        return bars
    return np.append(bars[:-1], band.fills[np.abs(band.weights[band.fills] - band.weights[bars[-1]]).argmin()])
