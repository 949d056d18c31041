import pytest

from tests.compatibility.recording import COMMANDS, differences, output_of, recorded

RECORDED = recorded()


def without_later_defaults(found, expected):
    """New default candidates follow the old ones, and every comparison's limits allow for how many there are."""
    del found["candidates"][len(expected["candidates"]) :]
    pairs = {(pair["candidate"], pair["against"]): pair for pair in found["comparison"]["differences"]}
    found["comparison"]["differences"] = [
        pairs[old["candidate"], old["against"]] | {"low": old["low"], "high": old["high"]}
        for old in expected["comparison"]["differences"]
    ]
    return found


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_gives_what_it_always_gave(command, tmp_path):
    found, expected = output_of(command, tmp_path), RECORDED[command]
    if command.startswith("validate") and "--model" not in command:
        found = without_later_defaults(found, expected)
    if command.startswith("predict $data/version-1"):  # Their ranges had one width, and could be impossible.
        expected = {name: cells for name, cells in expected.items() if name not in ("predicted_low", "predicted_high")}
    assert list(differences(found, expected)) == []


def test_a_lost_key_or_a_moved_figure_is_seen_and_a_new_key_is_allowed():
    expected = {"a": [{"low": 0.72}], "b": None}
    assert not list(differences({"a": [{"low": 0.7200001, "new": 1}], "b": None}, expected))
    assert list(differences({"a": [{"low": 0.72001}]}, expected)) == [
        ".a[0].low is 0.72001, not 0.72",
        ".b is '(absent)', not None",
    ]
