"""Spread the work of `embed` over processes on this machine."""

from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path

import torch
from loky import ProcessPoolExecutor, cpu_count

from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError
from kgzsl.datasets.parts import Part
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.batches import Batch, embed_at_once


def in_processes(
    parts: Iterator[Part], backbone: str, device: str, workers: int
) -> Generator[tuple[str, Batch[Path]], None, None]:
    """Each part's features, in any order.

    Each worker is a pool of its own, so that it keeps to one GPU. Unlike Python's pools, loky's do
    not run the caller's script again.
    """
    threads = {"OMP_NUM_THREADS": str(max(1, cpu_count() // workers))}
    devices = {ProcessPoolExecutor(1, env=threads): own for own in _devices(device, workers)}
    running: dict[Future[Batch[Path]], tuple[str, ProcessPoolExecutor]] = {}

    def give_next_part(worker: ProcessPoolExecutor) -> None:
        if part := next(parts, None):
            name, paths = part
            running[worker.submit(_embed, backbone, devices[worker], paths)] = name, worker

    try:
        for worker in devices:
            give_next_part(worker)
        while running:
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                name, worker = running.pop(done)
                give_next_part(worker)
                yield name, done.result()
    except BrokenExecutor as error:
        raise KgzslError(
            "A worker died, perhaps for lack of memory. "
            "Run the command again to resume, with fewer --workers."
        ) from error
    finally:
        for worker in devices:
            worker.shutdown(kill_workers=True)


def _devices(device: str, workers: int) -> list[str]:
    if choose_device(device).type == "cpu":
        return ["cpu"] * workers
    if (available := torch.cuda.device_count()) < workers:
        raise KgzslError(
            f"Each of the {workers} workers needs a GPU, and this machine has {available}. "
            "Lower --workers, or choose another --device."
        )
    return [f"cuda:{number}" for number in range(workers)]


def _embed(backbone: str, device: str, paths: list[Path]) -> Batch[Path]:
    return embed_at_once(load_encoder(backbone, torch.device(device)), paths)
