"""The ways that a value becomes JSON and back. Loading raises `ValueError` for JSON of another shape."""

import binascii
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, Protocol

import msgspec
import numpy as np

from melograft.engine.files.project_migrations import migrated
from melograft.engine.music.controls import Controls
from melograft.engine.music.note_controls import NoteControls
from melograft.engine.music.notes import Notes


class Codec(Protocol):
    def save(self, value: Any) -> Any: ...

    def load(self, saved: Any, version: int) -> Any: ...


class Plain:
    """Numbers, text, words of an enum and collections of those, which JSON holds as they are."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind

    def save(self, value: Any) -> Any:
        return value

    def load(self, saved: Any, version: int) -> Any:
        return saved if type(saved) is self.kind else msgspec.convert(saved, self.kind, strict=False)


class Bars:
    """A range, as its start and stop."""

    def save(self, value: range) -> Any:
        return value.start, value.stop

    def load(self, saved: Any, version: int) -> range:
        return range(*msgspec.convert(saved, tuple[int, int]))


class _SavedTable(msgspec.Struct, forbid_unknown_fields=True):
    bytes: Literal[4, 8]
    differences: bool
    integers: str


class Table:
    """Little-endian integers in base64. Saved column by column as differences, they zip in half the time."""

    def __init__(self, kind: type[Notes | Controls | NoteControls]) -> None:
        self.kind = kind
        self._columns = kind().table.shape[1]

    def save(self, value: Notes | Controls | NoteControls) -> Any:
        steps = value.table.copy()
        steps[1:] -= value.table[:-1]
        size = 4 if np.abs(steps).max(initial=0) < 2**31 else 8
        return {"bytes": size, "differences": True, "integers": steps.astype(f"<i{size}").tobytes("F")}

    def load(self, saved: Any, version: int) -> Notes | Controls | NoteControls:
        table = msgspec.convert(migrated("table", saved, version), _SavedTable)
        integers = np.frombuffer(binascii.a2b_base64(table.integers, strict_mode=True), f"<i{table.bytes}")
        if table.differences:
            return self.kind(integers.reshape(self._columns, -1).cumsum(1, np.int64).T)
        return self.kind(integers)


class Maybe:
    def __init__(self, codec: Codec) -> None:
        self.codec = codec

    def save(self, value: Any) -> Any:
        return None if value is None else self.codec.save(value)

    def load(self, saved: Any, version: int) -> Any:
        return None if saved is None else self.codec.load(saved, version)


class Many:
    """A tuple of any length."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec

    def save(self, value: tuple[Any, ...]) -> Any:
        return list(map(self.codec.save, value))

    def load(self, saved: Any, version: int) -> tuple[Any, ...]:
        return tuple([self.codec.load(item, version) for item in _expected(saved, list)])


class Pairs:
    """A tuple of names, each with a value."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec

    def save(self, value: tuple[tuple[str, Any], ...]) -> Any:
        return [(name, self.codec.save(item)) for name, item in value]

    def load(self, saved: Any, version: int) -> tuple[tuple[str, Any], ...]:
        pairs = msgspec.convert(saved, list[tuple[str, Any]])
        return tuple((name, self.codec.load(item, version)) for name, item in pairs)


class Row:
    """A small value as an array: these attributes, in this order."""

    def __init__(self, kind: type, /, **fields: Codec) -> None:
        self.kind, self.fields = kind, fields

    def save(self, value: Any) -> Any:
        return [codec.save(getattr(value, name)) for name, codec in self.fields.items()]

    def load(self, saved: Any, version: int) -> Any:
        items = zip(self.fields.items(), _expected(saved, list), strict=True)
        return self.kind(**{name: codec.load(item, version) for (name, codec), item in items})


class Record:
    """A value as an object. `fields` has the saved names, and `held_as` the attribute of any that the code renamed."""

    def __init__(
        self,
        name: str,
        kind: type,
        /,
        *,
        tag: str | None = None,
        held_as: dict[str, str] | None = None,
        **fields: Codec,
    ) -> None:
        self.name, self.kind = name, kind
        self.fields = [(saved, (held_as or {}).get(saved, saved), codec) for saved, codec in fields.items()]
        self._head = {"type": tag} if tag else {}
        self._names = {*self._head, *fields}

    def save(self, value: Any) -> Any:
        saved = self._head.copy()
        for name, held, codec in self.fields:
            saved[name] = codec.save(getattr(value, held))
        return saved

    def load(self, saved: Any, version: int) -> Any:
        saved = _expected(migrated(self.name, saved, version), dict)
        # Skipping a field that is not known, or making up one that is missing, would lose work without a word.
        if saved.keys() != self._names:
            raise ValueError(f"a fault in the {self.name}'s {min(saved.keys() ^ self._names)}")
        return self.kind(**{held: codec.load(saved[name], version) for name, held, codec in self.fields})


class Repeated:
    """A small value that comes thousands of times, and is converted once."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec
        self._saved = lru_cache(4096)(codec.save)
        self._loaded = lru_cache(4096)(lambda text, version: codec.load(msgspec.json.decode(text), version))

    def save(self, value: Any) -> Any:
        return self._saved(value)

    def load(self, saved: Any, version: int) -> Any:
        return self._loaded(msgspec.json.encode(saved), version)


class Upgraded:
    """A value that meant something else before a version, in a way that only the loaded value can put right."""

    def __init__(self, codec: Codec, *, since: int, upgrade: Callable[[Any], Any]) -> None:
        self.codec, self._since, self._upgrade = codec, since, upgrade

    def save(self, value: Any) -> Any:
        return self.codec.save(value)

    def load(self, saved: Any, version: int) -> Any:
        value = self.codec.load(saved, version)
        return value if version >= self._since else self._upgrade(value)


class Either:
    """One of several codecs, chosen by the value's class, and on loading by `told_by` of the JSON."""

    def __init__(self, told_by: Callable[[Any], object], choices: dict[object, tuple[type, Codec]]) -> None:
        self._told_by, self.choices = told_by, choices

    def save(self, value: Any) -> Any:
        for kind, codec in self.choices.values():
            if isinstance(value, kind):
                return codec.save(value)
        raise TypeError(f"a {type(value).__name__} cannot be saved")

    def load(self, saved: Any, version: int) -> Any:
        if (mark := self._told_by(saved)) not in self.choices:
            raise ValueError("a value of an unknown kind")
        return self.choices[mark][1].load(saved, version)


def tag_of(saved: Any) -> str:
    return str(_expected(saved, dict).get("type"))


def _expected[Kind](saved: Any, kind: type[Kind]) -> Kind:
    if not isinstance(saved, kind):
        raise ValueError(f"expected {kind.__name__}, got {type(saved).__name__}")
    return saved
