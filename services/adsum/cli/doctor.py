"""Checks an installation, with the settings that its services have."""

from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from pathlib import Path

import typer

from adsum.errors import AdsumError
from adsum.gateway.kit.networks import Networks
from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.operations import checks
from adsum.gateway.settings import GatewaySettings
from adsum.inference.engine import Engine
from adsum.inference.sessions import CUDA, has_gpu
from adsum.inference.settings import InferenceSettings


def run_doctor(data_dir: Path | None) -> bool:
    """Whether nothing failed."""
    settings = GatewaySettings.read(data_dir=data_dir)
    remote = "inference_address" in settings.model_fields_set
    model = cache(partial(_served_model, settings) if remote else _local_model)
    chains: list[dict[str, Callable[[], str]]] = [
        {
            "database": partial(checks.database, settings),
            "keys": partial(checks.encryption_keys, settings),
            "store": partial(checks.store, settings),
        },
        {"models": lambda: f"{model()[0]} is ready", "gpu": lambda: _gpu(model()[1], remote)},
        {"mail": partial(checks.mail, settings)},
        {"address": partial(checks.public_url, settings)},
    ]
    passed = [_run_chain(chain) for chain in chains]
    return all(passed)


def _run_chain(chain: dict[str, Callable[[], str]]) -> bool:
    """Each check needs those before it."""
    failed = None
    for name, check in chain.items():
        try:
            verdict, text = ("skip", f"Mend the {failed} first.") if failed else ("ok", check())
        except checks.AdviceError as advice:
            verdict, text = "warn", str(advice)
        except AdsumError as error:
            verdict, text, failed = "FAIL", str(error), name
        typer.echo(f"{verdict:5}{name:10}{' '.join(text.split())}")
    return not failed


def _served_model(settings: GatewaySettings) -> tuple[str, str]:
    with closing(Networks(settings.inference_address, settings.inference_token)) as networks:
        try:
            model = networks.model(deadline=10)
        except UnavailableError as error:
            raise AdsumError(
                f"{str(error).removesuffix(' Try again.')} Check that `adsum inference` runs at "
                f"{settings.inference_address}, with the same ADSUM_INFERENCE_TOKEN."
            ) from error
    return model.name, model.provider


def _local_model() -> tuple[str, str]:
    with closing(Engine(InferenceSettings.read())) as engine:
        engine.warm()
        return engine.manifest.name, engine.provider


def _gpu(provider: str, remote: bool) -> str:
    if provider != CUDA and not remote and has_gpu():
        raise checks.AdviceError(
            "There is an NVIDIA GPU, and it is not used. Install the `cuda` extra, and set "
            "ADSUM_DEVICE=cuda to see what else it lacks."
        )
    return f"inference runs on {provider}"
