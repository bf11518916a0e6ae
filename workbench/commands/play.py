"""`fcg play`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from workbench.commands import options
from workbench.games import GAMES


def _choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


@click.command()
@click.argument("game", type=_choice(*GAMES))
@click.option("--out", type=Path, required=True, metavar="DIR", help="A new or empty folder.")
@click.option("--games", type=click.IntRange(1, 10_000_000), metavar="N", help="Games in each run.")
@click.option(
    "--runs", type=click.IntRange(1, 10_000), default=1, metavar="N", help="Independent runs."
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Run K has the seed N + K."
)
@click.option("--tutor", metavar="GRAMMAR", help="The tutor's grammar; by default clevr.")
@click.option(
    "--scenes", metavar="FILE", help="Scenes, in CLEVR's JSON layout; or they are made up."
)
@click.option(
    "--questions", metavar="FILE", help="Questions for the tutor, in CLEVR's JSON layout."
)
@click.option("--data", metavar="CSV", help="Channels and labels for the reference game.")
@click.option(
    "--roles", type=_choice("both", "listener"), help="By default both; in grounded, listener."
)
@click.option(
    "--learner",
    type=_choice("default", "paper"),
    help="With paper, the learner has only the published mechanisms.",
)
@click.option("--from", "start", metavar="RUN|GRAMMAR", help="Go on teaching an earlier learner.")
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="A parameter of the game."
)
@click.option("--resume", is_flag=True, help="Play the runs in DIR that are not finished.")
@options.world
@options.parallel
@options.extensions
@options.encoding
@click.pass_context
def play(
    context: click.Context, /, out: Path, resume: bool, jobs: int, cluster: str | None, **asked: Any
) -> None:
    """Play a language game, and write what was learned and a report to DIR."""
    from workbench.playing.experiments import conduct

    given = {key for key in asked if context.get_parameter_source(key) != ParameterSource.DEFAULT}
    conduct(asked, given, out, resume, jobs, cluster)
