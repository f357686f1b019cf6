"""The body of the step that chooses the snapshot to model."""

from pricing_assets.listings.attributes.activity import IS_BOOKABLE_SQL
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS, OPEN_CALENDARS, PRICE_REASONS
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import sql_beside


def write_modelled(run: Run) -> None:
    tables = run.tables
    [(day, name)] = tables.rows(
        "SELECT max(snapshot_date), arg_max(source_file, snapshot_date) "
        "FROM listing_files WHERE n_usable > 0 AND is_trusted"
    )
    note = f"The models use {name}, dated {day}."
    quotes = tables.frame(
        """
        SELECT source_row, price, price AS rate, quoted_check_in, quoted_check_out, quoted_discount
        FROM raw_listings
        WHERE snapshot_date = $day AND price > 0 AND quoted_check_out > quoted_check_in
        """,
        day=day,
    )
    if len(quotes):
        from pricing_assets.listings.nights.stay_quotes import nightly_rates

        quotes["rate"] = nightly_rates(tables, quotes)
        note += (
            f" {len(quotes):,} of its prices are quotes for a dated stay. They are restated "
            "without their discounts and, where there is a calendar, for an average night."
        )
    tables.write(
        MODELLED_LISTINGS,
        sql_beside(__file__, "modelled_listings"),
        day=day,
        price_reasons=list(PRICE_REASONS),
        restated=quotes[["source_row", "rate"]],
    )
    tables.write(
        OPEN_CALENDARS, sql_beside(__file__, "open_calendars").format(is_bookable=IS_BOOKABLE_SQL)
    )
    [(n_priced, median)] = tables.rows("SELECT count(price), median(price) FROM modelled_listings")
    figures = {"priced_listings": n_priced, "median_price": median or 0}
    run.report(MODELLED_LISTINGS, figures, note=note)
