"""The median time for one photo: of the warm encoder alone, and of a request to `kgzsl serve`."""

import time
from pathlib import Path
from statistics import median

import httpx
import torch

from kgzsl import KnowledgeStore, Run
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.batches import frame_of
from tests.serve.running import process


def _typical(work, inputs):
    """The first input only warms it up. No photo comes twice."""
    times = []
    for each in inputs:
        start = time.perf_counter()
        work(each)
        times.append(time.perf_counter() - start)
    return median(times[1:])


def encoder(store, folder, device, is_exact):
    """Its photos are decoded beforehand."""
    model = load_encoder(Run(KnowledgeStore(store)).backbone, torch.device(device))
    model = model if is_exact else model.approximate
    frames = [frame_of(model, path) for path in sorted(Path(folder).glob("*.jpg"))]
    return _typical(lambda frame: model.encode([frame]), frames)


def served(store, folder, device, path):
    files = [(file.name, file.read_bytes()) for file in sorted(Path(folder).glob("*.jpg"))]
    with (
        process(KnowledgeStore(store), "--device", device) as (_, url),
        httpx.Client(base_url=url, timeout=300, trust_env=False) as client,
    ):
        return _typical(lambda f: client.post(path, files={"photos": f}).raise_for_status(), files)
