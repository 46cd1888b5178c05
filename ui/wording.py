"""Text for labels, tooltips and menus. Text from a file always stays plain text."""

import html

from melograft.engine.music.project import Piece


def tip(text: str) -> str:
    """A tooltip that shows `text` as it is. Qt would obey any markup in it."""
    return text and "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>"


def menu_text(text: str) -> str:
    return text[:60].replace("&", "&&")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def position_text(piece: Piece, tick: int) -> str:
    """Bar and beat, then minutes and seconds: 12.3   0:41."""
    song, tick = piece.song, max(tick, 0)
    bar = int(song.bar_at(tick))
    beat = (tick - song.bar_lines[bar]) // song.timeline.metre_at(tick).beat_ticks(song.ticks_per_quarter)
    minutes, seconds = divmod(int(song.timeline.seconds_at(tick)), 60)
    return f"{piece.bar_number(bar)}.{beat + 1}   {minutes}:{seconds:02}"
