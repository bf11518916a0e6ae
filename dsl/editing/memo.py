"""Results that are kept from one reading of a grammar to the next, while it is being edited."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo:
    """A cache whose size follows that of the grammar.

    It does not forget at once what a reading left unused: one keystroke may hide half a file, and
    the next bring it back.
    """

    def __init__(self) -> None:
        self._recent: dict[Hashable, Any] = {}
        self._older: dict[Hashable, Any] = {}
        self._uses = self._most_uses = 0

    def get(self, key: Hashable, compute: Callable[..., Result], *arguments: Any) -> Result:
        """`compute(*arguments)`, unless it is known under this key. It must not give None."""
        self._uses += 1
        result: Result | None = self._recent.get(key)
        if result is None:
            result = self._older.pop(key, None) if self._older else None
            result = self._recent[key] = compute(*arguments) if result is None else result
        return result

    def next_reading(self) -> None:
        """Once there are many more entries than a reading uses, the unused ones start to go."""
        self._most_uses, self._uses = max(self._most_uses, self._uses), 0
        if len(self._recent) > 1.5 * self._most_uses + 1_000:
            self._recent, self._older = {}, self._recent
