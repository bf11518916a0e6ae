"""Intention reading over many questions, round by round. Each round

1. reads the shortest unexplained questions, and pools them by their gaps (`gaps`, `pools`);
2. drops the hypotheses that do not pay for themselves (`revision`);
3. reads an intention for the largest pools, and adopts those that save bits (`inquiry`);
4. proposes more general hypotheses and more words (`analogies`, `guessing`).

What one round adopts narrows the gaps of the next, so the learner makes its own curriculum:

    round 1    "how many [set] are there ?"        from questions with nothing else unknown
    round 2    "how many [set] are left of the [set] ?"
    round 3    "[relation] the [set]", once "behind" has been read in the same place
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from random import Random

from fcg import Settings
from games.learning.analogies import deletions, modifiers, substitutions
from games.learning.association import Association
from games.learning.changes import likeliest_change
from games.learning.evidence import SYMBOL, Answers, Example
from games.learning.gaps import gaps
from games.learning.guessing import Guesser
from games.learning.hypotheses import Form, Hypotheses, Hypothesis, Skeleton, Slot, slot
from games.learning.inquiry import POOLED, Inquiry
from games.learning.intentions import Intention, Intentions
from games.learning.laws import Laws
from games.learning.memory import Memory
from games.learning.revision import Critic
from games.learning.trials import Trials
from games.world import World
from irl import Composer
from irl.trees import Tree

# These bound the work. What is adopted or dropped is decided in bits: see `evidence`.
LOOKED_AT = 300  # unexplained questions in one round
KEPT = 1_500  # unexplained questions in the pools
TRIES = 150_000  # programs in one round
PLENTY = 5_000  # explained questions, after which those of a familiar shape are skipped
FAMILIAR = 2  # explained questions of one shape
RETURNS = 4  # times that one skeleton is adopted
CHANCES = 2  # times that all pools are tried again
AUDITS = 3
MAX_ROUNDS = 200


class Reader:
    """`laws` and `association` hold what is known of the world, and can serve several readers."""

    def __init__(
        self,
        world: World,
        primitives: Sequence[str],
        laws: Laws,
        association: Association,
        answers: Answers,
        like: Settings,
        random: Random,
    ) -> None:
        self.answers, self.random = answers, random
        takes = Composer(world.ontology, primitives).argument_types
        self.hypotheses = Hypotheses(world.ontology, takes, like)
        self.memory = Memory(self.hypotheses, answers)
        self.laws, self.trials = laws, Trials(self.memory)
        self._pools = self.trials.pools
        self._intentions = Intentions(world, primitives, answers, laws)
        self._inquiry = Inquiry(self.memory, self._pools, self._intentions, laws, random)
        self._guesser = Guesser(self.trials, association, self._inquiry)
        seeds = [self.hypotheses.add(*seed) for seed in self._filter_phrases()]
        self.trials.spares.update(seeds)
        self._critic = Critic(self.trials, seeds, self._inquiry.suspended, random)
        self._adoptions = Counter[Skeleton]()  # since reading began or resumed
        self._shapes = Counter[Form]()  # of the explained questions
        self._skipped: list[Example] = []
        self._rested: set[Example] = set()  # they have made room in the pools for others
        self.hypotheses.weigh()

    def _filter_phrases(self) -> Iterable[tuple[Skeleton, Tree]]:
        """A word that a filter takes may stand alone, or on either side of what it filters."""
        for name in self.laws.filters:
            kind, _, entity = self.hypotheses.ontology.primitives[name].types
            word, phrase = Slot(entity), Slot(kind)
            yield Skeleton(kind, (word, phrase)), (name, slot(1), slot(0))
            yield Skeleton(kind, (phrase, word)), (name, slot(0), slot(1))
            if source := self.laws.sources.get(kind):
                yield Skeleton(kind, (word,)), (name, (source,), slot(0))

    def read(self, after_round: Callable[[], object] = lambda: None) -> None:
        """Goes on until nothing changes. If much has changed, it then gives all a second chance."""
        guesser, critic = self._guesser, self._critic
        while guesser.associate(stalled=False):  # new answer words call for another go
            pass
        self._adoptions.clear()
        chances, adopted = CHANCES, 0
        for _ in range(MAX_ROUNDS):
            steps = self._look, critic.judge, self._adopt, self._generalise, guesser.inflect
            changes = [step() for step in (*steps, guesser.neutral_words)]
            after_round()
            if any(changes) or self._delete(self.hypotheses) or guesser.associate(stalled=True):
                continue
            if self._rest() or critic.readmit() or guesser.venture():
                continue
            if not chances or self._adoptions.total() - adopted < len(self.hypotheses) // 20 + 1:
                break
            chances, adopted = chances - 1, self._adoptions.total()
            self._rested.clear()
            self._pools.reopen_all()
        self.trials.review()

    def audit(self, after_round: Callable[[], object]) -> None:
        """Dropping a hypothesis was checked on a sample of its questions. This reads the others
        again, and mends what that shows. In a game, the next questions would show it."""
        for _ in range(AUDITS):
            self.trials.make_due(stale := self.memory.stale())
            self.trials.review()
            if not (self._recall() or stale):
                break
            self._pools.reopen_all()
            self.read(after_round)
        self._skipped = []

    def _recall(self) -> bool:
        """Takes back the skipped questions that are worded like one that is not understood."""
        shape_of, memory = self.hypotheses.shaper(), self.memory

        def wording(example: Example) -> Form:
            return tuple([part for part in shape_of(example.units) if isinstance(part, str)])

        wanted = {wording(x) for x in memory.unexplained if not memory.examples[x].first}
        recalled = [x for x in self._skipped if wording(x) in wanted] if wanted else []
        for example in recalled:
            memory.add(example)
        self.trials.make_due(recalled)
        self._skipped = [x for x in self._skipped if x not in memory.examples]
        return bool(recalled)

    def keep(self, most: int) -> None:
        """Forgets all but typical examples, and the latest unexplained ones."""
        kept = {
            *self.memory.typical(most, self.random),
            *list(self.memory.unexplained)[-most // 2 :],
        }
        for example in [example for example in self.memory.examples if example not in kept]:
            self.trials.forget(example)
        self._rested &= kept

    def revise(self, example: Example) -> None:
        """After a wrong answer. If a word has changed, what was heard of it before is forgotten."""
        if change := likeliest_change(example, self.memory):
            for old in [user for user in change.word.users if user.number < change.since]:
                self.trials.forget(old)
            self.trials.make_due(change.word.users)
            self.trials.guesses.add(self.trials.add(change.word.skeleton, change.entity))
            self.trials.review()

    def _look(self) -> bool:
        """In a large corpus, it skips what differs from explained questions only in known words."""
        self.trials.review()
        # No answer refutes that "and" means "thing", so such words would hide a new shape.
        shape_of = self.hypotheses.shaper(but=self.laws.neutral)
        pooled, looked = self._pools.by_example, 0
        waiting = [e for e in self.memory.unexplained if e not in pooled and e not in self._rested]
        for example in sorted(waiting, key=lambda example: len(example.units)):
            if looked == LOOKED_AT or len(pooled) >= KEPT:
                break
            shape = tuple([part for part, _ in groupby(shape_of(example.units))])
            explained = len(self.memory.examples) - len(self.memory.unexplained)
            is_familiar = example in self.memory.unread and self._shapes[shape] >= FAMILIAR
            if explained > PLENTY and is_familiar:
                self.memory.forget(example)
                self._skipped.append(example)
            elif self.memory.interpret(example).reading:
                self._shapes[shape] += 1
            elif self.answers.topic(example.answer):
                self._pools.add(example, gaps(example, self.hypotheses))
                looked += 1
        self.hypotheses.weigh()
        return bool(looked)

    def _rest(self) -> bool:
        """Full pools that lead nowhere make room for questions that have not had their turn."""
        if len(self._pools.by_example) < KEPT:
            return False
        for example in self._pools.oldest(KEPT // 2):
            self._pools.remove(example)
            self._rested.add(example)
        return True

    def _adopt(self) -> bool:
        solved: set[Example] = set()
        adopted: dict[Skeleton, Intention] = {}
        budget = self._intentions.tries + TRIES
        for skeleton, pool in self._pools.largest(solved):
            if self._intentions.tries >= budget:
                break
            worth = sum([self.answers.worth(gap.example) for gap in pool])
            if worth > 2 * SYMBOL and self._adoptions[skeleton] < RETURNS:
                self._pools.tried(skeleton, len(pool))
                if intention := self._inquiry.best(skeleton, pool):
                    adopted[intention.skeleton] = intention
                    solved.update(
                        intention.solved if len(pool) <= POOLED else [g.example for g in pool]
                    )
        new = [self.trials.add(x.skeleton, x.program, x.solved) for x in adopted.values()]
        for one in new:
            self._adoptions[one.skeleton] += 1
        self._delete(filter(self.hypotheses.has, new))
        return bool(adopted) or self._intentions.tries >= budget

    def _generalise(self) -> bool:
        self.trials.review()
        changed = self._guesser.free_proven_words()
        proven = [one for one in self.hypotheses if one.is_proven]
        changed |= self._guesser.join_compounds()
        for proposal in modifiers(proven, self.laws.meets):
            if new := self.trials.propose(*proposal):
                self.trials.spares.add(new)
                changed = True
        for proposals in substitutions(self.hypotheses, proven):
            known = self.hypotheses.by_skeleton
            if all(known[s].program == program for s, program in proposals if s in known):
                for skeleton, program in proposals:
                    changed |= bool(self.trials.propose(skeleton, program))
        return changed

    def _delete(self, among: Iterable[Hypothesis]) -> bool:
        filtered = {
            self.hypotheses.ontology.primitives[name].types[0] for name in self.laws.filters
        }
        proposals = list(deletions(among, self._pools.by_skeleton, filtered))
        return bool([proposal for proposal in proposals if self.trials.propose(*proposal)])
