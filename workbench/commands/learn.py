"""`fcg learn`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import process_time

import click

import dsl
import games
from dsl.files import ending
from dsl.treebanks.reading import is_treebank
from workbench.commands import options
from workbench.commands.evaluate import lines, warn_of
from workbench.learning.phrasebook import page
from workbench.outputs import SUMMARY, Output


@contextmanager
def _stages() -> Iterator[Callable[[str], object]]:
    """A terminal shows each stage as it passes, and a log gets a line for each task."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("reading") as status:
            yield status.update
        return
    told: set[str] = set()

    def tell(stage: str) -> None:
        if (task := stage.partition(":")[0]) not in told:
            told.add(task)
            click.echo(task, err=True)

    yield tell


def _save(learned: games.Learned, output: Output, corpus: Sequence[Path], before: float) -> None:
    with output.claimed():
        output.check_unused()
        output.save("grammar.cxn", learned.text)
        output.save("report.html", page(learned, [path.name for path in corpus]))
        output.write(
            SUMMARY, {**learned.to_json(), "total_seconds": round(process_time() - before, 3)}
        )


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=Path)
@click.option("--out", type=Path, required=True, metavar="DIR", help="A new or empty folder.")
@click.option("--scenes", type=Path, metavar="FILE", help="With these, CORPUS is questions.")
@options.world
@click.option(
    "--notation",
    type=click.Choice(dsl.NOTATIONS, case_sensitive=False),
    help="Of the meanings. By default it is told from them.",
)
@click.option("--from", "start", metavar="DIR|GRAMMAR", help="Teach a learned grammar further.")
@click.option(
    "--held-out",
    type=click.FloatRange(0, 0.5),
    default=0.1,
    metavar="SHARE",
    help="Test a trial on this share of the pairs, by default 0.1. With 0 there is no trial.",
)
@click.option("--seed", type=int, default=0, metavar="N", help="Picks the pairs that are held out.")
@options.spacy
@click.option(
    "--loose/--no-loose", default=None, help="Add loose constructions. By default a trial decides."
)
@click.option("--encoding", default="utf-8", metavar="NAME", help="The corpus's encoding.")
def learn(
    corpus: tuple[Path, ...],
    out: Path,
    scenes: Path | None,
    world: str | None,
    notation: str | None,
    start: str | None,
    held_out: float,
    seed: int,
    parser: str | None,
    loose: bool | None,
    encoding: str,
) -> None:
    """Learn a grammar from pairs, from questions with answers, or from trees with frames."""
    before = process_time()
    (output := Output(out)).check_unused()
    if parser or any(map(is_treebank, corpus)):
        from workbench.learning.frames import learn_frames

        if start or notation or scenes or loose is not None or encoding != "utf-8":
            raise click.UsageError(
                "--from, --notation, --scenes, --loose and --encoding are not for trees"
            )
        with _stages() as progress:
            told = learn_frames(corpus, output, parser, held_out, seed, progress)
        return click.echo("\n".join(told))
    if scenes:
        if notation or loose:
            raise click.UsageError("--notation and --loose are for pairs, not for questions")
        from workbench.learning.answers import learn_from_answers, summary

        with _stages() as progress:
            answered = learn_from_answers(corpus, scenes, world, start, held_out, seed, progress)
        _save(answered, output, corpus, before)
        warn_of(answered.corpus.faults)
        click.echo("\n".join(summary(answered, out)))
        sys.exit(1 if answered.corpus.faults or not len(answered.grammar) else 0)
    if world or any(ending(path) == ".json" for path in corpus):
        raise click.UsageError("questions need the --scenes that they are about")
    stated = None
    if start and not notation:
        from games.induction.teaching import Pupil

        stated = dsl.Notation.of(Pupil(start).grammar.settings)
    pairs = dsl.read_pairs(corpus, notation or stated, encoding)
    warn_of(pairs.faults)
    with _stages() as progress:
        learned = games.learn(pairs, None, start, held_out, seed, loose, progress)
    _save(learned, output, corpus, before)
    if odd := learned.set_aside:
        places = ", ".join(pair.place for pair in odd[:3]) + ", ..." * (len(odd) > 3)
        click.echo(
            f"{len(odd):,} of the pairs were set aside, as likely mistakes or too long: {places}"
        )
    if learned.held_out:
        click.echo(f"On {len(learned.held_out.verdicts):,} pairs that a trial had not seen:")
        click.echo("\n".join(lines(learned.held_out)) + "\n")
    click.echo(
        f"{len(learned.grammar):,} constructions from all {len(pairs.pairs):,} pairs are in"
        f" {out / 'grammar.cxn'}; see {out / 'report.html'}"
    )
    sys.exit(1 if pairs.faults else 0)
