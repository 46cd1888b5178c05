"""Where each bar of a take came from."""

from melograft.engine.generation.plan.outline import Outline
from melograft.engine.generation.search.draft import INVENTED
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.notes import Ints
from melograft.engine.music.take import Making, Origin


def origins(content: Transcript, bars: Bars, timing_bars: Ints, outline: Outline) -> tuple[Origin, ...]:
    def origin(bar: int) -> Origin:
        written, like = bars[bar], int(timing_bars[bar])
        if not outline.sung[bar]:
            return Origin(Making.REST)
        if outline.repeats[bar] < bar:
            return Origin(Making.REPEATED, int(outline.repeats[bar]))
        if tokens.same_notes(written, content.bars[like]):
            return Origin(Making.COPIED, like)
        if written["source"] == INVENTED:
            return Origin(Making.INVENTED)
        return Origin(Making.VARIED if written["inherited"] else Making.RESHAPED, int(written["source"]))

    return tuple(map(origin, range(len(bars))))
