"""The general nouns, against which a photo's fit to a class or a trait is judged."""

import tomllib

from kgzsl import defaults
from kgzsl._util.paths import ONTOLOGIES


def general_nouns() -> list[str]:
    themes = tomllib.loads((ONTOLOGIES / "general-nouns.toml").read_text(encoding="utf-8"))
    return [" ".join(noun.split()) for theme in themes.values() for noun in theme.split(",")]


def noun_prompts() -> list[str]:
    return [f"{defaults.PROMPT.format(noun)}." for noun in general_nouns()]
