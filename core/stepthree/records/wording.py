"""Pieces of the sentences that messages and read-backs are made of."""

from collections.abc import Iterable


def quoted(value: str, longest: int = 60) -> str:
    """A user's value on one line, between quotation marks."""
    line = " ".join("".join(char if char.isprintable() else " " for char in value[: 4 * longest]).split())
    return f'"{line if len(line) <= longest else line[: longest - 1] + "…"}"'


def listed(items: Iterable[str], joint: str = "and", most: int = 12) -> str:
    """'a, b and c', or the first few and how many more."""
    shown = list(items)
    if len(shown) > most:
        return f"{', '.join(shown[:most])} {joint} {len(shown) - most:,} more"
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
