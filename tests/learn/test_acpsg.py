"""ACPSG's graph, diffusion, scoring directions and decisive attributes."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import normalize
from torch.testing import assert_close

import kgzsl
from kgzsl import KgzslError
from kgzsl._util.dgl import import_dgl
from kgzsl.learn.methods.acpsg import Codec, acpsg, class_spaces
from kgzsl.learn.methods.acpsg.diffusion import attribute_graph, diffusion
from tests.conftest import needs_dgl


def test_the_graph_ties_attributes_by_their_covariance():
    strengths = torch.tensor([[0.8, 0.4, 0.0], [0.0, 0.0, 0.8]])
    adjacency = attribute_graph(strengths)

    # The covariances, 0.16, -0.32 and -0.16, go from the range -0.32..0.32 to 0..0.8.
    among_attributes = torch.tensor([[0, 0.6, 0], [0.6, 0, 0.2], [0, 0.2, 0]])
    assert_close(adjacency, adjacency.T)
    assert_close(adjacency[:, 2:], torch.cat([strengths, among_attributes]))
    assert not adjacency[:2, :2].any()


@needs_dgl
@given(st.integers(0, 999), st.integers(2, 5), st.integers(1, 4), st.integers(0, 3))
def test_diffusion_agrees_with_dgls_message_passing(seed, classes, attributes, hops):
    strengths = torch.rand(classes, attributes, generator=torch.manual_seed(seed)) + 0.01
    dgl, adjacency = import_dgl(), attribute_graph(strengths)
    graph = dgl.graph(edges := torch.where(adjacency))
    weights = dgl.nn.EdgeWeightNorm("both")(graph, adjacency[edges])
    term = total = features = adjacency[:, classes:]
    for _ in range(hops):
        term = 0.8 * dgl.ops.u_mul_e_sum(graph, term, weights[:, None])
        total = total + term

    assert_close(diffusion(adjacency, hops, 0.8) @ features, total)


@pytest.mark.parametrize("direction", ["encoder", "decoder"])
def test_each_direction_ranks_by_its_own_cosine(direction):
    torch.manual_seed(0)
    model = Codec(width=7, dimensions=4, direction=direction, reconstruction=1, ridge=1)
    model.encoder.data, model.decoder.data = torch.randn(2, 4, 7)
    x, classes = torch.randn(9, 7), normalize(torch.randn(5, 4))
    if direction == "encoder":
        cosines = normalize(x @ model.encoder.T) @ classes.T
    else:
        cosines = normalize(x) @ normalize(classes @ model.decoder).T

    assert_close((x @ model.classifiers(classes)[:, :-1].T).argsort(), cosines.argsort())


@pytest.mark.parametrize("latent", [True, False])
@pytest.mark.parametrize("direction", ["encoder", "decoder"])
def test_every_variant_finds_the_unseen_classes(world, world_store, direction, latent):
    run = kgzsl.train(world_store, "acpsg", **world.options(), direction=direction, latent=latent)
    assert world.accuracy(run) >= 0.95


def test_the_joint_space_adds_a_code_to_the_attributes(world, world_store):
    spaces = class_spaces(world.task(world_store))
    plain, joint = spaces["attributes"], spaces["joint"]

    assert (plain.shape, joint.shape) == ((20, 6), (20, 6 + 64))
    assert_close(normalize(joint[:, :6]), plain)
    likeness = [(rows @ rows.T).flatten() for rows in (plain, joint[:, 6:])]
    assert torch.stack(likeness).corrcoef()[0, 1] > 0.8


def test_decisive_attributes_are_the_classs_own(world, world_store):
    task = world.task(world_store)
    fit = acpsg(task, latent=False, learning_rate=0.03, ridge=0.1)

    for ref, decisive in zip(task.classes(task.unseen), fit.decisive, strict=True):
        labels, shares = zip(*((task.store.classes.label(a), s) for a, s in decisive), strict=True)
        assert set(labels) == set(world.traits[ref.label])
        assert list(shares) == sorted(shares, reverse=True) and 0.2 < sum(shares) < 1


@pytest.mark.parametrize("setting", [{"direction": "sideways"}, {"alpha": 2}, {"epochs": 0}])
def test_bad_settings_are_refused(world, world_store, setting):
    with pytest.raises(KgzslError, match=next(iter(setting))):
        kgzsl.train(world_store, "acpsg", **world.options(), **setting)
