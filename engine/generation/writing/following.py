"""What each draw of a bar is told to follow, and how closely: an earlier bar of its take, and a bar of the content."""

from collections.abc import Sequence

import numpy as np
import torch

from melograft.engine.generation.plan.outline import KINSHIP
from melograft.engine.generation.plan.plan import ANY, NONE, Plan
from melograft.engine.generation.vae.attention import Level, level_of, posterior
from melograft.engine.generation.vae.sampling import Pointers
from melograft.engine.generation.writing.profiles import profiles_of
from melograft.engine.generation.writing.sketch import Sketch
from melograft.engine.music.notes import Floats, Ints

_STRAY = 0.2  # how far the draws of one bar differ in kinship
_TAKES_AFTER = Level.EXACT + np.array([-1.6, 0.5, -0.9, -0.2, -2.3])
# What must give way in rhythm, contour and pitch: to a change of height, density or leaps, and to other chords.
_GIVES_WAY = np.array([[0, 0.1, 0.9], [0.5, 0.5, 0.3], [0, 0.5, 0.5], [0, 0.3, 1]])


def _levels(kinship: Floats) -> Ints:
    return level_of(torch.as_tensor(kinship, dtype=torch.float32)).numpy()


class Following:
    def __init__(self, plan: Plan, sketch: Sketch, rngs: Sequence[np.random.Generator]) -> None:
        self.plan, self.sketch, self.rngs = plan, sketch, rngs
        self.echoes = {echo.bar: echo for echo in plan.outline.form.echoes if echo.relation in KINSHIP}
        if (kinships := plan.outline.kinships) is not None:
            self.logits = posterior(torch.as_tensor(kinships[None]), torch.as_tensor(plan.outline.counts[None]))[
                0
            ].numpy()

    def kinships(self, bar: int) -> Floats | None:
        """How the form has the bar stand to each other bar, if it says."""
        kinships = self.plan.outline.kinships
        if kinships is None or self.plan.sources[bar] == NONE and not self.plan.settled[bar]:
            return None
        wanted = 1 - (1 - kinships[bar]) * self.sketch.stretch
        # A bar that must change cannot be as like the bars that stay as it was.
        most = min(self.plan.closeness[bar] + 0.15, 1) - np.abs(self.plan.shapes[bar, :3]) @ _GIVES_WAY[:3]
        if self.plan.sources[bar] >= 0 or self.plan.shapes[bar, :3].any():
            wanted[self.plan.settled] = np.minimum(wanted[self.plan.settled], np.maximum(most, 0.3))
        return np.asarray(wanted)

    def echo(self, bar: int, draws: int) -> Pointers | None:
        """Draws of the attention from a song's posterior; or what a typed form states; or None, to ask the prior."""
        plan, size = self.plan, (len(self.rngs), draws, 2)
        if (kinships := self.kinships(bar)) is not None:
            logits = self.logits[bar, : bar + 1] + np.array([rng.normal(size=(draws, bar + 1, 1)) for rng in self.rngs])
            logits[:, :, self.sketch.held_back[bar, : bar + 1]] = -np.inf
            pointers = logits.argmax(2)
            return Pointers(
                pointers, np.where(pointers[..., None] == bar, Level.NEW, _levels(kinships[pointers, [0, 1]]))
            )
        if not plan.blend and (echo := self.echoes.get(bar)):
            return Pointers(
                np.full(size, echo.source), np.tile(_levels(np.array(KINSHIP[echo.relation][:2])), (*size[:2], 1, 1))
            )
        return None if plan.sources[bar] == NONE else Pointers.none(*size[:2])

    def content(self, bar: int, sources: Ints, echo: Pointers | None) -> Pointers:
        """The first draw asks for just the closeness that the plan does."""
        plan, size, draws = self.plan, (*sources.shape, 3), sources.shape[1]
        if plan.blend:
            return Pointers(sources, np.full(size, Level.BLEND if plan.blend[1] % 1 else Level.CODE))
        if plan.sources[bar] == NONE or plan.settled[bar]:
            return Pointers(sources, np.full(size, Level.ABSENT))
        stray = np.array(
            [rng.normal(0, _STRAY, (draws, 1, 1)) + rng.normal(0, _STRAY, (draws, 2, 1)) for rng in self.rngs]
        )
        stray[:, 0] = 0
        closeness = self.sketch.closeness[:, bar, None, None, None]
        # A tune is known more by its rhythm than by its pitches, so the rhythm goes last.
        kinship = (
            closeness + (1 - closeness) * np.array([0.2, 0, -0.1]) + np.where(closeness < 1, stray, -np.abs(stray))
        )
        kinship -= np.abs(plan.shapes[bar, :3]) @ _GIVES_WAY[:3]
        if plan.over_other_chords[bar]:
            followed = plan.content[sources]
            misfit = profiles_of(plan.in_place(bar, followed))["clash"] - profiles_of(followed)["clash"]
            kinship -= np.maximum(misfit, 0)[..., None] * _GIVES_WAY[3]
        levels = _levels(kinship)
        if plan.sources[bar] == ANY and echo:
            # A half that takes after an earlier bar needs nothing of the content. The draws differ in how closely.
            least = np.resize(_TAKES_AFTER, draws)[:, None]
            levels[echo.levels.mean(-1) > least] = Level.ABSENT
        return Pointers(sources, levels)
