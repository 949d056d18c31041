"""Made-up ledgers of transactions."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from engine.tables.options import NewFile
from engine.tables.reader import read_stack


def ledger(seed=0, customers=150, days=200, refunds=False):
    random, start = np.random.default_rng(seed), pd.Timestamp("2024-01-01")
    rates, sizes = random.gamma(1.2, 0.05, customers), random.lognormal(3, 0.6, customers)
    firsts = random.integers(-days, days // 2, customers)
    who, day = np.nonzero((random.random((customers, days)) < rates[:, None]) & (np.arange(days) >= firsts[:, None]))
    amounts = np.round(sizes[who] * random.lognormal(0, 0.4, len(who)), 2)
    frame = pd.DataFrame(
        {
            "customer": [f"C{one:04}" for one in who],
            "date": start + pd.to_timedelta(day, "D"),
            "amount": np.where(random.random(len(who)) < 0.05 * refunds, -amounts, amounts),
            "shop": random.choice(["mall", "online", "town"], len(who)),
            "region": np.array(["east", "west"])[who % 2],
        }
    )
    return frame.sort_values("date", kind="stable", ignore_index=True)


def table_of(frame, name="ledger.csv"):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder) / name, index=False)
        return read_stack(NewFile(path))


def as_frame(table):
    def values(column):
        if column.levels is not None:
            return np.array([*column.labels, None], object)[column.values]
        return pd.to_datetime(column.values, unit="s") if column.kind == "date" else column.values

    return pd.DataFrame({column.name: values(column) for column in table.columns})
