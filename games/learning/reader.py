"""Intention reading over many questions, round by round. Each round

1. reads the shortest unexplained questions, and pools them by their gaps;
2. drops the hypotheses that cost more bits than they save, or that others make needless;
3. reads an intention for the largest pools, and adopts those that save bits;
4. proposes more general hypotheses by analogy.

What one round adopts narrows the gaps of the next, so the learner makes its own curriculum.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import groupby, islice
from random import Random

from fcg import Settings
from games.learning.analogies import compounds, deletions, inflections, modifiers, substitutions
from games.learning.analyses import interpret
from games.learning.association import ASSOCIATED, Association
from games.learning.changes import likeliest_change
from games.learning.evidence import SYMBOL, Answers, Example, Units, contains
from games.learning.gaps import gaps
from games.learning.hypotheses import Form, Hypotheses, Hypothesis, Skeleton, Slot, slot
from games.learning.inquiry import POOLED, Inquiry
from games.learning.intentions import Intention, Intentions
from games.learning.laws import Laws
from games.learning.memory import Memory, used
from games.learning.pools import Pools
from games.world import World
from irl import Composer
from irl.trees import Tree, constants

# These bound the work. What is adopted or dropped is decided in bits: see `evidence`.
LOOKED_AT = 300  # unexplained questions in one round
KEPT = 1_500  # unexplained questions in the pools
TRIES = 150_000  # programs in one round
WITNESSES = 15  # questions that must do without a hypothesis before it is dropped
REDONE = 60  # questions that are then read again
PLENTY = 5_000  # explained questions, after which those of a familiar shape are skipped
FAMILIAR = 2  # explained questions of one shape
GRACE = 2  # rounds that a proposal has to find its uses
RETURNS = 4  # times that one skeleton is adopted
CHANCES = 2  # times that all pools are tried again
MAX_ROUNDS = 200
STUCK = 0.8  # the share of unexplained questions at which bolder guesses are made
FEW = 300  # questions, below which those would be mostly wrong
COMMON = 30  # words that are tried as the name of an entity that changes nothing
BOLD = 0.02  # the doubt of such a guess: see `association`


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
        self.laws = laws
        self.intentions = Intentions(world, primitives, answers, self.laws)
        self._association = association
        self._associated = 0, 0  # how many examples and words there were at the time
        self._ventured = 0  # how many examples there were at the last bold guesses
        self._adoptions = Counter[Skeleton]()  # since reading began or resumed
        self._settled: set[Hypothesis] = set()
        self._pools = Pools()
        self._inquiry = Inquiry(self.memory, self._pools, self.intentions, self.laws, random)
        self._shapes = Counter[Form]()  # of the explained questions
        self._rested: set[Example] = set()  # they have made room in the pools for others
        self._due: dict[Example, None] = {}  # to be read again
        self._proposed: set[tuple[Skeleton, Tree]] = set()
        self._grace: dict[Hypothesis, int] = {}
        self._guesses: set[Hypothesis] = set()
        self._spares: set[Hypothesis] = set()  # kept while unused, since they shape the gaps
        self._witnesses: dict[Hypothesis, Example] = {}
        self._dropped = Counter[Skeleton]()
        self._seeds = [self.hypotheses.add(*seed) for seed in self._filter_phrases()]
        self._spares.update(self._seeds)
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
        while self._associate(stalled=False):  # new answer words call for another go
            pass
        self._adoptions.clear()
        chances, adopted = CHANCES, 0
        for _ in range(MAX_ROUNDS):
            changes = [
                self._look(),
                self._judge(),
                self._adopt(),
                self._generalise(),
                self._inflect(),
            ]
            after_round()
            if any(changes) or self._delete(self.hypotheses) or self._associate(stalled=True):
                continue
            if self._rest() or self._readmit() or self._venture() or self._guess_neutral_words():
                continue
            if not chances or self._adoptions.total() - adopted < len(self.hypotheses) // 20 + 1:
                break
            chances, adopted = chances - 1, self._adoptions.total()
            self._rested.clear()
            self._pools.reopen_all()
        self._review()

    def keep(self, most: int) -> None:
        """Forgets all but typical examples, and the latest unexplained ones."""
        kept = {
            *self.memory.typical(most, self.random),
            *list(self.memory.unexplained)[-most // 2 :],
        }
        for example in [example for example in self.memory.examples if example not in kept]:
            self._forget(example)
        self._rested &= kept

    def revise(self, example: Example) -> None:
        """After a wrong answer. If a word has changed, what was heard of it before is forgotten."""
        if change := likeliest_change(example, self.memory):
            for old in [user for user in change.word.users if user.number < change.since]:
                self._forget(old)
            self._due |= change.word.users
            self._guesses.add(self._add(change.word.skeleton, change.entity))
            self._review()

    def _forget(self, example: Example) -> None:
        self.memory.forget(example)
        self._pools.remove(example)

    def _review(self) -> None:
        due, self._due = self._due, {}
        self.memory.review(due)
        for example in due:
            if example not in self.memory.unexplained:
                self._pools.remove(example)

    def _add(self, skeleton: Skeleton, program: Tree, solved: Sequence[Example] = ()) -> Hypothesis:
        if old := self.hypotheses.by_skeleton.get(skeleton):
            self._remove(old)
        self._pools.outdate(skeleton)
        self._due |= dict.fromkeys(solved)
        return self.hypotheses.add(skeleton, program, len(solved) or 1)

    def _remove(self, hypothesis: Hypothesis, needless: bool = False) -> None:
        """Readings with a needless one are still right, so only a sample of them is redone."""
        self.hypotheses.remove(hypothesis)
        self._pools.outdate(hypothesis.skeleton)
        self._due |= hypothesis.wrong
        self._due |= dict.fromkeys(islice(reversed(hypothesis.users), REDONE if needless else None))

    def propose(self, skeleton: Skeleton, program: Tree) -> Hypothesis | None:
        """Adds a hypothesis on trial, unless it has had its trial or its skeleton has a meaning."""
        if (skeleton, program) in self._proposed or skeleton in self.hypotheses.by_skeleton:
            return None
        self._proposed.add((skeleton, program))
        self._grace[new := self._add(skeleton, program)] = GRACE
        return new

    def _associate(self, stalled: bool) -> bool:
        """Guesses words, if there are many more examples or, when `stalled`, more known words."""
        examples, words = self._associated
        known = self.hypotheses.words()
        has_grown = len(self.memory.examples) >= 1.5 * examples
        if not (has_grown or (stalled and len(known) > words)) or not self.memory.unexplained:
            return False
        if has_grown:  # what has failed its trial may do better with these
            self._proposed.clear()
        short, changed = self.memory.shortest(ASSOCIATED), False
        for form, entity in self._association.words(short, self.answers, known).items():
            changed |= bool(self.guess(form, entity))
        known = self.hypotheses.words()
        self._associated = len(self.memory.examples), len(known)
        settled = self.memory.settled_answers()
        for word, topic in self._association.topics(short, self.answers, known, settled).items():
            if word not in self.answers.learned:
                self._associated, changed = (0, 0), True
            if self.answers.topic(word) != topic:
                self.answers.learn(word, topic)
                self._due |= {e: None for e in self.memory.examples if e.answer == word}
        return changed

    def _venture(self) -> bool:
        """With few questions, those in known words may be too few to prove any frame. So a reader
        that is stuck at the start guesses more boldly, and leaves it to revision to mend that."""
        examples, unexplained = len(self.memory.examples), len(self.memory.unexplained)
        if unexplained < STUCK * examples or examples < max(FEW, 1.5 * self._ventured):
            return False
        self._ventured = examples
        for word in [x for x in self.hypotheses if x in self._guesses and not x.uses]:
            if len(word.skeleton.form) > 1 and not self.hypotheses.characters:
                self._remove(word)  # it hides words that frames may share
        short, known = self.memory.shortest(ASSOCIATED), self.hypotheses.words()
        for form, entity in self._association.words(short, self.answers, known, BOLD).items():
            if len(form) == 1 or self.hypotheses.characters:
                self.guess(form, entity)
        self._inflect(proven=False)
        self._guess_neutral_words()
        self._pools.reopen_all()
        return True

    def _guess_neutral_words(self) -> bool:
        """No answer points to a word such as "thing", which only shows by where it stands."""
        if not self.memory.unexplained:
            return False
        units = (unit for example in self.memory.shortest(ASSOCIATED) for unit in example.units)
        known = self.hypotheses.words()
        forms = [(x,) for x, _ in Counter(units).most_common(COMMON) if (x,) not in known]
        return bool([x for x in self._inquiry.neutral_words(forms) if self.guess(*x)])

    def _reconsider(self, word: Hypothesis) -> bool:
        """What has a newly proven word as mere text, and means its entity, is read afresh."""
        form, idle = tuple(word.skeleton.words), word.program in self.laws.neutral
        outdated = [
            one
            for one in self.hypotheses
            if one is not word
            and contains(one.skeleton.form, form)
            and (word.program in constants(one.program) or (idle and not one.is_word))
        ]
        for one in outdated:
            self._pools.reopen(one.skeleton)
            self._remove(one)
        return bool(outdated)

    def _look(self) -> bool:
        """In a large corpus, it skips what differs from explained questions only in known words."""
        self._review()
        # No answer refutes that "and" means "thing", so such words would hide a new shape.
        shape_of = self.hypotheses.shaper(but=self.laws.neutral)
        pooled, looked = self._pools.by_example, 0
        waiting = [e for e in self.memory.unexplained if e not in pooled and e not in self._rested]
        for example in sorted(waiting, key=lambda example: len(example.units)):
            if looked == LOOKED_AT or len(pooled) >= KEPT:
                break
            shape = tuple([part for part, _ in groupby(shape_of(example.units))])
            explained = len(self.memory.examples) - len(self.memory.unexplained)
            if explained > PLENTY and self._shapes[shape] >= FAMILIAR:
                self.memory.forget(example)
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

    def _readmit(self) -> bool:
        waiting = [skeleton for skeleton, still in self._inquiry.suspended.items() if still]
        for skeleton in waiting:
            self._inquiry.suspended[skeleton] = False
            self._pools.reopen(skeleton)
        return bool(waiting)

    def _judge(self) -> bool:
        """One that errs more than the tutor seems to is suspended until all else is tried."""
        changed, miss = False, self.memory.miss()
        for one in sorted(self.hypotheses, key=lambda one: len(one.right) / (1 + len(one.wrong))):
            if self._grace.get(one):
                self._grace[one] -= 1
                continue
            if not (one.uses or one.wrong) and (one in self._spares or self._is_untried(one)):
                continue
            refuted = not one.uses or self.memory.evidence(one) < 0
            if (
                not refuted
                and one.skeleton not in self._inquiry.suspended
                and self.memory.evidence(one, miss) < 0
            ):
                refuted = self._inquiry.suspended[one.skeleton] = True
            if refuted or self._is_needless(one):
                changed |= bool(one.uses)
                self._remove(one, needless=not refuted)
                self._review()
        return changed

    def _is_untried(self, word: Hypothesis) -> bool:
        """A guessed word stays until several questions that have it are explained without it."""
        if word not in self._guesses:
            return False
        explained = (e for e, found in self.memory.examples.items() if found.reading)
        return sum(contains(example.units, tuple(word.skeleton.words)) for example in explained) < 5

    def _is_needless(self, one: Hypothesis) -> bool:
        if self._dropped[one.skeleton] > 1:  # it has come back twice
            return False
        if one in self._seeds and (
            one.uses < 100 or not all(map(self.hypotheses.has, self._seeds))
        ):
            return False

        def needs(example: Example) -> bool:
            return not interpret(example, self.hypotheses, self.answers, one).reading

        examples = self.memory.examples
        if (witness := self._witnesses.get(one)) in one.users and needs(witness):
            return False
        users = self.random.sample(list(one.users), min(len(one.users), 3 * WITNESSES))
        for example in [e for e in users if one in used(examples[e].reading)][:WITNESSES]:
            if needs(example):
                self._witnesses[one] = example
                return False
        self._dropped[one.skeleton] += 1
        self._pools.reopen(one.skeleton)
        return True

    def _adopt(self) -> bool:
        solved: set[Example] = set()
        adopted: dict[Skeleton, Intention] = {}
        budget = self.intentions.tries + TRIES
        for skeleton, pool in self._pools.largest(solved):
            if self.intentions.tries >= budget:
                break
            worth = sum([self.answers.worth(gap.example) for gap in pool])
            if worth > 2 * SYMBOL and self._adoptions[skeleton] < RETURNS:
                self._pools.tried(skeleton, len(pool))
                if intention := self._inquiry.best(skeleton, pool):
                    adopted[intention.skeleton] = intention
                    solved.update(
                        intention.solved if len(pool) <= POOLED else [g.example for g in pool]
                    )
        new = [self._add(x.skeleton, x.program, x.solved) for x in adopted.values()]
        for one in new:
            self._adoptions[one.skeleton] += 1
        self._delete(filter(self.hypotheses.has, new))
        return bool(adopted) or self.intentions.tries >= budget

    def _generalise(self) -> bool:
        self._review()
        changed = False
        for word in self.hypotheses:
            if word.is_word and word.is_proven and word not in self._settled:
                self._settled.add(word)
                changed |= self._reconsider(word)
        proven = [one for one in self.hypotheses if one.is_proven]
        for word, form in list(compounds(self.memory)):
            if self.guess(form, word.program):
                self._remove(word)
                changed = True
        for proposal in modifiers(proven, self.laws.meets):
            if new := self.propose(*proposal):
                self._spares.add(new)
                changed = True
        for proposals in substitutions(self.hypotheses, proven):
            known = self.hypotheses.by_skeleton
            if all(known[s].program == program for s, program in proposals if s in known):
                for skeleton, program in proposals:
                    changed |= bool(self.propose(skeleton, program))
        return changed

    def _inflect(self, proven: bool = True) -> bool:
        words = [x for x in self.hypotheses if x.is_word and (x.is_proven or not proven)]
        tokens = dict.fromkeys(unit for example in self._pools.by_example for unit in example.units)
        changed = bool([guess for guess in inflections(words, tokens) if self.guess(*guess)])
        for frame in [one for one in self.hypotheses if constants(one.program)]:
            for form, entity in inflections(words, frame.skeleton.words):
                if entity in constants(frame.program) and (word := self.guess(form, entity)):
                    changed |= self._reconsider(word)
        return changed

    def guess(self, form: Units, entity: Hashable) -> Hypothesis | None:
        """Proposes that a word names an entity. It stays until the examples say otherwise."""
        role = self.hypotheses.role(self.hypotheses.ontology.entities[entity].type)
        if new := self.propose(Skeleton(role, form), entity) if role else None:
            self._guesses.add(new)
        return new

    def _delete(self, among: Iterable[Hypothesis]) -> bool:
        filtered = {
            self.hypotheses.ontology.primitives[name].types[0] for name in self.laws.filters
        }
        proposals = list(deletions(among, self._pools.by_skeleton, filtered))
        return bool([proposal for proposal in proposals if self.propose(*proposal)])
