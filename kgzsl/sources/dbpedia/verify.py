"""Judge whether an entity is the same as a class.

A name must match, and something else must agree. Each check that passes removes a share of the
doubt that is left. A type or a high taxon that disagrees rules the entity out, and lesser
disagreements lower the confidence.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from math import prod

from rapidfuzz import fuzz

from kgzsl.sources.dbpedia import background
from kgzsl.sources.dbpedia.entities import Entity
from kgzsl.sources.dbpedia.lead import keys, phrase_keys
from kgzsl.sources.dbpedia.links import Link, Naming, claim
from kgzsl.sources.dbpedia.profiles import Profile
from kgzsl.sources.dbpedia.titles import unqualified
from kgzsl.store.keys import name_key

THRESHOLD = 0.6  # no common name reaches this alone
_CEILING = 0.999  # 1 is for users' own links
_NAMING_WEIGHTS = {
    Naming.REDIRECT: 0.25,
    Naming.LEAD: 0.3,
    Naming.SYNONYM: 0.35,
    Naming.NAME: 0.5,
    Naming.SCIENTIFIC_NAME: 0.8,
}
_RANK_WEIGHTS = {"kingdom": 0.15, "phylum": 0.15, "class": 0.35, "order": 0.35}  # lower ranks: 0.5
_STABLE_RANKS = ["kingdom", "phylum", "class"]  # lower ones have been revised since WordNet
_EMPTY_TYPES = {"species", "eukaryote", "agent"}
_DISAGREEMENT = 0.85


@dataclass(frozen=True)
class Check:
    name: str
    weight: float


def verify(profile: Profile, entity: Entity, aliases: Collection[str] = ()) -> Link | None:
    """The link, if it can be trusted. `aliases` are titles that redirect to the entity."""
    if not entity.facts or not entity.is_topic:
        return None
    scientific = _same_species(profile, [entity.title, *entity.other_names])
    naming = _naming(profile, entity, aliases, scientific)
    if not naming or (_is_another_kind(profile, entity) and not scientific):
        return None
    ways = [naming, Naming.SCIENTIFIC_NAME] if scientific else [naming]
    checks = [
        *(Check(way.check, _NAMING_WEIGHTS[way]) for way in ways),
        *_placing(profile, entity),
        *_describing(profile, entity),
    ]
    confidence = 1 - prod(1 - check.weight for check in checks)
    if not scientific:
        confidence *= _DISAGREEMENT ** _disagreements(profile, entity, checks)
    if (confidence := round(confidence, 4)) < THRESHOLD:
        return None
    passed = " + ".join(dict.fromkeys(check.name for check in checks))
    return Link(
        profile.node, entity.node, min(confidence, _CEILING), passed, claim(naming, scientific)
    )


def _naming(
    profile: Profile, entity: Entity, aliases: Collection[str], scientific: bool
) -> Naming | None:
    title = keys(unqualified(entity.title)[0])
    if title & keys(profile.names[0]):
        return Naming.NAME
    if title & keys(*profile.names):
        return Naming.SYNONYM
    if title & keys(*profile.broader):  # "foal" redirects to "Horse", and is not the same
        return None
    if scientific or keys(*entity.lead.names) & keys(*profile.names):
        return Naming.LEAD
    if keys(*(unqualified(alias)[0] for alias in aliases)) & keys(*profile.names):
        return Naming.REDIRECT
    return None


def _placing(profile: Profile, entity: Entity) -> Iterator[Check]:
    """Agreement on where it belongs. The class's own name is no evidence."""
    above = profile.lineage - keys(*profile.names)
    yield from [Check("type", 0.35) for name in entity.types if keys(name) & above][:2]
    for rank, taxa in entity.taxa.items():
        if keys(*taxa) & above:
            yield Check("taxonomy", _RANK_WEIGHTS.get(rank, 0.5))
    heads = (re.split(r" (?:of|in|by|about|from|on|for) ", name)[0] for name in entity.categories)
    if any(_mentions_kind(profile, head) for head in heads):
        yield Check("category", 0.3)


def _describing(profile: Profile, entity: Entity) -> Iterator[Check]:
    """Agreement between the texts."""
    if _mentions_kind(profile, entity.definition):
        yield Check("definition", 0.45)
    elif _mentions_kind(profile, entity.lead.opening):
        yield Check("mention", 0.2)
    shared = background.content_words(profile.gloss) & background.content_words(entity.lead.opening)
    shared -= background.content_words(" ".join([*profile.names, *profile.broader]))
    if len(shared) >= 2:
        yield Check("gloss", min(0.1 * len(shared), 0.5))


def _mentions_kind(profile: Profile, text: str) -> bool:
    taxa = (name for name in profile.groups if name[0].isupper())
    return bool(phrase_keys(text) & keys(*profile.broader, *taxa) - keys(*profile.names))


def _is_another_kind(profile: Profile, entity: Entity) -> bool:
    """Whether its most specific type, or one of its high taxa, is none of the class's."""
    types = [name for name in entity.types if name not in _EMPTY_TYPES]
    fitting = [background.depth(name) for name in types if keys(name) & profile.lineage]
    foreign = [background.depth(name) for name in types if not keys(name) & profile.lineage]
    if max(foreign, default=-1) >= max([0, *fitting]):
        return True
    return any(_differs_at(rank, profile, entity) for rank in _STABLE_RANKS)


def _differs_at(rank: str, profile: Profile, entity: Entity) -> bool:
    """Whether both have a taxon of a rank, and WordNet holds the two apart."""
    taxa = entity.taxa[rank]
    return (
        not keys(*taxa) & profile.lineage
        and any(name.startswith(f"{rank} ") for name in profile.groups)
        and any(background.is_taxon(name, rank) for name in taxa)
    )


def _disagreements(profile: Profile, entity: Entity, checks: list[Check]) -> int:
    placed = any(check.name in ("type", "taxonomy", "definition") for check in checks)
    ours, theirs = (
        [name.split()[1] for name in names if background.is_scientific(name)]
        for names in (profile.names, entity.other_names)
    )
    return sum(
        [
            # Only the epithets count, since species move from genus to genus.
            bool(ours and theirs) and not any(fuzz.ratio(a, b) >= 80 for a in ours for b in theirs),
            bool(entity.definition) and not placed,
            *(_differs_at(rank, profile, entity) for rank in ("order", "family")),
        ]
    )


def _same_species(profile: Profile, names: list[str]) -> bool:
    """Whether a scientific name is shared. Its ending may differ: "kingi" and "kingii"."""
    return any(
        len(name.split()) == len(own.split()) and fuzz.ratio(name_key(own), name_key(name)) >= 92
        for own in filter(background.is_scientific, profile.names)
        for name in names
    )
