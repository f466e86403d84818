"""Decompresses and decodes a text file."""

import codecs
import gzip
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import IO

import chardet
import numpy as np

from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.context import ReadContext
from pipeline_doctor.pipelines.readers.limits import LIMITS, check_size

ARCHIVE_SUFFIXES = (".gz", ".zip")
_ENCODING_HINT = "set `encoding` to the one it was saved in, such as cp1250, cp1251 or cp932"
# On a short file, chardet cannot tell cp1252 from the other legacy encodings, so those need `encoding`.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_MOJIBAKE_PATTERN = re.compile(r"[^\0-\x7f]{4}|[ÂÃ][\xa1-\xbf]|[£¥¹³¯][a-zà-ÿ]|[a-z][¹¿][a-z]")
"""Sequences that Western European text lacks, and that other encodings produce when they are read as cp1252."""
_SAMPLE_ALIGNMENT = 1024
_MAX_UNCOUNTED_BYTES = 2**27
"""The lines of a larger file are counted before parsing, which could exhaust memory."""


def read_utf8(path: Path, context: ReadContext) -> bytes:
    """Return the content of the file at `path` in UTF-8, without a byte order mark."""
    with _open_decompressed(path) as stream:
        data = stream.read(LIMITS["bytes"] + 1)
    check_size("bytes", len(data))
    if len(data) > _MAX_UNCOUNTED_BYTES:
        check_size("rows", (data.count(b"\n") or data.count(b"\r")) - 1)
    is_ascii = data.isascii()
    start = 0 if is_ascii else int(np.argmax(np.frombuffer(data, np.int8) <= 0))
    encoding = context.source.encoding or _detect_encoding(data, start)
    try:
        # These two are for host names, and take quadratic time.
        if (codec_name := codecs.lookup(encoding).name) in ("idna", "punycode"):
            raise LookupError(encoding)
        if codec_name != "utf-8" or not is_ascii:
            text = data.decode(encoding)
            data = (data if codec_name == "utf-8" else text.encode()).removeprefix(codecs.BOM_UTF8)
    except LookupError:
        raise PipelineError(f"{encoding!r} is not a file encoding; {_ENCODING_HINT}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise PipelineError(f"line {line} is not {encoding} text; {_ENCODING_HINT}") from None
    if b"\0" in data:
        raise PipelineError(f"read as {encoding}, it contains NUL characters; {_ENCODING_HINT}")
    if codec_name == "cp1252" and not context.source.encoding and (match := _MOJIBAKE_PATTERN.search(text)):
        raise PipelineError(f"read as cp1252, it contains {match[0]!r}; {_ENCODING_HINT}")
    context.add_note(f"encoding {codec_name}")
    return data


def _detect_encoding(data: bytes, start: int) -> str:
    """chardet examines a prefix, so its input begins near `start`, the first byte that tells the encodings apart."""
    offset = start // _SAMPLE_ALIGNMENT * _SAMPLE_ALIGNMENT
    encoding = chardet.detect(data[offset : offset + 2**20], include_encodings=_ENCODINGS)["encoding"]
    return "utf-8" if encoding in (None, "ascii") else str(encoding)


@contextmanager
def _open_decompressed(path: Path) -> Iterator[IO[bytes] | BufferedIOBase]:
    if path.suffix.lower() != ".zip":
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
        return
    with zipfile.ZipFile(path) as archive:
        files = [file for file in archive.infolist() if not file.is_dir() and not file.filename.startswith("__MACOSX/")]
        if len(files) != 1:
            raise PipelineError(f"the archive must contain one file, not {len(files)}")
        # The other methods decompress a whole block at once, regardless of the requested size.
        if files[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise PipelineError("the archive must use ordinary (deflate) compression")
        check_size("bytes", files[0].file_size)
        with archive.open(files[0]) as member:
            yield member
