import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from tests.peers import leave_one_out, one_hot, pipeline
from tests.support import mixed_columns, write_csv


def test_predictions_for_a_new_file_equal_the_peers(saved, foldwise, tmp_path):
    old = pd.DataFrame(mixed_columns(400)).query("t > 1").reset_index(drop=True)
    new = old[["many", "small", "z", "x"]].head(50).copy()
    new.loc[3, "many"] = "never seen"
    new.to_csv(tmp_path / "new.csv", index=False)
    assert (
        foldwise("predict", saved[0], tmp_path / "new.csv", "--candidate ridge --output", tmp_path / "out.csv").status
        == 0
    )
    scored = pd.read_csv(tmp_path / "out.csv")
    peer = pipeline(Ridge(), ["x", "z"], one_hot(["small"]), leave_one_out(["many"])).fit(old[list(new)], old.y)
    np.testing.assert_allclose(scored.predicted, peer.predict(new), atol=1e-8)
    assert scored.unseen_categories.dropna().to_dict() == {3: "many"}


def test_prediction_intervals_hold_most_new_values(foldwise, tmp_path):
    frame = pd.DataFrame(mixed_columns(3000))
    foldwise(
        "validate",
        write_csv(tmp_path / "old.csv", frame[:1000]),
        "--target y --features x,z --model ridge --save",
        tmp_path / "p.foldwise",
    )
    foldwise(
        "predict",
        tmp_path / "p.foldwise",
        write_csv(tmp_path / "new.csv", frame[1000:]),
        "--output",
        tmp_path / "out.parquet",
    )
    scored = pd.read_parquet(tmp_path / "out.parquet")
    assert scored.y.between(scored.predicted_low, scored.predicted_high).mean() == pytest.approx(0.95, abs=0.02)


def test_classes_get_probabilities_and_the_saved_threshold(foldwise, tmp_path):
    path = write_csv(tmp_path / "t.csv", mixed_columns(classes=2))
    foldwise(
        "validate",
        path,
        "--target y --model logistic --positive class1 --threshold 0.2 --save",
        tmp_path / "p.foldwise",
    )
    foldwise("predict", tmp_path / "p.foldwise", path, "--output", tmp_path / "out.csv")
    scored = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_allclose(scored.probability_class0 + scored.probability_class1, 1)
    assert ((scored.predicted == "class1") == (scored.probability_class1 >= 0.2)).all()
    assert scored.probability_class1.between(0.2, 0.5).any()
