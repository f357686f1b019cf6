"""What to tell users about a file that is set aside: text that they can paste."""

import json
import re
import shlex

from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.ledger.loading import Ledger


def heading(section: str, name: str) -> str:
    """A partition's heading in pricing.toml, such as `[cities."st. paul"]`."""
    return f"[{section}.{name if re.fullmatch('[A-Za-z0-9_-]+', name) else _quoted(name)}]"


def trust_or_forget(ledger: Ledger, section: str, delivery: Delivery) -> str:
    partition, name = ledger.tables.partition, delivery.source_file
    command = ["pricing", "forget", f"--{partition.column}", partition.name, "--file", name]
    if not delivery.is_latest:
        command += ["--version", str(delivery.version)]
    return (
        f"To use it, set trusted_files = [{_quoted(name)}] under "
        f"{heading(section, partition.name)} in pricing.toml. "
        f"To take it back, run `{shlex.join(command)}`."
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
