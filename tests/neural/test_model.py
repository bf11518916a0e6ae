import json

import peft
import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForMaskedLM

from fcg import InputError
from neural import Model, gates, generate, preferences, score
from neural.model import lora_config
from neural.pretrained import load_pretrained
from neural.scoring import tokenise
from neural.training import seeded

KINDS = ["gpt2", "llama", "roberta"]
CAUSAL = ["gpt2", "llama", "gpt_neox", "opt"]
TEXTS = [
    "She gave him the book.",
    "She gave the book him.",
    "She gave",
    "Tom ran.",
    "She gave",
    "I",
]


def logits(model, ids, **inputs):
    ids = torch.tensor([ids])
    with torch.no_grad():
        return model(ids, torch.ones_like(ids), **inputs)[0].logits[0]


def plain_peft(folder):
    """What someone without Holophrase would write."""
    name = peft.PeftConfig.from_pretrained(folder).base_model_name_or_path
    masked = AutoConfig.from_pretrained(name).model_type == "roberta"
    network = (AutoModelForMaskedLM if masked else AutoModelForCausalLM).from_pretrained(name)
    return peft.PeftModel.from_pretrained(network, folder)


@pytest.mark.filterwarnings("error:.*keys")  # peft only warns of weights that it did not find
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("method", "construction"), [("ca-lora", "way"), ("lora", None), ("matched-lora", None)]
)
def test_an_exported_adapter_scores_the_same_in_peft(adapted, tmp_path, kind, method, construction):
    model = adapted(kind, method=method)
    model.export(tmp_path, construction)
    theirs = Model(plain_peft(tmp_path).merge_and_unload(), model.tokenizer)
    expected = score(model, TEXTS, construction=construction)
    assert score(theirs, TEXTS) == pytest.approx(expected, abs=1e-3)
    assert score(Model.load(model.recipe.model), TEXTS) != pytest.approx(expected, abs=1e-2)


def test_a_one_hot_gate_equals_the_single_adapter(adapted):
    model = adapted()
    ids = tokenise(model, TEXTS)[0].ids
    network, _ = load_pretrained(model.recipe.model)
    with torch.no_grad():
        plain = network(torch.tensor([ids])).logits[0]
        assert torch.equal(logits(model, ids, forced=torch.tensor([[5]])), plain)
        single = peft.get_peft_model(network, lora_config(network, model.recipe)).eval()
        for route, name in enumerate(model.priors):
            assert not peft.set_peft_model_state_dict(single, model.adapter(name)).unexpected_keys
            expected = single(torch.tensor([ids])).logits[0]
            assert (expected - plain).abs().max() > 0.01
            torch.testing.assert_close(logits(model, ids, forced=torch.tensor([[route]])), expected)


@pytest.mark.parametrize(
    ("method", "construction", "message"),
    [
        ("ca-lora", None, "name a construction: ditransitive"),
        ("ca-lora", "wey", "wey is not one of"),
        ("lora", "way", "only the method ca-lora"),
        ("full", None, "no adapter"),
        ("lora", None, "not empty"),
    ],
)
def test_what_cannot_be_exported_is_refused(adapted, tmp_path, method, construction, message):
    (tmp_path / "README.md").write_text("Mine.")
    with pytest.raises(InputError, match=message):
        adapted(method=method).export(tmp_path, construction)
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]


@pytest.mark.parametrize("kind", CAUSAL)
def test_no_future_token_changes_a_logit(adapted, kind):
    model, ids = adapted(kind), list(range(10, 22))
    before = logits(model, ids)
    for at in range(1, len(ids)):
        after = logits(model, ids[:at] + [99] * (len(ids) - at))
        assert torch.equal(after[:at], before[:at])
        assert not torch.equal(after[at], before[at])


def one_by_one(model, text):
    (tokens,) = tokenise(model, [text])
    total = 0
    for at in tokens.wanted:
        if model.masked:
            hidden = [*tokens.ids[:at], model.tokenizer.mask_token_id, *tokens.ids[at + 1 :]]
            row = logits(model, hidden)[at]
        else:
            row = logits(model, tokens.ids[:at])[-1]
        total += float(row.log_softmax(-1)[tokens.ids[at]])
    return total


@pytest.mark.parametrize("kind", [*CAUSAL, "roberta"])
def test_batching_and_shared_prefixes_change_no_score(adapted, pairs, kind):
    model = adapted(kind)
    expected = [one_by_one(model, text) for text in TEXTS]
    crowd = [pair.good for pair in pairs.pairs[::4]]
    assert score(model, TEXTS + crowd)[: len(TEXTS)] == pytest.approx(expected, abs=1e-4)
    places = [(0, 1), (2, 0), (2, 4), (3, 5)]
    found = preferences(model, [(TEXTS[a], TEXTS[b]) for a, b in places])
    assert found == pytest.approx([expected[a] - expected[b] for a, b in places], abs=1e-4)
    assert found[2] == 0


@pytest.mark.parametrize("kind", ["roberta", "mobilebert"])
def test_a_masked_model_scores_as_in_transformers(tiny, kind):
    network, tokenizer = load_pretrained(tiny[kind])
    with seeded(0):
        for parameter in network.parameters():  # new ones are too small to tell tokens apart
            torch.nn.init.normal_(parameter, std=0.3)
    expected = []
    for text in TEXTS:
        ids = torch.tensor(tokenizer(text)["input_ids"])
        hidden = torch.eye(len(ids), dtype=torch.bool)[1:-1]
        with torch.no_grad():
            found = network(torch.where(hidden, tokenizer.mask_token_id, ids)).logits[hidden]
        expected.append(float(found.log_softmax(-1).gather(1, ids[1:-1, None]).sum()))
    assert score(Model(network, tokenizer), TEXTS) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("kind", CAUSAL)
def test_generation_with_a_cache_equals_generation_without(adapted, kind):
    model = adapted(kind)
    ids = tokenise(model, ["She gave"])[0].ids
    for _ in range(6):
        ids.append(int(logits(model, ids)[-1].argmax()))
    assert "She gave" + generate(model, "She gave", 6) == model.tokenizer.decode(ids[1:])
    assert generate(model, "She", 6, 1.0, seed=1) == generate(model, "She", 6, 1.0, seed=1)
    assert generate(model, "She", 6, 1.0, seed=1) != generate(model, "She", 6, 1.0, seed=2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", ["ca-lora", "matched-lora", "full"])
def test_saving_and_loading_are_exact(adapted, tmp_path, kind, method):
    model = adapted(kind, method=method)
    model.save(tmp_path)
    assert score(Model.load(tmp_path), TEXTS) == score(model, TEXTS)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", ["ca-lora", "full"])
def test_a_new_head_sits_on_the_trained_body(adapted, tmp_path, kind, method):
    def states(model):
        ids = torch.tensor([[5, 6, 7]])
        return model(ids, torch.ones_like(ids), output_hidden_states=True)[0].hidden_states[-1]

    model = adapted(kind, method=method)
    model.save(tmp_path)
    for head in ("sequence", "span"):
        assert torch.equal(states(Model.load(tmp_path, head=head)), states(model))


def test_the_first_format_of_a_model_still_loads(adapted, tmp_path):
    model = adapted()
    model.save(tmp_path)
    recipe = {"model": model.recipe.model, "attention_rank": 2, "feed_forward_rank": 4}
    card = {"format": "holophrase-neural-model", "version": 1, "training": {}}
    card |= {"recipe": recipe, "priors": model.priors}
    (tmp_path / "model.json").write_text(json.dumps(card))
    assert "network.transformer.h.0.attn.c_attn.lora_A.default.weight" in model.trainable()
    assert score(Model.load(tmp_path), TEXTS) == score(model, TEXTS)


def test_the_matched_baseline_has_the_adapters_parameters(adapted):
    def size(method):
        named = adapted(method=method).trainable().items()
        return sum(p.numel() for name, p in named if not name.startswith("gate."))

    assert size("ca-lora") == size("matched-lora") == 5 * size("lora")
    assert size("lora") == 2 * (2 * (32 + 96) + 2 * (32 + 32) + 2 * 4 * (32 + 128))


def test_the_gate_starts_at_the_corpus_frequencies(recipe, pairs):
    model = Model(*load_pretrained(recipe().model), recipe(), pairs.priors)
    _, weights = gates(model, TEXTS[0])[-1]
    assert weights == pytest.approx({**pairs.priors, "none": 1 - sum(pairs.priors.values())})


def test_a_special_token_in_a_sentence_is_text(adapted):
    model = adapted("roberta")
    assert model.tokenizer.mask_token_id not in tokenise(model, ["a <mask>"])[0].ids


def test_what_cannot_be_done_is_refused(adapted, tmp_path):
    with pytest.raises(InputError, match="128 tokens at most"):
        score(adapted(), ["word " * 200])
    with pytest.raises(InputError, match="cannot generate"):
        generate(adapted("roberta"), "She")
    adapted().save(tmp_path)
    (tmp_path / "weights.safetensors").write_bytes(b"cut off")
    with pytest.raises(InputError, match="cannot load the weights"):
        Model.load(tmp_path)
