"""Quote the phrases of a description that tell how its class looks.

The patterns here are over the letters of `roles`, one for each word.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgzsl.explain.roles import is_in, role, singular

_LONGEST_CAPTION = 30  # words
_LONGEST_CLAUSE = 100  # words. A longer one is a list of something, and slow to match
_DEFINITE = ("the", "its", "their")
_CLAUSE_END = re.compile(
    r"[.!?]+(?:\s+|$)|[;:]\s|\s[-\u2013\u2014]+\s|,? and (?=the \w+ (?:is|are|may) )"
)
# Brackets, another name between commas, and the point of view.
_ASIDE = re.compile(r"\s*\([^()]*\)|, (?:or|also) [^,.]*,(?= (?:is|are|has) )|,? seen from \w+")
_WORD = re.compile(
    r"(?:may vary|varies|ranges) from|similar to|(?:very|extra|extremely) (?:large|small)\b|,"
    r"|[\w'\u2019]+(?:[-/.][\w'\u2019]+)*(?:-| shaped| like(?= shape))?"
)

# "Dark brown or grey", "black-and-white striped", and "brown to black", whose "to" is an x.
_ADJECTIVE = (
    r"(?:G[&|]?)*[KkYA](?>(?:[&|]|(?<=[Kk]),?[,&|x])G*[KkYA]"
    r"|(?<=[Kk])G*[KkY]|(?<=A)Y|(?<=Y)HG*[Kk]+$)*"
)
_MODIFIERS = (
    r"(?:[KkYASG2](?:[&|,]{1,2}(?=[KkYASG]))?|w(?:\|(?=[KkYASG]))?"
    r"|(?<=[KkYAS])[&|,]w|(?<=w)&w(?=N)|[NM](?=[NMYA]))*"
)
_THING = rf"(?>[DR]?{_MODIFIERS}[NM](?:[&|][NM](?![NM]))*)"
_UNKNOWN_THING = rf"D?{_MODIFIERS}[KYA]ww?(?=[&,HVPb]|$)"
# "On the wings", "with a white tip", "shaded with purple" and "like a harness".
_WHERE = (
    rf"(?:[PO]{_THING}|H{_THING}(?<=M)|YHG*[Kk](?:&?G*[Kk])*+(?![&|,]?[wYASNM])"
    r"|(?:(?<=M)y|P)D?w(?=[&,b]|$|(?<=yw)P))"
)
_ITEM = re.compile(
    rf"(?:(?:D?[SA2w]?wO)?{_THING}(?:\|{_THING})*{_WHERE}*|{_ADJECTIVE}P{_THING}{_WHERE}*"
    rf"|{_UNKNOWN_THING})(?![NM|Z])"
)
_AN_ADJECTIVE, _A_THING = re.compile(_ADJECTIVE), re.compile(_THING)
# "Huge, grey" and "oval and bumpy": an unknown word that is listed beside an adjective is one too.
_ADJECTIVES = re.compile(r"(?:G*(?:[KkYAS]+|w)[&|,]+)*[KkYASG]*[KkYAS](?:[&|,]+G*w)?")
_SAID_OF_PART = re.compile(rf"B?({_ADJECTIVE})(?![|xw])")  # as "is green" of "the peel"
_NEXT_NOUN = re.compile(r"[SA]*[NM]")
_HAVING = re.compile(r"[HV]")
_OF_LOOKS = re.compile(r"[KkYANM]")
_KINDS = {"pattern": "YM", "colour": "Kk"}
_TELLING = re.compile(r"[KkYAS2]|G[NM]")
_NO_THING = re.compile(r"(?:al|ic|ed|ing|ness|ous|ance|ity|ure)$")  # adjectives and notions
_PHRASE = r"D*[KkYASG2NMwUC&|,]*"
_OPENING = re.compile(rf"(?:{_PHRASE}R(?:O|(?=[^O])))*{_PHRASE}")  # as "any of two breeds of dog"
_NO_REMARK = re.compile(r"B|^[KkYA]w+$")  # a sentence, or an example such as "black bass"
_YOUNG_CLASS = re.compile(r"^(D?[KkYASGwU&,]+)l(?=[OHV]|$)")
_NEXT_ITEM = re.compile(r"[DKkYASG2NMwC]*?(?:,?[&H]|,)")
_TRAILING_LIMIT = re.compile(r"G?xD?[Ll](?:w(?![^&,]))?")


@dataclass(frozen=True)
class Phrase:
    text: str  # as the description has it
    wording: str
    is_adjective: bool  # the wording follows "is", and else "has" or "look for"
    kind: str  # colour, pattern, surface, shape, part, inside or scene
    limit: str = ""  # as "in the male", which the wording includes


def phrases(description: str, names: Sequence[str] = (), is_own: bool = False) -> list[Phrase]:
    """What a description says of looks, given the names of its class and of those above it.

    A short one that the user wrote (`is_own`) is taken for the caption of a photo.

    >>> [p.wording for p in phrases("spotted cat with long tail that eats striped mice")]
    ['spotted', 'a long tail']
    >>> [p.wording for p in phrases("long-legged spotted cat")]
    ['long-legged and spotted']
    """
    named = f" {' | '.join(names).lower()} "
    texts = filter(_WORD.search, _CLAUSE_END.split(_ASIDE.sub("", description)))
    clauses = [_Clause(text, named, is_first=not at) for at, text in enumerate(texts)]
    if is_own and len(clauses) == 1 and clauses[0].is_caption():
        return list(clauses[0].caption())
    return list(dict.fromkeys(phrase for clause in clauses for phrase in clause.phrases()))


class _Clause:
    def __init__(self, text: str, named: str, is_first: bool) -> None:
        self._text, self._named, self._is_first = text, named, is_first
        self._spans = list(_WORD.finditer(text))
        typed = [span[0] for span in self._spans]
        self._words = list(map(str.lower, typed))
        self._roles = "".join(map(role, [self._words[0], *typed[1:]]))
        if is_first:  # a "green caterpillar" is green at every age
            self._roles = _YOUNG_CLASS.sub(r"\1w", self._roles)

    def is_caption(self) -> bool:
        is_sentence = self._words[0] == "the" or not {"has", "have"}.isdisjoint(self._words)
        tells_more = re.search(r"[BXfCZLl]|[OxP]D?U", self._roles)
        return not (is_sentence or tells_more or len(self._words) > _LONGEST_CAPTION)

    def caption(self) -> Iterator[Phrase]:
        """Its pieces as adjectives and parts if all are such, and else as things in a scene."""
        pieces = {span: self._roles[slice(*span)] for span in self._pieces()}
        parts = [span for span, roles in pieces.items() if not _lacks_noun(roles)]
        if parts and self._is_the_class(parts[0], parts[1:]):
            yield from self._opening(0)
            del pieces[parts.pop(0)]
        is_scene = not all(map(self._is_item, parts))
        for span in pieces:
            if span not in parts:
                runs = _AN_ADJECTIVE.finditer(self._roles, *span)
                yield from (self._adjective(*run.span()) for run in runs)
            elif is_scene:
                yield Phrase(self._quote(*span), f"“{self._quote(*span)}”", False, "scene")
            else:
                yield from self._item(*span)

    def _is_the_class(self, span: tuple[int, int], others: list[tuple[int, int]]) -> bool:
        """As "a yellow fruit" is of a lemon, and "a small duck" before "with a red bill"."""
        start, end = span
        is_one = not self._words[end - 1].endswith("s")  # several are things in a scene
        if start or not is_one or not re.fullmatch(r"D?[KkYASG&,]*[wN]", self._roles[:end]):
            return False
        if self._roles[end - 1] == "N":
            return self._is_named(end - 1, end)
        return bool(re.search("[NM]", self._roles[end:])) and all(map(self._is_item, others))

    def _is_item(self, span: tuple[int, int]) -> bool:
        return bool(_ITEM.fullmatch(self._roles[slice(*span)])) and any(self._item(*span))

    def _pieces(self) -> Iterator[tuple[int, int]]:
        """What a caption shows, and each thing that this is with. "Dotted with" is not split."""
        start, is_list = 0, False
        for link in re.finditer(r",?[HV]|(?<=[wNM])(?:,?&|,)|$", self._roles):
            end = link.start()
            is_break = is_list or re.search("[HV]|^[NM],", self._roles[end - 1 : link.end()])
            is_joined = self._words[end - 1].endswith("ed") and link[0] != ",H"
            if link[0] and (is_joined or not is_break):
                continue
            # "A hot beverage" only says what the class is a kind of.
            is_bare = re.fullmatch("D?w?[wN]", self._roles[start:end])
            if start < end and not self._is_named(end - 1 if is_bare else start, end):
                yield start, end
            start, is_list = link.end(), True

    def phrases(self) -> Iterator[Phrase]:
        if not _OF_LOOKS.search(self._roles) or len(self._roles) > _LONGEST_CLAUSE:
            return
        if not (verb := self._verb()):
            goes_on = self._roles[0] in "KkYASGHVfxyO" or self._words[0].endswith(("less", "ous"))
            goes_on = goes_on and not _NO_REMARK.search(self._roles)
            if self._is_first or goes_on or self._is_part(0):
                yield from self._opening(0)
                yield from self._had(0)
            return
        start = self._roles.rfind(",", 0, verb) + 1
        if self._is_part(start) or self._roles[start:verb] == "N":
            yield from self._of_part(start, verb)
        elif self._is_subject(start, verb):
            for at in range(verb, len(self._roles)):
                is_said = self._roles[at] == "B" and (at == verb or self._is_resumed(at))
                if is_said and "the" not in self._words[at + 1 : at + 3]:  # "it is the white part"
                    yield from self._opening(at + 1)
            yield from self._had(verb)

    def _verb(self) -> int:
        """Where "is" or "has" follows a subject, or 0 if the clause is a fragment."""
        if re.match(rf"N{_ADJECTIVE}(?![wNMKkYA|x])", self._roles):  # "cap red", as floras write
            return 1
        found = re.match(r"(?:(?:x[^,]*,)?[^BVxyX]*?[^BVxyX&,b]|.*L)([BV])", self._roles)
        is_finite = found and not self._words[found.start(1)].endswith("ing")
        return found.start(1) if found and is_finite else 0

    def _is_subject(self, start: int, verb: int) -> bool:
        """Whether a sentence is about all of the class, or about one sex of it."""
        is_class = self._is_first or self._is_named(start, verb) or self._roles[verb - 1] == "L"
        return is_class and not is_in("quantifier", self._words[start])

    def _is_resumed(self, at: int) -> bool:
        return self._roles[at - 1] in "&b" and "X" not in self._roles[:at]

    def _is_part(self, start: int) -> bool:
        """Whether a clause starts as "The peel" does."""
        thing = _A_THING.match(self._roles, start)
        if not thing or self._words[start] not in _DEFINITE:
            return False
        return not self._is_named(thing.end() - 1, thing.end())

    def _of_part(self, start: int, verb: int) -> Iterator[Phrase]:
        subject = _ITEM.match(self._roles, start, verb)
        if not subject:
            return
        yield from self._item(*subject.span())
        said = _SAID_OF_PART.match(self._roles, verb)
        if said and subject.end() == verb and not subject[0].strip("DNM") and said[1] != "k":
            start += self._roles[start] == "D"
            part, adjective = self._quote(start, verb), self._adjective(*said.span(1))
            wording = _with_article(f"{adjective.text} {part}", self._words[verb - 1])
            kind = "inside" if self._is_inside(start, verb) else adjective.kind
            yield Phrase(self._quote(start, said.end()), wording, False, kind)
        if not self._is_inside(start, verb):
            yield from self._had(verb + 1)

    def _opening(self, start: int) -> Iterator[Phrase]:
        """The adjectives before the noun that says what the class is."""
        opening = _OPENING.match(self._roles, start)
        stop = opening.end() if opening else start
        limit = self._limit(stop + 1)
        if trailing := _TRAILING_LIMIT.match(self._roles, stop):  # as "white in winter"
            limit = None if "w" in self._roles[start:stop] else self._quote(*trailing.span())
        for run in _AN_ADJECTIVE.finditer(self._roles, start):
            first, end = run.span()
            if first >= stop or limit is None or self._roles[end : end + 1] == "Z":
                return
            noun = _NEXT_NOUN.match(self._roles, end)
            if noun and not self._is_named(noun.end() - 1, noun.end()):
                if self._is_part(start) or noun.end() == stop:
                    yield from self._item(first, noun.end(), limit)
            elif self._describes_class(start, first, end):
                yield self._adjective(first, end, limit)

    def _describes_class(self, opening: int, start: int, end: int) -> bool:
        """Not so one of several choices, a word of a name such as "black bass", or a verb."""
        roles, words = self._roles, self._words
        is_choice = "|" in (roles[start - 1 : start], roles[end : end + 1])
        is_range = words[end : end + 1] == ["to"] or roles[start - 1 : start] == "C"
        pair = " ".join(words[end - 1 : end + 1]).removesuffix("s")
        is_name = end < len(words) and f" {pair}" in self._named
        is_last = not re.match(r"[&,]?[KkYASGNMwURf]", roles[end:])
        is_after_noun = is_last and re.search(r"[wNMU]$", roles[opening:start])
        is_object = any(re.search(r"(?:ing|[^su]s)$", word) for word in words[opening + 1 : start])
        is_tint = roles[start:end].lstrip("G") == "k" and not is_in("degree", words[end - 2])
        is_empty = is_tint or is_in("empty", words[start])
        return not (is_choice or is_range or is_name or is_after_noun or is_object or is_empty)

    def _had(self, start: int) -> Iterator[Phrase]:
        """The things in each list after "with" or "having"."""
        done = start
        for link in _HAVING.finditer(self._roles, start):
            at = link.start()
            before = self._roles[start:at].rpartition("b")[2]
            if self._words[at] == "having" and before.endswith("&"):
                before = ""
            before = before.replace("xy", "y")  # "that resembles"
            # "Having" means the class, but "which have" means whatever was named last.
            is_astray = re.search("[XZ]|[xyfP].*x$" if link[0] == "V" else "[XZxfP]", before)
            if at >= done and not is_astray and (limit := self._limit(at)) is not None:
                items = list(self._list(at + 1))
                if items and _TRAILING_LIMIT.match(self._roles, items[-1][1]):
                    items = [(items[0][0], items[-1][1])]  # "in the male" may hold for them all
                for first, done in items:
                    trailing = _TRAILING_LIMIT.match(self._roles, done)
                    said = self._quote(*trailing.span()) if trailing else limit
                    yield from self._item(first, done, said)

    def _list(self, at: int) -> Iterator[tuple[int, int]]:
        while True:
            if item := _ITEM.match(self._roles, at):
                yield item.span()
            if not (link := _NEXT_ITEM.match(self._roles, item.end() if item else at)):
                return
            at = link.end()

    def _limit(self, end: int) -> str | None:
        """The sex that is spoken of, if any. None if it is one age or season."""
        said = re.findall("[Ll]", self._roles[:end])
        if said[-1:] != ["L"]:
            return None if said else ""
        is_female = self._words[self._roles.rindex("L", 0, end)].startswith("f")
        return "in the female" if is_female else "in the male"

    def _adjective(self, start: int, end: int, limit: str = "") -> Phrase:
        text, last = self._quote(start, end), self._words[end - 1]
        kind = self._kind(start, end) or ("surface" if is_in("surface", last) else "shape")
        # "Long-legged and spotted" and "blackish and yellow-banded", but "black striped".
        roles, first = self._roles[start:end], self._words[start]
        is_two = (roles == "AY" and first.endswith("ed")) or (roles == "KY" and "-" in last)
        wording = text.replace(" ", " and ") if is_two else text
        return Phrase(text, f"{wording} {limit}".strip(), True, kind, limit)

    def _item(self, start: int, end: int, limit: str = "") -> Iterator[Phrase]:
        start += self._words[start] in _DEFINITE
        roles, text = self._roles[start:end], self._quote(start, end)
        head = re.search(r"[NM](?![NMA]|Y(?!H))|w(?=O|$)|[KkYA](?=P)", roles)
        noun = self._words[start + head.start()] if head else ""
        after = self._words[end] if self._roles[end : end + 1] == "w" else ""
        is_cut = after.endswith("s") or (role(noun) == "w" and _NO_THING.search(noun))
        if not is_cut and (_TELLING.search(roles) or is_in("notable", singular(noun) or "")):
            is_complete = roles[0] in "DR2" or role(noun) in "KkYA"
            wording = text if is_complete else _with_article(text, noun)
            kind = "inside" if is_in("inside", singular(noun) or "") else self._kind(start, end)
            yield Phrase(text, f"{wording} {limit}".strip(), False, kind or "part", limit)

    def _kind(self, start: int, end: int) -> str:
        roles = self._roles[start:end]
        return next((kind for kind in _KINDS if not set(roles).isdisjoint(_KINDS[kind])), "")

    def _is_inside(self, start: int, end: int) -> bool:
        return any(is_in("inside", singular(word) or "") for word in self._words[start:end])

    def _is_named(self, start: int, end: int) -> bool:
        """Whether words only name the class, or one above it."""
        return all(
            word in ("it", "they")
            or role(word) in "DR"
            or f" {word.removesuffix('s')}" in self._named
            for word in self._words[start:end]
        )

    def _quote(self, start: int, end: int) -> str:
        text = self._text[self._spans[start].start() : self._spans[end - 1].end()]
        is_capital = start == 0 and role(self._words[0]) != "w"
        return text[0].lower() + text[1:] if is_capital else text


def _lacks_noun(roles: str) -> bool:
    return bool(_AN_ADJECTIVE.fullmatch(roles) or _ADJECTIVES.fullmatch(roles))


def _with_article(text: str, noun: str) -> str:
    """Fit a phrase to follow "has". Where its `noun` is not known, quotes stand in for that."""
    one = singular(noun)
    if one and is_in("single", one) and text.endswith(noun):
        text = text.removesuffix(noun) + one
    elif not one and not noun.endswith("s"):
        return f"“{text}”"
    elif one != noun or is_in("mass", noun):
        return text
    return f"{'an' if re.match('(?!uni|one)[aeiou]', text) else 'a'} {text}"
