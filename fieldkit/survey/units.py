"""Units, however they are spelt, and converting between them. They are listed in templates/units.toml."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import cache
from importlib.resources import files

from fieldkit.survey.tomlfile import TomlTable, parse_toml, read_definition

_IGNORED = re.compile(r"[\s._^°º˚()\[\]]")
_LEAST_FIGURES = 5  # that a converted number keeps


@dataclass(frozen=True)
class Unit:
    name: str
    quantity: str  # length, area, speed, temperature and so on
    size: float  # in the quantity's first unit: metres, for a length
    zero: float = 0

    def convert(self, number: Decimal, to: "Unit") -> Decimal:
        """A number of this unit, in another unit of the same quantity."""
        if to == self:
            return number
        in_first_unit = (number - Decimal(str(self.zero))) * Decimal(str(self.size))
        rounding = Context(prec=max(_LEAST_FIGURES, len(number.as_tuple().digits)))
        return rounding.plus(in_first_unit / Decimal(str(to.size)) + Decimal(str(to.zero)))


def _plain(written: str) -> str:
    text = unicodedata.normalize("NFKC", written.replace("º", "")).casefold().replace("\u2212", "-")
    return _IGNORED.sub("", re.sub(r"(?<=[a-z0-9])[ _]per[ _]", "/", text))


@cache
def _units() -> dict[str, Unit]:
    root = parse_toml(read_definition(files("fieldkit.templates") / "units.toml"), "units.toml")
    units: dict[str, Unit] = {}
    for quantity in root.data:
        for name, entry in root.each(quantity, TomlTable.table).items():
            unit = Unit(name, quantity, entry.number("size"), entry.number("zero") if "zero" in entry else 0)
            units |= dict.fromkeys(map(_plain, (name, *entry.texts("also", ()))), unit)
    return units


def find_unit(written: str) -> Unit | None:
    """The unit that a text names, as `Feet`, `(°F)` and `cm s-1` do. None if it is not known."""
    return _units().get(_plain(written))
