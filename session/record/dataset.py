"""The data folder as a BIDS dataset: storing each session's tables, and reading them back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from protocols.refusal import Refusal, did_you_mean
from protocols.schema import Protocol
from session.record import folders
from session.record.columns import EVENTS, NOTE, TRIALS, Column
from session.record.events import FORMAT, Header, Record, SessionInfo
from session.record.files import MISSING, write_json, write_text, write_tsv
from session.record.journal import has_begun, read_header, read_journal
from session.record.participants import update_participants
from session.record.stamps import stamp_tables, up_to_date
from session.record.tables import events_table, trials_table

BIDS_VERSION = "1.10.0"
README = """Task-set learning after Collins & Frank (2013, 2016), recorded with ctslab.

sub-*/ses-*/beh/    a table of trials and one of markers; the sidecars describe every column
sourcedata/         each session's journal, from which `ctslab analyze` can make all tables again
derivatives/ctslab/ measures, model fits and reports
"""


@dataclass(frozen=True)
class StoredSession:
    root: Path
    info: SessionInfo

    @property
    def participant(self) -> str:
        return self.info.participant

    @property
    def visit(self) -> int:
        return self.info.visit

    @property
    def protocol(self) -> Protocol:
        return self.info.protocol

    @property
    def stem(self) -> str:
        return self.info.stem

    @property
    def derivatives(self) -> Path:
        """The person's folder of results; later visits have folders inside it."""
        folder = folders.derivatives_folder(self.root) / f"sub-{self.participant}"
        return folder if self.visit == 1 else folder / f"ses-{self.visit}"

    @cached_property
    def trials(self) -> pd.DataFrame:
        return _read_table(folders.table_path(self.root, self.info), TRIALS)

    @cached_property
    def events(self) -> pd.DataFrame:
        return _read_table(folders.table_path(self.root, self.info, "events.tsv"), EVENTS)


def load_sessions(root: Path, participant: str | None = None) -> list[StoredSession]:
    """Every session, or one person's, with tables brought up to date from the journals.

    A folder without journals, such as an export, is read from its tables.
    """
    who = "*" if participant is None else folders.participant_id(participant)
    journals = [path for path in folders.journal_paths(root, who) if has_begun(path)]
    headers = [read_header(path) for path in journals]
    for path, header in zip(journals, headers, strict=True):
        if path != folders.journal_path(root, header):
            raise Refusal(
                f"{path} holds the session {header.stem}. Give the file and its folders their "
                "names back; `ctslab data relabel` changes an id."
            )
        if not up_to_date(root, path):
            store_tables(root, read_journal(path))
    if headers:
        describe_dataset(root, headers)
    sessions = [StoredSession(root, read_info(path)) for path in folders.sidecar_paths(root, who)]
    if not sessions:
        known = [path.name.removeprefix("sub-") for path in root.glob("sub-*")]
        hint = did_you_mean(who, known) if participant else ""
        raise Refusal(
            f"{root.absolute()} holds no session{f' of {who}' if participant else ''}. "
            + (hint or "Give the folder that was given to `run` or `simulate` as --data.")
        )
    return sorted(sessions, key=lambda session: (session.participant, session.visit))


def store_tables(root: Path, record: Record) -> StoredSession:
    """Writes one session's tables from its record, which must be in its journal already."""
    info, trials = SessionInfo.of(record), trials_table(record)
    task = {"TaskName": info.protocol.name, "TaskDescription": info.protocol.description or MISSING}
    columns = {name: TRIALS.get(name, NOTE) for name in trials.columns}
    for name, table, described, more in (
        ("events", events_table(record), EVENTS, {}),
        ("beh", trials, columns, {"ctslab": info.model_dump(mode="json")}),
    ):
        whole = {key: "Int64" for key in table if described[key].type == "flag"}
        write_tsv(folders.table_path(root, info, f"{name}.tsv"), table.astype(whole))
        sidecar = {key: column.sidecar() for key, column in described.items()}
        write_json(folders.table_path(root, info, f"{name}.json"), task | sidecar | more)
    stamp_tables(root, folders.journal_path(root, info))
    return StoredSession(root, info)


def describe_dataset(root: Path, headers: Sequence[Header]) -> None:
    """Adds the files that BIDS wants at the top, and these sessions' people."""
    if not (description := root / "dataset_description.json").exists():
        kind = "" if headers[0].kind == "real" else f" ({headers[0].kind} data)"
        content = {
            "Name": headers[0].protocol.name + kind,
            "BIDSVersion": BIDS_VERSION,
            "DatasetType": "raw",
            "GeneratedBy": [{"Name": "ctslab", "Version": version("ctslab")}],
        }
        write_json(description, content)
    if not any(root.glob("README*")):
        write_text(root / "README", README)
    rows: dict[str, dict[str, object]] = {}
    meanings = {
        "cell": "The counterbalancing cell.",
        "key_class": "The dimension whose values each lie on a neighbouring pair of fingers.",
    }
    for header in headers:
        row = {"cell": header.cell, "key_class": header.key_class} | header.levels | header.answers
        rows[header.participant] = row | rows.get(header.participant, {})
        meanings |= dict.fromkeys(header.levels, "A between-person factor of the protocol.")
        meanings |= {name: question.ask for name, question in header.protocol.questions.items()}
    update_participants(root, rows, meanings)


def read_info(sidecar: Path) -> SessionInfo:
    try:
        content = json.loads(sidecar.read_bytes())["ctslab"]
        if content["format"] > FORMAT:
            raise Refusal(f"{sidecar} was written by a newer ctslab. Install that version.")
        return SessionInfo.model_validate(content)
    except (ValueError, KeyError, TypeError):
        raise Refusal(
            f"{sidecar} is not as ctslab writes it, and no journal can restore it. "
            "Put back a copy, or move that session out of the data folder."
        ) from None


def _read_table(path: Path, columns: Mapping[str, Column]) -> pd.DataFrame:
    types = {name: column.dtype for name, column in columns.items()}
    try:
        table = pd.read_csv(path, sep="\t", dtype=types, na_values=MISSING, keep_default_na=False)
    except (OSError, ValueError):
        table = pd.DataFrame()
    if not columns.keys() <= set(table):
        raise Refusal(
            f"{path} is missing, or was changed or saved by another program, and no journal can "
            "restore it. Put back a copy."
        )
    return table
