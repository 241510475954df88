"""Errors as RFC 9457 problem documents."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import ClassVar

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from sqlalchemy.exc import IntegrityError, OperationalError
from sqlalchemy.orm.exc import StaleDataError
from starlette.exceptions import HTTPException

from adsum.errors import AdsumError
from adsum.vision.decode import OversizedPhotoError

MEDIA_TYPE = "application/problem+json"

log = logging.getLogger(__name__)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause, written to be shown to the user.")


class RefusalError(AdsumError):
    status: ClassVar[int]
    headers: Mapping[str, str] = {}
    # Further members of the problem document.
    extensions: Mapping[str, object] = {}


class UnauthenticatedError(RefusalError):
    status = 401
    headers: Mapping[str, str] = {"WWW-Authenticate": "Bearer"}


class ForbiddenError(RefusalError):
    status = 403


class NotFoundError(RefusalError):
    status = 404


class ConflictError(RefusalError):
    status = 409


class TooLargeError(RefusalError):
    status = 413


class InvalidError(RefusalError):
    status = 422


class UnavailableError(RefusalError):
    status = 503

    def __init__(self, detail: str, retry_after: int = 5) -> None:
        super().__init__(detail)
        self.headers = {"Retry-After": str(retry_after)}


class TooManyRequestsError(UnavailableError):
    status = 429


def problem(
    status: int, detail: str, headers: Mapping[str, str] | None = None, **extensions: object
) -> JSONResponse:
    # The detail may quote input that holds half a surrogate pair, which UTF-8 cannot carry.
    detail = detail.encode(errors="replace").decode()
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return JSONResponse(extensions | body.model_dump(), status, headers, MEDIA_TYPE)


def answer_errors(app: FastAPI) -> None:
    for kind in (AdsumError, HTTPException, RequestValidationError, IntegrityError, StaleDataError,
                 OperationalError, Exception):  # fmt: skip
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> JSONResponse:
    match error:
        case RefusalError():
            return problem(error.status, str(error), error.headers, **error.extensions)
        case OversizedPhotoError():
            return problem(413, str(error))
        case AdsumError():
            return problem(422, str(error))
        case HTTPException(__cause__=RefusalError() as cause):  # Raised while reading the body.
            return await _answer(request, cause)
        case HTTPException(status_code=404, detail="Not Found"):
            return problem(404, "There is no such path. A / in a student's id is written %2F.")
        case HTTPException(status_code=405):
            return problem(405, f"This path does not take {request.method}.", error.headers)
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            return problem(422, "; ".join(map(_describe, error.errors()[:10])))
        case IntegrityError() | StaleDataError():
            return problem(409, "Another request changed the same thing just now. Try again.")
        case OperationalError():
            log.warning("The database failed a request: %s", error.orig)
            return await _answer(request, UnavailableError("The database is not available."))
    return problem(500, "The server failed. Its log has the cause.")


def _describe(error: Mapping[str, object]) -> str:
    where = error["loc"]
    assert isinstance(where, tuple | list)
    if error["type"] == "json_invalid":
        return "The body is not valid JSON"
    if tuple(where) == ("body",) and isinstance(error.get("input"), bytes):
        return "The body must be JSON, sent with Content-Type: application/json"
    if tuple(where[:2]) == ("body", "file") and error["type"] in ("missing", "value_error"):
        return "file: send it as multipart/form-data, with a file name, as curl -F file=@NAME does"
    field = ".".join(map(str, where[1:] or where))
    return f"{field}: {str(error['msg']).removeprefix('Value error, ')}"
