"""Name and load timm's pretrained models."""

from difflib import get_close_matches
from typing import Any

import timm
import torch
from huggingface_hub import try_to_load_from_cache
from timm.data import ImageNetInfo, infer_imagenet_subset
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from kgzsl import defaults
from kgzsl._util.errors import KgzslError
from kgzsl.encoders.hub import cap_timeouts


def tagged_name(name: str) -> str:
    """A model's name with the tag of its weights, as in `resnet50.tv_in1k`."""
    known = timm.list_pretrained()
    if name in known:
        return name
    if not timm.is_model_pretrained(name):
        close = get_close_matches(name, known) or [defaults.BACKBONE, defaults.PAPERS_BACKBONE]
        raise KgzslError(f"There is no timm model or folder {name!r}. Try {', '.join(close)}.")
    return f"{name}.{timm.get_pretrained_cfg_value(name, 'tag')}"


def head_wnids(name: str) -> list[str]:
    """The WordNet ids of the ImageNet classes of a model's head, in its order."""
    config = timm.get_pretrained_cfg(name)
    subset = config and infer_imagenet_subset(config.to_dict())
    return list(ImageNetInfo(subset).label_names()) if subset else []


def pretrained_model(name: str) -> nn.Module:
    """Weights that were downloaded before are read without a request to the hub."""
    config = timm.get_pretrained_cfg(name)
    local = None
    if config and config.hf_hub_id and not config.hf_hub_filename:
        file = try_to_load_from_cache(config.hf_hub_id, "model.safetensors")
        local = {"file": file, "custom_load": False} if isinstance(file, str) else None
    cap_timeouts()
    try:
        with NoRandomWeights():
            return timm.create_model(name, pretrained=True, pretrained_cfg_overlay=local)
    except (OSError, RuntimeError) as error:
        raise KgzslError(
            f"Could not download {name} from huggingface.co ({type(error).__name__}). "
            f"Check the network, and run `hf download timm/{name}`."
        ) from error


def head_classifiers(name: str) -> Tensor:
    """One row for each of `head_wnids`: the head's weights, with the bias appended."""
    heads = last_layers(pretrained_model(name)).values()
    weights = torch.cat([head.weight.flatten(1) for head in heads], dim=1)
    zero = weights.new_zeros(len(weights))
    bias = sum((head.bias for head in heads if head.bias is not None), zero)
    return torch.column_stack([weights, bias]).detach() / len(heads)


def last_layers(model: nn.Module) -> dict[str, nn.Linear | nn.Conv2d]:
    """The last linear layer of each head, by its path. A distilled model has two heads."""
    heads = model.get_classifier()  # type: ignore[operator]
    paths = {layer: path for path, layer in model.named_modules()}
    layers = (
        [layer for layer in head.modules() if isinstance(layer, nn.Linear | nn.Conv2d)]
        for head in (heads if isinstance(heads, tuple) else [heads])
    )
    return {paths[found[-1]]: found[-1] for found in layers if found}


class NoRandomWeights(TorchFunctionMode):
    """Skips drawing a new model's weights, which takes longer than loading the trained ones."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in (nn.init.kaiming_uniform_, Tensor.normal_):
            target = args[0] if args else kwargs["tensor"]
            if isinstance(target, nn.Parameter):
                return target
        return func(*args, **kwargs or {})
