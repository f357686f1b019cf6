"""Each pair's response to its bid, and bid_response, which sums it up by advertiser."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from pricing_assets.algorithms.bid_response import BidRecord, Response, learn_response
from pricing_assets.algorithms.normal import Z_80
from pricing_assets.conversion.bids.tables import BID_RESPONSE
from pricing_assets.warehouse.reader import Reader, sql_beside

_LEARNING_DAYS = 56  # a convention: rivals change, so older days say little of today's auction
_PAID_AS_BID = 0.1  # how far the price may be from the bid, in logs, in a first-price market


def bid_record(tables: Reader, day: date, pairs: pd.DataFrame) -> BidRecord:
    """The recent days of these rows of bid_inputs.sql. Without any known bid, one empty day."""
    has_bids = pairs["current_bid"].notna().any()
    n_days = _LEARNING_DAYS if has_bids else 1
    bids, clicks, prices, is_advised = np.full((4, n_days, len(pairs)), np.nan)
    if has_bids:
        rows = tables.large_frame(
            sql_beside(__file__, "bid_days"),
            numbered=pairs[["hotel_id", "advertiser_id"]].assign(pair=np.arange(len(pairs))),
            first_day=day - timedelta(n_days),
        )
        place = rows["day"].to_numpy(), rows["pair"].to_numpy()
        clicks[place], prices[place] = rows["clicks"], rows["cpc"]
        bids[place], is_advised[place] = rows["bid"], rows["is_advised"]
        # Where a click costs the bid, the price paid was the bid before the first plan.
        paid = np.abs(np.log(prices / bids)[prices / bids > 0])
        if len(paid) and np.median(paid) < _PAID_AS_BID:
            bids[place] = rows["bid"].fillna(rows["first_own_bid"])
        bids, clicks, prices, is_advised = (
            each[place[0].min() :] for each in (bids, clicks, prices, is_advised)
        )
    return BidRecord(
        bids=bids,
        clicks=np.nan_to_num(clicks),
        prices=prices,
        is_advised=is_advised == 1,
        current=pairs["current_bid"].fillna(pairs["recent_cpc"]).fillna(1).to_numpy(),
        advertiser=pd.factorize(pairs["advertiser_id"])[0],
    )


def with_response(
    pairs: pd.DataFrame, record: BidRecord, belief: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`pairs` with their responses, and their prices at the current bid; and bid_response."""
    response = learn_response(record, belief)
    is_known = pairs["current_bid"].notna()
    # After a jump in cost, the earlier days no longer say what a click costs.
    is_restated = is_known & pairs["cost_jump_since"].isna() & (response.price > 0)
    pairs = pairs.assign(
        elasticity=response.curve.elasticity,
        steepness=response.curve.steepness,
        elasticity_sd=response.elasticity_sd,
        price_elasticity=np.where(is_known, response.price_elasticity, 1),
        recent_cpc=pairs["recent_cpc"].mask(is_restated, response.price.round(9)),
    )
    return pairs, _by_advertiser(pairs, record, response)


def _by_advertiser(pairs: pd.DataFrame, record: BidRecord, response: Response) -> pd.DataFrame:
    weight = pairs["recent_clickouts"] + 1
    is_change = np.abs(pd.DataFrame(record.bids).ffill().diff().to_numpy()) > 0
    means = pd.DataFrame(
        {
            "click_elasticity": pairs["elasticity"],
            "click_sd": response.advertiser_sd,
            "cpc_elasticity": pairs["price_elasticity"],
            "cpc_sd": response.price_elasticity_sd,
            "cpc_to_bid": pairs["recent_cpc"] / pairs["current_bid"],
        }
    )
    counts = pd.DataFrame(
        {
            "n_advised_changes": (is_change & record.is_advised).sum(axis=0),
            "n_own_changes": (is_change & ~record.is_advised).sum(axis=0),
            "n_clickouts": (record.clicks * ~np.isnan(record.bids)).sum(axis=0),
        }
    )
    totals, weights, counts = (
        each.groupby(pairs["advertiser_id"]).sum()
        for each in (means.mul(weight, axis=0), means.notna().mul(weight, axis=0), counts)
    )
    rows = (totals / weights).join(counts).reset_index()
    spread, margin = np.exp(Z_80 * rows["click_sd"]), Z_80 * rows["cpc_sd"]
    others = "the starting belief" + " and other advertisers' changes" * bool(is_change.any())
    return rows.assign(
        click_elasticity_low=rows["click_elasticity"] / spread,
        click_elasticity_high=rows["click_elasticity"] * spread,
        cpc_elasticity_low=(rows["cpc_elasticity"] - margin).clip(lower=0),
        cpc_elasticity_high=rows["cpc_elasticity"] + margin,
        basis=[
            _basis(advised, own) or f"No bid of its own has changed: {others}."
            for advised, own in rows[["n_advised_changes", "n_own_changes"]].to_numpy()
        ],
    )[BID_RESPONSE.names]


def _basis(n_advised: int, n_own: int) -> str:
    if not n_own:
        return f"Changes by the plan: {n_advised:,}." if n_advised else ""
    return (
        f"Changes by the plan: {n_advised:,}. Your own: {n_own:,}, which count for little, as they "
        "may have followed the traffic."
    )
