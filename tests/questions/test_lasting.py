"""How long until it happens: reading, testing, and what is said."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import workflow
from engine.fitting.fit import Fitter
from engine.pages.blocks import Listing, Text, charts_in
from engine.projects.archive import open_project
from engine.study.choices import Choice
from tests.durations import by_dates, by_length, customers, remaining_at
from tests.support import SAMPLES, focus_of, make_table, page, run_study, study_of, write_csv

ROWS = customers()
LENGTHS, DATES = "--target days --event churned", "--start joined --end left"


@pytest.fixture
def validate(foldwise, tmp_path):
    def run(frame, flags, *more):
        return foldwise("validate", write_csv(tmp_path / "t.csv", frame), flags, "--model cox --folds 3 --json", *more)

    return run


def metrics_of(finished):
    return finished.json["candidates"][0]["metrics"]


def codes_of(finished):
    return [warning["code"] for warning in finished.json["warnings"]]


def test_the_headline_is_kaplan_meiers_and_the_truths(validate):
    rows = customers(3_000)
    found = validate(by_length(rows), LENGTHS, "--within 365").json
    overall, parts = found["duration"]["overall"], found["duration"]["by_risk"]
    assert overall["share"] == pytest.approx(1 - remaining_at(rows, 365))
    assert overall["low"] < np.mean(rows.truth <= 365) < overall["high"]
    assert found["headline"].startswith(
        f"Of 100 customers like these, {100 * overall['share']:.0f} leave within a year"
    )
    assert f"In the riskiest tenth, {100 * parts[-1]['happened']['share']:.0f} do" in found["headline"]
    best = np.mean((1 - np.exp(-365 * rows.rate) - (rows.truth <= 365)) ** 2)
    brier = found["candidates"][0]["metrics"]["brier"]
    assert found["task"] == "duration" and brier["low"] < best < brier["high"]
    assert found["baseline"]["metrics"]["concordance"]["estimate"] == 0.5


@pytest.mark.parametrize(
    ("change", "flags"),
    [
        (by_dates, f"{DATES} --as-of 2022-12-31"),
        (lambda rows: by_dates(rows).assign(left=rows.left.fillna("2099-12-31")), f"{DATES} --as-of 2022-12-31"),
        (lambda rows: by_length(rows).assign(churned=np.where(rows.churned, "Yes", "No")), LENGTHS),
        (lambda rows: by_length(rows).assign(churned=np.where(rows.churned, "x", "")), LENGTHS),
        (lambda rows: by_length(rows).assign(churned=np.where(rows.churned, "gone", "active")), LENGTHS),
        (lambda rows: by_length(rows).assign(churned=rows.left), LENGTHS),
        (lambda rows: by_length(rows).assign(churned=1 + rows.churned), f"{LENGTHS} --positive 2"),
        (
            lambda rows: by_dates(rows).assign(left=rows.left.fillna("2022-12-31"), churned=rows.churned),
            f"{DATES} --event churned",
        ),
    ],
)
def test_every_way_of_keeping_it_gives_the_same(validate, change, flags):
    plain = metrics_of(validate(by_length(ROWS), LENGTHS, "--within 365"))
    assert metrics_of(validate(change(ROWS), flags, "--within 365")) == plain


def test_an_earlier_day_hides_what_followed_and_a_stray_date_is_not_the_day(validate):
    day = pd.Timestamp("2021-12-31")
    then = ROWS[ROWS.joined <= day].assign(left=ROWS.left.where(ROWS.left <= day))
    flags = f"{DATES} --within 180 --as-of 2021-12-31"
    assert metrics_of(validate(by_dates(ROWS), flags)) == metrics_of(validate(by_dates(then), flags))
    stray = by_dates(ROWS).assign(left=ROWS.left.mask(ROWS.index == 0, pd.Timestamp("2025-06-01")))
    assert validate(stray, DATES).json["duration"]["as_of"].startswith("2022-12")


@pytest.mark.parametrize(
    ("change", "flags", "words"),
    [
        ({}, f"{LENGTHS} --within 1500", "No row was watched for 1,500 days"),
        ({}, f"{LENGTHS} --within 0.5", "too few to learn from"),
        ({"churned": 1 + ROWS.churned}, LENGTHS, "not clear which value"),
        ({"active": 1 - ROWS.churned}, "--target days --event active", "not clear which value"),
        ({"churned": 0}, LENGTHS, "no row has ended"),
        ({}, f"{LENGTHS} --positive gone", 'is never "gone"'),
        ({"days": ROWS.days - 5}, LENGTHS, '"days" is below zero in'),
        ({"left": ROWS.left - pd.Timedelta(days=9)}, DATES, '"left" is before "joined" in'),
        ({}, f"{DATES} --as-of soon", "not a date"),
        ({}, f"{DATES} --time joined", "cannot be tested in time order"),
        ({}, f"{LENGTHS} --features x,churned", "says whether the row has ended"),
        ({}, f"{LENGTHS} --exposure x", "--exposure cannot be used with --event"),
        ({}, f"{LENGTHS} --threshold 0.3", "--threshold"),
        ({}, "--target x --within 3", "not known which rows have ended"),
    ],
)
def test_what_cannot_be_known_is_refused(validate, change, flags, words):
    finished = validate(ROWS.assign(**change), flags)
    assert finished.status == 2 and words in finished.err


@pytest.mark.parametrize(
    "scheme",
    [
        "holdout",
        "subsampling --repeats 3",
        "kfold",
        "loo",
        "bootstrap --repeats 10",
        "group --group shop",
        "kfold --tune",
    ],
)
def test_each_scheme_comes_near_the_truth(validate, scheme):
    rows = customers(150 if scheme == "loo" else 600, seed=1)
    finished = validate(by_length(rows), LENGTHS, f"--within 365 --encoder target --scheme {scheme}")
    brier, best = metrics_of(finished)["brier"], np.mean((1 - np.exp(-365 * rows.rate) - (rows.truth <= 365)) ** 2)
    assert brier["low"] < best < brier["high"] and metrics_of(finished)["concordance"]["estimate"] > 0.6
    assert finished.json["baseline"]["metrics"]["concordance"]["estimate"] == 0.5


@pytest.mark.parametrize("model", ["baseline", "cox", "blend"])
@pytest.mark.parametrize("encoder", ["target", "loo"])
def test_no_held_out_outcome_reaches_a_fit(model, encoder):
    study = replace(study_of("lasting", "days", model, event="churned", within=365), encoders=(Choice(encoder),))
    plan = workflow.plan_study(make_table(by_length(ROWS)), study)
    split, lives = plan.splits[0], plan.dataset.actual.copy()
    lives[split.test] = -lives[split.test][::-1]
    changed = replace(plan.dataset, target=replace(plan.dataset.target, values=lives))
    fitters = Fitter(plan.dataset, split), Fitter(changed, split)
    first, second = (one.predict(one.fit(plan.recipe(plan.candidates[0])), split.test) for one in fitters)
    assert np.array_equal(first, second)


def test_a_code_does_not_take_a_new_row_for_a_safe_one():
    """The new shop's rows end as fast as the old one's, but most have only just begun."""
    random, is_new = np.random.default_rng(0), np.arange(4_000) % 2 == 0
    truth, watched = random.exponential(100, 4_000), np.where(is_new, random.exponential(60, 4_000), 400)
    columns = {"shop": np.where(is_new, "new", "old"), "days": np.minimum(truth, watched), "ended": truth <= watched}
    study = replace(study_of("lasting", "days", event="ended", within=100), positive="1")
    codes = workflow.encode(make_table(columns), study, ["shop"], Choice("target")).columns[0].fitted.codes[0, :2]
    assert codes == pytest.approx([1 - np.exp(-1)] * 2, abs=0.06) and columns["ended"][is_new].mean() < 0.45


def test_what_was_filled_in_later_is_no_input_and_is_grave_if_it_is_made_one(validate):
    late = {
        "paid_so_far": ROWS.days * np.random.default_rng(0).uniform(20, 60, len(ROWS)),
        "reason": np.where((ROWS.churned == 1) & (ROWS.index % 2 == 0), "price", ""),
        "rating_on_day_90": np.where(ROWS.days >= 90, ROWS.index % 5, np.nan),
        "age_then": (ages := np.random.default_rng(1).uniform(20, 70, len(ROWS))),
        "age_now": ages + ROWS.days / 365,
    }
    frame = by_length(ROWS).assign(**late, left=ROWS.left)
    assert validate(frame, LENGTHS).json["candidates"][0]["features"] == ["x", "plan", "shop", "age_then"]
    forced = validate(frame, LENGTHS, "--features x,paid_so_far")
    assert "target-leak" in codes_of(forced) and forced.json["reliance"] == "do-not-rely"


@pytest.mark.parametrize(
    ("frame", "flags", "code"),
    [
        (by_length(ROWS), f"{LENGTHS} --where churned=1", "target-filtered"),
        (by_length(ROWS)[ROWS.churned == 1], LENGTHS, "all-ended"),
        (by_length(ROWS), f"{LENGTHS} --within 14", "few-endings"),
        (by_length(ROWS).rename(columns={"churned": "cens"}), "--target days --event cens", "event-unclear"),
        (
            ROWS[["x"]].assign(days=ROWS.truth.clip(upper=400) + ROWS.index % 9, churned=ROWS.truth > 400),
            LENGTHS,
            "event-reversed",
        ),
        (
            ROWS.assign(churned=ROWS.churned * (1 + ROWS.index % 2)),
            f"{LENGTHS} --positive 2 --features x",
            "other-endings",
        ),
        (by_dates(ROWS)[~(ROWS.left < "2021-07-01")], DATES, "cohorts-differ"),
    ],
)
def test_a_doubt_is_raised_only_where_it_is_due(validate, frame, flags, code):
    finished = validate(frame, flags)
    assert code in codes_of(finished) and finished.json["reliance"] != "rely"
    sound = validate(by_dates(ROWS), DATES, "--known-beforehand x,plan,shop")
    assert not codes_of(sound) and sound.json["reliance"] == "rely"


def test_no_time_is_given_that_the_rows_do_not_reach():
    rows = by_length(ROWS).assign(days=ROWS.days.clip(upper=120), churned=ROWS.churned * (ROWS.days <= 120))
    table = make_table(rows)
    focus = focus_of(table, run_study(table, study_of("lasting", "days", "cox", event="churned")))
    assert focus.result.study.lasting.within == 90
    assert "cannot give a usual time" in workflow.report(focus).sections[0].blocks[2].text
    blocks = page(replace(focus, column="plan"), "curves")
    (listing,) = (block for block in blocks if isinstance(block, Listing))
    assert {str(row[4]) for row in listing.rows} == {"not reached"}
    assert [row[-1].value for row in listing.rows] == rows[rows.days >= 90].groupby("plan").size().tolist()
    assert max(max(series.x) for series in charts_in(blocks)[0].series) == 120


@pytest.mark.parametrize("model", ["cox", "blend"])
def test_what_shortens_the_time_is_what_was_planted(model):
    table = make_table(by_length(customers(1_500)))
    focus = focus_of(table, run_study(table, study_of("lasting", "days", model, "x,plan", event="churned")))
    said = {block.label: block.text for block in page(focus, "drivers") if isinstance(block, Text)}
    assert said["x"].startswith("More goes with a shorter time.")
    assert said["plan"].startswith('"c1" goes with a shorter time than "c2"')


def test_a_table_with_no_input_still_gets_its_curve(foldwise, tmp_path):
    source = write_csv(tmp_path / "t.csv", ROWS[["days", "churned"]])
    found = foldwise("validate", source, LENGTHS, "--json --report", tmp_path / "r.html").json
    assert found["duration"]["overall"]["low"] < np.mean(ROWS.truth <= 180) < found["duration"]["overall"]["high"]


def test_next_years_file_stands_at_its_own_day(foldwise, validate, tmp_path):
    assert not validate(by_dates(ROWS), DATES, "--as-of 2021-12-31 --save", tmp_path / "p.foldwise").status
    assert open_project(tmp_path / "p.foldwise").study.lasting.as_of == "2021-12-31"
    later = foldwise("run", tmp_path / "p.foldwise", "--json --data", write_csv(tmp_path / "n.csv", by_dates(ROWS)))
    assert later.json["rows"] == len(ROWS) and later.json["duration"]["as_of"].startswith("2022-12")


@pytest.mark.parametrize(
    ("frame", "target", "gone", "reliance"),
    [
        (by_length(ROWS), "days", "churned", "do-not-rely"),
        (by_length(ROWS), "churned", "days", "care"),
        (by_dates(ROWS).assign(stay=ROWS.days.where(ROWS.churned == 1)), "stay", "left", "do-not-rely"),
        (ROWS[["x"]].assign(week=ROWS.truth.clip(upper=300), flag=ROWS.truth < 300), "week", "flag", "do-not-rely"),
    ],
)
def test_a_plain_study_notices_unfinished_rows(foldwise, tmp_path, frame, target, gone, reliance):
    model = "logistic" if target == "churned" else "ridge"
    source = write_csv(tmp_path / "t.csv", frame)
    finished = foldwise("validate", source, f"--target {target} --model {model} --known-beforehand x --json")
    assert "unfinished-durations" in codes_of(finished) and finished.json["reliance"] == reliance
    assert gone not in finished.json["candidates"][0]["features"]


@pytest.mark.parametrize(("file", "target"), [("credit", "Status"), ("credit", "Time"), ("churn", "churn")])
def test_a_loans_term_is_not_such_a_duration(foldwise, file, target):
    finished = foldwise("validate", SAMPLES / f"{file}.csv", f"--target {target} --model baseline --json")
    assert "unfinished-durations" not in codes_of(finished)
