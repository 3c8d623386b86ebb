from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import kgzsl
from benchmarks.plain import PlainDgp, PlainNetwork
from kgzsl._util.dgl import import_dgl
from kgzsl.learn.methods.graph.dgp import dense_network
from kgzsl.learn.methods.graph.layers import dropout
from kgzsl.learn.methods.graph.network import plain_network
from kgzsl.learn.methods.kernel.distances import _in_context
from kgzsl.learn.problem import Problem
from kgzsl.learn.propagation import Mean, blocks, neighbourhoods
from tests.conftest import needs_dgl

pytestmark = needs_dgl

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("hidden", "scale"),
    [([2048], 98.0), ([2048], 0), ([32, 32, 16], 98.0), (None, 0)],
    ids=["azsl-d", "sgcn", "deep", "dgp"],
)
def test_outputs_and_gradients_equal_the_plain_versions(cats_master, hidden, scale, device):
    task = Problem(unseen=["serval", "ocelot", "big cat", "Manx"], device=device).task(cats_master)
    torch.manual_seed(0)
    if hidden:
        ours, plain = plain_network(task, hidden, 0, scale), PlainNetwork(task, hidden, 0, scale)
    else:
        ours, plain = dense_network(task, 0), PlainDgp(task, 0)
    by_shape = partial(sorted, key=lambda parameter: parameter.shape)
    pairs = list(
        zip(by_shape(ours.encoder.eval().parameters()), by_shape(plain.parameters()), strict=True)
    )
    for own, other in pairs:
        other.data.copy_(own.data.add_(torch.randn_like(own) / 100))
    ours.loss().backward()
    plain.loss().backward()

    torch.testing.assert_close(ours.seen_outputs().cpu(), plain()[task.seen], atol=1e-5, rtol=1e-3)
    for own, other in pairs:
        assert other.grad.abs().max() > 0
        assert (own.grad.cpu() - other.grad).norm() < 1e-3 * other.grad.norm()
    fit = ours.fit(epochs=1, learning_rate=0, weight_decay=0)
    torch.testing.assert_close(fit.classifiers, plain()[task.nodes], atol=1e-5, rtol=1e-3)


@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7))),
    st.sets(st.integers(0, 7), min_size=1),
)
def test_the_mean_over_a_block_equals_dgls_own(edges, wanted):
    dgl = import_dgl()
    graph = dgl.graph(
        ([a for a, _ in edges], [b for _, b in edges]), num_nodes=8, idtype=torch.int64
    )
    graph, nodes = neighbourhoods(graph), torch.tensor(sorted(wanted))
    x = torch.randn(8, 3, generator=torch.Generator().manual_seed(0), requires_grad=True)
    inputs, (block,) = blocks(graph, nodes, layers=1)
    ours = Mean(block)(x[inputs])
    theirs = dgl.nn.GraphConv(3, 3, norm="right", weight=False, bias=False)(graph, x)[nodes]
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(ours, dgl.ops.copy_u_mean(graph, x)[nodes])
    torch.testing.assert_close(*(torch.autograd.grad(y.square().sum(), x) for y in (ours, theirs)))


def test_the_kernels_context_equals_two_means_over_dgls_graph(cats_master):
    task = Problem(unseen=["serval", "ocelot", "Manx"]).task(cats_master)
    graph, x = neighbourhoods(task.graph), task.vectors(task.graph.nodes())
    x = torch.nn.functional.normalize(x - x[task.seen].mean(dim=0))
    mean = partial(import_dgl().ops.copy_u_mean, graph)
    torch.testing.assert_close(_in_context(task), mean(mean(x))[task.nodes])


def test_dropout_drops_its_rate_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(999, 501), 0.25)
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("backbone", ["resnet50.tv_in1k", "resnet50.a1_in1k"])
def test_azsl_d_fits_either_head(cats, backbone):
    run = kgzsl.train(cats, "azsl-d", backbone=backbone, epochs=60, learning_rate=1e-3)
    assert run.settings["loss"] < 0.25


def test_equation_1_is_an_option(cats):
    losses = [
        kgzsl.train(cats, "azsl-d", epochs=5, own_matrix=own).settings["loss"]
        for own in ("no", "yes")
    ]
    assert losses[1] < losses[0]
