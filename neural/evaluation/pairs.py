"""Benchmarks that need only a sentence's probability: minimal pairs, judgements, perplexity."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dsl.decimals import read_numbers
from dsl.files import files_in, lines
from dsl.tables import read_table
from fcg import InputError
from neural.data import Data, MinimalPair
from neural.evaluation.glue import read_task
from neural.evaluation.measures import Measure, fingerprint, sample
from neural.files import expecting, records
from neural.model import Model
from neural.scoring import preferences, token_scores, tokenise

ARGUMENT_STRUCTURE = "argument_structure"
WINDOW = 64  # words
_DAIS = ("DOsentence", "PDsentence", "verb_id", "BehavDOpreference")


def _correct(
    model: Model, pairs: Sequence[tuple[str, str]], route: str | None = None
) -> list[float]:
    """A tie is an error."""
    return [int(margin > 0) for margin in preferences(model, pairs, route)]


def read_blimp(path: Path) -> dict[str, list[dict[str, Any]]]:
    """The pairs of each paradigm."""
    paradigms: dict[str, list[dict[str, Any]]] = {}
    for file in files_in(path / "data" if (path / "data").is_dir() else path, ".jsonl"):
        with expecting(file, "BLiMP's pairs"):
            for record in records(file):
                # The paper on BLiMP counts its two s-selection paradigms as argument structure.
                term = record["linguistics_term"].replace("s-selection", ARGUMENT_STRUCTURE)
                pair = record["sentence_good"], record["sentence_bad"]
                paradigms.setdefault(record["UID"], []).append({"pair": pair, "term": term})
    if not paradigms:
        raise InputError(f"{path}: there are no pairs here")
    return paradigms


def blimp(
    model: Model, path: Path, size: int | None = None, argument_size: int | None = None
) -> Measure:
    """`size` pairs of each paradigm, or `argument_size` of those on argument structure.

    Each paradigm is a group named `phenomenon/paradigm`, and all count equally.
    """
    pairs, groups = [], []
    for name, found in sorted(read_blimp(path).items()):
        term = found[0]["term"]
        chosen = sample(found, (term == ARGUMENT_STRUCTURE and argument_size) or size, name)
        pairs += [record["pair"] for record in chosen]
        groups += [f"{term}/{name}"] * len(chosen)
    return Measure("macro", fingerprint(pairs), _correct(model, pairs), groups=groups)


def constructions(
    model: Model, data: Data, size: int | None = None, forced: bool = False
) -> Measure:
    """The test pairs, whose verbs no training sentence has; `size` of each construction.

    If `forced`, a pair is scored with its own construction's adapter, in place of the gate's mix.
    """
    if model.record.get("data", data.digest) != data.digest:
        raise InputError("the model was trained on other data, so these verbs may not be unseen")
    test = data.split("test")
    chosen: list[MinimalPair] = []
    correct: list[float] = []
    for name in data.priors:
        some = sample([pair for pair in test if pair.construction == name], size, name)
        chosen += some
        correct += _correct(model, [(p.good, p.bad) for p in some], name if forced else None)
    if not chosen:
        raise InputError("the data has no test pairs; give the constructions more verbs")
    return Measure(
        "macro",
        fingerprint([(pair.good, pair.bad) for pair in chosen]),
        correct,
        groups=[pair.construction for pair in chosen],
        clusters=[pair.verbs[1] for pair in chosen],
    )


def dais(model: Model, path: Path, size: int | None = None) -> Measure:
    """How well the model's preference for the double object follows people's."""
    table = read_table(path)
    double, prepositional, verb, rating = map(table.place, _DAIS)
    ratings = read_numbers(table, [rating])[rating]
    rated = []
    for (line, cells), value in zip(table.rows, ratings, strict=True):
        if value is None:
            raise table.error(line, f'the preference "{cells[rating]}" is not a number')
        rated.append(((cells[double], cells[prepositional]), value, cells[verb]))
    if not rated:
        raise InputError(f"{path}: there are no rows here")
    pairs, people, verbs = map(list, zip(*sample(rated, size, "dais"), strict=True))
    return Measure("pearson", fingerprint(pairs), preferences(model, pairs), people, clusters=verbs)


def acceptability(model: Model, path: Path, size: int | None = None) -> Measure:
    """How often an acceptable sentence has a higher mean log-probability than an unacceptable one.

    Nothing is tuned, and there is no threshold: this is the area under the ROC curve.
    """
    examples = sample(read_task(path).examples, size, "acceptability")
    if {label for _, label in examples} != {"0", "1"} or len(examples[0][0]) != 1:
        raise InputError(f"{path}: expected single sentences, some labelled 1 and the rest 0")
    tokens = tokenise(model, [text for (text,), _ in examples])
    scores = zip(tokens, token_scores(model, tokens), strict=True)
    means = [sum(values) / max(len(sentence.wanted), 1) for sentence, values in scores]
    return Measure("auc", fingerprint(examples), means, [int(label) for _, label in examples])


def perplexity(model: Model, path: Path, size: int | None = None) -> Measure:
    """For each token, in `size` passages. Paragraphs are cut into passages of WINDOW words."""
    passages = [
        " ".join(words[at : at + WINDOW])
        for words in map(str.split, lines(path))
        for at in range(0, len(words), WINDOW)
    ]
    if not passages:
        raise InputError(f"{path}: there is no text here")
    passages = sample(passages, size, "perplexity")
    tokens = tokenise(model, passages)
    totals = [sum(values) for values in token_scores(model, tokens)]
    return Measure("perplexity", fingerprint(passages), totals, [len(t.wanted) for t in tokens])
