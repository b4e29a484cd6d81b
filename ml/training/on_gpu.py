"""Keeps a GPU busy: workers make examples into a large pool there, and each step is one graph."""

import os
from collections.abc import Callable, Iterator
from queue import Queue
from threading import Thread

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from ml.training.recipes import Batch, Recipe

# The GPU learns faster than examples are made, so it sees each several times, far apart.
POOL_SHARE = 0.2
BATCHES_A_PARCEL = 8


class _Parcels(IterableDataset[Batch]):
    def __init__(self, batches: Callable[[Generator], Iterator[Batch]], seed: list[int]) -> None:
        self.batches, self.seed = batches, seed

    def __iter__(self) -> Iterator[Batch]:
        os.nice(10)
        cv2.setNumThreads(1)
        worker = get_worker_info()
        batches = self.batches(np.random.default_rng([*self.seed, worker.id if worker else 0]))
        while True:
            parcel = [next(batches) for _ in range(BATCHES_A_PARCEL)]
            yield tuple(map(torch.cat, zip(*parcel, strict=True)))


class Pool:
    """The newest examples. Every draw fills the same tensors, as a graph needs."""

    def __init__(self, recipe: Recipe, *, seed: list[int], workers: int) -> None:
        self.made, self._size = 0, recipe.large_batch
        self._arrived: Queue[Batch | Exception] = Queue(500)
        self._rows: list[Tensor] = []
        self._batch: Batch = ()
        loader = DataLoader(
            _Parcels(recipe.batches, seed),
            batch_size=None,
            num_workers=workers,
            # OpenGL doesn't survive a fork.
            multiprocessing_context="spawn",
            in_order=False,
        )
        Thread(target=self._receive, args=[loader], daemon=True).start()

    def __iter__(self) -> Iterator[Batch]:
        return self

    def __next__(self) -> Batch:
        while not self.made or not self._arrived.empty():
            if isinstance(parcel := self._arrived.get(), Exception):
                raise parcel
            self._add(parcel)
        chosen = torch.randint(min(self.made, len(self._rows[0])), [self._size], device="cuda")
        for rows, part in zip(self._rows, self._batch, strict=True):
            torch.index_select(rows, 0, chosen, out=part)
        return self._batch

    def _receive(self, loader: DataLoader[Batch]) -> None:
        try:
            for parcel in loader:
                # Copied out of shared memory, which may be small.
                self._arrived.put(tuple(part.clone() for part in parcel))
        except Exception as error:
            self._arrived.put(error)

    def _add(self, parcel: Batch) -> None:
        if not self._rows:
            room = POOL_SHARE * torch.cuda.mem_get_info()[1]
            size = int(room / sum(part[0].nbytes for part in parcel))
            self._rows = [part.new_empty(size, *part.shape[1:], device="cuda") for part in parcel]
            self._batch = tuple(torch.empty_like(rows[: self._size]) for rows in self._rows)
        places = torch.arange(self.made, self.made + len(parcel[0]), device="cuda")
        for rows, part in zip(self._rows, parcel, strict=True):
            rows[places % len(rows)] = part.cuda()
        self.made += len(places)


def as_one_graph(learn: Callable[[Batch], Tensor], batch: Batch) -> Callable[[Batch], Tensor]:
    """Launching thousands of small kernels one by one takes longer than running them."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    finished = torch.cuda.Event(blocking=True)
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            learn(batch)
    with torch.cuda.graph(graph, stream=stream):
        loss = learn(batch)

    def replay(_: Batch) -> Tensor:
        graph.replay()
        # Any other wait would spin, on a core that could be making examples.
        finished.record()
        finished.synchronize()
        return loss

    return replay
