"""What a run says about the metrics files that it has loaded."""

from pricing_assets.conversion.raw.roles import Role
from pricing_assets.ledger.loading import Ledger


def replacements(ledger: Ledger) -> tuple[int, list[str]]:
    """How many figures this run's files replaced, and sentences on what they did."""
    new = {delivery.arrival: delivery for delivery in ledger.deliveries.new()}
    first = min(new, default=None)
    # A source's first file adds to the other sources' figures, and replaces none.
    openers = {d.source: d.arrival for d in reversed(ledger.deliveries.live())}
    counts = ledger.tables.rows(
        "SELECT replaced_by, count(*) AS n, max(arrival) FROM unused_figures "
        "WHERE replaced_by >= $first AND NOT list_contains($openers::INTEGER[], replaced_by) "
        "GROUP BY replaced_by ORDER BY n DESC, replaced_by",
        first=first,
        openers=list(openers.values()),
    )
    total, sentences = sum(n for _, n, _ in counts), []
    if total:
        most = ", ".join(f"{n:,} by {new[arrival].source_file}" for arrival, n, _ in counts[:3])
        sentences.append(
            f"Replaced {total:,} earlier figure{'s' * (total > 1)} ({most}), which "
            "rejected_metrics keeps as superseded."
        )
    sentences += [
        f"{new[later].source_file} and {new[earlier].source_file} end on the same day, and the "
        "first was taken for the later. If it is not, take it back with `pricing forget --file`."
        for later, _, earlier in counts[:3]
        if new[later].role == Role.RE_EXPORT and earlier in new
    ]
    if repeats := [d.source_file for d in new.values() if d.role == Role.REPEAT]:
        sentences.append(
            f"Changed nothing, as an earlier file had the same rows: {', '.join(repeats)}. To "
            "return to those figures, take the later files back with `pricing forget --file`."
        )
    for old, name, n in ledger.tables.rows(
        "SELECT concat_ws(' / ', old_hotel_id, old_advertiser_id), "
        "concat_ws(' / ', new_hotel_id, new_advertiser_id), count(*) OVER () - 1 "
        "FROM renamed_ids WHERE arrival >= $first ORDER BY ALL LIMIT 1",
        first=first,
    ):
        more = f" renamed_ids lists {n:,} more." if n else ""
        sentences.append(f"{old} is now called {name}, and keeps its history.{more}")
    sources = sorted({d.source or "the market's folder" for d in ledger.deliveries.live()})
    if len(sources) > 1:
        sentences.append(f"Added up: {', '.join(sources)}.")
    return total, sentences
