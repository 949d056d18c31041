"""Set Foldwise up in .venv, with nothing but Python, and do one task there.

python resources/tasks.py demo        open the window on a sample
python resources/tasks.py test        run the quick tests; further arguments go to pytest, and -m slow runs the rest
python resources/tasks.py build       build the application, and on Windows its installer
python resources/tasks.py sources     fetch the source of Qt, to keep with a release, and write its notices again
python resources/tasks.py lint        run ruff, mypy and import-linter
python resources/tasks.py pins        check that the pinned versions have wheels for every supported Python
python resources/tasks.py smoke       drive the executable that was built
python resources/tasks.py benchmark   run one of tests/benchmarks, such as speed, contest, reading or coverage
python resources/tasks.py screenshot  draw the manual's pictures again
python resources/tasks.py flags       write docs/flags.md again
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
# A library may shut out a minor version's first releases, so the oldest is named in full.
PYTHONS = ("3.11.0", "3.12.0", "3.13.0", "3.14.0")
PLATFORMS = ("x86_64-manylinux_2_36", "x86_64-pc-windows-msvc")
EXTRAS = {
    "demo": "",
    "test": "[test]",
    "build": "[package]",
    "sources": "",
    "lint": "[lint]",
    "pins": "[lint]",
    "smoke": "[test,package]",
    "benchmark": "[test,benchmarks]",
    "screenshot": "[test]",
    "flags": "[test]",
}


def install(extra: str) -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(recipe + extra.encode()).hexdigest()[:12]}"
    if stamp.exists():
        return
    print("Installing into .venv. This takes a minute or two, once.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    subprocess.run(
        [PYTHON, "-m", "pip", "install", "--quiet", "-c", "constraints.txt", "-e", f".{extra}"], cwd=ROOT, check=True
    )
    stamp.touch()


def without_window_tests() -> list[str]:
    """On a Linux machine that lacks Qt's libraries, say so and run the rest."""
    sys.path.insert(0, str(ROOT))
    from gui.platform_check import missing_libraries_message

    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if not (message := missing_libraries_message()):
        return []
    print(f"The window's tests are left out. {message}", file=sys.stderr)
    return ["-p", "no:pytest-qt", "--ignore", "tests/gui"]


def resolving(python: str, platform: str) -> list[str]:
    """A command that fails unless every extra resolves there from wheels. odfpy has none, and needs no compiler."""
    return [
        *(PYTHON, "-m", "uv", "pip", "compile", "pyproject.toml", "--all-extras", "-c", "constraints.txt", "--quiet"),
        *("--python-version", python, "--python-platform", platform, "--only-binary", ":all:", "--no-binary", "odfpy"),
        *("--output-file", str(ENVIRONMENT / f"pins-{python}-{platform}.txt")),
    ]


def commands(task: str, arguments: list[str]) -> list[list[str]]:
    if task == "pins":
        return [resolving(python, platform) for python in PYTHONS for platform in PLATFORMS]
    if task == "test":
        return [[PYTHON, "-m", "pytest", "-q", "-n", "2", "-m", "not slow", *without_window_tests(), *arguments]]
    return {
        "demo": [[PYTHON, "main.py", "--sample", *(arguments or ["houses"])]],
        "build": [[PYTHON, "-m", "resources.frozen.build", *arguments]],
        "sources": [[PYTHON, "-m", "resources.frozen.qt_sources"]],
        "smoke": [[PYTHON, "-m", "pytest", "-q", "tests/frozen", *arguments]],
        "benchmark": [[PYTHON, "-m", f"tests.benchmarks.{(arguments or ['speed'])[0]}", *arguments[1:]]],
        "screenshot": [[PYTHON, "-m", "tests.gui.screenshot"]],
        "flags": [[PYTHON, "-m", "tests.commands.flag_reference"]],
        "lint": [
            [PYTHON, "-m", "ruff", "check", "."],
            [PYTHON, "-m", "ruff", "format", "--check", "."],
            [PYTHON, "-m", "mypy"],
            [str(PROGRAMS / "lint-imports"), "--no-cache"],
        ],
    }[task]


def main() -> int:
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        sys.exit("The versions in constraints.txt need Python 3.11 to 3.14.")
    if len(sys.argv) < 2 or sys.argv[1] not in EXTRAS:
        sys.exit(__doc__)
    try:
        install(EXTRAS[sys.argv[1]])
        for command in commands(sys.argv[1], sys.argv[2:]):
            subprocess.run(command, cwd=ROOT, check=True)
    except subprocess.CalledProcessError as error:
        return error.returncode
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
