"""Log-probabilities of sentences, in nats.

A causal model's is by the chain rule. A masked model's is the pseudo-log-likelihood (Salazar et al.
2020): for "she left", log P(she | _ left) + log P(left | she _), which takes a pass for each token.
"""

from __future__ import annotations

from collections.abc import Sequence
from inspect import signature
from typing import NamedTuple

import torch
from torch import Tensor
from transformers import DynamicCache

from fcg import InputError
from neural.batches import GATED, ROW, Batch, Pass, chunks
from neural.model import Model

GPU_TOKENS = 8192  # in a batch


class Tokens(NamedTuple):
    ids: list[int]
    wanted: list[int]  # the positions that are scored
    spans: list[tuple[int, int]]  # each token's characters


def tokenise(model: Model, texts: Sequence[str], bos: bool = True) -> list[Tokens]:
    """Without `bos`, a causal model's first token has no context and is not scored."""
    if not texts:
        return []
    tokenizer = model.tokenizer
    encoded = tokenizer(
        list(texts),
        add_special_tokens=model.masked,
        split_special_tokens=True,  # "<mask>" in a sentence is text
        return_offsets_mapping=True,
        return_special_tokens_mask=True,
        verbose=False,
    )
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    found = []
    for i, text in enumerate(texts):
        ids, spans = encoded["input_ids"][i], encoded["offset_mapping"][i]
        if bos and not model.masked:
            ids, spans = [start, *ids], [(0, 0), *spans]
        if len(ids) > model.max_tokens:
            raise InputError(
                f"the model takes {model.max_tokens} tokens at most, and this has {len(ids):,}:"
                f" {text[:40]}..."
            )
        if model.masked:
            wanted = [at for at, added in enumerate(encoded["special_tokens_mask"][i]) if not added]
        else:
            wanted = list(range(1, len(ids)))
        found.append(Tokens(ids, wanted, spans))
    return found


def passes(
    model: Model, tokens: Tokens, owner: int, route: int = GATED, most: int = 0
) -> list[Pass]:
    """What it takes to score a sentence. With `most`, a masked model hides every most-th token."""
    count = min(most or len(tokens.wanted), len(tokens.wanted)) if model.masked else 1
    groups = [tokens.wanted[i::count] for i in range(count)]
    return [Pass(tokens.ids, wanted, owner, route) for wanted in groups if wanted]


def _read_off(logits: Tensor, batch: Batch) -> Tensor:
    """The log-probability of each wanted token."""
    return logits[0].float().log_softmax(-1)[batch.place, batch.target]


@torch.inference_mode()
def token_scores(
    model: Model, sentences: Sequence[Tokens], construction: str | None = None
) -> list[list[float]]:
    """For each sentence, a value for each token; 0 for those that are not wanted."""
    route = model.route(construction)
    items = [item for i, tokens in enumerate(sentences) for item in passes(model, tokens, i, route)]
    scores = [[0.0] * len(tokens.ids) for tokens in sentences]
    for chunk in chunks(items, model.trees, ROW if model.device.type == "cpu" else GPU_TOKENS):
        batch = model.batch(chunk)
        values = _read_off(model(**batch.inputs)[0].logits, batch).tolist()
        for i, at, value in zip(batch.owner.tolist(), batch.position.tolist(), values, strict=True):
            scores[i][at] = value
    return scores


def score(
    model: Model, texts: Sequence[str], bos: bool = True, construction: str | None = None
) -> list[float]:
    """With a `construction`, its adapter is forced on in place of the gate's mixture."""
    return list(map(sum, token_scores(model, tokenise(model, texts, bos), construction)))


def preferences(
    model: Model, pairs: Sequence[tuple[str, str]], construction: str | None = None
) -> list[float]:
    """By how many nats the first sentence of each pair is the likelier."""
    sentences = tokenise(model, [text for pair in pairs for text in pair])
    for i in range(0, len(sentences), 2):
        one, other = sentences[i : i + 2]
        if one.ids == other.ids:
            same = len(one.ids)
        elif model.masked:
            continue
        else:
            both = enumerate(zip(one.ids, other.ids, strict=False))
            same = next((at for at, (a, b) in both if a != b), min(len(one.ids), len(other.ids)))
        # What the two have in common cancels out, so it needs no logits.
        for j in (i, i + 1):
            wanted = [at for at in sentences[j].wanted if at >= same]
            sentences[j] = sentences[j]._replace(wanted=wanted)
    totals = [sum(values) for values in token_scores(model, sentences, construction)]
    return [good - bad for good, bad in zip(totals[::2], totals[1::2], strict=True)]


@torch.inference_mode()
def gates(model: Model, text: str) -> list[tuple[str, dict[str, float]]]:
    """Each token with the weight of each route. The last token's are those of the sentence."""
    if not model.gate:
        raise InputError("only a model trained with the method ca-lora has a gate")
    (tokens,) = tokenise(model, [text])
    ids = torch.tensor([tokens.ids], device=model.device)
    weights = model.log_gates(ids, torch.ones_like(ids))[0].exp().tolist()
    return [
        (text[slice(*tokens.spans[at])].strip(), dict(zip(model.routes, weights[at], strict=True)))
        for at in tokens.wanted
    ]


@torch.inference_mode()
def generate(
    model: Model, prompt: str, tokens: int = 30, temperature: float = 0.0, seed: int = 0
) -> str:
    """The continuation of a prompt. At temperature 0 it takes the likeliest token each time."""
    if model.masked:
        raise InputError("a masked model cannot generate; use a causal one, such as GPT-2")
    ids = tokenise(model, [prompt])[0].ids
    start, cached = len(ids), 0
    # transformers has renamed this argument.
    name = "cache" if "cache" in signature(model.network.forward).parameters else "past_key_values"
    cache = {name: DynamicCache(config=model.network.config)}
    random = torch.Generator().manual_seed(seed)
    while len(ids) < min(start + tokens, model.max_tokens):
        row = torch.tensor([ids], device=model.device)
        last = torch.tensor([len(ids) - cached - 1], device=model.device)
        output, _ = model(row, torch.ones_like(row), None, last, cached, use_cache=True, **cache)
        logits, cached = output.logits[0, 0].cpu(), len(ids)
        if temperature:
            chances = ((logits - logits.max()).double() / temperature).softmax(-1)
            token = int(torch.multinomial(chances, 1, generator=random))
        else:
            token = int(logits.argmax())
        if token == model.tokenizer.eos_token_id:
            break
        ids.append(token)
    # Decoding the new tokens alone would lose the first one's space in some tokenisers.
    before, after = (model.tokenizer.decode(ids[1:end]) for end in (start, len(ids)))
    return str(after[len(before) :])
