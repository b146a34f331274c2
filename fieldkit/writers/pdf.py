"""The one way to Typst. A document goes to it as JSON, so that a user's words are never markup."""

import json
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

from fieldkit.overwrite import replacing
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import Line
from fieldkit.writers.workbook import HouseStyle

_PAPERS = {"A4": "a4", "Letter": "us-letter"}


def write_document(path: Path, kind: str, title: str, blocks: Iterable[Line | ResultTable], look: HouseStyle) -> None:
    import typst

    document = {"title": title, "paper": _PAPERS[look.paper], "blocks": list(map(_as_data, blocks))}
    source = (files("fieldkit.templates") / "document.typ").read_bytes()
    with replacing(path, kind) as draft:
        inputs = {"document": json.dumps(document)}
        draft.write_bytes(typst.compile(source, sys_inputs=inputs, ignore_system_fonts=True))


def _as_data(block: Line | ResultTable) -> dict[str, Any]:
    if isinstance(block, Line):
        return {"kind": "line", "text": block.text}
    rows = list(zip(*(column.for_people() for column in block.columns), strict=True))
    return {"kind": "table", "headings": [column.label for column in block.columns], "rows": rows}
