"""What to compare: the content of an experiment file, checked."""

import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.tables import read_text
from kgzsl.classify.metrics import Evaluation, Ranks, hit_share
from kgzsl.learn.registry import learner
from kgzsl.learn.vectors import TEXTS
from kgzsl.store import ClassRef
from kgzsl.store.runs import Setting

MEAN = "mean"  # the name under which the test sets' mean accuracy is shown

# The figures that a comparison can show. Each is None where there was no photo for it.
Measure = Callable[[Evaluation], float | None]
GENERALIZED: dict[str, Measure] = {
    "seen": lambda result: result.seen,
    "unseen": lambda result: result.unseen,
    "harmonic": lambda result: result.harmonic,
    "seen hit@1": lambda result: _per_photo(result.seen_ranks),
    "unseen hit@1": lambda result: _per_photo(result.unseen_ranks),
}
FIGURES: dict[str, Measure] = {
    "accuracy": lambda result: result.accuracy,
    "hit@1": lambda result: result.hit_at[1],
    "hit@2": lambda result: result.hit_at[2],
    "hit@5": lambda result: result.hit_at[5],
    **GENERALIZED,
}
_DEFAULT_FIGURES = ["accuracy", "seen", "unseen", "harmonic"]

# The keys of each table, with their types. A Path is relative to the data folder.
_TRAIN = {"data": Path, "labels": Path, "vectors": str, "text_encoder": str}
_LEARNER = {"model": str, "label": str, "settings": dict, "published": dict, **_TRAIN}
_TEST = {"data": Path, "name": str, "labels": Path, "generalized": bool}
_SPLIT = {"name": str, "seen": Path, "unseen": Path}
_LOAD: dict[str, dict[str, type]] = {
    "wordnet": {"root": str, "text": bool},
    "attributes": {"path": Path, "labels": Path},
    "taxonomy": {"path": Path},
    "rdf": {"path": Path},
}
_TOP = {
    **dict.fromkeys(["note", "backbone"], str),
    "strict": bool,
    **dict.fromkeys(["train", "split", "names"], dict),
    **dict.fromkeys(["seeds", "figures", "load", "test", "learner"], list),
}


@dataclass(frozen=True)
class Entrant:
    """A learner with its settings. `published` has percentages by test set and figure."""

    label: str
    model: str
    settings: Mapping[str, Setting]
    training: Mapping[str, Any]  # see `_TRAIN`
    published: Mapping[str, Mapping[str, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Test:
    name: str
    data: Path
    labels: Path | None = None
    generalized: bool = False  # whether the generalized figures are measured as well


class Experiment:
    """Learners, seeds, a split and test sets, from tables as docs/papers.md describes them."""

    def __init__(self, content: Mapping[str, Any], data: StrPath = ".") -> None:
        self._folder = Path(data)
        top = self._table(content, "the experiment", _TOP)
        self.note: str = top.get("note", "")
        self.backbone: str | None = top.get("backbone")
        self.strict: bool = top.get("strict", True)  # whether unseen must mean never trained on
        self.seeds: list[int] = top.get("seeds", [0, 1, 2])
        self.figures: list[str] = top.get("figures", _DEFAULT_FIGURES)
        names = top.get("names", {})  # the classes of the data's ambiguous names
        self.names: dict[str, str] = self._table(names, "[names]", dict.fromkeys(names, str))
        self.loads = list(map(self._load, top.get("load", [])))
        self.split = self._table(top.get("split", {}), "[split]", _SPLIT)
        self.tests = list(map(self._test, top.get("test", [])))
        self._training = self._table(top.get("train", {}), "[train]", _TRAIN)
        self.entrants = list(map(self._entrant, top.get("learner", [])))

    @classmethod
    def read(cls, file: StrPath, data: StrPath = ".") -> Self:
        try:
            return cls(tomllib.loads(read_text(file)), data)
        except tomllib.TOMLDecodeError as error:
            raise KgzslError(f"{file} is not valid TOML: {error}. Correct it.") from error

    def select(self, names: Sequence[str]) -> None:
        """Keep the learners with these labels, or else models. Any other name adds that model."""
        self.entrants = [
            entrant
            for name in dict.fromkeys(names)
            for entrant in [each for each in self.entrants if each.label == name]
            or [each for each in self.entrants if each.model == name]
            or [self._entrant({"model": name})]
        ]

    def override(self, name: str, value: Setting) -> None:
        """Change a setting of each learner that has it."""
        models = {each.model for each in self.entrants if name in learner(each.model).settings({})}
        if not models:
            raise KgzslError(f"None of the learners has a setting {name!r}. See `kgzsl models`.")
        self.entrants = [
            replace(each, settings={**each.settings, name: value}) if each.model in models else each
            for each in self.entrants
        ]

    def figures_of(self, test: Test) -> list[str]:
        return [name for name in self.figures if test.generalized or name not in GENERALIZED]

    def check(self) -> None:
        """Find what would fail, before any time is spent on training."""
        if not self.entrants or not self.tests:
            raise KgzslError("Give at least one learner (--model) and one test set to compare on.")
        _distinct("learner label", [each.label for each in self.entrants])
        _distinct("test name", [MEAN, "learner", "split", *(test.name for test in self.tests)])
        if not self.seeds or any(type(seed) is not int for seed in self.seeds):
            raise KgzslError("Give the seeds as whole numbers, such as seeds = [0, 1, 2].")
        _distinct("seed", self.seeds)
        are_known = all(isinstance(name, str) and name in FIGURES for name in self.figures)
        if not are_known or not all(map(self.figures_of, self.tests)):
            raise KgzslError(f"Give each test set a figure. They are: {', '.join(FIGURES)}.")
        _distinct("figure", self.figures)
        if "name" in self.split and len(self.split) > 1:
            raise KgzslError("The split has both a name and lists of classes. Leave one out.")
        if missing := {path: use for path, use in self._files() if not path.exists()}:
            lines = "".join(f"\n  {path} ({use})" for path, use in missing.items())
            raise KgzslError(f"These do not exist:{lines}\nPut them there, or check --data.")
        for each in self.entrants:
            method = learner(each.model)
            method.settings(each.settings)
            if method.trains_on_photos and "data" not in each.training:
                raise KgzslError(f"{each.label} needs labelled photos. Give it training data.")

    def _files(self) -> Iterator[tuple[Path, str]]:
        tables = [
            *((f"{source} to load", options) for source, options in self.loads),
            ("split", self.split),
            *(("training", each.training) for each in self.entrants),
            *((f"test set {test.name}", vars(test)) for test in self.tests),
        ]
        for use, table in tables:
            yield from ((v, f"{use}: {key}") for key, v in table.items() if isinstance(v, Path))

    def _load(self, table: Any) -> tuple[str, dict[str, Any]]:
        if not isinstance(table, dict) or table.get("source") not in list(_LOAD):
            raise KgzslError(f"Give each [[load]] a source, one of: {', '.join(_LOAD)}.")
        keys = {"source": str, **_LOAD[table["source"]]}
        options = self._table(table, "[[load]]", keys, "path" if "path" in keys else None)
        return options.pop("source"), options

    def _test(self, table: Any) -> Test:
        options = self._table(table, "[[test]]", _TEST, "data")
        return Test(**{"name": options["data"].absolute().stem, **options})

    def _entrant(self, table: Any) -> Entrant:
        options = self._table(table, "[[learner]]", _LEARNER, "model")
        training = self._training | {key: options[key] for key in options.keys() & _TRAIN}
        if training.get("vectors", "gloss") not in TEXTS:
            training["vectors"] = self._folder / training["vectors"]
        model, published = options["model"], options.get("published", {})
        shown = {test.name: dict.fromkeys(self.figures_of(test), float) for test in self.tests}
        where = f"the published scores of {model}"
        for test, scores in self._table(published, where, dict.fromkeys(shown, dict)).items():
            self._table(scores, where, shown[test])
        label, settings = options.get("label", model), options.get("settings", {})
        return Entrant(label, model, settings, training, published)

    def _table(
        self, table: Any, where: str, keys: Mapping[str, type], required: str | None = None
    ) -> dict[str, Any]:
        """A table's values, each checked against its type in `keys`."""
        if not isinstance(table, Mapping):
            raise KgzslError(f"Write {where} as a table with the keys {', '.join(keys)}.")
        if unknown := [key for key in table if key not in keys]:
            raise KgzslError(f"There is no {some(unknown)} in {where}. Use: {', '.join(keys)}.")
        if required and required not in table:
            raise KgzslError(f"A {where} lacks its `{required}`. Add it.")
        for key, value in table.items():
            accepted, example = _FORMS[keys[key]]
            if not accepted(value):
                raise KgzslError(f"{value!r} does not suit `{key}` in {where}. Give {example}.")
        return {k: self._folder / v if keys[k] is Path else v for k, v in table.items()}


_FORMS: dict[type, tuple[Callable[[Any], bool], str]] = {
    Path: (lambda value: isinstance(value, str | Path), "a path in quotes"),
    str: (lambda value: isinstance(value, str), "text in quotes"),
    bool: (lambda value: isinstance(value, bool), "true or false"),
    float: (lambda value: type(value) in (int, float) and 0 <= value <= 100, "a percentage"),
    list: (lambda value: isinstance(value, list), "a list, or tables headed in [[two brackets]]"),
    dict: (lambda value: isinstance(value, dict), "a table"),
}


def _per_photo(ranks: Mapping[ClassRef, Ranks]) -> float | None:
    return hit_share(1, *ranks.values()) if ranks else None


def _distinct(what: str, values: Sequence[object]) -> None:
    if repeated := [value for value, count in Counter(values).items() if count > 1]:
        raise KgzslError(f"The {what} {some(repeated)} is already in use. Give each its own.")
