import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "python-api.md"


def test_the_example_in_the_docs_runs(here, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    exec(example, {})
    assert "take-1.mid (Candidate(track=1" in capsys.readouterr().out
    assert (here / "varied.wav").stat().st_size > 100_000
