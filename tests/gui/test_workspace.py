from dataclasses import replace

from engine.study.choices import Choice, Scheme, Study
from engine.study.steps import Derivation, Filter, Step
from gui.workspace import fitted_to, roles_in, with_role, with_step

DRAFT = Study("y")
SHOWN = replace(DRAFT, input_sets=((("a",), ("b",), ("a", "b")),), scheme=Scheme("kfold"))


def test_ignoring_a_column_takes_its_interactions_too():
    assert with_role(DRAFT, SHOWN, "a", "ignore").input_sets == ((("b",),),)


def test_a_new_target_leaves_the_inputs_and_drops_models_that_may_not_suit_it():
    study = with_role(replace(SHOWN, models=(Choice("ridge"),), positive="x"), SHOWN, "b", "predict")
    assert (study.target, study.input_sets, study.models, study.positive) == ("b", ((("a",),),), (), None)


def test_a_splitting_role_sets_the_scheme_and_giving_it_up_resets_it():
    study = with_role(SHOWN, SHOWN, "a", "time")
    assert (study.scheme, roles_in(study)["a"]) == (Scheme("time", time="a"), "time")
    assert roles_in(with_role(study, study, "a", "input"))["a"] == "input"


def test_the_time_stays_an_input_and_a_group_comes_back_as_one():
    assert "a" in with_role(SHOWN, SHOWN, "a", "time").input_columns
    grouped = with_role(SHOWN, SHOWN, "a", "group")
    assert (grouped.input_columns, grouped.with_scheme(Scheme("kfold")).input_columns) == (["b"], ["b", "a"])


def test_what_is_known_only_afterwards_can_be_made_an_input_again():
    study = with_role(SHOWN, SHOWN, "a", "afterwards")
    assert (roles_in(study)["a"], study.input_columns) == ("afterwards", ["b"])
    again = with_role(study, study, "a", "input")
    assert (again.afterwards, again.input_columns) == ((), ["b", "a"])


def test_a_new_column_joins_the_inputs_unless_it_comes_from_the_target():
    assert "c" in with_step(SHOWN, Step(derivation=Derivation("c", "a+b", ("a", "b")))).input_columns
    assert "c" not in with_step(SHOWN, Step(derivation=Derivation("c", "a+y", ("a", "y")))).input_columns


def test_a_vanished_column_takes_whatever_depends_on_it():
    steps = (
        Step(derivation=Derivation("c", "LN(a)", ("a",))),
        Step(filter=Filter("c", ">", "1")),
        Step(filter=Filter("b", ">", "1")),
    )
    study = fitted_to(replace(SHOWN, steps=steps, scheme=Scheme("group", group="a")), ["b", "y"])
    assert (study.steps, study.input_columns, study.scheme) == (steps[2:], ["b"], Scheme())
