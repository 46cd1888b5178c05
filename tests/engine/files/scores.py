"""Small MusicXML files, written as text."""

_TYPES = {1: "eighth", 2: "quarter", 4: "half", 8: "whole"}
COMMON_TIME = "<time><beats>4</beats><beat-type>4</beat-type></time>"


def note(name, eighths=8, more=""):
    """`name` is such as C4, F#4 or r."""
    alter = name.count("#") - name.count("b")
    pitch = f"<pitch><step>{name[0]}</step><alter>{alter}</alter><octave>{name[-1]}</octave></pitch>"
    sound = "<rest/>" if name == "r" else pitch
    return f"<note>{sound}<duration>{eighths}</duration><type>{_TYPES[eighths]}</type>{more}</note>"


def lyric(text, verse=1, syllabic="single"):
    return f'<lyric number="{verse}"><syllabic>{syllabic}</syllabic><text>{text}</text></lyric>'


def chord(root, kind="major", more=""):
    return f"<harmony><root><root-step>{root}</root-step></root><kind>{kind}</kind>{more}</harmony>"


def direction(inside):
    return f"<direction><direction-type>{inside}</direction-type></direction>"


def part(*bars, attributes=COMMON_TIME, name="P1"):
    opening = f"<attributes><divisions>2</divisions>{attributes}</attributes>"
    measures = (f'<measure number="{i + 1}">{"" if i else opening}{bar}</measure>' for i, bar in enumerate(bars))
    return f'<part id="{name}">{"".join(measures)}</part>'


def score(*parts, head=""):
    return f"<score-partwise>{head}{''.join(parts)}</score-partwise>"
