"""A ledger, by mouse."""

import pandas as pd

from engine.study.choices import Choice
from engine.tables.options import NewFile
from tests.ledgers import ledger
from tests.support import write_csv


def test_a_ledger_is_offered_the_question_and_then_ranks_its_customers(user, tmp_path):
    frame = ledger()
    user.open(write_csv(tmp_path / "past.csv", frame[frame.date < frame.date.max() - pd.Timedelta(days=30)]))

    def complete_the_sentence(dialog):
        user.previewed(dialog)
        assert (dialog.customer.value, dialog.date.value, dialog.ahead.value()) == ("customer", "date", 30)
        dialog.ahead.setValue(90)
        user.previewed(dialog)
        assert not dialog.accept_button.isEnabled() and "takes 270" in user.texts(dialog)
        dialog.ahead.setValue(30)
        user.previewed(dialog)
        assert dialog.preview.picture.y.names[-1] == "To predict"
        user.pick(dialog.question, "come back, and for how much? (amount)")
        dialog.accept()

    user.through("Ask who will come back…", complete_the_sentence)
    assert (user.session.study.target, user.session.study.scheme.name) == ("next_sum_amount", "time")
    user.run(models=(Choice("ridge"),))
    user.show_page("Date by date")
    user.settle()
    work = user.window.predict.work
    work.choose(0, "1", lambda: work.score(NewFile(write_csv(tmp_path / "whole.csv", frame))))
    user.wait(lambda: work.scored)
    assert len(work.scored.rows.table) == frame.customer.nunique() and work.scored.check.outcomes
