"""`participants.tsv`, which users edit too: whatever they typed stays."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from filelock import FileLock

from protocols.refusal import Refusal
from session.record.files import MISSING, as_cell, write_json, write_tsv
from session.record.folders import participant_id
from session.record.spreadsheets import column_key, read_cells

ID = "participant_id"
_DECIMAL_COMMA = re.compile(r"\d+,\d+")

People = dict[str, dict[str, str]]


def read_participants(root: Path) -> People:
    """Each person's cells, by id without `sub-`."""
    if not (path := root / "participants.tsv").exists():
        return {}
    people: People = {}
    for line, cells in read_cells(path, [ID]).to_dict("index").items():
        try:
            person = participant_id(cells.pop(ID))
        except Refusal as refusal:
            raise Refusal(f"{path}, line {line}: {refusal}") from None
        if person in people:
            raise Refusal(f"{path}, line {line}: sub-{person} has a second row. Join the two.")
        people[person] = cells
    return people


@contextmanager
def editing_participants(root: Path, meanings: Mapping[str, str] = {}) -> Iterator[People]:
    """The people of the file, to change in place; it is then written as valid BIDS."""
    root.mkdir(parents=True, exist_ok=True)
    path = root / "participants.tsv"
    with FileLock(root / ".participants.lock"):
        people = read_participants(root)
        yield people
        columns = list(dict.fromkeys(name for cells in people.values() for name in cells))
        rows = [
            [f"sub-{person}", *(_valid(name, cells.get(name, "")) for name in columns)]
            for person, cells in people.items()
        ]
        try:
            write_tsv(path, pd.DataFrame(rows, columns=[ID, *columns], dtype=str))
        except PermissionError:
            raise Refusal(
                f"Can't write {path}. Close it in Excel, then run `ctslab analyze` on its folder."
            ) from None
        _describe(path.with_suffix(".json"), columns, meanings)


def update_participants(
    root: Path, rows: Mapping[str, Mapping[str, object]], meanings: Mapping[str, str] = {}
) -> None:
    """Adds missing people and fills empty cells; `meanings` describe the columns."""
    with editing_participants(root, meanings) as people:
        typed = {column_key(name): name for cells in people.values() for name in cells}
        for person, row in rows.items():
            cells = people.setdefault(person, {})
            for name, value in row.items():
                name = typed.get(column_key(name), name)
                if value is not None and cells.get(name, "").strip() in ("", MISSING):
                    cells[name] = str(value)


def _valid(column: str, cell: str) -> str:
    # BIDS reads `age` as a number, with a point.
    return cell.replace(",", ".") if column == "age" and _DECIMAL_COMMA.fullmatch(cell) else cell


def _describe(path: Path, columns: list[str], meanings: Mapping[str, str]) -> None:
    try:
        sidecar = json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise Refusal(f"{path} is not valid JSON ({error}). Mend it, or delete it.") from None
    missing = {
        str(as_cell(name)): {"Description": meanings.get(name, "Added by the lab.")}
        for name in columns
        if as_cell(name) not in sidecar
    }
    if missing:
        write_json(path, sidecar | missing)
