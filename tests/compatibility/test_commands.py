import pytest

from tests.compatibility.recording import COMMANDS, differences, output_of, recorded

RECORDED = recorded()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_gives_what_it_always_gave(command, tmp_path):
    assert list(differences(output_of(command, tmp_path), RECORDED[command])) == []


def test_a_lost_key_or_a_moved_figure_is_seen_and_a_new_key_is_allowed():
    expected = {"a": [{"low": 0.72}], "b": None}
    assert not list(differences({"a": [{"low": 0.7200001, "new": 1}], "b": None}, expected))
    assert list(differences({"a": [{"low": 0.72001}]}, expected)) == [
        ".a[0].low is 0.72001, not 0.72",
        ".b is '(absent)', not None",
    ]
