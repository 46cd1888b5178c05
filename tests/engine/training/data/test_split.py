from melograft.engine.training.data.split import song_files


def held_out(data, collection):
    return [file.path.stem for file in song_files(data, collection) if file.held_out]


def test_every_version_of_a_song_is_held_out_with_it(tmp_path):
    (tmp_path / "melody-tracks").mkdir()
    (tmp_path / "melody-tracks/train-songs.tsv").write_text("a.mid\t40\nb2.mid\t41\nc.mid\t40\n")
    assert held_out(tmp_path, "melody-tracks") == ["a", "c"]


def test_the_editions_of_pop909_and_the_folk_tunes_share_one_rule(tmp_path):
    for number in ("010", "012", "020"):
        (tmp_path / "pop909-phrases/train" / number).mkdir(parents=True)
        for collection in ("pop909", "pop909-chords", "nottingham"):
            (tmp_path / collection / "train").mkdir(parents=True, exist_ok=True)
            (tmp_path / collection / "train" / f"{number}.mid").touch()
    for collection in ("pop909", "pop909-chords", "pop909-phrases", "nottingham"):
        assert held_out(tmp_path, collection) == ["012"]
