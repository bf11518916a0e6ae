import json
import subprocess
import sys
from dataclasses import asdict, replace

import pytest
import torch
from safetensors.torch import load_file

from fcg import InputError
from neural import Model, Recipe, gates, preferences, search, train
from neural.loss import Schedule, loss_terms
from neural.training import Trainer


def weights(folder):
    return load_file(folder / "weights.safetensors")


def terms(model, pairs):
    return loss_terms(model, model.recipe, Schedule(pairs, model.recipe).step(0))


def moved(model, term):
    named = model.trainable()
    found = torch.autograd.grad(term, list(named.values()), allow_unused=True, retain_graph=True)
    return {name: g for name, g in zip(named, found, strict=True) if g is not None and g.any()}


@pytest.mark.parametrize("kind", ["gpt2", "llama", "roberta", "mobilebert"])
def test_the_margin_has_a_gradient_for_every_adapter(adapted, pairs, kind):
    model = adapted(kind, tau=50)
    found = terms(model, pairs)
    gradients = moved(model, found["margin"])
    assert gradients.keys() == {name for name in model.trainable() if ".lora_" in name}
    assert all(part.any() for n, g in gradients.items() if "lora_A" in n for part in g.chunk(5))
    assert "gate.score" in moved(model, found["language"])
    assert "gate.score" in moved(model, found["gate"])


@pytest.mark.parametrize("kind", ["gpt2", "roberta"])
def test_the_anchor_costs_nothing_until_the_model_has_moved(adapted, pairs, kind):
    model = adapted(kind)
    anchor, examples = Model.load(model.recipe.model), Schedule(pairs, model.recipe).step(0)
    found = loss_terms(model, model.recipe, examples, anchor=anchor)
    assert min(found["language"], found["likelihood"]) > 1e-6
    assert "gate.score" in moved(model, found["language"])
    for name, parameter in model.trainable().items():
        parameter.data *= "lora_B" not in name
    found = loss_terms(model, model.recipe, examples, anchor=anchor)
    assert (found["language"] + found["likelihood"]).item() == pytest.approx(0, abs=1e-7)


def test_the_gate_learns_the_constructions(pairs, recipe):
    model = Trainer(pairs, recipe(gate_steps=60), "cpu").model
    some = [pair for pair in pairs.split("train") if pair.instance][::4]
    weights = (gates(model, pair.good)[-1][1] for pair in some)
    right = [max(w, key=w.get) == pair.construction for w, pair in zip(weights, some, strict=True)]
    assert sum(right) > len(right) / 2  # one in six by chance


def test_the_margin_as_printed_is_always_zero(adapted, pairs):
    model = adapted(margin="literal", tau=0.5)
    margin = terms(model, pairs)["margin"]
    assert margin == 0
    assert not moved(model, margin)


@pytest.mark.parametrize("kind", ["gpt2", "roberta"])
def test_the_margin_is_that_of_the_scorer(adapted, pairs, kind):
    model = adapted(kind, routing="gated", beta=0.5, tau=2, passes=0, **{"lambda": 3})
    step = [(e.good, e.bad) for e in Schedule(pairs, model.recipe).step(0) if e.bad]
    expected = 0.5 * 3 * sum(max(0, 2 - margin) for margin in preferences(model, step))
    assert terms(model, pairs)["margin"].item() == pytest.approx(expected, abs=1e-3)


def test_a_pairs_target_follows_its_strength(adapted, pairs):
    def margin(strength, tau):
        graded = replace(pairs, pairs=[pair._replace(strength=strength) for pair in pairs.pairs])
        return terms(adapted(tau=tau), graded)["margin"].item()

    assert margin(0.25, 80) == pytest.approx(margin(1, 20))
    assert margin(0.25, 80) < margin(1, 80)


def test_frequent_constructions_get_more_turns(pairs, recipe):
    data = replace(pairs, priors=dict(zip(pairs.priors, [0.09, 0.04, *[0.01] * 3], strict=True)))

    def turns(skew, only=()):
        schedule = Schedule(data, recipe(skew=skew, batch=8), only)
        found = [e for n in range(5) for e in schedule.step(n) if e.bad]
        return [len({e for e in found if e.construction == c}) for c in range(5)]

    assert (turns(0), turns(0.5)) == ([8] * 5, [15, 10, 5, 5, 5])
    assert turns(0, ["caused-motion", "way"]) == [0, 20, 0, 20, 0]


def test_a_model_records_the_settings_that_were_used(pairs, recipe, tmp_path):
    chosen, data = recipe(margin="none", steps=1), replace(pairs, sentences=[])
    record = train(data, chosen, tmp_path)
    saved = json.loads((tmp_path / "model.json").read_text())["recipe"]
    assert (saved["learning_rate"], saved["targets"], saved["text_batch"]) == (1e-3, "text", 0)
    assert train(data, chosen, tmp_path, resume=True) == record


def test_training_sees_only_the_training_split(pairs, recipe):
    schedule = Schedule(pairs, recipe())
    seen = {(e.good, e.bad) for n in range(30) for e in schedule.step(n) if e.bad}
    assert seen == {(pair.good, pair.bad) for pair in pairs.split("train")}


@pytest.mark.parametrize(
    ("kind", "method"), [("gpt2", "ca-lora"), ("roberta", "ca-lora"), ("llama", "full")]
)
def test_resuming_is_exact(pairs, recipe, tmp_path, kind, method):
    chosen = recipe(kind, method=method)
    train(pairs, chosen, tmp_path / "whole")

    def interrupt(step):
        if step.number == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(pairs, chosen, tmp_path / "cut", checkpoint_every=2, observer=interrupt)
    with pytest.raises(InputError, match="holds a model already"):
        train(pairs, chosen, tmp_path / "cut")
    with pytest.raises(InputError, match="begun with tau"):
        train(pairs, replace(chosen, tau=1), tmp_path / "cut", resume=True)
    steps = []
    train(pairs, chosen, tmp_path / "cut", resume=True, observer=steps.append)
    assert [step.number for step in steps] == [3, 4]
    torch.testing.assert_close(
        weights(tmp_path / "cut"), weights(tmp_path / "whole"), atol=0, rtol=0
    )


def test_two_processes_and_accumulation_equal_one_process(pairs, mined, recipe, tmp_path):
    chosen = recipe(steps=3, batch=6)
    train(pairs, chosen, tmp_path / "one")
    train(pairs, replace(chosen, accumulate=3), tmp_path / "parts")
    launch = "-m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node 2"
    command = [sys.executable, *launch.split(), "-m", "workbench", "neural", "train", mined]
    command += [f"--set={key}={value}" for key, value in asdict(chosen).items()]
    subprocess.run([*command, "--device=cpu", "--out", tmp_path / "two"], check=True, timeout=300)
    assert Model.load(tmp_path / "two").record["processes"] == 2
    for other in ("two", "parts"):
        expected = weights(tmp_path / "one")
        torch.testing.assert_close(weights(tmp_path / other), expected, atol=3e-5, rtol=0)


@pytest.mark.parametrize("settings", [{}, {"precision": "bf16"}, {"method": "lora"}])
def test_training_widens_the_margins(pairs, recipe, tmp_path, settings):
    # A random model prefers the shorter sentence, so these are pairs that it gets wrong.
    hard = sorted(pairs.split("train"), key=lambda pair: len(pair.bad) - len(pair.good))
    few = [next(p for p in hard if p.construction == c) for c in pairs.priors]
    chosen = recipe(steps=10, learning_rate=0.01, routing="gated", **settings)
    train(replace(pairs, pairs=few), chosen, tmp_path)
    texts = [(pair.good, pair.bad) for pair in few]
    before, after = (preferences(Model.load(name), texts) for name in (chosen.model, tmp_path))
    assert sum(max(0, 4 - m) for m in after) < sum(max(0, 4 - m) for m in before) - 1


def test_the_grid_keeps_the_best_on_validation(pairs, recipe, tmp_path):
    trials = search(pairs, recipe(), tmp_path, {"learning_rate": [1e-6, 0.05], "tau": [1, 9]})
    assert len(trials) == 4
    assert Model.load(tmp_path).record["validation"] == max(t["validation"] for t in trials)
    assert Model.load(tmp_path).recipe.tau == trials[0]["settings"]["tau"]


def test_a_construction_without_pairs_is_refused(pairs, recipe, tmp_path):
    lacking = replace(pairs, pairs=[pair for pair in pairs.pairs if pair.construction != "way"])
    with pytest.raises(InputError, match="way has no pairs"):
        train(lacking, recipe(), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"betta": 1}, "did you mean beta"),
        ({"steps": "1.5"}, "whole number"),
        ({"steps": 0}, "more than 0"),
        ({"tau": "nan"}, "0 or more"),
        ({"skew": 2}, "from 0 to 1"),
        ({"method": "dora"}, "one of ca-lora"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        Recipe().changed(settings)


@pytest.mark.parametrize("name", ["gpt2-medium", "roberta-large"])
def test_the_papers_recipes(name):
    found = Recipe.load(name)
    assert found.model.endswith(name)
    assert (found.attention_rank, found.feed_forward_rank, found.lambda_) == (16, 32, 1)
    assert (found.method, found.skew) == ("ca-lora", 0)
