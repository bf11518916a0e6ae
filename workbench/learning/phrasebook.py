"""The report of `fcg learn`: how a trial did, and the grammar as phrases with examples."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from games import Learned
from workbench.pages.inventory import phrases, words
from workbench.pages.sections import MAX_LISTED, Section

_MEASURES = {
    "accuracy": "The share of held-out rows that got the right meaning or answer",
    "accuracy_without_repairs": "The same, where no word was skipped, respelled or guessed",
    "smatch": "How much of the found and the expected meanings agrees, as an F-score",
    "coverage": "The share of held-out utterances that got any meaning without repairs",
    "round_trip": "The share of held-out meanings that came back from their own formulation",
}


def sections(learned: Learned) -> list[Section]:
    grammar, utterances = learned.grammar, [pair.utterance for pair in learned.corpus.pairs]
    results = _results(learned.to_json())
    return [results, phrases(grammar, utterances), words(grammar), *_faults(learned)]


def _results(summary: Mapping[str, Any]) -> Section:
    kind = "questions" if "questions" in summary else "pairs"
    rows = [
        [kind, summary[kind], "Rows of the corpus that were read"],
        ["constructions", summary["constructions"], "Constructions in grammar.cxn"],
        ["seconds", summary["seconds"], "Processor time to learn them"],
    ]
    text = f"The meanings are in the notation {summary.get('notation')}." * (kind == "pairs")
    if trial := summary["held_out"]:
        text += f" A trial was learned without {trial['rows']:,} of the {kind}, and tested on them."
        text += f" The grammar below has all the {kind}."
        rows += [
            [key.replace("_", " "), trial[key], counts]
            for key, counts in _MEASURES.items()
            if trial.get(key) is not None
        ]
    for name, part in summary.get("held_out_by_novelty", {}).items():
        rows.append([name, f"{part['right']:,} of {part['rows']:,}", "Right answers among these"])
    return Section("Results", text, table=[["measure", "value", "what it counts"], *rows])


def _faults(learned: Learned) -> Iterator[Section]:
    def section(title: str, text: str, head: list[str], rows: list[list[str]]) -> Section:
        text += f" The first {MAX_LISTED:,} are listed." * (len(rows) > MAX_LISTED)
        return Section(title, f"{len(rows):,} {text}", table=[head, *rows[:MAX_LISTED]])

    if rows := [
        [cause, v.input, str(v.expected), str(v.found or ""), ", ".join(v.repairs)]
        for cause, verdicts in (learned.held_out.failures if learned.held_out else {}).items()
        for v in verdicts
    ]:
        head = ["cause", "utterance", "expected", "found", "repairs"]
        yield section("Failures of the trial", "held-out rows went wrong.", head, rows)
    shortfalls = learned.to_json().get("shortfalls", ())
    if rows := [[one["cause"], one["questions"], one["example"]] for one in shortfalls]:
        head = ["cause", "questions", "example"]
        yield Section("What could not be learned", table=[head, *rows])
    if rows := [[fault] for fault in learned.corpus.faults]:
        yield section("Rows that could not be read", "rows were left out.", ["fault"], rows)
    if rows := [[pair.place, pair.utterance, pair.written] for pair in learned.set_aside]:
        text = "go against the rest, and may be mistakes."
        yield section("Pairs that were set aside", text, ["row", "utterance", "meaning"], rows)
