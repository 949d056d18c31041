"""Writes `docs/flags.md` from the parser: `python resources/tasks.py flags`."""

from collections import defaultdict
from pathlib import Path

from engine.commands.parser import command_parser

PAGE = Path(__file__).parents[2] / "docs" / "flags.md"
_OPENING = """# Flags

This page is written from the parser by `python resources/tasks.py flags`. `foldwise COMMAND --help` also lists the
models, encoders and schemes with their settings, and [the command line](command-line.md) explains the rest.
"""


def _flags_by_topic():
    """For each topic, each flag with its meaning, and the commands that have it."""
    (commands,) = (action.choices for action in command_parser()._actions if action.dest == "command")
    topics = defaultdict(lambda: defaultdict(list))
    for name, parser in commands.items():
        for group in parser._action_groups:
            for action in (one for one in group._group_actions if one.option_strings and one.dest != "help"):
                value = "" if action.nargs == 0 else action.metavar or "|".join(action.choices)
                meaning = action.help[0].upper() + action.help[1:].rstrip(".") + ". Required" * action.required
                topic = "each command's own" if group.title == "options" else group.title
                topics[topic][f"`{action.option_strings[0]} {value}".strip() + "`", meaning].append(name)
    return dict(sorted(topics.items(), key=lambda topic: topic[0].endswith("own")))


def reference():
    text = _OPENING
    for topic, flags in _flags_by_topic().items():
        users = {", ".join(names) for names in flags.values()}
        rows = [(flag, *[", ".join(names)] * (len(users) > 1), meaning) for (flag, meaning), names in flags.items()]
        header = "Flag", *["Commands"] * (len(users) > 1), "Meaning"
        text += f"\n## {topic.capitalize()}\n\n" + (f"In {users.pop()}.\n\n" if len(users) == 1 else "")
        for cells in (header, ["---"] * len(header), *rows):
            text += "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
