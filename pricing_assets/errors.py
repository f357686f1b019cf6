"""The error that users see."""


class UserError(Exception):
    """Something a user can put right. Its message is shown alone, with no traceback."""
