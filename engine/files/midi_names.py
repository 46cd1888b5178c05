"""What a track's name says of its player."""

import re
import unicodedata
from functools import lru_cache

_KIT = r"drum(?:s|kit|set|mer)?|kit|percs?|percussions?|beats?|schlagzeug|batterie|batt?erias?|trommel"
# Each drum, with its key in General MIDI. Longer names come before those that they contain.
DRUMS = {
    r"kicks?|kik|bass ?drum|bd": 36,
    r"rim(?:shot)?|side ?stick": 37,
    r"snares?|snr|snaredrum|sd": 38,
    r"(?:hand ?)?claps?|snaps?": 39,
    r"open (?:hi ?)?hats?|(?:hi ?)?hats? open|openhat|ohh?": 46,
    r"(?:hi ?|high ?)?hats?|c?hh": 42,
    r"toms?": 45,
    r"crash|cymbals?|splash": 49,
    r"ride": 51,
    r"tamb|tambourine": 54,
    r"cowbell": 56,
    r"bongos?": 60,
    r"congas?": 63,
    r"shakers?|maracas|cabasa": 70,
    r"claves?|click|metronome": 75,
}
_DRUM = re.compile(rf"\b(?:{'|'.join([_KIT, *DRUMS])})\b|ドラム|鼓|드럼|барабан|ударн")
_ORCHESTRAL = r"strings|violins?|violas?|cell[oi]|flutes?|oboe|clarinet|sax\w*|trumpets?|trombones?|horns?|brass|choir"
_PITCHED = re.compile(
    rf"\b(?:{_ORCHESTRAL}|melod\w*|lead|tune|vocals?|voice|vox|bass(?! ?drum)|sub|chords?|pads?|keys|piano|organ"
    r"|rhodes|synth(?! drum)|arp|pluck|guitar|gtr|harp|steel|timpani|marimba|xylophone|vibes|vibraphone|glock\w*"
    r"|bells|tuned|pitched)\b"
)
_FRETTED = re.compile(r"\b(?:guitar\w*|gtr|gitarre|chitarra|bass|banjo|ukulele|mandolin)\b")
_KEYSWITCHES = re.compile(r"\b(?:key ?switch\w*|ks|articulations?)\b")
_HAND = re.compile(
    r"\b(?:(?:right|left)(?: hand)?|[rl] ?h|treble|bass|upper|lower|rechts|links|(?:rechte|linke) hand"
    r"|(?:main )?(?:droite|gauche)|(?:mano )?(?:derecha|izquierda|destra|sinistra))\b|[右左]手"
)
_PIANO = re.compile(r"piano|klavier|keys|keyboard|harpsichord|ピアノ|钢琴")
_PLACE = re.compile(r"\b[a-g][#b]?-?\d\b|\b(?:string|str|ch|channel|note|pitch|track)(?=\b|\d)|\d+", re.IGNORECASE)


@lru_cache(1024)
def words(name: str) -> str:
    """Lower case, without accents, digits or signs: "Piano_RH2" gives "piano rh"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    return " ".join(re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", plain).casefold()))


def says_drums(name: str) -> bool:
    """Of "Drum Pad" too, but not of "Steel Drums" or "Drum and Bass"."""
    return bool(_DRUM.search(words(name))) and not says_pitched(re.sub(r"\bpads?\b", "", words(name)))


def says_pitched(name: str) -> bool:
    return bool(_PITCHED.search(words(name)))


def says_orchestral(name: str) -> bool:
    return bool(re.search(rf"\b(?:{_ORCHESTRAL})\b", words(name)))


def says_fretted(name: str) -> bool:
    return bool(_FRETTED.search(words(name)))


def says_keyswitches(name: str) -> bool:
    return bool(_KEYSWITCHES.search(words(name)))


def says_piano(name: str) -> bool:
    return bool(_PIANO.search(words(name)))


def drum_key(name: str) -> int | None:
    """Where General MIDI has the one drum that the name speaks of."""
    return next((key for drum, key in DRUMS.items() if re.search(rf"\b(?:{drum})\b", words(name))), None)


def hand(name: str) -> tuple[str, str]:
    """The words that name a hand or a staff, and the rest."""
    found = _HAND.search(words(name))
    return (found[0] if found else ""), " ".join(_HAND.sub("", words(name)).split())


def without_place(name: str) -> str:
    """What tracks share that one player was split into: "Guitar string 2" gives "Guitar", and "Harp C#4" "Harp"."""
    return " ".join(_PLACE.sub("", name.replace("_", " ")).split()).strip(" -:.,#()[]")
