"""Find the settings, facts and classifiers in which two states differ."""

from collections.abc import Iterator

from pyoxigraph import NamedNode

from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError
from kgzsl._util.local_files import content_of
from kgzsl._util.paths import StrPath
from kgzsl.classify.diff.photos import outcomes
from kgzsl.classify.diff.results import Diff, FactChange, Move, SettingChange
from kgzsl.classify.diff.states import State
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.run_facts import KINDS, PREVIOUS

_LEAST_MOVE = 0.1  # degrees; rounding alone turns a classifier by less
_SHORTLIST = 50  # classes, among which the nearest is sought


def diff(
    store: KnowledgeStore,
    before: str | Run | None = None,
    after: str | Run | None = None,
    *,
    images: StrPath | None = None,
    labels: StrPath | None = None,
    top: int = 10,
    device: str = "auto",
) -> Diff:
    """Compare two runs: their settings, their facts, and how far each class has moved.

    `RUN@previous` is a run before its last change, and `RUN@oldest` before its first. A run alone
    is compared with its previous state, and one of these states alone with the run as it is now.
    The default is the latest run. With labelled `images` and `labels`, as `evaluate` takes them,
    it also finds which classes gained or lost photos, and to whom.
    """
    if top < 1:
        raise KgzslError(f"Cannot show the top {top}. Give 1 or more.")
    old, new = states = _states(store.snapshot(), before, after)
    added, removed = _only_in(new, old), _only_in(old, new)
    facts = list(_facts(old, new)) if old.knows_facts and new.knows_facts else []
    is_comparable = _space(old) == _space(new)
    changed = [f.ref for f in facts if f.ref.iri in old.columns and f.ref.iri in new.columns]
    if old.run.node == new.run.node:  # two runs with different classes meet on common ground
        changed += [*added, *removed]
    scored = outcomes(states, images, labels, changed, choose_device(device)) if images else ([], 0)
    return Diff(
        old.name,
        new.name,
        list(_settings(old.run, new.run)),
        added,
        removed,
        facts,
        list(_moves(old, new, top)) if is_comparable else [],
        *scored,
        list(_notes(old, new, is_comparable, bool(facts))),
        top,
    )


def _states(
    store: KnowledgeStore, before: str | Run | None, after: str | Run | None
) -> tuple[State, State]:
    if before and after:
        return State.named(store, before), State.named(store, after)
    one = State.named(store, before or after)
    is_present = one.name == one.run.name
    return (State.of(one.run, PREVIOUS), one) if is_present else (one, State.of(one.run))


def _space(state: State) -> tuple[str, int]:
    return content_of(state.run.backbone), state.model.width


def _settings(old: Run, new: Run) -> Iterator[SettingChange]:
    for name in sorted(old.settings.keys() | new.settings.keys()):
        if old.settings.get(name) != new.settings.get(name):
            yield SettingChange(name, old.settings.get(name), new.settings.get(name))


def _only_in(state: State, other: State) -> list[ClassRef]:
    return sorted(map(state.ref, state.columns.keys() - other.columns.keys()), key=str)


def _facts(old: State, new: State) -> Iterator[FactChange]:
    before, after = old.facts.classes, new.facts.classes
    are_rated = old.facts.has_strengths and new.facts.has_strengths
    kinds = [kind for kind in KINDS if kind != "strengths" or are_rated]
    differing = (iri for iri in before.keys() & after.keys() if before[iri] != after[iri])
    for ref in sorted(map(new.ref, differing), key=str):
        for kind in kinds:
            was, now = (set(side[ref.iri].get(kind, ())) for side in (before, after))
            if was != now:
                yield FactChange(ref, kind, sorted(was - now), sorted(now - was))


def _moves(old: State, new: State, top: int) -> Iterator[Move]:
    common = [iri for iri in new.columns if iri in old.columns]
    was, now = (state.directions[[state.columns[iri] for iri in common]] for state in (old, new))
    # From the chord, since the cosine of a small angle is lost in rounding.
    degrees = (2 * ((was - now).norm(dim=1) / 2).clamp(max=1).asin()).rad2deg()
    farthest = degrees.topk(min(top, len(common)))
    for angle, row in zip(farthest.values.tolist(), farthest.indices.tolist(), strict=True):
        if angle >= _LEAST_MOVE:
            iri = common[row]
            yield Move(new.ref(iri), round(angle, 2), _nearest(old, iri), _nearest(new, iri))


def _nearest(state: State, iri: str) -> ClassRef | None:
    """Of the classes that are not above or below it."""
    ancestors, node = state.run.store.classes.ancestors, NamedNode(iri)
    order = (state.directions @ state.directions[state.columns[iri]]).argsort(descending=True)
    others = (state.ref(state.facts.columns[column]) for column in order[:_SHORTLIST].tolist())
    apart = (r for r in others if r.node not in ancestors(node) and node not in ancestors(r.node))
    return next(apart, None)


def _notes(old: State, new: State, is_comparable: bool, has_facts: bool) -> Iterator[str]:
    if not is_comparable:
        yield "The runs have different backbones, so only labelled photos compare their classes."
    for state in (old, new):
        if not state.knows_facts:
            yield f"The run {state.name} is stale, and too old to have kept its facts."
    if not has_facts and old.name == old.run.name and PREVIOUS in old.run.earlier:
        yield (
            f"The run {old.name} has followed the store since it was trained. "
            f"{old.name}@oldest names it as it was."
        )
