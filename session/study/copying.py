"""Copies that are read back and checked, and appear only when they are whole."""

import hashlib
import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from protocols.refusal import Refusal

CHUNK = 2**20


def checksum(path: Path) -> bytes:
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").digest()


def copy_checked(source: Path, target: Path) -> None:
    with source.open("rb", buffering=0) as file:
        write_checked(iter(partial(file.read, CHUNK), b""), target)


def write_checked(chunks: Iterable[bytes], target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    sent = hashlib.sha256()
    with target.open("wb") as file:
        for chunk in chunks:
            sent.update(chunk)
            file.write(chunk)
        file.flush()
        os.fsync(file.fileno())
    if checksum(target) != sent.digest():
        raise Refusal(
            f"{target.name} read back differently from how it was written: the drive may be "
            "failing. The original is unharmed; use another drive."
        )


def move_in(staged: Path, target: Path) -> None:
    """Lays a folder over another. What is new arrives in one step, however many files it has."""
    if staged.is_dir() and target.exists():
        # Journals first: tables can be made from them.
        for path in sorted(staged.iterdir(), key=lambda path: path.name != "sourcedata"):
            move_in(path, target / path.name)
    else:
        staged.replace(target)
