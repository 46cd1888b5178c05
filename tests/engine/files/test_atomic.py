import errno
import os
import stat
import sys

import pytest

from melograft.engine.errors import UnwritableFile
from melograft.engine.files.atomic import replacing

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links, modes and pipes")


@pytest.fixture
def song(tmp_path):
    (tmp_path / "song.mid").write_bytes(b"old")
    return tmp_path / "song.mid"


@pytest.mark.parametrize(
    ("fault", "seen"),
    [(OSError(errno.ENOSPC, "No space left on device"), UnwritableFile), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_save_leaves_the_old_file_and_nothing_else(song, fault, seen):
    with pytest.raises(seen), replacing(song) as file:
        file.write(b"half of the new")
        raise fault
    assert [path.read_bytes() for path in song.parent.iterdir()] == [b"old"]


@posix_only
def test_saving_through_a_link_changes_its_target_and_keeps_it_private(song):
    song.chmod(0o600)
    link = song.with_name("link.mid")
    link.symlink_to(song)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink() and song.read_bytes() == b"new"
    assert stat.S_IMODE(song.stat().st_mode) == 0o600


@posix_only
def test_a_pipe_or_a_device_is_never_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UnwritableFile, match="not an ordinary file"), replacing(tmp_path / "pipe"):
        pass
    assert (tmp_path / "pipe").is_fifo()
