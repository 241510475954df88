"""Shares a network among concurrent requests, in batches that suit the device."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adsum.vision.arrays import Pixels

Outputs = list[NDArray[Any]]
Network = Callable[[Pixels], Outputs]


@dataclass(frozen=True)
class Policy:
    """How a network's images are batched."""

    largest: int
    # A batch is padded up to one of these, so that a GPU sees only shapes it was warmed on.
    padded_sizes: Sequence[int] = ()
    # How long a part-filled batch waits for other requests, in seconds.
    wait: float = 0.0


@dataclass
class _Job:
    network: Network
    policy: Policy
    images: Pixels
    queued_at: float = field(default_factory=time.monotonic)
    result: Future[Outputs] = field(default_factory=Future)

    def joins(self, other: _Job) -> bool:
        return self.network == other.network and self.images.shape[1:] == other.images.shape[1:]


class Batcher:
    """A pool of workers that all the networks share, so together they never exceed the cores."""

    def __init__(self, workers: int) -> None:
        self._jobs: deque[_Job] = deque()
        self._changed = threading.Condition()
        self._closed = False
        for number in range(workers):
            threading.Thread(target=self._work, name=f"batcher-{number}", daemon=True).start()

    def run(self, network: Network, policy: Policy, images: Pixels) -> Outputs:
        """The network's outputs for at least one image, as if they had run as one batch."""
        starts = range(0, len(images), policy.largest)
        jobs = [_Job(network, policy, images[start : start + policy.largest]) for start in starts]
        with self._changed:
            self._jobs.extend(jobs)
            self._changed.notify_all()
        results = [job.result.result() for job in jobs]
        return [np.concatenate(parts) for parts in zip(*results, strict=True)]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _work(self) -> None:
        while jobs := self._next_batch():
            try:
                results = _run_together(jobs)
            except Exception as error:  # The callers get it, and the worker lives on.
                for job in jobs:
                    job.result.set_exception(error)
            else:
                for job, result in zip(jobs, results, strict=True):
                    job.result.set_result(result)

    def _next_batch(self) -> list[_Job]:
        with self._changed:
            while self._jobs or not self._closed:
                if not self._jobs:
                    self._changed.wait()
                    continue
                oldest = self._jobs[0]
                batch, full = self._gather(oldest)
                patience = oldest.queued_at + oldest.policy.wait - time.monotonic()
                if full or patience <= 0:
                    taken = set(map(id, batch))
                    self._jobs = deque(job for job in self._jobs if id(job) not in taken)
                    return batch
                self._changed.wait(patience)
            return []

    def _gather(self, oldest: _Job) -> tuple[list[_Job], bool]:
        batch: list[_Job] = []
        room = oldest.policy.largest
        for job in self._jobs:
            if job.joins(oldest):
                if len(job.images) > room:
                    return batch, True
                batch.append(job)
                room -= len(job.images)
        return batch, room == 0


def _run_together(jobs: list[_Job]) -> list[Outputs]:
    parts = [job.images for job in jobs]
    ends = np.cumsum([len(part) for part in parts])
    size = next((size for size in jobs[0].policy.padded_sizes if size >= ends[-1]), ends[-1])
    if size > ends[-1]:
        parts.append(np.zeros((size - ends[-1], *parts[0].shape[1:]), np.uint8))
    outputs = jobs[0].network(np.concatenate(parts) if len(parts) > 1 else parts[0])
    return [
        [output[end - len(job.images) : end] for output in outputs]
        for job, end in zip(jobs, ends, strict=True)
    ]
