"""The `pricing` command."""

import sys

from pricing_assets.cli.process import prepare_process


def main() -> None:
    prepare_process()
    from pricing_assets.cli.commands import app
    from pricing_assets.cli.terminal import tell
    from pricing_assets.errors import UserError, in_words

    try:
        app(prog_name="pricing")
    except (UserError, OSError) as error:
        tell(f"Error: {in_words(error)}")
        sys.exit(1)
