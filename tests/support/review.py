"""An outage of the inference service, the passing of time, and selfies."""

import io
import socket
from contextlib import closing, contextmanager
from datetime import timedelta

from PIL import Image
from sqlalchemy import select

from adsum.gateway.kit.networks import Networks
from tests.support.faces import portrait

# Person 0's pictures that face these ways.
POSES = {"front": 0, "left": 5, "right": 4}


def selfie(pose):
    return portrait(0, POSES[pose])


@contextmanager
def inference_down(gateway):
    """Points the gateway at a port that is held, and on which nothing listens."""
    runtime, working = gateway.runtime, gateway.runtime.networks
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with closing(Networks(f"127.0.0.1:{held.getsockname()[1]}")) as runtime.networks:
            try:
                yield
            finally:
                runtime.networks = working


def age(gateway, column, days, *where):
    """Moves a time in these rows back, which leaves other tests' rows as they are."""
    with gateway.runtime.work() as work:
        for row in work.db.scalars(select(column.class_).where(column.is_not(None), *where)).all():
            setattr(row, column.key, getattr(row, column.key) - timedelta(days=days))


def review_of(session, api=None):
    return (api or session.api).call("GET", f"{session.path}/review")


def picture(api, url):
    reply = api.get(url.removeprefix("/v1"))
    assert reply.status_code == 200, reply.text
    return Image.open(io.BytesIO(reply.content))
