"""From a bundled name or a path to a protocol that is checked in every cell."""

from collections.abc import Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from protocols.checks import check
from protocols.refusal import Refusal, did_you_mean
from protocols.schema import Protocol
from protocols.settings import Mistake
from protocols.yaml_files import Section, located, merged, read_yaml, validated

BUNDLED = Path(__file__).parent
MOST_VARIANTS = 256
LONGEST_CHAIN = 16
# What every person of a study has in common.
SHARED_KEYS = ("name", "factors", "questions", "models", "blind", "key_mapping", "extends")


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.yaml"))


def load_protocol(source: str | Path, changes: Mapping[str, Any] | None = None) -> Protocol:
    """`changes` are laid over the file as those of a file that extends it would be."""
    content = merged(_with_parents(_find(str(source), Path()), ()), changes or {})
    factors = _factors(content)
    variants: dict[tuple[str, ...], Protocol] = {}
    for levels in product(*factors.values()):
        variant = content
        for factor, level in zip(factors, levels, strict=True):
            variant = merged(variant, factors[factor][level])
        variants[levels] = _checked(variant, levels if variants else ())
    return next(iter(variants.values())).with_variants(variants)


def _checked(content: Section, levels: tuple[str, ...]) -> Protocol:
    note = f" (For the people who get {', '.join(levels)}.)" if levels else ""
    protocol = validated(Protocol, content, note)
    try:
        check(protocol)
    except Mistake as mistake:
        raise Refusal(located(content, mistake.path, str(mistake)) + note) from None
    return protocol


def _find(source: str, folder: Path, place: str = "") -> Path:
    if source.lower() in bundled_names():
        return BUNDLED / f"{source.lower()}.yaml"
    for name in (source, f"{source}.yaml"):
        if (folder / name).is_file():
            return folder / name
    known = [*bundled_names(), *(path.name for path in (folder / source).parent.glob("*.y*ml"))]
    raise Refusal(
        f"{place}'{source}' is neither a bundled protocol nor a file. "
        + did_you_mean(Path(source).name, known)
    )


def _with_parents(path: Path, children: tuple[Path, ...]) -> Section:
    content = read_yaml(path)
    if "extends" not in content:
        return content
    place, chain = f"{content.places['extends']}: extends: ", (*children, path.resolve())
    if not isinstance(parent := content.pop("extends"), str):
        raise Refusal(f"{place}expected the name or path of one protocol.")
    found = _find(parent, path.parent, place)
    if found.resolve() in chain:
        names = " extends ".join(link.name for link in (*chain, found))
        raise Refusal(f"{place}this is a loop: {names}. Take one of them out.")
    if len(chain) > LONGEST_CHAIN:
        raise Refusal(f"{place}more than {LONGEST_CHAIN} files extend one another. Join some.")
    if "name" not in content:
        raise Refusal(f"{place}add a 'name:', so that its data can't pass for that of {parent}.")
    # A description speaks of its own file alone.
    return merged(merged(_with_parents(found, chain), {"description": ""}), content)


def _factors(content: Section) -> dict[str, Any]:
    """The factors, once they are known to be of a form that can be crossed."""
    factors = content.get("factors", {})
    if not isinstance(factors, dict) or not all(
        isinstance(levels, dict) and levels and all(isinstance(it, dict) for it in levels.values())
        for levels in factors.values()
    ):
        problem = "expected levels and what each changes, as in pace: {fast: {timing: {iti: 1}}}."
        raise Refusal(located(content, ["factors"], problem))
    if (count := prod(map(len, factors.values()))) > MOST_VARIANTS:
        problem = f"the levels cross into {count} groups, and the limit is {MOST_VARIANTS}."
        raise Refusal(located(content, ["factors"], problem))
    for factor, levels in factors.items():
        for level, key in product(levels, SHARED_KEYS):
            if key in levels[level]:
                problem = "this is the same for everyone in a study. Move it to the top level."
                raise Refusal(located(content, ["factors", factor, level, key], problem))
    return factors
