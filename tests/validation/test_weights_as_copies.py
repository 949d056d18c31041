"""A whole-number weight gives what that many copies of the row give, in every figure that is shown.

Intervals are left aside: copies claim evidence that a weight does not.
"""

import re

import numpy as np
import pandas as pd
import pytest

from engine.commands.documents import result_document
from engine.pages.blocks import Chart, KeyFigures
from engine.pages.focus import Focus
from engine.study.choices import Scheme
from engine.study.presentation import Presentation
from engine.use.scoring import score
from engine.workflow import report
from tests.compatibility.recording import differences
from tests.support import labels, make_study, make_table, mixed_columns, page, run_of, run_study, write_csv
from tests.use.models import chosen

_OF_EVIDENCE = {"low", "high", "rows", "rough", "saving", "features", "encoded"}


def both_ways(frame, seed):
    """The rows that the model gets wrong, and those of one class or end, weigh the most."""
    random = np.random.default_rng(seed)
    frame = frame.assign(w=random.integers(1, 4, len(frame)) + 5 * (frame.small == "c1") + 4 * (frame.x < 0))
    return frame, frame.loc[frame.index.repeat(frame.w)]


def focuses(frames, decision, **settings):
    for frame, weight in zip(frames, ("w", None)):
        table = make_table(
            {name: cells.to_numpy(float if cells.dtype.kind in "fi" else str) for name, cells in frame.items()}
        )
        result = run_study(table, make_study("y", weight=weight, **settings))
        yield Focus(run_of(table, result), result.outcomes[0], Presentation().deciding(result.study, **decision), "z")


def figures(value):
    if isinstance(value, dict):
        return {key: figures(item) for key, item in value.items() if key not in _OF_EVIDENCE}
    return list(map(figures, value)) if isinstance(value, list) else value


def drawn(focus, name):
    """A scatter has a point for each row."""
    charts = (block for block in page(focus, name) if isinstance(block, Chart))
    return {
        chart.title: [[list(map(float, line)) for line in (one.x, one.y, np.ravel(one.grid))] for one in chart.series]
        for chart in charts
        if chart.series[0].kind != "points"
    }


def assert_alike(weighted, copied, keys, pages):
    first, second = ({key: figures(result_document(focus)[key]) for key in keys} for focus in (weighted, copied))
    assert list(differences(first, second)) == []
    for name in pages:
        assert drawn(copied, name) and list(differences(drawn(weighted, name), drawn(copied, name))) == []
    tiles = (
        [one for one in report(focus).sections[0].blocks if isinstance(one, KeyFigures)] for focus in (weighted, copied)
    )
    assert next(tiles) == next(tiles)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("is_score", [False, True])
def test_for_classes(seed, is_score):
    frame = pd.DataFrame(mixed_columns(400, seed))
    chance = 1 / (1 + np.exp(-frame.x - frame.t / 30))
    frame = frame.assign(
        y=labels(frame.y > frame.y.quantile((0.5, 0.85)[seed % 2])), own=(9 * chance if is_score else chance).round(2)
    )
    decision = {"threshold": 0.35, "miss_cost": 2.0, "false_alarm_cost": 0.5, "miss_column": "t"}
    pair = list(focuses(both_ways(frame, seed), decision, positive="cTrue", given=("own",), question="assess"))
    assert_alike(*pair, ["candidates", "baseline", "decision"], ["predictions", "decisions"])
    sentences = [
        re.sub(r" Each row counts.*| \(95%.*| Choosing.*", "", page(focus, "decisions")[at].text)
        for focus in pair
        for at in (0, 1)
    ]
    assert sentences[:2] == sentences[2:]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("model", ["linear", "poisson", "lasso"])
def test_for_numbers_that_are_fitted(seed, model):
    frames = both_ways(pd.DataFrame(mixed_columns(400, seed)), seed)
    pair = focuses(frames, {}, models=model, features="x,z,small", scheme=Scheme("custom", fold_column="f"))
    assert_alike(*pair, ["candidates", "baseline", "actual_against_expected"], ["predictions", "errors"])


def test_the_cheapest_cut_off_is_the_cheapest_by_weight(foldwise, tmp_path):
    frame = pd.DataFrame(mixed_columns(600, classes=2)).assign(w=lambda rows: np.where(rows.y == "class0", 10, 1))
    flags = "--target y --positive class1 --features x --model logistic --weight w --cheapest --json --predictions"
    decision = foldwise("validate", write_csv(tmp_path / "t.csv", frame), flags, tmp_path / "p.csv").json["decision"]
    rows = pd.read_csv(tmp_path / "p.csv")
    costs = [
        rows.w[(rows.probability_class1 >= at) != (rows.y == "class1")].sum() for at in (*rows.probability_class1, 2)
    ]
    assert decision["chosen"]["cost"] == rows.w[rows.predicted != rows.y].sum() == min(costs)
    assert decision["cost_of_none"] == costs[-1]


@pytest.mark.parametrize("rows", [150, 2000])
def test_ranges_hold_the_weighted_share(rows):
    def survey(count, seed):
        random = np.random.default_rng(seed)
        x, is_heavy = random.normal(size=count), random.random(count) < 0.3
        return {"x": x, "w": np.where(is_heavy, 20, 1), "y": x + random.normal(size=count) * np.where(is_heavy, 4, 0.5)}

    new = survey(20_000, 1)
    low, high = score(chosen(survey(rows, 0), "ridge", "x", weight="w"), make_table(new)).limits
    assert np.average((low <= new["y"]) & (new["y"] <= high), weights=new["w"]) == pytest.approx(0.95, abs=0.035)
