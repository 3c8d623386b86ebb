"""Sketch very many classes, for a small part of what embedding their prompts takes.

SigLIP pads each prompt to 64 tokens, and loses its meaning without them. CLIP reads a bare name
fifty times as fast as SigLIP reads a class's prompts. So CLIP sketches every class, and the
backbone embeds a few landmarks, which tie the sketches to its own space.
"""

from collections import Counter
from itertools import chain

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl import defaults
from kgzsl._util.progress import log
from kgzsl.encoders.backbones import release_encoders
from kgzsl.encoders.texts import embed_prompts
from kgzsl.learn.methods.kernel.distances import ancestor_sets
from kgzsl.learn.prompts import Prompts, Worded
from kgzsl.learn.task import Task
from kgzsl.model.nouns import general_nouns, noun_prompts
from kgzsl.model.scoring import digests
from kgzsl.model.shortlist import Sketches
from kgzsl.store.facts import FACTS
from kgzsl.store.vocab import is_synset

MOST_PROMPTS = 40_000  # about a quarter of an hour on two cores
# These were chosen on training photos; see docs/accuracy.md.
LANDMARKS = 2000  # classes, beside the general nouns
BRANCH = 1000  # the most classes of one. WordNet has 872 birds
_APART = 0.45  # the greatest cosine of two landmarks' names
_PARENT_WEIGHT = 0.5  # beside 1 for the class's own name
_RIDGE = 1.0
_CHECKED = 100  # random classes, whose estimates are compared with their real vectors
_LEAST_COSINE = 0.35  # of the two, without what all share. WordNet's nouns reach 0.57


def are_too_many(task: Task, worded: Worded) -> bool:
    """Whether a CPU would have to embed more prompts than a user should wait for."""
    keys = digests(prompt.text for own in worded for prompt in own.values())
    new = set(keys.tolist()) - task.vectors.prompter.embedded_rows().keys()
    return task.device.type == "cpu" and len(new) > MOST_PROMPTS


def sketch(task: Task, worded: Worded, *, insist: bool) -> tuple[Prompts, Sketches] | None:
    """The general nouns and an estimate of each class's text vector, and the sketches.

    None where the names foretell too little of the prompts, as codes do, unless told to `insist`.
    """
    of_classes, of_nouns, chosen = _sketches_and_landmarks(task)
    nouns, prompter = noun_prompts(), task.vectors.prompter
    names = [next(iter(worded[row].values())).text for row in chosen]
    landmarks = prompter.vectors([*nouns, *names], task.device)
    dice = torch.Generator().manual_seed(0)
    checked, own = torch.randperm(len(worded), generator=dice)[:_CHECKED].tolist(), _own_rows(task)
    exact = prompter.embed([worded[row] for row in [*checked, *own]], task.device).means
    release_encoders()
    of_landmarks = torch.cat([of_nouns, of_classes[chosen]])
    estimates = _regressed(of_landmarks, landmarks.float(), of_classes)
    if not insist and _agreement(estimates[checked], exact[: len(checked)]) < _LEAST_COSINE:
        log.info("The classes' names say too little for a shortlist, so all are embedded.")
        return None
    estimates[own] = exact[len(checked) :]
    prompts = Prompts(
        torch.cat([landmarks, estimates.half()]),
        digests([*nouns, *names, *[""] * len(worded)]),  # an estimate is of no text
        (len(landmarks) + torch.arange(len(worded)))[:, None].repeat(1, len(FACTS)),
        torch.eye(len(FACTS))[0].repeat(len(worded), 1),
    )
    of_classes = of_classes.half()
    return prompts, Sketches(of_nouns.half(), of_classes[chosen], of_classes, _branches(task))


def _sketches_and_landmarks(task: Task) -> tuple[Tensor, Tensor, list[int]]:
    """What CLIP makes of each class with its parents, and of each general noun; and the rows of
    the landmarks."""
    links = task.hierarchy.parents[task.nodes.numpy()]
    needed = torch.cat([task.nodes, torch.from_numpy(links.indices)]).unique()
    texts = [*(ref.label for ref in task.classes(needed)), *general_nouns()]
    vectors = embed_prompts(texts, defaults.SMALL_BACKBONE, task.device)
    release_encoders()  # the two models and the classes would not fit in 4 GB together
    vectors -= vectors.mean(dim=0)
    names, nouns = normalize(vectors).split([len(needed), len(texts) - len(needed)])
    parents = normalize(torch.from_numpy(links[:, needed.numpy()] @ names.numpy()))
    own = torch.searchsorted(needed, task.nodes)
    chosen = _landmarks(names[own], vectors.norm(dim=1)[own], nouns)
    return normalize(names[own] + _PARENT_WEIGHT * parents), nouns, chosen


def _landmarks(names: Tensor, vividness: Tensor, nouns: Tensor) -> list[int]:
    """The most vivid names that lie apart from each other and from the nouns.

    A word that CLIP cannot picture lies near the mean of all words, and "okapi" far from it.
    """
    taken = torch.cat([nouns, names.new_zeros(LANDMARKS, names.shape[1])])
    chosen: list[int] = []
    for row in vividness.argsort(descending=True, stable=True).tolist():
        if (taken @ names[row]).max() < _APART:
            taken[len(nouns) + len(chosen)] = names[row]
            chosen.append(row)
        if len(chosen) == LANDMARKS:
            break
    return chosen


def _branches(task: Task) -> Tensor:
    """For each class: its broadest ancestor that is small enough to embed whole, or else itself."""
    lineages = ancestor_sets(task)
    sizes = Counter(chain.from_iterable(lineages))
    small = ([(sizes[a], a) for a in lineage if sizes[a] <= BRANCH] for lineage in lineages)
    nodes = zip(task.nodes.tolist(), small, strict=True)
    return torch.tensor([max(ancestors)[1] if ancestors else node for node, ancestors in nodes])


def _own_rows(task: Task) -> list[int]:
    """The seen classes, and a user's few among WordNet's, whose names may say nothing to CLIP."""
    own = [row for row, ref in enumerate(task.classes(task.nodes)) if not is_synset(ref.node)]
    return sorted({*range(len(task.seen)), *(own if len(own) <= LANDMARKS else ())})


def _regressed(features: Tensor, targets: Tensor, new: Tensor) -> Tensor:
    """What a ridge regression of the `targets` on the `features` gives for `new` ones."""
    middle, centre = features.mean(dim=0), targets.mean(dim=0)
    features = features - middle
    gram = features.T @ features + _RIDGE * torch.eye(features.shape[1])
    weights = torch.linalg.solve(gram, features.T @ (targets - centre))
    return torch.addmm(centre - middle @ weights, new, weights)


def _agreement(estimates: Tensor, vectors: Tensor) -> float:
    ours, theirs = (rows - rows.mean(dim=0) for rows in (estimates, vectors))
    return torch.cosine_similarity(ours, theirs).mean().item()
