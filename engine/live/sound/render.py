"""A song as a WAV file, through the same playback and synth as live sound. It needs no sound device."""

import wave
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from melograft.engine.errors import UnwritableFile
from melograft.engine.files.atomic import replacing
from melograft.engine.files.formats import Format
from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.sound.installed import usual_soundfont
from melograft.engine.live.sound.playback import Playback
from melograft.engine.live.sound.schedule import Schedule
from melograft.engine.live.sound.synth import SAMPLE_RATE, Synth
from melograft.engine.music.song import Song

MOST_HOURS = 3  # a WAV file cannot pass 4 GB
_BLOCK_SECONDS, _FULL_SCALE = 0.5, 2**15 - 1
_TAIL_SECONDS = 3  # always the same, so that a song and its melody come out equally long
_LEVELS = (1, 1 / 2, 1 / 4, 1 / 8)  # a song that would clip is begun again, more quietly


def render_wav(
    song: Song, path: str | Path, soundfont: Path | None = None, progress: Callable[[float], None] | None = None
) -> None:
    """16-bit stereo. `progress` is told the share done; if it raises, the file is left as it was."""
    Format.WAV.require(path)
    schedule = Schedule.of(song)
    seconds = float(song.timeline.seconds_at(schedule.end))
    if seconds > MOST_HOURS * 3600:
        raise UnwritableFile(f"Cannot write {path}: the song lasts more than {MOST_HOURS} hours.")
    with replacing(Path(path)) as file:
        for level in _LEVELS:
            file.seek(0)
            file.truncate()
            with closing(Synth(live=False)) as synth, wave.open(file, "wb") as wav:
                wav.setparams((2, 2, SAMPLE_RATE, 0, "NONE", ""))
                synth.load(soundfont or usual_soundfont(), level)
                for index, block in enumerate(_blocks(synth, schedule)):
                    if max(int(block.max()), -int(block.min())) >= _FULL_SCALE and level != _LEVELS[-1]:
                        break
                    wav.writeframesraw(block.tobytes())
                    if progress:
                        progress(min(1, (index + 1) * _BLOCK_SECONDS / seconds))
                else:
                    return


def _blocks(synth: Synth, schedule: Schedule) -> Iterator[NDArray[np.int16]]:
    def send(time: float, message: Message) -> None:
        if not message.is_clock:
            synth.send(message, time)

    playback = Playback(send)
    playback.load(schedule)
    playback.start(0, synth.seconds)
    while playback.end_time is None or synth.seconds < playback.end_time + _TAIL_SECONDS:
        playback.advance(synth.seconds + 2 * _BLOCK_SECONDS)
        yield synth.render(_BLOCK_SECONDS)
