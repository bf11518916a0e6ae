"""Counts the AMR graphs of a file that keep their triples and top through a round trip.

    python -m benchmarks.amr FILE

Each graph is read as a meaning and written again. penman decodes both texts, and networkx compares
them, so that none of our code judges the result. Only the names of variables may differ.
"""

from __future__ import annotations

import argparse
from collections import Counter
from operator import eq
from pathlib import Path

import networkx
import penman
from penman.models.amr import model

import dsl
from benchmarks.timing import table


def decoded(text: str, with_top: bool) -> networkx.DiGraph:
    graph, result = penman.decode(text, model), networkx.DiGraph()
    for variable in graph.variables():
        result.add_node(variable, labels=Counter(top=int(with_top and variable == graph.top)))
    for source, role, target in [*graph.instances(), *graph.attributes()]:
        result.nodes[source]["labels"][role, target] += 1
    for source, role, target in graph.edges():
        result.add_edge(source, target)
        result.edges[source, target].setdefault("roles", Counter())[role] += 1
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="graphs in PENMAN, such as an AMR bank")
    texts = list(map(penman.format, penman.iterparse(parser.parse_args().file.read_text("utf-8"))))
    pairs = [(text, dsl.to_penman(dsl.from_penman(text))) for text in texts]
    kept = [
        sum(networkx.is_isomorphic(decoded(a, top), decoded(b, top), eq, eq) for a, b in pairs)
        for top in (False, True)
    ]
    table(["Graphs", "Triples kept", "Triples and top kept"], [[len(texts), *kept]])


if __name__ == "__main__":
    main()
