"""Running a network for the logits of a few tokens only.

The output layer is the largest, so it pays to drop the other tokens before it. But not every
network calls the layer that it names as its output embedding: MobileBERT multiplies by its weight.
Each network is therefore tried once, and one that the shortcut does not suit computes every logit.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor


def _picked(values: Tensor, places: Tensor) -> Tensor:
    return values.flatten(0, 1)[places][None]


class Logits:
    def __init__(self, network: Any) -> None:
        self._network = network
        self.shortcut = network.get_output_embeddings() is not None and self._shortcut_holds()

    def at(self, places: Tensor | None, ids: Tensor, **inputs: Any) -> Any:
        """The output, whose logits are one row: those of `places`, counted across the rows."""
        if places is not None and self.shortcut:
            return self._early(places, ids, **inputs)
        output = self._network(ids, **inputs)
        if places is not None:
            output.logits = _picked(output.logits[:, : ids.shape[1]], places)
        return output

    def _early(self, places: Tensor, ids: Tensor, **inputs: Any) -> Any:
        layer = self._network.get_output_embeddings()
        with layer.register_forward_pre_hook(lambda _, given: _picked(given[0], places)):
            return self._network(ids, **inputs)

    @torch.no_grad()
    def _shortcut_holds(self) -> bool:
        ids = torch.arange(4, 12, device=self._network.device).reshape(2, 4)
        places, mask = ids.new_tensor([1, 4, 6]), torch.ones_like(ids)
        try:
            found = self._early(places, ids, attention_mask=mask).logits
            expected = _picked(self._network(ids, attention_mask=mask).logits, places)
        except (RuntimeError, IndexError, ValueError):
            return False
        return bool(found.shape == expected.shape and torch.allclose(found, expected, atol=1e-3))
