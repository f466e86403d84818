"""Request parsing. A body is JSON whatever its Content-Type, as `curl -d` needs, and is merged with the query."""

import json
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, get_args, get_type_hints, override
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.types import Message, Receive

from pipeline_doctor.server.errors import ApiError, InvalidRequestError
from pipeline_doctor.server.messages import RequestModel


class MergedFieldsRoute(APIRoute):
    """A route whose `fields` parameter, a `RequestModel`, may be sent in the body, the query string or both."""

    @override
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle_request = super().get_route_handler()
        model = get_type_hints(self.endpoint).get("fields")
        if model is None:
            return handle_request

        async def handle_merged_request(request: Request) -> Response:
            fields = merge_query(_parse_body(await request.body()), request, model)
            if request.method == "GET":
                model.parse_fields(fields)  # Encoding as a query string would hide a value of the wrong type.
                query = urlencode({name: value for name, value in fields.items() if value is not None})
                request = Request({**request.scope, "query_string": query.encode()}, request.receive)
            else:
                request = _ParsedRequest(request, fields)
            try:
                return await handle_request(request)
            except RequestValidationError as error:
                errors = [{**item, "loc": item["loc"][1:]} for item in error.errors()]
                raise InvalidRequestError.from_validation_errors(errors, model.model_fields) from None

        return handle_merged_request


class _ParsedRequest(Request):
    """A copy of `request` that presents `fields` to FastAPI as its JSON body."""

    def __init__(self, request: Request, fields: dict[str, Any]) -> None:
        headers = [(b"content-type", b"application/json"), *request.scope["headers"]]
        super().__init__({**request.scope, "headers": headers}, replay_body(b"{}", request.receive))
        self._fields = fields

    @override
    async def json(self) -> dict[str, Any]:
        return self._fields


def merge_query(fields: dict[str, Any], request: Request, model: type[RequestModel]) -> dict[str, Any]:
    """Add the query parameters to `fields`. They are strings, except those that `model` declares as integers."""
    value: str | int
    for name, value in request.query_params.multi_items():
        if (field := model.model_fields.get(name)) and int in (field.annotation, *get_args(field.annotation)):
            with suppress(ValueError):  # Model validation reports it, with the field's name.
                value = int(value)
        if fields.setdefault(name, value) != value:
            raise InvalidRequestError(f"{name[:80]!a} is given twice, with different values")
    return fields


def replay_body(body: bytes, receive: Receive) -> Receive:
    """Return an ASGI `receive` that yields the already consumed `body` first."""
    pending_messages: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_message() -> Message:
        return pending_messages.pop() if pending_messages else await receive()

    return receive_message


def _parse_body(body: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(body) if body.strip() else {}
    except RecursionError:
        raise ApiError("the body is nested too deeply") from None
    except ValueError as error:
        raise ApiError(f"the body is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise InvalidRequestError("the body must be a JSON object")
    return fields
