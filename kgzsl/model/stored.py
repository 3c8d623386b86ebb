"""Read a run's model from the store."""

from collections.abc import Mapping

import torch
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl.model.base import Model
from kgzsl.model.blend import BlendModel
from kgzsl.model.linear import LinearModel
from kgzsl.model.mixture import MixtureModel
from kgzsl.model.shortlist import ShortlistModel
from kgzsl.store import Run

_MODELS: list[type[Model]] = [LinearModel, MixtureModel, BlendModel]


def load_arrays(run: Run) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array) for name, array in run.arrays().items()}


def load_model(run: Run, loaded: Mapping[str, Tensor] | None = None) -> Model:
    """Give the run's arrays if they are `loaded` already."""
    arrays, kind = dict(loaded or load_arrays(run)), run.model_kind
    if kind is None:  # kgzsl 0.1 left the kind and these flags to be told from the settings
        kind = MixtureModel.kind if "mixtures" in arrays else LinearModel.kind
        arrays |= {
            "unit_features": torch.tensor("data" in run.settings),
            "likeness_only": torch.tensor(bool(run.settings.get("smoothing"))),
            "refittable": torch.tensor(run.settings["model"] == "kernel"),
        }
    if kind == BlendModel.kind and "wording" in arrays:
        return ShortlistModel.from_arrays(arrays)
    for model in _MODELS:
        if model.kind == kind:
            return model.from_arrays(arrays)
    raise KgzslError(f"A newer kgzsl trained the run {run.name}. Upgrade, or train again.")
