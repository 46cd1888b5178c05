"""Text for labels, tooltips and menus. Text from a file always stays plain text."""

import html


def tip(text: str) -> str:
    """A tooltip that shows `text` as it is. Qt would obey any markup in it."""
    return text and "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>"


def menu_text(text: str) -> str:
    return text[:60].replace("&", "&&")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
