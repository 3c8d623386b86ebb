"""The state of the store, and the steps from an empty one to a run."""

from dataclasses import asdict
from pathlib import Path, PureWindowsPath
from shutil import copyfileobj
from tempfile import TemporaryDirectory

from fastapi import APIRouter, UploadFile

import kgzsl
from kgzsl import defaults
from kgzsl._util.errors import KgzslError
from kgzsl.store.catalogue import Json
from kgzsl.web.server.parameters import Kept, Limited, Served, current
from kgzsl.web.server.workspace import Choice, State

router = APIRouter(prefix="/api", tags=["store"])

_NEXT_STEPS = {
    "empty": {
        "text": "Load your classes: a table with the columns name, parent and description. "
        "Or start from WordNet.",
        "command": "kgzsl load wordnet --root animal",
    },
    "untrained": {
        "text": "Train a run on these classes. It needs no photos.",
        "command": "kgzsl train",
    },
}


@router.get("/status")
def status(workspace: Served, album: Kept, limits: Limited) -> Json:
    """What the store has, and what to do next. `generation` changes with each write."""
    state = workspace.state()
    classes = len(state.catalogue) if state else 0
    stage = "ready" if state and state.run else "untrained" if classes else "empty"
    return {
        "state": stage,
        "next_step": _NEXT_STEPS.get(stage),
        "generation": state and state.store.generation,
        "read_only": workspace.read_only,
        "classes": classes,
        "photos": len(album),
        "confidence": defaults.CONFIDENCE,
        "run": _run(state) if state and state.run else None,
        "limits": asdict(limits),
    }


@router.post("/tables", status_code=201)
def add_table(table: UploadFile, workspace: Served) -> list[dict[str, str]]:
    """Add the classes of a CSV or Excel table of name, parent and description."""
    name = PureWindowsPath(table.filename or "").name  # which splits at either kind of slash
    with workspace.writing() as store, TemporaryDirectory() as folder:
        try:
            with (path := Path(folder, name)).open("xb") as file:
                copyfileobj(table.file, file)
        except (OSError, ValueError) as error:
            raise KgzslError(f"Cannot take a table called {name!r}. Rename it.") from error
        added = kgzsl.add_table(store, path, run=workspace.run)
    return [ref.to_dict() for ref in added]


@router.post("/train")
def train(workspace: Served, album: Kept, limits: Limited) -> Json:
    """Train the default run of a store that has none. It answers when that is done."""
    with workspace.writing() as store:
        if not current(workspace).run:
            kgzsl.train(store, run=workspace.run, device=workspace.device)
    return status(workspace, album, limits)


def _run(state: State) -> Json:
    run, model = state.trained, state.classifier(Choice()).decider.scorer.model
    return {
        "name": run.name,
        "model": run.settings["model"],
        "backbone": run.backbone,
        "seen": len(run.seen),
        "unseen": len(run.unseen),
        "unseen_means": run.unseen_means,
        "stale": run.stale_sources(),
        "explains": model.splits_scores,
        "learns": model.takes_new_classes,
    }
