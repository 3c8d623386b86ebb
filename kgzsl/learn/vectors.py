"""Node vectors: what each class's text means, as a unit vector."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from pyoxigraph import NamedNode
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl.encoders.sentences import embed_sentences
from kgzsl.encoders.words import embed_names
from kgzsl.store import ClassRef, KnowledgeStore

TEXTS = ("gloss", "names")


class NodeVectors:
    """Embeds the classes that are asked for.

    `source` is `gloss` (names and description), `names`, or a GloVe or word2vec text file.
    """

    def __init__(
        self,
        store: KnowledgeStore,
        classes: Sequence[ClassRef],
        source: str,
        encoder: str,
        device: torch.device,
    ) -> None:
        if source not in TEXTS and not Path(source).is_file():
            raise KgzslError(
                f"There is no file {source!r}. For --vectors give gloss, names, "
                "or a GloVe or word2vec text file."
            )
        self._store = store
        self._classes = classes
        self.source = source if source in TEXTS else str(Path(source).resolve())
        self.encoder = str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder
        self._device = device
        self.text = cache(self._text)

    def __call__(self, nodes: Tensor) -> Tensor:
        classes = [self._classes[node].node for node in nodes.tolist()]
        self._store.classes.lookups.expect(classes)
        if self.source in TEXTS:
            texts = [self.text(node) for node in classes]
            return normalize(embed_sentences(texts, self.encoder, self._device))
        return normalize(self._from_word_file(classes))

    def _text(self, node: NamedNode) -> str:
        gloss = self._store.classes.gloss(node) if self.source == "gloss" else ""
        return ": ".join(filter(None, [", ".join(self._store.classes.names(node)), gloss]))

    def _from_word_file(self, classes: list[NamedNode]) -> Tensor:
        """A class whose words the file lacks takes the vector of its nearest known ancestor."""
        ancestors, label = self._store.classes.ancestors, self._store.classes.label
        needed = list({ancestor for node in classes for ancestor in ancestors(node)})
        embedded = embed_names(
            [self._store.classes.names(node) for node in needed], Path(self.source)
        )
        known = {node: row for node, row in zip(needed, embedded, strict=True) if row is not None}
        donors = {node: next((a for a in ancestors(node) if a in known), None) for node in classes}
        unknown = [label(node) for node in classes if node not in known]
        orphans = [label(node) for node in classes if donors[node] is None]
        if orphans or len(unknown) > len(classes) / 2:
            raise KgzslError(
                f"{self.source} has no vector for {some(orphans or unknown)}. "
                "Give a file with a larger vocabulary, or use --vectors gloss."
            )
        if unknown:
            log.warning("%s lacks %s: each takes an ancestor's vector", self.source, some(unknown))
        return torch.from_numpy(np.stack([known[donors[node] or node] for node in classes]))
