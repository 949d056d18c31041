"""Starts the window or a command."""

import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    if getattr(sys, "frozen", False):
        import multiprocessing

        multiprocessing.freeze_support()  # A worker process goes no further than this.
    from engine.commands import COMMANDS, exit_status, run_command

    given = list(sys.argv[1:] if arguments is None else arguments)
    if given and given[0] in COMMANDS:
        return exit_status(lambda: run_command(given))
    from gui.launch import launch

    return exit_status(lambda: launch(given))


if __name__ == "__main__":
    sys.exit(main())
