"""Finds the modules that every feature's package names alike."""

import importlib
from pathlib import Path
from types import ModuleType

from fastapi import APIRouter


def modules(name: str) -> list[ModuleType]:
    paths = sorted(Path(__file__).parent.glob(f"*/{name}.py"))
    return [importlib.import_module(f"adsum.gateway.{p.parent.name}.{p.stem}") for p in paths]


def routers() -> list[APIRouter]:
    """Every router in a feature's `endpoints.py` or `*_endpoints.py`."""
    members = (member for module in modules("*endpoints") for member in vars(module).values())
    return list({id(each): each for each in members if isinstance(each, APIRouter)}.values())
