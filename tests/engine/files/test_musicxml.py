import io
import random
import re
import zipfile
from contextlib import suppress

import pytest

from melograft.engine.errors import UnreadableScore
from melograft.engine.files.opening import holds_a_song, read_piece
from melograft.engine.music.harmony import Key
from melograft.engine.music.project import Detection
from melograft.engine.music.time import Metre
from tests.engine.files.scores import COMMON_TIME, chord, direction, lyric, note, part, score

SIGNS = {
    "|:": '<barline location="left"><repeat direction="forward"/></barline>',
    ":|": '<barline><repeat direction="backward"/></barline>',
    ":|3": '<barline><repeat direction="backward" times="3"/></barline>',
    "1.": '<barline location="left"><ending number="1" type="start"/></barline>',
    "1,2.": '<barline location="left"><ending number="1, 2" type="start"/></barline>',
    "2.": '<barline location="left"><ending number="2" type="start"/></barline>',
    "3.": '<barline location="left"><ending number="3" type="start"/></barline>',
    "]": '<barline><ending number="2" type="stop"/></barline>',
    "segno": direction("<segno/>"),
    "coda": direction("<coda/>"),
    "D.S.": direction("<words>D.S. al Coda</words>"),
    "D.C.": '<sound dacapo="yes"/>',
    "Fine": direction("<words>Fine</words>"),
}


@pytest.fixture
def opened(tmp_path):
    def read(content, name="song.musicxml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_piece(tmp_path / name)

    return read


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def played(notes):
    return [(note.onset / 960, note.duration / 960, note.pitch) for note in notes]


@pytest.mark.parametrize(
    ("written", "heard"),
    [
        ("C / D :| / E", "CDCDE"),
        ("C / |: D :|3 / E", "CDDDE"),
        ("|: C :| / |: D :|", "CCDD"),
        ("|: C / 1. D :| / 2. E ] / F", "CDCEF"),
        ("|: C / 1. D ] / E :| / 2. F ]", "CDECF"),
        ("|: C / 1,2. D :| / 3. E ]", "CDCDCE"),
        ("|: C / 1. D :| / 2. E ] / |: F / 1. G :| / 2. A ]", "CDCEFGFA"),
        ("|: C / 1. D :| / 1. E ] / F", "CDCEF"),
        ("|: C / 1. D Fine :| / 2. E ] / F D.C.", "CDCEFCD"),
        ("C / D Fine / E D.C.", "CDECD"),
        ("|: C :| / D Fine / E D.C.", "CCDECD"),
        ("C / segno D / E coda / F D.S. / coda G", "CDEFDEG"),
        ("|: C / 1. D :| / 2. E ] Fine / F D.C.", "CDCEFCE"),
    ],
)
def test_repeats_endings_and_jumps_are_played_out(opened, written, heard):
    bars = ("".join(SIGNS.get(word) or note(f"{word}4") for word in bar.split()) for bar in written.split("/"))
    assert "".join(Key().spell(pitch % 12) for pitch in opened(score(part(*bars))).sheet.tune.pitch) == heard


def test_each_time_through_has_its_verse_and_a_spare_verse_is_reported(opened):
    verses = lyric("Hel", 1, "begin") + lyric("Good", 2, "begin") + lyric("Three", 3)
    song = opened(score(part(note("C4", 8, verses), note("D4", 8, lyric("lo", 1, "end")) + SIGNS[":|"]))).song
    assert [text for _, text in song.lyrics] == ["Hel-", "lo", "Good-", "lo"]
    assert "verse 3" in song.notices[0]


def test_chords_key_marks_and_tempo_are_taken_as_given(opened):
    flat_nine = (
        "<degree><degree-value>9</degree-value><degree-alter>-1</degree-alter><degree-type>add</degree-type></degree>"
    )
    first = (
        direction("<rehearsal>A</rehearsal>")
        + '<sound tempo="88"/>'
        + chord("A", "minor-seventh", "<bass><bass-step>C</bass-step></bass>")
    )
    second = (
        direction("<words>Chorus:</words>")
        + chord("B", "dominant", flat_nine)
        + chord("C", "none", "<offset>4</offset>")
    )
    signature = "<key><fifths>-3</fifths><mode>minor</mode></key>"
    piece = opened(score(part(first + note("F#4"), second + note("G#4"), attributes=signature + COMMON_TIME)))
    harmony = piece.sheet.harmony
    assert [(a, b, x.symbol(Key())) for a, b, x in harmony.chords] == [(0, 3840, "Am7/C"), (3840, 5760, "B7b9")]
    assert harmony.key == Key(0, minor=True) and piece.song.bpm == 88
    assert piece.song.markers == ((0, "A"), (3840, "Chorus"))
    assert piece.corrected == {Detection.MELODY, Detection.KEY, Detection.CHORDS}
    assert [part.name for part in piece.song.parts] == ["Melody", "Chords"]


def test_a_signature_with_no_mode_goes_by_the_ending(opened):
    signature = "<key><fifths>1</fifths></key>"
    keys = [opened(score(part(note(last), attributes=signature))).sheet.harmony.key for last in ("G4", "E4")]
    assert keys == [Key(7), Key(4, minor=True)]


def test_a_pickup_is_a_short_bar_that_a_repeat_makes_whole(opened):
    piece = opened(score(part(note("G4", 2), note("C5"), note("C5", 4) + note("r", 2) + SIGNS[":|"])))
    assert (piece.song.bar_lines / 960).tolist() == [0, 1, 5, 9, 13, 17]
    assert piece.lead_in == 1 and piece.song.metre == Metre(4, 4)


def test_an_empty_bar_is_a_bars_rest(opened):
    assert played(opened(score(part(note("C4"), "", note("D4")))).sheet.tune) == [(0, 4, 60), (8, 4, 62)]


def test_ties_join_and_tuplets_need_no_bracket(opened):
    third = "<time-modification><actual-notes>3</actual-notes><normal-notes>2</normal-notes></time-modification>"
    triplet = "".join(note(name, 2, third) for name in ("C4", "D4", "E4"))
    bars = part(triplet + note("F4", 4, '<tie type="start"/>'), note("F4", 8, '<tie type="stop"/>'))
    tune = opened(score(bars.replace("<divisions>2", "<divisions>3").replace(">4</dur", ">6</dur"))).sheet.tune
    assert played(tune) == [(0, 2 / 3, 60), (2 / 3, 2 / 3, 62), (4 / 3, 2 / 3, 64), (2, 6, 65)]


def test_a_band_sounds_at_concert_pitch_and_the_singer_has_the_tune(opened):
    in_b_flat = "<key><fifths>2</fifths><mode>major</mode></key><transpose><chromatic>-2</chromatic></transpose>"
    kick = '<note><unpitched/><duration>8</duration><instrument id="K"/><type>whole</type></note>'
    kit = (
        '<score-part id="D"><midi-instrument id="K"><midi-unpitched>37</midi-unpitched></midi-instrument></score-part>'
    )
    parts = part(note("D5"), attributes=in_b_flat), part(note("E4", 8, lyric("Ah")), name="V"), part(kick, name="D")
    piece = opened(score(*parts, head=f"<part-list>{kit}</part-list>"))
    assert [(x.notes.pitch.tolist(), x.drums) for x in piece.song.parts] == [([72], False), ([64], False), ([36], True)]
    assert piece.sheet.harmony.key == Key() and piece.sheet.melody.part == 1


def test_every_wrapping_gives_the_same_song(opened):
    plain = score(part(note("C4"), note("D4")))
    timewise = re.sub(r"<measure [^>]*>(.*?)</measure>", r'<measure><part id="P1">\1</part></measure>', plain)
    timewise = re.sub(r'partwise><part id="P1">(.*)</part></score-partwise', r"timewise>\1</score-timewise", timewise)
    listed = "<container><rootfile full-path='It's.xml'/></container>"
    archive = zipped({"META-INF/container.xml": listed, "other.xml": "<no/>", "It's.xml": plain})
    assert (
        opened(plain) == opened(timewise) == opened(archive, "song.mxl") == opened(plain.encode("utf-16"), "song.XML")
    )


REFUSED = {
    "not XML": lambda: b"MThd",
    "damaged at line 1": lambda: score(part(note("C4")))[:-30],
    "not a MusicXML score": lambda: "<html/>",
    "no notes": lambda: score(part(note("r"))),
    "bar 2 has a damaged step": lambda: score(part(note("C4"), note("H4"))),
    "damaged divisions": lambda: score(part(note("C4")).replace("<divisions>2", "<divisions>0")),
    "declares entities": lambda: '<!DOCTYPE a [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>' + score(part(note("C4"))),
    "larger than": lambda: zipped({"big.xml": " " * 2**25}),
    "600 in one bar": lambda: score(part(note("C4") * 601)),
    "archive is damaged": lambda: zipped({"a.xml": "<a/>"})[:-9],
    "no score in it": lambda: zipped({"a.txt": ""}),
    "longer than": lambda: score(part(*[note("C4")] * 300, SIGNS[":|3"].replace("3", "99"))),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_by_name_and_cause(opened, cause):
    with pytest.raises(UnreadableScore, match=rf"^Cannot open song\.musicxml: .*{cause}.*\.$"):
        opened(REFUSED[cause]())


def test_a_document_type_is_not_read(opened, tmp_path):
    (tmp_path / "mine.dtd").write_text('<!ENTITY title "Fetched">')
    titled = score(part(note("C4")), head="<movement-title>A&title;</movement-title>")
    assert opened(f'<!DOCTYPE score-partwise SYSTEM "{(tmp_path / "mine.dtd").as_uri()}">{titled}').title == "A"


def test_a_score_with_elements_lost_or_swapped_opens_or_is_refused(opened):
    whole = score(part(chord("C") + note("C4", 4, lyric("a")) + note("E4", 4, "<chord/>"), note("r") + SIGNS[":|"]))
    leaves, dice, opens = re.findall(r"<([\w-]+)>[^<]*</\1>", whole), random.Random(1), 0
    for _ in range(150):
        damaged = whole
        for tag in dice.sample(leaves, 2):
            value = dice.choice(["0", "1", "-1", "7", "99999999", "breve", ""])
            damaged = re.sub(rf"<{tag}>[^<]*</{tag}>", dice.choice(["", f"<{tag}>{value}</{tag}>"]), damaged, count=1)
        with suppress(UnreadableScore):
            opens += opened(damaged).song.bar_count > 0
    assert 10 < opens < 140


def test_only_scores_count_among_a_folders_xml_files(tmp_path):
    (tmp_path / "song.xml").write_text(score(part(note("C4"))), "utf-16")
    (tmp_path / "settings.xml").write_text("<settings/>")
    assert [path.name for path in tmp_path.iterdir() if holds_a_song(path)] == ["song.xml"]
