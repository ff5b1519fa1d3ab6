"""Checks on where results will go, made before the work and not after it."""

import os
from collections.abc import Collection
from pathlib import Path

from protocols.refusal import Refusal


def check_folder(folder: Path) -> None:
    nearest = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if path.exists()
    )
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise Refusal(f"{nearest} is not a folder that can be written to. Choose another place.")


def check_table(path: Path, own_column: str, in_use: Collection[Path]) -> None:
    """A file is replaced only if it is an earlier result, known by a column of its own."""
    check_folder(path.parent)
    if path.resolve() in [other.resolve() for other in in_use]:
        raise Refusal(f"{path} is named twice. Give each file a name of its own.")
    if path.is_dir() or path.suffix.lower() in (".xlsx", ".xls", ".gz", ".zip"):
        raise Refusal(f"Results are tab-separated text, which {path} can't be. Name a .tsv file.")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if own_column.encode() not in file.readline(10_000).split():
                raise Refusal(f"{path} exists and is no earlier result. Choose another name.")
