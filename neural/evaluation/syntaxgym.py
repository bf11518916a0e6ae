"""SyntaxGym's suites: inequalities between the surprisals of regions (Hu et al. 2020).

An item is right if its formula holds. Here region 2 must surprise more in one condition:

>>> holds("(2;%mismatch%) > (2;%match%)", {"match": {"2": 3.1}, "mismatch": {"2": 7.5}})
True
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, LarkError, Tree

from dsl.files import files_in
from fcg import InputError
from neural.evaluation.measures import Measure, fingerprint, sample
from neural.files import expecting, read_json
from neural.model import Model
from neural.scoring import Tokens, token_scores, tokenise

# The published score leaves these out, and reads only the first prediction of a suite.
LEFT_OUT = ("fgd-embed3", "fgd-embed4", "nn-nv-rpl")
_REGION = re.compile(r"\((\d+|\*);%([^%]+)%\)")
_FORMULA = rf"""
?start: test | start "&" test -> both | start "|" test -> either
?test: sum | sum "<" sum -> less | sum ">" sum -> more | sum "=" sum -> same
?sum: atom | sum "+" atom -> plus | sum "-" atom -> minus
?atom: /{_REGION.pattern}/ -> region | /\d+(\.\d+)?/ -> number | "[" start "]" | "(" start ")"
%ignore /\s+/
"""
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "both": lambda a, b: a and b,
    "either": lambda a, b: a or b,
    "less": lambda a, b: a < b,
    "more": lambda a, b: a > b,
    "same": lambda a, b: math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-3),
    "plus": lambda a, b: a + b,
    "minus": lambda a, b: a - b,
}
Surprisals = Mapping[str, Mapping[str, float]]  # by condition, then by region


@cache
def _parser() -> Lark:
    return Lark(_FORMULA, parser="lalr")


@cache
def _parse(formula: str) -> Tree[Any]:
    try:
        return _parser().parse(formula)
    except LarkError:
        raise ValueError(f"cannot read the formula {formula}") from None


def holds(formula: str, surprisals: Surprisals) -> bool:
    def value(tree: Any) -> Any:
        if tree.data == "number":
            return float(tree.children[0])
        if tree.data == "region":
            ((region, condition),) = _REGION.findall(tree.children[0])
            regions = surprisals[condition]
            return sum(regions.values()) if region == "*" else regions[region]
        return _OPERATIONS[tree.data](*map(value, tree.children))

    return bool(value(_parse(formula)))


def _regions(model: Model, condition: Any, needed: set[str]) -> tuple[Tokens, list[str]]:
    """The sentence with only the needed regions wanted, and the region of each token."""
    text = ""
    owners: list[str] = []
    for region in condition["regions"]:
        # A space after a region is kept, since the published results were computed with it.
        if content := region["content"].lstrip():
            text += " " * bool(text) + content
            owners += [str(region["region_number"])] * (len(text) - len(owners))
    (tokens,) = tokenise(model, [text], bos=False)
    regions = [owners[max(end - 1, 0)] for _, end in tokens.spans]
    wanted = [at for at in tokens.wanted if regions[at] in needed or "*" in needed]
    return tokens._replace(wanted=wanted), regions


def syntaxgym(model: Model, path: Path, size: int | None = None) -> Measure:
    """The mean of the suites' accuracies, on `size` items of each. There is no BOS token."""
    sentences, slots, cases = [], [], []
    for file in files_in(path, ".json"):
        suite = read_json(file)
        with expecting(file, "a SyntaxGym suite"):
            name, formula = suite["meta"]["name"], suite["predictions"][0]["formula"]
            if name in LEFT_OUT and path.is_dir():
                continue
            if suite["meta"].get("metric", "sum") != "sum":
                raise ValueError("only the metric `sum` is supported")
            used = _REGION.findall(formula)
            for item in sample(suite["items"], size, name):
                surprisals: dict[str, dict[str, float]] = {}
                for condition in item["conditions"]:
                    needed = {r for r, c in used if c == condition["condition_name"]}
                    tokens, regions = _regions(model, condition, needed)
                    totals = {str(r["region_number"]): 0.0 for r in condition["regions"]}
                    surprisals[condition["condition_name"]] = totals
                    sentences.append(tokens)
                    slots.append((totals, regions))
                holds(formula, surprisals)  # a bad formula fails here, before the long part
                cases.append((name, item["item_number"], formula, surprisals))
    if not cases:
        raise InputError(f"{path}: there are no items here")
    for (totals, regions), scores in zip(slots, token_scores(model, sentences), strict=True):
        for region, score in zip(regions, scores, strict=True):
            totals[region] -= score / math.log(2)
    values: list[float] = [int(holds(formula, found)) for _, _, formula, found in cases]
    items = fingerprint([case[:3] for case in cases])
    return Measure("macro", items, values, groups=[case[0] for case in cases])
