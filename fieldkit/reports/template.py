"""The report template: the shipped `templates/report.toml`, with a team's own settings laid over it."""

import io
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from fieldkit.errors import DefinitionError
from fieldkit.overwrite import replacing
from fieldkit.reports.xlsx import PAPERS, Look
from fieldkit.survey.tomlfile import Table, parse_toml, read_definition
from fieldkit.survey.wording import suggestion

NAME = "report.toml"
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
class Template:
    title: str
    subtitle: str
    logo: bytes | None  # a PNG
    look: Look
    sections: tuple[str, ...]
    most_listed: int
    most_printed: int
    beside: dict[str, tuple[str, ...]]
    printed: dict[str, Pages]
    blank: dict[str, Pages]
    charts: tuple[ChartPlan, ...]


def _shipped() -> str:
    return read_definition(files("fieldkit.templates") / NAME)


def copy_template(target: Path) -> None:
    with replacing(target, "report template") as path:
        path.write_text(_shipped(), encoding="utf-8")


def template_beside(store_path: Path) -> Template:
    own = store_path.parent / NAME
    return load_template(own if own.is_file() else None)


def load_template(own: Path | None = None) -> Template:
    data = parse_toml(_shipped(), NAME).data
    for name, value in (parse_toml(read_definition(own), str(own)).data if own else {}).items():
        data[name] = data[name] | value if isinstance(value, dict) and isinstance(data.get(name), dict) else value
    root = Table(data, str(own or NAME))
    colour = root.get(
        "colour",
        lambda value: re.fullmatch("#?[0-9A-Fa-f]{6}", str(value)) is not None,
        'six hex figures, such as "#1F4E5F"',
    )
    template = Template(
        title=root.text("title"),
        subtitle=root.text("subtitle"),
        logo=_logo(own.parent / root.text("logo"), root) if root.text("logo") and own else None,
        look=Look(f"#{str(colour).removeprefix('#')}", root.choice("paper", PAPERS), _NOT_OFFICIAL),
        sections=_sections(root),
        most_listed=root.integer("most_listed"),
        most_printed=root.integer("most_printed"),
        beside=root.each("beside", Table.texts),
        printed=root.each("printed", _pages),
        blank=root.each("blank", _pages),
        charts=tuple(map(_chart, root.tables("chart"))),
    )
    root.finish()
    return template


def _sections(root: Table) -> tuple[str, ...]:
    sections = tuple(dict.fromkeys(root.texts("sections")))
    for name in sections or ("",):
        if name not in SECTIONS:
            hint = suggestion(name, SECTIONS)
            raise root.fault(f"'sections' has '{name}'; it should list some of {', '.join(SECTIONS)}.{hint}")
    return sections


def _pages(table: Table, form: str) -> Pages:
    def well_formed(pages: Any) -> bool:
        return isinstance(pages, list) and all(
            isinstance(page, list) and all(isinstance(name, str) for name in page) for page in pages
        )

    return list(table.get(form, well_formed, 'a list of pages, such as [["1", "scores"], ["2"]]'))


def _chart(table: Table) -> ChartPlan:
    kind, scores = table.choice("kind", _SCORES_IN_A_CHART), table.texts("scores")
    fewest, most = _SCORES_IN_A_CHART[kind]
    if not fewest <= len(scores) <= most:
        raise table.fault(f"a {kind} chart takes {fewest if fewest == most else f'{fewest} to {most}'} 'scores'.")
    return ChartPlan(kind, scores, table.text("along", ""), table.flag("from_mouth"))


def _logo(path: Path, root: Table) -> bytes:
    from PIL import Image, ImageOps

    try:
        with Image.open(path, formats=("PNG", "JPEG")) as file:
            picture = ImageOps.exif_transpose(file).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = "there is no such file" if isinstance(error, FileNotFoundError) else "it is not a sound PNG or JPEG"
        raise DefinitionError(f"{root.place}: cannot use the logo {path}: {cause}.") from None
    picture.thumbnail((_LOGO_PX, _LOGO_PX))
    picture.save(png := io.BytesIO(), "PNG")
    return png.getvalue()
