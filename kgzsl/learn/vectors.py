"""Node vectors: what each class's text means, as a unit vector."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import torch
from pyoxigraph import NamedNode
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl import defaults
from kgzsl._util.errors import KgzslError, some
from kgzsl._util.local_files import local_name_of, locate
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl.encoders.backbones import reads_text
from kgzsl.encoders.texts import embed_sentences
from kgzsl.encoders.words import embed_names
from kgzsl.learn.prompts import Prompter, Prompts, Worded
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.facts import FACTS
from kgzsl.store.runs import Setting

PROMPTS = "prompts"
TEXTS = (PROMPTS, "gloss", "names")


@dataclass(frozen=True)
class VectorOptions:
    """`train` documents these as `vectors`, `text_encoder`, `prompt` and `templates`."""

    source: StrPath | None = None
    encoder: StrPath | None = None
    prompt: str | None = None
    templates: StrPath | None = None

    def are_prompts(self, by_default: bool) -> bool:
        return self.source == PROMPTS if self.source or self.encoder else by_default


class NodeVectors:
    """Embeds the classes that are asked for.

    `source` is `prompts`, which the `prompter` words for a backbone's text tower; `gloss` (names
    and description) or `names`, for a sentence `encoder`; or a GloVe or word2vec text file.
    """

    def __init__(
        self,
        store: KnowledgeStore,
        classes: Sequence[ClassRef],
        source: str,
        encoder: str,
        device: torch.device,
        prompter: Prompter | None = None,
    ) -> None:
        self._store = store
        self._classes = classes
        self.source = source
        self.encoder = encoder
        self._device = device
        self._prompter = prompter
        self.text = cache(self._text)

    @classmethod
    def create(
        cls,
        store: KnowledgeStore,
        classes: Sequence[ClassRef],
        options: VectorOptions,
        backbone: str,
        device: torch.device,
    ) -> Self:
        are_prompts = options.are_prompts(by_default=reads_text(backbone))
        if are_prompts and reads_text(backbone):
            picture = defaults.PROMPT if options.prompt is None else options.prompt
            prompter = Prompter.create(backbone, picture, options.templates)
            return cls(store, classes, PROMPTS, backbone, device, prompter)
        if are_prompts or options.prompt is not None:
            raise KgzslError(
                f"Prompts need a backbone that reads text, such as {defaults.BACKBONE}, "
                "and no other vectors. Give such a backbone, or leave the prompt out."
            )
        source, encoder = str(options.source or "gloss"), options.encoder or defaults.TEXT_ENCODER
        if source not in TEXTS and not Path(source).is_file():
            raise KgzslError(
                f"There is no file {source!r}. As the vectors give {', '.join(TEXTS)}, "
                "or a GloVe or word2vec text file."
            )
        source = source if source in TEXTS else local_name_of(source)
        encoder = local_name_of(encoder) if Path(encoder).is_dir() else str(encoder)
        return cls(store, classes, source, encoder, device)

    @classmethod
    def of_run(
        cls,
        store: KnowledgeStore,
        classes: Sequence[ClassRef],
        options: Mapping[str, str],
        device: torch.device,
        embedded: Prompts | None = None,
    ) -> Self:
        source = options["vectors"]
        prompter = Prompter.of_run(options, embedded) if source == PROMPTS else None
        return cls(store, classes, source, options["text_encoder"], device, prompter)

    @property
    def options(self) -> dict[str, Setting]:
        """What `of_run` needs."""
        own = {"vectors": self.source, "text_encoder": self.encoder}
        return {**own, **(self._prompter.options if self._prompter else {})}

    def __call__(self, nodes: Tensor) -> Tensor:
        if self._prompter:
            return normalize(self._prompter.embed(self.worded(nodes), self._device).means)
        classes = self._nodes(nodes)
        self._store.classes.lookups.expect(classes)
        if self.source in TEXTS:
            return embed_sentences(list(map(self.text, classes)), self.encoder, self._device)
        return normalize(self._from_word_file(classes))

    @property
    def prompter(self) -> Prompter:
        assert self._prompter, "the caller has checked that the vectors are prompts"
        return self._prompter

    def worded(self, nodes: Tensor, facts: Collection[str] = FACTS) -> Worded:
        return list(self.prompter.word(self._store, self._nodes(nodes), facts))

    def _nodes(self, nodes: Tensor) -> list[NamedNode]:
        return [self._classes[node].node for node in nodes.tolist()]

    def _text(self, node: NamedNode) -> str:
        gloss = self._store.classes.gloss(node) if self.source != "names" else ""
        return ": ".join(filter(None, [", ".join(self._store.classes.names(node)), gloss]))

    def _from_word_file(self, classes: list[NamedNode]) -> Tensor:
        """A class whose words the file lacks takes the vector of its nearest known ancestor."""
        ancestors, label = self._store.classes.ancestors, self._store.classes.label
        needed = list({ancestor for node in classes for ancestor in ancestors(node)})
        embedded = embed_names(
            [self._store.classes.names(node) for node in needed], Path(locate(self.source))
        )
        known = {node: row for node, row in zip(needed, embedded, strict=True) if row is not None}
        donors = {node: next((a for a in ancestors(node) if a in known), None) for node in classes}
        unknown = [label(node) for node in classes if node not in known]
        orphans = [label(node) for node in classes if donors[node] is None]
        if orphans or len(unknown) > len(classes) / 2:
            raise KgzslError(
                f"{self.source} has no vector for {some(orphans or unknown)}. "
                "Give a file with a larger vocabulary, or use the vectors gloss."
            )
        if unknown:
            log.warning("%s lacks %s: each takes an ancestor's vector", self.source, some(unknown))
        return torch.from_numpy(np.stack([known[donors[node] or node] for node in classes]))
