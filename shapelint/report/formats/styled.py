"""Text with styles but no markup, so that a user's `[bold]` stays text and plain output needs no rich."""

from __future__ import annotations

from collections.abc import Iterable

Piece = tuple[str, str]  # some text and the name of its rich style
Line = list[Piece]

LEVEL_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
FRAME_STYLE = "bold blue"

# A terminal would obey these: C0 and C1 controls, line separators and the marks that reverse the direction of text.
_UNSAFE = (*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_VISIBLE = {**dict.fromkeys(_UNSAFE, "\ufffd"), ord("\t"): "    ", ord("\n"): " ", ord("\f"): " "}


def printable(text: str) -> str:
    return text if text.isprintable() else text.translate(_VISIBLE)


def width_of(text: str) -> int:
    """The terminal columns that some text takes once printed."""
    text = printable(text)
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def wrapped(text: str, width: int) -> list[str]:
    """Lines that fit, broken between words and never inside a shape such as `(n, 3)` or one in quotes."""
    lines: list[str] = []
    word, depth = "", 0
    for part in [*text.split(" "), None]:
        if part is not None:
            word = f"{word} {part}" if word else part
            depth += part.count("(") - part.count(")")
            if (depth > 0 or word.count('"') % 2) and len(word) < width // 2:
                continue
        if word and lines and width_of(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        elif word:
            lines.append(word)
        word, depth = "", 0
    return lines or [""]


def hanging(lead: Line, text: str, style: str, width: int) -> list[Line]:
    """`text` after `lead`, wrapped to line up under its own start."""
    indent = sum(width_of(piece) for piece, _ in lead)
    first, *rest = wrapped(text, max(width - indent, 20))
    return [[*lead, (first, style)], *([(" " * indent, ""), (line, style)] for line in rest)]


def as_plain(lines: Iterable[Line]) -> str:
    return "".join("".join(printable(text) for text, _ in line).rstrip() + "\n" for line in lines)


def as_coloured(lines: Iterable[Line]) -> str:
    from rich.color import ColorSystem
    from rich.style import Style

    def painted(text: str, style: str) -> str:
        return Style.parse(style or "none").render(printable(text), color_system=ColorSystem.STANDARD)

    return "".join("".join(painted(*piece) for piece in line).rstrip() + "\n" for line in lines)
