"""Counts and long lists in messages and reports."""

from __future__ import annotations

from collections.abc import Sequence


def quantity(count: int, noun: str) -> str:
    """
    >>> quantity(1, "frame"), quantity(2000, "frame")
    ('1 frame', '2,000 frames')
    """
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def abridged(items: Sequence[str], most: int, separator: str = ", ") -> str:
    """
    >>> abridged(["a", "b", "c"], 2), abridged(["a", "b"], 2)
    ('a, b, ...', 'a, b')
    """
    return separator.join([*items[:most], "..."] if len(items) > most else items)


def and_more(count: int) -> str:
    """What follows a list from which this many items are left out."""
    return f" and {count:,} more" if count > 0 else ""
