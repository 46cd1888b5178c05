"""How each version of the project format differs from the one before.

A step rewrites the JSON of one kind of record, before the records inside it are read. It leaves alone what already
has the new layout, since an outer record's step may have filled that in.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

type Step = Callable[[Any], Any]


def added(**fields: Any) -> Step:
    """New fields, with the JSON that keeps an older project as it was."""
    return lambda saved: fields | saved if isinstance(saved, dict) else saved


def named(*names: str) -> Step:
    """An array becomes an object."""
    return lambda saved: dict(zip(names, saved, strict=True)) if isinstance(saved, list) else saved


def _with_band(saved: Any) -> Any:
    """Ballad was the default, and played only where the content's band could not."""
    saved = added(band=None)(saved)
    return saved | {"pattern": "auto"} if isinstance(saved, dict) and saved.get("pattern") == "ballad" else saved


# By the version that they lead to, and the record's name. Add a version; never change one that has been released.
MIGRATIONS: dict[int, dict[str, Step]] = {
    2: {"phrase": added(role=None)},
    3: {
        "brief": added(shape=[0, 0, 0, 0], section_shapes=[], hook_in=None),
        "locks": added(chords=[]),
        "shape": named("height", "density", "leaps", "richness"),
        "table": lambda saved: (
            {"bytes": 8, "differences": False, "integers": saved} if isinstance(saved, str) else saved
        ),
    },
    4: {"brief": _with_band},
    5: {"phrase": added(name="", link=0)},
    6: {
        "key": added(enharmonic=False),
        "part": added(note_controls={"bytes": 4, "differences": True, "integers": ""}, mpe_range=0),
    },
    7: {"lineage": added(bars=None, replaces=None)},
    8: {},  # the chord source "new"
}
VERSION = max(MIGRATIONS)


def migrated(record: str, saved: Any, version: int) -> Any:
    for step in _steps(record, version):
        saved = step(saved)
    return saved


@cache
def _steps(record: str, version: int) -> list[Step]:
    return [steps[record] for later, steps in MIGRATIONS.items() if later > version and record in steps]
