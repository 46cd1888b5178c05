import melograft as api


def tune_of(sheet, phrase):
    start, end = sheet.sung_ticks(phrase.span)
    tune = sheet.tune.starting_in(start, end)
    return list(zip((tune.onset - sheet.song.bar_lines[phrase.first_bar]).tolist(), tune.pitch.tolist(), strict=True))


def test_arrange_lays_the_songs_own_sections_in_order(melograft):
    song = api.read_sheet("green.mid")
    first = {phrase.label: phrase for phrase in reversed(song.form.phrases)}
    melograft("arrange green.mid -o out.mid --order", "A' A")
    melograft("arrange green.mid -o out.melograft --order", "A' A")
    wanted = api.arrange(song, "A' A")
    for name in ("out.mid", "out.melograft"):
        sheet = api.read_sheet(name)
        sung = [phrase for phrase in sheet.form.phrases if phrase.sung]
        assert [(phrase.label, phrase.bars) for phrase in sung] == [(x, first[x].bars) for x in ("A'", "A")]
        assert [tune_of(sheet, phrase) for phrase in sung] == [tune_of(song, first[x]) for x in ("A'", "A")]
        assert sheet.song.markers == wanted.song.markers


def test_a_takes_sections_are_marked_and_arranged_by_name(melograft):
    melograft("graft ode.mid -o take.mid --form", "intro 2 verse 4 chorus 4 verse 4")
    melograft("arrange take.mid -o out.mid --order", "chorus, verse 2, chorus")
    take, out = (api.read_midi(name) for name in ("take.mid", "out.mid"))
    assert [text for _, text in take.markers] == ["Intro", "Verse 1", "Chorus", "Verse 2"]
    assert [text for _, text in out.markers][out.lead_in :] == ["Chorus", "Verse", "Chorus"]
    assert out.bar_count - out.lead_in == 12


def test_an_unknown_section_is_refused_with_those_that_there_are(melograft, here):
    reply = melograft("arrange ode.mid -o out.mid --order", "A Z", fails=True)
    assert "ode.mid: The song has no section 'Z'. It has " in reply.err and not (here / "out.mid").exists()
