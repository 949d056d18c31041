import pandas as pd
import pytest
from PySide6.QtWidgets import QMessageBox

from engine.study.choices import Choice
from tests.gui.driver import accepting, choosing, pressing
from tests.support import DATA

EXPORTS = DATA / "exports"


@pytest.mark.slow
def test_a_renamed_column_is_matched_before_the_output_is_named(user, tmp_path):
    user.open(EXPORTS / "prices-train.csv", "price")
    user.run(models=(Choice("linear"),))
    new, output = tmp_path / "new.csv", tmp_path / "out.csv"
    new.write_text("region,size,colour,discount,member\nNA,100,red,10%,1\nEU,5000,red,10%,0\n", encoding="utf-8")

    def match(dialog):
        assert not dialog.accept_button.isEnabled()
        user.pick(dialog.pickers["area"], "size")
        user.click("Continue", dialog)

    user.answering(accepting, choosing(new), match, choosing(output))
    user.click("Predict a new file…")
    user.wait(lambda: "Saved" in user.window.banner.text())
    assert "beyond the training range" in user.window.banner.text()
    assert pd.read_csv(output)["outside_range"].fillna("").tolist() == ["", "area"]


def test_a_sign_out_keeps_unsaved_work(start):
    user = start()
    user.open(EXPORTS / "prices-train.csv", "price")
    user.run(models=(Choice("linear"),))
    user.session.suspend()
    again = start(lambda driver: driver.answering(pressing(QMessageBox.StandardButton.Yes)))
    again.settle()
    assert len(again.session.answers) == 1


def test_cancel_leaves_no_copy_of_the_rows(user):
    user.open(EXPORTS / "prices-train.csv", "price")
    user.session.change(models=(Choice("forest"),), tune=True)
    (left := user.session.scratch.folder / f"foldwise-{user.session.worker.process_id}-12345678").mkdir()
    user.click("Run")
    assert left.exists()
    user.session.worker.cancel()
    assert not list(user.session.scratch.folder.glob("*foldwise-*"))
