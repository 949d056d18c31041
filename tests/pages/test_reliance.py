"""What "rely" requires. Each case departs from one sound study in one way."""

import re

import numpy as np
import pytest

from engine.base.wording import percent, percents
from engine.commands.documents import result_document
from engine.pages.blocks import Callout, Chart, Listing
from engine.pages.focus import Focus
from engine.study.choices import Scheme
from engine.study.presentation import Presentation
from engine.study.steps import Filter, Step
from engine.workflow import report
from tests.support import daily_sales, labels, make_study, make_table, page, run_of, run_study, stages_of, write_csv

RANDOM = np.random.default_rng(0)
X, Z, NOISE = RANDOM.normal(size=(3, 600))
SOUND = {"x": X, "z": Z, "y": 20 + 2 * X + NOISE}
CUSTOMER, WALK = np.arange(600) % 60, RANDOM.normal(size=600).cumsum()
TONES = {"good": "rely", "caution": "care", "bad": "do-not-rely"}


def focused(columns=SOUND, models="ridge", is_confirmed=True, candidate=None, **settings):
    table = make_table(columns)
    result = run_study(table, make_study("y", models, **{"scheme": Scheme("kfold", 4)} | settings))
    presentation = Presentation().confirming(result.study, table.names * is_confirmed)
    return Focus(run_of(table, result), result.outcome(candidate), presentation)


def verdict(focus):
    """It must be the same in the report, the window and the JSON."""
    (printed,), (shown,) = (
        [block for block in blocks if isinstance(block, Callout)]
        for blocks in (report(focus).sections[0].blocks, stages_of(focus).opening(focus.as_decided()))
    )
    assert TONES[printed.tone] == TONES[shown.tone] == result_document(focus)["reliance"]
    return TONES[printed.tone], " ".join(printed.points)


def test_a_sound_and_confirmed_study_can_be_relied_on():
    assert verdict(focused())[0] == "rely"


CASES = {
    "its inputs are confirmed": ({"is_confirmed": False}, "care", "not confirmed"),
    "it beats a blind guess": ({"columns": SOUND | {"y": NOISE}}, "do-not-rely", "not clearly better than guessing"),
    "by enough": ({"columns": SOUND | {"y": 20 + 0.5 * X + NOISE}}, "care", "less than guessing"),
    "it beats today's way": (
        {"columns": SOUND | {"own": SOUND["y"] - NOISE / 2}, "given": ("own",), "candidate": "1"},
        "do-not-rely",
        "clearly worse",
    ),
    "no other is clearly better": ({"models": "ridge knn:n_neighbors=1", "candidate": "2"}, "care", "Another of"),
    "no input gives it away": (
        {"columns": SOUND | {"z": SOUND["y"]}, "is_confirmed": False},
        "do-not-rely",
        "answer away",
    ),
    "rows are not chosen by it": ({"steps": (Step(filter=Filter("y", ">", "17")),)}, "do-not-rely", "by their outcome"),
    "no copies are parted": (
        {"columns": {name: np.tile(line[:300], 2) for name, line in SOUND.items()}},
        "care",
        "copies",
    ),
    "subjects are settled": (
        {"columns": SOUND | {"customer": labels(CUSTOMER), "y": SOUND["y"] + 3 * Z[CUSTOMER]}},
        "care",
        "not for new ones",
    ),
    "time is kept in order": ({"columns": SOUND | {"z": WALK, "y": 50 + X + WALK}}, "care", "earlier and later"),
    "it has rows enough": ({"columns": {name: line[:60] for name, line in SOUND.items()}}, "care", "rough"),
    "its measure is firm": (
        {"columns": SOUND | {"y": 9 * X + NOISE**5 / 10}, "metric": "rmse"},
        "care",
        "A few rows carry",
    ),
    "Foldwise made it": (
        {"columns": SOUND | {"own": 20 + 2 * X}, "given": ("own",), "models": "", "question": "assess"},
        "care",
        "made elsewhere",
    ),
}


@pytest.mark.parametrize("requirement", CASES)
def test_each_requirement_withholds_it(requirement):
    changes, expected, reason = CASES[requirement]
    word, points = verdict(focused(**changes))
    assert word == expected and reason in points


def test_a_law_of_nature_is_no_leak_once_its_inputs_are_confirmed():
    exact = SOUND | {"y": 20 + 2 * X + NOISE / 100}
    assert [verdict(focused(exact, is_confirmed=yes))[0] for yes in (False, True)] == ["do-not-rely", "rely"]


@pytest.mark.parametrize(
    ("flags", "word", "title"),
    [
        ("validate --features x --known-beforehand x", "rely", "You can rely on these figures"),
        ("validate --features x", "care", "Rely on it with care"),
        ("validate --features z", "do-not-rely", "Do not rely on it"),
        ("assess --predicted z", "do-not-rely", "Do not rely on it"),
        ("forecast --time date --horizon 7 --model theta", "rely", "You can plan with it"),
    ],
)
def test_the_terminal_gives_the_reports_verdict(foldwise, tmp_path, flags, word, title):
    command, flags = flags.split(" ", 1)
    path = write_csv(tmp_path / "t.csv", daily_sales(300) if command == "forecast" else SOUND)
    flags += " --target y" + " --model ridge" * (command == "validate")
    assert title in foldwise(command, path, flags, "--sections summary --report", tmp_path / "r.html").out
    assert title in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert foldwise(command, path, flags, "--json").json["reliance"] == word


def test_no_interval_reads_from_a_figure_to_itself():
    x = np.random.default_rng(1).normal(size=20_000)
    focus = focused({"x": x + np.sign(x), "y": labels(x > 0)}, "logistic")
    text = str([report(focus).sections[0], stages_of(focus).opening(focus.as_decided()), page(focus, "details")[0]])
    assert "between 99.9" in text and not re.search(r"(?<![\d.])([\d.]+%?) (and|to) \1(?![\d%]|\.\d)", text)
    assert (percent(0.9996), percent(1.0), percents(0.9712, 0.9748)) == ("99.96%", "100%", ["97.1%", "97.5%"])


@pytest.mark.parametrize(
    ("target", "settings", "expected"),
    [
        (SOUND["y"], {}, "mae"),
        (SOUND["y"], {"metric": "r2"}, "r2"),
        (np.maximum(SOUND["y"] - 22, 0), {}, "rmse"),
        (labels(SOUND["y"] > 20), {}, "brier"),
        (labels(SOUND["y"] > 23), {}, "brier"),
        (labels(SOUND["y"] > 20), {"metric": "accuracy"}, "accuracy"),
    ],
)
def test_one_measure_leads_the_headline_the_table_the_chart_and_the_recommendation(target, settings, expected):
    focus = focused(SOUND | {"y": target}, "knn tree", **settings)
    result, blocks = focus.result, stages_of(focus).opening(focus.as_decided())
    metric, (table,) = result.metric, [block for block in blocks if isinstance(block, Listing)]
    assert metric.name == expected and table.header[1].startswith(metric.label)
    figures = [row[1].value * metric.direction for row in table.rows[:2]]
    assert figures == sorted(figures, reverse=True) and table.rows[0][0] == result.recommended.name
    assert metric.show(result.recommended.estimate(expected)) in blocks[0].text.split("; 95%")[0]
    assert [one for one in page(focus, "answer") if isinstance(one, Chart)][-1].x.label.startswith(metric.label)


def test_a_sure_gap_within_the_margin_is_as_good_and_never_better():
    random = np.random.default_rng(2)
    x, z, noise = random.normal(size=(3, 40_000))
    for size, expected in ((0.2, "as good"), (0.5, "worse")):
        comparison = focused({"x": x, "z": z, "y": 3 * x + size * z + noise}, features="x x,z").result.comparison
        (pair,) = comparison.between
        assert (
            pair.low > 0
            and pair.conclusion == expected
            and (pair.estimate > comparison.margin) == (expected == "worse")
        )
