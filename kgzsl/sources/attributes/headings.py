"""What a column's heading says of its cells."""

import re
from typing import NamedTuple

from kgzsl._util.tables import number
from kgzsl.sources.traits.ontology import CUES, LISTS
from kgzsl.sources.traits.relations import split, without_copula
from kgzsl.sources.traits.words import PARTS, base, is_noun, part_of_speech

# "stripes (%)", "stripes (0-5)", "stripes (1 to 5)", "stripes (out of 5)"
_SCALE = re.compile(r"(.+?) ?[(\[](?:%|(?:[01] ?(?:-|\u2013|to) ?|out of )([1-9][\d.,]*))[)\]]")
_UNITS = "kg|g|mg|t|lbs?|oz|km|m|cm|mm|µm|ft|in|ml|l|s|h|years|days|km/h|mph|°[CF]|V|W|[$€£]"
_UNIT = re.compile(rf".+(?:[(\[](?:{_UNITS})[)\]]|_(?:{_UNITS})| (?:kg|cm|mm))")
_COUNTING = {"number", "num", "count"}
_MEASURES = {"length", "height", "width", "depth", "diameter", "weight", "mass", "price", "age"}


class Heading(NamedTuple):
    """An attribute's name, without what it says of the cells below it."""

    name: str
    scale: float | None = None  # the full strength, from "stripes (0-5)"
    literal: bool = False  # from "grade=": every cell is a value

    @classmethod
    def parse(cls, text: str) -> "Heading":
        if text.endswith("=") and (name := text.rstrip("= ")):
            return cls(name, literal=True)
        if scaled := _SCALE.fullmatch(text):
            return cls(scaled[1], number(scaled[2] or "100"))
        return cls(text)

    @property
    def _words(self) -> list[str]:
        return without_copula(split(self.name))[1] or [""]

    @property
    def is_aspect(self) -> bool:
        """Whether it asks which, as "wing colour" and "habitat" do, and not whether."""
        words = self._words
        return self.literal or " ".join(words) in CUES or words[-1] in {*CUES, "material"}

    @property
    def is_quantity(self) -> bool:
        """Whether it says that its numbers count or measure, which "high price" does not."""
        *before, last = words = self._words
        measures = last in _MEASURES and "a" not in map(part_of_speech, before)
        return measures or bool(_COUNTING & {words[0], last} or _UNIT.fullmatch(self.name))

    @property
    def is_countable(self) -> bool:
        """Whether it names things that are counted, as legs are and stripes are not."""
        last = self._words[-1]
        return base(last, "n") != last and is_noun(last) and not self.is_rated

    @property
    def is_rated(self) -> bool:
        """Whether a number can only say how far it applies: "furry", "stripes", "mane"."""
        last = self._words[-1]
        stem = base(last, "n")
        is_single_part = stem == last and stem in PARTS
        return part_of_speech(last) == "a" or is_single_part or stem in LISTS["coat"]
