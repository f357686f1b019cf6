"""The files that lay unused in a market's folder when its warehouse was upgraded.

Formats 1 and 2 went by names, so such a file may be a backup. It is listed, and not even read.
"""

from pricing_assets.conversion.raw.roles import Role
from pricing_assets.conversion.raw.selection import is_named
from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.ledger.loading import Ledger

# Format 1 has no details, and did not build again for a file that it passed over.
_LAST_LOOK = """
    SELECT epoch(built_at_utc)
    FROM store.meta.builds
    WHERE partition_name = $market AND step = 'load_metrics' AND details IS NOT NULL
"""


def hold_back(ledger: Ledger, trusted_files: list[str]) -> list[Delivery]:
    live = ledger.deliveries.live()
    migrated = [delivery for delivery in live if delivery.series]
    if migrated and not migrated[0].role:  # the first run gives each a role
        for delivery in _there_before(ledger, migrated):
            delivery.role = Role.PASSED_OVER
    return [d for d in live if d.role == Role.PASSED_OVER and d.source_file not in trusted_files]


def _there_before(ledger: Ledger, migrated: list[Delivery]) -> list[Delivery]:
    unnamed = [
        delivery
        for delivery in ledger.deliveries.new()
        if "/" not in delivery.source_file and not is_named(delivery.source_file)
    ]
    last_look = ledger.tables.value(_LAST_LOOK, market=ledger.run.partition) or 0
    seen = {file.name for file in ledger.run.files if file.path.stat().st_ctime <= last_look}
    if seen:
        return [delivery for delivery in unnamed if delivery.source_file in seen]
    # In a home that was copied every file looks new, so only the old rule of names is left.
    if all(is_named(delivery.source_file) for delivery in migrated):
        return unnamed
    return [delivery for delivery in unnamed if delivery.source_file.lower().endswith(".txt")]
