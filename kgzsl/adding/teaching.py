"""Say which class a photo is of, or take that back. The run follows in the same write."""

from collections.abc import Sequence

from pyoxigraph import NamedNode
from torch import Tensor

from kgzsl._util.traversal import grouped
from kgzsl.adding.following import Follower
from kgzsl.adding.photos import are_same, drop_examples, require_refinable, save_features
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.examples import Example, of_backbone, stored_examples
from kgzsl.store.removal import is_added


def teach(
    store: KnowledgeStore,
    refs: Sequence[ClassRef],
    names: Sequence[str],
    features: Tensor,
    run: Run,
) -> None:
    """Make each photo an example of its class, and of no other.

    The `features` are those of the run's backbone.
    """
    with store.staged() as draft:
        follower = Follower.for_photos(draft, run)
        examples = of_backbone(stored_examples(draft), run.backbone)
        same = are_same(features, examples).nonzero().tolist()
        if mistaken := [examples[n] for row, n in same if examples[n].source.ref != refs[row]]:
            drop_examples(draft, mistaken)
        for ref, rows in grouped((draft.find(ref), row) for row, ref in enumerate(refs)).items():
            require_refinable(follower.run, ref)
            save_features(draft, ref, run.backbone, [names[row] for row in rows], features[rows])
        follower.follow([ref.node for ref in refs], _withdrawn(draft, mistaken))


def forget(store: KnowledgeStore, examples: Sequence[Example], run: Run | None = None) -> None:
    """Take examples out of the store."""
    with store.staged() as draft:
        follower = Follower.of(draft, run)
        drop_examples(draft, examples)
        if follower:
            follower.follow_if_it_can(_withdrawn(draft, examples))


def _withdrawn(draft: KnowledgeStore, dropped: Sequence[Example]) -> list[NamedNode]:
    """A class that only its examples brought into the run leaves with the last of them."""
    return [
        ref.node
        for ref in {example.source.ref for example in dropped}
        if not stored_examples(draft, ref) and not is_added(draft, ref.node)
    ]
