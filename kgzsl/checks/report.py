"""Run both checks, and say what they found."""

import shutil
from dataclasses import dataclass

import pyoxigraph as ox

from kgzsl._util.errors import some
from kgzsl.checks.consistency import unsatisfiable_classes
from kgzsl.checks.shapes import violations
from kgzsl.store import ClassRef, KnowledgeStore

_SHOWN = 20
_NO_JAVA = (
    "skipped, since Java is not on the PATH. Install it with "
    "`sudo apt-get install default-jre-headless` or, on macOS, `brew install --cask temurin`."
)


@dataclass(frozen=True, repr=False)
class CheckReport:
    """What `check` found. `consistent` is None where HermiT was skipped for want of Java."""

    violations: list[str]
    consistent: bool | None
    unsatisfiable: list[ClassRef]

    @property
    def ok(self) -> bool:
        return not self.violations and not self.unsatisfiable and self.consistent is not False

    def __str__(self) -> str:
        count = len(self.violations)
        lines = [f"SHACL: {count:,} violations" if count != 1 else "SHACL: 1 violation"]
        lines += [f"  {violation}" for violation in self.violations[:_SHOWN]]
        lines += [f"  and {count - _SHOWN:,} more"] if count > _SHOWN else []
        return "\n".join([*lines, f"HermiT: {self._logic()}"])

    __repr__ = __str__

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


def check(store: KnowledgeStore) -> CheckReport:
    """Validate the store against all shapes and, where Java is present, check its consistency."""
    store = store.snapshot()
    data = ox.Store()  # the merge of all graphs, which the checks may add to
    data.bulk_extend(ox.Quad(*row) for row in store.select("checks/triples"))
    if not shutil.which("java"):
        return CheckReport(violations(data), None, [])
    empty = unsatisfiable_classes(data)
    refs = sorted(map(store.classes.ref, empty or ()), key=str)
    return CheckReport(violations(data), empty is not None, refs)
