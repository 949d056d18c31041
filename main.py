"""Starts the window or a command."""

import os
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    # Every fit uses one BLAS thread, but BLAS reserves memory for each core as it loads, and Windows commits it.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if getattr(sys, "frozen", False):
        import multiprocessing

        multiprocessing.freeze_support()  # A worker process goes no further than this.
    from engine.commands import exit_status

    given = list(sys.argv[1:] if arguments is None else arguments)
    if sys.stderr is None:
        from engine.commands.no_console import without_console

        return without_console(lambda: exit_status(lambda: _start(given)))
    return exit_status(lambda: _start(given))


def _start(arguments: list[str]) -> int:
    from engine.commands import command_names, run_command

    if arguments and arguments[0].isalpha() and arguments[0] in command_names():  # A file need not wait for that list.
        return run_command(arguments)
    from gui.launch import launch

    return launch(arguments)


if __name__ == "__main__":
    sys.exit(main())
