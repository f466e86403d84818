"""Message framing between a worker and its owner: two lengths, a JSON header, and a payload of raw bytes."""

import json
import socket
import struct
from collections.abc import Callable, Sequence
from typing import Any

from pipeline_doctor.errors import PipelineDoctorError

LENGTH_PREFIX = struct.Struct("<IQ")
MAX_HEADER_BYTES = 4 << 20
EXTRAS_OPTION = "--extras"
"""The argument that makes a fork server load the optional engines."""
READY_MESSAGE = b"ready"
MAX_JOINED_BYTES = 1 << 17
"""A smaller payload is copied into one buffer with its header, which saves system calls."""


class ProtocolError(PipelineDoctorError):
    """The peer closed the channel or sent an invalid message."""


def encode_message(header: Any, payload: Sequence[Any] = ()) -> list[Any]:
    """Return the buffers to send, in order."""
    header_bytes = json.dumps(header).encode()
    payload_size = sum(map(len, payload))
    buffers = [LENGTH_PREFIX.pack(len(header_bytes), payload_size) + header_bytes, *payload]
    return [b"".join(buffers)] if payload_size < MAX_JOINED_BYTES else buffers


def send_message(channel: socket.socket, header: Any, payload: Sequence[Any] = ()) -> None:
    for buffer in encode_message(header, payload):
        channel.sendall(buffer)


def receive_message(read_into: Callable[[memoryview], int], max_payload_bytes: int) -> tuple[bytearray, bytearray]:
    """Return the next message's header and payload."""
    header_size, payload_size = LENGTH_PREFIX.unpack(_read_exactly(read_into, LENGTH_PREFIX.size))
    if header_size > MAX_HEADER_BYTES or payload_size > max_payload_bytes:
        raise ProtocolError(f"header_size={header_size} or payload_size={payload_size} is over its limit")
    return _read_exactly(read_into, header_size), _read_exactly(read_into, payload_size)


def _read_exactly(read_into: Callable[[memoryview], int], size: int) -> bytearray:
    data = bytearray(size)
    remaining = memoryview(data)
    while remaining:
        if not (byte_count := read_into(remaining)):
            raise ProtocolError(f"the channel closed with {len(remaining)} of {size} bytes unread")
        remaining = remaining[byte_count:]
    return data
