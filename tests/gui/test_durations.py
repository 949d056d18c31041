"""How long until it happens, by mouse."""

from engine.study.choices import Choice
from engine.tables.options import NewFile
from tests.durations import by_dates, by_length, customers
from tests.support import write_csv

ROWS = customers()


def test_a_plain_study_leads_to_the_question_and_its_model_scores_the_open_rows(user, tmp_path):
    user.open(path := write_csv(tmp_path / "t.csv", by_length(ROWS)), "churned")
    assert user.button("How long…") and "days" not in user.session.study.input_columns
    user.run(models=(Choice("logistic"),))
    user.click("How long until it happens…")
    user.settle()
    lasting, form = user.session.study.lasting, user.window.method.forms["lasting"]
    assert (lasting.target, lasting.event, lasting.ended, form.controls["within"].value()) == (
        "days",
        "churned",
        "1",
        180,
    )

    form.controls["within"].setValue(5_000)
    user.settle()
    assert "No row was watched for 5,000 days" in user.texts(form)
    form.controls["within"].setValue(365)
    user.settle()
    user.run(models=(Choice("cox"),))
    assert "leave within a year" in user.texts(user.window.results)
    for label in ("Curves", "Calibration", "What drives it", "Learning curve"):
        user.show_page(label)
        user.settle()
        assert not user.window.banner.isVisible()

    predict = user.window.predict
    predict.work.choose(1, "1", lambda: predict.work.score(NewFile(path)))
    user.wait(lambda: predict.work.scored)
    user.settle()
    before = predict.work.scored.rows.table.column("probability_within").present.sum()
    assert predict.file.elapsed.value == "days" and 0 < before < (ROWS.churned == 0).sum()
    assert "Having lasted" in user.texts(predict.file.why) and predict.file.sides.count() == 2
    assert user.frame.minimumSizeHint().width() <= 960 and user.frame.minimumSizeHint().height() <= 490
    predict.file.within.setValue(30)
    user.settle()
    assert predict.work.scored.rows.table.column("probability_within").present.sum() > before
    user.pick(predict.file.elapsed, "Just beginning")
    user.settle()
    assert predict.work.scored.rows.table.column("probability_within").present.all()


def test_an_end_date_is_offered_the_question_and_finds_its_start(user, tmp_path):
    user.open(write_csv(tmp_path / "t.csv", by_dates(ROWS)), "left")
    user.click("How long…")
    user.settle()
    assert user.session.study.lasting.start == "joined" and user.session.study.input_columns == ["x", "plan", "shop"]


def test_an_unclear_event_is_asked_about(user, tmp_path):
    user.open(write_csv(tmp_path / "t.csv", by_length(ROWS).assign(churned=1 + ROWS.churned)), "days")
    user.click("How long…")
    user.settle()
    form = user.window.method.forms["lasting"]
    assert "not clear which value" in user.texts(form)
    user.pick(form.controls["positive"], "2")
    user.settle()
    assert not user.session.problem and user.session.study.lasting.ended == "2"
