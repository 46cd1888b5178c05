"""What the window remembers between runs, and where it keeps the user's own files."""

from pathlib import Path

from platformdirs import user_config_path, user_data_path
from PySide6.QtCore import QObject, QSettings


def data_folder() -> Path:
    return user_data_path("melograft", appauthor=False)


class Settings(QSettings):
    def __init__(self, parent: QObject) -> None:
        path = user_config_path("melograft", appauthor=False) / "window.ini"
        super().__init__(str(path), QSettings.Format.IniFormat, parent)

    def remembered(self, key: str) -> list[str]:
        stored = self.value(key) or []
        return [stored] if isinstance(stored, str) else list(stored)

    def remember(self, key: str, texts: list[str], most: int) -> None:
        """Put `texts` at the head of a list."""
        self.setValue(key, list(dict.fromkeys([*texts, *self.remembered(key)]))[:most])
