"""Other ways to forecast conversion: GPBoost's mixed model, and the published hurdle recipe."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import xgboost as xgb
from sklearn.model_selection import GridSearchCV

from pricing_assets.algorithms import cores

PAIR = ["hotel_id", "advertiser_id"]
Grid = Mapping[str, Sequence[float]]


def gpboost_rates(history: pd.DataFrame, hotels: pd.DataFrame, pairs: pd.DataFrame) -> np.ndarray:
    """A binomial mixed model: random hotel, advertiser, city and pair; fixed hotel attributes."""
    import gpboost

    attributes = hotels.set_index("hotel_id")[["stars", "rating", "n_reviews"]].astype(float)
    attributes["n_reviews"] = np.log1p(attributes["n_reviews"])
    attributes = ((attributes - attributes.mean()) / attributes.std()).fillna(0).assign(one=1.0)

    def design(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        city = rows["hotel_id"].map(hotels.set_index("hotel_id")["city_id"])
        groups = rows[PAIR].assign(city=city, pair=rows["hotel_id"] + "/" + rows["advertiser_id"])
        return groups.to_numpy(str), attributes.loc[rows["hotel_id"]].to_numpy()

    totals = history.groupby(PAIR, as_index=False)[["n_clickouts", "n_bookings"]].sum()
    groups, fixed = design(totals)
    model = gpboost.GPModel(
        group_data=groups,
        likelihood="binomial_logit",
        weights=totals["n_clickouts"].to_numpy(float),
        num_parallel_threads=cores.available(),
    )
    model.fit(y=(totals["n_bookings"] / totals["n_clickouts"]).to_numpy(), X=fixed)
    groups, fixed = design(pairs)
    return model.predict(group_data_pred=groups, X_pred=fixed, predict_response=True)["mu"]


def published_rates(
    history: pd.DataFrame, hotels: pd.DataFrame, pairs: pd.DataFrame, grid: Grid
) -> np.ndarray:
    """The notebook's recipe, faults included: lags by row, a booking share over all days,
    balanced classes, a 0/1 gate, and five-fold searches that ignore time. A grid of one point is
    fitted without a search.
    """
    tomorrow = pairs[PAIR].assign(date=history["date"].max() + pd.Timedelta(days=1))
    rows = pd.concat([history, tomorrow], ignore_index=True).merge(hotels, how="left")
    rows["c2b_pct"] = 100 * rows["n_bookings"] / rows["n_clickouts"]
    rows["booked"] = (rows["n_bookings"] > 0).where(rows["n_bookings"].notna()).astype(float)
    by_pair = rows.sort_values("date").groupby(PAIR)
    features = rows[["stars", "rating", "n_reviews"]].astype(float)
    features[[*PAIR, "city_id"]] = rows[[*PAIR, "city_id"]].astype("category")
    features["weekday"] = rows["date"].dt.day_of_week
    features["probability_of_booking"] = by_pair["booked"].transform("mean")
    for name in ("n_clickouts", "n_bookings", "c2b_pct"):
        lags = pd.DataFrame({lag: by_pair[name].shift(lag) for lag in (1, 2, 3)})
        features[f"{name}_lag_1d"] = lags[1]
        features[f"{name}_lag_3d_mean"] = lags.mean(axis=1)
        features[f"{name}_lag_3d_sd"] = lags.std(axis=1)
        features[f"{name}_lag_change"] = (lags[1] - lags[2]) / lags[2].where(lags[2] != 0)

    def fitted(model: xgb.XGBModel, chosen: pd.Series, target: str, scoring: str) -> xgb.XGBModel:
        model.set_params(enable_categorical=True, n_jobs=cores.available())
        if any(len(values) > 1 for values in grid.values()):
            model = GridSearchCV(model, dict(grid), scoring=scoring, cv=5)
        else:
            model.set_params(**{name: values[0] for name, values in grid.items()})
        return model.fit(features[chosen], rows.loc[chosen, target])

    past, booked = rows["booked"].notna(), rows["booked"] == 1
    balanced = xgb.XGBClassifier(scale_pos_weight=(past & ~booked).sum() / booked.sum())
    gate = fitted(balanced, past, "booked", "f1")
    if_booked = fitted(xgb.XGBRegressor(), booked, "c2b_pct", "neg_mean_absolute_error")
    return gate.predict(features[~past]) * if_booked.predict(features[~past]) / 100
