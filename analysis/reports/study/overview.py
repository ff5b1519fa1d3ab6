"""Who took part, who counts, how full the cells are, and how good the sessions were."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pandas as pd

from analysis.measures.inclusion import flag
from analysis.measures.quality import Check, quality_checks
from analysis.reports.sections import Block, Caution, Facts, Section, Table
from analysis.reports.wording import counted, listed, people
from protocols.cells import cells
from session.record import folders
from session.record.dataset import StoredSession
from session.record.ledger import Entry

LeftOut = Mapping[tuple[str, int], str]
_GRADES = ("pass", "warn", "fail")


def overview(
    sessions: Sequence[StoredSession], left_out: LeftOut, verdicts: Mapping[str, Entry]
) -> Section:
    counting = [it for it in sessions if (it.participant, it.visit) not in left_out]
    checks = [quality_checks(session) for session in sessions]
    everyone, kept = ({it.participant for it in group} for group in (sessions, counting))
    out = len(sessions) - len(counting)
    gist = f"{len(kept)} of {people(len(everyone))} in the group results"
    gist += f"; {counted(out, 'session')} left out." if out else "."
    blocks: list[Block] = [
        *_changed_protocol(sessions),
        *_decisions(sessions, checks, left_out, verdicts),
        Facts([_tally(checks, name) for name in ("Completion", "Attention", "Timing", "Triggers")]),
        _cells(sessions, counting),
        _sessions(sessions, checks, left_out),
    ]
    return Section("People and sessions", blocks, quality=True, gist=gist)


def _decisions(
    sessions: Sequence[StoredSession],
    checks: list[list[Check]],
    left_out: LeftOut,
    verdicts: Mapping[str, Entry],
) -> list[Block]:
    rows = []
    for session, own in zip(sessions, checks, strict=True):
        where, verdict = (session.participant, session.visit), verdicts.get(session.participant)
        doubts = [
            it.sentence(4) for it in own if it.grade == "fail" or it[:2] == ("Attention", "warn")
        ]
        if where in left_out:
            rows.append((*where, "left out", left_out[where]))
        elif verdict:
            although = f" (although {flagged})" if (flagged := flag(session)) else ""
            rows.append((*where, "kept in", verdict.reason + although))
        elif doubts:
            rows.append((*where, "counts; yours to decide", " ".join(doubts)))
    if not rows:
        return ["Nobody was left out, and no session calls for a decision."]
    table = pd.DataFrame(rows, columns=["participant", "visit", "status", "reason"])
    caption = (
        "Unfinished sessions and those with over 20% of trials missed are left out. "
        "`ctslab data exclude` leaves a person out, or with --keep keeps them in."
    )
    return [
        Table("exclusions", table.sort_values("status", ascending=False, kind="stable"), caption)
    ]


def _tally(checks: list[list[Check]], name: str) -> tuple[str, str, str]:
    grades = Counter(it.grade for own in checks for it in own if it.name == name)
    found = [grade for grade in _GRADES if grades[grade]]  # type: ignore[index]
    words = [f"{grades[grade]} {grade}" for grade in found]  # type: ignore[index]
    words += [f"{grades['n/a']} not measured"] * bool(grades["n/a"])
    return name, f"{', '.join(words)}.", found[-1] if found else "n/a"


def _cells(sessions: Sequence[StoredSession], counting: Sequence[StoredSession]) -> Table:
    def group(session: StoredSession) -> tuple[str, str]:
        return _levels(session.info.levels), session.info.key_class or ""

    enrolled, kept = (
        Counter({it.participant: group(it) for it in some}.values())
        for some in (sessions, counting)
    )
    planned = [(_levels(it.levels), it.key_class or "") for it in cells(sessions[0].protocol)]
    rows = [(*it, enrolled[it], kept[it]) for it in dict.fromkeys([*planned, *enrolled])]
    table = pd.DataFrame(rows, columns=["levels", "key_class", "enrolled", "counted"])
    shown: dict[str, dict[str, str]] = {}
    for levels, keys, everyone, counts in rows:
        cell = str(counts) if counts == everyone else f"{counts} ({everyone})"
        row = shown.setdefault(levels, {", ".join(sessions[0].protocol.factors) or "group": levels})
        row[f"keys paired by {keys}" if keys else "people"] = cell
    caption = "People who count in each counterbalancing cell; in brackets, all who were enrolled."
    return Table("cells", table, caption, pd.DataFrame(shown.values()))


def _levels(levels: Mapping[str, str]) -> str:
    return ", ".join(levels.values()) or "all"


def _sessions(
    sessions: Sequence[StoredSession], checks: list[list[Check]], left_out: LeftOut
) -> Table:
    rows = [
        {"participant": it.participant, "visit": it.visit, "cell": it.info.cell}
        | {"trials": len(it.trials), "missed": int(it.trials["action"].isna().sum())}
        | {check.name.lower(): check.grade for check in own[:4]}
        | {"counts": "no" if (it.participant, it.visit) in left_out else "yes"}
        for it, own in zip(sessions, checks, strict=True)
    ]
    top = folders.derivatives_folder(sessions[0].root)
    links = [(it.derivatives.relative_to(top) / "report.html").as_posix() for it in sessions]
    caption = "Every session's grades, with a link to its report"
    return Table("sessions", pd.DataFrame(rows), caption, folded=True, links=links)


def _changed_protocol(sessions: Sequence[StoredSession]) -> list[Caution]:
    """Sessions under one name are pooled, so any difference within a group must be told."""
    usual: dict[str, Counter[str]] = {}
    dumps = [it.protocol.model_dump_json(exclude={"factors"}) for it in sessions]
    for session, dump in zip(sessions, dumps, strict=True):
        usual.setdefault(_levels(session.info.levels), Counter())[dump] += 1
    unusual, changed = [], set()
    for session, dump in zip(sessions, dumps, strict=True):
        if dump != (commonest := usual[_levels(session.info.levels)].most_common(1)[0][0]):
            other = sessions[dumps.index(commonest)].protocol
            changed |= {key for key, value in session.protocol if value != getattr(other, key)}
            unusual.append(f"{session.participant} (visit {session.visit})")
    if not unusual:
        return []
    text = (
        f"The protocol changed during the study, in: {listed(sorted(changed))}. {listed(unusual)} "
        "had another version than most, and all are pooled here because they share its name."
    )
    return [Caution(text)]
