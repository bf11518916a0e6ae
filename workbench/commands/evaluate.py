"""`fcg evaluate`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import click

from dsl.notations import NOTATIONS
from dsl.treebanks.reading import is_treebank
from fcg import FcgError, InputError
from games.evaluation import Evaluation, Verdict, read_answered, read_pairs_for
from games.evaluation.judges import PairJudge, QuestionJudge
from workbench.commands import options
from workbench.console import echo_json, warn_of_rows
from workbench.extensions import load_grammar
from workbench.running import batch
from workbench.running.jobs import Record
from workbench.views.evaluations import evaluation_lines, failure_lines
from workbench.worlds import blaming_world, load_world


@dataclass
class EvaluateJob:
    judge: PairJudge | QuestionJudge
    module: str | None = None  # that --world names

    def __call__(self, item: Any) -> Record:
        # A user's world does not pickle, so each worker loads it for itself.
        if isinstance(judge := self.judge, QuestionJudge) and "world" not in vars(judge):
            judge.world = load_world(self.module, judge.grammar)
        try:
            with blaming_world(self.module):
                return _record(judge(item))
        except FcgError as error:
            return self.failed(item, str(error))

    def failed(self, item: Any, reason: str) -> Record:
        return _record(replace(self.judge.blank(item), cause="error", detail=reason))


def _record(verdict: Verdict) -> Record:
    return {"status": verdict.status, "verdict": verdict}


@click.command()
@click.argument("grammar")
@click.argument("corpus", nargs=-1, required=True, type=Path)
@options.question_scenes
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
    **search_options: Any,
) -> None:
    """Measure a grammar on pairs, on questions with their answers, or on trees with frames."""
    chosen = options.given(search_options)
    loaded = load_grammar(grammar, encoding, extensions)
    if given_predicates or parser or any(map(is_treebank, corpus)):
        from workbench.frames import evaluating

        scoring = evaluating.ScoreJob(loaded, parser, given_predicates, chosen)
        return evaluating.evaluate(scoring, corpus, as_json, each, jobs, cluster)
    items: Sequence[Any]
    faults: list[str] = []
    if scenes:
        known = load_world(world, loaded).scenes_in(scenes)
        items = list(read_answered(corpus, known))
        job = EvaluateJob(QuestionJudge(loaded, round_trip, chosen, known), world)
    else:
        options.require_scenes(corpus)
        used, items, faults = read_pairs_for(loaded, corpus, notation)
        job = EvaluateJob(PairJudge(loaded, round_trip, chosen, used))
    if not items:
        raise InputError(f"{corpus[0]}: there is nothing in it to evaluate")
    warn_of_rows(faults)

    evaluation = Evaluation([], faults)
    for record in batch.with_progress(batch.records(job, items, jobs, cluster), printing=each):
        evaluation.verdicts.append(verdict := record["verdict"])
        if each and as_json:
            echo_json(asdict(verdict))
        elif each and not verdict.right:
            click.echo("\n".join(failure_lines(verdict)))
    if as_json:
        echo_json(evaluation.to_json())
    else:
        click.echo("\n".join(evaluation_lines(evaluation)))
    sys.exit(1 if evaluation.failures else 0)
