"""Decide what each column of a table holds, and so how the table states its hierarchy."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.tables import column_key
from kgzsl.sources.taxonomy.table import (
    LEVELS,
    NUMBERED_LEVEL,
    RANKS,
    ROLES,
    SEVERAL,
    Table,
    heading_key,
)

# The roles for which a user can name a column.
OPTIONS = (
    "name", "parent", "id", "levels", "path", "description", "synonyms", "common_name",
    "children", "ignore",
)  # fmt: skip

_PLAIN = ("name", "parent", "description", "synonyms", "wnid")
_NAMES = {"name", "scientific_name", "common_name"}
_SEPARATORS = [
    SEVERAL,
    " > ",
    "\u203a",
    "\u00bb",
    "\u2192",
    "->",
    ">>",
    ">",
    "::",
    "|",
    "\\",
    ";",
    "/",
]
_NOTHING = {"NA", "N/A", "NULL", "null", "None", "NaN", "nan", "\\N", "-"}  # as exports write it


class Layout:
    """`form` says what ties a row to its parent: a name, an id, or a path or levels."""

    def __init__(self, table: Table, chosen: Mapping[str, str]) -> None:
        self.table = table
        self.separator = ""
        self._roles = {
            role: self._find(given)
            for role, given in chosen.items()
            if role not in ("levels", "children", "ignore")
        }
        self.levels = self._find_all(chosen.get("levels", ""))
        self._ignored = self._find_all(chosen.get("ignore", ""))
        self._read: set[str] = set()
        self._assign({role: [role] for role in _PLAIN})
        self._find_ids()
        self._find_paths()
        # A table of names and their parents' names means just that, whatever else it has.
        self.is_plain = {"name", "parent"} <= self._roles.keys() and not self.levels
        if not self.is_plain:
            self._guess(chosen)

    @property
    def form(self) -> Literal["names", "ids", "places"]:
        if self.has("parent"):
            return "names"
        if self.has("parent_id") or self.has("ancestor_ids"):
            return "ids"
        if self.levels or self.has("path"):
            return "places"
        return "ids" if self.has("id") else "names"

    @property
    def unused(self) -> list[str]:
        """The columns that have a value, and that nothing has read."""
        columns = self.table.columns
        repeated = columns.get("nested id")
        unread = (h for h in columns if h not in self._read and columns[h] != repeated)
        return [heading for heading in unread if any(columns[heading])]

    def has(self, role: str) -> bool:
        return role in self._roles

    def cells(self, role: str) -> Sequence[str]:
        """The column with a role, which is blank if there is none."""
        return self.column(self._roles[role]) if self.has(role) else [""] * len(self.table)

    def column(self, heading: str) -> Sequence[str]:
        self._read.add(heading)
        cells = self.table.columns[heading]
        if self.is_plain or _NOTHING.isdisjoint(cells) or heading == self._roles.get("name"):
            return cells
        return ["" if cell in _NOTHING else cell for cell in cells]

    def drop(self, *roles: str) -> None:
        """Do without these roles' columns, though they may have been looked at."""
        self.forget([self._roles.pop(role) for role in roles if self.has(role)])

    def forget(self, headings: list[str]) -> None:
        """Count columns as unused, which were only looked at."""
        self._read -= set(headings)

    def _guess(self, chosen: Mapping[str, str]) -> None:
        if chosen.keys() & {"levels", "path"} and "parent" not in chosen:
            self.drop("parent", "parent_id")
        stated = {"parent", "parent_id", "ancestor_ids", "path"}
        is_stated = self.levels or stated & chosen.keys()
        self._assign({r: keys for r, keys in ROLES.items() if not (is_stated and r in stated)})
        if self.has("parent_id"):
            self.drop("parent")
        self._find_ids()
        self.levels = self.levels or ([] if is_stated else self._find_levels())
        has_parents = any(map(self.has, ["parent", "parent_id", "ancestor_ids"]))
        if len(self.levels) == 1 and not _NAMES & self._roles.keys():
            self._roles["name"] = self.levels.pop()
        self._assign({} if _NAMES & self._roles.keys() or self.levels else {"name": ["class"]})
        if self.has("path") and (self.levels or has_parents) and _NAMES & self._roles.keys():
            self.drop("path")
        self._find_paths()
        if self.has("wnid") and self.form == "names" and not has_parents:
            self._roles["id"] = self._roles.pop("wnid")
        if not (
            _NAMES & self._roles.keys() or self.levels or self.has("path") or self._are_ids_all()
        ):
            raise KgzslError(
                f"Cannot tell which column of {self.table.path} has the names of the classes: "
                f"{some(self.table.columns, 12)}. Head it `name`, or give it, as with --name."
            )

    def _are_ids_all(self) -> bool:
        """Whether there is nothing but ids, as in Open Images' hierarchy."""
        ids = self.table.columns.get(self._roles.get("id", ""))
        return bool(ids) and all(self.table.columns[heading] == ids for heading in self._free())

    def _free(self) -> list[str]:
        taken = {*self._roles.values(), *self.levels, *self._ignored}
        return [heading for heading in self.table.columns if heading not in taken]

    def _assign(self, roles: Mapping[str, list[str]]) -> None:
        for role, keys in roles.items():
            free = [heading for heading in self.table.headed(keys) if heading in self._free()]
            filled = [heading for heading in free if any(self.table.columns[heading])]
            if free and not self.has(role):
                self._roles[role] = (filled or free)[0]

    def _find_ids(self) -> None:
        """Parents are ids if they are found in a column of ids, and not among the names."""
        role = "parent_id" if self.has("parent_id") else "parent"
        if not self.has(role):
            return
        columns = self.table.columns
        parents, names = (
            columns[self._roles[role]],
            set(columns.get(self._roles.get("name", ""), ())),
        )
        usual = [self._roles["id"]] if self.has("id") else []
        usual += [h for h in self.table.headed(ROLES["id"]) if h in self._free()]
        unique = [h for h in self._free() if len(set(columns[h])) == len(parents)]

        def matches(heading: str) -> int:
            pairs = zip(parents, columns[heading], strict=True)
            others = {parent.removesuffix(".0") for parent, own in pairs if parent != own}
            return len(others.intersection(columns[heading]) - names - {""})

        best = max([*usual, *unique], key=matches, default="")
        if best and matches(best):
            self._roles["id"], self._roles["parent_id"] = best, self._roles.pop(role)
        elif role == "parent" and usual and _are_numbers(set(parents) - names):
            self._roles["parent_id"] = self._roles.pop(role)
        elif role == "parent_id" and not usual:
            self._roles["parent"] = self._roles.pop(role)
            if _are_numbers(set(parents) - names):
                raise KgzslError(
                    f"{self.table.path} gives parents by id, but no column has those ids. "
                    "Add a column `id`."
                )

    def _find_levels(self) -> list[str]:
        def worded(headings: list[str]) -> list[str]:
            """An `order` or a `level 1` of numbers is no level."""
            free = (heading for heading in headings if heading in self._free())
            return [
                h
                for h in free
                if set(self.table.columns[h]) - _NOTHING - {""}
                and not _are_numbers(set(self.table.columns[h]))
            ]

        ranks = worded(self.table.headed(RANKS))
        numbered = {h: m for h in self._free() if (m := NUMBERED_LEVEL.fullmatch(heading_key(h)))}
        if len(ranks) > 1 and {"kingdom", "order", "family", "genus"} & set(
            map(heading_key, ranks)
        ):
            return ranks
        if levels := worded(sorted(numbered, key=lambda heading: int(numbered[heading][2]))):
            return levels
        # Outside biology, a class may be above a group or below it. The broader has fewer names.
        levels = worded(self.table.headed(dict.fromkeys([*LEVELS, *RANKS])))
        return sorted(levels, key=lambda heading: len(set(self.table.columns[heading]) - {""}))

    def _find_paths(self) -> None:
        """A column headed as paths has any separator. One of names must show that it has paths."""
        columns = self.table.columns
        if self.has("path"):
            cells = columns[self._roles["path"]]
            self.separator = next((s for s in _SEPARATORS if any(s in c for c in cells)), SEVERAL)
            return
        if any(any(columns[self._roles[r]]) for r in ("parent", "parent_id") if self.has(r)):
            return
        for heading in filter(None, [self._roles.get("name"), *self.levels[-1:]]):
            if separator := _separator_of(columns[heading]):
                self.drop("parent", *(["name"] if heading == self._roles.get("name") else []))
                self._roles["path"], self.separator, self.levels = heading, separator, []
                return

    def _find(self, given: str) -> str:
        headings = list(self.table.columns)
        found = [heading for heading in headings if column_key(heading) == column_key(given)]
        if found:
            return given if given in found else found[0]
        if given.strip().isdigit() and 0 < int(given) <= len(headings):
            return headings[int(given) - 1]
        raise KgzslError(
            f"{self.table.path} has no column {given!r}. Give one of: {some(headings, 20)}"
        )

    def _find_all(self, given: str) -> list[str]:
        return [self._find(one) for one in given.split(",") if one.strip()]


def _are_numbers(cells: set[str]) -> bool:
    filled = cells - _NOTHING - {""}
    return bool(filled) and all(re.fullmatch(r"-?\d+(\.\d+)?", cell) for cell in filled)


def _separator_of(cells: Sequence[str]) -> str:
    """What splits many of these names into paths with a common start, unlike the / of AC/DC."""
    distinct = set(cells)
    for separator in _SEPARATORS:
        paths = [cell for cell in distinct if separator in cell]
        if not paths:
            continue
        starts = Counter(cell.strip(separator).partition(separator)[0].strip() for cell in distinct)
        is_shared = max(starts.values()) > 1
        is_usual = len(paths) >= len(distinct) / 2
        if (is_shared and is_usual) or (
            separator == " > " and (is_usual or _has_own_row(paths, distinct))
        ):
            return separator
    return ""


def _has_own_row(paths: list[str], cells: set[str]) -> bool:
    return all(path.rpartition(" > ")[0] in cells for path in paths)
