"""Checks the `clevr` grammar on every real question: one solution, the right one, and back again.

python -m benchmarks.clevr_corpus [--every N]
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from collections import Counter
from itertools import islice

import dsl
from benchmarks.timing import clevr_data, table
from fcg.logic import equivalent
from games.clevr import network, read_questions


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth question")
    every = parser.parse_args().every
    grammar = dsl.load("clevr")
    counts: Counter[str] = Counter()
    questions = read_questions(clevr_data() / "val_questions_more.json.gz")
    for question in islice(questions, 0, None, every):
        search = grammar.comprehend_all(question.text)
        meanings = [result.meaning for result in search]
        said = grammar.formulate(meanings[0]).text if meanings else None
        heard = grammar.comprehend(said).meaning if said else None
        checks = {
            "Questions": True,
            "One solution": len(meanings) == 1 and search.summary.status == "ok",
            "It is the program": bool(meanings)
            and equivalent(meanings[0], network(question.program)),
            "Round trip": heard is not None and equivalent(heard, meanings[0]),
        }
        counts.update(checks)
        if not all(checks.values()):
            print(question.text, checks, file=sys.stderr)
    table(list(counts), [[int(count) for count in counts.values()]])
    sys.exit(len(set(counts.values())) > 1)


if __name__ == "__main__":
    main()
