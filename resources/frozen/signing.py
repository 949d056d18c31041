"""Signs the Windows programs that are named, if FOLDWISE_CERTIFICATE gives a certificate."""

import os
import shutil
import subprocess
import sys
from pathlib import Path


def is_asked_for() -> bool:
    return bool(os.environ.get("FOLDWISE_CERTIFICATE"))


def sign(program: Path) -> None:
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
