"""ACPSG's graph of classes and attributes, and the autoencoder that diffuses over it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from kgzsl.learn.loop import minimise
from kgzsl.learn.methods.graph.layers import linear

_LEARNING_RATE = 0.01


def attribute_graph(strengths: Tensor) -> Tensor:
    """The weighted adjacency matrix of a node for each class, then one for each attribute.

    A class is tied to its attributes by their strengths, and two attributes by their covariance,
    scaled to the strengths' range. It is dense, as the graph nearly is.
    """
    classes, attributes = strengths.shape
    covariance = strengths.T.cov().view(attributes, attributes)
    position = (covariance - covariance.min()) / (covariance.max() - covariance.min() + 1e-12)
    among_attributes = strengths.min().lerp(strengths.max(), position).fill_diagonal_(0)
    to_attributes = torch.cat([strengths, among_attributes])
    to_classes = torch.cat([torch.zeros(classes, classes), strengths.T])
    return torch.cat([to_classes, to_attributes], dim=1)


def diffusion(adjacency: Tensor, hops: int, alpha: float) -> Tensor:
    """The sum of (alpha S)^k for k from 0 to `hops`. S is the normalised adjacency matrix."""
    total = power = torch.eye(len(adjacency))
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
