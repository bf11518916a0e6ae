"""SQuAD 2.0 through the standard span head: a question may have no answer."""

from __future__ import annotations

import string
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import torch

from dsl.files import files_in
from fcg import InputError
from neural.evaluation.heads import Encoding, Tuning, fit, predict, with_head
from neural.evaluation.measures import Measure, fingerprint, sample
from neural.files import expecting, read_json
from neural.model import Model

MAX_ANSWER = 30  # tokens


class SquadQuestion(NamedTuple):
    text: str
    context: str
    answers: list[tuple[int, str]]  # where each starts, and its text


class Excerpt(NamedTuple):
    """A question with as much of its context as fits."""

    features: Encoding
    spans: dict[int, tuple[int, int]]  # the characters of each token of the context
    null: int  # the token that stands for "no answer"


def read_squad(folder: Path, part: str) -> list[SquadQuestion]:
    files = [path for path in files_in(folder, ".json") if path.name.lower().startswith(part)]
    if not files:
        raise InputError(f"{folder}: there is no {part}-v2.0.json here")
    with expecting(files[-1], "SQuAD's layout"):
        questions = [
            SquadQuestion(
                qa["question"].strip(),
                paragraph["context"],
                [(int(answer["answer_start"]), answer["text"]) for answer in qa["answers"]],
            )
            for article in read_json(files[-1])["data"]
            for paragraph in article["paragraphs"]
            for qa in paragraph["qas"]
        ]
    if not questions:
        raise InputError(f"{files[-1]}: there are no questions here")
    return questions


def windows(model: Model, question: SquadQuestion, most: int) -> list[Excerpt]:
    tokenizer = model.tokenizer
    asked = tokenizer(question.text, add_special_tokens=False, return_offsets_mapping=True)
    text = question.text[: max((end for _, end in asked["offset_mapping"][: most // 4]), default=0)]
    # A causal model can only say "no answer" after it has read the context.
    end = [] if model.masked else [tokenizer.eos_token_id]
    encoded = tokenizer(
        text if model.masked else text + "\n",
        question.context,
        truncation="only_second",
        max_length=most - len(end),
        stride=most // 3,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    found = []
    for i, ids in enumerate(encoded["input_ids"]):
        features = {"input_ids": ids + end}
        if model.masked and "token_type_ids" in encoded:
            features["token_type_ids"] = encoded["token_type_ids"][i]
        sides = zip(encoded.sequence_ids(i), encoded["offset_mapping"][i], strict=True)
        spans = {at: span for at, (side, span) in enumerate(sides) if side == 1}
        found.append(Excerpt(features, spans, len(ids) if end else 0))
    return found


def labelled(window: Excerpt, question: SquadQuestion) -> Encoding:
    """With the tokens where the answer starts and ends, or "no answer" unless it is all inside."""
    first = last = window.null
    if question.answers and window.spans:
        start, text = question.answers[0]
        end, spans = start + len(text), window.spans
        inside = [at for at, (a, b) in spans.items() if a < end and b > start]
        if inside and spans[inside[0]][0] <= start and spans[inside[-1]][1] >= end:
            first, last = inside[0], inside[-1]
    return {**window.features, "start_positions": first, "end_positions": last}


def answer(question: SquadQuestion, found: list[Excerpt], logits: list[Any]) -> str:
    """The best span of any window, unless every window likes "no answer" better than that."""
    best, text = min(s[w.null] + e[w.null] for w, (s, e) in zip(found, logits, strict=True)), ""
    for window, (starts, ends) in zip(found, logits, strict=True):
        if not (places := list(window.spans)):
            continue
        scores = starts[places, None] + ends[places]
        allowed = torch.ones_like(scores, dtype=torch.bool).triu().tril(MAX_ANSWER - 1)
        first, last = divmod(int(scores.where(allowed, -torch.inf).argmax()), len(places))
        if scores[first, last] > best:
            best = scores[first, last]
            text = question.context[window.spans[places[first]][0] : window.spans[places[last]][1]]
    return text.strip()


def _words(text: str) -> list[str]:
    """Answers are compared without case, punctuation and articles."""
    bare = text.lower().translate(str.maketrans("", "", string.punctuation))
    return [word for word in bare.split() if word not in ("a", "an", "the")]


def exact(gold: str, given: str) -> float:
    return float(_words(gold) == _words(given))


def f1(gold: str, given: str) -> float:
    one, other = Counter(_words(gold)), Counter(_words(given))
    return 2 * (one & other).total() / (one + other).total() if one or other else 1.0


def squad(name: str, folder: Path, tuning: Tuning) -> dict[str, Measure]:
    train, dev = (sample(read_squad(folder, part), tuning.size, part) for part in ("train", "dev"))
    model = with_head(name, "span", tuning)
    most = min(tuning.max_tokens, model.max_tokens)
    fit(model, [labelled(w, q) for q in train for w in windows(model, q, most)], tuning)
    cut = [windows(model, question, most) for question in dev]
    features = [window.features for found in cut for window in found]
    logits = iter(predict(model, features, tuning, "start_logits", "end_logits"))
    answers = [answer(q, ws, [next(logits) for _ in ws]) for q, ws in zip(dev, cut, strict=True)]

    def measure(metric: Any) -> Measure:
        values = [
            max(metric(gold, given) for _, gold in question.answers or [(0, "")])
            for question, given in zip(dev, answers, strict=True)
        ]
        return Measure("mean", fingerprint(dev), values)

    return {
        "task/SQuAD 2.0 F1": measure(f1),
        "task/SQuAD 2.0 exact": measure(exact),
    }
