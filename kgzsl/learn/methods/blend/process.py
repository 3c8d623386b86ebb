"""Where each class's photos are expected to lie: a Gaussian process over the class graph."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl.learn.methods.kernel.distances import set_distance
from kgzsl.learn.moments import Moments

# These were chosen on held-out classes and photos; see docs/accuracy.md.
_TEXT_RATE = 3.0  # how fast likeness falls with the cosine of two text vectors
_KINSHIP = 0.3  # what common ancestors add, where equal texts give 1
_OWN_VARIANCE = 0.05  # what a class shares with no other
_PHOTO_VARIANCE = 1.0  # of one photo around its class's mean
# What stands in for what few photos cannot tell, and as how many photos it counts.
_USUAL_SLOPE = 0.4
_USUAL_SPREAD, _SPREAD_PHOTOS = 0.2, 2  # the squared distance of a photo from its class's mean
_COVARIANCE_PHOTOS = 50
_CENTRE_CLASSES = 2  # as how many seen classes the mean of all texts counts
_CHUNK = 2048


class Relations:
    """How alike classes are: by their text vectors, and by their share of common ancestors.

    Classes are positions in `texts`, of which the first `seen` have photos.
    """

    OF_ITSELF = 1 + _KINSHIP + _OWN_VARIANCE

    def __init__(self, texts: Tensor, lineages: Sequence[Set[int]], seen: int) -> None:
        self.texts = texts
        self.seen = seen
        self._kinship = set_distance(lineages, seen, relative=True)

    def to_seen(self, classes: Tensor) -> Tensor:
        cosines = normalize(self.texts[classes]) @ normalize(self.texts[: self.seen]).T
        own = _OWN_VARIANCE * (classes[:, None] == torch.arange(self.seen))
        return (_TEXT_RATE * (cosines - 1)).exp() + _KINSHIP * (1 - self._kinship(classes)) + own


@dataclass(frozen=True)
class Expectation:
    """`BlendModel` describes the fields."""

    centre: Tensor
    text_centre: Tensor
    slope: float
    residuals: Tensor
    transfer: Tensor
    variances: Tensor  # how unsure each class's expected photo is; next to 0 with many photos

    def offsets(self, texts: Tensor) -> Tensor:
        """The expected photos, from `centre`."""
        return self.slope * (texts - self.text_centre) + self.transfer @ self.residuals


def expected_photos(relations: Relations, classes: Tensor, moments: Moments) -> Expectation:
    """Learn from those seen classes that `moments` has photos of.

    A class's own photos weigh by their number: one corrects its text, and a handful decide.
    """
    shown = torch.where(moments.counts > 0)[0]
    means, texts = moments.means[shown].float(), relations.texts[shown]
    centre, text_centre = means.mean(dim=0), texts.mean(dim=0)
    means, texts = means - centre, texts - text_centre
    slope = float(((means * texts).sum() + _USUAL_SLOPE) / (texts.square().sum() + 1))
    noise = (_PHOTO_VARIANCE / moments.counts[shown]).diag()
    inverse = torch.linalg.inv(relations.to_seen(shown)[:, shown] + noise).float()
    related = torch.cat([relations.to_seen(part)[:, shown] for part in classes.split(_CHUNK)])
    transfer = related @ inverse
    variances = relations.OF_ITSELF - (transfer * related).sum(dim=1)
    residuals = means - slope * texts
    # A class is told by its direction from the centre, so that must not be its own mean.
    shift = relations.texts[classes].mean(dim=0) - text_centre
    shift *= _CENTRE_CLASSES / (_CENTRE_CLASSES + len(shown))
    centre, text_centre = centre + slope * shift, text_centre + shift
    return Expectation(centre, text_centre, slope, residuals, transfer, variances)


def spread(moments: Moments) -> float:
    """The mean squared distance of a photo from its class's mean."""
    squares = float(moments.scatter.trace()) + _SPREAD_PHOTOS * _USUAL_SPREAD
    return squares / (_freedom(moments) + _SPREAD_PHOTOS)


def precision(moments: Moments, shrinkage: float) -> Tensor:
    """The inverse covariance within a class, which is shrunk towards equal variances."""
    freedom, width = _freedom(moments), moments.sums.shape[1]
    trust = (1 - shrinkage) * freedom / (freedom + _COVARIANCE_PHOTOS)
    equal = spread(moments) / width * torch.eye(width)
    covariance = trust * moments.scatter / max(freedom, 1) + (1 - trust) * equal
    return torch.cholesky_inverse(torch.linalg.cholesky(covariance.float()))


def _freedom(moments: Moments) -> float:
    return float(moments.counts.sum() - moments.counts.count_nonzero())
