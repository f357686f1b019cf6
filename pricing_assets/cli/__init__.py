"""The `pricing` command."""

import os
import sys
from contextlib import nullcontext

from pricing_assets.cli.process import (
    hide_scikit_learn,
    keep_freed_memory,
    leaving_at_once,
    prepare_process,
)


def main() -> None:
    prepare_process()
    if is_quote := sys.argv[1:2] == ["quote"]:
        hide_scikit_learn()
        keep_freed_memory()
        # Pydantic would read every installed package's metadata, in search of plugins.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from pricing_assets.cli.commands import app
    from pricing_assets.cli.terminal import tell
    from pricing_assets.errors import UserError

    try:
        with leaving_at_once() if is_quote else nullcontext():
            app(prog_name="pricing")
    except (UserError, OSError) as error:
        tell(f"Error: {error}")
        sys.exit(1)
