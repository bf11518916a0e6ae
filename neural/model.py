"""A pretrained network with LoRA adapters (Hu et al. 2022), and for CA-LoRA the gate.

CA-LoRA has an adapter for each construction. Those of a layer lie side by side in one peft LoRA
layer: construction k owns rows k·r to (k+1)·r of A, and the same columns of B. With two of rank 2,
and the gate's weights 0.9 and 0.1, the four outputs of A are scaled by 0.9, 0.9, 0.1 and 0.1. That
gives Σ w_k·B_k·A_k·x in two matrix products, however many constructions there are.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

import dsl
from fcg import InputError
from neural.batches import GATED, Batch, Pass, as_rows, as_trees
from neural.entries import NONE
from neural.files import check_document, expecting, read_document, write_document
from neural.gate import Gate
from neural.logits import Logits
from neural.pretrained import choose_device, is_masked, load_pretrained
from neural.recipe import Recipe

KIND = "holophrase-neural-model"
CARD, WEIGHTS = "model.json", "weights.safetensors"
PEFT_WEIGHTS = "adapter_model.safetensors"
# These take any attention mask and positions as given. Others get a row for each sentence.
TREE_TYPES = ("gpt2", "llama", "gpt_neox")
ALPHA = 2  # LoRA's α, as a multiple of one adapter's rank


class Model(nn.Module):
    """Without a recipe, it is the pretrained network as it stands."""

    def __init__(
        self,
        network: Any,
        tokenizer: Any,
        recipe: Recipe | None = None,
        priors: Mapping[str, float] | None = None,
    ) -> None:
        super().__init__()
        self.network, self.tokenizer = network, tokenizer
        self.recipe, self.priors = recipe, dict(priors or {})
        self.record: dict[str, Any] = {}  # of its training
        self.masked = is_masked(network.config)
        self.trees = network.config.model_type in TREE_TYPES
        self.max_tokens: int = min(
            tokenizer.model_max_length, getattr(network.config, "max_position_embeddings", 1 << 20)
        )
        self.gate: Gate | None = None
        self._weights: Tensor | None = None  # the gate's, during a call of `forward`
        self._single: Any = None  # peft's settings for one of the adapters
        self._logits = Logits(network.eval())
        if recipe and recipe.method != "full":
            self._add_adapters(recipe)
        # Dropout stays off in training too: it would be noise between the two sides of a pair.
        self.eval()

    def _add_adapters(self, recipe: Recipe) -> None:
        from peft import inject_adapter_in_model

        copies = 1 if recipe.method == "lora" else len(self.priors)
        gated = recipe.method == "ca-lora"
        self._single = lora_config(self.network, recipe, 1 if gated else copies)
        inject_adapter_in_model(
            lora_config(self.network, recipe, copies, copies if gated else 1), self.network
        )
        if gated:
            width = self.network.get_input_embeddings().embedding_dim
            self.gate = Gate(width, list(self.priors.values()))
            for name, module in self.network.named_modules():
                if name.endswith(".lora_A.default"):
                    module.register_forward_hook(self._scale)

    def _scale(self, _module: nn.Module, _inputs: Any, output: Tensor) -> Tensor:
        assert self._weights is not None, "the network must be called through its Model"
        # Some networks run their rows together in the feed-forward layers.
        weights = self._weights.reshape(*output.shape[:-1], -1, 1).to(output.dtype)
        return (torch.unflatten(output, -1, (weights.shape[-2], -1)) * weights).flatten(-2)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def routes(self) -> list[str]:
        return [*self.priors, NONE] if self.gate else []

    def log_gates(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        assert self.gate is not None
        visible = attention_mask.bool()
        if visible.ndim == 2:
            visible = visible[:, None]
            if not self.masked:
                visible = visible.expand(-1, input_ids.shape[1], -1).tril()
        gates: Tensor = self.gate(self.network.get_input_embeddings()(input_ids), visible)
        return gates

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        forced: Tensor | None = None,
        places: Tensor | None = None,
        cached: int = 0,
        **inputs: Any,
    ) -> tuple[Any, Tensor | None]:
        """The network's output, and the gate's log weights.

        The mask is (row, token), or (row, token, token it sees). `forced` holds a route, or GATED,
        for each row or token. `places` picks the tokens, counted across rows, that get logits.
        The first `cached` tokens are in the network's cache, and only the gate reads them.
        """
        gates = None
        if self.gate:
            gates = self.log_gates(input_ids, attention_mask)
            weights = gates.exp()
            if forced is not None:
                one_hot = nn.functional.one_hot(forced.clamp(min=0), weights.shape[-1])
                weights = torch.where((forced == GATED)[..., None], weights, one_hot)
            self._weights = weights[:, cached:, :-1]
        if attention_mask.ndim == 3:
            attention_mask = torch.where(attention_mask, 0.0, -torch.inf)[:, None]
        if not self.masked:
            inputs.setdefault("use_cache", False)
        try:
            ids = input_ids[:, cached:]
            output = self._logits.at(places, ids, attention_mask=attention_mask, **inputs)
        finally:
            self._weights = None
        return output, gates

    def batch(self, items: Sequence[Pass]) -> Batch:
        if self.trees:
            return as_trees(items, self.device)
        mask = self.tokenizer.mask_token_id if self.masked else None
        return as_rows(items, self.device, self.tokenizer.pad_token_id or 0, mask)

    def trainable(self) -> dict[str, nn.Parameter]:
        return {name: p for name, p in self.named_parameters() if p.requires_grad}

    def route(self, construction: str | None) -> int:
        """The route that forces a construction's adapter on. Without one, the gate decides."""
        if construction is None:
            return GATED
        if not self.gate:
            raise InputError("only the method ca-lora gives each construction its own adapter")
        if construction not in self.priors:
            raise InputError(f"{construction} is not one of {', '.join(self.priors)}")
        return list(self.priors).index(construction)

    def adapter(self, construction: str | None = None) -> dict[str, Tensor]:
        """A plain LoRA, or one construction's adapter, for `peft.set_peft_model_state_dict`."""
        if self._single is None:
            raise InputError("this model has no adapter: it is pretrained, or trained in full")
        if self.gate and construction is None:
            raise InputError(f"peft has no gate, so name a construction: {', '.join(self.priors)}")
        at, count = self.route(construction), len(self.priors)
        weights = {}
        for name, parameter in self.network.named_parameters():
            if ".lora_" in name:
                parts = parameter.chunk(count, int(".lora_B." in name))
                part = parts[at] if self.gate else parameter
                key = f"base_model.model.{name.replace('.default.', '.')}"
                weights[key] = part.detach().cpu().contiguous()
        return weights

    def export(self, folder: Path, construction: str | None = None) -> None:
        """Writes `adapter` as a folder that `PeftModel.from_pretrained` loads."""
        weights = self.adapter(construction)
        assert self.recipe is not None
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty; choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        dsl.save(folder / PEFT_WEIGHTS, safetensors.torch.save(weights, {"format": "pt"}))
        replace(
            self._single,
            base_model_name_or_path=self.recipe.model,
            task_type=None if self.masked else "CAUSAL_LM",  # peft has none for masked models
            inference_mode=True,
        ).save_pretrained(str(folder))

    def save(self, folder: Path) -> None:
        """Writes what training changed. The pretrained network is named, not copied."""
        assert self.recipe is not None
        check_document(folder / CARD, KIND)
        folder.mkdir(parents=True, exist_ok=True)
        weights = {name: p.detach().cpu().contiguous() for name, p in self.trainable().items()}
        (folder / CARD).unlink(missing_ok=True)
        dsl.save(folder / WEIGHTS, safetensors.torch.save(weights))
        card = {
            "recipe": asdict(self.recipe.used()),
            "priors": self.priors,
            "training": self.record,
        }
        write_document(folder / CARD, KIND, card)

    @classmethod
    def load(
        cls, name: str | Path, device: str | None = None, head: str | None = None, **settings: Any
    ) -> Model:
        """From a hub name, a folder of transformers', or the output of `train`."""
        folder, where = Path(name), choose_device(device)
        if not (folder / CARD).is_file():
            if folder.is_dir() and not (folder / "config.json").is_file():
                raise InputError(f"{folder}: there is no {CARD} or config.json here")
            return cls(*load_pretrained(str(name), head, **settings)).to(where)
        card = read_document(folder / CARD, KIND)
        with expecting(folder / CARD, "what `fcg neural train` writes"):
            recipe, priors, record = Recipe.stored(card["recipe"]), card["priors"], card["training"]
        model = cls(*load_pretrained(recipe.model, head, **settings), recipe, priors)
        model.record = record
        try:
            weights = safetensors.torch.load_file(folder / WEIGHTS)
            if head:
                weights = _under_new_head(weights, model)
            elif weights.keys() != model.trainable().keys():
                raise RuntimeError(f"they do not fit {recipe.model}")
            model.load_state_dict(weights, strict=False)
        except (OSError, SafetensorError, RuntimeError) as error:
            raise InputError(f"{folder / WEIGHTS}: cannot load the weights: {error}") from None
        return model.to(where)


def _under_new_head(weights: dict[str, Tensor], model: Model) -> dict[str, Tensor]:
    """Heads differ in what they call the body of the network. The language head is left out."""
    body = f"network.{model.network.base_model_prefix}."
    renamed = {re.sub(r"^network\.\w+\.", body, name): value for name, value in weights.items()}
    needed = {name for name in model.trainable() if name.startswith((body, "gate."))}
    if missing := [name for name in needed - renamed.keys() if ".pooler." not in name]:
        raise RuntimeError(f"there is no {min(missing)}")
    return {name: renamed[name] for name in needed & renamed.keys()}


def lora_config(network: Any, recipe: Recipe, copies: int = 1, alphas: int = 1) -> Any:
    """peft's settings for every projection in the network's blocks.

    The ranks are `copies` times the recipe's, and α is `alphas` times that of one adapter.
    """
    from peft import LoraConfig

    layers = {
        name: module
        for name, module in network.named_modules()
        if isinstance(module, nn.Linear | Conv1D) and re.search(r"\.\d+\.", name)
    }
    if not layers:
        raise InputError(f"{recipe.model} has no layers that LoRA can adapt")
    attention = [name for name in layers if re.search("attn|attention", name)]
    return LoraConfig(
        target_modules=list(layers),
        r=recipe.feed_forward_rank * copies,
        lora_alpha=ALPHA * recipe.feed_forward_rank * alphas,
        rank_pattern=dict.fromkeys(attention, recipe.attention_rank * copies),
        alpha_pattern=dict.fromkeys(attention, ALPHA * recipe.attention_rank * alphas),
        fan_in_fan_out=any(isinstance(layer, Conv1D) for layer in layers.values()),
    )
