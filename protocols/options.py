"""Command-line arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from protocols.refusal import Refusal

ProtocolName = Annotated[
    str, typer.Argument(metavar="PROTOCOL", help="A bundled protocol's name, or a YAML file.")
]
DataFolder = Annotated[Path, typer.Option(metavar="DIR", help="The study's data folder.")]
Visit = Annotated[int, typer.Option(min=1, max=99, help="The person's visit.")]
CellNumber = Annotated[
    int | None, typer.Option(help="The counterbalancing cell, from 1; else the least filled.")
]
Seed = Annotated[
    int | None, typer.Option(min=0, max=2**53, help="Repeats a result; else one is drawn.")
]
Assignments = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Sets a parameter; repeat for more.")
]


def pairs(assignments: list[str] | None, option: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for assignment in assignments or ():
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not (name and equals):
            raise Refusal(f"{option} takes NAME=VALUE, not '{assignment}'.")
        if found.setdefault(name, value) != value:
            raise Refusal(f"{option} gives '{name}' twice. Keep one.")
    return found


def numbers(assignments: list[str] | None, option: str = "--param") -> dict[str, float]:
    found = {}
    for name, value in pairs(assignments, option).items():
        try:
            found[name] = float(value)
        except ValueError:
            raise Refusal(f"{option} {name} needs a number such as 0.5, not '{value}'.") from None
    return found
