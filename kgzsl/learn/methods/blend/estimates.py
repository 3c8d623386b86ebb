"""Estimate the text vectors of very many classes, for a small part of what embedding them takes.

SigLIP pads each prompt to 64 tokens, and loses its meaning without them. CLIP reads a bare name
fifty times as fast as SigLIP reads a class's prompts. So CLIP reads every name, and a ridge
regression, fitted on a sample of classes, carries that over to the backbone's own space.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl import defaults
from kgzsl._util.progress import log
from kgzsl.encoders.backbones import release_encoders
from kgzsl.encoders.texts import embed_prompts
from kgzsl.learn.prompts import Prompts, Worded
from kgzsl.learn.task import Task
from kgzsl.model.scoring import digests
from kgzsl.store.facts import FACTS

MOST_PROMPTS = 40_000  # about a quarter of an hour on two cores
SAMPLE = 1000  # classes that are embedded, beside the seen ones
_RIDGE = 0.5
_PARENT_WEIGHT = 0.5  # beside 1 for the class's own name
_LEAST_COSINE = 0.45  # of a held-out estimate and its vector, without what all classes share


def are_too_many(task: Task, worded: Worded) -> bool:
    """Whether a CPU would have to embed more prompts than a user should wait for."""
    keys = digests(prompt.text for own in worded for prompt in own.values())
    new = set(keys.tolist()) - task.vectors.prompter.embedded_rows().keys()
    return task.device.type == "cpu" and len(new) > MOST_PROMPTS


def estimated_prompts(
    task: Task, worded: Worded, others: Sequence[str], *, insist: bool
) -> Prompts | None:
    """The `others`, and then a row for each class. A seen class's is exact.

    None if the names say too little to CLIP, as codes and most languages do, unless told to
    `insist`. A class keeps the row that an earlier run had for the same prompts.
    """
    prompter, seen = task.vectors.prompter, len(task.seen)
    keys = digests("\n".join(["estimate", *(p.text for p in own.values())]) for own in worded)
    earlier = prompter.embedded_rows()
    rows = {n: earlier[key] for n, key in enumerate(keys.tolist()) if n >= seen and key in earlier}
    new = [n for n in range(seen, len(worded)) if n not in rows]
    dice = torch.Generator().manual_seed(0)
    sample = [new[n] for n in torch.randperm(len(new), generator=dice)[:SAMPLE].tolist()]
    exact = [*range(seen), *sample]
    embedded = prompter.embed([worded[n] for n in exact], task.device, others)
    vectors = embedded.vectors.new_empty(len(worded), embedded.vectors.shape[1])
    if len(new) > len(sample):
        release_encoders()  # the two models and the classes would not fit in 4 GB together
        names = _name_features(task)
        weights, centre, cosine = _regression(names[sample], embedded.means[seen:])
        if cosine < _LEAST_COSINE and not insist:
            log.info("The classes' names are too hard for a shortlist, so all are embedded.")
            return None
        vectors[:] = torch.addmm(centre, names, weights)
    for n, row in rows.items():
        vectors[n] = row
    vectors[exact] = embedded.means.to(vectors.dtype)
    own_rows = len(others) + torch.arange(len(worded))
    return Prompts(
        torch.cat([embedded.vectors[: len(others)], vectors]),
        torch.cat([embedded.keys[: len(others)], keys]),
        own_rows[:, None].repeat(1, len(FACTS)),
        torch.eye(len(FACTS))[0].repeat(len(worded), 1),
    )


def _name_features(task: Task) -> Tensor:
    """What CLIP makes of each class's name, and of its parents'."""
    links = task.hierarchy.parents[task.nodes.numpy()]
    needed = torch.cat([task.nodes, torch.from_numpy(links.indices)]).unique()
    labels = [ref.label for ref in task.classes(needed)]
    names = embed_prompts(labels, defaults.SMALL_BACKBONE, task.device)
    release_encoders()
    names = normalize(names - names.mean(dim=0))
    parents = normalize(torch.from_numpy(links[:, needed.numpy()] @ names.numpy()))
    own = names[torch.searchsorted(needed, task.nodes)]
    return torch.cat([own, _PARENT_WEIGHT * parents], dim=1)


def _regression(features: Tensor, targets: Tensor) -> tuple[Tensor, Tensor, float]:
    """The weights, the targets' mean, and the mean cosine of a target that is left out."""
    centre = targets.mean(dim=0)
    inverse = torch.linalg.inv(features @ features.T + _RIDGE * torch.eye(len(features)))
    duals = inverse @ (offsets := targets - centre)
    left_out = offsets - duals / inverse.diagonal()[:, None]
    return features.T @ duals, centre, torch.cosine_similarity(left_out, offsets).mean().item()
