"""Say which class a photo is of, or take that back. The run follows in the same write."""

from collections.abc import Sequence

from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl.adding.following import Follower
from kgzsl.adding.photos import (
    are_same,
    drop_examples,
    of_backbone,
    require_refinable,
    save_features,
)
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.examples import Example, stored_examples
from kgzsl.store.removal import is_added


def teach(
    store: KnowledgeStore, ref: ClassRef, names: Sequence[str], features: Tensor, run: Run
) -> None:
    """Make photos examples of a class, and of no other. `features` are of the run's backbone."""
    with store.staged() as draft:
        follower, ref = Follower.of(draft, run), draft.find(ref)
        if not follower or not follower.can_follow:
            raise KgzslError("Photos refine a class of a blend or kernel run. Train one first.")
        require_refinable(follower.run, ref)
        examples = of_backbone(stored_examples(draft), run.backbone)
        given = zip(examples, are_same(features, examples).any(dim=0), strict=True)
        if mistaken := [each for each, is_given in given if is_given and each.source.ref != ref]:
            drop_examples(draft, mistaken)
        save_features(draft, ref, run.backbone, names, features)
        _follow(draft, follower, mistaken, [ref])


def forget(store: KnowledgeStore, examples: Sequence[Example], run: Run | None = None) -> None:
    """Take examples out of the store."""
    with store.staged() as draft:
        follower = Follower.of(draft, run)
        drop_examples(draft, examples)
        if follower:
            _follow(draft, follower, examples)


def _follow(
    draft: KnowledgeStore,
    follower: Follower,
    dropped: Sequence[Example],
    taught: Sequence[ClassRef] = (),
) -> None:
    """A class that only its examples brought into the run leaves with the last of them."""
    withdrawn = [
        ref.node
        for ref in {example.source.ref for example in dropped}
        if not stored_examples(draft, ref) and not is_added(draft, ref.node)
    ]
    follower.follow([ref.node for ref in taught], withdrawn)
