"""ConSE: Norouzi et al. 2014, "Zero-shot learning by convex combination of semantic embeddings".

As in the paper, the ten likeliest seen classes count. Departures: the embeddings are attributes
or node vectors, not skip-gram vectors, and the probabilities come from standardised scores.
"""

from dataclasses import replace

from torch import Tensor

from kgzsl.learn.attributes import class_embeddings
from kgzsl.learn.linear import without_bias
from kgzsl.learn.methods.baselines.posteriors import fit_posteriors
from kgzsl.learn.registry import register
from kgzsl.learn.task import Fit, Task


@register("conse", needs="attributes or text")
def conse(task: Task, knowledge: str = "auto") -> Fit:
    """A photo is the mean of its likeliest seen classes' embeddings, weighted by probability."""
    embeddings, used = class_embeddings(task, knowledge)
    fit = fit_posteriors(task, embeddings, "top-10-softmax", _cosines, "embedding")
    return replace(fit, found={**fit.found, "knowledge_used": used})


def _cosines(seen: Tensor, candidates: Tensor) -> tuple[tuple[Tensor, str], Tensor]:
    return (without_bias(seen.T), "normalise"), without_bias(candidates)
