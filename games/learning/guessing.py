"""Guessing words, and the answer words, before any intention is read for them.

    from the answers of short questions        "red" names red               see `association`
    from the spelling of a known word          "cubes" is like "cube"
    from where it stands                       "thing" stands where "cube" does
    from what always follows it                "new" is really "new mexico"

A guess is only a proposal. Revision drops it if the questions that have it do without it.
"""

from __future__ import annotations

from collections import Counter

from games.learning.analogies import compounds, empty_heads, inflections
from games.learning.association import ASSOCIATED, Association
from games.learning.evidence import contains
from games.learning.hypotheses import Hypothesis
from games.learning.inquiry import Inquiry
from games.learning.trials import Trials
from irl.trees import constants

GROWTH = 1.5  # the factor by which the examples must grow before words are sought again
FEW = 300  # questions, below which bold guesses would be mostly wrong
AMPLE = 3 * ASSOCIATED  # questions, in which association finds nearly every word
COMMON = 30  # words that are tried as the name of an entity that changes nothing
BOLD = 0.02  # the doubt of a bold guess: see `association`


class Guesser:
    """Each method says whether it has changed the hypotheses."""

    def __init__(self, trials: Trials, association: Association, inquiry: Inquiry) -> None:
        self._trials, self._association, self._inquiry = trials, association, inquiry
        self._memory, self._hypotheses = trials.memory, trials.hypotheses
        self._associated = 0, 0  # how many examples and words there were at the time
        self._ventured = 0  # how many examples there were at the last bold guesses
        self._proven: set[Hypothesis] = set()

    def associate(self, stalled: bool) -> bool:
        """Guesses words, if there are many more examples or, when `stalled`, more known words."""
        memory, answers, (examples, words) = self._memory, self._memory.answers, self._associated
        known = self._hypotheses.words()
        has_grown = len(memory.examples) >= GROWTH * examples
        if not (has_grown or (stalled and len(known) > words)) or not memory.unexplained:
            return False
        if has_grown:  # what has failed its trial may do better with these
            self._trials.proposed.clear()
        short, changed = memory.shortest(ASSOCIATED), False
        for form, entity in self._association.words(short, answers, known).items():
            changed |= bool(self._trials.guess(form, entity))
        known = self._hypotheses.words()
        self._associated = len(memory.examples), len(known)
        settled = memory.settled_answers()
        for word, topic in self._association.topics(short, answers, known, settled).items():
            if word not in answers.learned:  # its examples may now point to more words
                self._associated, changed = (0, 0), True
            if answers.topic(word) != topic:
                answers.learn(word, topic)
                self._trials.make_due(e for e in memory.examples if e.answer == word)
        return changed

    def venture(self) -> bool:
        """With few questions, those in known words may be too few to prove any frame. So a reader
        that is stuck at the start guesses more boldly, and leaves it to revision to mend that."""
        memory, trials, characters = self._memory, self._trials, self._hypotheses.characters
        if not memory.is_stuck() or len(memory.examples) < max(FEW, GROWTH * self._ventured):
            return False
        self._ventured = len(memory.examples)
        for word in [x for x in self._hypotheses if x in trials.guesses and not x.uses]:
            if len(word.skeleton.form) > 1 and not characters:
                trials.remove(word)  # it hides words that frames may share
        short, known = memory.shortest(ASSOCIATED), self._hypotheses.words()
        for form, entity in self._association.words(short, memory.answers, known, BOLD).items():
            if len(form) == 1 or characters:
                trials.guess(form, entity)
        self.inflect(proven=False)
        self.neutral_words(boldly=True)
        trials.pools.reopen_all()
        return True

    def neutral_words(self, boldly: bool = False) -> bool:
        """No answer points to a word such as "thing", which only shows by where it stands. But an
        adjective that is still unknown stands there too, so this waits until most are known."""
        knows_most = len(self._memory.examples) >= AMPLE or not self._memory.is_stuck()
        if not (self._memory.unexplained and (boldly or knows_most)):
            return False
        units = (unit for example in self._memory.shortest(ASSOCIATED) for unit in example.units)
        known, laws = self._hypotheses.words(), self._inquiry.laws
        forms = [(x,) for x, _ in Counter(units).most_common(COMMON) if (x,) not in known]
        found = [*self._inquiry.neutral_words(forms), *empty_heads(self._hypotheses, laws)]
        return bool([guess for guess in found if self._trials.guess(*guess)])

    def inflect(self, proven: bool = True) -> bool:
        """For the tokens of unexplained questions, and those that a frame holds as mere text."""
        guess = self._trials.guess
        words = [x for x in self._hypotheses if x.is_word and (x.is_proven or not proven)]
        tokens = dict.fromkeys(x for e in self._trials.pools.by_example for x in e.units)
        changed = bool([found for found in inflections(words, tokens) if guess(*found)])
        for frame in [one for one in self._hypotheses if constants(one.program)]:
            for form, entity in inflections(words, frame.skeleton.words):
                if entity in constants(frame.program) and (word := guess(form, entity)):
                    changed |= self._free(word)
        return changed

    def join_compounds(self) -> bool:
        changed = False
        for word, form in list(compounds(self._memory)):
            if self._trials.guess(form, word.program):
                self._trials.remove(word)
                changed = True
        return changed

    def free_proven_words(self) -> bool:
        changed = False
        for word in self._hypotheses:
            if word.is_word and word.is_proven and word not in self._proven:
                self._proven.add(word)
                changed |= self._free(word)
        return changed

    def _free(self, word: Hypothesis) -> bool:
        """Removes the hypotheses that have a word as mere text and also name its entity, so that
        their questions are read again with a slot for it."""
        form, is_neutral = tuple(word.skeleton.words), word.program in self._inquiry.laws.neutral
        outdated = [
            one
            for one in self._hypotheses
            if one is not word
            and contains(one.skeleton.form, form)
            and (word.program in constants(one.program) or (is_neutral and not one.is_word))
        ]
        for one in outdated:
            self._trials.pools.reopen(one.skeleton)
            self._trials.remove(one)
        return bool(outdated)
