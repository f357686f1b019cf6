"""The body of the advice step."""

from pricing_assets.listings.advice import plots
from pricing_assets.listings.advice.tables import PRICE_RECOMMENDATIONS
from pricing_assets.listings.recommender.model import NO_MODEL
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import sql_beside


def write_recommendations(run: Run, currency: str) -> None:
    run.tables.write(PRICE_RECOMMENDATIONS, sql_beside(__file__, "price_recommendations"))
    priced = run.tables.frame(
        "SELECT price, recommended_price, position FROM price_recommendations WHERE price > 0"
    )
    if priced.empty:
        run.report(PRICE_RECOMMENDATIONS, note=NO_MODEL)
        return
    shares = {
        f"{position}_pct": round(100 * float((priced["position"] == position).mean()), 1)
        for position in ("under", "fair", "over")
    }
    run.report(
        PRICE_RECOMMENDATIONS,
        figures={"median_recommended_price": priced["recommended_price"].median(), **shares},
        plots=[plots.asked_against_recommended(priced, currency)],
    )
