"""The paper's analyses: a linear probe, gate and attention maps, and coercion."""

from __future__ import annotations

from statistics import fmean
from typing import Any

import numpy as np
import torch

from neural.batches import ROW, Pass, chunks
from neural.data import Data, MinimalPair
from neural.evaluation.measures import sample
from neural.model import Model
from neural.scoring import gates, preferences, tokenise

PROBE_SIZE = 40  # sentences of each construction, to fit on and again to test on
# The construction lends the first sentence of a pair its meaning, or the verb resists the second.
COERCION = (
    ("She sneezed the napkin off the table.", "She sneezed the napkin of the table."),
    ("She sneezed the napkin off the table.", "She sneezed the napkin."),
    ("They laughed the actor off the stage.", "They laughed the actor on the stage."),
    ("The dog barked the neighbors awake.", "The dog barked the neighbors sleepy."),
    ("She baked him a cake.", "She ate him a cake."),
    ("She donated money to him.", "She donated him money."),
    ("She gave him money.", "She donated him money."),
)


def _instances(data: Data, split: str, size: int) -> list[MinimalPair]:
    found = {pair.good: pair for pair in data.split(split) if pair.instance}.values()
    return [
        pair
        for name in data.priors
        for pair in sample([p for p in found if p.construction == name], size, name)
    ]


@torch.inference_mode()
def _states(model: Model, texts: list[str]) -> np.ndarray:
    """The last layer's mean over each sentence. A batch has one length, so it needs no padding."""
    passes = [Pass(tokens.ids, tokens.wanted, i) for i, tokens in enumerate(tokenise(model, texts))]
    means: dict[int, torch.Tensor] = {}
    for chunk in chunks(passes, False, ROW):
        ids = torch.tensor([one.ids for one in chunk], device=model.device)
        mask, places = torch.ones_like(ids), ids.new_zeros(1)
        output, _ = model(ids, mask, places=places, output_hidden_states=True)
        owners = [one.owner for one in chunk]
        means.update(zip(owners, output.hidden_states[-1].mean(1).cpu(), strict=True))
    return torch.stack([means[i] for i in range(len(texts))]).numpy()


def probe(model: Model, data: Data, size: int = PROBE_SIZE) -> dict[str, float] | None:
    """How often a linear classifier, and the gate, name the construction of a test sentence."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    train, test = _instances(data, "train", size), _instances(data, "test", size)
    if not test or len({pair.construction for pair in train}) < 2:
        return None
    (x, y), (unseen, truth) = (
        (_states(model, [p.good for p in pairs]), [p.construction for p in pairs])
        for pairs in (train, test)
    )
    classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(x, y)
    found = {"probe": 100 * float(classifier.score(unseen, truth)), "sentences": len(test)}
    if model.gate:
        last = [gates(model, pair.good)[-1][1] for pair in test]
        chosen = [max(weights, key=weights.__getitem__) for weights in last]
        found["gate"] = 100 * fmean(a == b for a, b in zip(chosen, truth, strict=True))
    return found


@torch.inference_mode()
def maps(model: Model, text: str) -> dict[str, Any]:
    """Attention, as the mean over layers and heads, and the gate's weights for each token."""
    (tokens,) = tokenise(model, [text])
    ids = torch.tensor([tokens.ids], device=model.device)
    fast = model.network.config._attn_implementation
    model.network.set_attn_implementation("eager")  # the fused kernels do not return weights
    try:
        output, _ = model(ids, torch.ones_like(ids), output_attentions=True)
    finally:
        model.network.set_attn_implementation(fast)
    attention = torch.stack(output.attentions).mean((0, 1, 2))[tokens.wanted][:, tokens.wanted]
    return {
        "text": text,
        "tokens": [text[slice(*tokens.spans[at])].strip() for at in tokens.wanted],
        "attention": attention.tolist(),
        "gates": [weights for _, weights in gates(model, text)] if model.gate else [],
    }


def analyses(model: Model, data: Data | None) -> dict[str, Any]:
    shortest: dict[str, str] = {}
    for pair in _instances(data, "test", 10) if data else ():
        shortest[pair.construction] = min(
            shortest.get(pair.construction, pair.good), pair.good, key=len
        )
    margins = preferences(model, COERCION)
    return {
        "probe": probe(model, data) if data else None,
        "maps": [maps(model, text) for text in (*shortest.values(), COERCION[0][0])],
        "coercion": [[*pair, margin] for pair, margin in zip(COERCION, margins, strict=True)],
    }
