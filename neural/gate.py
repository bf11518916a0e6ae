"""The gate: how much of each construction's adapter a token gets."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn

HIDDEN = 32


class Gate(nn.Module):
    """An MLP for each construction scores the pooled embeddings. The last route is "none"."""

    prior: Tensor

    def __init__(self, width: int, priors: Sequence[float]) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, HIDDEN * len(priors))
        self.score = nn.Parameter(torch.zeros(len(priors), HIDDEN))
        self.register_buffer("prior", torch.tensor([*priors, 1 - sum(priors)]).log(), False)

    def forward(self, embeddings: Tensor, visible: Tensor) -> Tensor:
        """Log weights (row, token, route). `visible[r, i, j]` says if token i may see token j."""
        seen = visible.to(embeddings.dtype)
        pooled = seen @ embeddings / seen.sum(-1, keepdim=True).clamp(min=1)
        hidden = nn.functional.gelu(self.hidden(nn.functional.layer_norm(pooled, pooled.shape[2:])))
        scores = (torch.unflatten(hidden, -1, self.score.shape) * self.score).sum(-1).float()
        weights = (nn.functional.pad(scores, (0, 1)) + self.prior).log_softmax(-1)
        return weights.expand(-1, embeddings.shape[1], -1)
