"""The errors that users see."""

import errno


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
    # Libraries wrap the system's error, and SQLite and DuckDB give only its text.
    text = str(error).strip().partition("\n")[0]
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    if is_full or "No space left" in text or "disk is full" in text:
        return "The disk is full. Free some space; what was published is whole."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"{type(error).__name__}: {text}"
