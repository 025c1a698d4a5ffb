"""What an analyst would write instead of `duration estimate`: pandas and three LightGBM quantile models.

usage: pandas_script.py MODELS PROJECTS [OUT]. Without OUT it trains the models on the column `days`.
"""

import sys
from pathlib import Path

# LightGBM imports scikit-learn where it is installed, which takes half a second and is not needed.
sys.modules["sklearn"] = None

import lightgbm  # noqa: E402
import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402

QUANTILES = {"days": 0.5, "low_days": 0.1, "high_days": 0.9}
LABELS = ["work_type", "building_use", "structure", "zoning", "district"]
# As in stock_duration.py, where its accuracy is measured.
TREES, SETTINGS = 400, {"learning_rate": 0.04, "num_leaves": 20, "min_child_samples": 10, "colsample_bytree": 0.6}

models, source, *out = map(Path, sys.argv[1:])
table = pd.read_csv(source, dtype=dict.fromkeys(LABELS, "category"))
starts = pd.to_datetime(table.start_date, format="ISO8601")
inputs = table.loc[:, "work_type":"cost_twd"].assign(year=starts.dt.year + starts.dt.day_of_year / 366)
for name, chance in QUANTILES.items():
    if out:
        table[name] = np.exp(lightgbm.Booster(model_file=models / name).predict(inputs)).round(1)
    else:
        loss = {"objective": "quantile", "alpha": chance, "verbose": -1}
        lightgbm.train(loss | SETTINGS, lightgbm.Dataset(inputs, np.log(table.days)), TREES).save_model(models / name)
if out:
    table["finish_date"] = starts + pd.to_timedelta(table.days.round(), unit="D")
    table.to_csv(out[0], index=False)
