"""Spread the work of `embed` over the workers of a running Ray cluster."""

import json
import logging
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import batched
from pathlib import Path
from typing import Any

from safetensors.torch import load, save

from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError
from kgzsl.datasets.parts import Part
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.batches import Batch, embed_at_once

_WAVE = 500  # parts for each worker that Ray is handed at a time, and so holds in memory


def has_cluster(address: str | None) -> bool:
    """Whether there is a running cluster to use: at `address`, or one that the caller has joined.

    kgzsl starts none, as Ray's address `local` would: a new cluster asks cloud metadata services
    where it runs, and no option prevents that.
    """
    if address and address != "local":
        if not find_spec("ray"):
            raise KgzslError("--ray needs Ray. Install it with: pip install 'ray[data]'")
        return True
    ray = sys.modules.get("ray")
    return bool(ray and ray.is_initialized())


def on_cluster(
    parts: Iterator[Part], backbone: str, device: str, workers: int, address: str | None
) -> Generator[tuple[str, Batch[Path]], None, None]:
    """Each part's features, in any order. Ray restarts a dead worker and repeats its task."""
    tasks = ({"name": name, "photos": _packed(paths)} for name, paths in parts)
    with _connected(address) as ray:
        ray.data.DataContext.get_current().enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)  # it logs to standard output
        for wave in batched(tasks, _WAVE * workers):
            encoded = ray.data.from_items(list(wave), override_num_blocks=len(wave)).map(
                _Encoder,
                fn_constructor_args=[backbone, device],
                compute=ray.data.ActorPoolStrategy(size=workers),
                **_share(ray.cluster_resources(), device, workers),
            )
            try:
                for row in encoded.iter_rows():
                    paths = list(map(Path, json.loads(row["photos"])))
                    features = load(row["features"])["features"]
                    yield row["name"], Batch(paths, features, json.loads(row["broken"]))
            except ray.exceptions.RayError as error:
                cause = str(error).strip().splitlines()[-1]
                raise KgzslError(
                    f"A worker failed ({cause}). Run the command again to resume."
                ) from error


class _Encoder:
    """A worker. It turns the row of a part into the row of its `Batch`."""

    def __init__(self, backbone: str, device: str) -> None:
        self._encoder = load_encoder(backbone, choose_device(device))

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        batch = embed_at_once(self._encoder, map(Path, json.loads(row["photos"])))
        return row | {
            "photos": _packed(batch.photos),
            "features": save({"features": batch.features}),
            "broken": _packed(batch.broken),
        }


def _packed(texts: Iterable[object]) -> str:
    """As ASCII, since a file's name need not be valid Unicode."""
    return json.dumps(list(map(str, texts)))


def _share(resources: dict[str, float], device: str, workers: int) -> dict[str, int]:
    """What each worker reserves. Ray would wait for ever for more than the cluster has."""
    on_gpu = device == "cuda" or (device == "auto" and "GPU" in resources)
    kind = "GPU" if on_gpu else "CPU"
    if (available := int(resources.get(kind, 0))) < workers:
        raise KgzslError(
            f"Each of the {workers} workers needs a {kind}, and the cluster has {available}. "
            "Lower --workers, or choose another --device."
        )
    return {"num_gpus": int(on_gpu), "num_cpus": min(8, int(resources.get("CPU", 0)) // workers)}


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    """Ray, on the cluster that the caller has joined, or else on the one at `address`."""
    import ray

    if ray.is_initialized():
        yield ray
        return
    try:
        ray.init(address, logging_level=logging.WARNING)
    except (ConnectionError, ValueError) as error:
        raise KgzslError(f"Could not reach Ray ({error}). Check --ray.") from error
    try:
        yield ray
    finally:
        ray.shutdown()
