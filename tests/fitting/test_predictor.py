"""A Predictor stands alone, and treats a new row exactly as it treated a held-out one."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from engine.explain.encoded import level_codes
from engine.fitting.fit import Fitter
from engine.planning.making import make_plan
from engine.study.choices import Scheme
from engine.study.steps import Derivation, Step
from engine.tables.matching import Expected
from engine.tables.reader import read_table
from engine.validation.evaluation import evaluate
from tests.peers import one_hot, pipeline
from tests.support import labels, make_study, make_table, mixed_columns, write_csv

HOLDOUT = Scheme("holdout")


def fitted(plan, split=None):
    return Fitter(plan.dataset, split or plan.dataset.whole(0)).fit(plan.recipe(plan.candidates[0]))


def predict(plan, predictor, new):
    prepared = Expected.of(plan.original, plan.study.input_columns, plan.study.steps_for_new_rows).prepare(new)
    return predictor.predict_columns({column.name: column for column in prepared.columns}, len(new))


@pytest.mark.parametrize("min_level", [0, 3])
@pytest.mark.parametrize("encoder", ["auto", "loo", "target", "onehot", "ordinal", "frequency"])
@pytest.mark.parametrize(("model", "classes"), [("ridge", 0), ("forest:n_estimators=5", 0), ("logistic", 3)])
@pytest.mark.sampled(5)
def test_held_out_rows_in_a_file_of_their_own_get_the_same_predictions(tmp_path, model, classes, encoder, min_level):
    frame = pd.DataFrame(mixed_columns(200, classes=classes)).assign(day=pd.date_range("2020", periods=200, freq="53h"))
    steps = (Step(derivation=Derivation("sum", "x+t", ("x", "t"))),)
    inputs = "sum,z,many,day,z:small,small:many"
    study = make_study("y", model, encoder, inputs, scheme=HOLDOUT, steps=steps, min_level=min_level)
    plan = make_plan(read_table(write_csv(tmp_path / "all.csv", frame)), study)
    split = plan.splits[0]
    predictor = pickle.loads(pickle.dumps(fitted(plan, split)))
    new = read_table(write_csv(tmp_path / "new.csv", frame.iloc[split.test, ::-1].drop(columns="y")))
    np.testing.assert_allclose(predict(plan, predictor, new), evaluate(plan).top.predictions[split.test], atol=1e-9)


def test_it_holds_no_rows():
    def size(rows):
        columns = mixed_columns(rows) | {"many": labels(np.arange(rows) % 40)}
        return len(pickle.dumps(fitted(make_plan(make_table(columns), make_study("y", "ridge", "", "x,z,small,many")))))

    assert size(20_000) == pytest.approx(size(200), rel=0.02)


def test_a_rows_prediction_does_not_depend_on_the_other_rows_of_its_file():
    columns = mixed_columns(200)
    plan = make_plan(make_table(columns), make_study("y", "forest:n_estimators=5", features="x,small"))
    predictor = fitted(plan)
    alone = predict(plan, predictor, make_table(columns))
    with_a_stranger = predict(plan, predictor, make_table({"x": [0, *columns["x"]], "small": ["?", *columns["small"]]}))
    np.testing.assert_array_equal(with_a_stranger[1:], alone)


@pytest.mark.parametrize("levels", [4, 700])
def test_an_unseen_level_or_combination_is_no_other_one(levels):
    frame = pd.DataFrame(mixed_columns(4200)).assign(many=labels(np.arange(4200) % levels))
    train = frame[(frame.small != "c1") | (frame.many != "c2")]
    new = frame.head(3).assign(small=["c1", "c0", "?"], many=["c2", "?", "c1"])
    plan = make_plan(make_table(dict(train)), make_study("y", "ridge", "onehot", "x,small:many"))
    predictor = fitted(plan)
    train, crossed = (rows.assign(both=rows.small + rows.many) for rows in (train, new))
    expected = pipeline(Ridge(), ["x"], one_hot(["both"])).fit(train, train.y).predict(crossed)
    np.testing.assert_allclose(predict(plan, predictor, make_table(dict(new))), expected, atol=1e-7)


def test_each_column_of_the_matrix_knows_its_source():
    plan = make_plan(make_table(mixed_columns()), make_study("y", "ridge", features="x,small,many,z:small"))
    predictor = fitted(plan)
    sources = [input.sources for input, form in predictor.preparation.inputs.items() for _ in range(form.width)]
    assert sources == [("x",), *[("small",)] * 3, ("many",), *[("z", "small")] * 3]
    assert len(predictor.learnt.slopes) == len(sources)


def test_the_codes_that_are_shown_are_those_of_merged_levels():
    table = make_table({"c": list("AAABBC"), "y": [1, 2, 3, 10, 20, 60]})
    plan = make_plan(table, replace(make_study("y", "ridge", "loo"), min_level=3))
    assert [level.code for level in level_codes(plan, plan.candidates[0])] == [2, 30, 30]
