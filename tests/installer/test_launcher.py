import subprocess
import sys

from installer import launcher


def test_the_bundles_entry_point_runs_a_folder_on_its_own_workers(examples, tmp_path):
    folder = examples["Ode to Joy"].parent
    run = subprocess.run([sys.executable, launcher.__file__, "extract", folder, "-o", tmp_path], capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    assert {path.stem for path in tmp_path.iterdir()} == set(examples)
