"""What every registered learner must do."""

import numpy as np
import pytest
import torch

import kgzsl
from kgzsl.learn.registry import learners

# One that starts from prompts needs a real text tower, and has the same tests in test_blend.py.
LEARNERS = {name: method for name, method in learners().items() if not method.from_prompts}
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

pytestmark = [
    pytest.mark.parametrize("model", LEARNERS),
    pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)]),
]


def at_most(epochs, model):
    return {"epochs": epochs} if "epochs" in LEARNERS[model].settings({}) else {}


def test_trains_classifies_and_explains(world, world_store, model, device):
    run = kgzsl.train(world_store, model, **world.options(device=device), **at_most(30, model))

    assert (run.settings["model"], run.settings["device"]) == (model, device)
    assert (len(run.seen), len(run.unseen)) == (15, 5)
    assert world.accuracy(run) >= 0.6
    (row,) = world_store.query(f"SELECT ?text {{ {run.node} kg:derivation ?text }}")
    assert "seen" in row["text"] and row["text"].endswith(".")

    explanations = kgzsl.explain(world_store, world.unseen, run=run.name)
    for name, explanation in zip(world.unseen, explanations, strict=True):
        weights = [imsc.weight for imsc in explanation.imscs]
        assert min(weights) >= 0 and sum(weights) <= 1.001
        top = explanation.imscs[0].ref.label
        assert top in world.seen and top in explanation.text
        shared = {*world.traits[top]} & {*world.traits[name]}
        assert len(shared) == 2 or world.parents[top] == world.parents[name]


def test_the_same_seed_gives_the_same_run(world, world_store, model, device):
    options = world.options(device=device, seed=7) | at_most(6, model)
    first = kgzsl.train(world_store, model, **options).arrays()
    torch.rand(3, device=device)  # the caller's random state plays no part
    second = kgzsl.train(world_store, model, **options).arrays()

    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_allclose(first[name], second[name], atol=0 if device == "cpu" else 1e-3)
