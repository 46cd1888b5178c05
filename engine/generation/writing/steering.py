"""What the network is told and what it is leant on to do, bar by bar: a plan's cues, the shape, a chorus's lift."""

from collections.abc import Sequence

import numpy as np

from melograft.engine.generation.plan.outline import phrase_numbers
from melograft.engine.generation.plan.plan import ANY, NONE, Plan
from melograft.engine.generation.tokens.bars import PAUSE, PITCHES, STEP, WHITE_KEYS, Bars, Breath
from melograft.engine.generation.tokens.chord_names import NAMED_CHORDS, chord_names
from melograft.engine.generation.tokens.cues import CUE_SIZES, TRAITS, WIDEST_STEP, Cadence, Cue, place_cues, traits
from melograft.engine.generation.vae.drafts import Drafts
from melograft.engine.generation.vae.sampling import BARRED, Leanings, choice
from melograft.engine.generation.writing.profiles import Profiles
from melograft.engine.music.form import Phrase, Role
from melograft.engine.music.grid import BEAT
from melograft.engine.music.notes import Floats, Ints

# How far a shape of 1 moves each trait's cue: a fourth in pitch, not quite twice the notes, four skips in ten.
_REACH = np.array([[5, 0, 0, 0, 0], [0, 3.5, 0, 0, 0], [0, 0, 4, 0, 0], [0, 0, 0, 0, 0]])
_LIFT = (3.5, 7)  # semitones from a verse up to its chorus
_TRIPLETS = 6.0  # log odds, times their share of the content's notes
_LEEWAY = 0.2  # of a reach; bars that all met their traits exactly would have no contour
_LED_BACK = 0.08  # log odds for each semitone of pitch and of drift
_BUSIER = 0.5  # log odds of a note at each step, for a density of 1
_WIDEST_PHRASE, _HEADROOM = 17, 6
_SHUN = -6.0  # log odds against what is not quite ruled out
_ROOTS = np.array([chord.root if chord else -1 for chord in NAMED_CHORDS])
_MINOR = np.array([bool(chord and (chord.root + 3) % 12 in chord.tones) for chord in NAMED_CHORDS])
_TRIADS = 2 * _ROOTS + _MINOR
_AT_REST = np.array([bool(c and not c.inversion and c.quality in ("maj", "min", "maj7", "min7")) for c in NAMED_CHORDS])


def plan_cues(plan: Plan) -> Ints:
    outline = plan.outline
    cues = place_cues(plan.bars, outline.form.phrases)
    breath = np.where(outline.gaps >= PAUSE, Breath.PAUSES, Breath.FLOWS) * ~np.isnan(outline.gaps)
    cues[:, Cue.BREATH] = np.where(outline.closes, Breath.CLOSES, breath)
    cues[outline.last, Cue.BREATH] = Breath.ANY
    ending = [not limits.closing.all() for limits in plan.limits]
    cues[ending, Cue.BREATH], cues[ending, Cue.CADENCE] = Breath.CLOSES, Cadence.FULL
    cues[1:, Cue.BREATH_BEFORE] = cues[:-1, Cue.BREATH]
    cues[:, Cue.SUNG] = outline.sung & [limits.sung for limits in plan.limits]
    return cues


class Steering:
    def __init__(self, plan: Plan, drafts: Drafts, cues: Ints, rngs: Sequence[np.random.Generator]) -> None:
        self.plan, self.drafts, self.plan_cues, self.rngs = plan, drafts, cues, rngs
        content = np.append(plan.content, plan.blend[0]) if plan.blend else plan.content
        self.phrase_of = phrase_numbers(plan.outline.form)
        self.overall = traits(content, np.zeros(len(content), np.int64))[0]
        self.local = traits(content, np.arange(len(content)) // 2)
        self._unled: Phrase | None = None
        self._phrase_traits: dict[Phrase, Ints] = {}

        # A division of the beat, or a chromatic note, must be more than a slip for new bars to use it.
        _, step = np.nonzero(content["pitch"])
        pitch = content["pitch"][content["pitch"] > 0].astype(np.int64)
        self.compound = bool(content["compound"].mean() > 0.5)
        usual = np.flatnonzero(np.bincount(step % BEAT) > 0.02 * len(step))
        self.divisions = [*usual, *((0, 4, 8) if self.compound else (0, 6))]
        # Few training songs mix triplets with even notes, so the network needs urging to go on with them.
        on_thirds = np.isin(STEP % BEAT, (4, 8)) & (not self.compound)
        self.triplets = _TRIPLETS * on_thirds * on_thirds[step].mean()
        classes = np.union1d(WHITE_KEYS % 12, np.flatnonzero(np.bincount(pitch % 12) > 0.03 * len(pitch)))
        self.outside_chord = _SHUN * ~np.isin(np.arange(PITCHES) % 12, classes)
        low, middle, high = np.percentile(pitch, (1, 50, 99))
        self.compass = min(low, middle - 10), max(high, middle + 13)

    def cues(self, bar: int) -> Ints:
        """For each take."""
        plan, source = self.plan, int(self.plan.sources[bar])
        cues = np.tile(self.plan_cues[bar], (len(self.rngs), 1))
        shape, phrase = plan.shapes[bar], plan.outline.form.phrases[self.phrase_of[bar]]
        if source == ANY:
            cues[:, Cue.LEAPS : Cue.SPLIT] = self.overall[Cue.LEAPS - Cue.REGISTER :]
        elif (
            source == NONE and not self.drafts.bars["pitch"][:, :bar].any()
        ):  # there is nothing yet to take a style from
            self._unled = phrase
        if phrase == self._unled:
            cues[:, TRAITS] = self.overall
        if shape[:3].any():
            cues[:, Cue.LOCAL] = source >= 0
            usual = (
                self._drawn_traits(bar, phrase)
                if source == NONE
                else self.local[source]
                if source >= 0
                else self.overall
            )
            usual = np.where(usual > 0, usual, np.maximum(self.overall, 1))
            cues[:, TRAITS] = np.rint(usual + shape @ _REACH).clip(1, np.array(CUE_SIZES[TRAITS]) - 1)
        elif source == NONE and phrase.role in (Role.VERSE, Role.CHORUS):
            cues[:, Cue.REGISTER] = self._drawn_traits(bar, phrase)[:, 0]
        if source == NONE and self.overall[-1] > 2:  # half or more of the content's chords are rich
            cues[:, Cue.RICHNESS] = self.overall[-1]
        return np.asarray(cues)

    def misses(self, bar: int, cues: Ints, profiles: Profiles) -> Floats:
        """How far each option is from the traits that were asked for, in units of a shape's reach."""
        notes, usual = profiles["notes"].clip(1), 1.25 * profiles["steps"] / BEAT
        density = 9 + 4 * np.log2(notes / usual)
        found = np.stack([profiles["height"], density, 1 + 10 * profiles["skips"]], -1)
        wanted = cues[:, None, Cue.REGISTER : Cue.STAYS]
        amounts = self.plan.shapes[bar, :3]
        misses = np.abs(found - wanted) / _REACH.diagonal()[:3] - _LEEWAY
        return np.asarray(misses.clip(0) @ np.where(amounts, 1, 0.4) * amounts.any())

    def leanings(self, bar: int) -> Leanings:
        plan, written, source = self.plan, self.drafts.bars, self.plan.sources[bar]
        density, phrase = plan.shapes[bar, 1], plan.outline.form.phrases[self.phrase_of[bar]]
        finer = ((2, 6, 10) if self.compound else (3, 9)) if density > 0 else ()
        allowed = np.isin(STEP % BEAT, [*self.divisions, *finer]) | (source >= 0) & (
            plan.content["pitch"][max(source, 0)] > 0
        )
        so_far = written["pitch"][:, max(phrase.first_bar, bar - 8) : bar].astype(np.int64)
        # A new section that has started every bar on the downbeat is led off it before its last bar.
        plods = so_far[..., 0].all(1) & (source == NONE and 4 <= so_far.shape[1] < phrase.bars - 1)
        return Leanings(
            BARRED / 2 * ~allowed + _BUSIER * density + self.triplets,
            BARRED / 2 * plods / max(phrase.span[-1] - bar, 1) ** 4,
            _SHUN / 2 * self._beyond_compass(bar, so_far) + self._lift(bar, phrase),
            self.outside_chord + _SHUN / 8 * plan.over_other_chords[bar],
            self._chord_leanings(bar, phrase, written),
        )

    def _lift(self, bar: int, phrase: Phrase) -> Floats:
        """A verse or chorus that has drifted from its register is led back, so that the chorus does lie higher."""
        aimed = phrase.role in (Role.VERSE, Role.CHORUS) and phrase in self._phrase_traits
        if not aimed or self.plan.shapes[bar, 0]:
            return np.zeros(PITCHES)
        register = self._phrase_traits[phrase][:, :1]
        pitch = self.drafts.bars["pitch"][:, max(min(phrase.first_bar, bar - 1), 0) : bar].astype(np.int64)
        sung = pitch > 0
        drift = np.where(sung, pitch - register[..., None], 0).sum((1, 2)) / sung.sum((1, 2)).clip(1)
        above = np.arange(PITCHES) - register
        return np.asarray(-_LED_BACK * drift.clip(-3, 3)[:, None] * above.clip(-6, 6))

    def _beyond_compass(self, bar: int, phrase: Ints) -> Floats:
        """How far each pitch is from the bar that is followed; or else from the content, and from the phrase so far."""
        plan, pitch = self.plan, np.arange(PITCHES)
        rise, source = _REACH[0, 0] * plan.shapes[bar, 0], plan.sources[bar]
        low = np.maximum(phrase.max((1, 2), initial=0) - _WIDEST_PHRASE, self.compass[0] + min(rise, 0))
        high = np.where(phrase > 0, phrase, PITCHES).min((1, 2), initial=PITCHES) + _WIDEST_PHRASE
        high = np.minimum(high, self.compass[1] + max(rise, 0))
        if source >= 0 and len(own := plan.content["pitch"][source][plan.content["pitch"][source] > 0]):
            # Notes that only bend to other chords find a chord tone within a step.
            bends = plan.over_other_chords[bar] and plan.closeness[bar] == 1
            room = WIDEST_STEP if bends else _HEADROOM
            low[:], high[:] = int(own.min()) - room + rise, int(own.max()) + room + rise
        below, above = low[:, None] - pitch, pitch - high[:, None]
        beyond = np.maximum(below, above)
        return np.asarray(beyond.clip(0, 3) * (not plan.blend))

    def _chord_leanings(self, bar: int, phrase: Phrase, written: Bars) -> Floats:
        plan = self.plan
        leanings = np.zeros((len(written), 2, len(NAMED_CHORDS)))
        if plan.keeps_chords[bar]:
            return leanings
        home = 19 * int(plan.bars["minor"][bar])
        if plan.sources[bar] == NONE and bar:  # the longer a chord has lasted, the more it is shunned
            recent = _TRIADS[chord_names(written[:, max(bar - 3, 0) : bar])].reshape(len(written), -1)[:, ::-1]
            bars = (recent == recent[:, :1]).cumprod(1).sum(1, keepdims=True) / 2
            leanings += (_SHUN * (bars / 3) ** 2 * (recent[:, :1] == _TRIADS))[:, None]
        if plan.keeps_chords[bar + 1 : bar + 2].any() and self.plan_cues[bar + 1, Cue.CADENCE] == Cadence.FULL:
            leanings[:, 1] += _SHUN * (home == _TRIADS)
        if phrase.role == Role.BRIDGE and bar == phrase.first_bar and plan.sources[bar] == NONE:
            starts = [other.first_bar for other in plan.outline.form.phrases if other.sung and other.first_bar < bar]
            used = _TRIADS[chord_names(written[:, starts])[..., 0, None]]
            leanings += (_SHUN * ((used == _TRIADS).any(1) | (home == _TRIADS)))[:, None]
        if plan.old_chords is not None:
            leanings += _SHUN / 2 * (_TRIADS[chord_names(plan.old_chords[bar : bar + 1])].T == _TRIADS)
        if self.plan_cues[bar, Cue.CADENCE] == Cadence.FULL:
            leanings[:, 1] = BARRED * ~(_AT_REST & (home == _TRIADS))
        return leanings

    def _drawn_traits(self, bar: int, phrase: Phrase) -> Ints:
        """The prior's draw for a phrase, in which a chorus lies above its verse."""
        if phrase not in self._phrase_traits:
            vae = self.drafts.vae
            logits = list(vae.context.traits(self.drafts.state_at(bar)[:, 0]))
            other = {Role.CHORUS: Role.VERSE, Role.VERSE: Role.CHORUS}.get(phrase.role) if phrase.role else None
            theirs = [
                bar for each in self.plan.outline.form.phrases if other and each.role == other for bar in each.span
            ]
            pitch = self.drafts.bars["pitch"][:, theirs].astype(np.int64)
            if pitch.any():
                counts = (pitch > 0).sum((1, 2)).clip(1)
                middles = pitch.sum((1, 2)) / counts
                lift = np.arange(PITCHES) - middles[:, None]
                lift *= 1 if phrase.role == Role.CHORUS else -1
                beyond = abs(lift - lift.clip(_LIFT[0], _LIFT[1]))
                logits[0] = logits[0] + vae.tensor(BARRED * beyond)
            luck = vae.tensor(np.array([rng.uniform(1e-6, 1, (len(logits), 1)) for rng in self.rngs]))
            drawn = [choice(x, luck[:, index], 0.05).cpu().numpy() for index, x in enumerate(logits)]
            self._phrase_traits[phrase] = np.column_stack(drawn)
        return self._phrase_traits[phrase]
