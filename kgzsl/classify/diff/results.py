"""How two states of runs differ."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from statistics import fmean
from typing import Any

from kgzsl._util.errors import some
from kgzsl._util.render import table_text, unknown_format
from kgzsl.store import ClassRef


@dataclass(frozen=True)
class SettingChange:
    name: str
    before: Any  # None where the run has no such setting
    after: Any


@dataclass(frozen=True)
class FactChange:
    ref: ClassRef
    kind: str  # name, parents, description, attributes, denials, strengths or photos
    before: list[str]  # what only that side has
    after: list[str]


@dataclass(frozen=True)
class Move:
    ref: ClassRef
    degrees: float  # by which its classifier turned
    nearest_before: ClassRef | None  # the class with the most similar classifier
    nearest_after: ClassRef | None


@dataclass(frozen=True)
class Flow:
    ref: ClassRef
    photos: int


@dataclass(frozen=True)
class Outcome:
    """A class's accuracy on its photos, which is None on a side that lacks the class."""

    ref: ClassRef
    photos: int
    before: float | None
    after: float | None
    lost_to: list[Flow]  # where the photos go that were right, and no longer are
    won_from: list[Flow]  # where those went that were wrong, and no longer are

    @property
    def gain(self) -> float:
        return (self.after or 0) - (self.before or 0)


@dataclass(frozen=True, repr=False)
class Diff:
    """What differs between `before` and `after`. Its text shows the `top` few of each list."""

    before: str
    after: str
    settings: list[SettingChange]
    added: list[ClassRef]
    removed: list[ClassRef]
    facts: list[FactChange]
    moved: list[Move]  # the `top` few, the farthest first
    outcomes: list[Outcome]  # for each class with photos, the greatest loss first
    candidates: int  # how many classes competed for the photos
    notes: list[str]
    top: int

    def __repr__(self) -> str:
        return self.render()

    @property
    def accuracy(self) -> dict[str, float] | None:
        """The mean, `before` and `after`, over the classes with photos that both sides have."""
        pairs = [(o.before, o.after) for o in self.outcomes if None not in (o.before, o.after)]
        means = map(fmean, zip(*pairs, strict=True))
        return dict(zip(["before", "after"], means, strict=True)) if pairs else None

    def to_dict(self) -> dict[str, Any]:
        return {k: v for k, v in _plain(self).items() if k != "top"} | {"accuracy": self.accuracy}

    def render(self, format: str = "text") -> str:
        """As `text` or `json`."""
        if format == "json":
            return json.dumps(self.to_dict(), indent=1)
        if format != "text":
            raise unknown_format(format, "text or json")
        parts = [*self._knowledge(), *self._moves(), *self._photos()]
        return "\n\n".join(
            [f"From {self.before} to {self.after}", *(parts or ["Nothing differs."]), *self.notes]
        )

    def _knowledge(self) -> Iterator[str]:
        if self.settings:
            rows = [[s.name, *map(_setting, (s.before, s.after))] for s in self.settings]
            yield table_text(["setting", "before", "after"], rows)
        for heading, refs in [("Classes added", self.added), ("Classes removed", self.removed)]:
            if refs:
                yield f"{heading}: {some((ref.label for ref in refs), self.top)}"
        lines = []
        for fact in self.facts[: self.top]:
            lines.append(f"{fact.ref.label}, {fact.kind}")
            signed = [("-", fact.before), ("+", fact.after)]
            lines += [f"  {sign} {some(texts, self.top)}" for sign, texts in signed if texts]
        if lines:
            yield "\n".join([*lines, *self._rest(len(self.facts), "facts differ")])

    def _moves(self) -> Iterator[str]:
        rows = [
            [m.ref.label, f"{m.degrees:.1f}°", _label(m.nearest_before), _label(m.nearest_after)]
            for m in self.moved
        ]
        if rows:
            yield table_text(["moved most", "by", "nearest before", "nearest after"], rows)

    def _photos(self) -> Iterator[str]:
        changed = [o for o in self.outcomes if o.lost_to or o.won_from or o.before != o.after]
        greatest = sorted(changed, key=lambda outcome: -abs(outcome.gain))[: self.top]
        rows = [
            [o.ref.label, o.photos, _share(o.before), _share(o.after), _flows(o)]
            for o in changed
            if o in greatest
        ]
        if rows:
            table = table_text(["class", "photos", "before", "after", "why"], rows)
            yield "\n".join([table, *self._rest(len(changed), "classes gained or lost")])
        if accuracy := self.accuracy:
            yield (
                f"Accuracy, as the mean over classes: {accuracy['before']:.1%} before and "
                f"{accuracy['after']:.1%} after, among {self.candidates:,} candidates."
            )

    def _rest(self, count: int, what: str) -> list[str]:
        return [f"{count - self.top:,} more {what}."] if count > self.top else []


def _flows(outcome: Outcome) -> str:
    signed = [("lost {} to {}", outcome.lost_to), ("won {} from {}", outcome.won_from)]
    return some((text.format(f.photos, f.ref.label) for text, flows in signed for f in flows), 3)


def _label(ref: ClassRef | None) -> str:
    return ref.label if ref else "-"


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _setting(value: Any) -> str:
    return "-" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def _plain(value: Any) -> Any:
    """As JSON has it: the class that a thing is about gives it the keys `class` and `label`."""
    if isinstance(value, ClassRef):
        return value.to_dict()
    if is_dataclass(value):
        own = {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
        return own.pop("ref", {}) | own
    return list(map(_plain, value)) if isinstance(value, list) else value
