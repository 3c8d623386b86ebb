"""Run all checks, and say what they found."""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyoxigraph as ox

from kgzsl._util.errors import some
from kgzsl._util.render import unknown_format
from kgzsl.checks.consistency import unsatisfiable_classes
from kgzsl.checks.shapes import violations
from kgzsl.checks.thin import Pair, indistinct_pairs, without_looks
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.runs import stored_runs

_SHOWN = 20
_NO_JAVA = (
    "skipped, since Java is not on the PATH. Install it with "
    "`sudo apt-get install default-jre-headless` or, on macOS, `brew install --cask temurin`."
)


@dataclass(frozen=True, repr=False)
class CheckReport:
    """What `check` found. `consistent` is None where HermiT was skipped for want of Java.

    `without_looks` and `indistinct` say where knowledge is thin. That is advice, and no failure.
    """

    violations: list[str]
    consistent: bool | None
    unsatisfiable: list[ClassRef]
    without_looks: list[ClassRef]
    indistinct: list[Pair]

    @property
    def ok(self) -> bool:
        return not self.violations and not self.unsatisfiable and self.consistent is not False

    def __str__(self) -> str:
        count = len(self.violations)
        lines = [f"SHACL: {count:,} violations" if count != 1 else "SHACL: 1 violation"]
        lines += _first_few(self.violations)
        return "\n".join([*lines, f"HermiT: {self._logic()}", *self._advice()])

    __repr__ = __str__

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "violations": self.violations,
            "consistent": self.consistent,
            "unsatisfiable": [ref.to_dict() for ref in self.unsatisfiable],
            "without_looks": [ref.to_dict() for ref in self.without_looks],
            "indistinct": [pair.to_dict() for pair in self.indistinct],
        }

    def render(self, format: str = "text") -> str:
        """As `text`, which shows the first few of each list, or as `json`."""
        if format not in ("text", "json"):
            raise unknown_format(format, "text or json")
        return json.dumps(self.to_dict(), indent=1) if format == "json" else str(self)

    def _advice(self) -> Iterator[str]:
        if bare := self.without_looks:
            yield f"Classes with nothing on their looks: {len(bare):,}"
            yield f"  {some((ref.label for ref in bare), _SHOWN)}"
        if pairs := self.indistinct:
            yield f"Pairs that the run can hardly tell apart, by their cosine: {len(pairs):,}"
            yield from _first_few(pairs)
        if bare or pairs:
            yield "Edit such a class to say how it looks, or add a few photos of it."

    def _logic(self) -> str:
        if self.consistent is None:
            return _NO_JAVA
        if not self.consistent:
            return "inconsistent. Look for an individual that belongs to disjoint classes."
        if self.unsatisfiable:
            return (
                f"these classes can have no members: {some(self.unsatisfiable, _SHOWN)}. "
                "Correct their parents or restrictions."
            )
        return "consistent"


def check(store: KnowledgeStore, *, run: str | Run | None = None) -> CheckReport:
    """Validate the store against all shapes and, where Java is present, check its consistency.

    It also finds where knowledge is too thin for the latest run, or `run`, to classify by.
    """
    store = store.snapshot()
    trained = Run(store, run) if run or stored_runs(store) else None
    thin = without_looks(store, trained), indistinct_pairs(trained) if trained else []
    data = ox.Store()  # the merge of all graphs, which the checks may add to
    data.bulk_extend(ox.Quad(*row) for row in store.select("checks/triples"))
    if not shutil.which("java"):
        return CheckReport(violations(data), None, [], *thin)
    empty = unsatisfiable_classes(data)
    refs = sorted(map(store.classes.ref, empty or ()), key=str)
    return CheckReport(violations(data), empty is not None, refs, *thin)


def _first_few(items: Sequence[object]) -> Iterator[str]:
    yield from (f"  {item}" for item in items[:_SHOWN])
    if len(items) > _SHOWN:
        yield f"  and {len(items) - _SHOWN:,} more"
