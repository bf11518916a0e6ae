"""The figures of an evaluation, from the verdicts on its rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

from games.evaluation.judges import Verdict

MAX_GROUPS = 200
MAX_EXAMPLES = 3
MAX_WORDS = 20


@dataclass
class Evaluation:
    """A share is of all the rows, and None if it was not measured."""

    verdicts: list[Verdict]
    faults: Sequence[str] = ()  # a message for each row that could not be read, and is left out

    def _share(self, marks: Iterable[bool | None]) -> float | None:
        made = [mark for mark in marks if mark is not None]
        return sum(made) / len(self.verdicts) if made else None

    @property
    def accuracy(self) -> float | None:
        """The first result is the right meaning or answer, with repairs or without."""
        return self._share(verdict.right for verdict in self.verdicts)

    @property
    def coverage(self) -> float | None:
        """There is a result without repairs."""
        return self._share(verdict.status == "ok" for verdict in self.verdicts)

    @property
    def round_trip(self) -> float | None:
        """The meaning is formulated, and that text is understood as the meaning."""
        return self._share(verdict.round_trip for verdict in self.verdicts)

    @property
    def smatch(self) -> float | None:
        """The F1 of all rows' triples together."""
        overlaps = [verdict.overlap for verdict in self.verdicts if verdict.overlap]
        total = sum([found + expected for _, found, expected in overlaps])
        return 2 * sum([shared for shared, _, _ in overlaps]) / total if total else None

    @property
    def failures(self) -> dict[str, list[Verdict]]:
        """The rows that are not right, by their cause, the commonest first."""
        causes: dict[str, list[Verdict]] = {}
        for verdict in self.verdicts:
            if not verdict.right:
                causes.setdefault(verdict.cause or "error", []).append(verdict)
        return dict(sorted(causes.items(), key=lambda item: -len(item[1])))

    @property
    def groups(self) -> dict[str, tuple[int, int]]:
        """The right rows and all rows of each group. A column of identifiers makes no groups."""
        sizes = Counter(verdict.group for verdict in self.verdicts)
        right = Counter(verdict.group for verdict in self.verdicts if verdict.right)
        if not 1 < len(sizes) <= min(MAX_GROUPS, len(self.verdicts) / 2):
            return {}
        return {name: (right[name], sizes[name]) for name in sorted(sizes, key=_natural)}

    def to_json(self) -> dict[str, Any]:
        verdicts = self.verdicts
        repaired = [verdict.right for verdict in verdicts if verdict.status == "repaired"]
        unknown = Counter(word for verdict in verdicts for word in verdict.unknown)
        of_pairs = any(verdict.overlap for verdict in verdicts)
        return {
            "rows": len(verdicts),
            "bad_rows": len(self.faults),
            "right": sum(verdict.right for verdict in verdicts),
            "accuracy": self.accuracy,
            **({"exact_match": self.accuracy, "smatch": self.smatch} if of_pairs else {}),
            "accuracy_without_repairs": self._share(v.right and not v.repairs for v in verdicts),
            "coverage": self.coverage,
            "repaired": {"rows": len(repaired), "right": sum(repaired)},
            "round_trip": self.round_trip,
            "same_words": self._share(verdict.same_words for verdict in verdicts),
            "median_ms": round(median([v.ms for v in verdicts]), 3) if verdicts else None,
            "failures": {
                cause: {"rows": len(some), "examples": [*map(asdict, some[:MAX_EXAMPLES])]}
                for cause, some in self.failures.items()
            },
            "unknown_words": dict(unknown.most_common(MAX_WORDS)),
            "groups": {name: {"right": a, "rows": b} for name, (a, b) in self.groups.items()},
        }


def _natural(name: str) -> tuple[int, str]:
    return len(name) if name.isdecimal() else 0, name
