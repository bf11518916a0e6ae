"""Names for constructions, categories and roles, made of the words that they have."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import count

from games.induction.rules import Rule

MAX_PARTS = 6


class Names:
    """No name is given twice."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {*taken}

    def free(self, name: str) -> str:
        if name in self._taken:
            stem = re.sub(r"-\d+$", "", name)
            name = next(x for i in count(2) if (x := f"{stem}-{i}") not in self._taken)
        self._taken.add(name)
        return name

    def of(self, rule: Rule, ending: str, place: int | None = None) -> str:
        """Such as `on-the-x-side-of-x-cxn`, or `on-the-_-side-of-x-role` for its first slot."""
        parts = [p if isinstance(p, str) else "_" if p == place else "x" for p in rule.form]
        at = 0 if place is None else max(0, rule.form.index(place) - 2)
        if not any(word[:1].isalnum() for word in rule.words) and rule.meaning:
            parts = [str(rule.meaning[0][0]), *parts]
        return self.after(parts[at:], ending)

    def after(self, words: Sequence[str], ending: str) -> str:
        text = " ".join(words[:MAX_PARTS]).lower()
        stem = "-".join(re.findall(r"[^\s!-/:-@\[-^`{-~\0]+", text)) or "mark"
        return self.free(f"{stem}-{ending}")
