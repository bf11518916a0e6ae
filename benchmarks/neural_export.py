"""The experiment's check that an exported adapter scores under plain peft as it does here."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import transformers
from peft import PeftConfig, PeftModel

import dsl
from neural import Model, score
from neural.evaluation.pairs import read_blimp

PAIRS = 3  # of each paradigm


@torch.no_grad()
def plain_scores(folder: Path, texts: list[str], masked: bool) -> list[float]:
    """With transformers and peft alone, a sentence at a time."""
    name = PeftConfig.from_pretrained(folder).base_model_name_or_path
    auto = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
    model = PeftModel.from_pretrained(auto.from_pretrained(name), folder).eval()
    tokenizer, scores = transformers.AutoTokenizer.from_pretrained(name), []
    for text in texts:
        ids = torch.tensor(tokenizer(text if masked else tokenizer.bos_token + text).input_ids)
        if masked:
            hidden = torch.eye(len(ids), dtype=torch.bool)[1:-1]
            logits = model(input_ids=torch.where(hidden, tokenizer.mask_token_id, ids)).logits
            logits, wanted = logits[hidden], ids[1:-1]
        else:
            logits, wanted = model(input_ids=ids[None]).logits[0, :-1], ids[1:]
        scores.append(-float(torch.nn.functional.cross_entropy(logits, wanted, reduction="sum")))
    return scores


def check(trained: Path, construction: str | None, blimp: Path, path: Path) -> None:
    paradigms = read_blimp(blimp).values()
    texts = [text for records in paradigms for r in records[:PAIRS] for text in r["pair"]]
    model = Model.load(trained)
    ours = torch.tensor(score(model, texts, construction=construction))
    with TemporaryDirectory() as folder:
        model.export(Path(folder), construction)
        theirs = torch.tensor(plain_scores(Path(folder), texts, model.masked))
    base = torch.tensor(score(Model.load(model.recipe.model), texts))
    error, moved = (float((ours - other).abs().max()) for other in (theirs, base))
    found = f"within {error:.1g} nats of peft, and up to {moved:.1f} from the base model"
    dsl.save(path, f"{trained.name}, {len(texts)} sentences: {found}\n")
