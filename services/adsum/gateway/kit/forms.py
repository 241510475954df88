"""Refuses the parts of an upload that its route would pass over in silence."""

from typing import get_origin

from fastapi import Request

from adsum.gateway.kit.problems import InvalidError


async def check_form(request: Request) -> None:
    """FastAPI keeps only the last of two files, and ignores a field that it does not know."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return
    declared = request.scope["route"].dependant.body_params
    kinds = {field.alias: get_origin(field.field_info.annotation) for field in declared}
    if "file" not in kinds:
        return
    form = await request.form()
    for name in form:
        if name not in kinds:
            raise InvalidError(
                f"{name[:60]}: this form takes only {' and '.join(kinds)}. Options go in the query."
            )
        if kinds[name] is not list and len(form.getlist(name)) > 1:
            raise InvalidError(f"{name}: send one in each request.")
