"""The one way to Typst. A document goes to it as JSON, so that a user's words are never markup.

It is given only the fonts that are installed with fieldkit, so a report looks the same from every laptop.
"""

import json
import tempfile
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from fieldkit.notices import notify
from fieldkit.overwrite import replacing
from fieldkit.survey.wording import one_line, printable
from fieldkit.writers.blocks import GUTTER, TEXT_WIDTH, Block, Page, Table
from fieldkit.writers.drawing import font_folder
from fieldkit.writers.pdf_tables import LONGEST_WORD, TABLE_SIZE, table_data
from fieldkit.writers.results import ResultTable
from fieldkit.writers.styles import text_colour_on
from fieldkit.writers.waiting import waited_for
from fieldkit.writers.workbook import HouseStyle

_PAPERS = {"A4": (595.28, 841.89), "Letter": (612, 792)}  # points
_MARGINS = 98  # above and below, together
_LONGEST_RUNNING_TITLE = 60
_ENDINGS = {b"<": "svg", b"\x89": "png", b"\xff": "jpg"}  # by a picture's first byte


def text_height(look: HouseStyle) -> float:
    return _PAPERS[look.paper][1] - _MARGINS


def shortened(text: str, most: int) -> str:
    """On one line, and without its middle if it is too long, since names often differ only at their ends."""
    text, end = printable(one_line(text)), most // 3
    return text if len(text) <= most else f"{text[: most - end - 1]}…{text[-end:]}"


def write_document(
    path: Path,
    kind: str,
    title: str,
    blocks: Sequence[Block | Page],
    look: HouseStyle | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """`kind` names the output for the overwrite guard. `meanwhile` is called often, and may raise to give up."""
    import typst

    look = look or HouseStyle()
    document = {
        "title": title,
        "running_title": shortened(title, _LONGEST_RUNNING_TITLE),
        "footer": look.footer,
        "accent": look.ink,
        "accent_is_pale": text_colour_on(look.ink) == "#000000",
        "paper": _PAPERS[look.paper],
        "text_width": TEXT_WIDTH,
        "text_height": text_height(look),
        "gutter": GUTTER,
        "table_size": TABLE_SIZE,
        "longest_word": LONGEST_WORD,
        "blocks": blocks,
    }
    with replacing(path, kind) as draft, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        for template in (files("fieldkit.templates") / "pdf").iterdir():
            (folder / template.name).write_bytes(template.read_bytes())
        text = json.dumps(document, ensure_ascii=False, default=partial(_as_data, folder, {}))
        (folder / "document.json").write_text(text, encoding="utf-8", errors="replace")
        fonts = typst.Fonts(include_system_fonts=False, font_paths=[str(font_folder())])
        typeset = partial(typst.compile, str(folder / "document.typ"), root=scratch, font_paths=fonts)
        draft.write_bytes(waited_for(typeset, meanwhile))
    if lacking := _letters_lacking(text):
        notify(f"The fonts of {path} lack some letters, which show as boxes: {' '.join(lacking[:8])}")


def _as_data(folder: Path, pictures: dict[bytes, str], part: Any) -> object:
    """What stands in the JSON for a block. A picture is put in the folder, and its name stands for it."""
    if isinstance(part, bytes):
        name = pictures.setdefault(part, f"{len(pictures)}.{_ENDINGS[part[:1]]}")
        (folder / name).write_bytes(part)
        return name
    if isinstance(part, ResultTable | Table):
        return {"kind": "Table", **table_data(part if isinstance(part, Table) else Table(part))}
    assert is_dataclass(part)
    return {"kind": type(part).__name__, **{name: getattr(part, name) for name in part.__dataclass_fields__}}


def _letters_lacking(text: str) -> list[str]:
    from matplotlib.ft2font import FT2Font

    known = FT2Font(str(font_folder() / "DejaVuSans.ttf")).get_charmap()
    return sorted(each for each in set(text) if ord(each) not in known and unicodedata.category(each)[0] in "LNS")
