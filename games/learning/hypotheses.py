"""The constructions with which intentions are read: words and typed slots, with a program.

    set       <- "left of the" [set]          (relate (unique ?0) left)
    question  <- "how many" [set] "?"         (count ?0)

Their only categories are the types of the world, so a phrase is understood wherever its type fits.
The engine parses with them. Which one fills which slot is counted, and ranks the analyses.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, permutations
from math import log2
from typing import NamedTuple, TypeAlias

from dsl.language.constructions import read_construction
from dsl.language.phrases import expand_phrase
from dsl.language.templates import Allowance
from fcg import Construction, Grammar, Settings
from fcg.chart.packing import Packing
from fcg.chart.phrases import Chart
from fcg.logic import Term, Text, Var, rename
from games.learning.evidence import SYMBOL, Example, Units, segmented
from irl import Ontology
from irl.trees import Evaluator, Tree, constants, steps

QUESTION = "*question*"  # the type of a whole utterance
MAX_KEPT = 100_000  # phrases, in the analyses of recent questions
SMOOTHING = 3.0  # how many uses of a slot it takes to outweigh what is usual for its type


class Slot(NamedTuple):
    type: str


Form: TypeAlias = tuple[str | Slot, ...]


class Skeleton(NamedTuple):
    """A construction less its meaning. The learner gives each one meaning at a time."""

    type: str
    form: Form

    @property
    def slots(self) -> list[Slot]:
        return [part for part in self.form if isinstance(part, Slot)]

    @property
    def words(self) -> list[str]:
        return [part for part in self.form if isinstance(part, str)]

    def fits(self, units: Units) -> bool:
        """Whether a text has its words, in their order."""
        rest = iter(units)
        for part in self.form:  # noqa: SIM110  (this is called millions of times)
            if type(part) is str and part not in rest:
                return False
        return True

    def show(self, joiner: str = " ") -> str:
        return joiner.join(x if isinstance(x, str) else f"[{x.type}]" for x in self.form)


@cache
def slot(index: int) -> Var:
    return Var(str(index))


def price(program: Tree) -> float:
    """The bits that it takes to write a construction. Its words have been paid for as text."""
    entities = len(constants(program)) if type(program) is tuple else type(program) is not Var
    return SYMBOL * (1 + len(list(steps(program))) + entities)


class Weights(dict["Hypothesis", float]):
    """For one slot, the log of the probability of each filler."""

    def __init__(self, seen: Counter[Hypothesis], usual: dict[Hypothesis, float]) -> None:
        self._seen, self._usual, self._total = seen, usual, seen.total() + SMOOTHING

    def __missing__(self, filler: Hypothesis) -> float:
        share = (self._seen[filler] + SMOOTHING * self._usual[filler]) / self._total
        self[filler] = weight = log2(share)
        return weight


class Hypothesis:
    def __init__(self, name: str, skeleton: Skeleton, program: Tree, ontology: Ontology) -> None:
        self.name, self.skeleton, self.program = name, skeleton, program
        self.type = skeleton.type
        self.slots = [slot(i) for i in range(len(skeleton.slots))]
        self.evaluate = Evaluator([program], ontology, self.slots)
        self.uses = 0  # in readings that give the right answer
        self.is_word = not self.slots and type(program) is not tuple
        self.users: dict[Example, None] = {}  # whose reading or first analysis it is part of
        # The examples whose first analysis it is part of.
        self.right: dict[Example, None] = {}
        self.wrong: dict[Example, None] = {}
        self.fillers: list[Counter[Hypothesis]] = [Counter() for _ in self.slots]
        self.weights: list[Weights] = []
        self.support = 1  # the examples that it was adopted for, which count until it has uses

    @property
    def is_proven(self) -> bool:
        """Whether it has been right often enough for others to be modelled on it."""
        return len(self.right) > 5 * (1 + len(self.wrong))

    def __repr__(self) -> str:
        return f"<{self.type} <- {self.skeleton.show()}: {self.program}>"


class Hypotheses:
    """`like` says how text is split. `takes` are the types of the primitives' arguments."""

    def __init__(self, ontology: Ontology, takes: Iterable[str], like: Settings) -> None:
        self.ontology = ontology
        self.takes = sorted(takes)
        self.characters = like.form == "characters"
        self.by_name: dict[str, Hypothesis] = {}
        self.by_skeleton: dict[Skeleton, Hypothesis] = {}
        self.top = Weights(Counter(), {})
        self._numbers = 0
        self._changed()
        settings = Settings(form=like.form or "tokens", top=(("cat", QUESTION),), max_seconds=1e9)
        self._grammar = Grammar("hypotheses", (), replace(settings, ranking="weights"))
        # Links have no direction, so the category of a slot differs from its type by a slash.
        for general in self.takes:
            for kind in self.takes:
                if ontology.is_a(kind, general):
                    self._grammar.categories.add(kind, general + "/")
                    self._grammar.categories.link(kind, general + "/")

    def __iter__(self) -> Iterator[Hypothesis]:
        return iter(list(self.by_name.values()))

    def __len__(self) -> int:
        return len(self.by_name)

    def has(self, hypothesis: Hypothesis) -> bool:
        return hypothesis.name in self.by_name

    def role(self, kind: str) -> str | None:
        """The most specific type under which a primitive takes a value of this type."""
        fitting = [general for general in self.takes if self.ontology.is_a(kind, general)]
        return max(
            fitting, key=lambda a: sum(self.ontology.is_a(a, b) for b in fitting), default=None
        )

    def add(self, skeleton: Skeleton, program: Tree, support: int = 1) -> Hypothesis:
        self._changed()
        self._numbers += 1
        new = Hypothesis(f"h{self._numbers}", skeleton, program, self.ontology)
        new.support = support
        self.by_name[new.name] = self.by_skeleton[skeleton] = new
        self._grammar.add(self._construction(new))
        return new

    def _construction(self, hypothesis: Hypothesis) -> Construction:
        parts: list[Term] = []
        for is_text, run in groupby(hypothesis.skeleton.form, lambda part: isinstance(part, str)):
            if is_text:
                parts.append(Text(("" if self.characters else " ").join(map(str, run))))
            else:
                for (kind,) in Skeleton("", tuple(run)).slots:
                    parts.append((Var(f"part-{len(parts)}"), ("cat", kind + "/")))
        features = (("cat", hypothesis.type),)
        phrase = ("def-phrase", hypothesis.name, "features", features, "form", tuple(parts))
        (form,) = expand_phrase(phrase, Allowance(), self.characters)
        return read_construction(form, False, None)

    def remove(self, hypothesis: Hypothesis) -> None:
        del self.by_name[hypothesis.name], self.by_skeleton[hypothesis.skeleton]
        self._grammar.remove(hypothesis.name)
        self._changed()

    def chart(self, units: Units) -> Chart:
        return self._grammar.chart("".join(units) if self.characters else units)

    def packed(self, units: Units) -> Packing:
        """The analyses of a whole question. They are kept, since short questions often recur."""
        if (found := self._packings.get(units)) is None:
            if self._kept > MAX_KEPT:
                self._changed()
            found = self._packings[units] = self.chart(units).packed()
            self._kept += 1 + len(found.phrases)
        return found

    def _changed(self) -> None:
        self._packings: dict[Units, Packing] = {}
        self._kept = 0

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_packings": {}, "_kept": 0}

    def weigh(self) -> None:
        """Derives the weights from the counts."""
        totals = Counter[str]()
        for one in self:
            totals[one.type] += one.uses or one.support
        usual = {one: (one.uses or one.support) / totals[one.type] for one in self}
        self.top = Weights(Counter(), usual)
        for one in self:
            one.weights = [Weights(seen.copy(), usual) for seen in one.fillers]

    def programs(self, skeleton: Skeleton) -> list[Tree]:
        """The proven programs that are of a skeleton's type and take its slots, in any order."""
        slots, found = skeleton.slots, dict[Tree, None]()
        for one in self:
            if one.type == skeleton.type and slots and one.is_proven:
                own = one.skeleton.slots
                for order in permutations(range(len(slots))) if len(own) == len(slots) else ():
                    if [slots[i] for i in order] == own:
                        found[
                            rename(one.program, dict(zip(one.slots, map(slot, order), strict=True)))
                        ] = None
        return list(found)

    def shaper(self, but: Container[Tree] = ()) -> Callable[[Units], Form]:
        """Gives a question's *shape*, which has a slot in place of each proven word.

        Words for the entities of `but` stay as they are.
        """
        proven = [x for x in self if x.is_word and x.is_proven and x.program not in but]
        words = {tuple(x.skeleton.words): Slot(x.type) for x in proven}
        return lambda units: tuple([words.get(x) or x[0] for x in segmented(units, words)])

    def words(self) -> dict[Units, Hashable]:
        """The entity of each word."""
        return {tuple(one.skeleton.words): one.program for one in self if one.is_word}


def literal(form: Form, texts: Sequence[Units | None]) -> Form:
    """The form with words in place of each slot that has a text."""
    given = iter(texts)
    parts = [(x,) if isinstance(x, str) else next(given) or (x,) for x in form]
    return tuple([x for part in parts for x in part])
