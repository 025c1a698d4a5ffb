"""What a planner gets today from a formula or a stock library, each with its usual settings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def stock_estimates(
    past: pd.DataFrame, days: pd.Series, new: pd.DataFrame, size: str
) -> Iterator[tuple[str, np.ndarray]]:
    """Each method's estimates of ln days for `new`. Both frames hold inputs only; `size` is the law's column."""
    past, new, target = _tidy(past), _tidy(new), np.log(days)
    numbers = list(past.select_dtypes("number"))
    labels = [name for name in past if name not in numbers]

    def on_dense(model):
        scaled = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
        one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        return make_pipeline(make_column_transformer((scaled, numbers), (one_hot, labels)), model)

    models = {
        "Time-cost law": make_pipeline(make_column_transformer((SimpleImputer(), [size])), LinearRegression()),
        "Ridge": on_dense(RidgeCV(np.geomspace(0.01, 1000, 12))),
        "Random forest": on_dense(RandomForestRegressor(200, max_features=0.4, min_samples_leaf=2, random_state=0)),
        "LightGBM": on_dense(LGBMRegressor(n_jobs=1, verbosity=-1)),
        "CatBoost": CatBoostRegressor(cat_features=labels, thread_count=1, silent=True, allow_writing_files=False),
    }
    for name, model in models.items():
        yield name, model.fit(past, target).predict(new)


def _tidy(inputs: pd.DataFrame) -> pd.DataFrame:
    """Numbers are logged, dates become years, and a gap among labels is a label."""

    def tidy(column: pd.Series) -> pd.Series:
        if column.dtype.kind == "M":
            return (column - pd.Timestamp(0)).dt.days / 365.25
        return np.log1p(column) if column.dtype.kind in "if" else column.fillna("not given")

    return pd.DataFrame({name: tidy(column) for name, column in inputs.items()})
