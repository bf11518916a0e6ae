"""Finding the intention of one pool, and making sure that it is a fair one.

A pool has only questions that went wrong, so "the opposite of what was thought" would fit them all.
Explained questions with the same gap serve as controls.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from random import Random

from games.learning.association import ASSOCIATED, taking_turns
from games.learning.evidence import SYMBOL, Units
from games.learning.gaps import Gap, gaps
from games.learning.hypotheses import Skeleton, literal
from games.learning.intentions import Intention, Intentions, Pool
from games.learning.laws import Laws
from games.learning.memory import Memory
from games.learning.pools import Pools

POOLED = 40  # questions from which an intention is read
CONTROLS = 12  # explained questions that it must not spoil
RIVALS = 3  # other skeletons that are tried for the same questions
EFFORT = 200  # programs for each question in a pool


class Inquiry:
    def __init__(
        self, memory: Memory, pools: Pools, intentions: Intentions, laws: Laws, random: Random
    ) -> None:
        self.memory, self.hypotheses, self._pools = memory, memory.hypotheses, pools
        self.intentions, self.laws, self.random = intentions, laws, random
        self.suspended: dict[Skeleton, bool] = {}  # False once it has been let back in

    def best(self, skeleton: Skeleton, pool: list[Gap]) -> Intention | None:
        """Once a skeleton has an intention, others may explain the same questions in fewer bits."""
        share = (
            min(1, POOLED / len(pool)) * len(self._pools.by_example) / len(self.memory.unexplained)
        )
        pool = self.random.sample(pool, min(len(pool), POOLED))
        best = self._read(Pool(skeleton, pool), share) or self._read(
            _as_text(skeleton, pool), share
        )
        examples = [gap.example for gap in pool]
        for rival in self._pools.rivals(skeleton, examples)[:RIVALS] if best else ():
            own = self._pools.by_skeleton[rival]
            other = self._read(Pool(rival, [own[e] for e in examples if e in own]), share)
            if best and other and other.gain > best.gain + SYMBOL:
                best = other
        return best

    def _read(self, pool: Pool | None, share: float) -> Intention | None:
        """`share` is the part of the unexplained questions with its skeleton that the pool has."""
        if pool is None or self.suspended.get(pool.skeleton):
            return None
        effort = EFFORT * len(pool.unexplained)
        old = self.hypotheses.by_skeleton.get(pool.skeleton)
        known = self.hypotheses.programs(pool.skeleton)
        found = self.intentions.read(self._controlled(pool, share) if old else pool, effort, known)
        competes = found and not old and any(self.memory.examples[e].first for e in found.solved)
        if competes and (pool := self._controlled(pool, share)).explained:
            found = self.intentions.read(pool, effort, known)
        if found and not pool.skeleton.slots and self.laws.is_empty(found.program):
            return self._empty_word(found)
        return None if found and old and old.program == found.program else found

    def _empty_word(self, intention: Intention) -> Intention | None:
        """A word such as "thing" names the entity that changes nothing or, in a world without one,
        all that there is. Either would fit any word, so it has to stand where nouns do."""
        form, ontology = tuple(intention.skeleton.words), self.hypotheses.ontology
        for _, entity in self.neutral_words([form]):
            role = self.hypotheses.role(ontology.entities[entity].type)
            return intention._replace(skeleton=Skeleton(str(role), form), program=entity)
        for name in self.laws.filters if not self.laws.neutral else ():
            kind, _, role = ontology.primitives[name].types
            if kind == intention.skeleton.type and self._taking_turns([form], role):
                return intention
        return None

    def neutral_words(self, forms: Sequence[Units]) -> Iterator[tuple[Units, Hashable]]:
        """Each entity that changes nothing, with the forms that stand among its fellows."""
        for entity in self.laws.neutral:
            if role := self.hypotheses.role(self.hypotheses.ontology.entities[entity].type):
                yield from ((form, entity) for form in self._taking_turns(forms, role))

    def _taking_turns(self, forms: Sequence[Units], role: str) -> list[Units]:
        texts = [example.units for example in self.memory.shortest(ASSOCIATED)]
        fellows = [tuple(x.skeleton.words) for x in self.hypotheses if x.is_word and x.type == role]
        return taking_turns(forms, texts, fellows)

    def _controlled(self, pool: Pool, share: float) -> Pool:
        """Adds explained questions with the same gap. The unexplained are no fair sample of all."""
        since = min(gap.example.number for gap in pool.unexplained)
        alike = [
            example
            for example, found in self.memory.examples.items()
            if found.reading and example.number > since and pool.skeleton.fits(example.units)
        ]
        explained, looked = list[Gap](), 0
        for example in self.random.sample(alike, min(len(alike), 3 * CONTROLS)):
            looked += 1
            if gap := gaps(example, self.hypotheses).get(pool.skeleton):
                explained.append(gap)
                if len(explained) == CONTROLS:
                    break
        return pool._replace(explained=explained, scale=share * len(alike) / max(1, looked))


def _as_text(skeleton: Skeleton, gaps: Sequence[Gap]) -> Pool | None:
    """The pool with plain words for each slot that always has the same ones, if any has."""
    rows = [[gap.example.units[x.start : x.end] for x in gap.inputs] for gap in gaps]
    texts = [column[0] if len(set(column)) == 1 else None for column in zip(*rows, strict=True)]
    if not any(texts):
        return None
    left = [i for i, text in enumerate(texts) if not text]
    rest = [gap._replace(inputs=tuple([gap.inputs[i] for i in left])) for gap in gaps]
    return Pool(skeleton._replace(form=literal(skeleton.form, texts)), rest)
