from tests.commands.flag_reference import PAGE, reference


def test_the_page_of_flags_is_what_the_parser_has():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run: python resources/tasks.py flags"
