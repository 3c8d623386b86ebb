"""Pick the informative nouns and places of a description."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, takewhile
from typing import Any

from kgzsl.sources.text.cues import CUES
from kgzsl.sources.traits.ontology import ADJECTIVES, LISTS
from kgzsl.sources.traits.places import place
from kgzsl.sources.traits.plurals import plural
from kgzsl.sources.traits.words import PARTS, base, is_a, is_mass, part_of_speech, respell, senses
from kgzsl.store.facts import word_tables

Keyword = tuple[str, str, str]  # a base form, its label and its part of speech

_PHRASES = 12
_CONTINENTAL = ("African", "American", "Asian", "Australian", "Eurasian", "European")
_VAGUE = CUES["vague"] | CUES["sorts"] | CUES["taxa"] | CUES["bundles"] | CUES["boundaries"]
_USES = {
    word
    for topic in ("senses", "use", "ingredients")
    for word in word_tables()["invisible"][topic].split()
}
_CONCRETE = {
    f"noun.{name}"
    for name in ["animal", "artifact", "body", "food", "object", "plant", "substance"]
}


def keywords(doc: Any, names: Sequence[str]) -> list[Keyword]:
    """The heads of a text's best phrases, and its places, without the subject's own names.

    Only heads are kept, so that "excellent hearing" and "well-developed hearing" match.
    """
    own = {base(word, "n") for name in names for word in name.lower().replace("-", " ").split()}
    spans = (
        [chunk for p in doc._.phrases[:_PHRASES] for chunk in p.chunks if not _is_of_use(chunk)]
        if doc.has_annotation("DEP")
        else [doc]
    )
    nouns = [_noun(token) for span in spans for token in span if _is_head(token)]
    found = [(noun, _label(noun), "NOUN") for noun in nouns if noun and not own >= {*noun.split()}]
    return list(dict.fromkeys([*found, *((name, name, "PROPN") for name in _places(doc))]))


def _is_head(token: Any) -> bool:
    doc, at = token.doc, token.i
    after = doc[at + 1] if at + 1 < len(doc) else None
    hyphenated = "-" in (doc[at - 1].text if at else "", after.text if after else "")
    modifies = after is not None and after.pos_ == "NOUN"
    named = at > 0 and not token.is_lower and not token.is_sent_start
    return token.pos_ == "NOUN" and not (hyphenated or modifies or named or _is_denied(token))


def _is_denied(token: Any) -> bool:
    """A negation holds for a whole list: "the lack of thorns, catkins, and resin glands"."""
    before = [word.lower_ for word in token.doc[: token.i]][::-1]
    return not CUES["negations"].isdisjoint(takewhile(lambda w: w not in CUES["resets"], before))


def _is_of_use(span: Any) -> bool:
    """Whether a phrase is in a sentence on taste, use or ingredients."""
    return not _USES.isdisjoint(token.lower_ for token in span.sent)


def _noun(token: Any) -> str | None:
    """A noun's base form, with the word before it if the two are one term: "dorsal fin"."""
    stem = base(respell(token.lower_)[-1], "n")
    before = token.doc[token.i - 1].lower_ if token.i else ""
    if _is_term(before, stem):
        return f"{before} {stem}"
    informative = len(stem) > 2 and stem not in _VAGUE and stem not in LISTS["bland"] - {"coat"}
    return stem if informative and stem not in ADJECTIVES and _is_concrete(stem) else None


def _is_term(before: str, stem: str) -> bool:
    """Whether two words name a kind of creature or part. A "flat coat" is no coat of paint."""
    fields = {lemma.synset().lexname() for lemma in senses(f"{before} {stem}", "n")}
    return bool(fields & {"noun.animal", "noun.plant", "noun.body"}) and stem not in CUES["taxa"]


def _is_concrete(stem: str) -> bool:
    """WordNet must agree, for the tagger takes many of a fragment's verbs for nouns."""
    if stem in CUES["notions"] | CUES["countable-notions"] | PARTS:
        return True
    fields = [lemma.synset().lexname() for lemma in senses(stem, "n")]
    is_creature = "noun.animal" in fields[:3] and fields[0] != "noun.person"
    return is_creature or (part_of_speech(stem) == "n" and bool(_CONCRETE & {*fields[:1]}))


@cache
def _label(noun: str) -> str:
    """The form that reads well after "mention": plural for things, singular for the rest."""
    head = noun.split()[-1]
    is_creature = is_a(head, {"animal.n.01"}, among=9)
    is_thing = is_a(head, {"object.n.01", "thing.n.12"}) and not is_mass(head)
    countable = is_creature or is_thing or head in PARTS | CUES["countable-notions"]
    return plural(noun) if countable else noun


def _places(doc: Any) -> Iterator[str]:
    """Places by name or adjective. In prose, spaCy must agree that the words name one."""
    for capital, group in groupby(doc, lambda token: token.text[0].isupper()):
        run = list(group)
        if not capital or (run[0].i and doc[run[0].i - 1].lower_ in CUES["taxa"]):
            continue
        if doc.has_annotation("ENT_IOB"):
            run = list(filter(_names_place, run))
        name = " ".join(token.text for token in run)
        if name.lower() not in CUES["bygone"] and (found := place(name)):
            yield "America" if name.startswith("America") else found.complement


def _names_place(token: Any) -> bool:
    """Of adjectives, only those of continents count: "Greek" and "Latin" are mostly languages."""
    return token.ent_type_ in ("LOC", "GPE") or (
        token.ent_type_ == "NORP" and token.text.endswith(_CONTINENTAL)
    )
