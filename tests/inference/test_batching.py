from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsum.inference.batching import Batcher, Policy


class Summing:
    def __init__(self):
        self.sizes = []

    def __call__(self, images):
        self.sizes.append(len(images))
        return [images.sum(axis=(1, 2, 3))]


def images(count, seed=0, side=2):
    return np.random.default_rng(seed).integers(256, size=(count, side, side, 3), dtype=np.uint8)


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(2, 3)), min_size=1, max_size=8))
def test_each_caller_gets_its_own_results_from_warmed_shapes_alone(requests):
    network, policy = Summing(), Policy(largest=16, padded_sizes=(4, 16), wait=0.001)
    batches = [images(count, seed, side) for seed, (count, side) in enumerate(requests)]
    with closing(Batcher(2)) as batcher, ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda batch: batcher.run(network, policy, batch), batches))
    for batch, (sums,) in zip(batches, results, strict=True):
        assert np.array_equal(sums, batch.sum(axis=(1, 2, 3)))
    assert set(network.sizes) <= {4, 16}


def test_concurrent_requests_share_a_batch():
    network, policy = Summing(), Policy(largest=8, wait=60)
    with closing(Batcher(2)) as batcher, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: batcher.run(network, policy, images(2, seed)), range(4)))
    assert network.sizes == [8]


def test_a_failure_reaches_its_caller_and_the_worker_lives_on():
    with closing(Batcher(1)) as batcher:
        with pytest.raises(ZeroDivisionError):
            batcher.run(lambda _: 1 / 0, Policy(largest=8), images(1))
        assert len(batcher.run(Summing(), Policy(largest=8), images(3))[0]) == 3
