"""Text that came from a file."""

_AS_SPACES = dict.fromkeys(
    [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A), 0xFEFF, 0xFFFE, 0xFFFF], " "
)


def printable(text: str) -> str:
    """Text with nothing that a terminal, a label or an XML parser would obey or choke on."""
    return (text if text.isprintable() else text.translate(_AS_SPACES).encode(errors="replace").decode()).strip()
