"""How much room text takes in a font of fixed width."""

import unicodedata


def width(text: str) -> int:
    """Columns: two for a wide character, and none for a mark that sits on its letter."""
    if text.isascii():
        return len(text)
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))
