"""A sheet on which people rate explanations, and the tally of filled ones: X-ZSL's Table 9."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl._util.render import csv_text
from kgzsl._util.tables import column_key, read_records
from kgzsl.experiments.imscs import chosen_unseen
from kgzsl.experiments.plots import bars
from kgzsl.experiments.table import Table, share
from kgzsl.explain import explain
from kgzsl.store import KnowledgeStore, Run

METRICS = ("readability", "rationality")
GRADES = ("good", "medium", "bad")
_GRADE = {spelling: grade for grade in GRADES for spelling in (grade, grade[0])}
_GRADE["median"] = "medium"  # the paper uses both words
_SKIPS = ("", "na", "skip", "skipped", "unsure")
_GUIDE = (
    "# Write G (good) or M (medium) or B (bad) in the last two columns. Leave a cell empty if "
    "you are unsure.",
    "# Readability: G is fluent. M is unnatural but understandable. B is confused.",
    "# Rationality: does it show why the classes' features carry over? G: well. M: weakly. "
    "B: not at all.",
)

Sheets = StrPath | Sequence[StrPath]
# For each metric and class id: a grade, or `tie`, or `skipped` where nobody gave one.
Verdicts = dict[str, dict[str, str]]


def rating_sheet(
    store: KnowledgeStore,
    classes: str | Iterable[str] = (),
    *,
    sample: int | None = None,
    seed: int = 0,
    run: str | Run | None = None,
    output: StrPath | None = None,
) -> str:
    """CSV with the explanations of some `classes`, of a random `sample`, or of all, shuffled.

    `output` is a new file to write it to.
    """
    trained = Run(store, run)
    refs = chosen_unseen(trained, classes, sample, seed)
    rows = [[e.ref.id, e.ref.label, e.text, "", ""] for e in explain(store, refs, run=trained.name)]
    sheet = "\n".join([*_GUIDE, csv_text(["class", "label", "explanation", *METRICS], rows)])
    if output is not None:
        if Path(output).suffix.lower() != ".csv":
            raise KgzslError(f"The sheet is CSV, which {output} does not say. End it in .csv.")
        try:  # never over a filled sheet, and with the mark by which Excel knows UTF-8
            with Path(output).open("x", encoding="utf-8-sig") as file:
                print(sheet, file=file)
        except OSError as error:
            raise KgzslError(
                f"Cannot write {output}: {error.strerror}. Name a new file."
            ) from error
    return sheet


def tally(sheets: Sheets) -> Table:
    """How many explanations got each grade from most of their raters, who each filled one sheet."""
    if not (sheets := _listed(sheets)):
        raise KgzslError("There is no sheet to tally. Give one for each rater.")
    rows = []
    for metric, verdicts in read_verdicts(sheets).items():
        counts = Counter(verdicts.values())
        decided = sum(counts[grade] for grade in GRADES)
        shares = {grade: share(counts[grade], decided) for grade in GRADES}
        undecided = {"tied": counts["tie"], "skipped": counts["skipped"]}
        rows.append({"metric": metric, **shares, "decided": decided, **undecided})
    draw = bars("Explanations by their majority grade", "metric", *GRADES)
    note = "The shares are of the decided explanations: those where one grade has the most votes."
    return Table("ratings", rows, draw, {"sheets": len(sheets)}, note)


def read_verdicts(sheets: Sheets) -> Verdicts:
    """The majority's verdict on each class that is on any of the sheets."""
    sheets = _listed(sheets)
    files = Counter(Path(sheet).resolve() for sheet in sheets)
    if repeated := [file for file, count in files.items() if count > 1]:
        raise KgzslError(f"{some(repeated)} would vote twice. Give each sheet once.")
    votes: dict[str, dict[str, list[str | None]]] = {name: defaultdict(list) for name in METRICS}
    wordings = defaultdict(set)
    for sheet in sheets:
        records = read_records(sheet, ["class", *METRICS])
        for (metric, item), grade in _grades(sheet, records).items():
            votes[metric][item].append(grade)
        for record in records:
            wordings[record["class"]].add(column_key(record.get("explanation", "")))
    if mixed := [item for item, texts in wordings.items() if item and len(texts - {""}) > 1]:
        raise KgzslError(
            f"The sheets explain {some(mixed)} in different words. Tally only sheets of one run."
        )
    return {
        metric: {item: majority(grades) for item, grades in items.items()}
        for metric, items in votes.items()
    }


def majority(grades: Iterable[str | None]) -> str:
    """
    >>> majority(["good", None, "bad", "good"]), majority(["good", "bad"]), majority([None])
    ('good', 'tie', 'skipped')
    """
    match Counter(filter(None, grades)).most_common(2):
        case [(_, most), (_, second)] if most == second:
            return "tie"
        case [(grade, _), *_]:
            return grade
    return "skipped"


def _listed(sheets: Sheets) -> Sequence[StrPath]:
    return [sheets] if isinstance(sheets, str | os.PathLike) else sheets


def _grades(sheet: StrPath, records: list[dict[str, str]]) -> dict[tuple[str, str], str | None]:
    """One rater's grade for each metric and class."""
    grades: dict[tuple[str, str], str | None] = {}
    for record in records:
        item = record["class"]
        if not any(text for column, text in record.items() if column != "class"):
            continue  # a remark under the table
        for metric in METRICS:
            key = column_key(record[metric])
            if key not in _GRADE and key not in _SKIPS:
                raise KgzslError(
                    f"{sheet} gives {item or 'a row'} the {metric} {record[metric]!r}. "
                    "Write G, M or B, or leave the cell empty."
                )
            grade, earlier = _GRADE.get(key), grades.get((metric, item))
            if grade and not item:
                raise KgzslError(f"{sheet} has a grade without a class. Restore its class cell.")
            if grade and earlier and grade != earlier:
                raise KgzslError(f"{sheet} grades {item} twice. Give each rater a sheet apart.")
            if item:
                grades[metric, item] = grade or earlier
    if not any(grades.values()):
        log.warning("%s has no grades", sheet)
    return grades
