"""The web report in a real browser."""

import io
import shutil

import numpy as np
import pypdf
import pytest
from playwright.sync_api import sync_playwright

from engine.study.choices import Scheme
from engine.workflow import write_report
from tests.support import focus_of, make_study, make_table, mixed_columns, run_study

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
AWKWARD = "</script><img src=x onerror=document.title='run'>"
pytestmark = [pytest.mark.skipif(not BROWSER, reason="Needs Chromium"), pytest.mark.slow]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    columns = mixed_columns(300)
    table = make_table(columns | {"small": np.where(columns["small"] == "c0", AWKWARD, columns["small"])})
    focus = focus_of(
        table, run_study(table, make_study("y", "ridge knn", features="small,x", scheme=Scheme("kfold", 4))), "drivers"
    )
    write_report(focus, path := tmp_path_factory.mktemp("report") / "r.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=QUIET)
        yield browser, path.as_uri(), focus
        browser.close()


@pytest.fixture
def page(report):
    """Offline. Afterwards it must have asked for nothing, and have had no error."""
    browser, address, _ = report
    page, events = browser.new_page(viewport={"width": 1300, "height": 800}, offline=True), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)
    page.goto(address)
    yield page
    assert (events, page.title()) == ([address], "How well can y be predicted?")
    page.close()


def test_the_contents_lead_to_a_table_that_sorts_by_value(page):
    page.get_by_role("link", name="Where it goes wrong").click()
    assert 0 <= page.locator("#errors h2").bounding_box()["y"] < 60
    table = page.locator("#errors table").last
    assert AWKWARD[:30] in table.inner_text()
    for is_falling in (False, True):
        table.get_by_text("Error", exact=True).click()
        errors = list(map(float, table.locator("td:nth-child(4)").all_inner_texts()))
        assert errors == sorted(errors, reverse=is_falling) and min(errors) < 0 < max(errors)


def test_a_point_gives_its_values_on_hover(page, report):
    focus = report[2]
    row, tip = int(focus.actual.argmax()), page.get_by_role("tooltip")
    point = page.locator("#summary svg.whole circle").nth(row)
    point.scroll_into_view_if_needed()
    # A scroll hides the tip, and its event comes a frame late.
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    point.hover(force=True)
    assert tip.inner_text() == f"Actual y: {focus.actual[row]:.2f}\nPredicted y: {focus.predicted[row]:.2f}"
    page.mouse.move(5, 5)
    assert not tip.is_visible()


def test_it_fits_a_phone_and_its_charts_stay_readable(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    scales = page.locator("svg:visible").evaluate_all("charts => charts.map(chart => chart.getScreenCTM().a)")
    assert len(scales) == page.locator("figure").count() and min(scales) >= 1


def test_in_print_the_summary_has_the_first_page_to_itself(page):
    first, second, *_ = (one.extract_text() for one in pypdf.PdfReader(io.BytesIO(page.pdf(format="A4"))).pages)
    assert "Each dot is a row" in first and "Contents" not in first and "RMSE" not in first
    assert "The predictions" in second and "Page 2" in second
