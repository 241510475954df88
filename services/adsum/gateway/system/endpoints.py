from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import select

from adsum.gateway.kit.fields import Reply
from adsum.gateway.kit.routing import OpenRoute, RuntimeDep, api_router

probes = APIRouter(tags=["System"], route_class=OpenRoute)
router = api_router("System")


class Health(Reply):
    status: str = "ok"


class ModelReply(Reply):
    id: str
    name: str
    licence: str
    provider: str = Field(description="The ONNX Runtime provider that is really active.")


@probes.get("/healthz")
async def check_alive() -> Health:
    """Answers while the process runs."""
    return Health()


@probes.get("/readyz")
def check_ready(runtime: RuntimeDep) -> Health:
    """Answers 200 once the database is reachable and inference is warm, and 503 otherwise."""
    with runtime.work() as work:
        work.db.execute(select(1))
    runtime.networks.model(deadline=2)
    return Health()


@router.get("/model")
def get_model(runtime: RuntimeDep) -> ModelReply:
    """The face model in use, and the device that runs it."""
    return ModelReply.model_validate(runtime.networks.model())
