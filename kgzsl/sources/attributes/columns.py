"""Read the cells that a table gives for one attribute. Where they are unclear, ask."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple

from kgzsl._util.errors import KgzslError
from kgzsl.sources.attributes import scales
from kgzsl.sources.attributes.cells import ABSENT, amount, answer, is_blank
from kgzsl.sources.attributes.facts import MISSING, AttributeData, Fact, Raw, Subject
from kgzsl.sources.attributes.headings import Heading
from kgzsl.sources.traits.words import part_of_speech, senses

_MOST_ANSWERS = 3  # yes, no and maybe: a column with more words than that holds values
_SHORTEST_WORD = 4  # WordNet has many foreign answers, such as "si" and "nay", as shorter words
_BINARY: dict[float | None, str] = {0: "no", 1: "yes", MISSING: ""}
_VAGUE = {"missing", "lacking", "negative", "positive", "maybe", "some", "partial", "rare"}


class Cell(NamedTuple):
    subject: Subject
    text: str


@dataclass
class ColumnReader:
    """Adds to `reading`. `scale` is the full strength that the user gave."""

    reading: AttributeData
    scale: float | None
    beside_fractions: bool = False
    read_as: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def read(self, heading: Heading, cells: Sequence[Cell], is_relation: bool = False) -> None:
        """Read a column of strengths, of yes and no, or of values such as red or 4."""
        cells, raw = self._filled(cells), Raw(heading.name)
        if heading.literal:
            self._values(heading, cells)
        elif any(amount(cell.text) is not None for cell in cells):
            self._numbers(heading, cells)
        elif all(answer(cell.text) is not None for cell in cells):
            self._check_answers(heading, cells)
            self.reading.facts += [
                Fact(subject, raw, holds=answer(text)) for subject, text in cells
            ]
        else:
            self._words(heading, cells, is_relation)

    def strengths(self, heading: Heading, rated: Sequence[tuple[Raw, Cell]]) -> None:
        """Read a column that is known to hold strengths, each of the attribute beside it."""
        cells = self._filled([cell for _, cell in rated])
        for cell in cells:
            if amount(cell.text) is None and answer(cell.text) is None:
                raise self._refusal(heading, cell, "is no strength. Write a number, yes or no")
        self._check_answers(heading, cells)
        full = self._full_strength(heading, cells)
        for raw, cell in rated:
            number = amount(cell.text)
            if number == MISSING:
                self.reading.empty += 1
            elif number is not None:
                top = scales.PERCENT if cell.text.endswith("%") else full
                if not 0 <= number <= top * scales.OVERSHOOT:
                    raise self._refusal(heading, cell, f"is outside 0 to {top:g}. {_fix(heading)}")
                self.reading.facts.append(Fact(cell.subject, raw, min(number / top, 1)))
            elif not is_blank(cell.text):
                self.reading.facts.append(Fact(cell.subject, raw, holds=answer(cell.text)))

    def _filled(self, cells: Sequence[Cell]) -> list[Cell]:
        filled = [cell for cell in cells if not is_blank(cell.text)]
        self.reading.empty += len(cells) - len(filled)
        return filled

    def _numbers(self, heading: Heading, cells: list[Cell]) -> None:
        numbers = scales.plain_numbers(cell.text for cell in cells)
        if heading.is_quantity and not heading.scale:
            self._amounts(heading, cells)
            return
        for cell in cells:
            if amount(cell.text) is None and answer(cell.text) is None:
                raise KgzslError(
                    f"The column {heading.name} of {self.reading.path} has numbers, but "
                    f"{cell.text!r} for {cell.subject.name}. Write a number there, or head the "
                    f"column '{heading.name}=' to keep every cell as a value."
                )
        is_binary = {*numbers} <= {0, 1} and not any(cell.text.endswith("%") for cell in cells)
        is_scaled = heading.scale or self.scale
        if is_binary and not heading.scale:
            said = (Cell(subject, _BINARY.get(amount(text), text)) for subject, text in cells)
            self.read(heading, list(said))
        elif not is_scaled and scales.are_values(heading, numbers, self.beside_fractions):
            self._amounts(heading, cells)
        else:
            if not (is_scaled or heading.is_rated or scales.evident_scale(numbers) == 1):
                raise self._unknown_scale(heading, cells)
            self.strengths(heading, list(zip(repeat(Raw(heading.name)), cells)))

    def _amounts(self, heading: Heading, cells: list[Cell]) -> None:
        """Counts and measurements. Whoever has no legs lacks them."""
        self.read_as["values"].append(heading.name)
        counted = Raw(re.sub(r"(?i)^number[ _]of[ _](?=.)", "", heading.name))
        for subject, text in cells:
            said = answer(text)
            if heading.is_countable and amount(text) == MISSING:
                self.reading.empty += 1
            elif said is not None or (heading.is_countable and amount(text) == 0):
                self.reading.facts.append(Fact(subject, counted, holds=bool(said)))
            else:
                value = text.removesuffix(".0")  # as pandas writes the counts of a column with gaps
                self.reading.facts.append(Fact(subject, Raw(value, heading.name), holds=True))

    def _full_strength(self, heading: Heading, cells: list[Cell]) -> float:
        if stated := heading.scale or self.scale:
            return stated
        evident = scales.evident_scale(scales.plain_numbers(cell.text for cell in cells))
        if not evident:
            raise self._unknown_scale(heading, cells)
        if evident != 1:
            self.read_as["percentages"].append(heading.name)
        return evident

    def _check_answers(self, heading: Heading, cells: list[Cell]) -> None:
        """An F may be a sex or a grade, and an x beside ticks is a cross."""
        texts = {cell.text.casefold() for cell in cells}
        for cell in cells:
            text = cell.text.casefold()
            is_lone = text in ("t", "f") and not {"t", "f"} <= texts
            if is_lone or (text == "x" and texts & {"✓", "✔"}):
                raise self._unclear(heading, cell)

    def _words(self, heading: Heading, cells: list[Cell], is_relation: bool) -> None:
        given = [cell for cell in cells if cell.text.casefold() not in ABSENT]
        distinct = {value.casefold() for cell in given for value in listed(cell.text)}
        has_values = is_relation or heading.is_aspect or len(distinct) > _MOST_ANSWERS
        for cell in sorted(given, key=lambda cell: answer(cell.text) is not None):
            is_sure = has_values or all(map(_is_description, listed(cell.text)))
            if not is_sure or _is_hedge(cell.text):
                raise self._unclear(heading, cell)
        self._values(heading, given)
        denials = (cell for cell in cells if cell.text.casefold() in ABSENT)
        self.reading.facts += [Fact(c.subject, Raw(heading.name), holds=False) for c in denials]

    def _values(self, heading: Heading, cells: list[Cell]) -> None:
        for subject, text in cells:
            values = (Raw(value, heading.name) for value in listed(text))
            self.reading.facts += [Fact(subject, raw, holds=True) for raw in values]

    def _unclear(self, heading: Heading, cell: Cell) -> KgzslError:
        return self._refusal(
            heading,
            cell,
            "may be a yes, a no or a value. Write yes or no, or "
            f"'{heading.name}=' for '{heading.name}' to keep every cell as a value",
        )

    def _unknown_scale(self, heading: Heading, cells: list[Cell]) -> KgzslError:
        largest = max(cells, key=lambda cell: scales.plain_numbers([cell.text]))
        problem = f"may be a count or a strength of any scale. {_fix(heading)}"
        return self._refusal(heading, largest, problem)

    def _refusal(self, heading: Heading, cell: Cell, problem: str) -> KgzslError:
        return KgzslError(
            f"{self.reading.path} gives {cell.subject.name} {cell.text!r} for {heading.name}, "
            f"which {problem}."
        )


def listed(cell: str) -> Iterator[str]:
    """The items of a cell. A comma inside a number or brackets separates nothing."""
    items = re.split(r"(?:[;|]|(?<!\d),|,(?!\d))(?![^(]*\))", cell)
    return (item for item in map(str.strip, items) if not is_blank(item))


def _fix(heading: Heading) -> str:
    name = heading.name
    return (
        f"Correct it, give its full strength as in '{name} (0-5)' or every column's with --scale, "
        f"or write '{name}=' to keep counts and measurements as values"
    )


def _is_description(value: str) -> bool:
    """Whether a value is surely no yes or no: it has a digit, or English words that describe."""
    words = re.findall(r"[^\W_]+", value.lower())
    is_english = all(part_of_speech(word) or senses(word, "r") for word in words)
    is_long = len(value) >= _SHORTEST_WORD or part_of_speech(value.lower()) == "a"
    return any(map(str.isdigit, value)) or (bool(words) and is_english and is_long)


def _is_hedge(text: str) -> bool:
    """Whether a cell says how often or how far an attribute holds: "rarely", "not present"."""
    word = text.casefold().removeprefix("not ")
    is_adverb = bool(senses(word, "r")) and not part_of_speech(word)
    return is_adverb or word in _VAGUE or answer(word) is not None
