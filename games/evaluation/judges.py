"""What a grammar makes of one row of a corpus, and why it is wrong if it is."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from time import perf_counter
from typing import Any

from dsl.notations import Notation
from dsl.pairs import Pair
from fcg import Direction, FcgError, Grammar, InputError, Options, Result
from fcg.form import sameness
from fcg.logic import Network, Text, equivalent, show
from games.clevr import Question
from games.evaluation.overlap import Overlap, overlap
from games.world import World, answer, shipped_world

MAX_RIVALS = 20  # the readings after the first, among which the right one is looked for


@dataclass
class Verdict:
    """On one row. docs/evaluating.md lists the causes. The last three fields need formulation."""

    input: str
    expected: str
    place: str = ""  # in the corpus
    group: str = ""  # the row's third column, or the question's family
    status: str = "error"
    right: bool = False
    found: str | None = None
    cause: str | None = None  # of its not being right
    detail: str = ""
    unknown: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    ms: float = 0.0
    overlap: Overlap | None = None
    said: str | None = None  # the meaning, formulated
    same_words: bool | None = None
    round_trip: bool | None = None


@dataclass
class _Judge:
    grammar: Grammar
    formulates: bool
    options: Options

    def _comprehend(self, verdict: Verdict, is_right: Callable[[Result], bool]) -> Result:
        self.grammar.index(Direction.COMPREHENSION)  # the rest of loading, which is not timed
        start = perf_counter()
        readings = self.grammar.comprehend_all(verdict.input, **self.options)
        result = next(readings, None) or readings.summary
        verdict.ms = round((perf_counter() - start) * 1e3, 3)
        verdict.status, verdict.repairs = result.status, [*map(str, result.repairs)]
        verdict.right = bool(result) and is_right(result)
        if not (verdict.right or result):
            verdict.unknown = self._unknown(result)
            lack = "unknown word" if verdict.unknown else "no analysis"
            verdict.cause = "limit" if result.limit else lack
        elif not verdict.right:
            verdict.cause = "wrong after a repair" if result.repairs else "wrong meaning"
            diagnostics = [repair.diagnostic for repair in result.repairs]
            verdict.unknown = [x.word for x in diagnostics if x.problem == "unknown-word"]
            if not result.repairs and any(map(is_right, islice(readings, MAX_RIVALS))):
                verdict.cause = "wrong reading first"
        return result

    def _unknown(self, result: Result) -> list[str]:
        """The tokens that no construction has, in a grammar where that can be told."""
        words = self.grammar.index(Direction.COMPREHENSION).vocabulary
        if words.uses_characters or words.lexicon.is_open:
            return []
        return [token for token in dict.fromkeys(result.tokens) if Text(token) not in words.texts]

    def _formulate(
        self, verdict: Verdict, meaning: Network, same: Callable[[Network, Network], bool]
    ) -> None:
        if not self.formulates:
            return
        grammar, options = self.grammar, self.options
        verdict.same_words = verdict.round_trip = False
        verdict.said = said = grammar.formulate(meaning, **options).text
        if said is not None:
            lexicon = grammar.index(Direction.COMPREHENSION).vocabulary.lexicon
            verdict.same_words = bool(sameness(said, lexicon) & sameness(verdict.input, lexicon))
            routine: Options = {**options, "repairs": False}
            heard = grammar.comprehend(said, **routine).meaning
            verdict.round_trip = heard is not None and same(heard, meaning)


@dataclass
class PairJudge(_Judge):
    notation: Notation

    def __call__(self, pair: Pair) -> Verdict:
        verdict, notation = self.blank(pair), self.notation
        found: Network | None = None
        try:
            result = self._comprehend(
                verdict, lambda r: notation.same(r.meaning or (), pair.meaning)
            )
            if (found := result.meaning) is not None:
                verdict.found = show(found)
                with suppress(InputError):  # what the notation cannot hold stays as predicates
                    verdict.found, found = notation.write(found), notation.plain(found)
            self._formulate(verdict, pair.meaning, notation.same)
        except FcgError as error:
            _refused(verdict, error)
        found = pair.meaning if verdict.right else found
        verdict.overlap = overlap(found or (), pair.meaning, notation.name == "penman")
        return verdict

    def blank(self, pair: Pair) -> Verdict:
        """The verdict before anything is known, which stands if the row cannot be processed."""
        written = pair.written or show(pair.meaning)
        return Verdict(pair.utterance, written, pair.place, pair.rest[0] if pair.rest else "")


@dataclass
class QuestionJudge(_Judge):
    scenes: Mapping[int, Any]
    given_world: World | None = None

    @cached_property
    def world(self) -> World:
        return (self.given_world or shipped_world(self.grammar.settings.world)).of(self.grammar)

    def __getstate__(self) -> dict[str, Any]:
        """Primitives are functions, so each worker loads a shipped world for itself."""
        return {name: value for name, value in vars(self).items() if name != "world"}

    def __call__(self, question: Question) -> Verdict:
        verdict, scene = self.blank(question), self.scenes[question.scene or 0]

        def is_right(result: Result) -> bool:
            return (answer(result, scene, self.world).answer or "").lower() == question.answer

        try:
            result = self._comprehend(verdict, is_right)
            if result.meaning is not None:
                _, verdict.found, reason, _ = answer(result, scene, self.world)
                if verdict.cause == "wrong meaning":
                    verdict.cause = "no answer in the scene" if reason else "wrong answer"
                verdict.detail = reason or ""
                self._formulate(verdict, result.meaning, equivalent)
        except FcgError as error:
            _refused(verdict, error)
        return verdict

    def blank(self, question: Question) -> Verdict:
        family = "" if question.family is None else str(question.family)
        return Verdict(question.text, question.answer or "", f"scene {question.scene}", family)


def _refused(verdict: Verdict, error: FcgError) -> None:
    verdict.detail = error.message
    verdict.cause = verdict.cause or (None if verdict.right else "error")
