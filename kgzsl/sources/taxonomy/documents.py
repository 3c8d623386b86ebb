"""Flatten JSON into a table: lists of records, nested records, and names that map to others."""

from collections.abc import Iterator, Mapping
from textwrap import shorten
from typing import Any

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.tables import clean, column_key, read_json
from kgzsl.sources.taxonomy.cells import OPAQUE_ID, SEVERAL
from kgzsl.sources.taxonomy.lists import id_table, rows_table
from kgzsl.sources.taxonomy.table import (
    NESTING,
    ROLES,
    Table,
    heading_key,
    is_heading,
    limit_rows,
)

Record = dict[str, Any]

_LONGEST_NAME = 4  # words, which few names exceed


def json_table(path: StrPath, chosen: Mapping[str, str]) -> Table:
    document = read_json(path)
    if isinstance(document, dict) and "@context" in document:
        raise KgzslError(f"{path} is JSON-LD. Load it as RDF, with the extension .jsonld.")
    flattener = _Flattener(path, chosen)
    content = flattener.unwrapped(document)
    limit_rows(path, len(content) if isinstance(content, list | dict) else 0, "records")
    if pairs := _ids_and_names(content):
        return id_table(path, pairs)
    if content and isinstance(content, list) and all(isinstance(row, list) for row in content):
        return rows_table(path, [list(map(_cell, row)) for row in content if row])
    try:
        flattener.add(content)
    except RecursionError as error:
        raise KgzslError(f"{path} is nested too deeply. List the classes instead.") from error
    return flattener.table()


class _Flattener:
    """Gives each record a row. `nested id` and `nested in` say where it stood."""

    def __init__(self, path: StrPath, chosen: Mapping[str, str]) -> None:
        def keys(role: str, *usual: str) -> list[str]:
            given = [heading_key(key) for key in chosen.get(role, "").split(",") if key]
            return given or [key for one in usual for key in ROLES[one]]

        self._path = path
        self._names = keys("name", "name", "scientific_name", "common_name")
        self._ids = [key for key in keys("id", "id") if key not in keys("ignore")]
        self._parents = keys("parent", "parent_id", "parent")
        self._kinds = keys("children") or NESTING["kinds"]
        self._ignored = keys("ignore")
        self._rows: list[dict[str, str]] = []
        self._places: dict[tuple[str, str], str] = {}  # an id for each name under each parent
        self._other_lists: set[str] = set()  # keys that hold named records, maybe the children
        self._notes: set[str] = set()

    def unwrapped(self, document: Any) -> Any:
        """The classes, without the envelope of an API's reply or of COCO's annotations."""
        if not isinstance(document, dict) or self._is_record(document):
            return document
        inner = {column_key(k): v for k, v in document.items() if isinstance(v, list | dict) and v}
        # Among other lists of names, `items` is a class like them.
        kinds = [k for k in self._kinds if len(inner) == 1 or self._holds_records(inner.get(k))]
        usual = [key for key in [*NESTING["wrappers"], *kinds] if key in inner]
        scalars = [value for value in document.values() if _is_scalar(value)]
        if usual or (scalars and len(inner) == 1):
            key = usual[0] if usual else next(iter(inner))
            if others := [other for other in document if column_key(other) != key]:
                self._notes.add(f"Read what is under {key!r}, and not: {some(others)}")
            return self.unwrapped(inner[key])
        return document

    def add(self, content: Any, parent: str = "", has_ids: bool = False) -> None:
        for record in self._records(content, has_ids):
            keys = {heading_key(key): key for key in record}
            id, name = (_first(record, keys, wanted) for wanted in (self._ids, self._names))
            lists = [key for key, value in record.items() if not _is_scalar(value)]
            kinds = [key for key in lists if column_key(key) in self._kinds]
            parts = [key for key in lists if column_key(key) in NESTING["parts"]]
            row = {key: _cell(value) for key, value in record.items() if key not in kinds + parts}
            row["nested id"] = id or self._places.setdefault(
                (parent, name), f"#{len(self._places)}"
            )
            row["nested in"] = "" if _first(record, keys, self._parents) else parent
            members = [one for key in kinds for one in self._records(record[key], bool(id))]
            if not id and members and all(map(self._has_place, members)):
                row["nested id"] = ""  # a mere section, as Shopify's verticals are
            else:
                self._rows.append(row)
                limit_rows(self._path, len(self._rows), "records")
            self.add(members, row["nested id"])
            for key in filter(record.get, parts):
                self._notes.add(f"Those under {key!r} are classes, but no kinds of their whole.")
                self.add(record[key], "", bool(id))
            self._other_lists.update(
                key for key in set(lists) - {*kinds, *parts} if self._holds_records(record[key])
            )

    def table(self) -> Table:
        if not self._rows:
            raise KgzslError(f"{self._path} has no classes. Give a list of names or of records.")
        headings = dict.fromkeys(key for row in self._rows for key in row)
        columns = {key: [row.get(key, "") for row in self._rows] for key in headings}
        table = Table(self._path, dict(columns), sorted(self._notes))
        stated = [key for key in table.headed(self._parents) if key != "nested in"]
        if any(columns.get("nested in", ())):
            for key in stated:  # a record's own word on its parent counts
                pairs = zip(table.columns["nested in"], table.columns.pop(key), strict=True)
                table.columns["nested in"] = [nested or own for nested, own in pairs]
            return table
        doubtful = [k for k in self._other_lists if heading_key(k) not in self._ignored]
        if doubtful and not stated and not any(map(is_heading, doubtful)):
            raise KgzslError(
                f"The records of {self._path} list others under {some(sorted(doubtful))}. Say "
                f"whether those are their kinds, as with --children {min(doubtful)} or --ignore."
            )
        table.columns.pop("nested id", None)
        table.columns.pop("nested in", None)
        return table

    def _records(self, content: Any, has_ids: bool) -> Iterator[Record]:
        """A bare value in a list is a name, or an id among records that `has_ids`."""
        if isinstance(content, dict) and not self._is_record(content):
            yield from (self._keyed(key, value) for key, value in content.items())
            return
        for item in content if isinstance(content, list) else [content]:
            if isinstance(item, dict):
                is_record = self._is_record(item) or any(map(_is_scalar, item.values()))
                yield from [item] if is_record else self._records(item, has_ids)
            elif isinstance(item, list):
                yield from self._records(item, has_ids)
            elif item is not None:
                yield {"nested id" if has_ids else "name": item}

    def _keyed(self, key: str, value: Any) -> Record:
        """The record of a name, or of an id, that maps to its kinds or to its facts."""
        if (_is_scalar(value) and _cell(value)) or _are_sentences(value):
            raise KgzslError(
                f"Cannot tell what {shorten(repr(value), 80)} is to {key!r} in {self._path}. "
                'Write records, such as {"name": "teal", "parent": "duck", "description": "small"}.'
            )
        if isinstance(value, dict) and self._is_record(value):
            return {"key": key, **value}
        if isinstance(value, dict) and any(
            (is_heading(fact) and _is_scalar(cell)) or column_key(fact) in self._kinds
            for fact, cell in value.items()
        ):
            return {"name": key, **value}
        return {"name": key, self._kinds[0]: value or []}

    def _is_record(self, item: Record) -> bool:
        keys = {
            heading_key(key)
            for key, value in item.items()
            if _is_scalar(value) or "en" in (value or ())
        }
        return not keys.isdisjoint([*self._names, *self._ids])

    def _has_place(self, record: Record) -> bool:
        keys = set(map(heading_key, record))
        return not keys.isdisjoint(self._ids) and not keys.isdisjoint(self._parents)

    def _holds_records(self, value: Any) -> bool:
        items = value if isinstance(value, list) else ()
        return any(isinstance(item, dict) and self._is_record(item) for item in items)


def _ids_and_names(content: Any) -> list[tuple[str, str]]:
    """The pairs of a model's labels: `{"0": "tench"}`, `{"tench": 0}` or `{"0": [id, name]}`."""
    if not isinstance(content, dict):
        return []
    values = content.values()
    if all(type(value) is int for value in values):
        return [(str(id), clean(name)) for name, id in content.items()]
    if not all(key.isdigit() or OPAQUE_ID.fullmatch(key) for key in content):
        return []
    if all(isinstance(value, str) for value in values):
        return [(id, clean(name)) for id, name in content.items()]
    is_pair = (
        isinstance(v, list) and len(v) == 2 and OPAQUE_ID.fullmatch(str(v[0])) for v in values
    )
    return [(id, _cell(name)) for id, name in values] if all(is_pair) else []


def _are_sentences(value: Any) -> bool:
    """Such as the lists of what a class looks like, which people write for CLIP."""
    texts = [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
    return sum(len(text.split()) > _LONGEST_NAME for text in texts) > len(texts) / 2


def _is_scalar(value: Any) -> bool:
    return value is not None and not isinstance(value, list | dict)


def _first(record: Record, keys: Mapping[str, str], wanted: list[str]) -> str:
    return next(filter(None, (_cell(record[keys[key]]) for key in wanted if key in keys)), "")


def _cell(value: Any) -> str:
    """An object stands for its English text, or else its id or name."""
    if isinstance(value, list):
        return SEVERAL.join(filter(None, map(_cell, value)))
    if isinstance(value, dict):
        return _cell(next((value[key] for key in ("en", "id", "name") if key in value), None))
    return "" if value is None else clean(str(value))
