"""What has changed in a protocol, its files or the program since a study's earlier sessions."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from protocols.cells import cells
from protocols.schema import Protocol
from session.record.enrolment import same_study
from session.record.events import Header


def changes(earlier: list[Header], header: Header, protocol: Protocol) -> list[str]:
    """A line for each difference between the new session `header` and what came before.

    The latest session shows changes to the whole study. Pictures can differ by group, so they are
    compared with the latest session that used the same dimensions.
    """
    earlier = sorted((it for it in earlier if same_study(it, protocol)), key=lambda it: it.created)
    if not earlier:
        return []
    latest = earlier[-1]
    known = any(cell.levels == latest.levels for cell in cells(protocol))
    current = protocol.variant(latest.levels) if known else header.protocol
    found = [
        *_differences(latest.protocol.model_dump(), current.model_dump(), ()),
        *_differences(latest.version, version("ctslab"), ("ctslab version",)),
    ]
    if peers := [it for it in earlier if it.levels == header.levels]:
        before, after = (
            {asset.name: asset.sha256 for asset in it.protocol.assets()}
            for it in (peers[-1], header)
        )
        shown = {asset.name for asset in current.assets()}
        for name in sorted(before.keys() & after.keys() - shown):
            found += _differences(before[name], after[name], (name, "sha256"))
    return found


def _differences(before: Any, after: Any, path: tuple[str, ...]) -> Iterator[str]:
    if before == after:
        return
    before, after = _by_name(before), _by_name(after)
    if isinstance(before, dict) and isinstance(after, dict):
        if before.keys() == after.keys() and list(before) != list(after):
            yield from _differences(list(before), list(after), (*path, "order"))
        for key in before | after:
            yield from _differences(before.get(key), after.get(key), (*path, key))
    elif path[-1] == "sha256":
        yield f"{' > '.join(path[:-1])}: the file's content has changed"
    else:
        yield f"{' > '.join(path)}: was {_brief(before)}, is now {_brief(after)}"


def _by_name(value: Any) -> Any:
    """Phases and features by their names, and a fixed time or length as one number."""
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return {item["name"]: item for item in value}
    if isinstance(value, dict) and value.keys() == {"min", "max"}:
        return value["min"] if value["min"] == value["max"] else f"{value['min']} to {value['max']}"
    return value


def _brief(value: Any) -> str:
    return "absent" if value is None else "present" if isinstance(value, dict) else repr(value)
