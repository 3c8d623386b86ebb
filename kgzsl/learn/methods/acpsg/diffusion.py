"""ACPSG's graph of classes and attributes, and the autoencoder that diffuses over it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from kgzsl._util.dgl import dgl
from kgzsl.learn.loop import minimise
from kgzsl.learn.methods.graph.layers import linear

_LEARNING_RATE = 0.01


def attribute_graph(strengths: Tensor) -> dgl.DGLGraph:
    """A node for each class, then one for each attribute, with `features`; edges have a `weight`.

    A class is tied to its attributes by their strengths, and two attributes by their covariance,
    scaled to the strengths' range. A node's features are its weights on the attributes.
    """
    classes, attributes = strengths.shape
    covariance = strengths.T.cov().view(attributes, attributes)
    position = (covariance - covariance.min()) / (covariance.max() - covariance.min() + 1e-12)
    among_attributes = strengths.min().lerp(strengths.max(), position).fill_diagonal_(0)
    features = torch.cat([strengths, among_attributes])
    to_classes = torch.cat([torch.zeros(classes, classes), strengths.T])
    adjacency = torch.cat([to_classes, features], dim=1)
    edges = torch.where(adjacency)
    graph = dgl.graph(edges, num_nodes=classes + attributes)
    graph.ndata["features"], graph.edata["weight"] = features, adjacency[edges]
    return graph


def diffusion(graph: dgl.DGLGraph, hops: int, alpha: float) -> Tensor:
    """The sum of (alpha S)^k for k from 0 to `hops`, where S is the normalised adjacency matrix.

    The matrix is dense, as the graph nearly is.
    """
    total = power = torch.eye(graph.num_nodes())
    adjacency = torch.zeros_like(total).index_put(graph.edges(), graph.edata["weight"])
    scale = adjacency.sum(dim=1).clamp(min=1e-12).rsqrt()
    step = alpha * scale[:, None] * adjacency * scale
    for _ in range(hops):
        power = power @ step
        total = total + power
    return total


def latent_codes(spread: Tensor, features: Tensor, width: int, epochs: int) -> Tensor:
    """Each node's code in an autoencoder of two layers that diffuse by `spread`."""
    features = features - features.mean(dim=0)
    # Rows of about unit length keep tanh from saturating, which would blur the classes.
    features = features / features.norm(dim=1).mean().clamp(min=1e-12)
    encoder, decoder = linear(features.shape[1], width), linear(width, features.shape[1])
    diffused = spread @ features

    def codes() -> Tensor:
        return encoder(diffused).tanh()

    def loss() -> Tensor:
        return mse_loss(decoder(spread @ codes()), features)

    minimise(nn.ModuleList([encoder, decoder]).to(features.device), loss, epochs, _LEARNING_RATE, 0)
    return codes().detach()
