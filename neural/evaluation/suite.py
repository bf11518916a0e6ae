"""Running a choice of benchmarks on one model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from neural.data import Data
from neural.evaluation import pairs
from neural.evaluation.analyses import analyses
from neural.evaluation.comparison import BASE, Evaluation
from neural.evaluation.glue import glue
from neural.evaluation.heads import Tuning
from neural.evaluation.measures import Measure
from neural.evaluation.squad import squad
from neural.evaluation.syntaxgym import syntaxgym
from neural.model import Model


@dataclass(frozen=True)
class Suite:
    data: Path | None = None  # the output of `mine`, for its test pairs
    blimp: Path | None = None
    syntaxgym: Path | None = None
    dais: Path | None = None
    text: Path | None = None
    glue: Sequence[Path] = ()
    squad: Path | None = None
    analyses: bool = False
    # How many items to take: `constructions`, `blimp`, `argument-structure` and `syntaxgym` count
    # those of each group; the others count all. What is not named is taken whole.
    sizes: dict[str, int] = field(default_factory=dict)
    tuning: Tuning = field(default_factory=Tuning)
    acceptability: Path | None = None


def evaluate(
    name: str, suite: Suite, observer: Callable[[Evaluation], object] = lambda _: None
) -> Evaluation:
    """`observer` is called after each benchmark, with what there is so far."""
    data = Data.load(suite.data) if suite.data else None
    model, size = Model.load(name, suite.tuning.device), suite.sizes.get
    if recipe := model.recipe:
        result = Evaluation(recipe.model, recipe.label, model.record, asdict(recipe))
    else:
        result = Evaluation(str(Path(name).resolve()) if Path(name).is_dir() else name, BASE)

    def note(key: str, measure: Measure) -> None:
        result.measures[key] = measure
        observer(result)

    if data:
        note("constructions", pairs.constructions(model, data, size("constructions")))
    if suite.blimp:
        note("blimp", pairs.blimp(model, suite.blimp, size("blimp"), size("argument-structure")))
    if suite.syntaxgym:
        note("syntaxgym", syntaxgym(model, suite.syntaxgym, size("syntaxgym")))
    if suite.dais:
        note("dais", pairs.dais(model, suite.dais, size("dais")))
    if suite.acceptability:
        judged = pairs.acceptability(model, suite.acceptability, size("acceptability"))
        note("acceptability", judged)
    if suite.text:
        note("perplexity", pairs.perplexity(model, suite.text, size("perplexity")))
    if suite.analyses:
        result.analyses = analyses(model, data)
        observer(result)
    del model  # each task loads a copy of its own
    for folder in suite.glue:
        note(f"task/{folder.resolve().name}", glue(name, folder, suite.tuning))
    if suite.squad:
        for key, measure in squad(name, suite.squad, suite.tuning).items():
            note(key, measure)
    return result
