"""The general nouns, against which a photo's fit to a class or a trait is judged."""

import tomllib
from itertools import chain

from kgzsl import defaults
from kgzsl._util.paths import ONTOLOGIES


def nouns_by_theme() -> dict[str, list[str]]:
    themes = tomllib.loads((ONTOLOGIES / "general-nouns.toml").read_text(encoding="utf-8"))
    return {name: [" ".join(n.split()) for n in nouns.split(",")] for name, nouns in themes.items()}


def general_nouns() -> list[str]:
    return list(chain.from_iterable(nouns_by_theme().values()))


def noun_prompts() -> list[str]:
    return [f"{defaults.PROMPT.format(noun)}." for noun in general_nouns()]
