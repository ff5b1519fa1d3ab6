"""Tables as people save them, read as text with nothing converted."""

import codecs
import csv
import io
import lzma
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from protocols.refusal import Refusal

if TYPE_CHECKING:
    import pandas as pd  # takes longer to load than a small table does to read

MAX_BYTES = 200_000_000  # once unpacked
HEADER_WITHIN = 50  # rows
DELIMITERS = "\t,;|"
_PACKED = {".gz", ".bz2", ".xz", ".zip", ".zst"}
_UNREADABLE = (OSError, EOFError, ValueError, KeyError, SyntaxError, ImportError)
_DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, tarfile.TarError)

Row = tuple[int, list[str]]  # the line number and the cells
Table = tuple[list[str], dict[int, list[str]]]  # the column names, and the cells by line


def column_key(name: str) -> str:
    """What stays the same when a column's name is typed again: `Correct Action`, correct_action."""
    return "_".join(name.casefold().replace("-", " ").split())


def read_cells(path: Path, expected: Collection[str], *, others: bool = True) -> "pd.DataFrame":
    """`read_rows` as a table of text, indexed by line."""
    import pandas as pd

    names, rows = read_rows(path, expected, others=others)
    lines = pd.Index(list(rows), name="line")
    return pd.DataFrame(list(rows.values()), index=lines, columns=names, dtype=str)


def read_rows(path: Path, expected: Collection[str], *, others: bool = True) -> Table:
    """The column names, and the cells under them by their line in the file.

    The header is the row that has most of the `expected` names, and these columns come back spelt
    as expected. Empty rows are left out, and without `others` so are all other columns.
    """
    spellings = {column_key(name): name for name in expected}
    try:
        is_workbook = path.suffix.lower() in {".xlsx", ".xlsm"}
        rows = _sheet_rows(path, spellings) if is_workbook else _text_rows(path, spellings)
        return _table(path, rows, spellings, others)
    except (*_UNREADABLE, *_DAMAGED, csv.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise Refusal(f"Can't read {path}: {cause}. Give a CSV, TSV or xlsx file.") from error


def _matches(row: Row, keys: Collection[str]) -> int:
    return len({column_key(cell) for cell in row[1]}.intersection(keys))


def _fit_as_header(rows: Iterable[Row], keys: Collection[str]) -> tuple[int, int]:
    top = islice(rows, HEADER_WITHIN)
    return max(((_matches(row, keys), len(row[1])) for row in top), default=(0, 0))


def _refuse_if_large(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(
            f"{path} holds more than {MAX_BYTES // 10**6} MB. Split it, or drop unused columns."
        )


def _unpacked(path: Path) -> bytes:
    if path.suffix.lower() not in _PACKED:
        _refuse_if_large(path, path.stat().st_size)
        return path.read_bytes()
    from pandas.io.common import get_handle

    with get_handle(path, "rb", compression="infer", is_text=False) as opened:
        content = opened.handle.read(MAX_BYTES + 1)
    _refuse_if_large(path, len(content))
    return content


def _text(path: Path) -> str:
    """The three encodings that Excel writes. Valid UTF-8 is never taken for anything else."""
    content = _unpacked(path)
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if is_wide else ["utf-8-sig", "cp1252"]:
        with suppress(UnicodeDecodeError):
            return content.decode(encoding)
    raise Refusal(f"{path} is not a table of text. Save it as CSV (UTF-8) or xlsx.")


def _text_rows(path: Path, keys: Collection[str]) -> Iterator[Row]:
    lines = io.StringIO(_text(path), newline="").readlines()
    delimiter = max(DELIMITERS, key=lambda mark: _fit_as_header(_split(lines, mark), keys))
    return _split(lines, delimiter)


def _split(lines: list[str], delimiter: str) -> Iterator[Row]:
    reader, line = csv.reader(lines, delimiter=delimiter), 1
    for cells in reader:
        if reader.line_num > line and "".join(lines[line - 1 : reader.line_num]).count('"') % 2:
            raise csv.Error(f"a quotation mark on line {line} is never closed")
        yield line, cells
        line = reader.line_num + 1


def _sheet_rows(path: Path, keys: Collection[str]) -> Iterator[Row]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        _refuse_if_large(path, sum(member.file_size for member in archive.infolist()))
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles
        sheets = []
        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs state the wrong size
            cells = (["" if v is None else str(v) for v in row] for row in sheet.values)
            sheets.append((sheet.title, list(enumerate(cells, 1))))
    found = [_fit_as_header(rows, keys)[0] for _, rows in sheets]
    best = [sheet for sheet, count in zip(sheets, found, strict=True) if count == max(found)]
    if len(best) > 1 and max(found):
        raise Refusal(
            f"Several sheets of {path} have these columns: {', '.join(name for name, _ in best)}. "
            "Put all rows on one sheet, and remove the others."
        )
    return iter(best[0][1])


def _table(path: Path, rows: Iterator[Row], spellings: dict[str, str], others: bool) -> Table:
    rows = (row for row in rows if "".join(row[1]).strip())
    top = list(islice(rows, HEADER_WITHIN))
    if not top:
        raise Refusal(f"{path} is empty. Give a table with a row of column names.")
    header = max(top, key=lambda row: _matches(row, spellings))
    names = [spellings.get(column_key(name), name.strip()) for name in header[1]]
    if spellings and not _matches(header, spellings):
        raise Refusal(
            f"{path} has none of the columns {', '.join(spellings.values())}. Its first row has: "
            f"{', '.join(names)[:300]}. Check the names of its columns."
        )
    for name in names:
        if name and names.count(name) > 1 and (others or name in spellings.values()):
            raise Refusal(f"{path} has two columns named '{name}'. Rename or remove one.")
    kept = [index for index, name in enumerate(names) if others or name in spellings.values()]
    body = {}
    for part in (top[top.index(header) + 1 :], rows):
        for line, cells in part:
            if len(cells) != len(names):
                cells = _as_wide_as(names, cells, f"Line {line} of {path}")
            if cells != header[1]:  # files that were joined repeat their header
                body[line] = cells if others else [cells[index] for index in kept]
    if others:  # a column with neither a name nor a value is no column
        kept = [i for i in kept if names[i] or any(cells[i] for cells in body.values())]
        body = {line: [cells[index] for index in kept] for line, cells in body.items()}
    return [names[index] or f"column_{index + 1}" for index in kept], body


def _as_wide_as(names: list[str], cells: list[str], where: str) -> list[str]:
    if "".join(cells[len(names) :]).strip():
        raise Refusal(
            f"{where} has {len(cells)} cells, but there are {len(names)} column names. "
            "Name every column, and put quotation marks round a cell that holds the separator."
        )
    return (cells + [""] * len(names))[: len(names)]
