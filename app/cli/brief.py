"""The options that `graft`, `vary` and `blend` share, and the brief that they make."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import typer

from melograft.cli.terminal import opened
from melograft.engine.generation.plan.request import chords_or_source
from melograft.engine.music.harmony import Key
from melograft.engine.music.take import Brief, Pattern, Shape
from melograft.engine.music.typed import parse_key, parse_pitch_range
from melograft.engine.music.typed.shapes import parse_shape

_MODES = {"major": False, "minor": True}


def text_option(name: str, metavar: str, help: str) -> object:
    return typer.Option(name, metavar=metavar, help=help)


Target = Annotated[
    str,
    typer.Option(
        "-o", "--output", metavar="FILE", help="A .mid or .wav file, then -2, -3 and so on; or one .melograft project."
    ),
]
Bars = Annotated[str | None, text_option("--bars", "9-16", "Use only these bars of the song.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="The same seed gives the same takes.")]
Count = Annotated[int, typer.Option("--takes", min=1, max=100, metavar="N", help="How many different takes to write.")]
Freedom = Annotated[float, typer.Option(min=0, max=1, metavar="X", help="0 stays close to the song; 1 is wholly new.")]
Chords = Annotated[str, text_option("--chords", "CHORDS", 'follow, content, reference, new, or typed: "C G Am F".')]
NewKey = Annotated[
    str | None, text_option("--key", "KEY", 'Move the take to a key ("Bb", "F# minor"), or just major or minor.')
]
PitchRange = Annotated[str | None, text_option("--range", "A3-D5", "Keep the melody between these pitches.")]
Playing = Annotated[Pattern, typer.Option(help="A built-in band, in place of the song's own.")]
Lender = Annotated[Path | None, text_option("--band", "FILE", "Borrow this song's band.")]
Humanise = Annotated[bool, typer.Option("--humanise", "--humanize", help="Loosen the timing.")]
Explain = Annotated[bool, typer.Option("--explain", help="Print where each bar came from.")]
Shapes = Annotated[
    list[str] | None,
    text_option("--shape", "WORDS", 'Such as "higher, busier", or "chorus: much higher". It may be given again.'),
]


@dataclass(frozen=True)
class Options:
    """What was typed, which is checked before the wait for the models."""

    brief: Brief
    minor: bool | None  # asks only for a mode, on the song's own tonic
    band: Path | None

    @classmethod
    def typed(
        cls,
        brief: Brief,
        chords: str,
        key: str | None,
        pitch_range: str | None,
        shapes: list[str] | None,
        band: Path | None,
    ) -> Options:
        minor, shaped = _MODES.get((key or "").lower()), list(map(parse_shape, shapes or ()))
        brief = replace(
            brief,
            chords=chords_or_source(chords),
            key=parse_key(key) if key is not None and minor is None else None,
            pitch_range=None if pitch_range is None else parse_pitch_range(pitch_range),
            shape=Shape(
                *map(sum, zip(Shape(), *(shape for name, shape in shaped if not name), strict=True), strict=True)
            ),
            section_shapes=tuple((name, shape) for name, shape in shaped if name),
        )
        return cls(brief, minor, band)

    def brief_for(self, own: Key) -> Brief:
        key = self.brief.key if self.minor is None else Key(own.tonic, self.minor)
        return replace(self.brief, key=key, band=opened(self.band).sheet if self.band else None)
