"""The figures of an evaluation, as `fcg evaluate` and `fcg learn` print them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from games.evaluation import Evaluation, Verdict
    from games.frames import Scores

MAX_EXAMPLES = 3  # of each cause of failure


def failure_lines(verdict: Verdict) -> list[str]:
    remarks = [*verdict.repairs, *filter(None, [verdict.detail])]
    remarks += [f"unknown: {' '.join(verdict.unknown)}"] * bool(verdict.unknown and not remarks)
    return [
        f"{verdict.place}: {verdict.input}" + f"  ; {', '.join(remarks)}" * bool(remarks),
        f"    expected {verdict.expected}",
        *([] if verdict.found is None else [f"    found    {verdict.found}"]),
    ]


def evaluation_lines(evaluation: Evaluation) -> Iterator[str]:
    figures = evaluation.to_json()
    rows, repaired = figures["rows"], figures["repaired"]

    def share(name: str, part: float | None, remark: str = "") -> list[str]:
        return [] if part is None else [f"{name:<18}{part:>7.2%}  {remark}".rstrip()]

    name = "exact match" if "exact_match" in figures else "right answer"
    yield from share(name, evaluation.accuracy, f"{figures['right']:,} of {rows:,}")
    if repaired["rows"]:
        remark = f"{repaired['rows']:,} repaired, of which {repaired['right']:,} are right"
        yield from share("  without repairs", figures["accuracy_without_repairs"], remark)
    yield from share("Smatch", evaluation.smatch)
    yield from share("coverage", evaluation.coverage, "understood without repairs, right or not")
    if evaluation.round_trip is not None:
        remark = f"{figures['same_words']:.2%} are said in the corpus's own words"
        yield from share("round trip", evaluation.round_trip, remark)
    yield f"{'median time':<18}{figures['median_ms']:>7.2f}  ms to comprehend"
    if weak := {name: pair for name, pair in evaluation.groups.items() if pair[0] < pair[1]}:
        yield f"\n{len(weak)} of {len(evaluation.groups)} groups have failures"
        yield from (f"  {name}: {a:,} of {b:,} right" for name, (a, b) in weak.items())
    for cause, verdicts in evaluation.failures.items():
        yield f"\n{cause}: {len(verdicts):,}"
        yield from (
            f"  {line}" for verdict in verdicts[:MAX_EXAMPLES] for line in failure_lines(verdict)
        )
    if unknown := figures["unknown_words"]:
        yield "\nunknown words: " + ", ".join(f"{word} ({n})" for word, n in unknown.items())


def score_lines(scores: Scores) -> Iterator[str]:
    """Those of a grammar of frames."""
    yield f"{'':<12}{'precision':>10}{'recall':>9}{'F1':>9}{'expected':>10}"
    for name, t in scores.tallies.items():
        yield f"{name:<12}{t.precision:>10.2%}{t.recall:>9.2%}{t.f1:>9.2%}{t.expected:>10,}"
