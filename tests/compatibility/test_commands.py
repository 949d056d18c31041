import pytest

from tests.compatibility.recording import COMMANDS, broken_promises, output_of, recorded, types_of

RECORDED = recorded()


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.sampled(4)
def test_a_command_gives_the_keys_and_types_that_it_always_gave(command, tmp_path):
    assert list(broken_promises(output_of(command, tmp_path), RECORDED[command])) == []


def test_a_lost_key_or_another_type_is_seen_and_a_new_key_or_figure_is_allowed():
    promised = sorted(types_of({"a": [{"low": 0.72}], "b": None, "c": {"d": "x"}}))
    assert not list(broken_promises({"a": [{"low": 3, "new": 1}], "b": 1, "c": None}, promised))
    assert set(broken_promises({"a": [{"low": "0.72"}], "c": {}}, promised)) == {
        ".a[].low: number",
        ".b",
        ".c.d",
        ".c.d: str",
    }
