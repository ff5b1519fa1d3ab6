"""The papers' own statistics, for a study that has one of their designs, whatever its name."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from protocols.cells import cells
from protocols.loading import load_protocol
from protocols.schema import Protocol


class Paper(NamedTuple):
    source: str
    figures: dict[str, str]  # by the title of our section
    findings: dict[str, str]


def paper_of(protocol: Protocol) -> Paper | None:
    return _papers().get(_design(protocol))


def _design(protocol: Protocol) -> str:
    """What must be learnt, when, and what is compared; not for how long, or on which pictures."""
    phases = [
        (
            phase.name,
            [(shown, protocol.correct_action(*shown)) for shown in protocol.inputs(phase)],
            [phase.frequency(*shown) for shown in protocol.inputs(phase)],
            phase.conditions,
            [float(chance) for _, chance in phase.rewards or protocol.rewards],
            (phase.choose_context, bool(phase.first_correct)),
        )
        for phase in protocol.phases_of(1)
    ]
    return repr((phases, protocol.actions, protocol.blocks > 1))


@cache
def _papers() -> dict[str, Paper]:
    papers = {}
    text = Path(__file__).with_name("papers.toml").read_text(encoding="utf-8")
    for name, reported in tomllib.loads(text).items():
        protocol = load_protocol(name)
        for cell in cells(protocol):
            papers[_design(protocol.variant(cell.levels))] = Paper(**reported)
    return papers
