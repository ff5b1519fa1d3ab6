"""A report as one HTML file, with each figure as SVG and each table as TSV beside it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from analysis.reports.findings import finding_cells
from analysis.reports.sections import Picture, Section, Statistics, Table
from analysis.reports.wording import number, p_value
from session.record.files import write_text, write_tsv

_NUMERIC = re.compile(r"(n/a|[-−+<>.\d][-−+<.\d %()]*|)$")
_FIGURES = re.compile(
    r"\b([nprtF]|η²p|χ²) (=|&lt;|&gt;) (?=[\d.−])|CI \[[^ ]+ |\d (?=m?s\b|points)"
)
_NOT_PEOPLE = {
    "simulated": "Simulated data: a model played, not a person",
    "pilot": "Pilot data: a trial run, not part of a study",
}


@dataclass(frozen=True)
class Page:
    genre: str
    title: str
    subtitle: str
    kinds: Collection[str]  # of its sessions: real, pilot or simulated
    sections: Sequence[Section]
    contents: bool = False
    numbered: bool = False  # its figures

    @property
    def banner(self) -> str:
        return ". ".join(text for kind, text in _NOT_PEOPLE.items() if kind in self.kinds)


def publish(folder: Path, page: Page) -> Path:
    """Writes report.html, figures/ and tables/, and removes the files of an earlier report."""
    kept = set()
    for name, table in _tables(page):
        write_tsv(path := folder / "tables" / f"{name}.tsv", table)
        kept.add(path)
    for block in (it for section in page.sections for it in section.blocks):
        if isinstance(block, Picture):
            write_text(path := folder / "figures" / f"{block.name}.svg", _stamped(block.svg, page))
            kept.add(path)
    for stale in {*folder.glob("tables/*.tsv"), *folder.glob("figures/*.svg")} - kept:
        stale.unlink()
    write_text(report := folder / "report.html", render(page))
    return report


def render(page: Page) -> str:
    return _template().render(page=page, version=version("ctslab"))


def _tables(page: Page) -> Iterator[tuple[str, pd.DataFrame]]:
    findings = []
    for section in page.sections:
        yield from section.data.items()
        for block in section.blocks:
            if isinstance(block, Table):
                yield block.name, block.frame
            elif isinstance(block, Picture) and block.numbers is not None:
                yield block.name, block.numbers
            elif isinstance(block, Statistics):
                where = {"protocol": block.protocol, "section": section.title}
                findings += [where | asdict(finding) for finding in block.findings]
    if findings:
        yield "statistics", pd.DataFrame(findings).assign(kind=", ".join(sorted(page.kinds)))


def _stamped(svg: str, page: Page) -> str:
    """A figure that leaves the report must still say that it shows no participants."""
    if not (kinds := sorted(_NOT_PEOPLE.keys() & set(page.kinds))):
        return svg
    place = 'x="99.5%" y="7" text-anchor="end" font-size="6.5" font-family="sans-serif"'
    return svg.replace("</svg>", f'<text {place} fill="#8a5a00">{kinds[0]} data</text></svg>')


def _inline(svg: str) -> Markup:
    """Without the prologue and namespaces, which HTML has no use for, or ids that would repeat."""
    body = re.sub(r' xmlns(:xlink)?="[^"]*"|(?<=<g) id="[^"]*"', "", svg[svg.index("<svg") :])
    width = re.search(r'width="([\d.]+)pt"', body)
    share = min(100, float(width[1]) / 5.4) if width else 100
    return Markup(body.replace("<svg", f'<svg role="img" style="width:{share:.1f}%"', 1))


def _prose(text: str) -> Markup:
    """Escapes the text, sets `ctslab …` as a command, and keeps "p = .02" on one line."""
    joined = _FIGURES.sub(_unbroken, str(escape(text)))
    return Markup(re.sub(r"`(ctslab [^`]*)`", _command, joined))


def _command(found: re.Match[str]) -> str:
    """In pieces, so that a line may break between options and not within one."""
    return " ".join(f"<code>{piece}</code>" for piece in re.split(" (?=--)", found[1]))


def _unbroken(found: re.Match[str]) -> str:
    return found[0].replace(" ", "\N{NO-BREAK SPACE}")


def _columns(table: Table) -> list[dict[str, Any]]:
    frame = table.frame if table.shown is None else table.shown
    columns: list[dict[str, Any]] = []
    for name, values in frame.items():
        write = p_value if name == "p" else number
        cells = [
            "n/a" if pd.isna(it) else write(it) if isinstance(it, float) else str(it)
            for it in values
        ]
        numeric = bool(columns) and all(map(_NUMERIC.match, cells))
        columns.append({"name": name, "cells": cells, "numeric": numeric})
    return columns


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "inline": _inline,
        "columns": _columns,
        "cells": finding_cells,
        "prose": _prose,
    }
    return environment.get_template("page.html")
