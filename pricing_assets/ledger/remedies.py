"""What to tell users about a file that is set aside: text that they can paste."""

import shlex

from pricing_assets.inputs.options import toml_heading, toml_text
from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.ledger.loading import Ledger


def trust_or_forget(ledger: Ledger, section: str, delivery: Delivery) -> str:
    partition, name = ledger.tables.partition, delivery.source_file
    command = ["pricing", "forget", f"--{partition.column}", partition.name, "--file", name]
    if not delivery.is_latest:
        command += ["--version", str(delivery.version)]
    return (
        f"To use it, set trusted_files = [{toml_text(name)}] under "
        f"{toml_heading(section, partition.name)} in pricing.toml. "
        f"To take it back, run `{shlex.join(command)}`."
    )
