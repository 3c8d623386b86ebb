"""Compute the features of photos once, and save them."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from kgzsl import defaults
from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError
from kgzsl._util.local_files import locate
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log, track
from kgzsl.datasets import open_photos
from kgzsl.datasets.cluster import has_cluster, on_cluster
from kgzsl.datasets.parts import Parts, is_embedding
from kgzsl.datasets.processes import in_processes
from kgzsl.encoders.backbones import full_name, load_encoder
from kgzsl.encoders.batches import embed_at_once, note_broken
from kgzsl.store.overwriting import check_output


@dataclass(frozen=True)
class Embedding:
    """What `embed` wrote."""

    path: Path
    photos: int
    backbone: str
    unreadable: list[str]

    def __repr__(self) -> str:
        return f"Wrote the {self.backbone} features of {self.photos:,} photos to {self.path}"


def embed(
    folder: StrPath,
    output: StrPath,
    *,
    backbone: str = defaults.BACKBONE,
    device: str = "auto",
    workers: int | None = None,
    ray: str | None = None,
) -> Embedding:
    """Save the features of photos as safetensors, tagged with the backbone.

    `folder` has a folder for each class, or unlabelled photos, or is a table or COCO file.

    Rows go to disk as they are computed, and an interrupted call resumes where it stopped.
    `workers` spreads the work over that many processes: on this machine, or on the Ray cluster at
    the address `ray`, whose machines must all see `folder` at the same path.
    """
    _check_workers(workers, ray, device)
    is_on_ray = bool(workers) and has_cluster(ray)
    output = Path(output)
    if output.suffix != ".safetensors" or output.is_dir() or not output.parent.is_dir():
        raise KgzslError(f"Cannot write {output}. Give a .safetensors file in an existing folder.")
    check_output(output, "file of features", is_embedding)
    data, backbone = open_photos(Path(folder).absolute()), full_name(backbone)
    parts = Parts(data, backbone, output)
    if done := parts.count_done():
        log.info("Resuming after %d photos", done)

    left = (part for part in parts if not parts.is_done(*part))
    if workers and is_on_ray:
        results = on_cluster(left, locate(backbone), device, workers, ray)
    elif workers:
        results = in_processes(left, locate(backbone), device, workers)
    else:
        encoder = load_encoder(backbone, choose_device(device))
        results = ((name, embed_at_once(encoder, paths)) for name, paths in left)

    def saved() -> Iterator[object]:
        for name, batch in results:
            note_broken(batch, data.unreadable, parts.photos)
            parts.save(name, batch)
            yield from (*batch.photos, *batch.broken)

    with closing(results):
        deque(track(saved(), "Reading photos", parts.photos - done), maxlen=0)
    return Embedding(output, parts.join(), backbone, data.unreadable)


def _check_workers(workers: int | None, address: str | None, device: str) -> None:
    if workers and device not in ("auto", "cpu", "cuda"):
        raise KgzslError("Each worker gets a GPU of its own. Give --device auto, cpu or cuda.")
    if workers is None and address:
        raise KgzslError("--ray needs the number of workers to start there. Add --workers N.")
    if workers is not None and workers < 1:
        raise KgzslError(f"Cannot embed with {workers} workers. Give a positive number.")
