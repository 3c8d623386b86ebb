"""Mine typed attributes from those sentences of a description that are about its subject."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from kgzsl.sources.lexicon import open_wordnet
from kgzsl.sources.text.clauses import definition, remark
from kgzsl.sources.text.cues import CUES, Words, is_prose, opener, skip, tokens
from kgzsl.sources.text.nounphrase import LIVING, is_living, noun_phrase
from kgzsl.sources.traits.model import Wording
from kgzsl.sources.traits.places import place
from kgzsl.sources.traits.words import base, lineage

_COPULAS = {"is", "are"}
_ARTICLES = {"the", "a", "an", "this", "these"}
_ADVERBS = CUES["fillers"] - _COPULAS - {"and", "but", "that", "which"}
_LONGEST_SUBJECT = 12
# ", also known as the painted dog," between a subject and its verb.
_ALIAS = re.compile(
    r",? (?:(?:also|commonly|sometimes|often) )*(?:known as|called|referred to)\b.*?,(?= (is|are) )"
)


def mine(doc: Any, names: Sequence[str]) -> list[Wording]:
    """The traits that a spaCy document states of the class with these names."""
    traits = list(dict.fromkeys(_traits(doc, names)))
    words = [token.lower_ for token in doc]
    if CUES["bygone"] & {*words} or not _is_alive(names, words):
        return [trait for trait in traits if trait.kind not in ("Place", "Habitat")]
    return traits


def _is_alive(names: Sequence[str], words: Words) -> bool:
    """Only living things live anywhere. WordNet tells by the class's names, or else by its text."""
    known = [s for name in names for s in open_wordnet().synsets(name.replace(" ", "_"), "n")]
    return any(lineage(s) & LIVING for s in known) if known else any(map(is_living, words))


def _traits(doc: Any, names: Sequence[str]) -> Iterator[Wording]:
    prose = is_prose(doc.text)
    on_topic = True  # whether "it" and "they" stand for the class
    for number, sentence in enumerate(doc.sents if prose else [doc[:]]):
        first, *others = _clauses(sentence.text) or [[]]
        predicate = _predicate(first, names, on_topic)
        is_fragment = number == 0 and not (prose and _is_sentence(sentence, first))
        on_topic = predicate is not None or is_fragment
        if predicate is not None:
            yield from _statement(predicate)
        elif is_fragment:
            yield from definition(first)
            for clause in others:
                if CUES["limits"] & {*clause[:3]}:
                    break  # what follows may still be about the males or the young
                yield from remark(clause)


def _clauses(sentence: str) -> list[Words]:
    words = tokens(_ALIAS.sub("", sentence))
    if words and not any(place(" ".join(words[:size])) for size in (1, 2)):
        words[:1] = tokens(words[0].lower())
    return [list(clause) for is_mark, clause in groupby(words, ";".__eq__) if not is_mark]


def _is_sentence(sentence: Any, words: Words) -> bool:
    """Whether the parser finds a subject, or a verb or an object follows the first nouns."""
    rest = noun_phrase(words).rest
    has_subject = any(child.dep_.startswith(("nsubj", "expl")) for child in sentence.root.children)
    return has_subject or _starts_with_verb(rest) or bool(_ARTICLES & {*rest[:1]})


def _predicate(words: Words, names: Sequence[str], on_topic: bool) -> Words | None:
    """What a sentence says of the class, or None if it has another subject."""
    for at in range(1, min(len(words), _LONGEST_SUBJECT)):
        rest = skip(words[at:], _ADVERBS)
        if _starts_with_verb(rest) and _is_subject(
            [w.lower() for w in words[:at]], names, on_topic
        ):
            return rest
    return None


def _starts_with_verb(words: Words) -> bool:
    first = "".join(words[:1])
    finite = not first.endswith(("ing", "ed")) and first not in ("of", "with")
    return first in _COPULAS or (finite and bool(opener(words)[0]))


def _is_subject(words: Words, names: Sequence[str], on_topic: bool) -> bool:
    *before, noun = skip(words, _ARTICLES) or words
    points_back = words[0] in ("this", "these") and is_living(noun)
    if not before and (noun in ("it", "they", "species", "breed") or points_back):
        return on_topic
    if "or" in before[1:]:  # "The cougar or puma"
        return _is_subject(words[: words.index("or")] or ["or"], names, on_topic)
    said = [*before, base(noun, "n")]
    for name in names:
        *start, last = tokens(name.lower()) or [""]
        known = [*start, base(last, "n")]
        if said == known or (on_topic and said == known[-len(said) :]):
            return True
    return False


def _statement(predicate: Words) -> Iterator[Wording]:
    verb, *said = predicate
    if verb not in _COPULAS:
        yield from remark(predicate)
    elif said[:1] not in (["one"], ["the"]):  # "is the prey of", "is one of the largest"
        yield from definition(said)
