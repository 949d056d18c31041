"""The command line. Nothing here imports Qt."""

import io
import os
import sys
from collections.abc import Callable, Sequence

from engine.errors import UserError
from engine.log import record_fault
from resources.samples_index import SAMPLES

COMMANDS = ("inspect", "validate", "encode", "run", "predict")
SAMPLE_REPORT = "foldwise-report.html"


def exit_status(work: Callable[[], int]) -> int:
    """Run a command, and turn whatever stops it into one plain message."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A console that lacks a letter must not lose the whole answer.
            stream.reconfigure(errors="backslashreplace")
    try:
        return work()
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    except MemoryError:
        print("There is not enough memory for this. Use fewer rows or columns.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has all it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        print(record_fault(error), file=sys.stderr)
        return 1


def run_command(arguments: Sequence[str]) -> int:
    from engine.commands.parser import command_parser  # Deferred, for the window's start-up.

    flags = command_parser().parse_args(arguments)
    from engine.commands import actions  # Deferred, so that --help and a mistyped flag are answered at once.

    getattr(actions, flags.command)(flags)
    return 0


def run_sample(name: str) -> int:
    sample = SAMPLES[name]
    print(f"There is no display, so the {sample.title} sample runs here.", file=sys.stderr)
    return run_command(["validate", str(sample.path), "--target", sample.target, "--report", SAMPLE_REPORT])
