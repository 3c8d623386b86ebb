"""Score features against the classes of a run."""

from collections.abc import Sequence

import torch
from pyoxigraph import NamedNode
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl.model.scoring import affine, as_trained, through
from kgzsl.store import Run

# The best of many unseen classes scores high by chance, so their boost shrinks with their number.
# The power keeps accuracy on seen classes about level, from tens of candidates to thousands.
_FEW_RIVALS = 40
_DISCOUNT = 0.065


class Scorer:
    """The run's classifiers for some candidate classes."""

    def __init__(self, run: Run, candidates: Sequence[NamedNode]) -> None:
        arrays = {name: torch.from_numpy(array) for name, array in run.arrays().items()}
        self._run = run
        self.candidates = list(candidates)
        self._stages = [
            (rows, name.split()[-1])
            for name, rows in sorted(arrays.items())
            if name.startswith("stage")
        ]
        columns = [run.classes[node] for node in candidates]
        self._classifiers = arrays["classifiers"]
        # Where each classifier is a weighted sum of the seen ones: the candidates' weights.
        self.mixtures: Tensor | None = None
        if "mixtures" in arrays:
            unseen = arrays["mixtures"]
            rivals = sum(not run.is_seen(node) for node in candidates)
            if "boosts" in arrays and rivals < len(candidates):  # seen classes compete
                unseen *= arrays["boosts"][:, None] * max(rivals / _FEW_RIVALS, 1) ** -_DISCOUNT
            self.mixtures = torch.cat([torch.eye(len(run.seen)), unseen])[columns]
        else:
            self._classifiers = self._classifiers[columns]

    def __call__(self, features: Tensor) -> Tensor:
        """A row for each photo, with its score for each candidate."""
        responses = self.responses(features)
        return responses if self.mixtures is None else responses @ self.mixtures.T

    def responses(self, features: Tensor) -> Tensor:
        """The seen classes' responses where there are `mixtures`, else the candidates' scores."""
        outputs = self.outputs(features)
        # A smoothed run counts likeness alone: how unlike a zebra a photo is says little.
        return outputs.relu() if self._run.settings.get("smoothing") else outputs

    def outputs(self, features: Tensor) -> Tensor:
        """What the stored classifiers give."""
        width = (self._stages[0][0] if self._stages else self._classifiers).shape[1] - 1
        if features.shape[1] != width:
            raise KgzslError(
                f"The features have {features.shape[1]} columns, but the run {self._run.name} "
                f"takes {width}. Compute them with its backbone: {self._run.settings['backbone']}."
            )
        x = as_trained(features, self._run.settings)
        return affine(through(x, self._stages), self._classifiers)
