"""Signing a Windows program, with a certificate made for the test."""

import shutil
import subprocess
import sys
from pathlib import Path

import pip
import pytest

from resources.frozen import signing

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("osslsigncode"), reason="Needs osslsigncode"
)


@pytest.fixture
def program(tmp_path, monkeypatch):
    for words in (
        "req -x509 -newkey rsa:2048 -nodes -keyout k.pem -out c.pem -subj /CN=Test",
        "pkcs12 -export -inkey k.pem -in c.pem -out c.pfx -passout pass:right",
    ):
        subprocess.run(["openssl", *words.split()], cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setenv("FOLDWISE_CERTIFICATE", str(tmp_path / "c.pfx"))
    monkeypatch.delenv("FOLDWISE_TIMESTAMP_SERVER", raising=False)
    return shutil.copy(Path(pip.__file__).parent / "_vendor" / "distlib" / "t64.exe", tmp_path / "a.exe")


def is_signed(program):
    command = ["osslsigncode", "verify", "-CAfile", program.with_name("c.pem"), program]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def test_a_program_is_signed_in_place(program, monkeypatch):
    monkeypatch.setenv("FOLDWISE_CERTIFICATE_PASSWORD", "right")
    assert not is_signed(program)
    signing.sign(program)
    assert is_signed(program)


def test_a_wrong_password_stops_the_build_and_is_not_shown(program, monkeypatch):
    monkeypatch.setenv("FOLDWISE_CERTIFICATE_PASSWORD", "mistaken")
    before = program.read_bytes()
    with pytest.raises(SystemExit, match="could not be signed") as stop:
        signing.sign(program)
    assert "mistaken" not in str(stop.value) and program.read_bytes() == before


def test_every_unsigned_library_is_signed_by_the_users_own_command(program, tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDWISE_CERTIFICATE_PASSWORD", "right")
    (folder := tmp_path / "the app" / "inner").mkdir(parents=True)
    own, others, signed = (shutil.copy(program, folder / name) for name in ("b.dll", "c.PYD", "theirs.dll"))
    signing.sign(signed)
    before = signed.read_bytes()
    script = 'osslsigncode sign -pkcs12 c.pfx -pass right -in "$0" -out "$0.new" && mv "$0.new" "$0"'
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FOLDWISE_CERTIFICATE")
    monkeypatch.setenv("FOLDWISE_SIGN_COMMAND", f"sh -c '{script}'")
    signing.sign_folder(folder.parent)
    shutil.copy("c.pem", folder)
    assert is_signed(own) and is_signed(others) and signed.read_bytes() == before
    monkeypatch.setenv("FOLDWISE_SIGN_COMMAND", "true")
    with pytest.raises(SystemExit, match="could not be signed"):
        signing.sign(program)
