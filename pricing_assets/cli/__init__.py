"""The `pricing` command."""

import os
import sys


def prepare_process() -> None:
    """Settle what must be settled before the numerical libraries load."""
    # Our own threads share out the cores; BLAS threads on top of them would oversubscribe.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # XGBoost imports scikit-learn wherever it is installed, which takes longer than a quote.
    sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]


def main() -> None:
    prepare_process()
    from pricing_assets.cli.commands import app
    from pricing_assets.cli.terminal import tell
    from pricing_assets.errors import UserError

    try:
        app(prog_name="pricing")
    except (UserError, OSError) as error:
        tell(f"Error: {error}")
        sys.exit(1)
