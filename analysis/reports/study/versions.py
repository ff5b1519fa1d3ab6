"""Which sessions may be pooled: those of one protocol, as long as its task stayed the same."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from analysis.reports.sections import Caution
from analysis.reports.wording import listed
from session.record.dataset import StoredSession

_TASK = ("task_sets", "contexts", "rewards")
_TASK_OF_A_PHASE = (
    *("name", "contexts", "stimuli", "frequencies", "rewards"),
    *("conditions", "transfer", "choose_context", "first_correct"),
)

Settings = dict[str, Any]


def session_name(session: StoredSession) -> str:
    return session.participant + f" at visit {session.visit}" * (session.visit > 1)


def separate_studies(sessions: Sequence[StoredSession]) -> dict[str, list[StoredSession]]:
    """By the protocol's name, followed by .1, .2… where sessions of one name had other tasks."""
    named: dict[str, list[StoredSession]] = {}
    for session in sessions:
        named.setdefault(session.protocol.name, []).append(session)
    studies = {}
    for name, own in named.items():
        tasks: dict[str, list[StoredSession]] = {}
        for session, settings in zip(own, _shared(own), strict=True):
            tasks.setdefault(_task(settings), []).append(session)
        for number, alike in enumerate(tasks.values(), start=1):
            studies[name + f".{number}" * (len(tasks) > 1)] = alike
    return studies


def changes(sessions: Sequence[StoredSession]) -> list[Caution]:
    """What else differs between sessions that are pooled, beyond what their factors ask for."""
    groups: dict[str, list[StoredSession]] = {}
    for session in sessions:
        groups.setdefault(repr(session.info.levels), []).append(session)
    shared = _shared(sessions)
    unusual = _unusual(sessions, shared)
    for group in groups.values():
        varied = [
            {key: value for key, value in _settings(it).items() if key not in shared[0]}
            for it in group
        ]
        for name, keys in _unusual(group, varied).items():
            unusual[name] = unusual.get(name, set()) | keys
    if not unusual:
        return []
    changed = {key for keys in unusual.values() for key in keys}
    text = (
        f"The protocol changed during the study, in {listed(sorted(changed))}: "
        f"{listed(sorted(unusual))} had another version than the rest. All are pooled here."
    )
    return [Caution(text)]


def _unusual(sessions: Sequence[StoredSession], settings: list[Settings]) -> dict[str, set[str]]:
    """For each session, the settings in which it differs from the commonest version."""
    usual = json.loads(Counter(map(json.dumps, settings)).most_common(1)[0][0])
    return {
        session_name(session): {key for key in own if own[key] != usual[key]}
        for session, own in zip(sessions, settings, strict=True)
        if own != usual
    }


def _settings(session: StoredSession) -> Settings:
    return json.loads(session.protocol.model_dump_json(), parse_int=float)  # 1 is 1.0


def _shared(sessions: Sequence[StoredSession]) -> list[Settings]:
    """Each session's settings that no factor touches, and that everyone should have in common."""
    varied = {
        key
        for session in sessions
        for levels in session.protocol.factors.values()
        for change in levels.values()
        for key in change
    }
    varied |= {"actions"} if "task_sets" in varied else set()
    return [{k: v for k, v in _settings(it).items() if k not in varied} for it in sessions]


def _task(settings: Settings) -> str:
    phases = [[phase[key] for key in _TASK_OF_A_PHASE] for phase in settings.get("phases", [])]
    return json.dumps([*map(settings.get, (*_TASK, "actions")), phases], sort_keys=True)
