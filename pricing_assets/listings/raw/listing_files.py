"""Which listings file stands for each date."""

import json
from datetime import date
from itertools import combinations

from pricing_assets.errors import UserError
from pricing_assets.ledger.loading import Ledger, write_rows
from pricing_assets.ledger.remedies import trust_or_forget
from pricing_assets.listings.raw.settings import CityLoading
from pricing_assets.listings.raw.snapshot import BY_NAME
from pricing_assets.listings.raw.tables import LISTING_FILES, PRICE_REASONS
from pricing_assets.listings.raw.trust import Candidate, raise_objections
from pricing_assets.warehouse.reader import sql_beside

DAYS_APART = 45
"""How far the dates of one download's files can differ, as when it is named for its month."""


def choose_files(ledger: Ledger, settings: CityLoading) -> None:
    candidates = _without_cut_copies(ledger, _candidates(ledger), settings)
    _date_twins_alike(candidates)
    raise_objections(candidates, settings.trusted_files)
    for candidate in candidates:
        candidate.delivery.set_aside = candidate.objection and (
            f"{candidate.objection} {trust_or_forget(ledger, 'cities', candidate.delivery)}"
        )
    priced = [candidate for candidate in candidates if candidate.delivery.n_usable]
    if priced and all(candidate.objection for candidate in priced):
        only_choice = priced[0]
        only_choice.delivery.set_aside = (
            f"{only_choice.objection} It is modelled only because no other snapshot can be."
        )
        only_choice.objection = None

    by_day: dict[date, list[Candidate]] = {}
    for candidate in candidates:
        by_day.setdefault(candidate.day, []).append(candidate)
    chosen = [_best(ledger, rivals) for rivals in by_day.values()]
    write_rows(ledger.tables, LISTING_FILES, map(_row, chosen))


def _candidates(ledger: Ledger) -> list[Candidate]:
    select = sql_beside(__file__, "listing_extents")
    found = ledger.tables.rows(select, price_reasons=list(PRICE_REASONS))
    extents = {content: extent for content, *extent in found}
    candidates = []
    for delivery in ledger.deliveries.live("listings"):
        facts = json.loads(delivery.facts)
        day = facts["snapshot_date"] or str(delivery.arrived_on)
        candidates.append(
            Candidate(
                delivery, date.fromisoformat(day), facts["dated_by"], *extents[delivery.content]
            )
        )
    return candidates


def _without_cut_copies(
    ledger: Ledger, candidates: list[Candidate], settings: CityLoading
) -> list[Candidate]:
    """A file that a run met half copied is no snapshot, and takes no listing from the whole one."""

    def is_start_of(part: Candidate, whole: Candidate) -> bool:
        return (
            part.delivery.n_rows < whole.delivery.n_rows
            and part.first_row_hash == whole.first_row_hash
            and (part.day == whole.day or part.delivery.file_id == whole.delivery.file_id)
            and not ledger.tables.value(
                sql_beside(__file__, "rows_of_its_own"),
                part=part.delivery.content,
                whole=whole.delivery.content,
            )
        )

    kept, largest_first = [], sorted(candidates, key=lambda c: -c.delivery.n_rows)
    for part in candidates:
        delivery = part.delivery
        whole = next((other.delivery for other in largest_first if is_start_of(part, other)), None)
        if whole is None or (delivery.is_latest and delivery.source_file in settings.trusted_files):
            kept.append(part)
        elif delivery.is_latest:
            delivery.set_aside = (
                f"It has only the first {delivery.n_rows:,} of the {whole.n_rows:,} rows that "
                f"{whole.source_file} had. {trust_or_forget(ledger, 'cities', delivery)}"
            )
        else:
            delivery.set_aside = None
    return kept


def _date_twins_alike(candidates: list[Candidate]) -> None:
    """A download's summary file has no scrape date, and would pass for a snapshot of its own."""
    best_first = sorted(candidates, key=lambda c: (c.dated_by != BY_NAME, not c.is_detailed))
    for better, other in combinations(best_first, 2):
        is_copy = better.delivery.content == other.delivery.content
        is_same_download = (
            better.is_detailed != other.is_detailed
            and better.last_review == other.last_review
            and (other.dated_by != "last_scraped" or abs(other.day - better.day).days <= DAYS_APART)
            and abs(better.n_listings - other.n_listings)
            <= (0.05 * better.n_listings if better.last_review else 0)
        )
        if other.dated_by != BY_NAME and (is_copy or is_same_download):
            other.day, other.dated_by = better.day, better.dated_by


def _best(ledger: Ledger, rivals: list[Candidate]) -> Candidate:
    """Of the files for one date: trusted, then priced, then detailed, then the last to arrive."""
    _refuse_parts(ledger, [c for c in rivals if c.delivery.in_folder and not c.objection])
    copies = ledger.deliveries.copies()
    newest_version = {candidate.delivery.file_id: candidate for candidate in rivals}
    return max(
        rivals,
        key=lambda c: (
            not c.objection,
            c.delivery.n_usable > 0,
            c.is_detailed and newest_version[c.delivery.file_id] is c,
            c.delivery not in copies,
            c.delivery.arrival,
        ),
    )


def _refuse_parts(ledger: Ledger, rivals: list[Candidate]) -> None:
    """Neither of two files with different listings can be a correction of the other."""
    for one, other in combinations(rivals, 2):
        if one.is_detailed != other.is_detailed or one.delivery.content == other.delivery.content:
            continue
        ids = "SELECT listing_id FROM listing_entries WHERE content ="
        n_shared = ledger.tables.value(
            f"SELECT count(*) FROM ({ids} $one INTERSECT {ids} $other)",
            one=one.delivery.content,
            other=other.delivery.content,
        )
        if 2 * n_shared < min(one.n_listings, other.n_listings):
            raise UserError(
                f"{one.delivery.source_file} and {other.delivery.source_file} have different "
                f"listings for the same snapshot date, {one.day}. Join them into one file, remove "
                "one, or put each one's date in its name as YYYY-MM-DD."
            )


def _row(candidate: Candidate) -> dict[str, object]:
    return {
        **vars(candidate.delivery),
        **json.loads(candidate.delivery.facts),
        "snapshot_date": candidate.day,
        "dated_by": candidate.dated_by,
        "is_trusted": not candidate.objection,
    }
