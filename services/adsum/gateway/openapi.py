"""Completes the OpenAPI document with what every route shares."""

from typing import Any

from adsum.gateway.idempotency.replay import HEADER, KEY_PATTERN
from adsum.gateway.kit.problems import MEDIA_TYPE, Problem

DESCRIPTION = """\
Class attendance from one photo. Errors are RFC 9457 problem documents whose `detail` names the
cause. Uploads are multipart, in a field named `file`. In a path, percent-encode a `student_id`.
"""

_PROBLEMS = {
    "400": "The body could not be parsed.",
    "401": "The key is missing or not valid.",
    "403": "The caller lacks the permission.",
    "404": "There is no such thing, or it belongs to a course that the caller cannot see.",
    "408": "The body stopped arriving.",
    "409": "The request conflicts with the present state.",
    "413": "The upload is past a limit of bytes or pixels.",
    "422": "The input is not usable.",
    "429": "The caller is past the rate limit. See `Retry-After`.",
    "503": "The service is busy, or a part of it is down. See `Retry-After`.",
}

_IDEMPOTENCY_KEY = {
    "name": HEADER,
    "in": "header",
    "required": False,
    "description": "Sent again within 24 hours, a request gets its first reply and does nothing.",
    "schema": {"type": "string", "pattern": KEY_PATTERN},
}


def complete(document: dict[str, Any], guarded: set[str]) -> dict[str, Any]:
    """`guarded` holds the ids of the operations that need a key."""
    components = document["components"]
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    components["schemas"]["Problem"] = Problem.model_json_schema()
    components["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    components["responses"] = {
        f"Problem{status}": {"description": meaning, "content": content}
        for status, meaning in _PROBLEMS.items()
    }
    for operations in document["paths"].values():
        for method, operation in operations.items():
            operation["security"] = [{"bearer": []}] if operation["operationId"] in guarded else []
            for status in _PROBLEMS:
                operation["responses"][status] = {"$ref": f"#/components/responses/Problem{status}"}
            if method == "post" and operation["security"]:
                operation.setdefault("parameters", []).append(_IDEMPOTENCY_KEY)
    # Client generators recognise a file by OpenAPI 3.0's word for it.
    for schema in components["schemas"].values():
        for field in schema.get("properties", {}).values():
            if "contentMediaType" in (value := field.get("items", field)):
                value["format"] = "binary"
    return document
