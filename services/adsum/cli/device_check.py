"""`adsum models check`: proves a device, compares it with the CPU, and times it."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import numpy as np
import typer

from adsum.cli.orl import compose_class, load_orl
from adsum.errors import AdsumError
from adsum.gateway.kit.networks import Networks
from adsum.inference.engine import Engine
from adsum.inference.server import serving
from adsum.inference.settings import InferenceSettings
from adsum.vision import detections
from adsum.vision.align import align, refine
from adsum.vision.arrays import unit
from adsum.vision.locate import find_faces

# int8 on the CPU and fp16 on the GPU both round, and differently.
LEAST_COSINE = 0.98
MOST_PIXELS_APART = 1.0
CALLERS = 8
FACES_A_CALL = 256


def check_device(device: str, seconds: float) -> None:
    settings = InferenceSettings.read(device=device).model_copy(update={"inference_token": None})
    with (
        serving(settings, "127.0.0.1:0") as (_, port),
        closing(Networks(f"127.0.0.1:{port}")) as networks,
        closing(Engine(InferenceSettings.read(device="cpu"))) as cpu,
    ):
        model = networks.model()
        typer.echo(f"Active provider: {model.provider}")
        photo, _ = compose_class([pictures[0] for pictures in load_orl().values()])
        expected, found = (
            refine(photo, detections.landmarks(find_faces(photo, on.detect)), on.find_landmarks)
            for on in (cpu, networks)
        )
        if len(found) != len(expected):
            raise AdsumError(f"It finds {len(found)} faces where the CPU finds {len(expected)}.")
        apart = np.abs(found[:, None] - expected).max(axis=(2, 3)).min(axis=1).max()
        crops = align(photo, expected, model.input_side)
        cosine = (unit(networks.embed(crops, model)) * unit(cpu.embed(crops))).sum(axis=1).min()
        typer.echo(
            f"Against the CPU, on {len(found)} faces: landmarks within {apart:.2f} px, "
            f"embeddings' cosine at least {cosine:.4f}"
        )
        if apart > MOST_PIXELS_APART or not cosine >= LEAST_COSINE:
            raise AdsumError("This device's output differs from the CPU's.")
        batch = np.resize(crops, (FACES_A_CALL, *crops.shape[1:]))
        calls = _calls_a_second(partial(networks.embed, batch, model), seconds)
        typer.echo(f"Embed: {calls * FACES_A_CALL:,.0f} faces a second")
        calls = _calls_a_second(partial(find_faces, photo, networks.detect), seconds)
        typer.echo(f"Detect: {calls * photo.size / 3e6:,.0f} megapixels a second")


def _calls_a_second(call: Callable[[], object], seconds: float) -> float:
    start = time.perf_counter()

    def repeat(_: int) -> int:
        count = 0
        while not count or time.perf_counter() - start < seconds:
            call()
            count += 1
        return count

    with ThreadPoolExecutor(CALLERS) as pool:
        return sum(pool.map(repeat, range(CALLERS))) / (time.perf_counter() - start)
