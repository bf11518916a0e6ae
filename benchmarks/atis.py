"""The ATIS grammar beside NLTK's chart parser, each in a process of its own.

    python -m benchmarks.atis

Each production is one `def-phrase`, with a predicate that records the tree. Holophrase's time is
that to the first result, with all the compiling that the sentences cause. NLTK's is that of
`LeftCornerChartParser.chart_parse`, without reading a tree off the chart.
"""

from __future__ import annotations

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import dsl
from benchmarks.timing import data, table, timed
from fcg.logic import Text, show

OPENING = """(def-fcg-constructions atis :fcg-configurations
  ((:parse-goal-tests :no-input-in-root) (:top (cat sigma))))"""


def lines(name: str) -> list[str]:
    text = gzip.decompress((data() / "parsing" / name).read_bytes()).decode("latin-1")
    return [line for line in text.splitlines() if line.strip() and not line.startswith("#")]


def sentences() -> list[tuple[int, list[str]]]:
    """Each with its recorded number of trees."""
    rows = [line.split(":", 1) for line in lines("atis_sentences.txt.gz")]
    return [(int(count), words.split()) for count, words in rows]


def category(nonterminal: str) -> str:
    """Symbols have no case, and those of the grammar's words are in lower case."""
    return nonterminal.lower() if nonterminal.isupper() else f"word-{nonterminal}"


def grammar_text() -> str:
    forms = [OPENING]
    for line in lines("atis.cfg.gz"):
        left, _, alternatives = line.partition("->")
        for right in alternatives.split("|") if alternatives else ():
            name, parts, children = f"r{len(forms)}", [], ""
            for i, symbol in enumerate(right.split()):
                if symbol.startswith('"'):
                    parts.append(show(Text(symbol[1:-1])))
                else:
                    parts.append(f"(?c{i} (cat {category(symbol)}) (args (?x{i})))")
                    children += f" ?x{i}"
            forms.append(
                f"(def-phrase {name} :features ((cat {category(left.strip())}) (args (?x)))"
                f" :meaning (({name} ?x{children})) :form ({' '.join(parts)}))"
            )
    return "\n".join(forms)


def ours(path: str) -> dict[str, object]:
    loading, grammar = timed(dsl.load, path)
    times = [timed(grammar.comprehend, words)[0] for _, words in sentences()]
    counts = [timed(grammar.comprehend_all(words).count) for _, words in sentences()]
    right = sum(found == count for (_, found), (count, _) in zip(counts, sentences(), strict=True))
    note = (
        f"{right} of {len(counts)} counts right, in {sum(ms for ms, _ in counts) / 1e3:.2f} s more"
    )
    return {"loading": loading, "times": times, "note": note}


def theirs(_: str) -> dict[str, object]:
    import nltk

    def parse(words: list[str]) -> None:
        if all(grammar._lexical_index.get(word) for word in words):  # or else it raises an error
            parser.chart_parse(words)

    loading, grammar = timed(nltk.CFG.fromstring, "\n".join(lines("atis.cfg.gz")))
    parser = nltk.parse.LeftCornerChartParser(grammar)
    times = [timed(parse, words)[0] for _, words in sentences()]
    return {"loading": loading, "times": times, "note": f"version {nltk.__version__}"}


def main() -> None:
    if sys.argv[1:]:
        print(json.dumps({"ours": ours, "theirs": theirs}[sys.argv[1]](sys.argv[2])))
        return
    runs = {"NLTK": "theirs", "Holophrase": "ours", "Holophrase, from its cache": "ours"}
    with TemporaryDirectory() as folder:
        (path := Path(folder, "atis.cxn")).write_text(grammar_text(), "utf-8")

        def row(name: str) -> list[object]:
            command = [sys.executable, "-m", "benchmarks.atis", runs[name], str(path)]
            found = json.loads(
                subprocess.check_output(command, env={**os.environ, "XDG_CACHE_HOME": folder})
            )
            times = found["times"]
            return [
                name,
                found["loading"] / 1e3,
                sum(times) / 1e3,
                median(times),
                max(times),
                found["note"],
            ]

        table(["Parser", "Loading, s", "All, s", "Median, ms", "Worst, ms", ""], map(row, runs))


if __name__ == "__main__":
    main()
