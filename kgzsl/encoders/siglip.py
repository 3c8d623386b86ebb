"""SigLIP's two towers in plain torch, on weights in the form that transformers saves.

Importing transformers takes as long as a CPU needs for forty photos, and a GPU for thousands.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from torch import Tensor, nn
from torch.nn.functional import conv2d, linear, scaled_dot_product_attention

# What a config.json leaves out has the value of the base model.
BASE = {
    "image_size": 224,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "layer_norm_eps": 1e-6,
    "hidden_act": "gelu_pytorch_tanh",
}
_GELUS = {"gelu_pytorch_tanh": "tanh", "gelu": "none"}


class _Unfilled(nn.Linear):
    def reset_parameters(self) -> None:
        """Random weights would change the caller's random state."""


@dataclass(frozen=True)
class Weights:
    """A tower's settings, and those of its arrays whose names have a prefix."""

    arrays: Mapping[str, Tensor]
    config: Mapping[str, Any]
    prefix: str

    def __truediv__(self, name: str) -> Self:
        return replace(self, prefix=f"{self.prefix}.{name}")

    def __getitem__(self, name: str) -> nn.Parameter:
        if (key := f"{self.prefix}.{name}") not in self.arrays:
            raise ValueError(f"its weights lack {key}")
        return nn.Parameter(self.arrays[key], requires_grad=False)

    def linear(self, name: str) -> nn.Linear:
        return self._filled(_Unfilled(1, 1), name)

    def norm(self, name: str) -> nn.LayerNorm:
        shape = list(self[f"{name}.weight"].shape)
        return self._filled(nn.LayerNorm(shape, self.config["layer_norm_eps"]), name)

    def mlp(self, norm: str) -> nn.Sequential:
        if (activation := self.config["hidden_act"]) not in _GELUS:
            raise ValueError(f"its hidden_act is {activation}, and not GELU")
        gelu = nn.GELU(_GELUS[activation])
        return nn.Sequential(self.norm(norm), self.linear("mlp.fc1"), gelu, self.linear("mlp.fc2"))

    def layers(self) -> nn.Sequential:
        numbers = range(self.config["num_hidden_layers"])
        return nn.Sequential(*(Layer(self / f"encoder.layers.{number}") for number in numbers))

    def _filled[M: (nn.Linear, nn.LayerNorm)](self, module: M, name: str) -> M:
        module.weight, module.bias = self[f"{name}.weight"], self[f"{name}.bias"]
        return module


class Layer(nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.heads = weights.config["num_attention_heads"]
        self.norm = weights.norm("layer_norm1")
        self.query, self.key, self.value, self.out = (
            weights.linear(f"self_attn.{name}_proj") for name in ["q", "k", "v", "out"]
        )
        self.mlp = weights.mlp("layer_norm2")

    def forward(self, x: Tensor, first: int = 0) -> Tensor:
        """The new states of the tokens from the `first` on."""
        normed = self.norm(x)
        queries, keys, values = self.query(normed[:, first:]), self.key(normed), self.value(normed)
        x = x[:, first:] + self.out(_attend(queries, keys, values, self.heads))
        return x + self.mlp(x)


class PatchTower(nn.Module):
    """From pixels to a state for each patch."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.filters = weights["embeddings.patch_embedding.weight"]
        self.bias = weights["embeddings.patch_embedding.bias"]
        self.positions = weights["embeddings.position_embedding.weight"]
        self.layers = weights.layers()
        self.norm = weights.norm("post_layernorm")

    def forward(self, pixels: Tensor) -> Tensor:
        patches = conv2d(pixels, self.filters, self.bias, stride=self.filters.shape[-1])
        return self.norm(self.layers(patches.flatten(2).transpose(1, 2) + self.positions))


class Pooling(nn.Module):
    """From the patches' states to a photo's features, by the attention of a learned probe."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.heads = weights.config["num_attention_heads"]
        self.probe = weights["probe"]
        self.maps = weights["attention.in_proj_weight"]
        self.biases = weights["attention.in_proj_bias"]
        self.out = weights.linear("attention.out_proj")
        self.mlp = weights.mlp("layernorm")

    def forward(self, states: Tensor) -> Tensor:
        probes = self.probe.expand(len(states), -1, -1)
        inputs = map(linear, [probes, states, states], self.maps.chunk(3), self.biases.chunk(3))
        query, keys, values = inputs
        return self._features(_attend(query, keys, values, self.heads)[:, 0])

    def each_alone(self, states: Tensor) -> Tensor:
        """What each patch would give if it had all of the attention."""
        return self._features(linear(states, self.maps.chunk(3)[-1], self.biases.chunk(3)[-1]))

    def _features(self, attended: Tensor) -> Tensor:
        x = self.out(attended)
        return x + self.mlp(x)


class TokenTower(nn.Module):
    """From a text's embedded tokens, padded to the full length, to its vector."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.positions = weights["embeddings.position_embedding.weight"]
        self.layers = weights.layers()
        self.norm = weights.norm("final_layer_norm")
        self.head = weights.linear("head")

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.layers[:-1](tokens + self.positions)
        return self.head(self.norm(self.layers[-1](x, first=-1)[:, 0]))  # only the last is read


def _attend(queries: Tensor, keys: Tensor, values: Tensor, heads: int) -> Tensor:
    q, k, v = (x.unflatten(2, (heads, -1)).transpose(1, 2) for x in (queries, keys, values))
    return scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
