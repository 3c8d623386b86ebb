"""The page itself."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from pathlib import Path

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.classify.metrics import Evaluation
from kgzsl.classify.results import Predictions
from kgzsl.explain.explanation import Explanation
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.overwriting import check_output
from kgzsl.web.content import Content


class Report:
    """Results from `store` as one HTML page, which needs no other file and no network.

    `classes` can be looked up in it even if no result mentions them.
    """

    def __init__(
        self,
        store: KnowledgeStore,
        explanations: Sequence[Explanation] = (),
        predictions: Predictions | None = None,
        evaluation: Evaluation | None = None,
        *,
        classes: Sequence[ClassRef] = (),
        run: Run | None = None,
        templates: StrPath | None = None,
    ) -> None:
        self.explanations = explanations
        self.predictions = predictions
        self.evaluation = evaluation
        self._store = store.snapshot()
        self._templates = Templates(templates)
        if predictions is not None:
            run = predictions.run
        elif not run and explanations and explanations[0].run:
            run = Run(self._store, explanations[0].run, quiet=True)
        self.run = run
        self._classes = [ref.node for ref in classes]
        if run and len(explanations) >= len(run.unseen):  # it is a report on the whole run
            self._classes += run.seen

    @property
    def unreadable(self) -> list[str]:
        """The photos that were left out."""
        parts = (part for part in (self.predictions, self.evaluation) if part is not None)
        return list(dict.fromkeys(photo for part in parts for photo in part.unreadable))

    @cached_property
    def html(self) -> str:
        content = Content(self._store, self.run)
        data = content.data(
            self.explanations, self.predictions or (), self.evaluation, self._classes
        )
        return self._templates.render(
            "report/page.html", data=data, run=self.run, unreadable=len(self.unreadable)
        )

    def save(self, path: StrPath) -> None:
        """Write the page. Of existing files, only an earlier report is overwritten."""
        mark = "<title>kgzsl report"
        check_output(Path(path), "report", lambda file: mark.encode() in file.read_bytes())
        html = self.html if mark in self.html else f"{self.html}<!-- {mark} -->\n"  # own template
        try:
            Path(path).write_text(html, encoding="utf-8", errors="replace")
        except OSError as error:
            raise KgzslError(
                f"Cannot write {path}: {error.strerror}. Choose another path."
            ) from error

    def __repr__(self) -> str:
        counts = {
            "classes explained": len(self.explanations),
            "photos shown": len(self.predictions or ()),
            "photos evaluated": self.evaluation.photos if self.evaluation else 0,
        }
        return f"Report ({', '.join(f'{name}: {n:,}' for name, n in counts.items() if n)})"

    def _repr_html_(self) -> str:
        """In a frame, so that the page's styles and the notebook's leave each other alone."""
        return (
            '<iframe title="kgzsl report" sandbox="allow-scripts" '
            f'style="width:100%;height:720px;border:0" srcdoc="{escape(self.html)}"></iframe>'
        )
