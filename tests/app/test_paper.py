from pathlib import Path

import pytest

import melograft as api
from melograft.engine.music.harmony import Key


def test_a_song_goes_to_paper_and_back_in_another_key(melograft):
    melograft("export grace.mid -o grace.musicxml --key Bb")
    original, back = api.read_sheet("grace.mid"), api.read_sheet("grace.musicxml")
    assert back.harmony.key == Key(10)
    assert {*(back.tune.pitch - original.tune.pitch) % 12} == {(10 - original.harmony.key.tonic) % 12}
    melograft("export grace.musicxml -o grace.txt")
    assert "Key: Bb major" in Path("grace.txt").read_text()


def test_every_command_reads_a_score_and_writes_paper(melograft, here):
    melograft("export ode.mid -o ode.mxl")
    assert "ode.mxl" in melograft("find", here).out
    melograft("analyse ode.mxl")
    melograft("extract ode.mxl -o tune.musicxml")
    assert "<harmony" not in Path("tune.musicxml").read_text()
    melograft("graft ode.mxl --form ode.mxl --takes 2 -o take.pdf")
    melograft("vary ode.mxl -o take.txt")
    melograft("export ode.mxl -o ode.melograft")
    assert Path("take-2.pdf").read_bytes().startswith(b"%PDF") and "| " in Path("take.txt").read_text()
    assert api.read_sheet("ode.melograft").harmony == api.read_sheet("ode.mxl").harmony


@pytest.mark.parametrize(
    ("options", "cause"), [("-o x.pdf --key Dm", "Try D major"), ("-o x.txt --paper letter", "is for a PDF")]
)
def test_what_cannot_be_meant_is_refused(melograft, options, cause):
    assert cause in melograft(f"export ode.mid {options}", fails=True).err and not list(Path().glob("x.*"))


def test_the_api_writes_a_song_in_any_key_and_size(here):
    api.write(api.read_song("ode.mid"), "ode.pdf", key="Eb", paper="Letter")
    assert b"612 792" in Path("ode.pdf").read_bytes()
    with pytest.raises(api.EngineError, match="A4 or Letter"):
        api.write(api.read_song("ode.mid"), "ode.pdf", paper="A3")
