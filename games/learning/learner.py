"""The learner of recursive grammars, from a corpus or game by game.

    reply = learner.listen(question, scene)      # commits to `reply.word`
    learner.learn(reply, answer)                 # or, for a corpus, `hear` and then `reflect`
    learner.grammar

Intention reading (`reader`) finds the programs that questions stand for. Pattern finding
(`games.induction`) compresses those pairs into the grammar that the learner speaks with and saves.
The two terms, and the game, are those of Nevens, Doumen, Van Eecke and Beuls (2022).
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from fcg import Grammar, Settings, tokenise
from games.answer_words import answer_words
from games.induction.teaching import Pupil, has_phrases
from games.learning.analyses import Shortlist, interpretation, ranked
from games.learning.association import Association
from games.learning.evidence import Answers, Example, Units
from games.learning.findings import Findings, find_patterns
from games.learning.hypotheses import QUESTION
from games.learning.inheritance import grammar_of, inheritance, pupil_of
from games.learning.laws import Laws
from games.learning.memory import Memory
from games.learning.reader import Reader
from games.learning.speaking import Speaker, Speech
from games.paper.constructions import HOLOPHRASE, ITEM_BASED, KINDS, LEXICAL
from games.world import World, answer

PAIRS = 3_000  # pattern finding gets so many, and more to show each rare construction
SPOKEN = 10  # during a game, it speaks with a grammar from so many pairs for each hypothesis
REMEMBERED = 30_000
MAX_UNITS = 120
START = 150  # it first considers a fresh start after twice so many questions
LOST = 0.05  # the share of the latest questions, not understood, that calls for one
PATIENCE = 10  # the fewest new failures that make the learner reflect


class Reply(NamedTuple):
    """What the learner has made of a question. `word` is its answer, if it has one."""

    text: str
    tokens: Units
    scene: Any
    ranking: Shortlist
    word: str | None


class Learner:
    """`like` says how text is split. The primitives are tried out in some of the `scenes`.

    `start` is a grammar that was learned earlier, to which it adds what that cannot answer.
    """

    UNUSABLE = f"is empty, or has more than {MAX_UNITS} words or, without spaces, characters"

    def __init__(
        self,
        world: World,
        scenes: Sequence[Any],
        like: Settings,
        random: Random,
        primitives: Iterable[str] | None = None,
        shared_answers: Collection[str] | None = None,
        start: Pupil | Grammar | None = None,
    ) -> None:
        self.world, self.random = world, random
        if isinstance(start, Grammar) and has_phrases(start):
            start = pupil_of(start)
        self._pupil = start if isinstance(start, Pupil) else None
        earlier = grammar_of(start)
        if earlier is not None:  # its constructions hold tokens as they were split then
            marks = earlier.settings.punctuation + ("" if self._pupil else like.punctuation)
            like = replace(earlier.settings, punctuation="".join(dict.fromkeys(marks)))
        if like.form == "characters":
            like = replace(like, punctuation="", end_mark="")
        self.settings = Settings(
            world=world.name, form=like.form, fold_case=like.fold_case, language=like.language,
            punctuation=like.punctuation, end_mark=like.end_mark,
        )  # fmt: skip
        self.primitives = list(world.ontology.primitives if primitives is None else primitives)
        self._scenes, self._shared_answers = scenes, shared_answers
        self._laws = Laws(world, self.primitives, scenes)
        self._association = Association(world, self.primitives, scenes, like.form == "characters")
        self._told: dict[str, str] = {}
        self.reader = self._new_reader()
        self._started = START  # how many examples there were at the last fresh start
        self.heard = 0
        self._questions: set[Units] = set()
        self._failures = 0  # since the last reflection
        self._reflected = 0, 0  # how many examples had been heard then, and were unexplained
        self._speaker: Speaker | None = None
        self._induced = -1  # how many had been heard when the speaker got its grammar
        self._is_content = True  # whether no game has been lost since
        self._findings: Findings | None = None
        self._inherits = earlier is not None
        if earlier is not None:
            self._take_up(earlier)

    def _new_reader(self) -> Reader:
        answers = Answers(self.world, self._shared_answers)
        reader = Reader(
            self.world,
            self.primitives,
            self._laws,
            self._association,
            answers,
            self.settings,
            self.random,
        )
        self._inform(reader)
        return reader

    def tell(self, words: dict[str, str]) -> None:
        """Gives it words that were learned in another game, each with the entity that it names."""
        self._told |= words
        self._inform(self.reader)

    def _inform(self, reader: Reader) -> None:
        for word, entity in self._told.items():
            reader.trials.guess(self.units(word, ""), entity)
            topic = self.world.spell(self.world.ontology.entities[entity].value)
            if reader.answers.topic(word) != topic:
                reader.answers.learn(word, topic)
        reader.hypotheses.weigh()

    @property
    def answers(self) -> Answers:
        return self.reader.answers

    @property
    def memory(self) -> Memory:
        return self.reader.memory

    def _take_up(self, grammar: Grammar) -> None:
        words, patterns, rehearsals = inheritance(grammar, self.world, self._scenes, self.random)
        for topic, word in answer_words(grammar).items():
            self.answers.learn(word, topic)
        for text, entity in words:
            self.reader.trials.guess(self.units(text, ""), entity)
        for skeleton, program in patterns:
            self.reader.trials.propose(skeleton, program)
        for text, scene, topic in rehearsals:
            self.hear(text, scene, self.answers.word(topic) or topic)
        self.memory.review(self.memory.examples)
        self.reflect()

    def units(self, text: str, end_mark: str | None = None) -> Units:
        settings = self.settings if end_mark is None else replace(self.settings, end_mark=end_mark)
        tokens = tokenise(text, settings)
        return tuple(" ".join(tokens) if settings.form == "characters" else tokens)

    def can_take(self, text: str) -> bool:
        if not 0 < len(text.strip()) <= 20 * MAX_UNITS:
            return False
        return len(text) < MAX_UNITS or len(self.units(text)) <= MAX_UNITS

    def novelty(self, questions: Sequence[Units]) -> list[str]:
        """Whether each has been heard, or else one that differs from it only in known words."""
        shape = self.reader.hypotheses.shaper()
        shapes = set(map(shape, self._questions))
        kinds = ("new shapes", "new questions", "heard questions")
        return [kinds[(shape(units) in shapes) + (units in self._questions)] for units in questions]

    def hear(self, text: str, scene: Any, answer: str, units: Units | None = None) -> Example:
        """Remembers a question with its answer, to `reflect` on later."""
        self.answers.hear(answer)
        self.memory.add(
            example := Example(units or self.units(text), scene, answer, self.heard, text)
        )
        self.heard += 1
        self._questions.add(example.units)
        self._findings = None
        return example

    def reflect(
        self, after_round: Callable[[], object] = lambda: None, audit: bool = False
    ) -> None:
        self.reader.read(after_round)
        if audit:
            self.reader.audit(after_round)
        self._make_room()
        self._has_reflected()

    def _has_reflected(self) -> None:
        self._failures, self._reflected = 0, (self.heard, len(self.memory.unexplained))
        self._findings = None

    def listen(self, question: str, scene: Any) -> Reply:
        """Commits to an answer, and changes nothing."""
        units = self.units(question)
        ranking = ranked(units, scene, self.reader.hypotheses)
        topic = self.world.spell(ranking[0][1].value) if ranking else None
        if topic is None and self._pupil:  # rehearsal does not bring back every construction
            result = self._pupil.grammar.comprehend(question, repairs=False)
            topic = answer(result, scene, self.world).answer
        return Reply(question, units, scene, ranking, topic and self.answers.word(topic))

    def learn(self, reply: Reply, answer: str) -> None:
        """Takes the tutor's answer, and reflects if enough games have been lost since it last did.

        The more failures it could not explain then, the more it waits for. Until it has got
        started, its early guesses would only be in the way, so it starts afresh each time.
        """
        example = self.hear(reply.text, reply.scene, answer, reply.tokens)
        self.memory.record(example, interpretation(reply.ranking, example, self.answers))
        if reply.word != answer:
            self._failures += 1
            self._is_content = False
            self.reader.revise(example)
        self._make_room()
        heard, unexplained = self._reflected
        is_due = self.heard > 1.25 * heard + PATIENCE
        if self.memory.is_stuck() and not self._inherits:
            if is_due:
                self._start_afresh()
        elif self._failures >= max(PATIENCE, unexplained // 5) or (is_due and self._failures):
            self.reflect()
            if self.heard >= 2 * self._started and self._is_lost():
                self._start_afresh()

    def _make_room(self) -> None:
        if len(self.memory.examples) > REMEMBERED:
            self.reader.keep(REMEMBERED // 2)

    def _is_lost(self) -> bool:
        """Whether it has no analysis, even now, of many questions in each of the last two quarters.

        If they are all in the last one, the tutor has only just begun to ask a new kind.
        """
        failed = [not found.first for found in self.memory.examples.values()]
        size = len(failed) // 4 + 1
        fewest = min(sum(failed[-size:]), sum(failed[-2 * size : -size]))
        return not self._inherits and fewest > LOST * size

    def _start_afresh(self) -> None:
        """Guesses from the first few games can lead astray. So all that is remembered is read from
        nothing, and the reading that explains more is kept."""
        old, self._started = self.reader, max(START, self.heard)
        reader = self._new_reader()
        for example in old.memory.examples:
            reader.answers.hear(example.answer)
            reader.memory.add(example)
        reader.read()
        if len(reader.memory.unexplained) <= len(old.memory.unexplained):
            self.reader = reader
        self._has_reflected()

    def speak(self, topic: str, scene: Any) -> Speech | None:
        """After a lost game, its grammar is induced anew once it has heard half as much again."""
        is_due = not self._is_content and self.heard > 1.5 * self._induced + PATIENCE
        if self._speaker is None or is_due:
            self._induced, self._is_content = self.heard, True
            found = self._compress(min(PAIRS, SPOKEN * len(self.reader.hypotheses)))
            self._speaker = Speaker(found.grammar, found.meanings.values(), self.world, self.random)
        return self._speaker.speak(topic, scene)

    def renew_speech(self) -> None:
        """If it has lost a game since, its grammar is induced anew before it next speaks."""
        self._induced = -1

    def align(self, speech: Speech | None, success: bool) -> None:
        self._is_content &= success
        if speech and self._speaker and not success:
            self._speaker.withdraw(speech)

    @property
    def counts(self) -> dict[str, int]:
        """Of the hypotheses that are in use, by the papers' three kinds."""
        counts = dict.fromkeys(("constructions", *KINDS), 0)
        for one in self.reader.hypotheses.by_name.values():
            if one.uses:
                whole = one.type == QUESTION
                counts[ITEM_BASED if one.slots else HOLOPHRASE if whole else LEXICAL] += 1
                counts["constructions"] += 1
        return counts

    @property
    def grammar(self) -> Grammar:
        return self.findings.grammar

    @property
    def findings(self) -> Findings:
        return self._findings or self.find_patterns()

    def find_patterns(self, progress: Callable[[str], object] = lambda stage: None) -> Findings:
        """Makes a grammar of all that has been understood so far."""
        self._findings = self._compress(PAIRS, progress)
        return self._findings

    def _compress(self, pairs: int, progress: Callable[[str], object] = lambda _: None) -> Findings:
        memory = self.memory
        progress("reading again")
        memory.review(examples := memory.typical(pairs, Random(self.heard)))
        readings = {e: reading for e in examples if (reading := memory.examples[e].reading)}
        return find_patterns(
            readings, self.reader, self.world, self.settings, self._pupil, progress
        )
