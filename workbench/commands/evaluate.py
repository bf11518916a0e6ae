"""`fcg evaluate`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import click

from dsl.files import ending
from dsl.notations import NOTATIONS
from dsl.treebanks.reading import is_treebank
from fcg import InputError
from games.evaluation import Evaluation, Verdict, read_answered, read_pairs_for
from games.evaluation.judges import PairJudge, QuestionJudge
from workbench.commands import options
from workbench.extensions import load_grammar
from workbench.running import batch
from workbench.running.batch import Record
from workbench.worlds import describe, load_world

MAX_FAULTS = 10


@dataclass
class Examiner:
    judge: PairJudge | QuestionJudge
    module: str | None = None

    def __call__(self, item: Any) -> Record:
        # A user's world does not pickle, so each worker loads it for itself.
        if isinstance(judge := self.judge, QuestionJudge) and "world" not in vars(judge):
            judge.world = load_world(self.module, judge.grammar)
        try:
            return _record(judge(item))
        except Exception as error:
            if self.module is None:
                raise
            return self.failed(item, f"a primitive failed: {describe(error)}")

    def failed(self, item: Any, reason: str) -> Record:
        return _record(replace(self.judge.blank(item), cause="error", detail=reason))

    def show(self, record: Record) -> list[str]:
        return [] if record["verdict"].right else _failure(record["verdict"])


def _record(verdict: Verdict) -> Record:
    return {"status": verdict.status, "verdict": verdict}


def _failure(verdict: Verdict) -> list[str]:
    remarks = [*verdict.repairs, *filter(None, [verdict.detail])]
    remarks += [f"unknown: {' '.join(verdict.unknown)}"] * bool(verdict.unknown and not remarks)
    return [
        f"{verdict.place}: {verdict.input}" + f"  ; {', '.join(remarks)}" * bool(remarks),
        f"    expected {verdict.expected}",
        *([] if verdict.found is None else [f"    found    {verdict.found}"]),
    ]


def warn_of(faults: Sequence[str]) -> None:
    for fault in faults[:MAX_FAULTS]:
        click.echo(f"warning: {fault}", err=True)
    if len(faults) > MAX_FAULTS:
        click.echo(f"warning: {len(faults) - MAX_FAULTS:,} more rows are left out", err=True)


def lines(evaluation: Evaluation) -> Iterator[str]:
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
        yield from (f"  {line}" for verdict in verdicts[:3] for line in _failure(verdict))
    if unknown := figures["unknown_words"]:
        yield "\nunknown words: " + ", ".join(f"{word} ({n})" for word, n in unknown.items())


@click.command()
@click.argument("grammar")
@click.argument("corpus", nargs=-1, required=True, type=Path)
@click.option("--scenes", type=Path, metavar="FILE", help="With these, CORPUS is questions.")
@click.option(
    "--notation",
    type=click.Choice(NOTATIONS, case_sensitive=False),
    help="Of the meanings, unless the grammar or the corpus shows it.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@click.option("--each", is_flag=True, help="First print each failure or, with --json, each row.")
@click.option("--round-trip/--no-round-trip", default=True, help="Formulate each meaning, or not.")
@click.option("--given-predicates", is_flag=True, help="On frames: look only for the roles.")
@options.spacy
@options.repairs
@options.limits
@options.world
@options.parallel
@options.extensions
@options.encoding
def evaluate(
    grammar: str,
    corpus: tuple[Path, ...],
    scenes: Path | None,
    notation: str | None,
    as_json: bool,
    each: bool,
    round_trip: bool,
    given_predicates: bool,
    parser: str | None,
    world: str | None,
    jobs: int,
    cluster: str | None,
    encoding: str,
    extensions: str | None,
    **given: Any,
) -> None:
    """Measure a grammar on pairs, on questions with their answers, or on trees with frames."""
    chosen: Any = {key: value for key, value in given.items() if value is not None}
    loaded = load_grammar(grammar, encoding, extensions)
    if given_predicates or parser or any(map(is_treebank, corpus)):
        from workbench.frames import evaluating

        examiner = evaluating.Examiner(loaded, parser, given_predicates, chosen)
        return evaluating.evaluate(examiner, corpus, as_json, each, jobs, cluster)
    items: Sequence[Any]
    faults: list[str] = []
    if scenes:
        known = load_world(world, loaded).scenes_in(scenes)
        items = list(read_answered(corpus, known))
        job = Examiner(QuestionJudge(loaded, round_trip, chosen, known), world)
    elif any(ending(path) == ".json" for path in corpus):
        raise click.UsageError("questions need the --scenes that they are about")
    else:
        used, items, faults = read_pairs_for(loaded, corpus, notation)
        job = Examiner(PairJudge(loaded, round_trip, chosen, used))
    if not items:
        raise InputError(f"{corpus[0]}: there is nothing in it to evaluate")
    warn_of(faults)

    evaluation = Evaluation([], faults)
    for record in batch.records(job, items, jobs, cluster, sys.stderr.isatty() and not each):
        evaluation.verdicts.append(record["verdict"])
        if each and as_json:
            click.echo(json.dumps(asdict(record["verdict"]), ensure_ascii=False))
        elif each and (shown := job.show(record)):
            click.echo("\n".join(shown))
    if as_json:
        click.echo(json.dumps(evaluation.to_json(), ensure_ascii=False))
    else:
        click.echo("\n".join(lines(evaluation)))
    sys.exit(1 if evaluation.failures else 0)
