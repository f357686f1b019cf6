"""From bytes to text."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import IO

import ftfy

from pricing_assets.errors import UserError

_CHUNK_BYTES = 1 << 22


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    """The file from its start, in pieces that do not end inside a character."""
    file.seek(0)
    while chunk := file.read(_CHUNK_BYTES):
        while not chunk[-1:].isascii() and len(chunk) < _CHUNK_BYTES + 1000:
            if not (more := file.read(2)):
                break
            chunk += more
        yield chunk


def encoding_of(sample: bytes, code_page: str | None) -> str:
    """The encoding of a chunk. The user's `code_page` holds for text that is not Unicode."""
    _, found = ftfy.guess_bytes(sample)
    return code_page if code_page and not found.startswith("utf") else found


@contextmanager
def as_text(file: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    """The file from its start, with every kind of line end as a line feed."""
    file.seek(0)
    text = TextIOWrapper(file, encoding)
    try:
        yield text
    except UnicodeError as error:
        raise UserError(
            f"it is not {encoding} text throughout. Save it as UTF-8, or correct the encoding "
            "setting."
        ) from error
    finally:
        text.detach()
