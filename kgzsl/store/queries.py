"""Find saved queries, and run them or users' own."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import pyoxigraph as ox

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import QUERIES, StrPath
from kgzsl._util.tables import read_text
from kgzsl.store.vocab import PREFIXES, Term

# The parts of a query that cannot hold a keyword: strings, IRIs, comments and names.
_NOT_KEYWORDS = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\'|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*\''''
    r"""|<[^<>"{}|^`\s]*>|#[^\n\r]*|[?$]\w+|:(?:[\w%-]|\\.)*""",
    re.DOTALL,
)
_PROLOGUE = re.compile(r"\A((?:\s+|#.*|(?:PREFIX|BASE)[^<]*<[^>]*>)*+)", re.IGNORECASE)
_LANGUAGE = re.compile(r'VALUES\s+[?$]language\s*{\s*"[\w-]*"\s*}', re.IGNORECASE)
_SERVICE = re.compile(r"service(\s+silent)?", re.IGNORECASE)
_UPDATE = re.compile(r"\b(INSERT|DELETE|DROP|CLEAR|LOAD|CREATE|MOVE|COPY|ADD)\b", re.IGNORECASE)


class Queries:
    """The `.rq` files in `queries/`. A file in the user's folder replaces the one of its name."""

    def __init__(self, folder: StrPath | None = None) -> None:
        if folder and not Path(folder).is_dir():
            raise KgzslError(f"The query folder {folder} does not exist. Check the path.")
        self._files = {
            path.relative_to(root).with_suffix("").as_posix(): path
            for root in [QUERIES, *([Path(folder)] if folder else [])]
            for path in root.rglob("*.rq")
        }
        self._texts: dict[str, str] = {}

    def saved(self) -> dict[str, str]:
        """The queries meant for users, each with the first line of its comment."""
        names = sorted(name for name in self._files if "/" not in name)
        return {name: self.text(name).partition("\n")[0].lstrip("# ") for name in names}

    def text(self, name: str) -> str:
        if name not in self._texts:
            self._texts[name] = read_text(self._files[name])
        return self._texts[name]

    def resolve(self, query: StrPath) -> str:
        """The SPARQL of a saved query's name, of a file, or of the query itself."""
        query = str(query)
        if query in self._files:
            return self.text(query)
        if re.search(r"[{<\n]|^\s*DESCRIBE\s", query, re.IGNORECASE) or _UPDATE.match(query):
            return query
        if len(query) < 255 and Path(query).is_file():
            return read_text(query)
        raise KgzslError(
            f"{query!r} is not SPARQL, a file or a saved query. "
            f"The saved queries are: {', '.join(self.saved())}."
        )

    def select(self, db: ox.Store, name: str, **bindings: Term) -> ox.QuerySolutions:
        """Run a saved SELECT query. It must project the variables that are bound."""
        return cast(ox.QuerySolutions, run(db, self.text(name), bindings))

    def select_each(
        self, db: ox.Store, name: str, resources: Iterable[ox.NamedNode], **bindings: Term
    ) -> ox.QuerySolutions:
        """Run a saved SELECT query as if once for each value of the `?resource` that it projects.

        The values go into the query's text, which is safe since no IRI has a space or bracket.
        """
        _, prologue, body = _PROLOGUE.split(self.text(name), maxsplit=1)
        if not re.match(r"[^{]*([?$]resource\b|\*\s*(WHERE)?\s*{)", body, re.IGNORECASE):
            raise KgzslError(f"{self._files[name]} must select ?resource. Add it after SELECT.")
        values = " ".join(map(str, resources))
        each = f"{prologue} SELECT * {{ VALUES ?resource {{ {values} }} LATERAL {{ {body}\n}} }}"
        return cast(ox.QuerySolutions, run(db, each, bindings))


def in_language(sparql: str, language: str) -> str:
    """A query with another default language. A binding would have to be a column of each row."""
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*", language):
        raise KgzslError(f"{language!r} is no language tag. Give one such as fr or pt-BR.")
    tag = language.lower().replace("_", "-")
    chosen, count = _LANGUAGE.subn(f'VALUES ?language {{ "{tag}" }}', sparql)
    if not count:
        raise KgzslError(
            'This query has no choice of language. Give it `VALUES ?language { "en" }`, as the '
            "saved queries classes and ancestors have."
        )
    return chosen


def run(
    db: ox.Store,
    sparql: str,
    bindings: dict[str, Term],
    allow_service: bool = False,
    **dataset: Any,
) -> Any:
    """Run a query with the default prefixes. `dataset` can give `default_graph`, `named_graphs`."""
    if not allow_service and _SERVICE.search(sparql):
        _refuse_service(sparql)
    return _run(db, sparql, bindings, **dataset)


def _run(db: ox.Store, sparql: str, bindings: dict[str, Term], **dataset: Any) -> Any:
    substitutions = {ox.Variable(name): term for name, term in bindings.items()}
    try:
        return db.query(sparql, prefixes=PREFIXES, substitutions=substitutions, **dataset)
    except SyntaxError as error:
        if _UPDATE.search(_NOT_KEYWORDS.sub(" ", sparql)):
            raise KgzslError(
                "A query cannot change the store. Use `kgzsl load rdf` or `kgzsl remove`."
            ) from error
        raise KgzslError(f"The query is not valid SPARQL: {_cause(error, sparql)}") from error


def _refuse_service(sparql: str) -> None:
    """Let the parser tell where the word is a keyword: only there does a misspelling break it."""
    try:
        _run(ox.Store(), re.sub(r"(?i)(servic)e", r"\1x", sparql), {})
    except KgzslError as error:
        try:
            _run(ox.Store(), _SERVICE.sub("GRAPH", sparql), {})
        except KgzslError:
            raise error from None  # the query has some other fault
        raise KgzslError(
            "SERVICE would send a request to another endpoint. "
            "Only `kgzsl query --allow-service` lets it."
        ) from None


def _cause(error: SyntaxError, sparql: str) -> str:
    """The parser's message without its long list of expected tokens, and with the fix."""
    place = str(error).partition(": ")[0]
    used = set(re.findall(r"(?<![\w<?$\"'/#])([A-Za-z][\w-]*):(?!//)", sparql))
    declared = re.findall(r"PREFIX\s+([\w-]+):", sparql, re.IGNORECASE)
    if "Prefix not found" in str(error) and (unknown := used - {*PREFIXES, *declared}):
        return f"{place}. Declare the prefix {min(unknown)}: with a PREFIX line."
    return f"{place} (line:column). Correct the query at or just before that place."
