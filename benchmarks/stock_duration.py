"""What a planner gets today from a formula or a stock library, each set to minimise the error that is scored."""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import xgboost
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVR

TITLE = "title"
BLENDS = {"Blend": ("LightGBM", "CatBoost", "SVR"), "Blend, with titles": ("LightGBM, with titles", "SVR, with titles")}


class Answer(NamedTuple):
    log_days: np.ndarray
    seconds: float


class Stock:
    """Both frames hold inputs only. Each method gives ln days for `new`."""

    def __init__(self, past: pd.DataFrame, days: pd.Series, new: pd.DataFrame) -> None:
        both = pd.concat([past, new], ignore_index=True)
        self.past, self.new, self.target = slice(len(past)), slice(len(past), None), np.log(days.to_numpy(float))
        self.titles = both.pop(TITLE).fillna("").str.replace(r"\d+", "", regex=True) if TITLE in both else None
        numbers = np.log1p(both.select_dtypes("number").clip(lower=0))
        if "start_date" in both:
            numbers["start_date"] = both.start_date.map(pd.Timestamp.toordinal) / 365.25
        self.labels = both.drop(columns=list(numbers)).fillna("not given").astype(str)
        self.mixed = pd.concat([numbers, self.labels], axis=1)
        filled = numbers.fillna(numbers[self.past].median()).fillna(0)
        scaled = (filled - filled[self.past].mean()) / filled[self.past].std().replace(0, 1)
        self.dense = np.hstack([scaled, pd.get_dummies(self.labels).to_numpy(float), numbers.isna().to_numpy(float)])
        self.size = filled[[next(name for name in filled if name.startswith(("cost", "floor_area")))]].to_numpy()

    def answers(self) -> dict[str, Answer]:
        methods = {
            "Time-cost law": partial(self._fitted, LinearRegression(), self.size),
            "Ridge": partial(self._fitted, RidgeCV(np.logspace(-2, 3, 12)), self.dense),
            "LightGBM": self._lightgbm,
            "CatBoost": self._catboost,
            "SVR": self._svr,
        }
        if self.titles is not None:
            methods |= {f"{name}, with titles": partial(methods[name], reads=True) for name in ("LightGBM", "SVR")}
        found = {name: timed(method) for name, method in methods.items()}
        for name, members in BLENDS.items():
            if members[0] in found:
                estimates, seconds = zip(*(found[each] for each in members), strict=True)
                found[name] = Answer(np.mean(estimates, axis=0), sum(seconds))
        return found

    def censored(self, running: np.ndarray, scale: float) -> np.ndarray:
        """XGBoost's accelerated failure time model, for which a running project lasts at least its days so far."""
        # In units of the median, where its trees start.
        middle = np.median(self.target)
        lasted = np.exp(self.target - middle)
        rows = xgboost.DMatrix(
            self.dense[self.past], label_lower_bound=lasted, label_upper_bound=np.where(running, np.inf, lasted)
        )
        loss = {"objective": "survival:aft", "aft_loss_distribution": "logistic", "aft_loss_distribution_scale": scale}
        trees = {"eta": 0.03, "max_depth": 3, "min_child_weight": 30, "subsample": 0.7, "colsample_bytree": 0.6}
        model = xgboost.train(loss | trees | {"base_score": 1, "nthread": 1}, rows, 400)
        return middle + np.log(model.predict(xgboost.DMatrix(self.dense[self.new])))

    def _fitted(self, model, rows) -> np.ndarray:
        return model.fit(rows[self.past], self.target).predict(rows[self.new])

    def _words(self):
        vectoriser = TfidfVectorizer(min_df=5, strip_accents="unicode", binary=True)
        return vectoriser.fit(self.titles[self.past]).transform(self.titles)

    def _lightgbm(self, *, reads: bool = False) -> np.ndarray:
        rows = self.dense
        if reads:
            words = self._words()
            topics = TruncatedSVD(min(30, words.shape[1] - 1), random_state=0).fit(words[self.past])
            rows = np.hstack([rows, topics.transform(words)])
        trees = {"n_estimators": 400, "learning_rate": 0.04, "num_leaves": 20, "min_child_samples": 10}
        return self._fitted(LGBMRegressor(objective="l1", colsample_bytree=0.6, n_jobs=1, verbose=-1, **trees), rows)

    def _catboost(self) -> np.ndarray:
        quiet = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
        model = CatBoostRegressor(loss_function="MAE", cat_features=list(self.labels), max_ctr_complexity=1, **quiet)
        return self._fitted(model, self.mixed)

    def _svr(self, *, reads: bool = False) -> np.ndarray:
        distance = euclidean_distances(self.dense, self.dense[self.past])
        near = np.exp(-distance / np.median(distance[self.past]))
        kernel = near + 0.02 * self.dense @ self.dense[self.past].T
        if reads:
            words = self._words()
            kernel += (words @ words[self.past].T).toarray() * (0.1 + 0.3 * near)
        return self._fitted(SVR(kernel="precomputed", epsilon=0.05), kernel)


def timed(method: Callable[[], np.ndarray]) -> Answer:
    started = time.process_time()
    return Answer(method(), time.process_time() - started)
