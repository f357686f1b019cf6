"""The `pricing` command."""

import sys

from pricing_assets.cli.process import prepare_process


def main() -> None:
    prepare_process()
    from pricing_assets.cli.commands import app
    from pricing_assets.cli.terminal import tell
    from pricing_assets.errors import UserError, in_words, is_full_disk

    try:
        app(prog_name="pricing")
    except Exception as error:
        if not (isinstance(error, UserError | OSError) or is_full_disk(error)):
            raise
        tell(f"Error: {in_words(error)}")
        sys.exit(1)
