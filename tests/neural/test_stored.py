"""The folder holds a tiny random model, and each kind of file that version 1 wrote for it."""

from pathlib import Path

import pytest
import torch

import neural
from neural.evaluation.comparison import Evaluation
from neural.training import Trainer


@pytest.fixture(autouse=True)
def folder(monkeypatch):
    monkeypatch.chdir(Path(__file__).with_name("version-1"))


def test_an_adapter_scores_as_it_did():
    model = neural.Model.load("model")
    assert neural.score(model, ["She gave him the book."]) == pytest.approx([-95.1074], abs=1e-3)
    assert not model.recipe.anchored


def test_data_and_adapter_give_the_stored_evaluation():
    again = neural.evaluate("model", neural.Suite(data=Path("data")))
    stored = Evaluation.load(Path("evaluation.json"))
    assert (again.measures, again.label) == (stored.measures, stored.label)


def test_a_checkpoint_ends_in_the_stored_adapter():
    stored = neural.Model.load("model")
    run = Trainer(neural.Data.load(Path("data")), stored.recipe, "cpu")
    run.restore(Path("checkpoint.pt"))
    assert [run.step().number for _ in range(2)] == [3, 4]
    torch.testing.assert_close(run.model.trainable(), stored.trainable(), atol=1e-3, rtol=0)
