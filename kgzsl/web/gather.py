"""Explain, predict and evaluate with one run, for one page."""

from collections.abc import Iterable

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.explain import explain
from kgzsl.store import KnowledgeStore, Run
from kgzsl.store.class_lists import ClassList, class_names, find_each
from kgzsl.web.page import Report


def report(
    store: KnowledgeStore,
    *,
    photos: StrPath | Iterable[StrPath] = (),
    evaluate: StrPath | None = None,
    labels: StrPath | None = None,
    generalized: bool = False,
    classes: ClassList | None = None,
    run: str | Run | None = None,
    templates: StrPath | None = None,
    device: str = "auto",
) -> Report:
    """A page on a run's classes, with its reasons for `photos` and its accuracy on `evaluate`.

    `classes` limits the classes that are explained, and the candidates for `photos`. `labels`
    and `generalized` are as for `kgzsl.evaluate`.
    """
    if not evaluate and (labels or generalized):
        raise KgzslError("--labels and --generalized apply to an evaluation. Give --evaluate DIR.")
    store = store.snapshot()
    trained = Run(store, run, quiet=True)  # `explain` gives the notice
    refs = None
    if classes is not None:
        refs = list(dict.fromkeys(find_each(class_names(classes), trained.find)))
    # Photos come first, since a mistake in their paths should not wait for thousands of classes.
    evaluation = predictions = None
    if evaluate:
        from kgzsl.classify.evaluation import evaluate as measure

        evaluation = measure(
            store, evaluate, labels=labels, generalized=generalized, run=run, device=device
        )
    if photos:
        from kgzsl.classify.classifier import predict
        from kgzsl.model.stored import load_model

        predictions = predict(
            store,
            photos,
            classes=None if refs is None else [ref.iri for ref in refs],
            explain=load_model(trained).splits_scores,
            run=run,
            templates=templates,
            device=device,
        )
    unseen = None if refs is None else [ref for ref in refs if not trained.is_seen(ref.node)]
    explanations = explain(store, unseen, run=run, templates=templates)
    return Report(
        store,
        explanations,
        predictions,
        evaluation,
        classes=refs or (),
        run=trained,
        templates=templates,
    )
