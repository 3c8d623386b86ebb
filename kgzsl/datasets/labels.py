"""Read which photo shows what: from a table of file and label, or from COCO's JSON."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.tables import Row, below, clean, column_key, is_json, read_json, read_rows
from kgzsl.encoders.finding import is_photo

Labels = list[tuple[str, str]]  # a file as it is written, and a label, which may be blank

_FILE = re.compile(r"(image|img|photo|picture|file|relative)+(name|path|id)?|path|id")
# The likeliest first. A table may have several of these, such as a species and its category.
_LABELS = [
    re.compile(pattern)
    for pattern in (
        "(label|class)(name|text)",
        "labels?|class|groundtruth|truth|target",
        "species|scientificname|commonname|breed|category(name)?|taxon|wnid|tag|name",
        "(label|class|category)id",
    )
]


class NoLabelsError(KgzslError):
    """A file is no table of photos at all."""


def read_labels(path: Path) -> Labels:
    if not is_json(path):
        return _from_rows(path, read_rows(path))
    document = read_json(path)
    if isinstance(document, dict) and "images" in document and "annotations" in document:
        return _from_coco(path, document)
    if isinstance(document, dict) and document and all(map(is_photo, document)):
        document = [{"file": file, "label": label} for file, label in document.items()]
    records = document if isinstance(document, list) else [document]
    header = list({key: 0 for one in records if isinstance(one, dict) for key in one})
    if not header or not all(isinstance(one, dict) for one in records):
        raise _no_files(path)
    cells = ([one.get(key) for key in header] for one in records)
    rows = [["" if cell is None else clean(str(cell)) for cell in row] for row in cells]
    return _from_rows(path, [header, *rows])


def _from_rows(path: Path, rows: list[Row]) -> Labels:
    if rows and all(len(row) == 1 for row in rows) and not is_photo(rows[-1][0]):
        spaced = [re.fullmatch(r"(.+?\.\w+) (.+)", row[0]) for row in rows]  # as Caffe lists them
        rows = [list(m.groups()) if m else row for m, row in zip(spaced, rows, strict=True)]
    for position, row in enumerate(rows):
        if any(map(is_photo, row)) and sum(map(bool, row)) > 1:
            return _headerless(path, rows, position)
        keys = list(map(column_key, row))
        if any(map(_FILE.fullmatch, keys)) and any(p.fullmatch(k) for p in _LABELS for k in keys):
            return _headed(path, row, below(path, rows, position))
    raise _no_files(path)


def _headerless(path: Path, rows: list[Row], first: int) -> Labels:
    """No header was known above the `first` row with a photo. Two columns need none."""
    filled = [n for n, cell in enumerate(rows[first]) if cell]
    body = [row + [""] * (filled[-1] + 1 - len(row)) for row in rows[first:]]
    if any(cell for row in body for n, cell in enumerate(row) if n not in filled[:2]):
        if first and len(rows[first - 1]) >= len(rows[first]):
            return _headed(path, rows[first - 1], below(path, rows, first - 1))
        raise KgzslError(
            f"{path} has no header row, and more than a file and a label in a row. Add a header "
            "with the columns file and label, or put quotes around a label that has a comma."
        )
    file, label = sorted(filled, key=lambda column: not is_photo(rows[first][column]))
    return [(row[file], row[label]) for row in body]


def _headed(path: Path, header: Row, body: list[Row]) -> Labels:
    keys = list(map(column_key, header))
    columns = range(len(header))
    showing = [n for n in columns if any(is_photo(row[n]) for row in body[:20])]
    showing.sort(key=lambda n: (not _FILE.fullmatch(keys[n]), "path" not in keys[n]))
    files = showing or [n for n in columns if _FILE.fullmatch(keys[n])]
    others = [n for n in columns if n != files[0]]
    found = ([n for n in others if pattern.fullmatch(keys[n])] for pattern in _LABELS)
    labels = next(filter(None, found), [])
    if "class" in keys and {"order", "family", "genus", "species"} & set(keys):
        labels = [n for n in others if keys[n] in ("label", "species")][:1]  # `class` is a rank
    if len(labels) != 1:
        raise KgzslError(
            f"Cannot tell which column of {path} has the labels: "
            f"{some((header[n] for n in labels or others), 12)}. Head it `label`."
        )
    return [(row[files[0]], row[labels[0]]) for row in body]


def _from_coco(path: Path, document: dict[str, Any]) -> Labels:
    """Also COCO Camera Traps. Each annotation gives its image a label."""
    try:
        files = {str(image["id"]): image["file_name"] for image in document["images"]}
        names = _category_names(document["categories"])
        links = [(str(a["image_id"]), str(a["category_id"])) for a in document["annotations"]]
    except (KeyError, TypeError) as error:
        raise KgzslError(
            f"{path} is not in COCO's form ({error!r}). It needs images with an id and a "
            "file_name, categories with an id and a name, and annotations with an image_id and "
            "a category_id."
        ) from error
    if len(files) < len(document["images"]):
        raise KgzslError(f"Two images of {path} have one id. Give each its own.")
    for position, (kind, known) in enumerate({"image": files, "category": names}.items()):
        if unknown := {link[position] for link in links} - known.keys():
            raise KgzslError(
                f"Annotations of {path} have the {kind}_id {some(sorted(unknown))}, which no "
                f"{kind} has. Correct or remove them."
            )
    labelled = [(str(files[image]), names[category]) for image, category in links]
    return [*labelled, *((str(file), "") for file in files.values())]


def _category_names(categories: list[dict[str, Any]]) -> dict[str, str]:
    """Namesakes get the bracket that `load taxonomy` gives them, and an id alone does not."""
    places = {(one["name"], one.get("supercategory")) for one in categories}
    counts = Counter(name for name, above in places if above not in (None, "none", name))

    def name_of(one: dict[str, Any]) -> str:
        has_namesake = counts[one["name"]] > 1
        return (
            f"{one['name']} ({one.get('supercategory')})"
            if has_namesake
            else str(one["name"] or "")
        )

    return {str(one["id"]): clean(name_of(one)) for one in categories}


def _no_files(path: Path) -> NoLabelsError:
    return NoLabelsError(
        f"{path} does not say which photo shows what. Give a table with the columns file and "
        "label, or COCO's JSON with images, annotations and categories."
    )
