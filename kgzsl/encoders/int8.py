"""Run a transformer's linear layers on 8-bit integers, which AVX2 multiplies twice as fast.

One scale for all activations would ruin SigLIP, since a few are a thousand times the rest. So each
token has its own, and a layer stays in float32 where that is still too coarse. Zero stays exact:
most outputs of a GELU are zero, so their errors would add up.
"""

from copy import deepcopy

import torch
from torch import Tensor, nn

_MOST_ERROR = 0.05  # relative, for a token. SigLIP 2's layers lie at 0.03 or below
_WEIGHT_LEVELS = 127
_INPUT_LEVELS = 254  # one is spare, for the shift that puts zero on a level


@torch.no_grad()
def quantized(network: nn.Module, sample: Tensor) -> nn.Module:
    """A copy with an `Int8Linear` for each linear layer that bears it, judged on a `sample`."""
    copy = deepcopy(network, {id(weights): weights for weights in network.parameters()})
    names = {layer: name for name, layer in copy.named_modules() if isinstance(layer, nn.Linear)}

    def judge(layer: nn.Linear, inputs: tuple[Tensor], exact: Tensor) -> None:
        rounded = Int8Linear(layer, inputs[0].shape)
        if ((rounded(*inputs) - exact).norm(dim=-1) / exact.norm(dim=-1)).mean() < _MOST_ERROR:
            copy.set_submodule(names[layer], rounded)

    hooks = [layer.register_forward_hook(judge) for layer in names]
    copy(sample)
    for hook in hooks:
        hook.remove()
    for gelu in (each for each in copy.modules() if isinstance(each, nn.GELU)):
        gelu.approximate = "none"  # which is faster here
    return copy


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear, input_shape: torch.Size) -> None:
        super().__init__()
        # AVX2 adds two neighbours' products in 16 bits, so their weights' sum must fit as well.
        pairs = layer.weight[:, 1:] + layer.weight[:, :-1]
        largest = pairs.abs_().amax(dim=1).maximum(layer.weight.abs().amax(dim=1))
        self._steps = _nonzero(largest) / _WEIGHT_LEVELS
        levels = (layer.weight / self._steps[:, None]).round_()
        self._packed = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), input_shape)
        self._zeros = torch.zeros(len(levels), dtype=torch.int32)
        self._sums = levels.sum(dim=1) * self._steps
        self._bias = layer.bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        low = x.amin(dim=-1, keepdim=True)
        step = _nonzero(x.amax(dim=-1, keepdim=True) - low) / _INPUT_LEVELS
        zero = (-low / step).ceil_()
        levels = torch.addcmul(zero + 0.5, x, 1 / step).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, self._packed, self._steps, self._zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        product.addcmul_(zero, self._sums, value=-1)
        return torch.addcmul(self._bias, product, step, out=product)


def _nonzero(span: Tensor) -> Tensor:
    return span.clamp(min=1e-6)
