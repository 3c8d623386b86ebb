"""Score two states on the same labelled photos, and follow those that change hands."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping

import torch

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl._util.traversal import grouped
from kgzsl.classify.diff.results import Flow, Outcome
from kgzsl.classify.diff.states import State
from kgzsl.datasets import Dataset, open_dataset
from kgzsl.store import ClassRef
from kgzsl.store.keys import identity_key
from kgzsl.store.names import UnknownClassError


def outcomes(
    states: tuple[State, State],
    images: StrPath,
    labels: StrPath | None,
    changed: Collection[ClassRef],
    device: torch.device,
) -> tuple[list[Outcome], int]:
    """The outcome for each class with photos, and the number of candidates.

    These are the classes with photos, and the `changed` ones that are not above or below those.
    """
    data = open_dataset(images)
    named = data.classes(labels, _finder(states))
    truths = {name: ref for name, ref in named.items() if any(ref.iri in s.columns for s in states)}
    if unknown := set(named.values()) - set(truths.values()):
        log.warning("Leaving out %s: neither run has such a class", some(sorted(unknown, key=str)))
    candidates = list(dict.fromkeys([*truths.values(), *_apart(states[1], changed, truths)]))
    if not all(any(ref.iri in state.columns for ref in truths.values()) for state in states):
        raise KgzslError(f"{images} has no class of one of the runs. Give photos of their classes.")

    sides = [list(_answers(state, data, truths, candidates, device)) for state in states]
    photos = list(zip(*sides, strict=True))
    new = [(truth, (old, now)) for (truth, old), (_, now) in photos if old and now]
    if not new:
        raise KgzslError(f"{images} has no photo that the runs did not learn from. Give others.")
    if len(new) < len(photos):
        log.warning("Leaving out the photos that a run learned from: %d", len(photos) - len(new))
    found = [_outcome(truth, answers, states) for truth, answers in grouped(new).items()]
    return sorted(found, key=lambda outcome: (outcome.gain, outcome.ref.label)), len(candidates)


def _finder(states: tuple[State, State]) -> Callable[[str], ClassRef]:
    """It also finds a class that has left the store."""

    def find(name: str) -> ClassRef:
        try:
            return states[1].run.find(name)
        except UnknownClassError:
            for ref in (state.ref(iri) for state in states for iri in state.columns):
                if identity_key(name) in (identity_key(ref.label), identity_key(ref.id)):
                    return ref
            raise

    return find


def _apart(
    state: State, changed: Collection[ClassRef], truths: Mapping[str, ClassRef]
) -> list[ClassRef]:
    """To call a zebra an equine is no mistake, so such classes do not compete."""
    ancestors, shown = state.run.store.classes.ancestors, {ref.node for ref in truths.values()}
    above = {node for one in shown for node in ancestors(one)}
    return [r for r in changed if r.node not in above and shown.isdisjoint(ancestors(r.node))]


def _answers(
    state: State,
    data: Dataset,
    truths: Mapping[str, ClassRef],
    candidates: list[ClassRef],
    device: torch.device,
) -> Iterator[tuple[ClassRef, ClassRef | None]]:
    """Each photo's class, and its best candidate unless the run learned from it."""
    data.require_backbone(state.run.backbone)
    own = [ref for ref in candidates if ref.iri in state.columns]
    model = state.model.among([state.columns[ref.iri] for ref in own])
    for features, names in data.batches(truths, "test", state.run.backbone, device):
        if features.shape[1] != model.width:
            raise KgzslError(f"{data.path} holds no features of {state.run.backbone}. Give photos.")
        refs = [truths[name] for name in names]
        learned = state.training_photos.recognises(features, [ref.node for ref in refs]).tolist()
        best = model.scores(features).argmax(dim=1).tolist()
        for truth, column, is_learned in zip(refs, best, learned, strict=True):
            yield truth, None if is_learned else own[column]


def _outcome(
    truth: ClassRef, answers: list[tuple[ClassRef, ClassRef]], states: tuple[State, State]
) -> Outcome:
    before, after = (
        side.count(truth) / len(side) if truth.iri in state.columns else None
        for state, side in zip(states, zip(*answers, strict=True), strict=True)
    )
    lost = Counter(now for old, now in answers if old == truth != now)
    won = Counter(old for old, now in answers if old != truth == now)
    lost_to, won_from = ([Flow(*flow) for flow in flows.most_common()] for flows in (lost, won))
    return Outcome(truth, len(answers), before, after, lost_to, won_from)
