"""Who counts in group results."""

from collections.abc import Iterable, Mapping

from analysis.measures.keys import without_practice
from analysis.measures.quality import MOST_MISSED, missed_share
from session.record.dataset import StoredSession
from session.record.ledger import Entry


def left_out(
    sessions: Iterable[StoredSession], verdicts: Mapping[str, Entry]
) -> dict[tuple[str, int], str]:
    """By participant and visit, why a session is left out. `verdicts` are the ledger's."""
    reasons = {
        (it.participant, it.visit): _reason(it, verdicts.get(it.participant)) for it in sessions
    }
    return {session: reason for session, reason in reasons.items() if reason}


def flag(session: StoredSession) -> str | None:
    """What leaves a session out unless the investigator keeps it in."""
    if not session.info.complete:
        return f"unfinished, after {len(session.trials)} trials"
    if (missed := missed_share(session.trials)) > MOST_MISSED:
        return f"missed {missed:.1%} of trials, over the limit of {MOST_MISSED:.0%}"
    return None


def _reason(session: StoredSession, verdict: Entry | None) -> str | None:
    if verdict is None or (verdict.action == "include" and without_practice(session.trials).empty):
        return flag(session)
    if verdict.action == "include":
        return None
    return "withdrew" if verdict.action == "withdraw" else f"excluded: {verdict.reason}"
