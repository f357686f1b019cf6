"""From bytes to text."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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


@contextmanager
def as_text(file: IO[bytes], sample: bytes, code_page: str | None) -> Iterator[TextIOWrapper]:
    """The file from its start, in the sample's encoding and with line feeds for line ends.

    The user's `code_page` holds for text that is not Unicode.
    """
    file.seek(0)
    try:
        with ExitStack() as stack:
            _, found = ftfy.guess_bytes(sample)
            text = TextIOWrapper(file, found if found.startswith("utf") else code_page or found)
            stack.callback(text.detach)
            yield text
    except UnicodeDecodeError as error:
        raise UserError(
            f"it is incomplete, or not {error.encoding} text throughout. Copy it again, save it "
            "as UTF-8, or correct the encoding setting."
        ) from error
