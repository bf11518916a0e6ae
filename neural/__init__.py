"""CA-LoRA: teaching a language model the constructions of a grammar.

The method is Yadla's Construction-Aware LoRA, with the changes that docs/neural.md lists. It has
three stages, each of which reads the files of the one before:

    mining        `inventory` finds constructions in trees, `evidence` sorts the verbs into classes,
                  and `pairing` makes minimal pairs, by the edits in `clauses`
    training      `model` adds adapters to a network, and `loss` makes it prefer the good sentences
    evaluation    `scoring` gives log-probabilities, for the benchmarks in `evaluation`

Names are imported when they are first used, so that mining does not wait for PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dsl.treebanks.reading import read_trees as read_trees
    from neural.data import Data as Data
    from neural.evaluation.comparison import Comparison as Comparison
    from neural.evaluation.comparison import Evaluation as Evaluation
    from neural.evaluation.heads import Tuning as Tuning
    from neural.evaluation.suite import Suite as Suite
    from neural.evaluation.suite import evaluate as evaluate
    from neural.instances import Instance as Instance
    from neural.inventory import Inventory as Inventory
    from neural.mining import mine as mine
    from neural.model import Model as Model
    from neural.propbank import read_propbank as read_propbank
    from neural.recipe import Recipe as Recipe
    from neural.scoring import gates as gates
    from neural.scoring import generate as generate
    from neural.scoring import preferences as preferences
    from neural.scoring import score as score
    from neural.training import search as search
    from neural.training import train as train
    from neural.verbnet import read_verbnet as read_verbnet

_MODULES = {
    "dsl.treebanks.reading": ("read_trees",),
    "neural.data": ("Data",),
    "neural.evaluation.comparison": ("Comparison", "Evaluation"),
    "neural.evaluation.heads": ("Tuning",),
    "neural.evaluation.suite": ("Suite", "evaluate"),
    "neural.instances": ("Instance",),
    "neural.inventory": ("Inventory",),
    "neural.mining": ("mine",),
    "neural.model": ("Model",),
    "neural.propbank": ("read_propbank",),
    "neural.recipe": ("Recipe",),
    "neural.scoring": ("gates", "generate", "preferences", "score"),
    "neural.training": ("search", "train"),
    "neural.verbnet": ("read_verbnet",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'neural' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(name for names in _MODULES.values() for name in names)
