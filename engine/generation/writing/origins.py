"""Where each bar of a take came from."""

from melograft.engine.generation.plan.plan import Plan
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.writing.writer import Written
from melograft.engine.music.notes import Ints
from melograft.engine.music.take import Making, Origin

_KNOWN_AGAIN = 0.55  # the kinship from which a listener would tie one bar to another


def origins(plan: Plan, written: Written, nearest: Ints) -> tuple[Origin, ...]:
    """`nearest` is the content's bar that each is most like."""

    def origin(bar: int) -> Origin:
        like = int(nearest[bar])
        if not written.bars["pitch"][bar].any():
            return Origin(Making.REST)
        if plan.outline.repeats[bar] < bar:
            return Origin(Making.REPEATED, int(plan.outline.repeats[bar]))
        if tokens.same_notes(written.bars[bar], plan.content[like]):
            return Origin(Making.COPIED, like)
        to_content, earlier = written.to_content[bar, like], written.to_take[bar, :bar]
        if earlier.max(initial=0) > max(to_content + 0.01, _KNOWN_AGAIN):
            same = tokens.same_notes(written.bars[bar], written.bars[earlier.argmax()])
            return Origin(Making.REPEATED if same else Making.VARIED, int(earlier.argmax()))
        return Origin(Making.RESHAPED, like) if to_content > _KNOWN_AGAIN else Origin(Making.INVENTED)

    return tuple(map(origin, range(len(written.bars))))
