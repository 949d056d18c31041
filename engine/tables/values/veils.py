"""Labels that a copy of a model can recognise but does not spell out: each is replaced by a digest of itself."""

import hashlib

import pyarrow as pa

VEIL = "#veiled-"


def veiled(key: str, form: int) -> str:
    """`form` says how loosely the key was spelt."""
    return f"{VEIL}{form}{hashlib.sha256(key.encode()).hexdigest()[:20]}"


def all_veiled(keys: pa.Array, form: int) -> pa.Array:
    return pa.array([veiled(key, form) for key in keys.to_pylist()], pa.string())
