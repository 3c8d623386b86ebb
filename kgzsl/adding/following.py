"""Let a run follow a change of the store. torch is imported only once it has to."""

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Self

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.runs import stored_runs

if TYPE_CHECKING:
    from kgzsl.learn.refresh import Trained


class Follower:
    """Make one before `draft` is changed, and call `follow` after."""

    def __init__(self, draft: KnowledgeStore, run: Run) -> None:
        self._draft = draft
        self.run = run

    @classmethod
    def of(cls, draft: KnowledgeStore, name: str | Run | None) -> Self | None:
        """For the run of this name, or else for the latest if there is one."""
        has_run = draft.exists and stored_runs(draft)
        return cls(draft, Run(draft, name, quiet=True)) if has_run or name else None

    @classmethod
    def for_photos(cls, draft: KnowledgeStore, name: str | Run | None) -> Self:
        """As `of`, but there must be a run, and one that photos can refine."""
        if (follower := cls.of(draft, name)) and follower._trained.model.takes_new_classes:
            return follower
        raise KgzslError("Photos refine a class of a blend or kernel run. Train one first.")

    def show(self, ref: ClassRef, images: StrPath) -> None:
        """Store photos of a class, as the run's backbone sees them."""
        from kgzsl.adding.photos import save_photos

        save_photos(self._draft, ref, images, self._trained)

    def follow(
        self, added: Collection[NamedNode] = (), withdrawn: Collection[NamedNode] = ()
    ) -> None:
        """Refresh the run, or else say that it is stale. `refresh` describes the arguments."""
        from kgzsl.learn.refresh import refresh

        if self._trained.model.takes_new_classes:
            log.info("Updated %s", refresh(self._draft, self._trained, added, withdrawn))
        else:
            Run(self._draft, self.run)  # which gives the notice

    def follow_if_it_can(self, withdrawn: Collection[NamedNode] = ()) -> None:
        """For a change that stands even if it takes what the run cannot do without."""
        try:
            self.follow(withdrawn=withdrawn)
        except KgzslError as error:
            log.warning("The run %s is now stale. %s", self.run.name, error)

    @cached_property
    def _trained(self) -> "Trained":
        from kgzsl.learn.refresh import Trained

        return Trained.load(self.run)
