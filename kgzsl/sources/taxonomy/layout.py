"""Decide what each column of a table holds, and so how the table states its hierarchy."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.tables import column_key
from kgzsl.sources.taxonomy.cells import (
    ARROWS,
    NOTHING,
    SEVERAL,
    any_separator,
    are_numbers,
    are_words,
    as_id,
    path_separator,
    values,
)
from kgzsl.sources.taxonomy.table import LEVELS, NUMBERED_LEVEL, RANKS, ROLES, Table, heading_key
from kgzsl.store.keys import identity_key

# What a user can name a column as.
OPTIONS = (
    "name", "parent", "id", "levels", "path", "description", "synonyms", "common_name",
    "children", "ignore",
)  # fmt: skip

_PLAIN = ("name", "parent", "description", "synonyms", "wnid")
_NAMES = ("name", "scientific_name", "common_name")
_PARENTS = ("parent", "parent_id", "ancestor_ids")
_FILE_OR_URL = re.compile(r"://|\w\.\w{3,4}$")


class Layout:
    """The role of each column. `chosen` has those that the user gave, by heading or number."""

    def __init__(self, table: Table, chosen: Mapping[str, str]) -> None:
        if unknown := chosen.keys() - set(OPTIONS):
            raise KgzslError(f"A column cannot be the {some(unknown)}. Give: {', '.join(OPTIONS)}")
        self.table = table
        self.separator = SEVERAL  # of a path
        self._columns, self._chosen = table.columns, chosen
        single = chosen.keys() - {"levels", "children", "ignore"}
        self._roles = {role: self._find(chosen[role]) for role in single}
        self.levels, self._ignored = (
            [self._find(one) for one in chosen.get(option, "").split(",") if one.strip()]
            for option in ("levels", "ignore")
        )
        self.blanked: set[str] = set()  # such as NA
        self._read: set[str] = set()
        self._assign({role: [role] for role in _PLAIN})
        self._find_ids()
        self._find_paths()
        # A table of names and their parents' names means just that, whatever else it has.
        self.is_plain = self.has("name") and self.has("parent")
        if not self.is_plain:
            self._assign(ROLES)
            self._find_ids()
            self._find_hierarchy()
            self._find_names()
            self._find_superclasses()

    @property
    def form(self) -> Literal["names", "ids", "places"]:
        """What ties a row to its parent. A place is a path, or a name for each level."""
        if (self.levels or self.has("path")) and not self.has(*_PARENTS):
            return "places"
        return "ids" if self.has("id") else "names"

    @property
    def unused(self) -> list[str]:
        """The columns that have a value, and that nothing has read."""
        repeated = self._columns.get("nested id")
        unread = (heading for heading in self._columns if heading not in self._read)
        return [h for h in unread if any(self._columns[h]) and self._columns[h] != repeated]

    def has(self, *roles: str) -> bool:
        """Whether there is a column for any of these."""
        return any(role in self._roles for role in roles)

    def key(self, role: str) -> str:
        return heading_key(self._roles.get(role, ""))

    def cells(self, role: str) -> Sequence[str]:
        """The column with a role, which is blank if there is none."""
        if not self.has(role):
            return [""] * len(self.table)
        cells = self.column(self._roles[role])
        return list(map(as_id, cells)) if role in ("id", "parent_id", "accepted_id") else cells

    def column(self, heading: str) -> Sequence[str]:
        """Its cells, without the marks that exports write for nothing, unless a row is so named."""
        self._read.add(heading)
        cells = self._columns[heading]
        marks = NOTHING.intersection(cells)
        if heading in (self._roles.get("name"), self._roles.get("parent")):
            marks = marks.difference(self._raw("name"))
        self.blanked |= marks
        return ["" if cell in marks else cell for cell in cells] if marks else cells

    def drop(self, *roles: str) -> None:
        """Do without these roles' columns."""
        self.forget([self._roles.pop(role) for role in roles if self.has(role)])

    def forget(self, headings: Iterable[str]) -> None:
        """Count columns as unused, which were only looked at."""
        self._read.difference_update(headings)

    def _find(self, given: str) -> str:
        headings = list(self._columns)
        if found := [heading for heading in headings if column_key(heading) == column_key(given)]:
            return given if given in found else found[0]
        if given.strip().isdecimal() and 0 < int(given) <= len(headings):
            return headings[int(given) - 1]
        raise KgzslError(
            f"{self.table.path} has no column {given!r}. Give one of: {some(headings, 20)}"
        )

    def _raw(self, role: str) -> Sequence[str]:
        return self._columns[self._roles[role]] if self.has(role) else ()

    def _free(self, keys: Iterable[str] | None = None) -> list[str]:
        """The headings that have no role yet: all, or those with these keys, in their order."""
        taken = {*self._roles.values(), *self.levels, *self._ignored}
        headings = self._columns if keys is None else self.table.headed(keys)
        return [heading for heading in headings if heading not in taken]

    def _assign(self, roles: Mapping[str, list[str]]) -> None:
        """A hierarchy that the user named rules out any other."""
        is_named = not self._chosen.keys().isdisjoint(["parent", "path", "levels"])
        for role, keys in roles.items():
            if self.has(role) or (is_named and role in (*_PARENTS, "path")):
                continue
            if free := self._free(keys):
                self._roles[role] = next((h for h in free if any(self._columns[h])), free[0])

    def _find_ids(self) -> None:
        """Parents are ids if they are found in a column of ids, and not among the names."""
        role = "parent_id" if self.has("parent_id") else "parent"
        if not self.has(role):
            return
        parents, names = list(map(as_id, self._raw(role))), set(self._raw("name"))
        usual = [*([self._roles["id"]] if self.has("id") else []), *self._free(ROLES["id"])]

        def matches(heading: str) -> int:
            ids = list(map(as_id, self._columns[heading]))
            others = {parent for parent, own in zip(parents, ids, strict=True) if parent != own}
            return len(values(others.intersection(ids) - names))

        unique = [h for h in self._free() if len(set(self._columns[h])) == len(parents)]
        are_ids = are_numbers(set(parents) - names)
        best = max([*usual, *unique], key=matches, default="")
        if best and (matches(best) or (usual and (are_ids or role == "parent_id"))):
            self._roles["id"], self._roles["parent_id"] = best, self._roles.pop(role)
            self.drop("parent")
        elif role == "parent_id" and are_ids:
            raise KgzslError(
                f"{self.table.path} gives parents by id, but no column has those ids. "
                "Add a column `id`."
            )
        else:
            self._roles["parent"] = self._roles.pop(role)

    def _find_paths(self) -> None:
        """Paths may stand where names or categories are expected."""
        if self.has("path") or "name" in self._chosen or "parent" in self._chosen:
            return
        for heading in filter(None, [self._roles.get("name"), *self.levels[-1:]]):
            names = set(self._columns[heading])
            separator, is_sure = path_separator(names)
            if not separator or (self.has(*_PARENTS) and separator not in ARROWS):
                continue
            parents = values(cell for role in _PARENTS for cell in self._raw(role))
            starts = {name.partition(separator)[0].strip() for name in names if separator in name}
            if self.has("parent_id") or (parents and (parents <= names or not starts & names)):
                return
            if parents or not is_sure:
                example = next(cell for cell in self._columns[heading] if separator in cell)
                number = list(self._columns).index(heading) + 1
                raise KgzslError(
                    f"Cannot tell whether {example!r} in {self.table.path} is a path or a name. "
                    f"Say which, with --path {number} or --name {number}."
                )
            self._roles = {role: h for role, h in self._roles.items() if h != heading}
            self.drop(*_PARENTS)
            self._roles["path"], self.levels = heading, []
            return

    def _find_hierarchy(self) -> None:
        """Levels stay beside parents, since they may say more."""
        paths = values(self._raw("path"))
        is_doubtful = not any_separator(paths) or any(map(_FILE_OR_URL.search, paths))
        if self._chosen.keys().isdisjoint(["parent", "path", "levels"]):
            self.levels = self._find_levels()
            if self.has(*_NAMES) and (is_doubtful or self.levels or self.has(*_PARENTS)):
                self.drop("path")
        if self.has("path"):
            self.levels = []

    def _find_levels(self) -> list[str]:
        def worded(headings: Iterable[str]) -> list[str]:
            """An `order` or a `level 1` of numbers is no level."""
            return [heading for heading in headings if are_words(self._columns[heading])]

        ranks = worded(self._free(RANKS))
        if (heading := self._class_column(ranks)) and not self.has("name"):
            self._roles["name"] = ranks.pop(ranks.index(heading))
        if len(ranks) > 1 and {"kingdom", "order", "family", "genus"} & {*map(heading_key, ranks)}:
            return ranks
        numbered = {h: m for h in self._free() if (m := NUMBERED_LEVEL.fullmatch(heading_key(h)))}
        if levels := worded(sorted(numbered, key=lambda heading: int(numbered[heading][2]))):
            return levels
        levels = worded(self._free(dict.fromkeys([*LEVELS, *RANKS])))
        if all("category" in heading_key(heading) for heading in levels):
            return levels
        # Outside biology, a class may be above a group or below it. The broader has fewer names.
        return sorted(levels, key=lambda h: len({*map(identity_key, values(self._columns[h]))}))

    def _class_column(self, ranks: list[str]) -> str | None:
        """A column `class` that has the classes to tell apart, and is no rank above a family."""
        keys = {heading_key(heading): heading for heading in ranks}
        heading, lower = keys.get("class"), keys.get("order", keys.get("family", keys.get("genus")))
        if not heading or not lower:
            return None
        is_finer = len(values(self._columns[heading])) > len(set(self._columns[lower]))
        is_named_so = column_key(heading) == "classname" and "name" not in column_key(lower)
        return heading if is_finer or is_named_so else None

    def _find_names(self) -> None:
        """Where no column is headed as names, they may be the lowest level, or even the ids."""
        has_species = self.has("epithet") or "species" in map(heading_key, self.levels)
        if self.levels and not has_species and not self.has("name", "scientific_name"):
            self._name_by_levels()
        elif len(self.levels) == 1 and not self.has("name", "scientific_name", "epithet"):
            self._roles["name"] = self.levels.pop()
        self._find_paths()
        self.separator = any_separator(values(self._raw("path"))) or SEVERAL
        if self.has("wnid") and self.form == "names" and not self.has("parent"):
            self._roles["id"] = self._roles.pop("wnid")
        if self.has(*_NAMES, "path") or self.levels:
            return
        worded = [h for h in self._free() if are_words(self._columns[h])]
        if labels := self.table.headed(["labelname"]):
            self._roles["name"] = labels[0]
        elif self.has("id") and all(self._columns[h] == self._raw("id") for h in worded):
            self._roles |= {"name": self._roles["id"]} if are_words(self._raw("id")) else {}
        else:
            raise self._nameless(h for h in self._columns if not h.startswith("nested "))

    def _find_superclasses(self) -> None:
        """A superclass that stands under another is a parent, and not the upper of two levels."""
        pair = [*self.levels, *filter(None, [self._roles.get("name")])]
        is_open = self.form == "places" and "levels" not in self._chosen
        if is_open and len(pair) == 2 and "superclass" in map(heading_key, self.levels):
            parent, name = sorted(pair, key=lambda heading: heading_key(heading) != "superclass")
            links = zip(self._columns[name], self._columns[parent], strict=True)
            children = {child for child, above in links if child != above}
            if values(self._columns[parent]) & children:
                self._roles |= {"name": name, "parent": parent}
                self.levels = []

    def _name_by_levels(self) -> None:
        if self.has("common_name"):
            self._roles["name"] = self._roles.pop("common_name")
            return
        # Rows that repeat their levels are about something else, which has a column of its own.
        places = set(zip(*(self._columns[heading] for heading in self.levels), strict=True))
        rivals = [h for h in self._free() if len(values(self._columns[h])) > len(places)]
        if rivals := [heading for heading in rivals if are_words(self._columns[heading])]:
            if "levels" not in self._chosen:
                raise self._nameless([self.levels[-1], *rivals])
        elif len(self.levels) == 1 or self.has(*_PARENTS):
            self._roles["name"] = self.levels.pop()

    def _nameless(self, headings: Iterable[str]) -> KgzslError:
        return KgzslError(
            f"Cannot tell which column of {self.table.path} has the names of the classes: "
            f"{some(headings, 12)}. Head it `name`, or give it, as with --name."
        )
