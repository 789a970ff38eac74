"""Text for a font of fixed width: its width, wrapping, escapes and percentages."""

import re

_PIECE = re.compile(r"[^ ,.(]*[,.(]? *")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def width(text: str) -> int:
    """The columns that the text takes: two for a wide character or an emoji, and none for a combining mark."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def wrapped(text: str, columns: int) -> list[str]:
    """Lines of at most `columns`, broken after a space or a mark where that is possible."""
    lines = [""]
    for piece in _PIECE.findall(text):
        for part in [piece] if width(piece.rstrip()) <= columns else piece:
            if width(part.rstrip()) and lines[-1] and width(lines[-1] + part.rstrip()) > columns:
                lines.append("")
            lines[-1] += part
    return [line.rstrip() for line in lines]


def visible(text: str) -> str:
    """The text with escapes for the characters that would steer a terminal, or that XML forbids."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def percent(share: float) -> str:
    """To one decimal. Only all is 100.0% and only none is 0.0%, since readers take those literally."""
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"
