"""The key that a take is in."""

from dataclasses import replace

from melograft.engine.errors import ImpossibleLimits
from melograft.engine.music.chart import triad
from melograft.engine.music.harmony import Key
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, Progression

_SLIGHTLY, _PLAINLY = 0.1, 0.26


def briefed_key(brief: Brief, own: Key, may_move: bool = True) -> Key:
    """The key that is asked for. With none, a tune that `may_move` goes to typed chords that are plainly elsewhere."""
    return brief.key or (
        _key_for(brief.chords, own, _SLIGHTLY) if may_move and isinstance(brief.chords, tuple) else own
    )


def check_chords_suit(chords: Progression, key: Key) -> None:
    """Borrowed chords are welcome beside the key's own tonic chord."""
    tonic = triad(key, 0)
    at_home = any(chord and chord.root == tonic.root and tonic.tones <= chord.tones for bar in chords for chord in bar)
    if not at_home and (other := _key_for(chords, key, _PLAINLY)) != key:
        raise ImpossibleLimits(f"The typed chords are in {other}, not in {key}. Change the chords or the key.")


def without_neighbour_keys(sheet: Sheet) -> Sheet:
    """A stretch in the relative or parallel key, or a fifth away, colours the main key and is not to be transposed."""
    main = sheet.harmony.key

    def is_near(key: Key) -> bool:
        return key.tonic == main.tonic or (key.major_tonic - main.major_tonic) % 12 in (0, 5, 7)

    keys = tuple(span._replace(key=main) if is_near(span.key) else span for span in sheet.harmony.keys)
    return replace(sheet, harmony=replace(sheet.harmony, keys=keys))


def _key_for(progression: Progression, key: Key, margin: float) -> Key:
    """`key`, unless another holds more of the chords' tones by that share."""
    tones = [tone for bar in progression for chord in bar if chord for tone in chord.tones]

    def suits(other: Key) -> float:
        scale = {*other.scale, (other.tonic - 1) % 12} if other.minor else set(other.scale)
        return sum(tone in scale for tone in tones) / max(len(tones), 1) + margin * (other == key)

    return max(
        [key, replace(key, minor=not key.minor), *map(key.transposed, (7, 5, 2, 10, 9, 3, 4, 8, 11, 1, 6))], key=suits
    )
