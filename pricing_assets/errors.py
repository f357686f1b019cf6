"""The errors that users see."""

import errno

# Libraries wrap the system's error, and SQLite and DuckDB give only its text. The last is what
# SQLite says when it has no room for the index of its log.
_FULL_DISK = ("No space left", "quota exceeded", "disk is full", "disk I/O error")


class UserError(Exception):
    """Something a user can put right. Its message is shown alone, with no traceback."""


class StorageError(UserError):
    """The warehouse could not be written, which says nothing against the input."""


def in_words(error: BaseException) -> str:
    """One line for a person, whatever raised the error."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The run ran out of memory."
    if is_full_disk(error):
        return "The disk is full or failing. Free some space; what was published is whole."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"{type(error).__name__}: {_first_line(error)}"


def is_full_disk(error: BaseException) -> bool:
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    return is_full or any(words in _first_line(error) for words in _FULL_DISK)


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]
