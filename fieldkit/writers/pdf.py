"""The one way to Typst. A document goes to it as JSON, so that a user's words are never markup.

The templates name only fonts that are installed with fieldkit, so a report looks the same from every laptop. The
laptop's own fonts serve for the letters that those lack.
"""

import itertools
import json
import math
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

from fieldkit.notices import notify
from fieldkit.overwrite import replacing
from fieldkit.survey.wording import one_line, printable
from fieldkit.writers.blocks import GUTTER, TEXT_WIDTH, Block, Bookmark, Page, Photo, Table
from fieldkit.writers.drawing import font_folder, text_width
from fieldkit.writers.pdf_tables import LONGEST_WORD, TABLE_SIZE, table_data
from fieldkit.writers.results import ResultTable
from fieldkit.writers.styles import text_colour_on
from fieldkit.writers.waiting import waited_for
from fieldkit.writers.workbook import HouseStyle

_PAPERS = {"A4": (595.28, 841.89), "Letter": (612, 792)}  # points
_MARGINS = 98  # above and below, together
_FOR_PHOTOS, _FOR_A_CAPTION_LINE, _FOR_CONTENTS = 96, 8, 18  # the least height that each needs
_ABOVE_PHOTOS = 8
_WIDENING = 0.85  # under 1, since a wider body has fewer lines
_LONGEST_RUNNING_TITLE = 60
_ENDINGS = {b"<": "svg", b"\x89": "png", b"\xff": "jpg", b"%": "pdf"}  # by a picture's first byte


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
    blocks: Iterable[Block | Page],
    look: HouseStyle | None = None,
    tick: Callable[[], None] = lambda: None,
) -> None:
    """`kind` names the output for the overwrite guard. `tick` is called often, and may raise to give up."""
    with replacing(path, kind) as draft, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        typesetter, parts = _Typesetter(Path(scratch), title, look or HouseStyle()), list[object]()
        for block in blocks:
            parts.append(typesetter.fitted(block) if isinstance(block, Page) else block)
            tick()
        draft.write_bytes(waited_for(lambda: typesetter.whole(parts), tick))
        lacking = _letters_lacking(typesetter.letters, typesetter.font_files)
    if lacking:
        notify(f"No font on this laptop has some letters of {path}, which show as boxes: {' '.join(lacking[:8])}")


@dataclass(frozen=True)
class Fitted:
    """A page whose body has been measured. That is either its blocks or a PDF."""

    blocks: Sequence[Block]
    pdf: bytes | None
    width: float
    height: float
    factor: float
    photos: bytes | None  # a PDF too, which fills the rest of the page
    contents: bool
    bookmark: Bookmark | None


class _Typesetter:
    def __init__(self, folder: Path, title: str, look: HouseStyle) -> None:
        """The folder is an empty one, and all that Typst can read."""
        import typst

        for template in (files("fieldkit.templates") / "pdf").iterdir():
            (folder / template.name).write_bytes(template.read_bytes())
        # Not matplotlib's whole folder: its font of last resort has a box for every letter, which Typst may prefer.
        for font in font_folder().glob("DejaVuSans*.ttf"):
            shutil.copyfile(font, folder / font.name)
        fonts = typst.Fonts(font_paths=[str(folder)])
        self.font_files = sorted({font.path for font in fonts.fonts() if font.path})
        self._compiler = typst.Compiler(str(folder / "document.typ"), root=str(folder), font_paths=fonts)
        self._folder, self._numbers, self._text_height = folder, itertools.count(), text_height(look)
        self.letters: set[str] = set()
        self._settings = {
            "title": title,
            "running_title": shortened(title, _LONGEST_RUNNING_TITLE),
            "footer": look.footer,
            "accent": look.ink,
            "accent_is_pale": text_colour_on(look.ink) == "#000000",
            "paper": _PAPERS[look.paper],
            "text_width": TEXT_WIDTH,
            "text_height": text_height(look),
            "gutter": GUTTER,
            "above_photos": _ABOVE_PHOTOS,
            "table_size": TABLE_SIZE,
            "longest_word": LONGEST_WORD,
        }

    def whole(self, parts: Sequence[object]) -> bytes:
        return self._pdf(parts, None)

    def fitted(self, page: Page) -> Fitted:
        """A body that is too long is set again wider, to be shrunk.

        Typst keeps all its working for a document, and every picture unpacked: some 20 MB for a full page. So the
        photos, and the body of a page that refers to no other, stay the PDFs that are made here. They are placed in the
        whole, where their text is still text.
        """
        room = self._text_height - _least_height(page.photos) - (_FOR_CONTENTS if page.contents else 0)
        width = float(TEXT_WIDTH)
        pdf, height = self._body(page, width)
        if height > room:
            width *= (height / room) ** _WIDENING
            pdf, height = self._body(page, width)
        factor = min(TEXT_WIDTH / width, room / max(height, 1))
        blocks, kept = ((), pdf) if page.bookmark else (page.blocks, None)
        gallery = {
            "kind": "Gallery",
            "photos": page.photos,
            "height": self._text_height - height * factor - _ABOVE_PHOTOS,
        }
        photos = self._pdf([gallery], TEXT_WIDTH) if page.photos else None
        return Fitted(blocks, kept, width, height, factor, photos, page.contents, page.bookmark)

    def _body(self, page: Page, width: float) -> tuple[bytes, float]:
        pdf = self._pdf(page.blocks, width)
        return pdf, float(self._compiler.query("<height>", field="value", one=True))

    def _pdf(self, blocks: Sequence[object], body_width: float | None) -> bytes:
        document = self._settings | {"body_width": body_width, "blocks": blocks}
        text = json.dumps(document, ensure_ascii=False, default=self._as_data).encode(errors="replace").decode()
        self.letters |= set(text)
        return cast(bytes, self._compiler.compile(sys_inputs={"document": text}, pdf_tags=False))

    def _as_data(self, part: Any) -> object:
        """What stands in the JSON for a block. A picture is put in the folder, and its name stands for it."""
        if isinstance(part, bytes):
            name = f"{next(self._numbers)}.{_ENDINGS[part[:1]]}"
            (self._folder / name).write_bytes(part)
            return name
        if isinstance(part, ResultTable | Table):
            return {"kind": "Table", **table_data(part if isinstance(part, Table) else Table(part))}
        return {"kind": type(part).__name__, **{field.name: getattr(part, field.name) for field in fields(part)}}


def _least_height(photos: Sequence[Photo]) -> float:
    """For one row of them, with their captions."""
    if not photos:
        return 0
    longest = max(text_width(photo.caption, TABLE_SIZE) for photo in photos)
    return _FOR_PHOTOS + _FOR_A_CAPTION_LINE * math.ceil(longest / (TEXT_WIDTH / max(len(photos), 3)))


def _letters_lacking(letters: set[str], font_files: Sequence[str]) -> list[str]:
    from matplotlib.ft2font import FT2Font

    lacking = {ord(each) for each in letters if unicodedata.category(each)[0] in "LNS"}
    for file in (str(font_folder() / "DejaVuSans.ttf"), *font_files):
        if lacking:
            with suppress(OSError, RuntimeError):  # a laptop's font that FreeType cannot read
                lacking -= FT2Font(file).get_charmap().keys()
    return sorted(map(chr, lacking))
