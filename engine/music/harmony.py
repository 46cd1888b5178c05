"""Keys and chords. Pitch classes count semitones from C."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from melograft.engine.music.qualities import MAJOR_SCALE, intervals_of, symbol_of

HARTE_DEGREES = ("1", "b2", "2", "b3", "3", "4", "b5", "5", "b6", "6", "b7", "7")


@dataclass(frozen=True)
class Key:
    tonic: int = 0
    minor: bool = False
    enharmonic: bool = field(default=False, compare=False)  # under its other name: G flat major, D sharp minor

    @classmethod
    def of_signature(cls, sharps: int, minor: bool = False) -> Key:
        """Flats are negative. Past seven, the key gets its usual name."""
        key = cls((7 * sharps - 3 * minor) % 12, minor)
        return replace(key, enharmonic=key.sharps != sharps and abs(sharps) <= 7)

    def __str__(self) -> str:
        return f"{self.spell(self.tonic)} {'minor' if self.minor else 'major'}"

    @property
    def harte(self) -> str:
        return f"{self.spell(self.tonic)}:{'min' if self.minor else 'maj'}"

    @property
    def major_tonic(self) -> int:
        """The tonic of the major key with the same signature."""
        return (self.tonic + 3 * self.minor) % 12

    @property
    def sharps(self) -> int:
        """Negative for flats. Six is usually F# major but Eb minor, as musicians write them."""
        fewest = -6 if self.minor else -5
        usual = (self.major_tonic * 7 - fewest) % 12 + fewest
        return usual + (-12 if usual > 0 else 12) * (self.enharmonic and abs(usual) >= 5)

    @property
    def scale(self) -> tuple[int, ...]:
        """Its pitch classes from the tonic up; the natural scale in minor."""
        degrees = [(self.major_tonic + step) % 12 for step in MAJOR_SCALE]
        return tuple(degrees[5:] + degrees[:5] if self.minor else degrees)

    def transposed(self, semitones: int) -> Key:
        return Key((self.tonic + semitones) % 12, self.minor) if semitones % 12 else self

    def spelled_like(self, other: Key | None) -> Key:
        """With the other's signature, if that is one of its own."""
        return Key.of_signature(other.sharps, self.minor) if other and other.major_tonic == self.major_tonic else self

    def spell(self, pitch_class: int) -> str:
        """The name nearest this key on the line of fifths."""
        flattest = self.sharps - (3 if self.minor else 5)
        return name_on_fifths((pitch_class * 7 - flattest) % 12 + flattest)

    def pitch_name(self, pitch: int) -> str:
        """With its octave, where middle C is C4. That goes by the letter, so B#3 is middle C too."""
        name = self.spell(pitch % 12)
        return f"{name}{(pitch - name.count('#') + name.count('b')) // 12 - 1}"


def name_on_fifths(fifths: int) -> str:
    """The note that many fifths above C. Double accidentals give way to the plainer name."""
    fifths += 12 * (fifths < -8) - 12 * (fifths > 12)
    accidentals, letter = divmod(fifths + 1, 7)
    return "FCGDAEB"[letter] + ("#" * accidentals or "b" * -accidentals)


@dataclass(frozen=True)
class Chord:
    root: int
    quality: str = "maj"  # as `quality_of` names its intervals
    inversion: int = 0  # semitones from the root up to the bass

    @property
    def bass(self) -> int:
        return (self.root + self.inversion) % 12

    @property
    def intervals(self) -> tuple[int, ...]:
        """Semitones above the root, rising from 0. A foreign bass is not among them."""
        return intervals_of(self.quality)

    @property
    def tones(self) -> frozenset[int]:
        return frozenset((self.root + step) % 12 for step in (*self.intervals, self.inversion))

    @property
    def tone_bits(self) -> int:
        return sum(1 << tone for tone in self.tones)

    def transposed(self, semitones: int) -> Chord:
        return replace(self, root=(self.root + semitones) % 12)

    def scale_in(self, key: Key) -> frozenset[int]:
        """The key's scale over this chord, in which a tone from outside takes the place of its neighbours."""
        foreign = self.tones - set(key.scale)
        return self.tones | {tone for tone in key.scale if not {(tone + 1) % 12, (tone - 1) % 12} & foreign}

    def numeral(self, key: Key) -> str:
        """As a Roman numeral of that key, in small letters if it is minor: ii7, bVII, V/7."""
        above = (self.root - key.tonic) % 12
        steps = [(tone - key.tonic) % 12 for tone in key.scale]

        def degree(semitones: int) -> tuple[str, int]:
            sign = "" if semitones in steps else "#" if key.minor and semitones != 1 or semitones == 6 else "b"
            return sign, steps.index(semitones + {"": 0, "#": -1, "b": 1}[sign])

        (sign, step), rest = degree(above), symbol_of(self.quality)
        roman = ("I", "II", "III", "IV", "V", "VI", "VII")[step]
        if rest.startswith(("m", "dim")) and not rest.startswith("maj"):
            roman, rest = roman.lower(), rest.removeprefix("m")
        bass_sign, bass_step = degree((self.bass - key.tonic) % 12)
        return f"{sign}{roman}{rest}" + f"/{bass_sign}{bass_step + 1}" * bool(self.inversion)

    def symbol(self, key: Key) -> str:
        """As a lead sheet in that key has it: F#m7/A."""
        root = self._root_name(key)
        name = root + symbol_of(self.quality)
        if not self.inversion:
            return name
        # The bass is spelled from the root, so that E major's third is G# even in C.
        root_fifths = "FCGDAEB".index(root[0]) - 1 + 7 * (root.count("#") - root.count("b"))
        return f"{name}/{name_on_fifths(root_fifths + (self.inversion * 7 + 6) % 12 - 6)}"

    def harte(self, key: Key) -> str:
        bass = f"/{HARTE_DEGREES[self.inversion]}" if self.inversion else ""
        return f"{self._root_name(key)}:{self.quality}{bass}"

    def _root_name(self, key: Key) -> str:
        """A diminished chord leads upward, so its root is a raised note: C#dim in C major, never Dbdim."""
        if "dim" not in self.quality:
            return key.spell(self.root)
        flattest = key.sharps - 1
        return name_on_fifths((self.root * 7 - flattest) % 12 + flattest)


class KeySpan(NamedTuple):
    start: int
    end: int
    key: Key


class ChordSpan(NamedTuple):
    start: int
    end: int
    chord: Chord


@dataclass(frozen=True)
class Harmony:
    """Both in order. Keys cover the song; where no chord span lies, there is no chord."""

    keys: tuple[KeySpan, ...]
    chords: tuple[ChordSpan, ...] = ()
    proposed: bool = False  # the song is a bare melody, and these chords would suit it

    @property
    def key(self) -> Key:
        """The key that lasts longest."""
        lasts: dict[Key, int] = {}
        for start, end, key in self.keys:
            lasts[key] = lasts.get(key, 0) + end - start
        return max(lasts, key=lasts.__getitem__)

    def key_at(self, tick: int) -> Key:
        return next((span.key for span in self.keys if tick < span.end), self.keys[-1].key)

    def chord_at(self, tick: int) -> Chord | None:
        return next((chord for start, end, chord in self.chords if start <= tick < end), None)

    def transposed(self, semitones: int) -> Harmony:
        return replace(
            self,
            keys=tuple(span._replace(key=span.key.transposed(semitones)) for span in self.keys),
            chords=tuple(span._replace(chord=span.chord.transposed(semitones)) for span in self.chords),
        )

    def between(self, start: int, end: int) -> Harmony:
        def clipped(first: int, last: int) -> tuple[int, int]:
            return max(first, start) - start, min(last, end) - start

        keys = tuple(KeySpan(*clipped(a, b), key) for a, b, key in self.keys if a < end and b > start)
        chords = tuple(ChordSpan(*clipped(a, b), chord) for a, b, chord in self.chords if a < end and b > start)
        return replace(self, keys=keys or (KeySpan(0, end - start, self.key_at(start)),), chords=chords)
