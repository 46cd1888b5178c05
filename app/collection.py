"""Whole folders of songs, on all cores. Outcomes come in order as they finish, and one bad file never stops a run."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path

lazy from joblib import Parallel, cpu_count, delayed

from melograft.engine.errors import EngineError, UnreadableMidi
from melograft.engine.files.atomic import protect
from melograft.engine.files.formats import Format
from melograft.engine.music.harmony import Key
from melograft.folders import mirrored
from melograft.outputs import Output
from melograft.song_file import SongFile, open_file
lazy from melograft.engine.files.export import transposed_to

Files = tuple[Path, ...]
type Work[Result] = Callable[[SongFile, list[Output]], Result]
MELODY_ENDING = "-melody"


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

    work: Work[Result]
    outputs: dict[Path, list[Output]]
    here: Path = field(default_factory=Path.cwd)  # where relative paths start

    def __post_init__(self) -> None:
        protect(self.outputs, (output.path for outputs in self.outputs.values() for output in outputs))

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
    return Run(_candidates, _planned("find", paths, Path(), []))


def extract_all(*paths: str | Path, into: str | Path) -> Run[Files]:
    """Write each melody alone as MIDI, in folders that mirror the songs' own."""
    return Run(extract, _planned("extract", paths, Path(into), [Format.MIDI.suffix]))


def render_all(*paths: str | Path, into: str | Path, pair: bool = False) -> Run[Files]:
    """Write each song as WAV; with `pair`, its melody alone beside it, equally long."""
    endings = ["", MELODY_ENDING] if pair else [""]
    return Run(render, _planned("render", paths, Path(into), [ending + Format.WAV.suffix for ending in endings]))


def extract(file: SongFile, outputs: list[Output]) -> Files:
    song = file.melody_alone
    if outputs[0].format.notated:
        sheet = file.lead_sheet
        outputs[0].write(replace(sheet, harmony=replace(sheet.harmony, chords=())))
    else:
        outputs[0].write(song)
    return (outputs[0].path,)


def render(file: SongFile, outputs: list[Output]) -> Files:
    """A second output gets the melody alone."""
    if len(outputs) > 1:
        extract(file, outputs[1:])
    copy(file, outputs[0])
    return tuple(output.path for output in outputs)


def copy(file: SongFile, output: Output, *, notes_only: bool = False, key: Key | None = None) -> list[str]:
    """Returns what the user should know of the file."""
    if key:
        sheet = file.sheet if output.format is Format.PROJECT else file.lead_sheet
        if not output.format.notated and output.format is not Format.PROJECT:
            sheet = replace(sheet, song=file.mixed)
        return output.write(transposed_to(sheet, key), notes_only=notes_only)
    if output.format is Format.PROJECT:
        output.write_project(file.project)
        return []
    return output.write(file.lead_sheet if output.format.notated else file.mixed, notes_only=notes_only)


def _candidates(file: SongFile, outputs: list[Output]) -> tuple[Candidate, ...]:
    melody = file.ranking
    ranked = [] if melody.part is None else [index for index in (melody.part, melody.runner_up) if index is not None]
    parts = ((file.song.parts[index], melody.confidences[index]) for index in ranked)
    return tuple(Candidate(part.track, part.channel, part.name, confidence) for part, confidence in parts)


def _planned(command: str, paths: tuple[str | Path, ...], folder: Path, endings: list[str]) -> dict[Path, list[Output]]:
    if not (places := mirrored(command, [Path(path) for path in paths], folder, endings)):
        raise UnreadableMidi(f"There are no MIDI or MusicXML files in {', '.join(map(str, paths))}.")
    return {song: [Output.of(command, song, place) for place in places[song]] for song in places}


def _attempt[Result](work: Work[Result], path: Path, outputs: list[Output], here: Path) -> Outcome[Result]:
    try:
        with chdir(here):  # workers outlive a run, and stay in the folder that they started in
            for output in outputs:
                output.check()
            file = open_file(path)
            return Outcome(path, work(file, outputs), notices=file.song.notices)
    except EngineError as error:
        return Outcome(path, error=str(error))
    except Exception as bug:  # one song's fault must not cost the other ten thousand
        return Outcome(path, error=f"Melograft failed on {path.name} with {bug!r}.")
