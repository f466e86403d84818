"""The loop inside a confined worker: it receives one request at a time and sends a reply of bounded size."""

import re
import socket
import sys
from contextlib import nullcontext
from typing import Any

from pipeline_doctor.engines.clock import FrozenClock
from pipeline_doctor.engines.columns import escape_surrogates
from pipeline_doctor.sandbox import framing, protocol
from pipeline_doctor.sandbox.protocol import ReplyFields
from pipeline_doctor.sandbox.worker.clock_hooks import freeze_clock
from pipeline_doctor.sandbox.worker.error_format import format_error
from pipeline_doctor.sandbox.worker.garbage import collect_new_garbage
from pipeline_doctor.sandbox.worker.request_handler import RequestHandler
from pipeline_doctor.sandbox.worker.run_context import isolate_run

MAX_TEXT_LENGTH = 8_000
HOST_DETAILS = re.compile(
    "|".join(
        [
            *(re.escape(path) + "/" for path in sorted(sys.path, key=len, reverse=True) if len(path) > 1),
            " at 0x[0-9a-f]{6,}",
        ]
    )
)
"""Library paths and memory addresses, which differ between machines and between workers."""


def serve_requests(channel: socket.socket) -> None:
    handler = RequestHandler()
    while True:
        _serve_request(channel, handler)


def _serve_request(channel: socket.socket, handler: RequestHandler) -> None:
    header, payload = framing.receive_message(channel.recv_into, sys.maxsize)
    request = protocol.decode_request(header)
    if isinstance(request, protocol.CodeRequest):
        clock = None if request.as_of_microseconds is None else FrozenClock(request.as_of_microseconds)
        # A function or class defined by the code forms a reference cycle with the run's global variables.
        with isolate_run() as output, freeze_clock(clock) if clock else nullcontext(), collect_new_garbage():
            reply = _handle_request(handler, request, payload)
            printed = "" if output.closed else output.getvalue()
        reply["printed"] = printed
        reply["reads_clock"] = clock is not None and clock.was_read
        reply["is_dirty"] = handler.stateful_reference is not None
    else:
        reply = _handle_request(handler, request, payload)
    raw_text = reply.get("text")
    for field in ("error", "printed", "text"):
        if field in reply:
            reply[field] = _sanitize_text(reply[field])
    if "table" in reply and reply["text"] != raw_text:  # The text contains every string of the table.
        reply["table"] = _sanitize_strings(reply["table"])
    framing.send_message(channel, reply, reply.pop("payload", ()))


def _handle_request(handler: RequestHandler, request: protocol.WorkerRequest, payload: bytearray) -> ReplyFields:
    try:
        return handler.handle_request(request, payload)
    except BaseException as error:
        return {"error": format_error(error, request.code if isinstance(request, protocol.CodeRequest) else "")}


def _sanitize_strings(value: Any) -> Any:
    """Apply `_sanitize_text` to every string in a JSON value."""
    if isinstance(value, str):
        return _sanitize_text(value)
    if isinstance(value, list):
        return [_sanitize_strings(item) for item in value]
    return {key: _sanitize_strings(item) for key, item in value.items()} if isinstance(value, dict) else value


def _sanitize_text(text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        text = f"{text[:MAX_TEXT_LENGTH]}\n[cut: {len(text) - MAX_TEXT_LENGTH:,} more characters]"
    return escape_surrogates(HOST_DETAILS.sub("", text))
