"""A ledger's history, against pandas and against changes to its future."""

import numpy as np
import pandas as pd
import pytest

from engine.base.errors import UserError
from engine.study.steps import Join, Step
from engine.tables.steps import apply_steps
from engine.tables.steps.history.choosing import history_of, offered_history
from engine.tables.steps.history.pace import fit_pace, own_pace
from engine.tables.steps.joins import settled_join, with_lookup
from tests.ledgers import as_frame, ledger, table_of
from tests.support import SAMPLES


def built(frame, ahead=30, history=None):
    table = table_of(frame)
    history = history or history_of(table, "customer", "date", ahead)
    return history, apply_steps(table, [Step(history=history)])


def test_every_figure_is_what_pandas_finds():
    frame = ledger(refunds=True)
    made = as_frame(built(frame)[1])
    assert made["as of"].max() == frame.date.max() - pd.Timedelta(days=30)
    assert set(made["as of"].drop_duplicates().diff().dropna().dt.days) == {30}
    for date, rows in made.groupby("as of"):
        rows, day = rows.set_index("customer"), (frame.date - date).dt.days
        is_visit = frame.amount >= 0
        past = frame[(day <= 0) & is_visit].groupby("customer")

        def sums(low, high, line, day=day, rows=rows):
            return line.where((day > low) & (day <= high), 0).groupby(frame.customer).sum().reindex(rows.index)

        assert set(rows.index) == set(past.groups)
        expected = {
            "next_any": sums(0, 30, is_visit * 1) > 0,
            "next_count": sums(0, 30, is_visit * 1),
            "next_sum_amount": sums(0, 30, frame.amount),
            "amount, last 10 days": sums(-10, 0, frame.amount),
            "transactions, last 30 days": sums(-30, 0, is_visit * 1),
            "amount, average so far": sums(-999, 0, frame.amount) / past.size(),
            "days since the first transaction": (date - past.date.min()).dt.days,
            "days since the last transaction": (date - past.date.max()).dt.days,
            "usual gap in days": (past.date.max() - past.date.min()).dt.days / (past.date.nunique() - 1),
            "shop, how many different": past.shop.nunique(),
        }
        for name, values in expected.items():
            assert np.allclose(rows[name], values.reindex(rows.index), atol=1e-4, equal_nan=True), name
        assert rows["shop, commonest"].to_dict() == past.shop.agg(lambda shops: shops.mode()[0]).to_dict()
        assert rows["region"].to_dict() == past.region.first().to_dict()


@pytest.mark.parametrize("seed", range(6))
def test_nothing_after_a_date_changes_an_input_at_that_date(seed):
    random, frame = np.random.default_rng(seed), ledger(seed, refunds=True)
    history, table = built(frame)
    before = as_frame(table)
    date = random.choice(before["as of"].unique()[1:])
    later = ledger(seed + 100, customers=300, refunds=True).assign(shop=lambda rows: "a" + rows.shop)
    later = later[(later.date > date) & (later.date < frame.date.max())]
    last = frame[frame.date == frame.date.max()]
    changed = pd.concat([later, frame[frame.date <= date], *[last] * 6]).sample(frac=1, random_state=seed)
    after = as_frame(built(changed, history=history)[1])
    old, new = (
        one[one["as of"] <= date].sort_values(["as of", "customer"], ignore_index=True) for one in (before, after)
    )
    pd.testing.assert_frame_equal(old.drop(columns=history.outcomes), new.drop(columns=history.outcomes), atol=1e-8)
    assert not old.next_count.equals(new.next_count)


def test_copies_stray_dates_and_a_short_last_day_change_nothing():
    frame = ledger(customers=900)
    short = frame.tail(1).assign(date=frame.date.max() + pd.Timedelta(days=1))
    stray = frame.head(1).assign(date=pd.Timestamp("2031-01-01"))
    clean = as_frame(built(frame)[1])
    made = built(pd.concat([frame, frame.sample(frac=0.1, random_state=0), short, stray]))[1]
    pd.testing.assert_frame_equal(as_frame(made), clean)
    assert all(words in made.notes[0] for words in ("copies", "far from all others", "unfinished"))


def test_the_same_coffee_twice_in_a_day_is_no_copy():
    frame = ledger()[["customer", "date"]].assign(amount=3.5)
    assert not built(pd.concat([frame, frame.sample(frac=0.2, random_state=0)]))[0].drops_copies


def test_too_little_history_says_how_much_is_needed():
    with pytest.raises(UserError, match=r"covers 200 days.*takes 270.*Add 70 days of history, or look at most 66 days"):
        built(ledger(), ahead=90)


def test_only_a_ledger_is_offered_the_question():
    offered = offered_history(table_of(ledger()))
    assert (offered.customer, offered.date, offered.ahead) == ("customer", "date", 30)
    panel = pd.merge(pd.DataFrame({"customer": range(40)}), pd.DataFrame({"date": ledger().date.unique()}), "cross")
    assert offered_history(table_of(panel)) is None
    assert offered_history(table_of(ledger().drop_duplicates("customer"))) is None


def joined_to(made, other):
    made, name = with_lookup(made, table_of(other, "other.csv"))
    return as_frame(apply_steps(made, [Step(join=settled_join(made, Join(name, (("customer", "customer"),))))]))


def test_a_second_ledger_is_joined_as_of_each_date():
    calls = ledger(5)[["customer", "date", "amount"]].rename(columns={"amount": "minutes"})
    for _, row in joined_to(built(ledger())[1], calls).sample(60, random_state=0).iterrows():
        own = calls[(calls.customer == row.customer) & (calls.date <= row["as of"])]
        ago = (row["as of"] - own.date).dt.days
        found = row[["other (count)", "minutes (sum)", "other, last 30 days", "other, days since the last"]]
        assert np.allclose(
            found.astype(float), [len(own), own.minutes.sum(), (ago < 30).sum(), ago.min()], equal_nan=True
        )


def test_facts_show_no_date_that_was_still_to_come():
    frame = ledger()
    facts = frame.groupby("customer", as_index=False).agg(last_login=("date", "max"))
    facts = facts.assign(age=facts.index % 50, cancelled=facts.last_login.where(facts.index % 3 == 0))
    made = joined_to(built(frame)[1], facts)
    assert "last_login" not in made and made.age.notna().all()
    assert made.cancelled.notna().any() and not (made.cancelled > made["as of"]).any()
    events = joined_to(built(frame)[1], facts.dropna()[["customer", "cancelled"]].assign(reason="price"))
    assert events.reason.notna().equals(made.cancelled.notna())


def test_the_pace_recovers_the_process_that_made_the_customers():
    random, count = np.random.default_rng(0), 5_000
    rates, stops = random.gamma(0.8, 1 / 60, count), random.beta(0.7, 2.5, count)
    times = np.cumsum(random.exponential(1 / rates[:, None], (count, 200)), axis=1)
    times[np.arange(200) >= random.geometric(stops)[:, None]] = np.inf
    ages = random.integers(200, 400, count)
    is_seen = times <= ages[:, None]
    lines = is_seen.sum(axis=1), np.round(np.where(is_seen, times, 0).max(axis=1)).astype(int), ages
    assert np.allclose(fit_pace(*lines), (0.8, 60, 0.7, 2.5), rtol=0.3)
    assert own_pace(*lines, 90)[1].sum() == pytest.approx((~is_seen & (times <= ages[:, None] + 90)).sum(), rel=0.08)


def test_a_few_equal_baskets_stay_but_a_day_that_was_exported_twice_does_not():
    baskets = pd.read_csv(SAMPLES / "baskets.csv").rename(columns={"household": "customer"})
    assert baskets.duplicated().any() and not built(baskets)[0].drops_copies
    frame = ledger(customers=900)
    assert built(pd.concat([frame, frame[frame.date == frame.date.max()]]))[0].drops_copies
