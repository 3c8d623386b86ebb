"""The default learner: prompts from the graph, blended with what seen classes' photos teach.

A class starts from its text vector. Photos of seen classes show where photos really lie, beyond
what their texts foretell. A Gaussian process over the graph passes that on to every class, and
its weights are the impressive seen classes.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, fields, replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.errors import KgzslError
from kgzsl.learn.linear import positive_shares
from kgzsl.learn.methods.blend.nouns import rival_nouns
from kgzsl.learn.methods.blend.process import Relations, expected_photos, precision, spread
from kgzsl.learn.methods.blend.settings import Settings, fit_settings
from kgzsl.learn.methods.blend.sketches import are_too_many, sketch
from kgzsl.learn.methods.kernel.distances import ancestor_sets
from kgzsl.learn.moments import Examples, Moments
from kgzsl.learn.prompts import Prompts, Worded, shares
from kgzsl.learn.registry import register
from kgzsl.learn.task import Fit, Task
from kgzsl.model.blend import BlendModel
from kgzsl.model.nouns import noun_prompts
from kgzsl.model.shortlist import ShortlistModel
from kgzsl.model.training_photos import example_photos
from kgzsl.store.facts import FACTS, chosen_facts
from kgzsl.store.runs import Setting

_TEXT_WEIGHT_ALONE = 100.0  # the scale that CLIP was trained with, and about SigLIP's
_DERIVATION = (
    "The positive weights, as shares, with which the photos of the seen classes correct "
    "the unseen class's expected photo."
)


@register("blend", needs="names, and any of hierarchy, text, attributes, photos", from_prompts=True)
def blend(task: Task, facts: str = "all", embed: str = "auto") -> Fit:
    """Prompts from each class's facts, corrected by the photos of seen classes."""
    if embed not in ("auto", "all", "shortlist"):
        raise KgzslError(f"{embed!r} does not suit embed. Give auto, all or shortlist.")
    return _learn(task, facts, embed, None)


def refit(task: Task, settings: Mapping[str, Setting], earlier: BlendModel) -> Fit:
    """Fit to the store's present knowledge, with the settings that an earlier run chose."""
    chosen = {f.name: float(settings[f.name]) for f in fields(Settings) if f.name in settings}
    embed = "shortlist" if isinstance(earlier, ShortlistModel) else settings.get("embed", "auto")
    return _learn(task, str(settings["facts"]), str(embed), Settings(**chosen))


def _learn(task: Task, facts: str, embed: str, settings: Settings | None) -> Fit:
    model = _from_text(task, task.vectors.worded(task.nodes, chosen_facts(facts)), embed)
    seen = len(task.seen)
    if not seen:
        return Fit(torch.empty(len(task.nodes), 0), _DERIVATION, model=model)
    texts = model.texts
    moments, sample = _photos(task, texts.shape[1])
    relations, found = Relations(texts, ancestor_sets(task), seen), {}
    if settings is None:
        settings = fit_settings(relations, sample, len(task.leaves(task.unseen)))
        found = asdict(settings)
    classes = torch.arange(len(texts))
    expected = expected_photos(relations, classes, moments)
    model = replace(
        model,
        text_weight=settings.text_weight,
        photo_weight=settings.photo_weight,
        slope=expected.slope,
        centre=expected.centre,
        text_centre=expected.text_centre,
        precision=precision(moments, settings.shrinkage),
        transfer=expected.transfer,
        residuals=expected.residuals,
        allowances=settings.allowance * expected.variances,
        photo_rows=classes.where(classes < seen, -1),
        means=moments.means.float(),
        spread=spread(moments),
    ).with_lifts()
    return Fit(positive_shares(expected.transfer[seen:]), _DERIVATION, found=found, model=model)


def _from_text(task: Task, worded: Worded, embed: str) -> BlendModel:
    """The model without photos. It embeds every prompt, unless that would take too long."""
    prompter, insist = task.vectors.prompter, embed == "shortlist"
    is_lazy = insist or (embed == "auto" and are_too_many(task, worded))
    if not (is_lazy and (sketched := sketch(task, worded, insist=insist))):
        return _without_photos(task, prompter.embed(worded, task.device, noun_prompts()), worded)
    estimates, sketches = sketched
    texts = [[own[fact].text if fact in own else "" for fact in FACTS] for own in worded]
    model = _without_photos(task, estimates, worded)
    return ShortlistModel.of(model, sketches, texts, shares(worded), prompter.backbone)


def _without_photos(task: Task, prompts: Prompts, worded: Worded) -> BlendModel:
    classes, zero = len(prompts.rows), torch.zeros(prompts.vectors.shape[1])
    return BlendModel(
        prompts.vectors,
        prompts.keys,
        prompts.rows,
        prompts.shares,
        noun_rows=rival_nouns(task, prompts, worded),
        text_weight=_TEXT_WEIGHT_ALONE,
        photo_weight=0.0,
        slope=0.0,
        centre=zero,
        text_centre=zero,
        precision=zero.diag(),
        transfer=torch.empty(classes, 0),
        residuals=torch.empty(0, len(zero)),
        allowances=torch.zeros(classes),
        photo_rows=torch.full([classes], -1),
        means=torch.empty(0, len(zero)),
        lifts=torch.empty(0),
        spread=1.0,
    )


def _photos(task: Task, width: int) -> tuple[Moments, Examples]:
    """The training photos, and with the same weight those that `add` was given."""
    moments = deepcopy(task.moments) or Moments(len(task.seen), width)
    if moments.sums.shape[1] != width:
        raise KgzslError(
            f"The features have {moments.sums.shape[1]} columns, but those of "
            f"{task.vectors.encoder} have {width}. Name the backbone that made them."
        )
    batches: list[tuple[Tensor, Tensor]] = [(torch.empty(0, width), torch.empty(0).long())]
    batches += [(task.sample.features, task.sample.labels)] if task.sample else []
    examples = example_photos(task.store, task.vectors.encoder)
    for label, ref in enumerate(task.classes(task.seen)):
        if (features := examples.get(ref.node)) is not None:
            batches.append((normalize(features), torch.full([len(features)], label)))
            moments.add(*batches[-1])
    return moments, Examples.joined(batches)
