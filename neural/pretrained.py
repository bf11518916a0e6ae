"""Pretrained networks and their tokenisers, from a model hub or a folder."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from fcg import InputError

_HEADS = {
    "causal": "AutoModelForCausalLM",
    "masked": "AutoModelForMaskedLM",
    "sequence": "AutoModelForSequenceClassification",
    "span": "AutoModelForQuestionAnswering",
}


def is_masked(config: Any) -> bool:
    return type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(
        config, "is_decoder", False
    )


def load_pretrained(name: str, head: str | None = None, **settings: Any) -> tuple[Any, Any]:
    """The network in fp32, with its language head or a new `sequence` or `span` head."""
    if name.startswith((".", "/", "~")) and not Path(name).is_dir():
        raise InputError(f"{name}: no such folder")
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False, **settings)
        if config.is_encoder_decoder:
            raise InputError(f"{name} is an encoder-decoder; use a causal or a masked model")
        if getattr(config, "activation_function", None) == "gelu_new":
            config.activation_function = "gelu_pytorch_tanh"  # the same function, in one kernel
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        loader = getattr(
            transformers, _HEADS[head or ("masked" if is_masked(config) else "causal")]
        )
        network, report = loader.from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the model {name}: {cause}") from None
    if report["missing_keys"] and not head:
        raise InputError(f"{name} is no language model: it lacks {min(report['missing_keys'])}")
    body = f"{network.base_model_prefix}."
    if any(key.startswith(body) and ".pooler." not in key for key in report["missing_keys"]):
        # Llama's span head gives the body another name, and transformers then leaves it random.
        network.base_model.load_state_dict(load_pretrained(name)[0].base_model.state_dict())
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"{name} has no tokeniser files")
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    tokenizer.padding_side = "right"
    if head:
        network.config.pad_token_id = tokenizer.pad_token_id
    return network, tokenizer


def choose_device(name: str | None) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no GPU here")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
