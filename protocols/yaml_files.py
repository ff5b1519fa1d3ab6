"""Reading a YAML file so that every mistake can be given its file and line.

Values stay text until a model says what they are, so `010`, `no` and `1e-3` mean what the author
meant. Nothing in a file is ever run or constructed.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from protocols.refusal import Refusal, did_you_mean
from protocols.settings import Mistake, Typed

LARGEST_FILE = 200_000
DEEPEST = 16
MOST_VALUES = 50_000
QUOTE_HINT = 'YAML reads # as the start of a comment: put a colour in quotes, as in "#ff0000".'

Model = TypeVar("Model", bound=BaseModel)


class Section(dict[str, Any]):
    """A mapping with the place of each key; the key `None` holds its own."""

    def __init__(self, place: str) -> None:
        self.places: dict[Any, str] = {None: place}


class Items(list[Any]):
    def __init__(self, place: str) -> None:
        self.places: dict[Any, str] = {None: place}


def read_yaml(path: Path) -> Section:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise Refusal(f"{path} is over {LARGEST_FILE // 1000} kB. Is it the right file?")
        content = _Reader(path).document()
    except OSError as error:
        raise Refusal(f"Can't read {path}: {error.strerror}. Check the path.") from None
    except MarkedYAMLError as error:
        raise Refusal(_syntax_message(path, error)) from None
    except YAMLError:
        raise Refusal(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    if not isinstance(content, Section):
        raise Refusal(f"{path}, line 1: expected lines of the form 'key: value'.")
    return content


def _syntax_message(path: Path, error: MarkedYAMLError) -> str:
    lines = path.read_bytes().splitlines() or [b""]
    unclosed = "flow" in (error.context or "") or "quoted" in (error.context or "")
    mark = (unclosed and error.context_mark) or error.problem_mark
    number = min(mark.line, len(lines) - 1)
    hint = "Check the brackets, quotes and indentation; text with ': ' in it needs quotes."
    if b"\t" in lines[number]:
        hint = "Indent with spaces, not tabs."
    elif "\N{NO-BREAK SPACE}".encode() in b"".join(lines[max(0, number - 1) : number + 1]):
        hint = "A no-break space, as pasted from a page, is here or just above. Type a plain one."
    elif b"#" in lines[number]:
        hint = QUOTE_HINT
    return f"{path}, line {number + 1}: not valid YAML ({error.problem}). {hint}"


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.events: Iterator[Any] = YAML(typ="safe", pure=True).parse(path.read_bytes())
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0

    def document(self) -> Any:
        documents = [
            self.value(next(self.events), 0)
            for event in self.events
            if isinstance(event, events.DocumentStartEvent)
        ]
        if len(documents) > 1:
            raise Refusal(f"{self.path} holds several documents. Remove the '---' between them.")
        return documents[0] if documents else None

    def place(self, event: Any) -> str:
        return f"{self.path}, line {event.start_mark.line + 1}"

    def value(self, event: Any, depth: int) -> Any:
        place, before = self.place(event), self.values
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise Refusal(f"{place}: nothing above is marked &{event.anchor}.")
            value, size = self.anchors[event.anchor]
            self.count(size, place)
            return value
        self.count(1, place)
        if depth > DEEPEST:
            raise Refusal(f"{place}: nested more than {DEEPEST} deep. Is it the right file?")
        if event.tag:
            raise Refusal(f"{place}: tags such as {event.tag} aren't read. Give a plain value.")
        if isinstance(event, events.ScalarEvent):
            value = self.scalar(event, depth)
        elif isinstance(event, events.MappingStartEvent):
            value = self.section(place, depth + 1)
        else:
            value = Items(place)
            for item in self.inside():
                value.places[len(value)] = self.place(item)
                value.append(self.value(item, depth + 1))
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def count(self, values: int, place: str) -> None:
        self.values += values
        if self.values > MOST_VALUES:
            raise Refusal(f"{place}: more than {MOST_VALUES:,} values. Is it the right file?")

    def inside(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), events.CollectionEndEvent):
            yield event

    def scalar(self, event: Any, depth: int) -> Typed | None:
        if not event.style and event.value in ("null", "~"):
            return None
        if not event.style and not event.value and depth:
            raise Refusal(
                f"{self.place(event)}: a value is missing. {QUOTE_HINT} "
                "Decimals take a point, as in 0.5."
            )
        text = Typed(event.value)
        text.folder = self.path.parent
        return text

    def section(self, place: str, depth: int) -> Section:
        section = Section(place)
        for event in self.inside():
            key, place = self.value(event, depth), self.place(event)
            if not isinstance(key, str):
                raise Refusal(f"{place}: a key must be a word. Put text with brackets in quotes.")
            if key in section:
                first = section.places[key].rpartition(", ")[2]
                raise Refusal(f"{place}: '{key}' is given twice, first on {first}. Keep one.")
            content = next(self.events)
            if isinstance(content, events.ScalarEvent):
                content.start_mark = event.start_mark  # an empty value is marked at the next key
            section[str(key)], section.places[key] = self.value(content, depth), place
        shared = section.pop("<<", None)
        return section if shared is None else merged(shared, section)


def merged(base: Any, change: Any) -> Any:
    """`change` laid over `base`.

    Mappings join key by key, `null` takes a key away, and anything else replaces. A mapping laid
    over a list of named items, such as phases, changes the items that it names.
    """
    if not isinstance(change, Mapping):
        return change
    places = getattr(change, "places", {})
    if isinstance(base, list) and base and all(isinstance(item, Mapping) for item in base):
        names = [item.get("name") for item in base]
        for name in change.keys() - set(names):
            place = places.get(name, "changes")
            raise Refusal(f"{place}: there is no '{name}' to change. {did_you_mean(name, names)}")
        items = Items(places.get(None, ""))
        for name, item in zip(names, base, strict=True):
            if change.get(name, {}) is not None:
                items.append(merged(item, change.get(name, {})))
        return items
    if not isinstance(base, Mapping):
        return change
    section = Section("")
    section.places |= getattr(base, "places", {}) | places
    section.update(base)
    for key, value in change.items():
        section[key] = merged(section.get(key), value)
        if value is None and key in base:
            del section[key]
    return section


def validated(model: type[Model], content: Section, note: str = "") -> Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        messages = dict.fromkeys(_message(content, mistake) for mistake in error.errors()[:8])
        raise Refusal("\n".join(messages) + note) from None


def _message(content: Section, error: Mapping[str, Any]) -> str:
    cause = error.get("ctx", {}).get("error")
    path = (*error["loc"], *(cause.path if isinstance(cause, Mistake) else ()))
    found = f"'{error['input']}'" if isinstance(error["input"], str) else "something else"
    if cause:
        problem = str(cause)
    elif error["type"] == "missing":
        problem = "this key is needed. Add it."
    elif error["type"] == "literal_error":
        known = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        problem = f"{found} isn't known. {did_you_mean(error['input'], known)}"
    elif error["type"] in ("model_type", "dict_type"):
        problem = f"expected 'key: value' pairs, found {found}."
    elif error["type"] in ("list_type", "tuple_type"):
        problem = f"expected a list such as [a, b], found {found}."
    else:
        expected = error["msg"].partition(", unable")[0].replace("Input should be", "expected")
        problem = f"{expected}, found {found}." if "expected" in expected else f"{expected}."
    return located(content, path, problem)


def located(content: Any, path: Sequence[str | int], problem: str) -> str:
    """`problem` behind the file and line of the last key of `path` that was typed."""
    place, keys = content.places[None], []
    for key in (key for key in path if key != "[key]"):
        places = getattr(content, "places", {})
        typed = key in content if isinstance(content, dict) else isinstance(content, list)
        content = content[key] if typed else None
        if typed:
            place = places.get(key) or getattr(content, "places", {}).get(None) or place
        name = content.get("name") if isinstance(content, dict) else None
        keys.append(key if isinstance(key, str) else name or f"item {key + 1}")
    return f"{place}: {' > '.join(map(str, keys))}{': ' * bool(keys)}{problem}".rstrip()
