"""Time a training epoch of a graph learner, and of its plain version."""

import time
from dataclasses import replace
from statistics import median

import torch
from scipy.sparse import block_diag

from benchmarks.plain import PlainDgp, PlainNetwork
from kgzsl import KnowledgeStore
from kgzsl.learn.loop import adam_step
from kgzsl.learn.methods.graph.dgp import dense_network
from kgzsl.learn.methods.graph.gcnz import HIDDEN
from kgzsl.learn.methods.graph.network import plain_network
from kgzsl.learn.problem import Problem
from kgzsl.store.graph import ClassGraph
from kgzsl.store.splits import read_split

_SHAPES = {  # hidden widths, dropout, and the scale of attention
    "azsl-d": ([2048], 0.5, 98.0),
    "azsl-g": (HIDDEN, 0.5, 98.0),
    "gcnz": (HIDDEN, 0.5, 0),
    "sgcn": ([2048], 0.5, 0),
}


def ours(store, model, copies, device):
    task = _task(store, device)
    count, vectors = task.graph.num_nodes(), task.vectors(task.graph.nodes())
    task = replace(
        task,
        hierarchy=ClassGraph(
            [*task.hierarchy.classes] * copies, block_diag([task.hierarchy.parents] * copies, "csr")
        ),
        seen=_in_copies(task.seen, count, copies),
        unseen=_in_copies(task.unseen, count, copies),
        classifiers=task.classifiers.repeat(copies, 1),
        vectors=lambda nodes: vectors[nodes % count],
    )
    network = dense_network(task, 0.5) if model == "dgp" else plain_network(task, *_SHAPES[model])
    return _epoch_time(adam_step(network.encoder.train(), network.loss, 2e-4, 5e-4))


def plain(store, model, copies, device):
    task = _task(store, device)
    network = PlainDgp(task, 0.5) if model == "dgp" else PlainNetwork(task, *_SHAPES[model])
    # The copies are joined here, since the plain versions build their graphs as dense matrices.
    for name, buffer in list(network.named_buffers()):
        if buffer.is_sparse:
            links = _in_copies(buffer.indices(), network.count, copies)
            shape = [copies * network.count] * 2
            joined = torch.sparse_coo_tensor(
                links, buffer.values().repeat(copies), shape
            ).coalesce()
        elif name == "seen":
            joined = _in_copies(buffer, network.count, copies)
        else:
            joined = torch.cat([buffer] * copies)
        setattr(network, name, joined)
    adam = torch.optim.Adam(network.to(device).parameters(), 2e-4, weight_decay=5e-4)

    def step():
        adam.zero_grad()
        loss = network.loss()
        loss.backward()
        adam.step()
        return loss

    return _epoch_time(step)


def _task(path, device):
    store = KnowledgeStore(path)
    seen, unseen = read_split(store, "usual")
    return Problem(seen=seen, unseen=unseen, device=device).task(store)


def _in_copies(nodes, count, copies):
    return torch.cat([nodes + copy * count for copy in range(copies)], dim=-1)


def _epoch_time(step):
    def timed():
        start = time.perf_counter()
        step().item()  # waits for a GPU
        return time.perf_counter() - start

    if (first := timed()) > 5 and not torch.cuda.is_initialized():
        return first
    times = [timed()]
    while sum(times) < 2:
        times.append(timed())
    return median(times)
