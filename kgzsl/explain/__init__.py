"""Explain, from the store's facts, how a class looks and what it is recognised from."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kgzsl._util.errors import KgzslError
from kgzsl._util.garbage import seldom_collecting
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import track
from kgzsl.store import ClassRef, KnowledgeStore, Run

if TYPE_CHECKING:
    from kgzsl.explain.explanation import Explanations

MAX_SEEN = 8  # rule mining takes time that is exponential in this number

Names = str | ClassRef | Iterable[str | ClassRef]


@seldom_collecting()
def explain(
    store: KnowledgeStore,
    classes: Names | None = None,
    *,
    seen: Names = (),
    against: Names = (),
    run: str | Run | None = None,
    templates: StrPath | None = None,
) -> "Explanations":
    """Explain some classes, or else all of a run's unseen ones.

    `against` names classes to tell them from, and `seen` names classes to explain them from.
    Either takes the place of what the run has learned, and then no run is needed. `templates` is
    a folder of Jinja templates that replace kgzsl's.
    """
    # Every program imports this module, and most explain nothing.
    from kgzsl.explain.explainer import Explainer, drawn_on
    from kgzsl.explain.explanation import Explanations
    from kgzsl.explain.wording import Templates

    store = store.snapshot()
    wording = Templates(templates)
    explainer = Explainer(store, wording)
    sources, rivals = (list(dict.fromkeys(map(store.find, _listed(n)))) for n in (seen, against))
    if len(sources) > MAX_SEEN:
        raise KgzslError(f"{len(sources)} seen classes are too many. Give at most {MAX_SEEN}.")
    is_chosen = bool(sources or rivals)
    if is_chosen and classes is not None:
        refs = list(map(store.find, _listed(classes)))
    else:
        trained = Run(store, run)
        refs = (
            [ref for ref in store.classes.refs(trained.unseen) if ref not in sources + rivals]
            if classes is None
            else list(map(trained.find, _listed(classes)))
        )
    store.classes.lookups.expect(ref.node for ref in refs)
    explained = (
        explainer.compare(ref, sources, rivals)
        if is_chosen
        else explainer.explain(ref, drawn_on(trained, ref), trained)
        for ref in track(refs, "Explaining")
    )
    return Explanations(explained, wording)


def _listed(names: Names) -> list[str | ClassRef]:
    return [names] if isinstance(names, str | ClassRef) else list(names)
