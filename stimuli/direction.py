"""Which way each part of a line runs, by Unicode's bidirectional algorithm."""

from itertools import groupby
from typing import Any, TypeVar

from bidi import algorithm as bidi

Run = TypeVar("Run", bound=tuple[int, Any, str])

ISOLATES = {"LRI", "RLI", "FSI", "PDI"}
SIDES = {"L": "L", "R": "R", "EN": "R", "AN": "R"}  # numbers count as leftward text
OPENING = {")": "(", "]": "[", "}": "{"}


def runs_leftward(paragraph: str) -> bool:
    return bool(bidi.get_base_level(paragraph))


def levels(text: str, leftward: bool) -> list[int]:
    """Each character's depth: an odd one runs leftward."""
    storage = bidi.get_empty_storage()
    storage.update(base_level=int(leftward), base_dir="R" if leftward else "L")
    bidi.get_embedding_levels(text, storage)
    characters = list(storage["chars"])
    for character in characters:
        if character["type"] == "BN":  # joiners stay with the letter before them
            character["type"] = "NSM"
        elif character["type"] in ISOLATES or not character["type"]:
            character["type"] = "ON"
    bidi.explicit_embed_and_overrides(storage, False)
    bidi.resolve_weak_types(storage, False)
    _pair_brackets(characters, storage["base_dir"])
    bidi.resolve_neutral_types(storage, False)
    bidi.resolve_implicit_levels(storage, False)
    return [character["level"] for character in characters]


def in_visual_order(runs: list[Run]) -> list[Run]:
    """Runs that begin with their level, from left to right."""
    for depth in range(max((run[0] for run in runs), default=0), 0, -1):
        stretches = groupby(runs, key=lambda run: run[0] >= depth)
        runs = [run for deep, stretch in stretches for run in list(stretch)[:: -1 if deep else 1]]
    return runs


def _pair_brackets(characters: list[dict[str, Any]], base: str) -> None:
    """Gives both brackets of a pair one direction: rule N0, which python-bidi's steps lack."""
    sides = [SIDES.get(character["type"]) for character in characters]
    opened: list[tuple[int, str]] = []
    latest = base
    for index, character in enumerate(characters):
        latest = sides[index] or latest
        if character["ch"] in OPENING.values():
            opened.append((index, latest))
        elif opened and OPENING.get(character["ch"]) == characters[opened[-1][0]]["ch"]:
            start, before = opened.pop()
            if any(inside := sides[start:index]):
                latest = base if base in inside else before
                characters[start]["type"] = character["type"] = latest
