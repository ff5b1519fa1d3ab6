"""Whether a session's tables are those of its journal, told without opening either as data."""

import hashlib
from functools import cache
from pathlib import Path

import protocols
from session.record.files import write_text

STAMP = ".tables"
TABLE_FILES = ("beh.tsv", "beh.json", "events.tsv", "events.json")


def table_names(journal: str) -> list[str]:
    """The files made from a journal. All are named from the data folder, with forward slashes."""
    *_, person, visit, file = journal.split("/")
    stem = file.removesuffix("journal.jsonl")
    return [f"{person}/{visit}/beh/{stem}{suffix}" for suffix in TABLE_FILES]


def stamp_tables(root: Path, journal: Path) -> None:
    write_text(journal.with_name(STAMP), _stamp(root, journal))


def up_to_date(root: Path, journal: Path) -> bool:
    try:
        return journal.with_name(STAMP).read_bytes() == _stamp(root, journal).encode()
    except FileNotFoundError:
        return False


def _stamp(root: Path, journal: Path) -> str:
    """Changes with the journal, the tables, or the code that makes the one from the other."""
    checksum = hashlib.sha256(_code_checksum() + journal.read_bytes())
    for name in table_names(journal.as_posix()):
        checksum.update((root / name).read_bytes())
    return checksum.hexdigest()


@cache
def _code_checksum() -> bytes:
    packages = Path(__file__).parent, Path(protocols.__file__).parent
    sources = [path for package in packages for path in sorted(package.glob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()
