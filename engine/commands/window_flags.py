"""The window's own flags, which are read before anything heavy loads."""

import argparse
from pathlib import Path
from typing import NoReturn

from engine import __version__
from engine.base.errors import UserError
from engine.commands import COMMANDS
from resources.samples_index import SAMPLES


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{self.prog}: {message}.", f"See {self.prog} --help.")


def window_parser() -> argparse.ArgumentParser:
    epilog = f"Without the window: foldwise {{{','.join(COMMANDS)}}} --help"
    parser = Parser(prog="foldwise", description="Tells you how far a prediction can be trusted.", epilog=epilog)
    parser.add_argument("file", nargs="?", type=Path, help="a spreadsheet or a .foldwise project to open")
    sample = "open a sample; with no display, run it here and write a report"
    parser.add_argument("--sample", choices=list(SAMPLES), help=sample)
    parser.add_argument("--version", action="version", version=f"Foldwise {__version__}")
    return parser
