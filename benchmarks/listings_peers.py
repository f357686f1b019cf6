"""The price model's peers. Each learns log price from a listings file as pandas reads it."""

import numpy as np
import pandas as pd
import xgboost as xgb

from pricing_assets.algorithms import cores
from pricing_assets.listings.recommender.features import COLUMNS

# Ids, and columns that contain the answer.
_NOT_FEATURES = ("id", "host_id", "scrape_id", "price", "estimated_revenue_l365d")
_CATEGORIES = ("room_type", "property_type", "neighbourhood", "neighbourhood_group")
_MORE_CATEGORIES = (
    "bathrooms_text",
    "instant_bookable",
    "cancellation_policy",
    "host_is_superhost",
    "host_response_time",
)
_AMOUNTS = (
    "cleaning_fee",
    "security_deposit",
    "extra_people",
    "host_response_rate",
    "host_acceptance_rate",
)
_TEXTS = ("name", "description", "amenities")


def xgboost_prices(listings: pd.DataFrame, prices: pd.Series, is_new: np.ndarray) -> np.ndarray:
    """Plain XGBoost: squared error, every numeric column, and the main categories as codes."""
    features = _numbers(listings)
    for name, labels in _present(listings, _CATEGORIES).items():
        features[name] = labels.astype("category").cat.codes
    features = features.loc[:, features.nunique() > 1]
    is_known = ~is_new & (prices > 0)
    parameters = {"eta": 0.03, "max_depth": 7, "subsample": 0.8, "colsample_bytree": 0.8}
    data = xgb.DMatrix(features[is_known], np.log(prices[is_known]))
    trees = xgb.train(parameters | {"nthread": cores.available()}, data, 600)
    return np.exp(trees.predict(xgb.DMatrix(features[is_new])))


def catboost_prices(listings: pd.DataFrame, prices: pd.Series, is_new: np.ndarray) -> np.ndarray:
    """CatBoost with our columns, texts and host weights, on the absolute error that is scored.

    Unlike ours, it is free to lower a price for something better.
    """
    from catboost import CatBoostRegressor

    features = _numbers(listings).filter([*COLUMNS, "latitude", "longitude"])
    for name, cells in _present(listings, _AMOUNTS).items():
        features[name] = pd.to_numeric(cells.astype("str").str.replace("[$,%]", "", regex=True))
    for name, cells in _present(listings, ("host_since", "last_review")).items():
        features[name] = (pd.to_datetime(cells) - pd.Timestamp(0)).dt.days
    categories = _present(listings, (*_CATEGORIES, *_MORE_CATEGORIES))
    texts = _present(listings, _TEXTS)
    for name, labels in categories.items():
        features[name] = labels.astype("str").fillna("")
    for name, cells in texts.items():
        features[name] = cells.fillna("").str.lower().str.replace(r"\W+", " ", regex=True)
    is_known = ~is_new & (prices > 0)
    hosts = listings["host_id"][is_known]
    model = CatBoostRegressor(
        loss_function="MAE",
        iterations=1000,
        learning_rate=0.06,
        border_count=64,
        max_ctr_complexity=1,
        cat_features=list(categories),
        text_features=list(texts),
        dictionaries=[{"dictionary_id": "Word", "occurrence_lower_bound": "10"}],
        feature_calcers=["BoW:top_tokens_count=400"],
        thread_count=cores.available(),
        allow_writing_files=False,
        verbose=False,
    )
    weights = hosts.map(hosts.value_counts()) ** -0.5
    model.fit(features[is_known], np.log(prices[is_known]), sample_weight=weights)
    return np.exp(model.predict(features[is_new]))


PEERS = {"xgboost": xgboost_prices, "catboost": catboost_prices}


def _numbers(listings: pd.DataFrame) -> pd.DataFrame:
    return listings.select_dtypes("number").drop(columns=list(_NOT_FEATURES), errors="ignore")


def _present(listings: pd.DataFrame, names: tuple[str, ...]) -> dict[str, pd.Series]:
    found = {name: listings.get(f"{name}_cleansed", listings.get(name)) for name in names}
    return {name: cells for name, cells in found.items() if cells is not None and cells.count()}
