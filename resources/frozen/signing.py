"""Signs the Windows programs that are named, by FOLDWISE_SIGN_COMMAND or with FOLDWISE_CERTIFICATE."""

import os
import shlex
import shutil
import struct
import subprocess
import sys
from pathlib import Path

_PE32_PLUS = 0x20B


def is_asked_for() -> bool:
    return bool(os.environ.get("FOLDWISE_SIGN_COMMAND") or os.environ.get("FOLDWISE_CERTIFICATE"))


def has_a_signature(program: Path) -> bool:
    """Whether its header's fifth table, that of the certificates, has any size."""
    with program.open("rb") as file:
        head = file.read(4096)
    optional = struct.unpack_from("<I", head, 0x3C)[0] + 24
    tables = optional + (112 if struct.unpack_from("<H", head, optional)[0] == _PE32_PLUS else 96)
    return struct.unpack_from("<I", head, tables + 4 * 8 + 4)[0] > 0


def sign_folder(folder: Path) -> None:
    """Smart App Control judges each library too. One that its maker signed keeps that signature."""
    for file in sorted(folder.rglob("*")):
        if file.suffix.lower() in (".exe", ".dll", ".pyd") and not has_a_signature(file):
            sign(file)


def sign(program: Path) -> None:
    if command := os.environ.get("FOLDWISE_SIGN_COMMAND"):
        name = f'"{program}"' if sys.platform == "win32" else shlex.quote(str(program))
        has_failed = subprocess.run(f"{command} {name}", shell=True, check=False).returncode
        if has_failed or not has_a_signature(program):  # The command is not shown, since it may hold a secret.
            sys.exit(f"{program} could not be signed by FOLDWISE_SIGN_COMMAND.")
    else:
        _sign_with_certificate(program)


def _sign_with_certificate(program: Path) -> None:
    certificate, password, clock = (
        os.environ.get(f"FOLDWISE_{name}", "") for name in ("CERTIFICATE", "CERTIFICATE_PASSWORD", "TIMESTAMP_SERVER")
    )
    signed = program.with_name(f"{program.name}.signed")
    if sys.platform == "win32":
        shutil.copyfile(program, signed)
        command = [_signtool(), "sign", "/fd", "sha256", "/d", "Foldwise"]
        command += ["/f", certificate] if Path(certificate).is_file() else ["/sha1", certificate]
        command += [*(["/p", password] if password else []), *(["/tr", clock, "/td", "sha256"] if clock else [])]
    else:
        command = ["osslsigncode", "sign", "-h", "sha256", "-n", "Foldwise", "-pkcs12", certificate, "-pass", password]
        command += [*(["-ts", clock] if clock else []), "-in", str(program), "-out"]
    # Not check=True, whose message would show the password.
    if subprocess.run([*command, str(signed)], check=False).returncode:
        signed.unlink(missing_ok=True)
        sys.exit(f"{program} could not be signed.")
    signed.replace(program)


def _signtool() -> str:
    kits = Path(os.environ["PROGRAMFILES(X86)"]).glob("Windows Kits/10/bin/*/x64/signtool.exe")
    return shutil.which("signtool") or str(max(kits, default="")) or sys.exit("Signing needs the Windows SDK.")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        sign(Path(name))
