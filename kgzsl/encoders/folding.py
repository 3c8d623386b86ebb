"""Fold batch normalisation into the convolution before it, which saves a pass over memory."""

from copy import deepcopy
from itertools import pairwise
from typing import Any

import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

_TOLERANCE = 1e-3  # of the output's length; rounding alone gives about 1e-6


@torch.no_grad()
def fold_batch_norms(model: nn.Module, side: int) -> nn.Module:
    """A faster copy of a model in evaluation mode, or the model itself if no copy is the same.

    A normalisation nearly always follows its convolution in the list of layers, and a trial
    confirms it. Tracing would be sure, but it patches torch for every thread.
    """
    pairs = [
        (conv, norm)
        for conv, norm in pairwise(model.modules())
        if type(conv) is nn.Conv2d
        and type(norm) is nn.BatchNorm2d
        and conv.out_channels == norm.num_features
    ]
    if not pairs:
        return model
    replaced: dict[int, Any] = {id(conv): fuse_conv_bn_eval(conv, norm) for conv, norm in pairs}
    folded = deepcopy(model, replaced | {id(norm): nn.Identity() for _, norm in pairs})
    trial = torch.randn(1, 3, side, side, generator=torch.Generator().manual_seed(0))
    expected = model(trial)
    return folded if (folded(trial) - expected).norm() < _TOLERANCE * expected.norm() else model
