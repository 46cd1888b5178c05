"""Whole folders of songs, on all cores. Outcomes come in order as they finish, and one bad file never stops a run."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

lazy from joblib import Parallel, cpu_count, delayed

import melograft
from melograft.engine.errors import EngineError, UnreadableMidi, UnwritableFile
from melograft.engine.files.atomic import protect
from melograft.engine.melody.find import rank_parts
from melograft.engine.music.song import Song
from melograft.songs import mirrored, open_song, sung_melody

Files = tuple[Path, ...]
MELODY_WAV = "-melody.wav"


@dataclass(frozen=True)
class Candidate:
    """A part that may carry the melody. Its track and channel count from 0."""

    track: int
    channel: int
    name: str
    confidence: float


@dataclass(frozen=True)
class Outcome[Result]:
    path: Path
    result: Result | None = None
    error: str | None = None
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Run[Result]:
    """Work on many songs, which is done as it is iterated."""

    work: Callable[[Song, Path, Files], Result]
    outputs: dict[Path, Files]
    here: Path = field(default_factory=Path.cwd)  # where relative paths start

    def __post_init__(self) -> None:
        protect(self.outputs, (output for outputs in self.outputs.values() for output in outputs))

    def __len__(self) -> int:
        return len(self.outputs)

    def __iter__(self) -> Iterator[Outcome[Result]]:
        jobs = ((self.work, path, outputs, self.here) for path, outputs in self.outputs.items())
        if len(self) <= 1:
            yield from (_attempt(*job) for job in jobs)
            return
        # joblib would scold a reader who stops early, as `melograft find . | head` does.
        warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning, "joblib")
        workers = Parallel(min(len(self), cpu_count()), return_as="generator")
        yield from workers(delayed(_attempt)(*job) for job in jobs)


def find_all(*paths: str | Path) -> Run[tuple[Candidate, ...]]:
    """Each song's melody part and then its runner-up. A song with no tune has no candidates."""
    return Run(_candidates, _planned(paths, Path(), ()))


def extract_all(*paths: str | Path, into: str | Path) -> Run[Files]:
    """Write each melody alone as MIDI, in folders that mirror the songs' own."""
    return Run(partial(_in_new_folder, extract), _planned(paths, Path(into), (".mid",)))


def render_all(*paths: str | Path, into: str | Path, pair: bool = False) -> Run[Files]:
    """Write each song as WAV; with `pair`, its melody alone beside it, equally long."""
    return Run(
        partial(_in_new_folder, render), _planned(paths, Path(into), (".wav", MELODY_WAV) if pair else (".wav",))
    )


def extract(song: Song, path: Path, outputs: Files, part: int | None = None) -> Files:
    melograft.write_midi(melograft.melody_alone(song, sung_melody(song, path, part)), outputs[0])
    return outputs


def render(song: Song, path: Path, outputs: Files, part: int | None = None) -> Files:
    """A second output gets the melody alone."""
    if len(outputs) > 1:
        melograft.render_wav(melograft.melody_alone(song, sung_melody(song, path, part)), outputs[1])
    melograft.render_wav(song, outputs[0])
    return outputs


def _candidates(song: Song, path: Path, outputs: Files) -> tuple[Candidate, ...]:
    melody = rank_parts(song)
    ranked = [] if melody.part is None else [index for index in (melody.part, melody.runner_up) if index is not None]
    parts = ((song.parts[index], melody.confidences[index]) for index in ranked)
    return tuple(Candidate(part.track, part.channel, part.name, confidence) for part, confidence in parts)


def _planned(paths: tuple[str | Path, ...], folder: Path, endings: tuple[str, ...]) -> dict[Path, Files]:
    if not (outputs := mirrored([Path(path) for path in paths], folder, endings)):
        raise UnreadableMidi(f"There are no MIDI files in {', '.join(map(str, paths))}.")
    return outputs


def _in_new_folder(write: Callable[[Song, Path, Files], Files], song: Song, path: Path, outputs: Files) -> Files:
    try:
        outputs[0].parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UnwritableFile(f"Cannot make the folder {outputs[0].parent}: {error.strerror}.") from error
    return write(song, path, outputs)


def _attempt[Result](
    work: Callable[[Song, Path, Files], Result], path: Path, outputs: Files, here: Path
) -> Outcome[Result]:
    try:
        with chdir(here):  # workers outlive a run, and stay in the folder that they started in
            song = open_song(path)
            return Outcome(path, work(song, path, outputs), notices=song.notices)
    except EngineError as error:
        return Outcome(path, error=str(error))
    except Exception as bug:  # one song's fault must not cost the other ten thousand
        return Outcome(path, error=f"Melograft failed on {path.name} with {bug!r}.")
