"""Score features against some classes of a run."""

from collections.abc import Sequence

from pyoxigraph import NamedNode
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl.model.base import Model, Parts
from kgzsl.model.stored import load_model
from kgzsl.store import Run


class Scorer:
    """The run's model for these candidates. Give its `model` if that is at hand."""

    def __init__(
        self, run: Run, candidates: Sequence[NamedNode], model: Model | None = None
    ) -> None:
        self._run = run
        self.candidates = list(candidates)
        self.columns = {node: column for column, node in enumerate(candidates)}
        self.model = (model or load_model(run)).among([run.classes[node] for node in candidates])

    def __call__(self, features: Tensor) -> Tensor:
        """A row for each photo, with its score for each candidate."""
        if features.shape[1] != self.model.width:
            raise KgzslError(
                f"The features have {features.shape[1]} columns, but the run {self._run.name} "
                f"takes {self.model.width}. Compute them with its backbone: {self._run.backbone}."
            )
        return self.model.scores(features)

    def parts(self, features: Tensor, candidate: NamedNode) -> Parts:
        return self.model.parts(features, self.columns[candidate])
