"""Word sentences and RDF by templates, and the English helpers that those use."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from zlib import crc32

from jinja2 import pass_context
from jinja2.runtime import Context
from pyoxigraph import Literal, RdfFormat, Triple, parse

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl._util.templates import TemplateFolder
from kgzsl._util.traversal import grouped
from kgzsl.explain.nouns import Noun
from kgzsl.explain.traits import Trait
from kgzsl.explain.visible import VisibleTrait
from kgzsl.store.vocab import PREFIXES, mint

_NESTED = re.compile(",| and ")


class Templates(TemplateFolder):
    """The templates, with the helpers that sentences and RDF need."""

    def __init__(self, folder: StrPath | None = None) -> None:
        super().__init__(folder)
        self._environment.filters.update(
            wrap=wrap,
            listing=listing,
            looks=looks,
            names=names,
            noting=noting,
            predicates=predicates,
            vary=vary,
            literal=Literal,
        )
        self._environment.globals.update(prefixes=PREFIXES, mint=mint)

    def triples(self, name: str, **slots: Any) -> list[Triple]:
        """The triples that a Turtle template gives."""
        try:
            return [quad.triple for quad in parse(self.render(name, **slots), RdfFormat.TURTLE)]
        except SyntaxError as error:
            raise KgzslError(f"{name}.jinja gave invalid Turtle: {error}. Correct it.") from error

    def sentence(self, name: str, **slots: Any) -> str:
        """A template from `sentences/`, on one line and with a capital."""
        text = " ".join(self.render(f"sentences/{name}", **slots).split())
        text = f"{text} ".replace(" , ", ", ").replace(" . ", ". ").rstrip()  # but not "Colt .45"
        return text[:1].upper() + text[1:]


def wrap(text: str, width: int, indent: int) -> str:
    """Break a paragraph into lines, but not a `command`. Jinja's `wordwrap` is far slower.

    >>> wrap("so run `kgzsl edit ox` now", 12, 0).splitlines()
    ['so run', '`kgzsl edit ox`', 'now']
    """
    glued = re.sub("`[^`]*`", lambda command: command[0].replace(" ", "\0"), text)
    lines = re.findall(rf"(.{{1,{width}}}|\S+)(?: |$)", glued)
    return f"\n{' ' * indent}".join(lines).replace("\0", " ")


def listing(items: Iterable[str]) -> str:
    """Join items in English. A comma comes before the last "and" only where items have their own.

    >>> listing(["hooves", "a long neck", "a tail"])
    'hooves, a long neck and a tail'
    >>> listing(["have hooves and a tail", "graze"])
    'have hooves and a tail, and graze'
    """
    *others, last = items
    if not others:
        return last
    nested = _NESTED.search("|".join([*others, last]))
    return f"{', '.join(others)}{',' if nested else ''} and {last}"


def names(nouns: Iterable[Noun]) -> str:
    """As "the lion and the tiger"."""
    return listing([noun.the for noun in nouns])


def noting(name: str, note: str) -> str:
    """Add a note in brackets, or to those that a name ends in.

    >>> noting("the lion", "38%"), noting("the tabby (queen)", "38%")
    ('the lion (38%)', 'the tabby (queen, 38%)')
    """
    return f"{name[:-1]}, {note})" if name.endswith(")") else f"{name} ({note})"


def predicates(traits: Sequence[Trait]) -> str:
    """State traits as a plural predicate, with each verb once."""
    colours = [
        t for t in traits if t.kind == "colour" and t.verb == "are" and " " not in t.complement
    ]
    clauses: dict[tuple[str | None, bool], list[str]] = defaultdict(list)
    # In "have the attribute “sand” and cars", the cars would seem to be a second name.
    for trait in sorted(traits, key=lambda trait: trait.complement.startswith("the attribute")):
        if trait not in colours:
            # "Are small" and "are ground-living birds" do not join, nor do "swim" and "swim fast".
            is_noun = trait.verb == "are" and re.search(r"[^su]s$", trait.complement)
            clauses[trait.verb, bool(is_noun) or not trait.complement].append(trait.complement)
        elif trait == colours[0]:  # a horse may be black, or white, or both
            clauses["have", False].append(f"{listing(t.complement for t in colours)} colouring")
    return listing(f"{verb} {listing(items)}".strip() for (verb, _), items in clauses.items())


def looks(traits: Sequence[VisibleTrait], is_plural: bool) -> str:
    """State visible traits as a predicate: "is spotted, and has a long tail"."""
    verbs = {True: "are", False: "have"} if is_plural else {True: "is", False: "has"}
    colours = [t for t in traits if t.is_attribute and t.is_adjective and t.kind == "colour"]
    colours = colours if len(colours) > 1 else []  # a horse may be black, or white, or both
    said = grouped((trait.is_adjective, trait.wording) for trait in traits if trait not in colours)
    if colours:
        said.setdefault(False, []).append(f"{listing(t.wording for t in colours)} colouring")
    return listing(f"{verbs[form]} {listing(said[form])}" for form in verbs if form in said)


@pass_context
def vary(context: Context, choices: Sequence[str]) -> str:
    """One of several wordings, the same for a class on every run."""
    return choices[crc32(f"{context['unseen'].iri}{choices}".encode()) % len(choices)]
