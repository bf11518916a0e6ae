"""Intention reading: the program that a skeleton stands for, from all the questions that have it.

Each question says which values of the hole would give its answer. The composer proposes programs
over the skeleton's slots that do so in a few of the questions, and the one that saves the most bits
in all of them is taken. So a whole question's program, which may have dozens of steps, is never
searched for.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from math import log2
from typing import NamedTuple

from fcg.logic import rename
from games.learning.evidence import MISS, SYMBOL, Answers, Example
from games.learning.gaps import Gap
from games.learning.hypotheses import QUESTION, Skeleton, price, slot
from games.learning.laws import Laws
from games.world import World
from irl import Composer, Goal, Input, Passing
from irl.trees import Evaluator, Tree, constants, steps

MAX_SIZE = 5  # primitives in one construction
MAX_BINDS = 2
SHOWN = 10  # questions that the composer sees
MAX_CANDIDATES = 60


class Pool(NamedTuple):
    """Questions with one skeleton. Those that are explained already stand for `scale` each."""

    skeleton: Skeleton
    unexplained: Sequence[Gap]
    explained: Sequence[Gap] = ()
    scale: float = 1.0


class Intention(NamedTuple):
    skeleton: Skeleton
    program: Tree
    gain: float  # in bits, less its price
    solved: list[Example]


class Intentions:
    def __init__(
        self, world: World, primitives: Sequence[str], answers: Answers, laws: Laws
    ) -> None:
        self._world, self._answers, self._laws = world, answers, laws
        self._composer = Composer(world.ontology, primitives, max_size=MAX_SIZE)
        self.tries = 0

    def read(self, pool: Pool, effort: int, known: Collection[Tree]) -> Intention | None:
        """`effort` is the number of programs that the composer may try, for each number of binds.

        `known` are the programs of other constructions with such slots. To refer to one is cheaper
        than to write it out, so a new wording is learned sooner than a new meaning.
        """
        gaps = [*pool.unexplained, *pool.explained]
        tests = list(map(self._test, gaps))
        most = sum([self._answers.worth(gap.example) for gap in pool.unexplained])
        best: Intention | None = None
        inputs = self._inputs(pool.skeleton, gaps)
        free = SYMBOL * sum(type(tree) is tuple for tree in inputs)  # what is presupposed is known
        presupposed = {tree for tree in inputs if type(tree) is tuple}
        for program in [x for x in known if presupposed.issubset(steps(x))]:
            cost = min(price(program) - free, SYMBOL + 1 + log2(len(known)))
            if (found := self._weigh(program, cost, pool, gaps, tests)).gain > (
                best.gain if best else 0
            ):
                best = found
        for binds in range(MAX_BINDS + 1):
            if most - SYMBOL * (1 + binds) <= (best.gain + MISS if best else 0):
                break
            for program in self._candidates(pool, gaps, tests, inputs, binds, effort):
                if (cost := price(program) - free) >= most - (best.gain if best else 0):
                    break
                found = self._weigh(program, cost, pool, gaps, tests)
                if found.gain > (best.gain if best else 0):
                    best = found
        return best

    def _test(self, gap: Gap) -> Passing:
        return Passing(lambda value: self._answers.is_right(gap.outcome(value), gap.example))

    def _inputs(self, skeleton: Skeleton, gaps: Sequence[Gap]) -> dict[Tree, Input]:
        """The slots' values. Where a step that mostly fails holds of a slot throughout, as `unique`
        does after "the", the speaker has presupposed it, and it is tried as part of the program."""
        ontology = self._world.ontology
        presupposed: dict[Tree, Input] = {}
        for i, (kind,) in enumerate(skeleton.slots):
            values = [gap.inputs[i].value for gap in gaps]
            own = Input(slot(i), kind, values, bool(ontology.entities_of(kind)))
            for name in self._laws.presupposing:
                made, taken = ontology.primitives[name].types
                if ontology.is_a(kind, taken):
                    step = Evaluator([(name, slot(i))], ontology, [slot(i)])
                    after = [
                        step(g.example.scene, [v])[0] for g, v in zip(gaps, values, strict=True)
                    ]
                    if after.count(None) <= len(after) // 5:
                        presupposed[name, slot(i)] = Input(slot(i), made, after)
                        break
            else:
                presupposed[slot(i)] = own
        return presupposed

    def _candidates(
        self,
        pool: Pool,
        gaps: Sequence[Gap],
        tests: Sequence[Passing],
        inputs: dict[Tree, Input],
        binds: int,
        effort: int,
    ) -> Iterator[Tree]:
        """Programs that name so many entities, the simplest first."""
        ontology, kind = self._world.ontology, pool.skeleton.type
        if kind != QUESTION and not inputs and not binds:
            yield from (entity.id for entity in ontology.entities_of(kind))
        types = self._world.answer_types if kind == QUESTION else (kind,)
        if len(inputs) == 1 and not binds:
            ((tree, only),) = inputs.items()
            if any(ontology.is_a(only.type, general) for general in types):
                yield tree

        usable = [
            i for i in range(len(gaps)) if all(x.values[i] is not None for x in inputs.values())
        ]
        late = [i for i in usable if i >= len(pool.unexplained)][: SHOWN // 2]
        shown = [i for i in usable if i < len(pool.unexplained)][: SHOWN - len(late)] + late
        goal = Goal(
            types,
            [gaps[i].example.scene for i in shown],
            [tests[i] for i in shown],
            inputs=[x._replace(values=[x.values[i] for i in shown]) for x in inputs.values()],
            max_binds=binds,
            tolerance=len(shown) // 4,
            max_tries=effort,
        )
        programs = self._composer.compose(goal)
        trees = {x.variable: tree for tree, x in inputs.items()}
        try:
            for found in islice(programs, MAX_CANDIDATES):
                if len(constants(found.tree)) == binds:
                    yield rename(found.tree, trees)
        finally:
            self.tries += programs.tries

    def _weigh(
        self, program: Tree, cost: float, pool: Pool, gaps: Sequence[Gap], tests: Sequence[Passing]
    ) -> Intention:
        slots = list(map(slot, range(len(pool.skeleton.slots))))
        evaluate = Evaluator([program], self._world.ontology, slots)
        gain, solved = -cost, []
        for i, (gap, test) in enumerate(zip(gaps, tests, strict=True)):
            right = test[evaluate(gap.example.scene, [x.value for x in gap.inputs])[0]]
            if i >= len(pool.unexplained):
                gain -= 0 if right else pool.scale * (self._answers.worth(gap.example) + MISS)
            elif right:
                gain += self._answers.worth(gap.example)
                solved.append(gap.example)
            else:
                gain -= MISS
        return Intention(pool.skeleton, program, gain, solved)
