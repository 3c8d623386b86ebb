"""Word each class's facts as prompts, and embed those with a backbone's text tower."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from jinja2 import StrictUndefined
from jinja2.sandbox import SandboxedEnvironment
from pyoxigraph import NamedNode
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl._util.templates import TemplateFolder, template_errors
from kgzsl.encoders.texts import embed_prompts
from kgzsl.model.blend import text_vectors
from kgzsl.model.scoring import digests
from kgzsl.store import KnowledgeStore
from kgzsl.store.facts import FACTS, class_facts
from kgzsl.store.runs import Setting
from kgzsl.store.vocab import is_synset

# Chosen on training photos; see docs/accuracy.md. A description that is all about looks says most.
# A few clauses out of other prose, or a dictionary's gloss, say far less.
_WEIGHTS = {"name": 0.5, "parent": 1.0, "description": 0.5, "attributes": 0.5}
_CAPTION_WEIGHT = 2.5
_DICTIONARY_NAME_WEIGHT = 2.0  # a backbone knows most of WordNet's names as they stand


class Prompt(NamedTuple):
    text: str
    weight: float


Worded = Sequence[Mapping[str, Prompt]]  # each class's prompts, by fact


def shares(prompts: Worded) -> Tensor:
    """Classes by `FACTS`: each prompt's share of its class's text vector."""
    weights = [[own[f].weight if f in own else 0.0 for f in FACTS] for own in prompts]
    return normalize(torch.tensor(weights), p=1)


@dataclass(frozen=True)
class Prompts:
    """The embedded prompts of some classes. `BlendModel` describes the arrays."""

    vectors: Tensor
    keys: Tensor
    rows: Tensor
    shares: Tensor

    @property
    def means(self) -> Tensor:
        """Each class's text vector. It is shorter where its prompts disagree."""
        return text_vectors(self.vectors, self.rows, self.shares)


@dataclass(frozen=True)
class Prompter:
    """`picture` has `{}` for the class's name. `templates` has Jinja source for each of `FACTS`."""

    backbone: str
    picture: str
    templates: Mapping[str, str]
    embedded: Prompts | None = None  # by an earlier run, which spares a cache that lacks them

    @classmethod
    def create(cls, backbone: str, picture: str, templates: StrPath | None) -> Self:
        if picture.count("{}") != 1:
            raise KgzslError(
                f"The prompt {picture!r} needs one {{}} for the class's name, "
                "as in 'an aerial photo of a {}'."
            )
        folder = TemplateFolder(templates)
        return cls(backbone, picture, {f: folder.source(f"prompts/{f}").strip() for f in FACTS})

    @classmethod
    def of_run(cls, options: Mapping[str, str], embedded: Prompts | None) -> Self:
        templates = {fact: options[f"{fact}_template"] for fact in FACTS}
        return cls(options["backbone"], options["prompt"], templates, embedded)

    @property
    def options(self) -> dict[str, Setting]:
        """What `of_run` needs, but for the backbone."""
        return {"prompt": self.picture, **{f"{f}_template": t for f, t in self.templates.items()}}

    def word(
        self, store: KnowledgeStore, nodes: Sequence[NamedNode], facts: Collection[str] = FACTS
    ) -> Iterator[dict[str, Prompt]]:
        environment = SandboxedEnvironment(undefined=StrictUndefined)
        compiled = {}
        for fact, source in self.templates.items():
            with template_errors(f"prompts/{fact}"):
                compiled[fact] = environment.from_string(source)
        store.classes.lookups.expect(nodes)
        for node in nodes:
            known = class_facts(store.classes, node)
            slots = vars(known) | {"picture": self._picture_of}
            weights = _WEIGHTS | ({"description": _CAPTION_WEIGHT} if known.is_caption else {})
            weights |= {"name": _DICTIONARY_NAME_WEIGHT} if is_synset(node) else {}
            prompts = {}
            for fact in known.given(facts):
                with template_errors(f"prompts/{fact}"):
                    text = " ".join(compiled[fact].render(slots).split())
                prompts[fact] = Prompt(text, weights[fact])
            yield prompts

    def embed(self, prompts: Worded, device: torch.device, others: Sequence[str] = ()) -> Prompts:
        """The first vectors are those of some `others`, which belong to no class."""
        texts = (each.text for own in prompts for each in own.values())
        distinct = list(dict.fromkeys([*others, *texts]))
        row_of = {text: row for row, text in enumerate(distinct)}
        rows = [[row_of[own[f].text] if f in own else 0 for f in FACTS] for own in prompts]
        vectors, keys = self.vectors(distinct, device), digests(distinct)
        return Prompts(vectors, keys, torch.tensor(rows), shares(prompts))

    def embedded_rows(self) -> dict[int, Tensor]:
        """The earlier run's vectors, by key."""
        earlier = self.embedded
        return dict(zip(earlier.keys.tolist(), earlier.vectors, strict=True)) if earlier else {}

    def vectors(self, texts: Sequence[str], device: torch.device) -> Tensor:
        """In half precision, which is finer than the text tower's own rounding."""
        known, keys = self.embedded_rows(), digests(texts).tolist()
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            vectors = embed_prompts(list(new.values()), self.backbone, device).half()
            known |= dict(zip(new, vectors, strict=True))
        return torch.stack([known[key] for key in keys])

    def _picture_of(self, name: str) -> str:
        return self.picture.rstrip(". ").replace("{}", name)
