"""The dark and the light look. Painting code reads `colours()` each time, so a change of theme needs only a repaint."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from melograft import resources

RESOURCES = Path(resources.__file__).parent

PART_COLOURS = 6  # each is one more picture for the roll to paint


@dataclass(frozen=True)
class Theme:
    canvas: str
    off_scale: str
    panel: str
    raised: str
    hover: str
    line: str
    text: str
    dim: str
    faint: str
    accent: str
    chosen: str
    warning: str
    ghost: str
    in_hand: str
    white_key: str
    black_key: str
    # Neighbours differ along blue to yellow, and a phrase always shows its letter too.
    phrases: tuple[str, ...]

    def of_part(self, index: int, strength: float = 0.2) -> QColor:
        """Faint by default, as notes behind the tune must be."""
        faint, full = QColor(self.ghost), QColor(self.phrases[-1 - index % PART_COLOURS])
        channels = (faint.redF(), full.redF()), (faint.greenF(), full.greenF()), (faint.blueF(), full.blueF())
        return QColor.fromRgbF(*(a + (b - a) * strength for a, b in channels))

    def of_phrase(self, label: str) -> QColor:
        sung = label[0].isupper()
        return QColor(self.phrases[(ord(label[0]) - ord("A")) % len(self.phrases)] if sung else self.dim)


THEMES = {
    "Dark": Theme(
        canvas="#171920",
        off_scale="#12141a",
        panel="#1d2028",
        raised="#282c37",
        hover="#333846",
        line="#2f3441",
        text="#e7e9f0",
        dim="#9aa1b2",
        faint="#5f6678",
        accent="#6572f5",
        chosen="#30365c",
        warning="#f4b650",
        ghost="#303646",
        in_hand="#6b748c",
        white_key="#8b92a4",
        black_key="#1d2028",
        phrases=(
            "#f4b650",
            "#5cb8f0",
            "#e791c6",
            "#4fcfb4",
            "#b19bfa",
            "#e6df7a",
            "#f59470",
            "#8fa8f8",
            "#a9d680",
            "#c9b49a",
        ),
    ),
    "Light": Theme(
        canvas="#ffffff",
        off_scale="#f2f3f7",
        panel="#eef0f4",
        raised="#ffffff",
        hover="#dfe2ea",
        line="#d5d9e2",
        text="#1c2029",
        dim="#596073",
        faint="#9aa1b2",
        accent="#4f5be0",
        chosen="#dde1ff",
        warning="#a86400",
        ghost="#dde0ea",
        in_hand="#9aa2b8",
        white_key="#ffffff",
        black_key="#3c4252",
        phrases=(
            "#eba123",
            "#3aa3e6",
            "#dd78b5",
            "#26b598",
            "#9a80f0",
            "#c2b730",
            "#ec7d50",
            "#7490f2",
            "#7fb84d",
            "#b39672",
        ),
    ),
}
INK = "#14161c"  # for writing on a phrase's colour
_current = THEMES["Dark"]


def colours() -> Theme:
    return _current


def faded(colour: QColor | str, opacity: float) -> QColor:
    seen_through = QColor(colour)
    seen_through.setAlphaF(opacity)
    return seen_through


@cache
def font(pixels: int = 12, bold: bool = False) -> QFont:
    chosen = QFont(_typeface())
    chosen.setPixelSize(pixels)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    chosen.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return chosen


@cache
def _typeface() -> str:
    for path in (RESOURCES / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(path))
    return "Inter"


@cache
def set_base_style() -> None:
    """Once, before any widget is made."""
    QApplication.setStyle("Fusion")
    QApplication.setFont(font())


def apply_theme(name: str) -> None:
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if app.styleSheet() and _current is THEMES[name]:
        return
    theme = _current = THEMES[name]
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.panel))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), theme.text),
        ((role.Base, role.ToolTipBase), theme.raised),
        ((role.Highlight, role.Accent, role.Link), theme.accent),
        ((role.HighlightedText,), "#ffffff"),
        ((role.PlaceholderText,), theme.faint),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))

    app.setPalette(palette)
    sheet = Template((RESOURCES / "window.qss").read_text())
    app.setStyleSheet(sheet.substitute(asdict(theme), icons=(RESOURCES / "icons").as_posix()))
