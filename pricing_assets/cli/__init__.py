"""The `pricing` command."""

import atexit
import gc
import os
import sys

from pricing_assets.algorithms import cores


def prepare_process() -> None:
    """Settle what must be settled before the numerical libraries load."""
    cores.keep_blas_to_one_thread()
    # Importing makes a great many objects that never die. Sweeping them, early and at exit, would
    # take a fifth of a quote's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def hide_scikit_learn() -> None:
    """XGBoost imports it wherever it is installed, which takes longer than a quote."""
    sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]


def main() -> None:
    prepare_process()
    if sys.argv[1:2] == ["quote"]:
        hide_scikit_learn()
        # Pydantic would read every installed package's metadata, in search of plugins.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from pricing_assets.cli.commands import app
    from pricing_assets.cli.terminal import tell
    from pricing_assets.errors import UserError

    try:
        app(prog_name="pricing")
    except (UserError, OSError) as error:
        tell(f"Error: {error}")
        sys.exit(1)
