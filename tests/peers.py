"""What Foldwise does, built from scikit-learn and category_encoders."""

from category_encoders import LeaveOneOutEncoder
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def leave_one_out(columns):
    return LeaveOneOutEncoder(cols=list(columns)), list(columns)


def one_hot(columns):
    return OneHotEncoder(handle_unknown="ignore", sparse_output=False), list(columns)


def pipeline(model, numbers, *encoders, scale=True):
    """Each encoder comes with its columns."""
    if not encoders:
        return make_pipeline(SimpleImputer(), StandardScaler(), model)
    steps = [(f"encoder{number}", *encoder) for number, encoder in enumerate(encoders) if encoder[1]]
    columns = ColumnTransformer([("numbers", SimpleImputer(), list(numbers)), *steps])
    return make_pipeline(columns, *[StandardScaler()] * scale, model)


def fit_and_predict(peer, inputs, target, train, test):
    return peer.fit(inputs.iloc[train], target.iloc[train]).predict(inputs.iloc[test])
