"""The report template: the shipped `templates/report.toml`, with a team's own settings laid over it."""

import errno
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from fieldkit.errors import DefinitionError
from fieldkit.overwrite import replacing
from fieldkit.store import project, store_if_any
from fieldkit.store.project_folder import TEMPLATE, logo_named_in
from fieldkit.survey.tomlfile import TomlTable, decode_definition, parse_toml, read_definition
from fieldkit.survey.wording import suggestion
from fieldkit.writers.workbook import PAPERS, HouseStyle

SECTIONS = ("summary", "scores", "results", "inferred", "working", "findings", "methods", "data", "codes", "forms")

Pages = list[list[str]]  # for each printed page, the form's pages that it holds

_SCORES_IN_A_CHART = {"scatter": (2, 2), "parts": (1, 1), "profile": (1, 4)}
_LOGO_PX = 900
_NOT_OFFICIAL = "Made with fieldkit. No score or sheet here is official."


@dataclass(frozen=True)
class ChartPlan:
    kind: str
    scores: tuple[str, ...]
    along: str
    from_mouth: bool


@dataclass(frozen=True)
class MapPlan:
    """The team's own layers. They may be large, so they stay out of the store, and a laptop may lack them."""

    folder: Path  # that the names are under
    rivers: str
    background: str
    credit: str


@dataclass(frozen=True)
class Template:
    title: str
    subtitle: str
    logo: bytes | None  # a PNG
    look: HouseStyle
    sections: tuple[str, ...]
    most_listed: int
    most_printed: int
    most_site_pages: int
    map: MapPlan
    beside: dict[str, tuple[str, ...]]
    printed: dict[str, Pages]
    blank: dict[str, Pages]
    charts: tuple[ChartPlan, ...]


def _shipped() -> str:
    return read_definition(files("fieldkit.templates") / TEMPLATE)


def copy_template(target: Path) -> None:
    with replacing(target, "report template") as path:
        path.write_text(_shipped(), encoding="utf-8")


def template_beside(store_path: Path) -> Template:
    """The template of the project that has this store. It may come from another laptop, so its logo travels with it."""
    with store_if_any(store_path) as store:
        part = project.parts(store_path.parent, store).get(TEMPLATE)
    if part and part.in_conflict:
        raise DefinitionError(f"The project has two versions of {TEMPLATE}. 'fieldkit conflicts' shows them.")
    if not (part and TEMPLATE in part.contents):
        return load_template()

    def read_logo(name: str) -> bytes:
        if (logo := logo_named_in(part.contents[TEMPLATE])) not in part.contents:
            raise FileNotFoundError(errno.ENOENT, "there is no such picture in or under the project's folder")
        return part.contents[logo or ""]

    place = str(store_path.parent / TEMPLATE)
    return _template(parse_toml(decode_definition(part.contents[TEMPLATE], place), place), store_path.parent, read_logo)


def load_template(own: Path | None = None) -> Template:
    table = parse_toml(read_definition(own), str(own)) if own else TomlTable({}, TEMPLATE)
    folder = (own or Path()).parent
    return _template(table, folder, lambda name: (folder / name).read_bytes())


def _template(own: TomlTable, folder: Path, read_logo: Callable[[str], bytes]) -> Template:
    data = parse_toml(_shipped(), TEMPLATE).data
    for name, value in own.data.items():
        data[name] = data[name] | value if isinstance(value, dict) and isinstance(data.get(name), dict) else value
    root = TomlTable(data, own.place)
    colour = root.get(
        "colour",
        lambda value: re.fullmatch("#?[0-9A-Fa-f]{6}", str(value)) is not None,
        'six hex figures, such as "#1F4E5F"',
    )
    template = Template(
        title=root.text("title"),
        subtitle=root.text("subtitle"),
        logo=_logo(root, read_logo) if root.text("logo") else None,
        look=HouseStyle(f"#{str(colour).removeprefix('#')}", root.choice("paper", PAPERS), _NOT_OFFICIAL),
        sections=_sections(root),
        most_listed=root.integer("most_listed"),
        most_printed=root.integer("most_printed"),
        most_site_pages=root.integer("most_site_pages"),
        map=_map(root.table("map"), folder),
        beside=root.each("beside", TomlTable.texts),
        printed=root.each("printed", _pages),
        blank=root.each("blank", _pages),
        charts=tuple(map(_chart, root.tables("chart"))),
    )
    root.finish()
    return template


def _sections(root: TomlTable) -> tuple[str, ...]:
    sections = tuple(dict.fromkeys(root.texts("sections")))
    for name in sections or ("",):
        if name not in SECTIONS:
            hint = suggestion(name, SECTIONS)
            raise root.fault(f"'sections' has '{name}'; it should list some of {', '.join(SECTIONS)}.{hint}")
    return sections


def _pages(table: TomlTable, form: str) -> Pages:
    def well_formed(pages: Any) -> bool:
        return isinstance(pages, list) and all(
            isinstance(page, list) and all(isinstance(name, str) for name in page) for page in pages
        )

    return list(table.get(form, well_formed, 'a list of pages, such as [["1", "scores"], ["2"]]'))


def _map(table: TomlTable, folder: Path) -> MapPlan:
    return MapPlan(folder, table.text("rivers"), table.text("background"), table.text("credit"))


def _chart(table: TomlTable) -> ChartPlan:
    kind, scores = table.choice("kind", _SCORES_IN_A_CHART), table.texts("scores")
    fewest, most = _SCORES_IN_A_CHART[kind]
    if not fewest <= len(scores) <= most:
        raise table.fault(f"a {kind} chart takes {fewest if fewest == most else f'{fewest} to {most}'} 'scores'.")
    return ChartPlan(kind, scores, table.text("along", ""), table.flag("from_mouth"))


def _logo(root: TomlTable, read: Callable[[str], bytes]) -> bytes:
    from PIL import Image, ImageOps

    name = root.text("logo")
    try:
        with Image.open(io.BytesIO(read(name)), formats=("PNG", "JPEG")) as file:
            picture = ImageOps.exif_transpose(file).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = (getattr(error, "strerror", None) or "").lower() or "it is not a sound PNG or JPEG"
        raise DefinitionError(f"{root.place}: cannot use the logo {name}: {cause}.") from None
    picture.thumbnail((_LOGO_PX, _LOGO_PX))
    picture.save(png := io.BytesIO(), "PNG")
    return png.getvalue()
