"""The learners that `train` can use, by name."""

import inspect
import math
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module

from kgzsl._util.dgl import import_dgl
from kgzsl._util.errors import KgzslError
from kgzsl.learn import methods
from kgzsl.learn.task import Fit
from kgzsl.store.runs import Setting

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Learner:
    """A function from a `Task` to a `Fit`. Its keyword arguments are its settings."""

    name: str
    needs: str  # in words, for `kgzsl models`
    learn: Callable[..., Fit]
    trains_on_photos: bool  # and so gets `Task.examples`
    from_prompts: bool  # and so needs a backbone that reads text, but no seen class
    uses_dgl: bool  # and so is refused before any work where that is missing

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.learn) or "").partition("\n")[0]

    def settings(self, changes: Mapping[str, Setting]) -> dict[str, Setting]:
        """The defaults with `changes` applied. Text is converted to the default's type."""
        _, *parameters = inspect.signature(self.learn).parameters.values()
        settings = {parameter.name: parameter.default for parameter in parameters}
        for name, value in changes.items():
            if name not in settings:
                known = f"Its settings are: {', '.join(settings)}" if settings else "Leave it out"
                raise KgzslError(f"{self.name} has no setting {name!r}. {known}.")
            kind = type(default := settings[name])
            try:
                settings[name] = _BOOLEANS[str(value).lower()] if kind is bool else kind(value)
                if kind in (int, float) and not 0 <= float(settings[name]) < math.inf:
                    raise ValueError
            except (KeyError, ValueError, OverflowError) as error:
                raise KgzslError(
                    f"{value!r} does not suit {name}. Give a value like {default}."
                ) from error
        return settings


_LEARNERS: dict[str, Learner] = {}


def register[Learn: Callable[..., Fit]](
    name: str,
    needs: str = "hierarchy, text",
    *,
    trains_on_photos: bool = False,
    from_prompts: bool = False,
    uses_dgl: bool = False,
) -> Callable[[Learn], Learn]:
    """Make a function available as `train(model=name)`."""

    def add(learn: Learn) -> Learn:
        _LEARNERS[name] = Learner(name, needs, learn, trains_on_photos, from_prompts, uses_dgl)
        return learn

    return add


def learners() -> dict[str, Learner]:
    for module in pkgutil.walk_packages(methods.__path__, f"{methods.__name__}."):
        import_module(module.name)
    return dict(sorted(_LEARNERS.items()))


def learner(name: str) -> Learner:
    known = learners()
    if name not in known:
        raise KgzslError(f"There is no model called {name!r}. Choose one of: {', '.join(known)}.")
    if known[name].uses_dgl:
        import_dgl(f"The model {name}")
    return known[name]
